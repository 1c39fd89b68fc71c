use std::collections::BTreeMap;

use tenet_record::{Digest, GitLog, Log, Revision};
use tenet_state::{Fold, State};

use crate::{Code, Context, Error};

/// The record as it was at one moment.
pub(crate) struct Record<'a> {
    pub(crate) log: &'a GitLog,
    pub(crate) revision: Option<Revision>,
    pub(crate) fold: Fold,
}

/// Receipts that hold text.
pub(crate) struct Texts(BTreeMap<Digest, Vec<u8>>);

impl<'a> Record<'a> {
    /// The record, for an operation that means nothing without one.
    pub(crate) fn read(context: &'a Context) -> Result<Self, Error> {
        let record = Self::read_if_any(context)?;
        if record.exists() { Ok(record) } else { Err(no_record()) }
    }

    pub(crate) fn read_if_any(context: &'a Context) -> Result<Self, Error> {
        let log = context.log()?;
        let chain = log.read()?;
        let fold = Fold::of(&chain.lines)?;
        if chain.revision.is_some() && fold.state().record().is_none() {
            return Err(tenet_state::Halt::NotARecord.into());
        }
        Ok(Self { log, revision: chain.revision, fold })
    }

    pub(crate) fn exists(&self) -> bool {
        self.revision.is_some()
    }

    pub(crate) fn state(&self) -> &State {
        self.fold.state()
    }

    pub(crate) fn texts(&self, digests: impl IntoIterator<Item = Digest>) -> Result<Texts, Error> {
        Ok(Texts(self.log.receipts(&digests.into_iter().collect::<Vec<_>>())?))
    }
}

impl Texts {
    /// Absent when this clone lacks the receipt.
    pub(crate) fn get(&self, digest: Digest) -> Option<String> {
        Some(String::from_utf8_lossy(self.0.get(&digest)?).into_owned())
    }

    /// For a remark, where a gap must not read as nothing having been said.
    pub(crate) fn get_or_say_so(&self, digest: Digest) -> String {
        self.get(digest).unwrap_or_else(|| format!("(this clone lacks receipt {})", digest.short()))
    }
}

pub(crate) fn no_record() -> Error {
    Error::new(Code::NoRecord, "this clone has no record", "Start one with `tenet init`.")
}
