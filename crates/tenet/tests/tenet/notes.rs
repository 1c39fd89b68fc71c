use std::fs;

use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column, field};
use crate::team::{Team, keeps, text_of};

fn keep(shop: &Shop, text: &str) -> String {
    field(&shop.json(&["remember", text, "--at", "src/mail", "--private"]), "id")
}

fn briefed_notes(shop: &Shop) -> Vec<String> {
    column(&shop.json(&["brief", TASK])["notes"], "text")
}

#[test]
fn a_note_is_in_this_clones_briefs_as_unratified_and_in_no_object() {
    let team = Team::new();
    let alice = &team.alice;
    keep(alice, RETRY);
    fs::remove_dir_all(alice.root().join(".git/tenet")).unwrap();
    assert_eq!(briefed_notes(alice), [RETRY]);
    assert!(alice.briefed(&[TASK]).is_empty());
    assert_has(&alice.text(&["brief", TASK]), "unratified note for src/mail");
    assert_eq!(alice.json(&["status"])["record"]["pending_reviews"], 0);
    assert_eq!(alice.sync()["went"], 0);
    assert!(!alice.text(&["export", "record"]).contains(RETRY));
    assert!(!keeps(alice, ".", RETRY));
}

#[test]
fn a_note_needs_no_record_and_is_forgotten_for_good() {
    let shop = Shop::without_record();
    let id = keep(&shop, RETRY);
    assert_eq!(keep(&shop, RETRY), id);
    keep(&shop, "oak");
    shop.json(&["note", "forget", &id[..6]]);
    assert_eq!(column(&shop.json(&["note", "list"])["notes"], "text"), ["oak"]);
    let receipts = fs::read_dir(shop.root().join(".git/tenet-local/notes/receipts")).unwrap();
    assert_eq!(receipts.count(), 1);
    shop.fails(&["note", "forget", &id], 2, "unknown_id");
}

#[test]
fn a_proposed_note_gives_way_to_its_entry_once_that_is_ratified() {
    let shop = Shop::new();
    let id = keep(&shop, RETRY);
    let review = shop.asks(&["note", "propose", &id]);
    assert_eq!(shop.entries("id"), [id]);
    assert_eq!(briefed_notes(&shop), [RETRY]);
    shop.json(&["review", "approve", &review]);
    assert!(briefed_notes(&shop).is_empty());
    assert_eq!(shop.briefed(&[TASK]), [RETRY]);
}

#[test]
fn a_redaction_reaches_the_notes_that_have_its_text() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, team.member("bob"));
    keep(&bob, RETRY);
    bob.json(&["remember", "oak", "--at", "src/mail", "--private", "--because", RETRY]);
    let entry = keep(alice, RETRY);
    alice.carry(&["note", "propose", &entry]);
    let digest = text_of(alice, &entry);
    alice.json(&["receipt", "redact", &digest, "--why", "Private"]);
    assert!(briefed_notes(alice).is_empty());
    alice.fails(&["remember", RETRY, "--at", "db", "--private"], 1, "redacted");
    alice.sync();
    assert_has(&bob.tenet(&["sync"]).run().stderr, "is forgotten");
    assert_eq!(briefed_notes(&bob), ["oak"]);
    assert!(!bob.root().join(".git/tenet-local/notes/receipts").join(digest).exists());
}
