//! Proposals that travel in a file.

use crate::meddling::last_batch;
use crate::shop::{RETRY, Shop, assert_has, column};
use crate::team::{Team, new_key};
use crate::trust::require_signatures;

const EXPORT: [&str; 2] = ["export", "proposals"];

#[test]
fn someone_without_push_rights_hands_proposals_to_a_member() {
    let team = Team::new();
    let (alice, carol) = (&team.alice, team.member("carol"));
    carol.fails(&EXPORT, 1, "refused");
    let (entry, review) = carol.propose(RETRY, "src/mail/send.py::deliver", &[]);
    team.refuse(".");
    assert_has(&carol.fails(&["sync"], 1, "push_refused"), "tenet export proposals");
    team.refuse("nothing");

    let saved = format!("\u{feff}{}", carol.text(&EXPORT).replace('\n', "\r\n\r\n"));
    let import = ["import", &alice.save("carol.jsonl", saved)];
    assert_has(&alice.text(&import), "carol@example.com: proposed entry");
    assert_eq!(alice.json(&import)["known"], 2);
    alice.json(&["review", "approve", &review]);
    alice.sync();
    let pulled = carol.json(&["sync", "--pull"]);
    assert_eq!([&pulled["came"], &pulled["went"], &pulled["local"]], [1, 0, 0]);
    assert_eq!(carol.json(&["knowledge", "show", &entry])["status"], "ratified");
}

#[test]
fn under_signed_trust_a_file_carries_an_enrolment_and_no_altered_event() {
    let team = Team::new();
    let alice = &team.alice;
    require_signatures(alice);
    alice.sync();
    let carol = team.member("carol");
    let review = carol.asks(&["trust", "enrol", "--key", &new_key(&carol, "key")]);
    alice.json(&["import", &alice.save("key.jsonl", carol.text(&EXPORT))]);
    alice.json(&["review", "approve", &review]);
    alice.sync();
    carol.json(&["sync", "--pull"]);
    carol.propose(RETRY, "src", &[]);

    let file = carol.text(&EXPORT);
    let altered = alice.save("altered.jsonl", file.replace("\"always\":false", "\"always\":true"));
    alice.fails(&["import", &altered], 1, "refused");
    let imported = alice.json(&["import", &alice.save("carol.jsonl", file)]);
    assert_eq!(column(&imported["events"], "status"), ["accepted"]);
}

#[test]
fn a_file_that_is_cut_edited_or_for_another_record_adds_nothing() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, team.seat("bob"));
    bob.ratify(RETRY, "src", &[]);
    let (file, refs) = (bob.text(&EXPORT), alice.refs());
    let without_receipt = &file[..file.trim_end().rfind('\n').unwrap()];
    for (bad, cause) in [
        (String::new(), "does not begin as"),
        (file[..file.len() - 9].to_owned(), "not whole JSON"),
        (without_receipt.to_owned(), "lacks a receipt"),
        (file.replace("once", "twice"), "does not match its digest"),
        (format!("{file}{}\n", last_batch(&bob)[0]), "only proposals"),
    ] {
        assert_has(&alice.fails(&["import", &alice.save("bad", bad)], 2, "bad_file"), cause);
    }
    let newer = alice.save("newer", file.replace("\"proposals\":1", "\"proposals\":2"));
    alice.fails(&["import", &newer], 3, "upgrade");
    assert_eq!(alice.refs(), refs);
    Shop::new().fails(&["import", &alice.save("whole", file)], 1, "other_record");
}
