//! A node's folder, its logs, and all that an instance is given.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tenet_record::Digest;
use tenet_runner::{Job, Sandbox, Service};
use tenet_state::Label;
use tenet_team::Bus;

use super::Node;
use crate::confining::without_repositories;
use crate::deploying::plan::Wanted;
use crate::local::{self, failed};
use crate::{Code, Confining, Context, Error, vault};

const MAX_LOG_BYTES: u64 = 16 << 20;
const TAIL_BYTES: u64 = 8 << 10;
const INHERITED: [&str; 7] =
    ["PATH", "HOME", "USER", "LANG", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR"];

/// The variables of this process, less the inherited ones and those that are given besides.
pub(super) fn all_but(is_given: impl Fn(&str) -> bool) -> Vec<OsString> {
    let is_kept = |it: &str| INHERITED.contains(&it) || it.starts_with("LC_") || is_given(it);
    std::env::vars_os().map(|it| it.0).filter(|it| !it.to_str().is_some_and(is_kept)).collect()
}

pub(super) struct Workshop<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) node: Label,
    pub(super) grace: Duration,
    pub(super) folder: PathBuf,
    pub(super) sandbox: Option<Sandbox>,
    _lock: File,
}

impl<'a> Workshop<'a> {
    pub(super) fn open(
        context: &'a Context,
        node: Label,
        options: &Node,
        grace: Duration,
    ) -> Result<Self, Error> {
        let folder = context.checkout().common_dir().join("tenet-node").join(node.as_str());
        let lock = fs::create_dir_all(folder.join("builds"))
            .and_then(|()| File::create(folder.join("lock")));
        let lock = lock.map_err(|error| failed("write", &folder, error))?;
        lock.try_lock().map_err(|_| {
            Error::new(
                Code::Busy,
                format!("node `{node}` is running here already"),
                "Use that one.",
            )
        })?;
        // Only what exists can be hidden.
        local::home()
            .iter()
            .chain([&local::folder(context)])
            .for_each(|it| _ = fs::create_dir_all(it));
        let sandbox = Confining { confine: false, writable: options.writable.clone() }
            .required(context)?
            .sandbox(context)?;
        let sandbox = sandbox.map(|it| without_repositories(context, it)).transpose()?;
        Ok(Self { context, node, grace, folder, sandbox, _lock: lock })
    }

    pub(super) fn build_folder(&self, content: Digest) -> PathBuf {
        self.folder.join("builds").join(content.to_string())
    }

    /// From the plan, and from those of this machine's secrets that are kept for instances.
    pub(super) fn variables(
        &self,
        environment: &Label,
        wanted: &Wanted,
    ) -> Result<Vec<(String, String)>, Error> {
        let secret = |folder: &str, name: &Label| crate::ids::label(&format!("{folder}/{name}"));
        let mut variables = Vec::from_iter(wanted.variables.clone());
        variables.push(("TENET_ENVIRONMENT".into(), environment.to_string()));
        variables.push(("TENET_INSTANCE".into(), wanted.name.to_string()));
        for (variable, name) in &wanted.service.secrets {
            variables.push((variable.clone(), vault::value(&secret("app", name)?)?));
        }
        let names =
            [&wanted.name, &wanted.service.name].into_iter().flat_map(|it| secret("bus", it));
        let (kept, record) = (vault::names(), self.context.record_id()?);
        if let Some(name) = names.into_iter().find(|it| kept.contains(it)) {
            let url = vault::value(&name)?;
            let application = Bus::of(&url, record)?.application().ok_or_else(|| {
                let message = format!("secret `{name}` is not the account of an application");
                Error::new(
                    Code::BadSetting,
                    message,
                    "`tenet bus add NAME --application` makes one.",
                )
            })?;
            variables.push(("TENET_BUS_SUBJECT".into(), Bus::subject_of(record, &application)));
            variables.push(("TENET_BUS_URL".into(), url));
        }
        Ok(variables)
    }

    pub(super) fn start(&self, environment: &Label, wanted: &Wanted) -> Result<Service, Error> {
        let (log, folder) =
            (self.log(environment, &wanted.name), self.build_folder(wanted.content));
        let data = log.with_file_name("data");
        fs::create_dir_all(&data).map_err(|error| failed("write", &data, error))?;
        let mut sandbox = self.sandbox.clone();
        sandbox.iter_mut().for_each(|it| it.writable.push(data.clone()));
        let mut variables = self.variables(environment, wanted)?;
        variables.push(("TENET_DATA".into(), data.display().to_string()));
        let job = Job {
            variables,
            withheld: all_but(|_| false),
            sandbox: sandbox.as_ref(),
            ..Job::service(&wanted.service.run, &folder)
        };
        Ok(job.start(new_log(&log)?)?)
    }

    pub(super) fn log(&self, environment: &Label, instance: &Label) -> PathBuf {
        self.folder
            .join("instances")
            .join(environment.as_str().replace(['/', '.'], "+"))
            .join(instance.as_str())
            .join("log")
    }
}

/// The one before stays beside it.
pub(super) fn new_log(log: &Path) -> Result<File, Error> {
    fs::rename(log, log.with_extension("1")).ok();
    File::options().create(true).append(true).open(log).map_err(|it| failed("write", log, it))
}

/// Its last whole lines.
pub(super) fn tail(log: &Path) -> String {
    let read = || -> io::Result<String> {
        let (mut file, mut bytes) = (File::open(log)?, Vec::new());
        let start =
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.split_once('\n').filter(|_| start > 0).map_or(&*text, |it| it.1).to_owned())
    };
    read().unwrap_or_else(|error| format!("(Its log cannot be read: {error}.)"))
}

/// Its process keeps the file open, so that is emptied and not moved.
pub(super) fn rotate(log: &Path) {
    if log.metadata().is_ok_and(|it| it.len() > MAX_LOG_BYTES) {
        fs::copy(log, log.with_extension("1")).ok();
        File::create(log).ok();
    }
}
