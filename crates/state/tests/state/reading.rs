//! Events that no writer of this build would make.

use serde_json::{Value, json};
use tenet_record::{Digest, Line};
use tenet_state::{Act, Decision, Dismissal, EntryStatus, Fold, Halt, Outcome};

use crate::team::{Team, fold};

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
    let (mut forged, before) =
        (team.with_last(&[(pointer, value)]), &team.lines[..team.lines.len() - 1]);
    let (mut read, before) = (fold(before).unwrap(), fold(before).unwrap());
    let refusal = read.read(&forged.pop().unwrap()).unwrap().expect(pointer);
    assert!(refusal.to_string().contains(reason), "{pointer}: {refusal}");
    let [now, then] = [read, before].map(|it| (it.state().entries(), it.state().reviews()));
    assert_eq!(now, then);
}

#[test]
fn a_forged_verdict_is_refused_and_changes_nothing() {
    let (team, other) = (approved(), json!(Digest::of("other")));
    let bob = team.person("bob");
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
    let read = fold(&lines).unwrap();
    let (tally, entries) = (read.state().tally(), read.state().entries());
    assert_eq!((tally.refused_events, tally.flawed_events), (4, 4));
    assert_eq!(entries[0].status, EntryStatus::Ratified);
}

#[test]
fn an_unknown_kind_is_carried_unless_it_is_critical() {
    let (team, kind) = (proposed(), ("/kind", json!("future.kind")));
    let read = fold(&team.with_last(&[kind.clone(), ("/critical", json!(false))])).unwrap();
    assert_eq!(read.state().step(2).unwrap().outcome, Outcome::Carried);
    for change in [kind, ("/rules", json!(2)), ("/format", json!(2))] {
        assert!(matches!(fold(&team.with_last(&[change])), Err(Halt::Upgrade { .. })));
    }
}

#[test]
fn what_follows_an_event_of_the_future_counts_once_the_board_dismisses_it() {
    let mut team = approved();
    let future: Vec<_> =
        Line::split(b"{\"event\":{\"format\":2}}\n{\"event\":{\"format\":3}}").collect();
    team.lines.splice(2..2, future.clone());
    team.fold = Fold::default();
    team.lines.iter().for_each(|line| _ = team.fold.read(line).unwrap());
    assert!(team.fold.check_decided().is_err() && team.fold.state().entries().is_empty());

    let dismissal = Act::Dismissal(Dismissal { why: Digest::of("junk") });
    team.act("alice", Some(future[0].id().0), dismissal).unwrap();
    team.lines.push(future[0].clone());
    let read = fold(&team.lines).unwrap();
    assert_eq!((read.state().ratified().len(), read.state().tally().refused_events), (1, 3));
}

#[test]
fn an_event_that_was_written_after_other_history_has_a_flaw() {
    for pointer in ["/base", "/prev"] {
        let read = fold(&approved().with_last(&[(pointer, json!(Digest::of("other")))])).unwrap();
        assert!(read.state().step(3).unwrap().flaw.is_some(), "{pointer}");
        assert_eq!(read.state().tally().flawed_events, 1, "{pointer}");
    }
    assert_eq!(approved().fold.state().tally().flawed_events, 0);
}

#[test]
fn a_chain_without_its_first_event_is_no_record() {
    assert_eq!(fold(&proposed().lines[1..]).err(), Some(Halt::NotARecord));
    assert_eq!(fold(&Line::split(b"hello").collect::<Vec<_>>()).err(), Some(Halt::NotARecord));
}
