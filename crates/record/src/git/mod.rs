//! The record in a repository's refs, read and written by the user's own git.

mod branch;
mod cell;
mod import;
mod lock;
mod mailbox;
mod objects;
mod places;
mod refs;
mod remote;
mod writer;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use tenet_git::{Checkout, Ground};

pub use self::branch::BranchMove;
pub use self::cell::Cell;
pub use self::lock::Lock;
pub use self::mailbox::Mailbox;
use self::objects::{Object, Objects};
pub use self::places::FALLBACK_BRANCH;
pub use self::refs::RECORD_REF;
pub use self::remote::GitRemote;
use self::writer::GitWriter;
use crate::{
    Blob, Commit, Digest, Line, MAX_BATCH_BYTES, MAX_RECEIPT_BYTES, RecordError, Revision, Shelf,
    Slot, Store, Stretch, Tips, Writer,
};

const EVENTS_FILE: &str = "events.jsonl";
const MAX_KEPT_BYTES: usize = 4 << 10;
const MAX_KEPT_TEXTS: usize = 2_000;

/// Short receipts that have been read, by their shelf and path.
#[derive(Default)]
struct Texts(Mutex<BTreeMap<String, Vec<u8>>>);

#[derive(Debug)]
pub struct GitStore {
    checkout: Checkout,
}

impl GitStore {
    /// The store of a repository, which need not have a record yet.
    pub fn new(checkout: &Checkout) -> Self {
        Self { checkout: checkout.clone() }
    }

    /// Has git pack loose objects if they are many, as `git commit` does. It may go on after this
    /// returns, and a failure costs only room.
    pub fn tidy(&self) {
        use std::process::Stdio;

        let mut command = self.checkout.command();
        command.args(["maintenance", "run", "--auto", "--quiet"]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().ok();
    }
}

impl Store for GitStore {
    fn tips(&self) -> Result<Tips, RecordError> {
        self.checkout
            .recall(Ground::Record, |_| true, || refs::tips(&self.checkout))
            .map(Arc::unwrap_or_clone)
    }

    fn commits(
        &self,
        head: &Revision,
        is_known: &dyn Fn(&Revision) -> bool,
    ) -> Result<Stretch, RecordError> {
        if is_known(head) {
            return Ok(Stretch { after: Some(head.clone()), commits: Vec::new() });
        }
        // `git rev-list` would take the edge of a shallow fetch for the start of the record.
        let mut objects = Objects::start(&self.checkout)?;
        Stretch::walk(head, is_known, |revision| read_commit(&mut objects, revision))
    }

    fn listing(&self, shelf: &Revision) -> Result<BTreeMap<Digest, Blob>, RecordError> {
        let listing = self.checkout.run(&["ls-tree", "-r", "--full-tree", &shelf.0])?;
        let entry = |line: &str| {
            let (blob, path) = line.strip_prefix("100644 blob ")?.split_once('\t')?;
            let digest = path.rsplit('/').next()?.parse().ok()?;
            (path == receipt_path(&digest)).then(|| (digest, Blob(blob.to_owned())))
        };
        Ok(String::from_utf8_lossy(&listing).lines().filter_map(entry).collect())
    }

    fn receipts(
        &self,
        tips: &Tips,
        digests: &[Digest],
    ) -> Result<BTreeMap<Digest, Vec<u8>>, RecordError> {
        /// Few enough that the questions fit in a pipe while nobody reads the answers.
        const AT_ONCE: usize = 24;

        let name = |digest: &Digest| {
            let shelf = tips.get(&Slot::Shelf(Shelf::of(digest)))?;
            Some((*digest, format!("{shelf}:{}\n", receipt_path(digest))))
        };
        let none = || Ok::<_, RecordError>(Texts::default());
        let kept = self.checkout.recall(Ground::Objects, |_| true, none)?;
        let kept = || kept.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut names, mut bodies) = (Vec::new(), BTreeMap::new());
        for (digest, name) in digests.iter().filter_map(name) {
            match kept().get(&name) {
                Some(body) => _ = bodies.insert(digest, body.clone()),
                None => names.push((digest, name)),
            }
        }
        if names.is_empty() {
            return Ok(bodies);
        }
        let mut objects = Objects::start(&self.checkout)?;
        for names in names.chunks(AT_ONCE) {
            objects.ask(&names.iter().map(|(_, name)| name.as_str()).collect::<String>())?;
            for (digest, name) in names {
                if let Object::Found(body) = objects.next(MAX_RECEIPT_BYTES)?
                    && Digest::of(&body) == *digest
                {
                    if body.len() <= MAX_KEPT_BYTES && kept().len() < MAX_KEPT_TEXTS {
                        kept().insert(name.clone(), body.clone());
                    }
                    bodies.insert(*digest, body);
                }
            }
        }
        Ok(bodies)
    }

    fn lock(&self) -> Result<Box<dyn Writer + '_>, RecordError> {
        Ok(Box::new(GitWriter::wait(&self.checkout)?))
    }
}

fn receipt_path(digest: &Digest) -> String {
    let hex = digest.to_string();
    format!("{}/{hex}", &hex[1..3])
}

/// The first parent of a commit, and its batch.
///
/// A commit that no writer of ours could have made, such as a merge, has its own id for a batch.
/// That is one malformed line, which every reader refuses alike before it goes on.
fn read_commit(
    objects: &mut Objects,
    revision: &Revision,
) -> Result<(Option<Revision>, Commit), RecordError> {
    let id = revision.0.as_str();
    let damaged = |what: &str| RecordError::Damaged(format!("commit {id} {what}"));
    objects.ask(&format!("{id}\n{id}:{EVENTS_FILE}\n"))?;
    let Object::Found(commit) = objects.next(MAX_BATCH_BYTES)? else {
        return Err(damaged("is not in this repository"));
    };
    let commit = String::from_utf8_lossy(&commit);
    let headers = commit.lines().take_while(|line| !line.is_empty());
    let mut parents = headers.filter_map(|line| line.strip_prefix("parent "));
    let parent = parents.next().map(|parent| Revision(parent.to_owned()));
    let batch = match objects.next(MAX_BATCH_BYTES)? {
        Object::Found(batch) if parents.next().is_none() => batch,
        Object::Found(_) | Object::TooLarge => id.into(),
        Object::Missing => {
            objects.ask(&format!("{id}^{{tree}}\n"))?;
            let entry = format!("100644 {EVENTS_FILE}\0");
            match objects.next(MAX_BATCH_BYTES)? {
                Object::Found(tree) if String::from_utf8_lossy(&tree).contains(&entry) => {
                    return Err(damaged("has lost its events"));
                }
                Object::Missing => return Err(damaged("has lost its tree")),
                _ => id.into(),
            }
        }
    };
    Ok((parent, Commit { revision: revision.clone(), lines: Line::split(&batch).collect() }))
}
