//! Events that no writer of this build would make.

use serde_json::{Value, json};
use tenet_record::{Digest, Line};
use tenet_state::{Decision, EntryStatus, Fold, Halt, Outcome};

use crate::team::Team;

fn proposed() -> Team {
    let mut team = Team::new();
    team.propose("alice", "oak", false).unwrap();
    team
}

fn approved() -> Team {
    let mut team = proposed();
    let review = team.fold.state().reviews()[0].id;
    team.decide("alice", review, Decision::Approve).unwrap();
    team
}

#[track_caller]
fn check_refused(team: &Team, pointer: &str, value: Value, reason: &str) {
    let fold = team.with_last(&[(pointer, value)]).unwrap();
    let Outcome::Refused(refusal) = &fold.history().last().unwrap().outcome else {
        panic!("{pointer} was not refused");
    };
    assert!(refusal.to_string().contains(reason), "{pointer}: {refusal}");
    assert_eq!(fold.state(), Fold::of(&team.lines[..team.lines.len() - 1]).unwrap().state());
}

#[test]
fn a_forged_verdict_is_refused_and_changes_nothing() {
    let (team, other) = (approved(), json!(Digest::of("other")));
    let bob = team.fold.state().person_id(&"bob".parse().unwrap());
    check_refused(&team, "/actor/person", json!(bob), "only alice can decide");
    check_refused(&team, "/actor/agent", json!("helper"), "only a person");
    check_refused(&team, "/body/digest", other.clone(), "another digest");
    check_refused(&team, "/body/known", json!("signed"), "nothing proves that");
    check_refused(&team, "/body/decision", json!("maybe"), "malformed");
    check_refused(&team, "/entity", other.clone(), "there is no review");
    check_refused(&team, "/record", other, "another record");
    check_refused(&team, "/request", json!("2"), "was used before");
}

#[test]
fn a_forged_proposal_is_refused_and_changes_nothing() {
    let team = proposed();
    check_refused(&team, "/body/review/signers", json!([]), "signers");
    check_refused(&team, "/body/scope/path", json!("lib"), "its entity");
    check_refused(&team, "/body/from/path", json!("lib"), "sideways");
    check_refused(&team, "/body/from/path", json!("src/../.."), "not a plain path");
}

#[test]
fn the_fold_goes_on_after_a_malformed_or_repeated_line() {
    let mut lines = approved().lines;
    lines.insert(3, lines[2].clone());
    lines.splice(3..3, Line::split(b"{\"event\":\n\xff\xfe\n{\"event\":[]}"));
    let fold = Fold::of(&lines).unwrap();
    let refused = fold.history().iter().filter(|step| matches!(step.outcome, Outcome::Refused(_)));
    assert_eq!((refused.count(), fold.state().entries()[0].status), (4, EntryStatus::Ratified));
}

#[test]
fn an_unknown_kind_is_carried_unless_it_is_critical() {
    let (team, kind) = (proposed(), ("/kind", json!("task.created")));
    let fold = team.with_last(&[kind.clone(), ("/critical", json!(false))]).unwrap();
    assert_eq!(fold.history().last().unwrap().outcome, Outcome::Carried);
    for change in [kind, ("/rules", json!(2)), ("/format", json!(2))] {
        assert!(matches!(team.with_last(&[change]), Err(Halt::Upgrade { .. })));
    }
}

#[test]
fn a_chain_without_its_first_event_is_no_record() {
    assert_eq!(Fold::of(&proposed().lines[1..]).unwrap_err(), Halt::NotARecord);
    assert_eq!(Fold::of(&Line::split(b"hello").collect::<Vec<_>>()).unwrap_err(), Halt::NotARecord);
}
