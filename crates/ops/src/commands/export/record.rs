//! The record as JSON Lines. `docs/record/README.md` describes both files.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tenet_record::{Digest, EventId, Line, RecordId};
use tenet_replica::View;
use tenet_state::{Outcome, Step};

use super::spool::{Exported, Spool};
use crate::views::EventStatus;
use crate::{Code, Error, to_json};

/// How many bodies are in memory at once.
const RECEIPTS_AT_ONCE: usize = 128;

/// The first line of a file of proposals.
#[derive(Serialize, Deserialize)]
pub(crate) struct Heading {
    /// The version of the file's format.
    pub(crate) proposals: u32,
    pub(crate) record: RecordId,
}

/// A receipt's bytes, as text if they are UTF-8.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Body {
    pub(crate) text: Option<String>,
    pub(crate) base64: Option<String>,
}

impl Body {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => Self { text: Some(text.to_owned()), base64: None },
            Err(_) => Self { text: None, base64: Some(BASE64_STANDARD.encode(bytes)) },
        }
    }

    pub(crate) fn into_bytes(self) -> Option<Vec<u8>> {
        self.text.map(String::into_bytes).or_else(|| BASE64_STANDARD.decode(self.base64?).ok())
    }
}

#[derive(Serialize)]
struct EventLine<'a> {
    id: EventId,
    status: EventStatus,
    why: Option<&'a str>,
    local: bool,
    #[serde(flatten)]
    parts: Option<Parts<'a>>,
    /// In place of the parts, for a line that has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<Body>,
}

#[derive(Serialize, Deserialize)]
struct Parts<'a> {
    #[serde(borrow)]
    event: &'a RawValue,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    signatures: Option<&'a RawValue>,
}

#[derive(Serialize)]
struct ReceiptLine {
    receipt: Digest,
    status: &'static str,
    #[serde(flatten)]
    body: Body,
}

pub(super) fn whole(view: &View) -> Result<Exported, Error> {
    let (spool, mut pieces, shared) = (Spool::new(), Vec::new(), view.shared().events);
    view.check_no_lag()?;
    let lines = view.lines()?;
    for (line, step) in with_steps(view, lines.iter(), 0) {
        let parts = step.envelope.as_ref().and_then(|_| serde_json::from_slice(line.bytes()).ok());
        let why = if let Outcome::Refused(why) = &step.outcome { Some(why.as_str()) } else { None };
        let (id, status, local) = (step.id, (&step.outcome).into(), step.place >= shared);
        let line = parts.is_none().then(|| Body::of(line.bytes()));
        let json = serde_json::to_string(&EventLine { id, status, why, local, parts, line });
        pieces.push(spool.add(&(json.map_err(Error::internal)? + "\n"))?);
    }
    let named = view.state().receipts().into_iter().map(|receipt| receipt.digest);
    add_receipts(view, named.chain(view.shelved()?).collect(), |line| {
        spool.add(line).map(|piece| pieces.push(piece))
    })?;
    Ok(spool.finish(pieces))
}

pub(super) fn proposals(view: &View) -> Result<Exported, Error> {
    let (shared, local) = (view.shared().events, view.commits(true)?);
    let record = view.state().record().filter(|_| shared > 0).ok_or_else(|| {
        let hint = "Run `tenet sync --pull`, so that your proposals are made in the team's record.";
        Error::new(Code::NoRecord, "this clone's record has never met a remote", hint)
    })?;
    let mut text = to_json(&Heading { proposals: 1, record })? + "\n";
    let (heading, mut named) = (text.len(), BTreeSet::new());
    for (line, step) in with_steps(view, local.lines(), shared) {
        if let Step { outcome: Outcome::Accepted(act), envelope: Some(envelope), .. } = step
            && !act.is_decision()
        {
            named.extend(envelope.entity.into_iter().flat_map(|entity| act.receipts(entity)));
            text += &(String::from_utf8_lossy(line.bytes()) + "\n");
        }
    }
    if text.len() == heading {
        let hint = "`tenet remember` makes one. Verdicts cannot travel in a file.";
        return Err(Error::new(Code::Refused, "this clone has no local proposal", hint));
    }
    add_receipts(view, named, |line| {
        text += line;
        Ok(())
    })?;
    let spool = Spool::new();
    let piece = spool.add(&text)?;
    Ok(spool.finish(vec![piece]))
}

fn with_steps<'a>(
    view: &'a View,
    lines: impl Iterator<Item = &'a Line>,
    first: usize,
) -> impl Iterator<Item = (&'a Line, Step)> {
    lines.zip(first..).filter_map(|(line, place)| Some((line, view.state().step(place)?)))
}

fn add_receipts(
    view: &View,
    digests: BTreeSet<Digest>,
    mut add: impl FnMut(&str) -> Result<(), Error>,
) -> Result<(), Error> {
    for digests in Vec::from_iter(digests).chunks(RECEIPTS_AT_ONCE) {
        let bodies = view.receipts(digests)?;
        for &receipt in digests {
            let (status, body) = match bodies.get(&receipt) {
                Some(body) => ("present", Body::of(body)),
                None if view.state().is_redacted(receipt) => ("redacted", Body::default()),
                None => ("missing", Body::default()),
            };
            add(&(to_json(&ReceiptLine { receipt, status, body })? + "\n"))?;
        }
    }
    Ok(())
}
