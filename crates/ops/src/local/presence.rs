//! Who is at work in this repository's work trees. Each caller has one small file in the cache, which
//! says until when it holds. So nobody waits for a lock, and one who vanishes is soon forgotten.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tenet_record::Digest;
use tenet_state::Scope;

use crate::writing::now;
use crate::{Context, Entrance};

pub(crate) const MINUTES: i64 = 15;
const MAX_SCOPES: usize = 50;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Visit {
    pub(crate) worktree: PathBuf,
    pub(crate) agent: Option<String>,
    /// That of an agent host, for what its hooks report.
    pub(crate) session: Option<Digest>,
    pub(crate) doing: Option<String>,
    /// Whether the caller said what it does, which a brief then leaves alone.
    pub(crate) is_declared: bool,
    /// What it has claimed or edited, the newest last.
    pub(crate) holds: Vec<Scope>,
    /// The best code of its last brief or look.
    pub(crate) reads: Vec<Scope>,
    pub(crate) seen: Timestamp,
    pub(crate) until: Timestamp,
}

impl Visit {
    pub(crate) fn hold(&mut self, scopes: impl IntoIterator<Item = Scope>) {
        for scope in scopes {
            self.holds.retain(|it| *it != scope);
            self.holds.push(scope);
        }
        self.holds.drain(..self.holds.len().saturating_sub(MAX_SCOPES));
    }
}

impl Context<'_> {
    pub(crate) fn agent_name(&self) -> Option<String> {
        self.settings.caller.agent().map(|it| it.to_string())
    }

    fn visit_path(&self) -> PathBuf {
        let caller = self
            .settings
            .session
            .map_or_else(|| self.agent_name().unwrap_or_default(), |it| it.to_string());
        let name = Digest::of(format!("{}\n{caller}", self.checkout().root().display()));
        self.cache_folder().join("presence-1").join(name.to_string())
    }

    /// Renews the caller's own. A server's callers are not at its work tree, and leave none.
    pub(crate) fn visit(&self, change: impl FnOnce(&mut Visit)) -> std::io::Result<()> {
        if !matches!(self.settings.entrance, Entrance::Own) {
            return Ok(());
        }
        let (path, now) = (self.visit_path(), now());
        let (worktree, agent, session) =
            (self.checkout().root().to_owned(), self.agent_name(), self.settings.session);
        let (doing, is_declared, holds, reads) = Default::default();
        let mut visit = read(&path, now).unwrap_or(Visit {
            worktree,
            agent,
            session,
            doing,
            is_declared,
            holds,
            reads,
            seen: now,
            until: now,
        });
        (visit.seen, visit.until) =
            (now, visit.until.max(now + SignedDuration::from_mins(MINUTES)));
        change(&mut visit);
        tenet_graph::write_whole(&path, &serde_json::to_vec(&visit)?)
    }

    // Presence is a courtesy, so these go on in silence where the cache cannot be written.
    pub(crate) fn note_reading(&self, doing: Option<String>, scopes: Vec<Scope>) {
        _ = self.visit(|visit| {
            visit.doing = doing.filter(|_| !visit.is_declared).or(visit.doing.take());
            visit.reads = scopes;
        });
    }

    pub(crate) fn note_editing(&self, paths: &[String]) {
        _ = self
            .visit(|visit| visit.hold(paths.iter().map(|path| Scope::File { path: path.clone() })));
    }

    /// Gives whether the caller was there.
    pub(crate) fn leave(&self) -> bool {
        fs::remove_file(self.visit_path()).is_ok()
    }

    /// For a work tree whose attempt has ended.
    pub(crate) fn vacate(&self, worktree: &std::path::Path) {
        let own = self.visit_path();
        for name in own.parent().into_iter().flat_map(super::digests_in) {
            let path = own.with_file_name(name.to_string());
            read(&path, now()).filter(|it| it.worktree == worktree).map(|_| fs::remove_file(path));
        }
    }

    /// Each with whether it is the caller's own, the last seen first.
    pub(crate) fn visits(&self) -> Vec<(Visit, bool)> {
        let (own, now, mut all) = (self.visit_path(), now(), Vec::new());
        for name in own.parent().into_iter().flat_map(super::digests_in) {
            let path = own.with_file_name(name.to_string());
            match read(&path, now).filter(|it| it.worktree.exists()) {
                Some(visit) => all.push((visit, path == own)),
                None => _ = fs::remove_file(path),
            }
        }
        all.sort_by(|(a, _), (b, _)| {
            (b.seen, &a.worktree, &a.agent).cmp(&(a.seen, &b.worktree, &b.agent))
        });
        all
    }
}

fn read(path: &std::path::Path, now: Timestamp) -> Option<Visit> {
    serde_json::from_slice(&fs::read(path).ok()?).ok().filter(|it: &Visit| it.until > now)
}
