//! A node's builds. One runs at a time, beside the node's loop, which goes on minding its instances.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use tenet_record::Digest;
use tenet_runner::{Ending, Job, Service};
use tenet_state::{CommitId, Label};

use super::workshop::{Workshop, all_but, new_log, rotate, tail};
use crate::deploying::ending;
use crate::deploying::plan::Wanted;
use crate::local::{self, failed};
use crate::{Error, metrics, vault};

const LIMIT: Duration = Duration::from_secs(3_600);
/// Besides those in use, so that a rollback seldom builds.
const KEPT: usize = 32;
/// How the names end of the variables that say where tools and proxies are.
const OF_TOOLS: [&str; 5] = ["PATH", "HOME", "ROOT", "_TOOLCHAIN", "_PROXY"];

/// Why a node has not taken up what it was told to run.
pub(super) struct Unbuilt {
    pub(super) why: String,
    /// Whether the machine lacks something, so that the revision is not at fault.
    pub(super) is_unready: bool,
}

pub(super) enum Progress {
    Going,
    Built,
    Failed(Unbuilt),
}

pub(super) struct Builder<'a> {
    workshop: &'a Workshop<'a>,
    /// The variables that builds get besides the usual.
    passed: &'a [String],
    current: RefCell<Option<Build>>,
    used: RefCell<BTreeMap<Label, BTreeSet<Digest>>>,
}

struct Build {
    environment: Label,
    content: Digest,
    began: Instant,
    process: Service,
}

impl Build {
    fn ending(&mut self) -> Option<Ending> {
        self.process.ending().or((self.began.elapsed() >= LIMIT).then_some(Ending::TimedOut(LIMIT)))
    }
}

impl<'a> Builder<'a> {
    pub(super) fn new(workshop: &'a Workshop, passed: &'a [String]) -> Self {
        Self { workshop, passed, current: RefCell::default(), used: RefCell::default() }
    }

    /// Beside the build, where that cannot write.
    fn mark(&self, content: Digest) -> PathBuf {
        self.workshop.folder.join("built").join(content.to_string())
    }

    fn log(&self) -> PathBuf {
        self.workshop.folder.join("build.log")
    }

    pub(super) fn is_built(&self, wanted: &Wanted) -> bool {
        self.mark(wanted.content).exists() && self.workshop.build_folder(wanted.content).is_dir()
    }

    /// Whether a build has ended, and nobody has asked how.
    pub(super) fn has_news(&self) -> bool {
        rotate(&self.log());
        self.current.borrow_mut().as_mut().and_then(Build::ending).is_some()
    }

    /// Ends the build that an environment has no more use for.
    pub(super) fn abandon(&self, environment: &Label) {
        self.current.borrow_mut().take_if(|it| it.environment == *environment);
    }

    /// Starts it once it is its turn, and says how far it is.
    pub(super) fn build(
        &self,
        (environment, commit): (&Label, &CommitId),
        wanted: &Wanted,
    ) -> Result<Progress, Error> {
        let (mut current, content) = (self.current.borrow_mut(), wanted.content);
        current.take_if(|it| it.environment == *environment && it.content != content);
        let end = match current.as_mut() {
            Some(build) if build.content != content => return Ok(Progress::Going),
            Some(build) => match build.ending() {
                None => return Ok(Progress::Going),
                end => end,
            },
            None => match self.start(commit, wanted)? {
                Some(process) => {
                    let (environment, began) = (environment.clone(), Instant::now());
                    *current = Some(Build { environment, content, began, process });
                    return Ok(Progress::Going);
                }
                None => None,
            },
        };
        *current = None;
        end.iter().for_each(|it| metrics::note_build(it.is_success()));
        if let Some(end) = end.filter(|it| !it.is_success()) {
            fs::remove_dir_all(self.workshop.build_folder(content)).ok();
            let why =
                ending(&format!("the build of {}", wanted.service.name), end, &tail(&self.log()));
            return Ok(Progress::Failed(Unbuilt { why, is_unready: end.is_not_found() }));
        }
        local::write(&self.workshop.folder, &self.mark(content), b"").map(|()| Progress::Built)
    }

    /// Absent for a service that has no command to build it.
    fn start(&self, commit: &CommitId, wanted: &Wanted) -> Result<Option<Service>, Error> {
        let (workshop, service) = (self.workshop, &wanted.service);
        let folder = workshop.build_folder(wanted.content);
        workshop.context.host.tell(&format!("Building {} from {}.", service.name, commit.short()));
        fs::remove_file(self.mark(wanted.content)).ok();
        self.lay_out(commit, &service.at, &folder)?;
        let Some(command) = &service.build else { return Ok(None) };
        let is_of_tools =
            |name: &str| OF_TOOLS.iter().any(|end| name.to_uppercase().ends_with(end));
        let others = all_but(|name| is_of_tools(name) || self.passed.iter().any(|it| it == name));
        let job = Job {
            withheld: [others, vault::variables()].concat(),
            sandbox: workshop.sandbox.as_ref(),
            ..Job::shell(command, &folder)
        };
        Ok(Some(job.start(new_log(&self.log())?)?))
    }

    /// With only the service's own files, so that nothing else can change what it builds to.
    fn lay_out(&self, commit: &CommitId, paths: &[String], folder: &Path) -> Result<(), Error> {
        let index = self.workshop.folder.join("index");
        for left in [&index, &index.with_extension("lock")] {
            fs::remove_file(left).ok();
        }
        fs::remove_dir_all(folder).ok();
        fs::create_dir_all(folder).map_err(|error| failed("write", folder, error))?;
        let mut git = self.workshop.context.checkout().command();
        git.env("GIT_INDEX_FILE", &index).arg("--work-tree").arg(folder).stdout(Stdio::null());
        git.args(["--literal-pathspecs", "-c", "core.sparseCheckout=false"]);
        let mut args = vec!["checkout", "-q", "--no-recurse-submodules", commit.as_str(), "--"];
        args.extend(paths.iter().map(|it| if it.is_empty() { "." } else { it }));
        Ok(tenet_git::finish(git, &args, b"").map(drop)?)
    }

    /// Notes the builds that an environment runs from, and removes the oldest that none does.
    pub(super) fn tidy(&self, environment: &Label, in_use: BTreeSet<Digest>) {
        self.used.borrow_mut().insert(environment.clone(), in_use);
        let mut used = BTreeSet::from_iter(self.used.borrow().values().flatten().copied());
        used.extend(self.current.borrow().as_ref().map(|it| it.content));
        let builds = self.workshop.folder.join("builds");
        let mut all = Vec::from_iter(local::digests_in(&builds).filter(|it| !used.contains(it)));
        all.sort_by_cached_key(|it| {
            std::cmp::Reverse(self.mark(*it).metadata().and_then(|it| it.modified()).ok())
        });
        for old in all.into_iter().skip(KEPT) {
            fs::remove_file(self.mark(old)).ok();
            fs::remove_dir_all(self.workshop.build_folder(old)).ok();
        }
    }
}
