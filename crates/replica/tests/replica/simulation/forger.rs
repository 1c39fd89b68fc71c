//! Lines that someone with push rights writes by hand, past every check that a writer makes.

use fastrand::Rng;
use serde_json::{Value, json};
use tenet_record::testing::TestKey;
use tenet_record::{Digest, KeyId, Line, Signer, canonical, sign};
use tenet_state::{KeyUse, Position, State, Trust};

use super::deeds::{PEOPLE, email};

pub(super) struct Forgery {
    pub(super) name: &'static str,
    pub(super) line: Line,
    /// The key that really signed it.
    pub(super) key: Option<KeyId>,
}

pub(super) fn forge(
    chance: &mut Rng,
    (state, chain): (&State, &[Line]),
    keys: &[Vec<TestKey>],
    request: &str,
) -> Option<Forgery> {
    let org = state.org();
    let id = |person| org.person_id(&email(person)).unwrap();
    let holders: Vec<_> = (0..PEOPLE).filter(|it| org.holds(id(*it), &Position::board())).collect();
    let (victim, anyone) = (chance.choice(holders)?, chance.usize(..PEOPLE));
    let review = chance.choice(state.pending_reviews());
    let mut event = json!({
        "format": 1, "rules": 1, "record": state.record(), "kind": "verdict.given",
        "critical": true, "entity": review.as_ref().map(|it| it.id),
        "actor": {"person": id(victim), "agent": null},
        "time": "2001-02-03T04:05:06Z", "request": request, "base": Digest::of(""), "prev": null,
        "body": {
            "decision": "approve", "digest": review.map(|it| it.digest), "comment": null,
            "known": "claimed",
        },
    });
    let is_weak = |key: &&TestKey| org.key_use(id(victim), key.key()) != Some(KeyUse::Person);
    let (mut line, mut key) = (json!({}), None);
    let name = match chance.u8(..12) {
        0 | 1 => "a borrowed name",
        2 => {
            key = chance.choice(&keys[(victim + 1) % PEOPLE][2..4]);
            "another's key"
        }
        3..6 => {
            let enrolled = keys[victim].iter().filter(|key| org.keys().contains_key(key.key()));
            key = Some(chance.choice(enrolled.filter(is_weak).collect::<Vec<_>>())?);
            "a revoked, agent's or recovery key"
        }
        6 => {
            let lines =
                chain.iter().filter_map(|it| serde_json::from_slice::<Value>(it.bytes()).ok());
            let mut lines = lines.filter(|it| it["event"]["actor"] == event["actor"]);
            line["signatures"] = lines.next_back()?.get("signatures")?.clone();
            "a copied signature"
        }
        7 => {
            (event["actor"]["agent"], key) = (json!("agent"), Some(&keys[victim][2]));
            "an agent's verdict"
        }
        8 => {
            (event["actor"]["person"], key) = (json!(id(anyone)), Some(&keys[anyone][2]));
            "a verdict without a seat"
        }
        9 => {
            let line = chance.choice(chain)?.clone();
            return Some(Forgery { name: "a replay", line, key: None });
        }
        // Under local trust this halts every clone until it is dismissed.
        10 if org.trust() == Trust::Signed || chance.bool() => {
            event["format"] = json!(2);
            "a future format"
        }
        _ => {
            event = json!(request);
            "rubbish"
        }
    };
    line["event"] = event;
    let lines: Vec<_> = Line::split(&canonical(&line).unwrap()).collect();
    let signers: Vec<_> = key.iter().map(|key| *key as &dyn Signer).collect();
    let line = sign(&lines, &signers).unwrap().remove(0);
    Some(Forgery { name, line, key: key.map(|key| key.key().clone()) })
}
