//! One short text on a remote, which is replaced only by whoever read it last. It has no history.

use std::process::Stdio;

use super::GitRemote;
use super::refs::RECORD_REF;
use crate::{PushFailure, RecordError, Remote, Revision};

pub struct Cell<'a> {
    remote: GitRemote<'a>,
    place: String,
}

impl<'a> Cell<'a> {
    /// It is kept beside the chain, so under a branch where the remote takes no other refs.
    pub fn of(remote: GitRemote<'a>, name: &str) -> Result<Self, RecordError> {
        remote.tips()?;
        let place = match remote.ref_name() {
            chain if chain == RECORD_REF => format!("refs/tenet/{name}"),
            chain => format!("{chain}-{name}"),
        };
        Ok(Self { remote, place })
    }

    pub fn read(&self) -> Result<Option<(Revision, String)>, RecordError> {
        let Some(id) = self.remote.commit_at(&self.place)? else { return Ok(None) };
        let commit = self.remote.checkout.run(&["cat-file", "commit", &id])?;
        let commit = String::from_utf8_lossy(&commit);
        Ok(Some((Revision(id), commit.split_once("\n\n").unwrap_or_default().1.to_owned())))
    }

    /// False if it has left `from`.
    pub fn swap(&self, from: Option<&Revision>, text: &str) -> Result<bool, RecordError> {
        let write = |kind, content: &str| {
            let mut git = self.remote.checkout.command();
            git.stdout(Stdio::piped());
            let args = ["hash-object", "-w", "--stdin", "-t", kind];
            let id = tenet_git::finish(git, &args, content.as_bytes())?.stdout;
            Ok::<_, RecordError>(String::from_utf8_lossy(&id).trim().to_owned())
        };
        let (tree, who) = (write("tree", "")?, "Tenet <tenet@localhost> 0 +0000");
        let to = write("commit", &format!("tree {tree}\nauthor {who}\ncommitter {who}\n\n{text}"))?;
        let moves = [(self.place.clone(), from.map(|it| &*it.0), &*to)];
        match self.remote.push_refs(&self.place, moves.into_iter()) {
            Err(RecordError::Push { failure: PushFailure::Contended, .. }) => Ok(false),
            pushed => pushed.map(|()| true),
        }
    }
}
