use super::Yard;
use crate::shop::{Run, Shop, assert_has, column, field};
use crate::team::keeps;

const BODY: &str = "Mrs Dalloway paid twice";

fn file(shop: &Shop) -> serde_json::Value {
    shop.tenet(&["receipt", "file", "-", "--data", "customer", "--json"])
        .feed(BODY.as_bytes())
        .json()
}

#[test]
fn without_a_store_a_protected_body_is_withheld_and_that_is_said() {
    let team = crate::team::Team::new();
    let filed = file(&team.alice);
    assert_eq!(filed["kept"], "withheld");
    let (digest, _) = (field(&filed, "digest"), team.alice.sync());
    assert_eq!(team.alice.text(&["receipt", "open", &digest, "--raw"]), BODY);
    let bob = team.member("bob");
    assert_has(&bob.text(&["receipt", "show", &digest]), "Withheld as customer data");
    bob.fails(&["receipt", "open", &digest], 3, "missing_receipt");
    assert!(!keeps(&team.alice, ".", "Dalloway"));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_sealed_receipt_is_read_only_under_a_disclosure_and_on_the_record() {
    let yard = Yard::adopted();
    let (alice, bob) = (&yard.team.alice, yard.member("bob", "writer"));
    let filed = file(alice);
    assert_eq!((&filed["kept"], &file(alice)["written"]), (&"sealed".into(), &false.into()));
    let (digest, _) = (field(&filed, "digest"), alice.sync());
    let open = ["receipt", "open", digest.as_str()];
    let mut dump = std::process::Command::new("pg_dump");
    let dump =
        String::from_utf8(dump.arg(yard.variable("LEDGER_URL")).output().unwrap().stdout).unwrap();
    let hex = String::from_iter(BODY.bytes().map(|it| format!("{it:02x}")));
    assert_has(&dump, &digest);
    assert!([BODY, &hex, &yard.variable("SEAL_KEY")].iter().all(|it| !dump.contains(it)));
    assert!(
        !keeps(alice, ".", "Dalloway")
            && !keeps(alice, ".", &tenet_record::Digest::of(BODY).to_string())
    );

    assert_has(&bob.fails(&open, 3, "bad_setting"), "TENET_SEAL_KEY");
    bob.set("sealKey", &yard.variable("SEAL_KEY"));
    for shop in [alice, &bob] {
        shop.fails(&open, 1, "undisclosed");
    }
    let give =
        ["disclosure", "give", "bob@example.com", "--receipt", &digest, "--purpose", "Ticket 4411"];
    bob.fails(&give, 1, "not_board");
    let id = field(&alice.json(&give)["disclosures"][0], "id");
    bob.agent(&open).ask().error(1, "person_required");
    assert_eq!(bob.json(&open)["text"], BODY);
    let reads = || {
        column(&alice.json(&["log", &digest])["events"], "kind")
            .iter()
            .filter(|it| *it == "receipt.opened")
            .count()
    };
    let file = bob.save("other.txt", "Another");
    for command in [&open[..], &["receipt", "file", &file, "--data", "customer"]] {
        let refused = bob.tenet(command).env("TENET_SEAL_KEY", "k".repeat(40)).ask();
        assert_has(&refused.error(3, "bad_setting"), "another key");
    }
    assert_eq!(reads(), 1);

    let (other, opening) =
        (yard.login("other", &["--role", "server"]), yard.sql("SELECT max(id) FROM @s.events"));
    assert_has(&yard.sql_as(&other, "SELECT * FROM @s.sealed").stderr, "permission denied");
    assert_has(
        &yard.sql_as(&other, &format!("SELECT @s.unseal('{opening}')")).stderr,
        "not recorded",
    );
    alice.json(&["disclosure", "end", &id]);
    bob.fails(&open, 1, "undisclosed");

    let order = |verb| ["receipt", verb, &digest, "--why", "The audit"];
    alice.json(&order("hold"));
    alice.fails(&order("redact"), 1, "held");
    alice.json(&order("release"));
    alice.json(&order("redact"));
    alice.sync();
    alice.fails(&open, 1, "redacted");
    assert_eq!(yard.sql("SELECT count(*) FROM @s.sealed"), "0");
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_sealed_task_is_worked_on_another_machine_once_it_is_disclosed() {
    let yard = Yard::adopted();
    let (alice, bob) = (&yard.team.alice, yard.member("bob", "writer"));
    bob.set("sealKey", &yard.variable("SEAL_KEY"));
    let task = alice.task(BODY, &["--data", "customer", "--judgment"]);
    assert_has(
        &bob.agent(&["work", "next", "--data", "customer"]).ask().error(1, "no_work"),
        "no disclosure",
    );
    alice.json(&[
        "disclosure",
        "give",
        "bob@example.com",
        "--data",
        "customer",
        "--purpose",
        "Support",
    ]);
    let claim = bob.claim(&["--data", "customer"]);
    assert_has(&claim.brief(), BODY);
    for _retry in 0..2 {
        claim.command("submit", &["--answer", "Refund Mrs Dalloway"]).run().text();
    }
    assert_has(&field(&alice.json(&["task", "show", &task]), "answer"), "Sealed as customer data");
    assert_eq!(
        yard.sql("SELECT count(*) FROM @s.receipts WHERE position('Dalloway' IN body) > 0"),
        "0"
    );
    alice.json(&["ledger", "abandon"]);
    assert!(!keeps(alice, yard.team.origin.to_str().unwrap(), "Dalloway"));
}
