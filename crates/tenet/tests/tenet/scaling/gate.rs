//! What the database refuses by itself, of a client that is not Tenet.

use serde_json::{Value, json};

use super::{Yard, until};
use crate::owners::with_acme;
use crate::shop::{Done, Run, assert_has, field};

impl Yard {
    fn last_event(&self) -> Value {
        let line = self
            .sql("SELECT convert_from(line, 'UTF8') FROM @s.events ORDER BY place DESC LIMIT 1");
        serde_json::from_str::<Value>(&line).unwrap()["event"].clone()
    }

    /// Calls the function with an altered event, so many rows before the end, and rolls back.
    fn append(&self, url: &str, event: &Value, changes: Value, back: usize) -> Done {
        let mut event = event.clone();
        event["request"] = "new".into();
        changes.as_object().unwrap().iter().for_each(|(name, value)| event[name] = value.clone());
        let line = json!({ "event": event });
        self.sql_as(url, &format!(
            "BEGIN; SELECT @s.append(epoch, place - {back}, hash, chain, chain_hash,
                ARRAY[convert_to($line${line}$line$, 'UTF8')], '{{}}') FROM @s.head, @s.tip(); ROLLBACK"
        ))
    }
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_gate_checks_kind_author_lease_revision_and_request() {
    let yard = Yard::adopted();
    let (alice, writer) = (&yard.team.alice, yard.login("worker", &[]));
    alice.task("One", &[]);
    alice.claim(&[]).command("renew", &[]).run().text();
    let renewal = yard.last_event();
    let refusal = |changes, back| yard.append(&writer, &renewal, changes, back).stderr;
    assert_eq!(refusal(json!({}), 0), "");
    let (stranger, body) = (json!({ "person": "0".repeat(64), "agent": null }), &renewal["body"]);
    for (changes, why) in [
        (json!({ "kind": "verdict.given" }), "its kind does not live in the ledger"),
        (json!({ "kind": "task.invented" }), "its kind does not live in the ledger"),
        (json!({ "record": "1".repeat(64) }), "another record"),
        (json!({ "actor": {} }), "incomplete"),
        (json!({ "request": renewal["request"] }), "its request id is used"),
        (json!({ "time": "2999-01-01T00:00:00Z" }), "ahead of the database's clock"),
        (json!({ "across": 0 }), "had not seen"),
        (json!({ "actor": stranger }), "does not fit lease 1"),
        (json!({ "body": { "lease": 2, "until": body["until"] } }), "does not fit lease 1"),
        (json!({ "kind": "attempt.claimed" }), "does not fit lease 1"),
        (json!({ "kind": "attempt.expired" }), "does not fit lease 1"),
    ] {
        assert_has(&refusal(changes, 0), why);
    }
    assert_has(&refusal(json!({}), 1), "the ledger has moved");

    let reader = yard.login("watcher", &["--role", "reader"]);
    assert_has(&yard.append(&reader, &renewal, json!({}), 0).stderr, "permission denied");
    alice.via(&reader, &["task", "list"]).json();
    alice.via(&reader, &["task", "create", "Two"]).error(1, "not_permitted");
    let server = yard.login("hub", &["--role", "server"]);
    for table in yard.sql("SELECT tablename FROM pg_tables WHERE schemaname = '@s'").lines() {
        assert_has(
            &yard.sql_as(&server, &format!("DELETE FROM @s.{table}")).stderr,
            "permission denied",
        );
        assert_has(
            &yard.sql_as(&server, &format!("INSERT INTO @s.{table} DEFAULT VALUES")).stderr,
            "permission denied",
        );
    }
    for command in
        [&["ledger", "migrate"][..], &["ledger", "abandon"], &["ledger", "login", "add", "mine"]]
    {
        alice.via(&server, command).error(1, "not_permitted");
    }
    alice.via(&writer, &["projection", "rebuild"]).error(1, "not_permitted");
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_gate_lets_a_login_write_only_for_its_own_people_until_they_retire() {
    let yard = Yard::adopted();
    let alice = &yard.team.alice;
    with_acme(alice);
    alice.sync();
    let bob = yard.team.member("bob");
    let logins = [&["--owner", "acme"][..], &["--for", "bob@example.com"], &["--owner", "-"]];
    let [acme, own, team] = [0, 1, 2].map(|it| yard.login(&format!("login{it}"), logins[it]));
    for (shop, url, is_allowed) in [
        (alice, &acme, false),
        (alice, &own, false),
        (&bob, &team, false),
        (alice, &team, true),
        (&bob, &acme, true),
        (&bob, &own, true),
    ] {
        let created = shop.via(url, &["task", "create", "More"]);
        if is_allowed {
            drop(created.json())
        } else {
            assert_has(&created.error(1, "refused"), "this login writes for")
        }
    }
    assert_has(&alice.text(&["ledger", "login"]), "only for bob@example.com");
    let bobs = yard.last_event();
    alice.carry(&["org", "vacate", "billing", "bob@example.com"]);
    alice.carry(&["org", "retire", "bob@example.com", "--successor", "alice@example.com"]);
    alice.sync();
    let across = yard.sql("SELECT chain FROM @s.head").parse::<u64>().unwrap();
    assert_has(&yard.append(&acme, &bobs, json!({ "across": across }), 0).stderr, "has retired");

    alice.json(&["ledger", "login", "revoke", "login0"]);
    let refusal = bob.via(&acme, &["task", "list"]).error(3, "no_database");
    assert!(!refusal.contains(super::password(&acme)));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_gate_ends_a_lease_by_its_own_clock() {
    let yard = Yard::adopted();
    let (alice, bob) = (&yard.team.alice, yard.member("bob", "writer"));
    let task = alice.task("Is it safe?", &["--judgment"]);
    let slow = alice.claim(&["--ttl", "1"]);
    until("the lease has run out", || {
        yard.sql("SELECT until + interval '1s' < now() FROM @s.leases") == "t"
    });
    let next = bob.claim(&[]);
    assert_eq!(next.answer["lease"], 2);
    slow.command("submit", &["--answer", "No"]).ask().error(1, "stale_lease");
    next.command("submit", &["--answer", "Yes"]).run().text();
    assert_eq!(field(&alice.json(&["task", "show", &task]), "answer"), "Yes");
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_gate_migrates_whole_and_refuses_a_schema_that_is_not_its_own() {
    let yard = Yard::around(crate::team::Team::new());
    let alice = &yard.team.alice;
    assert_has(&alice.text(&["ledger", "migrate"]), "already");
    yard.sql("DROP SCHEMA @s CASCADE; CREATE SCHEMA @s; CREATE TABLE @s.sealed ()");
    alice.fails(&["ledger", "migrate"], 3, "io");
    assert_eq!(yard.sql("SELECT tablename FROM pg_tables WHERE schemaname = '@s'"), "sealed");
    yard.sql("DROP SCHEMA @s CASCADE");
    alice.json(&["ledger", "adopt"]);

    let other = crate::shop::Shop::new();
    other.via(&yard.variable("LEDGER_URL"), &["ledger", "adopt"]).json();
    alice
        .via(
            &field(
                &other.via(&yard.variable("LEDGER_URL"), &["ledger", "login", "add", "x"]).json(),
                "url",
            ),
            &["task", "list"],
        )
        .error(1, "not_permitted");

    for (damage, exit, code) in [
        ("version = 99", 3, "upgrade"),
        ("version = 1, record = repeat('a', 64)", 1, "other_record"),
    ] {
        yard.sql(&format!("UPDATE @s.meta SET {damage}"));
        for command in [&["ledger", "migrate"][..], &["task", "list"], &["task", "create", "One"]] {
            alice.fails(command, exit, code);
        }
    }
}
