//! A long record as years of commands would leave it, with one commit for each event. It is written
//! from `docs/record.md`, since making it through the program would take an hour.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Value, json};
use tenet_record::{Digest, canonical};

use crate::Result;

pub(super) const FOUNDER: &str = "bench@example.com";

#[derive(Default)]
pub(super) struct History {
    /// Input for `git fast-import`.
    stream: String,
    record: Option<Digest>,
    prev: Option<Digest>,
    events: usize,
    /// By their shelves.
    receipts: BTreeMap<String, Vec<(String, String)>>,
}

impl History {
    pub(super) fn new() -> Result<Self> {
        let mut history = Self::default();
        let body = json!({"nonce": Digest::of("bench"), "founder": FOUNDER});
        history.record = Some(history.add("record.created", None, body)?);
        Ok(history)
    }

    /// Two events: the proposal, and its approval.
    pub(super) fn ratify(&mut self, text: &str, file: &str) -> Result<()> {
        let (digest, scope) = (Digest::of(text), json!({"kind": "file", "path": file}));
        let hex = digest.to_string();
        self.receipts.entry(hex[..1].to_owned()).or_default().push((hex, text.to_owned()));
        let entry = Digest::of(format!("tenet entry\n{digest}\nfile\n{file}"));
        let proposal = json!({
            "text": digest, "scope": scope, "from": scope, "kind": "practice", "always": false,
            "pins": [], "reopen": false,
            "review": {"class": "knowledge", "gates": [], "signers": ["board"]},
        });
        let review = self.add("entry.proposed", Some(entry), proposal)?;
        let verdict = json!({"decision": "approve", "digest": digest, "known": "claimed"});
        self.add("verdict.given", Some(review), verdict).map(drop)
    }

    pub(super) fn finish(mut self) -> Result<String> {
        for (shelf, receipts) in std::mem::take(&mut self.receipts) {
            self.commit(&format!("receipts/{shelf}"))?;
            for (digest, text) in receipts {
                self.file(&format!("{}/{digest}", &digest[1..3]), &text)?;
            }
        }
        Ok(self.stream)
    }

    fn add(&mut self, kind: &str, entity: Option<Digest>, body: Value) -> Result<Digest> {
        let person = self.record.map(|id| Digest::of(format!("tenet person\n{id}\n{FOUNDER}")));
        let event = String::from_utf8(canonical(&json!({
            "format": 1, "rules": 1, "record": self.record, "kind": kind, "critical": true,
            "entity": entity, "actor": {"person": person, "agent": null},
            "time": "2026-01-01T00:00:00Z", "request": format!("bench-{}", self.events),
            "base": Digest::of(""), "prev": self.prev, "body": body,
        }))?)?;
        self.commit("record")?;
        self.file("events.jsonl", &format!("{{\"event\":{event}}}\n"))?;
        self.events += 1;
        Ok(*self.prev.insert(Digest::of(event)))
    }

    fn commit(&mut self, name: &str) -> Result<()> {
        let committer = format!("committer Bench <{FOUNDER}> 1767225600 +0000");
        Ok(writeln!(self.stream, "commit refs/tenet/{name}\n{committer}\ndata 0")?)
    }

    fn file(&mut self, path: &str, text: &str) -> Result<()> {
        Ok(writeln!(self.stream, "M 100644 inline {path}\ndata {}\n{text}", text.len())?)
    }
}
