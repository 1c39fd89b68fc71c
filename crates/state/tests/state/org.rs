use tenet_record::{Actor, Signed};
use tenet_state::Decision::{Approve, Reject};
use tenet_state::*;

use crate::team::{Team, fold, key};

fn seat(email: &str) -> Motion {
    Motion::Seat { position: Position::board(), email: email.parse().unwrap() }
}

fn vacate(team: &Team, email: &str) -> Motion {
    Motion::Vacate { position: Position::board(), person: team.person(email) }
}

fn enrol(team: &Team, email: &str, name: &str, used_by: KeyUse) -> Motion {
    Motion::Enrol { person: team.person(email), key: key(name), used_by }
}

fn require(team: &Team) -> Motion {
    Motion::RequireSignatures { board: team.fold.state().org().board_digest() }
}

/// Alice signs with `a`, her agents with `bot`, and `safe` is her recovery key.
fn signing() -> Team {
    let mut team = Team::new();
    for (name, used_by) in
        [("a", KeyUse::Person), ("bot", KeyUse::Agent), ("safe", KeyUse::Recovery)]
    {
        team.carry(&format!("alice by {name}"), &[enrol(&team, "alice", name, used_by)]).unwrap();
    }
    team.carry("alice by a", &[require(&team)]).unwrap();
    team
}

#[test]
fn holders_are_read_at_each_verdict_and_the_last_cannot_leave() {
    let mut team = Team::new();
    let review = team.propose("bob", "oak", false).unwrap();
    assert_eq!(team.ask("alice", &[vacate(&team, "alice")]), Err(Refusal::LastHolder));
    team.carry("alice", &[seat("carol")]).unwrap();
    let leaving = ["alice", "carol"].map(|who| team.ask(who, &[vacate(&team, who)]).unwrap());
    team.decide("alice", leaving[0], Approve).unwrap();
    assert_eq!(team.decide("carol", leaving[1], Approve), Err(Refusal::LastHolder));
    assert!(matches!(team.decide("alice", review, Approve), Err(Refusal::NotASigner { .. })));
    team.decide("carol", review, Approve).unwrap();
    assert_eq!(team.status("oak"), EntryStatus::Ratified);
}

#[test]
fn an_attached_email_is_the_same_person_until_it_is_detached() {
    let mut team = Team::new();
    let (alice, bob) = (team.person("alice"), team.person("bob"));
    let add = |person, email: &str| [Motion::AddEmail { person, email: email.parse().unwrap() }];
    let remove = |email: &str| [Motion::RemoveEmail { email: email.parse().unwrap() }];
    assert!(matches!(team.ask("bob", &add(bob, "alice")), Err(Refusal::EmailTaken(_))));
    assert!(matches!(team.ask("bob", &remove("alice")), Err(Refusal::FirstEmail(_))));
    team.carry("alice", &add(alice, "al")).unwrap();
    assert_eq!(team.person("al"), alice);
    team.carry("al", &add(alice, "bob")).unwrap();
    team.carry("bob", &remove("al")).unwrap();
    assert_ne!(team.person("al"), alice);
}

#[test]
fn signatures_are_required_only_by_one_who_can_sign_and_of_the_board_that_was_shown() {
    let mut team = Team::new();
    assert_eq!(team.ask("alice", &[require(&team)]), Err(Refusal::NoBoardKey));
    let own = [enrol(&team, "alice", "a", KeyUse::Person)];
    assert_eq!(team.ask("alice", &own), Err(Refusal::KeyUnproven(key("a"))));
    team.carry("alice by a", &own).unwrap();
    let review = team.ask("alice", &[require(&team)]).unwrap();
    assert_eq!(team.decide("alice", review, Approve), Err(Refusal::NeedsPersonKey));
    team.carry("alice by thief", &[enrol(&team, "alice", "thief", KeyUse::Person)]).unwrap();
    assert_eq!(team.decide("alice by a", review, Approve), Err(Refusal::BoardMoved));
    team.decide("alice by a", review, Reject).unwrap();
}

#[test]
fn each_key_signs_only_what_its_use_allows() {
    let mut team = signing();
    for who in ["alice", "alice by stranger", "alice by safe", "bob by a"] {
        assert_eq!(team.propose(who, "oak", false), Err(Refusal::Unsigned), "{who}");
    }
    let review = team.propose("alice+agent by bot", "oak", false).unwrap();
    assert_eq!(team.decide("alice by bot", review, Approve), Err(Refusal::NeedsPersonKey));
    assert_eq!(team.decide("alice+agent by a", review, Approve), Err(Refusal::AgentVerdict));
    team.decide("alice by a", review, Approve).unwrap();
    assert_eq!(team.fold.state().review(review).unwrap().verdicts[0].known, Known::Signed);
    assert_eq!(fold(&team.lines).unwrap().digest(), team.fold.digest());
}

#[test]
fn a_hardware_key_that_nobody_touched_gives_no_verdict() {
    let mut team = signing();
    let review = team.propose("alice by a", "oak", false).unwrap();
    let stamp = Stamp {
        actor: Actor { person: Some(team.person("alice")), agent: None },
        time: jiff::Timestamp::UNIX_EPOCH,
        request: "silent".parse().unwrap(),
        shared: Mark::default(),
        signers: vec![Signed { key: key("a"), is_untouched: true }],
    };
    let digest = team.fold.state().review(review).unwrap().digest;
    let verdict = Verdict { decision: Approve, digest, known: Known::Claimed, comment: None };
    let written = team.fold.write(stamp, Some(review.0), &Act::Verdict(verdict));
    assert!(matches!(written, Err(WriteError::Refused(Refusal::NeedsPersonKey))));
}

#[test]
fn one_without_a_key_can_ask_for_their_own_and_nothing_else() {
    let mut team = signing();
    let own = enrol(&team, "bob", "b", KeyUse::Person);
    for more in [seat("bob"), Motion::Revoke { key: key("bot") }] {
        assert_eq!(team.ask("bob by b", &[own.clone(), more]), Err(Refusal::Unsigned));
    }
    let review = team.ask("bob by b", &[own]).unwrap();
    assert_eq!(team.propose("bob by b", "oak", false), Err(Refusal::Unsigned));
    team.decide("alice by a", review, Approve).unwrap();
    team.propose("bob by b", "oak", false).unwrap();
}

#[test]
fn a_revoked_key_signs_nothing_more_and_its_verdicts_stand() {
    let mut team = signing();
    let review = team.propose("alice by a", "oak", false).unwrap();
    team.decide("alice by a", review, Approve).unwrap();
    let revoke = Motion::Revoke { key: key("a") };
    assert_eq!(team.ask("alice by a", std::slice::from_ref(&revoke)), Err(Refusal::NoBoardKey));
    team.carry("alice by a a2", &[enrol(&team, "alice", "a2", KeyUse::Person), revoke]).unwrap();
    assert_eq!(team.retire("alice by a", "oak"), Err(Refusal::Unsigned));
    let again = [enrol(&team, "alice", "a", KeyUse::Person)];
    assert_eq!(team.ask("alice by a2 a", &again), Err(Refusal::KeyUsed(key("a"))));
    assert_eq!(fold(&team.lines).unwrap().state().ratified().len(), 1);
}

#[test]
fn a_recovery_key_replaces_the_others_without_review() {
    let mut team = signing();
    let alice = Some(team.person("alice").0);
    let mut recover = |who| team.act(who, alice, Act::Recovery(Recovery { key: key("new") }));
    assert_eq!(recover("alice by a new"), Err(Refusal::NeedsRecoveryKey));
    assert_eq!(recover("alice by safe"), Err(Refusal::KeyUnproven(key("new"))));
    recover("alice by safe new").unwrap();
    for who in ["alice by a", "alice by bot"] {
        assert_eq!(team.propose(who, "oak", false), Err(Refusal::Unsigned));
    }
    team.carry("alice by new", &[Motion::AllowUnsigned {}]).unwrap();
    team.propose("bob", "oak", false).unwrap();
}

#[test]
fn an_unsigned_event_of_the_future_halts_nobody() {
    let mut team = signing();
    team.propose("alice by a", "oak", false).unwrap();
    let read = fold(&team.with_last(&[("/format", 2.into())])).unwrap();
    assert_eq!(read.state().tally().flawed_events, 1);
}
