use tenet_record::{Digest, EventId};
use tenet_state::*;

use crate::team::Team;

fn order(
    team: &mut Team,
    who: &str,
    text: &str,
    act: fn(Digest) -> Act,
) -> Result<Digest, Refusal> {
    team.act(who, Some(Digest::of(text)), act(Digest::of("why")))
}

fn redact(why: Digest) -> Act {
    Act::Redaction(Redaction { why })
}

fn hold(why: Digest) -> Act {
    Act::Hold(Hold { why })
}

#[test]
fn a_hold_blocks_redaction_until_that_very_hold_is_released() {
    let (mut team, oak) = (Team::new(), Digest::of("oak"));
    team.propose("bob", "oak", false).unwrap();
    assert!(matches!(order(&mut team, "bob", "oak", hold), Err(Refusal::NotBoard { .. })));
    let first = EventId(order(&mut team, "alice", "oak", hold).unwrap());
    assert_eq!(order(&mut team, "alice", "oak", redact), Err(Refusal::Held(oak)));
    let release = Act::Release(Release { hold: first, why: Digest::of("why") });
    team.act("alice", Some(oak), release.clone()).unwrap();
    order(&mut team, "alice", "oak", hold).unwrap();
    assert_eq!(team.act("alice", Some(oak), release), Err(Refusal::NotHeld(oak)));
}

#[test]
fn a_redacted_text_retires_its_entry_voids_its_review_and_never_returns() {
    let mut team = Team::new();
    let review = team.propose("bob", "oak", false).unwrap();
    assert_eq!(order(&mut team, "alice+agent", "oak", redact), Err(Refusal::AgentVerdict));
    order(&mut team, "alice", "oak", redact).unwrap();
    assert_eq!(team.status("oak"), EntryStatus::Retired);
    assert_eq!(team.fold.state().review(review).unwrap().status, ReviewStatus::Void);
    assert!(team.fold.state().pending_reviews().is_empty());
    let gone = Refusal::Redacted(Digest::of("oak"));
    assert_eq!(team.propose("bob", "oak", true), Err(gone.clone()));
    assert_eq!(order(&mut team, "alice", "oak", |_| Act::Filing(Filing {})), Err(gone));
}

#[test]
fn one_off_the_board_redacts_only_what_is_theirs_alone_and_was_never_ratified() {
    let mut team = Team::new();
    let [ratified, ..] =
        ["oak", "ash", "elm"].map(|text| team.propose("bob", text, false).unwrap());
    team.decide("alice", ratified, Decision::Approve).unwrap();
    order(&mut team, "alice", "ash", |_| Act::Filing(Filing {})).unwrap();
    for text in ["oak", "ash", "never filed"] {
        assert!(matches!(order(&mut team, "bob", text, redact), Err(Refusal::NotBoard { .. })));
    }
    order(&mut team, "bob", "elm", redact).unwrap();
}
