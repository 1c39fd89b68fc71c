use crate::shop::{RETRY, Run, Shop, assert_has, column};
use crate::team::Team;

#[test]
fn a_seat_counts_once_approved_and_a_vacated_one_leaves_its_verdicts() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, team.member("bob"));
    let seat = bob.asks(&["org", "seat", "board", "Bob@Example.com"]);
    assert_has(&bob.fails(&["review", "approve", &seat], 1, "not_a_signer"), "alice@example.com");
    bob.sync();
    alice.sync();
    assert_has(&alice.text(&["review", "show", &seat]), "bob@example.com");
    alice.json(&["review", "approve", &seat]);
    alice.sync();
    bob.sync();

    bob.ratify(RETRY, "src", &[]);
    bob.carry(&["org", "vacate", "board", "bob@example.com"]);
    let (_, review) = bob.propose("ash", "src", &[]);
    bob.fails(&["review", "approve", &review], 1, "not_a_signer");
    bob.sync();
    alice.sync();
    assert_eq!(alice.entries("status"), ["ratified", "proposed"]);
}

#[test]
fn the_last_holder_cannot_leave_even_when_two_leave_at_once() {
    let team = Team::new();
    let alice = &team.alice;
    let leave = |email| ["org", "vacate", "board", email];
    assert_has(&alice.fails(&leave("alice@example.com"), 1, "refused"), "Seat another first");
    let bob = team.seat("bob");
    alice.carry(&leave("alice@example.com"));
    bob.carry(&leave("bob@example.com"));
    alice.sync();
    assert!(!column(&bob.sync()["refused"], "summary").is_empty());
    assert_eq!(bob.json(&["status"])["record"]["board"], serde_json::json!(["bob@example.com"]));
}

#[test]
fn a_person_keeps_their_id_and_seat_under_a_new_email() {
    let shop = Shop::new();
    let before = column(&shop.json(&["org", "show"])["people"], "id");
    shop.carry(&["org", "add-email", "alice@example.com", "alice@new.example"]);
    shop.git(&["config", "user.email", "alice@new.example"]);
    shop.ratify(RETRY, "src", &[]);
    assert_eq!(column(&shop.json(&["org", "show"])["people"], "id"), before);
    assert_has(&shop.text(&["org"]), "holds `board`, also alice@new.example");

    shop.fails(&["org", "remove-email", "alice@example.com"], 1, "refused");
    shop.carry(&["org", "remove-email", "alice@new.example"]);
    let (_, review) = shop.propose("ash", "src", &[]);
    shop.fails(&["review", "approve", &review], 1, "not_a_signer");
}

#[test]
fn a_motion_that_cannot_be_carried_is_refused_when_it_is_asked() {
    let shop = Shop::new();
    let refs = shop.refs();
    shop.fails(&["org", "seat", "board", "Bob <bob@example.com>"], 2, "usage");
    shop.fails(&["org", "seat", "chair", "bob@example.com"], 1, "refused");
    shop.fails(&["org", "seat", "board", "alice@example.com"], 1, "refused");
    shop.fails(&["org", "vacate", "board", "nobody@example.com"], 2, "unknown_id");
    assert_eq!(shop.refs(), refs);
}

#[test]
fn an_agent_cannot_approve_a_seat() {
    let shop = Shop::new();
    let seat = shop.asks(&["org", "seat", "board", "bob@example.com"]);
    assert_eq!(shop.json(&["org", "seat", "board", "bob@example.com"])["written"], false);
    let mut approve = shop.tenet(&["review", "approve", &seat]);
    approve.env("TENET_AGENT", "bot").ask().error(1, "person_required");
}
