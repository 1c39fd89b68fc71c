//! A remote, reached through the user's git with their ssh settings and credential helpers.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use tenet_git::{Checkout, GitError};

use super::BranchMove;
use super::lock::{Lock, SYNC};
use super::places::{self, Places};
use super::writer::{durable_git, sync_folders};
use crate::{Move, PushFailure, RecordError, Remote, Revision, Shelf, Slot, Tips};

pub struct GitRemote<'a> {
    pub(super) checkout: &'a Checkout,
    pub(super) carried: RefCell<Option<BranchMove>>,
    name: String,
    places: RefCell<Places>,
    _turn: Option<Lock>,
}

impl<'a> GitRemote<'a> {
    /// The remote that `tenet.remote` names, or `origin`, or the only one.
    pub fn configured(checkout: &'a Checkout) -> Result<Self, RecordError> {
        let setting = |name| {
            let value = checkout.run(&["config", "--default", "", "--get", name])?;
            Ok::<_, GitError>(String::from_utf8_lossy(&value).trim().to_owned())
        };
        let mut name = setting("tenet.remote")?;
        if name.is_empty() {
            let names = String::from_utf8_lossy(&checkout.run(&["remote"])?).into_owned();
            name = match names.lines().collect::<Vec<_>>()[..] {
                [only] => only.to_owned(),
                [] => return Err(RecordError::NoRemote("no remote".to_owned())),
                ref many if many.contains(&"origin") => "origin".to_owned(),
                ref many => {
                    let has = format!("no `origin` among its remotes ({})", many.join(", "));
                    return Err(RecordError::NoRemote(has));
                }
            };
        }
        let chosen = match setting("tenet.ref")?.as_str() {
            "" => None,
            typed => {
                let folder = if typed.starts_with("refs/") { "" } else { "refs/heads/" };
                let place = format!("{folder}{typed}");
                match checkout.run(&["check-ref-format", &place]) {
                    Err(GitError::Failed { .. }) => return Err(RecordError::BadRef(typed.into())),
                    checked => checked.map(|_| Some(place))?,
                }
            }
        };
        let places = RefCell::new(Places { chosen, listing: BTreeMap::new() });
        Ok(Self { checkout, carried: RefCell::default(), name, places, _turn: None })
    }

    /// Any other repository, by its URL.
    pub fn at(checkout: &'a Checkout, url: &str) -> Self {
        let places = RefCell::new(Places { chosen: None, listing: BTreeMap::new() });
        Self { checkout, carried: RefCell::default(), name: url.to_owned(), places, _turn: None }
    }

    /// Waits for any other sync of this clone. Writers need not wait for this one.
    pub fn for_sync(self) -> Result<Self, RecordError> {
        Ok(Self { _turn: Some(Lock::wait(self.checkout, SYNC)?), ..self })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The ref that holds the chain there.
    pub fn ref_name(&self) -> String {
        self.places.borrow().chain()
    }

    /// Another ref that had a chain at the last listing, where other clones may be syncing.
    pub fn other_chain(&self) -> Option<String> {
        self.places.borrow().other_chain()
    }

    /// The remote's chain, if `tenet.ref` names another ref that it lacks.
    pub fn chain_elsewhere(&self) -> Result<Option<String>, RecordError> {
        let is_chosen = self.places.borrow().chosen.is_some();
        let is_absent = is_chosen && !self.tips()?.contains_key(&Slot::Record);
        Ok(self.other_chain().filter(|_| is_absent))
    }

    /// Whether the remote has a record, if it says so within `patience` and without a question.
    pub fn has_record(&self, patience: Duration) -> Option<bool> {
        let mut command = self.checkout.command();
        command.args(["ls-remote", "--", &self.name]).args(self.places.borrow().candidates());
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
        command.envs([("SSH_ASKPASS_REQUIRE", "force"), ("SSH_ASKPASS", "false")]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let (mut stdout, (sender, receiver)) = (child.stdout.take()?, mpsc::channel());
        thread::spawn(move || sender.send(stdout.read_to_end(&mut Vec::new())));
        let listed = receiver.recv_timeout(patience);
        if listed.is_err() {
            child.kill().ok();
        }
        child.wait().ok().filter(|status| status.success())?;
        Some(listed.ok()?.ok()? > 0)
    }

    /// Outside `refs/heads/`, git lets a ref name any object.
    fn check_commits(&self, revisions: &[&Revision]) -> Result<(), RecordError> {
        let ids: String = revisions.iter().map(|revision| format!("{revision}\n")).collect();
        let args = ["cat-file", "--batch-check=%(objecttype)"];
        let kinds = self.checkout.run_with_input(&args, ids.as_bytes())?;
        let kinds = String::from_utf8_lossy(&kinds);
        let odd = revisions.iter().zip(kinds.lines()).find(|(_, kind)| *kind != "commit");
        match self.places.borrow().listing.iter().find(|(_, id)| odd.is_some_and(|odd| odd.0 == id))
        {
            Some((name, _)) => {
                Err(RecordError::NotACommit { remote: self.name.clone(), name: name.clone() })
            }
            None => Ok(()),
        }
    }

    /// Takes each ref from one commit to another, or none of them. `place` is the one that matters.
    pub(super) fn push_refs<'m>(
        &self,
        place: &str,
        moves: impl Iterator<Item = (String, Option<&'m str>, &'m str)>,
    ) -> Result<(), RecordError> {
        let mut command = self.checkout.command();
        command.args(["-c", &format!("remote.{}.mirror=false", self.name)]);
        command.args(["push", "--atomic", "--porcelain", "--no-follow-tags"]);
        command.arg("--recurse-submodules=no");
        let mut refspecs = Vec::new();
        for (name, from, to) in moves {
            command.arg(format!("--force-with-lease={name}:{}", from.unwrap_or_default()));
            refspecs.push(format!("{to}:{name}"));
        }
        command.args(["--", &self.name]).args(refspecs).stdin(Stdio::null());
        let output = command.output().map_err(GitError::Spawn)?;
        if output.status.success() {
            return Ok(());
        }
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        // In an atomic push, all but the ref at fault fail for its sake.
        let at_fault = stdout.lines().filter(|it| it.starts_with('!') && !it.contains("(atomic "));
        let at_fault = at_fault.filter_map(|line| Some(line.split_once(':')?.1.replace('\t', " ")));
        let said = stderr.lines().map(|line| line.trim_end().to_owned());
        let why = at_fault.take(1).chain(said.take(12)).collect::<Vec<_>>().join("\n");
        let failure = push_failure(&format!("{stdout}{stderr}"), place);
        Err(RecordError::Push { remote: self.name.clone(), why, failure })
    }

    pub(super) fn ask(&self, mut git: Command, args: &[&str]) -> Result<String, RecordError> {
        git.stdout(Stdio::piped());
        match tenet_git::finish(git, args, b"") {
            Err(GitError::Failed { stderr, .. }) => {
                Err(RecordError::Unreachable { remote: self.name.clone(), why: stderr })
            }
            output => Ok(String::from_utf8_lossy(&output?.stdout).into_owned()),
        }
    }
}

impl Remote for GitRemote<'_> {
    fn tips(&self) -> Result<Tips, RecordError> {
        let mut places = self.places.borrow_mut();
        let names = places.names();
        let mut args = vec!["ls-remote", "--refs", "--", &self.name];
        args.extend(names.iter().map(String::as_str));
        let listing = self.ask(self.checkout.command(), &args)?;
        let refs = listing.lines().filter_map(|line| line.split_once('\t'));
        places.listing = refs.map(|(id, name)| (name.into(), Revision(id.into()))).collect();
        Ok(places.tips())
    }

    fn fetch(&self, revisions: &[&Revision]) -> Result<(), RecordError> {
        let mut args = vec!["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--refmap="];
        args.extend(["--no-recurse-submodules", "--no-auto-gc", "--no-prune", "--no-filter"]);
        args.extend(["--", &self.name].into_iter().chain(revisions.iter().map(|it| &*it.0)));
        // Some file systems keep times to two seconds.
        let began = SystemTime::now() - Duration::from_secs(2);
        self.ask(durable_git(self.checkout), &args)?;
        self.check_commits(revisions)?;

        let objects = self.checkout.common_dir().join("objects");
        let is_touched = |it: &fs::DirEntry| {
            it.metadata().and_then(|it| it.modified()).is_ok_and(|time| time >= began)
        };
        let folders = fs::read_dir(&objects).into_iter().flatten().flatten().filter(is_touched);
        sync_folders(self.checkout, folders.map(|it| it.path()).chain([objects]).collect())
    }

    fn push(&self, moves: &[Move]) -> Result<(), RecordError> {
        let (place, carried) = (self.ref_name(), self.carried.borrow());
        let own = moves.iter().map(|Move { slot, from, to }| {
            (places::name(&place, *slot), from.as_ref().map(|it| &*it.0), &*to.0)
        });
        let branch = carried.iter().map(|BranchMove { branch, from, to }| {
            (format!("refs/heads/{branch}"), from.as_deref(), &**to)
        });
        self.push_refs(&place, own.chain(branch))
    }

    /// Git keeps its own copy of a remote's branches, each with a reflog.
    fn forget_shelves(&self, tips: &Tips) -> Result<(), RecordError> {
        let place = self.ref_name();
        let Some(branch) = place.strip_prefix("refs/heads/") else { return Ok(()) };
        let folder = format!("refs/remotes/{}/{branch}-receipts/", self.name);
        let copies = self.checkout.run(&["for-each-ref", "--format=%(refname)", &folder])?;
        let copies = String::from_utf8_lossy(&copies);
        let (mut remove, mut restore) = (String::new(), String::new());
        for shelf in Shelf::all() {
            let name = format!("{folder}{shelf}");
            if copies.lines().any(|copy| copy == name) {
                remove += &format!("delete {name}\n");
                restore.extend(
                    tips.get(&Slot::Shelf(shelf)).map(|to| format!("update {name} {to}\n")),
                );
            }
        }
        for script in [remove, restore].iter().filter(|script| !script.is_empty()) {
            self.checkout.run_with_input(&["update-ref", "--stdin"], script.as_bytes())?;
        }
        Ok(())
    }
}

fn push_failure(said: &str, place: &str) -> PushFailure {
    const CONTENDED: [&str; 5] = [
        "stale info",
        "cannot lock ref",
        "failed to lock",
        "failed to update ref",
        "incorrect old",
    ];
    if CONTENDED.iter().any(|words| said.contains(words)) {
        PushFailure::Contended
    } else if said.contains("does not support --atomic") {
        PushFailure::NotAtomic
    } else if !said.contains("[remote rejected]") {
        PushFailure::Other
    } else if place.starts_with("refs/heads/") {
        PushFailure::Branches
    } else {
        PushFailure::CustomRefs
    }
}
