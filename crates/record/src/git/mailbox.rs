//! The chain that one record writes on the remote of another. Nothing else there is fetched.

use super::{GitRemote, GitStore};
use crate::{Line, PushFailure, RecordError, RecordId, Revision, Store, Turn};

const MAX_ROUNDS: usize = 8;

pub struct Mailbox<'a> {
    remote: &'a GitRemote<'a>,
    /// In order of preference. The branch is for a remote that refuses other refs.
    places: [String; 2],
}

impl<'a> Mailbox<'a> {
    pub fn of(remote: &'a GitRemote<'a>, sender: RecordId) -> Self {
        let places =
            ["tenet/mailbox", "heads/tenet-mailbox"].map(|it| format!("refs/{it}/{sender}"));
        Self { remote, places }
    }

    /// Oldest first.
    pub fn read(&self) -> Result<Vec<Line>, RecordError> {
        let chains = self.places.iter().map(|place| Ok(self.chain(place)?.1));
        Ok(chains.collect::<Result<Vec<_>, RecordError>>()?.concat())
    }

    /// Adds the lines that it lacks, and counts them.
    pub fn deliver(&self, lines: &[Line]) -> Result<usize, RecordError> {
        let (store, mut place, mut round) = (GitStore::new(self.remote.checkout), 0, 0);
        loop {
            let [first, second] = [self.chain(&self.places[0])?, self.chain(&self.places[1])?];
            let is_new = |line: &&Line| !first.1.contains(line) && !second.1.contains(line);
            let new = Vec::from_iter(lines.iter().filter(is_new).cloned());
            if new.is_empty() {
                return Ok(0);
            }
            let (name, from) = (&self.places[place], [first.0, second.0][place].take());
            let to = Turn::wait(&store)?.stack(from.as_ref(), &new)?;
            let moves = to.iter().map(|to| (name.clone(), from.as_ref().map(|it| &*it.0), &*to.0));
            round += 1;
            match self.remote.push_refs(name, moves) {
                Err(RecordError::Push { failure: PushFailure::CustomRefs, .. }) => place = 1,
                Err(RecordError::Push { failure: PushFailure::Contended, .. })
                    if round < MAX_ROUNDS => {}
                pushed => return pushed.map(|()| new.len()),
            }
        }
    }

    fn chain(&self, place: &str) -> Result<(Option<Revision>, Vec<Line>), RecordError> {
        let Some(tip) = self.remote.commit_at(place)?.map(Revision) else {
            return Ok((None, Vec::new()));
        };
        let chain = GitStore::new(self.remote.checkout).commits(&tip, &|_| false)?;
        Ok((Some(tip), chain.lines().cloned().collect()))
    }
}
