use serde_json::Value;
use tenet_record::{Actor, AgentName, Digest, Line, canonical};
use tenet_state::*;

/// A record that alice founded and bob joined. `alice+agent` is an agent of hers.
#[derive(Clone, Default)]
pub(crate) struct Team {
    pub(crate) fold: Fold,
    pub(crate) lines: Vec<Line>,
}

pub(crate) fn scope(text: &str) -> Scope {
    let owned = |(a, b): (&str, &str)| (a.to_owned(), b.to_owned());
    if let Some((path, name)) = text.split_once("::").map(owned) {
        Scope::Symbol { path, name }
    } else if let Some((family, name)) = text.split_once(':').map(owned) {
        Scope::Node { family, name }
    } else if text == "." {
        Scope::Root
    } else if text.contains('*') {
        Scope::Glob { pattern: text.into() }
    } else if text.contains('.') {
        Scope::File { path: text.into() }
    } else {
        Scope::Folder { path: text.into() }
    }
}

impl Team {
    pub(crate) fn new() -> Self {
        let mut team = Self::default();
        let created = Created { nonce: Digest::of("nonce"), founder: "alice".parse().unwrap() };
        team.act("alice", None, Act::Created(created)).unwrap();
        let email = "bob".parse().unwrap();
        let bob = team.fold.state().person_id(&email).unwrap();
        team.act("bob", Some(bob.0), Act::Joined(Joined { email })).unwrap();
        team
    }

    fn act(&mut self, who: &str, entity: Option<Digest>, act: Act) -> Result<Digest, Refusal> {
        let (email, agent) = who.split_once('+').map_or((who, None), |(a, b)| (a, Some(b)));
        let person = self.fold.state().person_id(&email.parse().unwrap());
        let stamp = Stamp {
            actor: Actor { person, agent: agent.map(AgentName::nearest) },
            time: jiff::Timestamp::UNIX_EPOCH,
            request: self.lines.len().to_string().parse().unwrap(),
        };
        match self.fold.write(stamp, entity, &act) {
            Ok((id, line)) => {
                self.lines.push(line);
                Ok(id.0)
            }
            Err(WriteError::Refused(refusal)) => Err(refusal),
            Err(other) => panic!("{other}"),
        }
    }

    pub(crate) fn propose(
        &mut self,
        who: &str,
        text: &str,
        reopen: bool,
    ) -> Result<ReviewId, Refusal> {
        let proposal = Proposal {
            text: Digest::of(text),
            scope: scope("src"),
            from: scope("src"),
            kind: EntryKind::Practice,
            always: false,
            because: None,
            pins: Vec::new(),
            reopen,
            review: self.fold.state().terms(Class::Knowledge),
        };
        self.act(who, Some(proposal.entry().0), Act::Proposal(proposal.into())).map(ReviewId)
    }

    pub(crate) fn retire(&mut self, who: &str, text: &str) -> Result<ReviewId, Refusal> {
        let review = self.fold.state().terms(Class::Knowledge);
        let act = Act::Retirement(Retirement { because: None, review });
        self.act(who, Some(entry(text).0), act).map(ReviewId)
    }

    pub(crate) fn decide(
        &mut self,
        who: &str,
        id: ReviewId,
        decision: Decision,
    ) -> Result<(), Refusal> {
        let digest = self.fold.state().review(id).unwrap().digest;
        let verdict = Verdict { decision, digest, known: Known::Claimed, comment: None };
        self.act(who, Some(id.0), Act::Verdict(verdict)).map(drop)
    }

    pub(crate) fn status(&self, text: &str) -> EntryStatus {
        self.fold.state().entry(entry(text)).unwrap().status
    }

    /// Reads the record with one field of its last event set, as another program might write it.
    pub(crate) fn with_last(&self, changes: &[(&str, Value)]) -> Result<Fold, Halt> {
        let mut lines = self.lines.clone();
        let mut line: Value = serde_json::from_slice(lines.pop().unwrap().bytes()).unwrap();
        for (pointer, value) in changes {
            *line["event"].pointer_mut(pointer).unwrap() = value.clone();
        }
        lines.extend(Line::split(&canonical(&line).unwrap()));
        Fold::of(&lines)
    }
}

fn entry(text: &str) -> EntryId {
    EntryId::of(Digest::of(text), &scope("src"))
}
