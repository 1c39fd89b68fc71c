//! Reading the record.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use tenet_record::{Digest, GitRemote, LedgerError, Lock, RecordId};
use tenet_replica::{ReplicaError, SyncOptions, View};

use crate::local::notes::Notes;
use crate::local::withheld;
use crate::{Code, Context, Error};

/// For a read that is behind the ledger.
const MAX_TRIES: usize = 50;
const PAUSE: Duration = Duration::from_millis(100);
const MAX_PULLS: usize = 3;

/// Asks the record something that means nothing without one. A question about work needs the
/// ledger, if there is one, and fetches what that comes after.
pub(crate) fn read<T>(
    context: &Context,
    mut question: impl FnMut(&View) -> Result<T, Error>,
) -> Result<T, Error> {
    let (mut tries, mut pulls) = (MAX_TRIES, MAX_PULLS);
    loop {
        let mut view = existing(context.whole_replica()?.view()?)?;
        let answer = view.ask(&mut question).map_err(|error| blame_lag(&view, error));
        let is_behind = view.lag() == Some(&LedgerError::Behind);
        drop(view);
        match answer {
            Err(error)
                if is_behind && error.code == Code::LedgerApart && tries > 0 && pulls > 0 =>
            {
                tries -= 1;
                match pull_if_idle(context)? {
                    true => pulls -= 1,
                    false => std::thread::sleep(PAUSE),
                }
            }
            answer => return answer,
        }
    }
}

/// As [`read`], for what is also of use without the ledger. It says what may be missing.
pub(crate) fn read_most<T>(
    context: &Context,
    question: impl FnMut(&View) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut view = existing(newest(context)?)?;
    view.check()?;
    view.ask_as_is(question)
}

/// As [`read_most`], for what must also work while an event needs a newer build.
pub(crate) fn read_any<T>(
    context: &Context,
    question: impl FnMut(&View) -> Result<T, Error>,
) -> Result<T, Error> {
    existing(newest(context)?)?.ask_as_is(question)
}

/// The most that can be had of the record, with a warning if that is not all.
pub(crate) fn newest<'a>(context: &'a Context) -> Result<View<'a>, Error> {
    let mut view = context.whole_replica()?.view_of_any()?;
    if view.lag() == Some(&LedgerError::Behind) && pull_if_idle(context).unwrap_or(false) {
        view = context.whole_replica()?.view_of_any()?;
    }
    if let Some(lag) = view.lag() {
        context.host.warn(&format!("tasks, changes and spend may be missing: {lag}"));
    }
    Ok(view)
}

/// The id may be that of a row which was not read.
fn blame_lag(view: &View, error: Error) -> Error {
    match view.lag().filter(|_| error.code == Code::UnknownId).cloned().map(Error::from) {
        Some(lag) if lag.code == Code::LedgerApart => lag,
        Some(lag) => {
            Error { hint: format!("{}\nIt may be in the ledger, but {lag}.", error.hint), ..error }
        }
        None => error,
    }
}

/// False if a writer has the clone, which may be the caller.
fn pull_if_idle(context: &Context) -> Result<bool, Error> {
    Lock::is_record_idle(context.checkout())
        .then(|| pull(context))
        .transpose()
        .map(|it| it.is_some())
}

/// Fetches the remote's events, and shares none.
pub(crate) fn pull(context: &Context) -> Result<(), Error> {
    let remote = GitRemote::configured(context.checkout())?.for_sync()?;
    let options = SyncOptions { may_push: false, remedy: None, pause: &crate::contest::pause };
    let pulled = context.replica()?.sync(&remote, &options);
    follow_redactions(context).and(pulled.map(drop).map_err(Error::from))
}

/// Whether the remote is known to have the record. If not, this clone is the only one.
pub(crate) fn is_shared(context: &Context) -> Result<bool, Error> {
    Ok(context.replica()?.view_of_any()?.shared().events > 0)
}

pub(crate) fn pull_if_shared(context: &Context) -> Result<(), Error> {
    is_shared(context)?.then(|| pull(context)).transpose().map(drop)
}

/// A sync of a shared record that asks nothing of a ledger.
pub(crate) fn share(context: &Context) -> Result<(), Error> {
    if !is_shared(context)? {
        return Ok(());
    }
    let remote = GitRemote::configured(context.checkout())?.for_sync()?;
    let options = SyncOptions { may_push: true, remedy: None, pause: &crate::contest::pause };
    let synced = context.replica()?.sync(&remote, &options);
    follow_redactions(context)?;
    if !synced?.local.is_empty() {
        context.announce(context.record_id()?, tenet_state::Home::Git, BTreeSet::new());
    }
    Ok(())
}

pub(crate) fn existing(view: View) -> Result<View, Error> {
    if view.exists() { Ok(view) } else { Err(ReplicaError::NoRecord.into()) }
}

/// The record that `tenet.toml` says this repository has.
pub(crate) fn pinned(root: &Path) -> Result<Option<RecordId>, Error> {
    #[derive(Deserialize)]
    struct File {
        record: Option<Table>,
    }

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Table {
        id: Option<String>,
    }

    let hint = "Mend tenet.toml. Its [record] table takes `id`, as `tenet status --json` gives it.";
    let file: File = tenet_graph::read_settings(root).map_err(|it| Error::of_settings(it, hint))?;
    let id = file.record.and_then(|table| table.id).map(|id| id.trim().to_lowercase().parse());
    let id = id.transpose().map_err(|why| format!("tenet.toml: `id` is not a record's: {why}"));
    Ok(id.map_err(|message| Error::new(Code::BadSetting, message, hint))?.map(RecordId))
}

/// One text, as [`Texts::revealed`] gives it.
pub(crate) fn text(context: &Context, digest: Digest) -> Result<String, Error> {
    read(context, |view| Ok(Texts::read(view, [digest])?.revealed(context, digest)))
}

/// Receipts that hold text.
pub(crate) struct Texts<'a> {
    view: &'a View<'a>,
    bodies: BTreeMap<Digest, Vec<u8>>,
}

impl<'a> Texts<'a> {
    pub(crate) fn read(
        view: &'a View,
        digests: impl IntoIterator<Item = Digest>,
    ) -> Result<Self, Error> {
        Ok(Self { view, bodies: view.receipts(&Vec::from_iter(digests))? })
    }

    /// Absent when it is redacted, or this clone lacks it.
    pub(crate) fn get(&self, digest: Digest) -> Option<String> {
        Some(String::from_utf8_lossy(self.bodies.get(&digest)?).into_owned())
    }

    pub(crate) fn is_redacted(&self, digest: Digest) -> bool {
        !self.bodies.contains_key(&digest) && self.view.state().is_redacted(digest)
    }

    /// As [`Self::get_or_say_so`], with a protected text in place of its notice if this clone has it.
    pub(crate) fn revealed(&self, context: &Context, digest: Digest) -> String {
        let text = self.bodies.contains_key(&digest).then(|| withheld::text(context, digest));
        text.flatten().unwrap_or_else(|| self.get_or_say_so(digest))
    }

    /// For a remark, where a gap must not read as nothing having been said.
    pub(crate) fn get_or_say_so(&self, digest: Digest) -> String {
        self.get(digest).unwrap_or_else(|| match self.is_redacted(digest) {
            true => format!("(receipt {} is redacted)", digest.short()),
            false => format!("(this clone lacks receipt {})", digest.short()),
        })
    }
}

/// Takes the bodies off this clone's shelves. The database goes by what is shared.
pub(crate) fn erase_redacted(context: &Context) -> Result<(), Error> {
    context.whole_replica()?.erase_redacted()?;
    if context.replica()?.view_of_any()?.state().ledger().is_some() {
        context.host.warn(
            "a copy in the database stays until this is synced, and a `server` login projects it",
        );
    }
    Ok(())
}

/// Has this clone's notes and caches let go of what the record has redacted.
pub(crate) fn follow_redactions(context: &Context) -> Result<(), Error> {
    let redacted = redacted(context)?;
    if !redacted.is_empty() {
        for note in Notes::follow_redactions(context, &redacted)? {
            context.host.warn(&format!("note {} is forgotten: its text is redacted", note.short()));
        }
    }
    let all = Digest::of(redacted.iter().flat_map(Digest::bytes).copied().collect::<Vec<_>>());
    if !redacted.is_empty() {
        withheld::follow_redactions(context, &redacted)?;
        crate::catalogue::follow_redactions(context, all)?;
    }
    let cache = crate::similar::cache(context);
    if cache.exists() { Ok(cache.follow_redactions(&all.to_string())?) } else { Ok(()) }
}

/// Empty in a clone with no record.
pub(crate) fn redacted(context: &Context) -> Result<BTreeSet<Digest>, Error> {
    context.whole_replica()?.view_of_any()?.ask(|view| Ok(view.state().redacted()))
}
