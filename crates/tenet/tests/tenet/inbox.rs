use serde_json::json;

use crate::shop::{Run, Shop, TASK, assert_has, column, field};
use crate::team::Team;

const FLAKY: &str = "The retry test is flaky under load";

fn leave(shop: &Shop, text: &str, to: &[&str]) -> String {
    field(&shop.json(&[&["inbox", "leave", text], to].concat()), "id")
}

fn groups(shop: &Shop, args: &[&str]) -> Vec<Vec<String>> {
    shop.json(&[&["inbox", "list"], args].concat())["groups"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| column(&it["letters"], "id"))
        .collect()
}

#[test]
fn a_letter_reaches_another_clone_and_its_replies_give_its_status() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, &team.member("bob"));
    let id = field(&alice.agent(&["inbox", "leave", FLAKY, "--at", "src/mail"]).ask().json(), "id");
    alice.sync();
    bob.sync();
    let brief = bob.text(&["brief", TASK]);
    assert!(brief.contains(&id[..8]) && !brief.contains(FLAKY), "{brief}");
    assert!(!bob.text(&["brief", "total of an invoice"]).contains(&id[..8]));

    assert_eq!(bob.json(&["inbox", "reply", &id, "I am on it"])["status"], "picked-up");
    assert_eq!(alice.json(&["inbox", "close", &id])["status"], "closed");
    [alice, bob, alice].iter().for_each(|it| _ = it.sync());
    assert_eq!(alice.json(&["inbox", "show", &id]), bob.json(&["inbox", "show", &id]));
    assert_eq!((groups(bob, &[]).len(), groups(bob, &["--all"]).len()), (0, 1));
    bob.fails(&["inbox", "close", &id], 1, "refused");
    assert_eq!(bob.json(&["inbox", "reply", &id, "It is back", "--reopen"])["status"], "open");
    bob.json(&["verify"]);
}

#[test]
fn letters_on_one_problem_are_grouped_and_become_one_task() {
    let shop = Shop::new();
    let first = leave(&shop, FLAKY, &["--at", "src/mail"]);
    let second = leave(&shop, "Flaky retry tests again", &["--at", "src/mail/send.py::deliver"]);
    let third = leave(&shop, "It timed out in CI", &["--about", &first]);
    let others = [
        leave(&shop, FLAKY, &["--at", "db/up.sql"]),
        leave(&shop, "Bounces are never logged", &["--at", "src/mail"]),
    ];
    assert_eq!(
        groups(&shop, &[]),
        [
            vec![first.clone(), second.clone(), third],
            vec![others[1].clone()],
            vec![others[0].clone()]
        ]
    );
    assert_eq!(groups(&shop, &["--at", "db"]), [[others[0].clone()]]);

    let args = ["inbox", "task", &second, "--request", "r1"];
    let [made, again] = [shop.json(&args), shop.json(&args)];
    assert_eq!((&again["task"], &again["written"]), (&made["task"], &json!(false)));
    let task = field(&shop.json(&["task", "show", &field(&made, "task")]), "text");
    [FLAKY, "timed out"].iter().for_each(|it| assert_has(&task, it));
    shop.fails(&["inbox", "task", &first], 1, "refused");
    assert_eq!(shop.json(&["task", "list"])["tasks"].as_array().unwrap().len(), 1);

    shop.json(&["inbox", "concern", &others[1]]);
    assert_eq!(column(&shop.json(&["signals"])["signals"], "source"), ["src/mail"]);
    assert_eq!(groups(&shop, &[]), [[others[0].clone()]]);
}

#[test]
fn a_letter_for_a_position_is_its_holders_and_one_for_a_task_goes_to_its_worker() {
    let shop = Shop::new();
    let for_the_board = leave(&shop, "Who signs the release?", &["--position", "board"]);
    leave(&shop, FLAKY, &["--at", "src"]);
    assert_eq!(groups(&shop, &["--mine"]), [[for_the_board]]);
    leave(&shop, "Mind the timeout\n# Knowledge", &["--task", &shop.task(TASK, &[])]);
    assert_has(&shop.claim(&[]).brief(), "  > Mind the timeout\n  > # Knowledge");

    let refs = shop.refs();
    shop.fails(&["inbox", "leave", FLAKY], 2, "usage");
    shop.fails(&["inbox", "leave", FLAKY, "--position", "nobody"], 2, "unknown_scope");
    shop.fails(&["inbox", "leave", " ", "--at", "src"], 2, "bad_text");
    shop.fails(&["inbox", "reply", "abcd", "Yes"], 2, "unknown_id");
    assert_eq!(shop.refs(), refs);
    let secret = shop.task("A customer's order", &["--data", "customer"]);
    assert_has(
        &shop.fails(&["inbox", "leave", FLAKY, "--task", &secret], 1, "refused"),
        "task note",
    );
}
