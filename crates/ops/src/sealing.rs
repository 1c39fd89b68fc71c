//! Protected bodies in the database. The record has a notice in the place of each, and the receipt
//! of that notice is what holds, redactions and disclosures name.

use tenet_record::{Digest, LedgerError};
use tenet_replica::{Transaction, View};
use tenet_state::{Act, DataClass, Opening};
use tenet_team::{Database, SealError, SealKey, Sealed};

use crate::record::Texts;
use crate::services::SEAL_KEY;
use crate::{Code, Context, Error, Writing, text};

const START: &str = "(Sealed as ";

pub(crate) fn notice(key: &SealKey, data: DataClass, body: &[u8]) -> String {
    format!(
        "{START}{data} data, which `tenet receipt open` reads. Its mark is {}.)",
        key.mark(body)
    )
}

/// Absent unless the receipt is the notice of a sealed body.
pub(crate) fn class(view: &View, receipt: Digest) -> Result<Option<DataClass>, Error> {
    class_after(view, receipt, &[START])
}

/// As [`class`], also for a body that is withheld.
pub(crate) fn protection(view: &View, receipt: Digest) -> Result<Option<DataClass>, Error> {
    class_after(view, receipt, &[START, crate::local::withheld::START])
}

fn class_after(view: &View, receipt: Digest, starts: &[&str]) -> Result<Option<DataClass>, Error> {
    let notice = Texts::read(view, [receipt])?.get(receipt).unwrap_or_default();
    let word = starts.iter().find_map(|start| notice.strip_prefix(start)?.split_once(" data, "));
    Ok(word.and_then(|(word, _)| text::data_class(word).ok()).filter(|it| it.is_protected()))
}

/// Gives the receipt of the notice, or nothing if there is no store. The body is there before any
/// event names it.
pub(crate) fn seal(
    context: &Context,
    transaction: &mut Transaction,
    data: DataClass,
    body: &[u8],
) -> Result<Option<Digest>, Error> {
    let state = transaction.state()?;
    let Some(record) = state.ledger().and(state.record()) else { return Ok(None) };
    let Some(key) = context.services.seal_key()? else { return Ok(None) };
    let database = context.services.database(record)?.ok_or(LedgerError::Unset)?;
    check_key(&database, &key)?;
    let receipt = transaction.file(notice(&key, data, body).as_bytes())?;
    if !transaction.state()?.is_redacted(receipt) {
        database.seal(
            receipt,
            data,
            &Sealed { key_id: key.id(), body: key.seal(receipt, body)? },
        )?;
    }
    Ok(Some(receipt))
}

pub(crate) fn check_key(database: &Database, key: &SealKey) -> Result<(), Error> {
    let is_the_teams = database.key_id()?.is_none_or(|id| id == key.id());
    if is_the_teams { Ok(()) } else { Err(SealError::OtherKey.into()) }
}

pub(crate) fn key(context: &Context) -> Result<SealKey, Error> {
    let none = || {
        Error::new(
            Code::BadSetting,
            "this clone has no key for sealed receipts",
            SEAL_KEY.how_to_set(),
        )
    };
    context.services.seal_key()?.ok_or_else(none)
}

/// Records the read, and only then asks for the body.
pub(crate) fn open(context: &Context, receipt: Digest, data: DataClass) -> Result<Vec<u8>, Error> {
    let (key, database, writing) = (key(context)?, context.database()?, Writing::default());
    let lacks = |why: &str, hint: &str| {
        Error::new(
            Code::MissingReceipt,
            format!("receipt {} is sealed, and {why}", receipt.short()),
            hint,
        )
    };
    // What is bound to fail should not be on the record as a read.
    check_key(&database, &key)?;
    crate::projecting::follow(context, &database)?;
    let opening = writing.contest(context, |transaction| {
        let state = transaction.state()?;
        if state.ledger().is_none() {
            return Err(lacks("the record has no ledger", "Adopt the database that has it again."));
        }
        let disclosure = state.disclosure(transaction.person()?, (receipt, data))?.id();
        if !database.has_disclosure(disclosure)? {
            let hint = "A server projects it, or `tenet projection update` with a `server` login.";
            return Err(Error::new(Code::Undisclosed, "the database lacks your disclosure", hint));
        }
        Ok(transaction.act(receipt, &Act::Opening(Opening { data, disclosure }))?)
    })?;
    let sealed = database.unseal(opening)?;
    let sealed = sealed.ok_or_else(|| lacks("the database lacks its body", "File it again."))?;
    let body = key.open(receipt, &sealed.body)?;
    let is_right = Digest::of(notice(&key, data, &body)) == receipt;
    if is_right { Ok(body) } else { Err(lacks("the database has another body", "Redact it.")) }
}
