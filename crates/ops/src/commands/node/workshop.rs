//! A node's folder, in which it builds, and all that an instance is given.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tenet_record::Digest;
use tenet_runner::{Ending, Job, Sandbox, Service};
use tenet_state::{CommitId, Label};
use tenet_team::Bus;

use crate::confining::without_repositories;
use crate::deploying::ending;
use crate::deploying::plan::Wanted;
use crate::local::{self, failed};
use crate::{Code, Confining, Context, Error, metrics, vault};

const BUILD_LIMIT: Duration = Duration::from_secs(3_600);
/// Besides those in use, so that a rollback seldom builds.
const KEPT_BUILDS: usize = 32;
const MAX_LOG_BYTES: u64 = 16 << 20;
const TAIL_BYTES: u64 = 8 << 10;
const INHERITED: [&str; 7] =
    ["PATH", "HOME", "USER", "LANG", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR"];

pub(super) struct Workshop<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) node: Label,
    pub(super) grace: Duration,
    folder: PathBuf,
    sandbox: Option<Sandbox>,
    used: RefCell<BTreeMap<Label, BTreeSet<Digest>>>,
    _lock: File,
}

impl<'a> Workshop<'a> {
    pub(super) fn open(
        context: &'a Context,
        node: Label,
        writable: Vec<PathBuf>,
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
        let sandbox = Confining { confine: false, writable }.required(context)?.sandbox(context)?;
        let sandbox = sandbox.map(|it| without_repositories(context, it)).transpose()?;
        Ok(Self { context, node, grace, folder, sandbox, used: RefCell::default(), _lock: lock })
    }

    fn build_folder(&self, content: Digest) -> PathBuf {
        self.folder.join("builds").join(content.to_string())
    }

    /// Beside the build, where that cannot write.
    fn mark(&self, content: Digest) -> PathBuf {
        self.folder.join("built").join(content.to_string())
    }

    pub(super) fn is_built(&self, wanted: &Wanted) -> bool {
        self.mark(wanted.content).exists() && self.build_folder(wanted.content).is_dir()
    }

    /// The inner error is what a build that failed has printed.
    pub(super) fn build(
        &self,
        commit: &CommitId,
        wanted: &Wanted,
    ) -> Result<Result<(), String>, Error> {
        let (folder, service, host) =
            (self.build_folder(wanted.content), &wanted.service, self.context.host);
        host.tell(&format!("Building {} from {}.", service.name, commit.short()));
        self.lay_out(commit, &service.at, &folder)?;
        if let Some(command) = &service.build {
            let own = std::env::vars_os()
                .map(|it| it.0)
                .filter(|it| it.as_encoded_bytes().starts_with(b"TENET_"));
            let job = Job {
                withheld: own.chain(vault::variables()).collect(),
                limit: Some(BUILD_LIMIT),
                sandbox: self.sandbox.as_ref(),
                ..Job::shell(command, &folder)
            };
            let ran = job.run(&mut || host.stops() == 0)?;
            if ran.ending == Ending::Stopped {
                return Err(Error::new(
                    Code::Interrupted,
                    "a build was stopped",
                    "It starts anew with the node.",
                ));
            }
            metrics::note_build(ran.ending.is_success());
            if !ran.ending.is_success() {
                fs::remove_dir_all(&folder).ok();
                return Ok(Err(ending(
                    &format!("the build of {}", service.name),
                    ran.ending,
                    &ran.output.text(),
                )));
            }
        }
        local::write(&self.folder, &self.mark(wanted.content), b"").map(Ok)
    }

    /// With only the service's own files, so that nothing else can change what it builds to.
    fn lay_out(&self, commit: &CommitId, paths: &[String], folder: &Path) -> Result<(), Error> {
        let index = self.folder.join("index");
        for left in [&index, &index.with_extension("lock")] {
            fs::remove_file(left).ok();
        }
        fs::remove_dir_all(folder).ok();
        fs::create_dir_all(folder).map_err(|error| failed("write", folder, error))?;
        let mut git = self.context.checkout().command();
        git.env("GIT_INDEX_FILE", &index).arg("--work-tree").arg(folder).stdout(Stdio::null());
        git.args(["--literal-pathspecs", "-c", "core.sparseCheckout=false"]);
        let mut args = vec!["checkout", "-q", "--no-recurse-submodules", commit.as_str(), "--"];
        args.extend(paths.iter().map(|it| if it.is_empty() { "." } else { it }));
        Ok(tenet_git::finish(git, &args, b"").map(drop)?)
    }

    /// Notes the builds that an environment runs from, and removes the oldest that none does.
    pub(super) fn tidy(&self, environment: &Label, in_use: BTreeSet<Digest>) {
        self.used.borrow_mut().insert(environment.clone(), in_use);
        let used = BTreeSet::from_iter(self.used.borrow().values().flatten().copied());
        let mut all = Vec::from_iter(
            local::digests_in(&self.folder.join("builds")).filter(|it| !used.contains(it)),
        );
        all.sort_by_cached_key(|it| {
            std::cmp::Reverse(self.mark(*it).metadata().and_then(|it| it.modified()).ok())
        });
        for old in all.into_iter().skip(KEPT_BUILDS) {
            fs::remove_file(self.mark(old)).ok();
            fs::remove_dir_all(self.build_folder(old)).ok();
        }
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
        fs::rename(&log, log.with_extension("1")).ok();
        let file = File::options()
            .create(true)
            .append(true)
            .open(&log)
            .map_err(|error| failed("write", &log, error))?;
        let is_inherited = |name: &OsString| {
            name.to_str().is_some_and(|it| INHERITED.contains(&it) || it.starts_with("LC_"))
        };
        let mut sandbox = self.sandbox.clone();
        sandbox.iter_mut().for_each(|it| it.writable.push(data.clone()));
        let mut variables = self.variables(environment, wanted)?;
        variables.push(("TENET_DATA".into(), data.display().to_string()));
        let job = Job {
            variables,
            withheld: std::env::vars_os().map(|it| it.0).filter(|it| !is_inherited(it)).collect(),
            sandbox: sandbox.as_ref(),
            ..Job::service(&wanted.service.run, &folder)
        };
        Ok(job.start(file)?)
    }

    fn log(&self, environment: &Label, instance: &Label) -> PathBuf {
        self.folder
            .join("instances")
            .join(environment.as_str().replace(['/', '.'], "+"))
            .join(instance.as_str())
            .join("log")
    }

    /// The last whole lines that an instance has printed.
    pub(super) fn tail(&self, environment: &Label, instance: &Label) -> String {
        let read = || -> io::Result<String> {
            let (mut file, mut bytes) = (File::open(self.log(environment, instance))?, Vec::new());
            let start =
                file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
            file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
            let text = String::from_utf8_lossy(&bytes);
            Ok(text.split_once('\n').filter(|_| start > 0).map_or(&*text, |it| it.1).to_owned())
        };
        read().unwrap_or_else(|error| format!("(Its log cannot be read: {error}.)"))
    }

    /// The instance keeps the file open, so that is emptied and not moved.
    pub(super) fn rotate(&self, environment: &Label, instance: &Label) {
        let log = self.log(environment, instance);
        if log.metadata().is_ok_and(|it| it.len() > MAX_LOG_BYTES) {
            fs::copy(&log, log.with_extension("1")).ok();
            File::create(&log).ok();
        }
    }
}
