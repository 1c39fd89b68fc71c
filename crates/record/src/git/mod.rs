//! The log in a repository's refs, read and written by the user's own git.

mod import;
mod lock;
mod objects;
mod refs;
mod writer;

use std::collections::BTreeMap;

use tenet_git::Checkout;

use self::objects::{Object, Objects};
use self::refs::RefNames;
use self::writer::GitWriter;
use crate::{
    Chain, Digest, Line, Log, MAX_BATCH_BYTES, MAX_RECEIPT_BYTES, RecordError, Revision, Writer,
};

const EVENTS_FILE: &str = "events.jsonl";

#[derive(Debug)]
pub struct GitLog {
    checkout: Checkout,
    names: RefNames,
}

impl GitLog {
    /// The log of a repository, which need not have a record yet.
    pub fn open(checkout: &Checkout) -> Result<Self, RecordError> {
        Ok(Self { names: RefNames::configured(checkout)?, checkout: checkout.clone() })
    }

    /// The ref that holds the chain.
    pub fn ref_name(&self) -> &str {
        &self.names.record
    }
}

impl Log for GitLog {
    fn read(&self) -> Result<Chain, RecordError> {
        let record = &self.names.record;
        let Some(head) = refs::tips(&self.checkout, &[record])?.remove(record) else {
            return Ok(Chain::default());
        };
        // `git rev-list` would take the edge of a shallow fetch for the start of the record.
        let mut objects = Objects::start(&self.checkout)?;
        let mut batches = Vec::new();
        let mut next = Some(head.commit.clone());
        while let Some(commit) = next {
            let (parent, batch) = read_commit(&mut objects, &commit)?;
            batches.push(batch);
            next = parent;
        }
        let lines = batches.iter().rev().flat_map(|batch| Line::split(batch)).collect();
        Ok(Chain { revision: Some(Revision(head.commit)), lines })
    }

    fn receipts(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, RecordError> {
        let mut bodies = BTreeMap::new();
        if digests.is_empty() {
            return Ok(bodies);
        }
        let mut objects = Objects::start(&self.checkout)?;
        for digest in digests {
            let place = self.names.receipt(digest);
            objects.ask(&format!("{}:{}\n", place.ref_name, place.path))?;
            if let Object::Found(body) = objects.next(MAX_RECEIPT_BYTES)?
                && Digest::of(&body) == *digest
            {
                bodies.insert(*digest, body);
            }
        }
        Ok(bodies)
    }

    fn lock(&self) -> Result<Box<dyn Writer + '_>, RecordError> {
        Ok(Box::new(GitWriter::wait(self)?))
    }
}

/// The parent of a commit, and its batch.
///
/// A commit that no writer of ours could have made has its own id for a batch. That is one
/// malformed line, which every reader refuses alike before it goes on.
fn read_commit(objects: &mut Objects, id: &str) -> Result<(Option<String>, Vec<u8>), RecordError> {
    let damaged = |what: &str| RecordError::Damaged(format!("commit {id} {what}"));
    objects.ask(&format!("{id}\n{id}:{EVENTS_FILE}\n"))?;
    let Object::Found(commit) = objects.next(MAX_BATCH_BYTES)? else {
        return Err(damaged("is not in this repository"));
    };
    let commit = String::from_utf8_lossy(&commit);
    let headers = commit.lines().take_while(|line| !line.is_empty());
    let mut parents = headers.filter_map(|line| line.strip_prefix("parent "));
    let parent = parents.next().map(str::to_owned);
    if parents.next().is_some() {
        return Err(damaged("is a merge, and the record is one line of commits"));
    }
    let batch = match objects.next(MAX_BATCH_BYTES)? {
        Object::Found(batch) => batch,
        Object::TooLarge => id.into(),
        Object::Missing => {
            objects.ask(&format!("{id}^{{tree}}\n"))?;
            let entry = format!(" {EVENTS_FILE}\0");
            match objects.next(MAX_BATCH_BYTES)? {
                Object::Found(tree) if !String::from_utf8_lossy(&tree).contains(&entry) => {
                    id.into()
                }
                _ => return Err(damaged("has lost its events")),
            }
        }
    };
    Ok((parent, batch))
}
