use std::cell::RefCell;
use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use crate::report::Reader;
use crate::{Harness, Job, Report, RunError, Sandbox};

const INHERITED: [&str; 7] =
    ["PATH", "LANG", "TERM", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"];
const PROXIES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];
const XDG_FOLDERS: [(&str, &str); 4] = [
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
];

/// One prompt for a harness to work on with nobody to ask. It has no `Debug`, as it holds a key.
pub struct Errand<'a> {
    pub harness: Harness,
    pub prompt: String,
    pub folder: &'a Path,
    /// It must exist, and be writable in the sandbox. Errands can share it.
    pub home: &'a Path,
    /// For OpenCode, `provider/model`.
    pub model: Option<String>,
    /// Another address than the maker's own, as the harness takes it.
    pub url: Option<String>,
    /// It is passed in the environment only.
    pub key: Option<String>,
    /// In millionths of a US dollar. Only Claude Code can hold itself to it.
    pub allowance_micros: Option<u64>,
    pub limit: Duration,
    /// With one, the harness's own protection is turned off.
    pub sandbox: Option<&'a Sandbox>,
}

impl Errand<'_> {
    /// Runs it to its end, or until `is_wanted` says no. That is asked many times a second.
    pub fn run(self, is_wanted: &mut dyn FnMut() -> bool) -> Result<Report, RunError> {
        let program = self.harness.program();
        let unable = |source| RunError { program: program.into(), source };
        let home = std::path::absolute(self.home).map_err(unable)?;
        let mut job = Job {
            withheld: env::vars_os().map(|it| it.0).filter(|name| !is_inherited(name)).collect(),
            limit: Some(self.limit),
            sandbox: self.sandbox,
            ..Job::new(program, Vec::new(), self.folder)
        };
        job.set("HOME", home.display());
        XDG_FOLDERS.iter().for_each(|(name, path)| job.set(name, home.join(path).display()));
        job.set("TENET_AGENT", self.harness);
        self.harness.prepare(&self, &mut job).map_err(unable)?;
        job.input = self.prompt;

        let reader = RefCell::new(Reader::new(self.harness, self.key.as_deref()));
        let mut listener = |bytes: &[u8]| reader.borrow_mut().push(bytes);
        let mut is_wanted = || is_wanted() && !reader.borrow().account.is_futile;
        let ran = job.run_with(Some(&mut listener), &mut is_wanted)?;
        let report = reader.into_inner().finish(Some(ran.ending), &ran.output.text());
        Ok(Report { model: report.model.or(self.model), ..report })
    }
}

fn is_inherited(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| {
        INHERITED.contains(&name)
            || name.starts_with("LC_")
            || PROXIES.iter().any(|proxy| proxy.eq_ignore_ascii_case(name))
    })
}
