//! A long record as years of commands would leave it, with one commit for each event. It is written
//! from `docs/record/README.md`, since making it through the program would take an hour.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Value, json};
use tenet_record::{Digest, canonical};

use crate::Result;

pub(crate) const FOUNDER: &str = "bench@example.com";

#[derive(Clone, Copy)]
pub(crate) enum At<'a> {
    Root,
    Folder(&'a str),
    File(&'a str),
    Symbol { path: &'a str, name: &'a str, source: &'a str },
}

#[derive(Default)]
pub(crate) struct History {
    /// Input for `git fast-import`.
    stream: String,
    record: Option<Digest>,
    prev: Option<Digest>,
    events: usize,
    /// By their shelves.
    receipts: BTreeMap<String, Vec<(String, String)>>,
}

impl History {
    pub(crate) fn new() -> Result<Self> {
        let mut history = Self::default();
        let body = json!({"nonce": Digest::of("bench"), "founder": FOUNDER});
        history.record = Some(history.add("record.created", None, body)?);
        Ok(history)
    }

    /// Two events: the proposal, and its approval.
    pub(crate) fn ratify(&mut self, text: &str, at: At) -> Result<()> {
        let (digest, mut pins) = (self.receipt(text), Vec::new());
        let (kind, written, mut scope) = match at {
            At::Root => ("root", ".".to_owned(), json!({})),
            At::Folder(path) => ("folder", path.to_owned(), json!({"path": path})),
            At::File(path) => ("file", path.to_owned(), json!({"path": path})),
            At::Symbol { path, name, source } => {
                pins.push(json!({"path": path, "name": name, "source": self.receipt(source)}));
                ("symbol", format!("{path}::{name}"), json!({"path": path, "name": name}))
            }
        };
        scope["kind"] = kind.into();
        let entry = Digest::of(format!("tenet entry\n{digest}\n{kind}\n{written}"));
        let proposal = json!({
            "text": digest, "scope": scope, "from": scope, "kind": "practice", "always": false,
            "pins": pins, "reopen": false,
            "review": {"class": "knowledge", "gates": [], "signers": ["board"]},
        });
        let review = self.add("entry.proposed", Some(entry), proposal)?;
        let verdict = json!({"decision": "approve", "digest": digest, "known": "claimed"});
        self.add("verdict.given", Some(review), verdict).map(drop)
    }

    /// Seven events: an execution of a model's judgment and then a command, from start to end.
    pub(crate) fn execute(&mut self, number: usize, commit: &str) -> Result<()> {
        let (root, text) = (
            Digest::of(format!("execution {number}")),
            self.receipt(&format!("Question {number}")),
        );
        let work = |asks: &str, effect: Option<&str>| {
            json!({"only": {"work": {
                "text": text, "asks": asks, "scopes": [{"kind": "root"}], "branch": "main", "needs": [],
                "attempts": 1, "effect": effect,
            }}})
        };
        let workflow = json!({"name": "check", "version": 1, "steps": [work("judgment", None), work("command", Some("free"))]});
        let start = json!({"workflow": workflow, "commit": commit, "inputs": {}, "priority": 0, "data": "internal"});
        self.add("workflow.started", Some(root), start)?;
        for (step, metered) in [(0, true), (1, false)] {
            let task = Some(Digest::of(format!("tenet member\n{root}\n{step}\nonly")));
            let claim = json!({
                "base": commit, "until": "2026-01-01T00:02:00Z", "offer": {"can": [], "data": []},
                "effect": "free", "metered": metered,
            });
            let allowance = Some(self.add("attempt.claimed", task, claim)?);
            let answer = self.receipt(&format!("Answer {number}.{step}"));
            if metered {
                let call = json!({
                    "model": "mock", "entries": [], "prompt": text, "reply": answer, "failed": false,
                    "input_tokens": 1000, "output_tokens": 100, "cost": 4500, "costing": "priced",
                });
                self.add("model.called", allowance, call)?;
                self.add("allowance.closed", allowance, json!({}))?;
            }
            self.add("attempt.answered", task, json!({"lease": 1, "text": answer}))?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<String> {
        for (shelf, receipts) in std::mem::take(&mut self.receipts) {
            self.commit(&format!("receipts/{shelf}"))?;
            for (digest, text) in receipts {
                self.file(&format!("{}/{digest}", &digest[1..3]), &text)?;
            }
        }
        Ok(self.stream)
    }

    fn receipt(&mut self, text: &str) -> Digest {
        let hex = Digest::of(text).to_string();
        self.receipts.entry(hex[..1].to_owned()).or_default().push((hex, text.to_owned()));
        Digest::of(text)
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
