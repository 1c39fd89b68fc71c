use tenet_embed::testing::{Server, meanings};

use crate::embeddings::use_endpoint;
use crate::meddling::interrupted;
use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column, field};
use crate::team::{Team, keeps, text_of};

const BODY: &str = "Invoice 7 went to 12 Elm Street\r\n";

fn file(shop: &Shop, body: &str) -> String {
    field(&shop.json(&["receipt", "file", &shop.save("body", body)]), "digest")
}

fn order<'a>(verb: &'a str, digest: &'a str) -> [&'a str; 5] {
    ["receipt", verb, digest, "--why", "For the audit"]
}

#[test]
fn a_receipt_comes_back_byte_for_byte_in_another_clone() {
    let team = Team::new();
    let digest = file(&team.alice, BODY);
    let again = team.alice.tenet(&["receipt", "file", "-", "--json"]).feed(BODY.as_bytes()).json();
    assert_eq!((field(&again, "digest"), &again["written"]), (digest.clone(), &false.into()));
    team.alice.sync();
    let bob = team.member("bob");
    assert_eq!(bob.text(&["receipt", "show", &digest[..6], "--raw"]), BODY);
    assert_eq!(column(&bob.json(&["receipt", "list"])["receipts"], "digest"), [digest]);
}

#[test]
fn a_file_that_is_absent_or_too_large_is_refused() {
    let shop = Shop::new();
    shop.fails(&["receipt", "file", "absent"], 2, "bad_file");
    shop.fails(&["receipt", "file", &shop.save("large", vec![0; (8 << 20) + 1])], 2, "too_large");
    shop.fails(&["receipt", "show", "abcdef"], 2, "unknown_id");
}

#[test]
fn a_hold_blocks_a_redaction_until_it_is_released() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, team.member("bob"));
    let digest = file(&bob, BODY);
    bob.fails(&order("hold", &digest), 1, "not_board");
    bob.sync();
    alice.sync();
    assert_eq!(alice.json(&order("hold", &digest))["held"], true);
    assert_has(&alice.fails(&order("redact", &digest), 1, "held"), "receipt release");
    alice.sync();

    // Bob has not heard of the hold, so his clone erases the body, and gets it back.
    assert_eq!(bob.json(&order("redact", &digest))["redacted"], true);
    assert_eq!(column(&bob.sync()["refused"], "kind"), ["receipt.redacted"]);
    assert_eq!(bob.json(&["receipt", "show", &digest])["text"], BODY);

    alice.json(&order("release", &digest));
    alice
        .tenet(&order("redact", &digest))
        .env("TENET_AGENT", "a")
        .ask()
        .error(1, "person_required");
    assert_eq!(alice.json(&order("redact", &digest))["redacted"], true);
}

#[test]
fn a_redaction_retires_the_entry_and_reaches_every_clone_and_the_remote() {
    let team = Team::new();
    let alice = &team.alice;
    let entry = alice.ratify(RETRY, "src/mail", &[]);
    let digest = text_of(alice, &entry);
    alice.sync();
    let bob = team.member("bob");
    assert_eq!(bob.briefed(&[TASK]), [RETRY]);
    bob.fails(&order("redact", &digest), 1, "not_board");

    assert_eq!(alice.json(&order("redact", &digest))["retired"][0], entry);
    alice.sync();
    assert_eq!(bob.sync()["erased"], 1);
    for clone in [alice, &bob] {
        assert_eq!(clone.entries("status"), ["retired"]);
        assert!(clone.briefed(&[TASK]).is_empty());
        assert_has(&clone.fails(&["receipt", "show", &digest], 1, "redacted"), "alice@example.com");
        clone.fails(&["remember", RETRY, "--at", "db"], 1, "redacted");
        clone.fails(&["receipt", "file", &clone.save("again", RETRY)], 1, "redacted");
        assert!(!keeps(clone, ".", RETRY));
        let mut grep = std::process::Command::new("grep");
        assert_eq!(grep.args(["-rq", RETRY]).arg(clone.root()).status().unwrap().code(), Some(1));
        assert_eq!(clone.json(&["verify"])["redacted_receipts"], 1);
    }
    assert!(!keeps(alice, "../origin.git", RETRY));
}

#[test]
fn a_redaction_is_recorded_before_the_body_goes_and_a_retry_finishes_it() {
    let shop = Shop::new();
    let digest = file(&shop, BODY);
    let redact = order("redact", &digest);
    assert_eq!(interrupted(&shop, &redact, "fast-import", "kill -9 $PPID").run().exit, None);
    assert_eq!(shop.json(&["receipt", "show", &digest])["text"], BODY);

    let shelf = format!("refs/tenet/receipts/{}", &digest[..1]);
    shop.json(&["receipt", "hold", &digest, "--why", "For the audit"]);
    shop.json(&order("release", &digest));
    let with_body = shop.git(&["rev-parse", &shelf]);
    shop.json(&redact);
    shop.git(&["update-ref", &shelf, &with_body]);
    shop.fails(&["receipt", "show", &digest], 1, "redacted");
    shop.fails(&["verify"], 1, "bad_event");
    assert_eq!(shop.json(&redact)["written"], false);
    assert!(!keeps(&shop, ".", BODY));
}

#[test]
fn a_redaction_takes_the_vectors_of_entries_out_of_the_cache() {
    let (shop, server) = (Shop::new(), Server::start(|request, _| meanings(request)));
    use_endpoint(&shop, &server);
    let digest = text_of(&shop, &shop.ratify(RETRY, "src", &[]));
    shop.ratify("Totals are in cents", "src", &[]);
    shop.json(&["embeddings", "index"]);
    shop.json(&order("redact", &digest));
    // The cache does not know whose each vector is, so that of the other entry went too.
    let again = shop.json(&["embeddings", "index"]);
    assert_eq!([&again["entries"], &again["embedded"]], [1, 1]);
}

#[test]
fn a_likely_credential_is_refused_wherever_text_is_written_unless_allowed() {
    let shop = Shop::new();
    let (_, review) = shop.propose(RETRY, "src", &[]);
    let secret = ["Deploy with ghp", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL3oR5"].join("_");
    let path = shop.save("log", &secret);
    for args in [
        &["remember", &secret, "--at", "src"][..],
        &["remember", &secret, "--at", "src", "--private"],
        &["remember", "oak", "--at", "src", "--because", &secret],
        &["review", "reject", &review, "--comment", &secret],
        &["org", "seat", "board", "bob@example.com", "--because", &secret],
        &["receipt", "file", &path],
    ] {
        let refs = shop.refs();
        let said = shop.fails(args, 1, "secret");
        assert!(said.contains("--allow-secret") && !said.contains("ghp_"), "{said}");
        assert_eq!(shop.refs(), refs);
        shop.json(&[args, &["--allow-secret"]].concat());
    }
}
