//! What a brief holds beside its best code, and what a follow-up leaves out.

use serde_json::Value;

use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column, id};

fn lines(brief: &Value) -> Vec<u64> {
    let items = brief["code"].as_array().unwrap().iter();
    items
        .flat_map(|it| it["source_lines"].as_array().unwrap())
        .map(|it| it.as_u64().unwrap())
        .collect()
}

#[test]
fn the_best_symbol_comes_with_its_neighbours_and_the_tests_that_reach_it() {
    let shop = Shop::without_record();
    let tests =
        "def test_one(): deliver('a')\ndef test_two(): Mailer().send('a')\ndef test_no(): pass\n";
    shop.write("src/test_send.py", format!("from mail.send import *\n{tests}"));
    let args = ["brief", "deliver", "--at", "src/mail/send.py::deliver"];
    let brief = shop.json(&args);
    assert_eq!(column(&brief["neighbours"], "signature"), ["def send(self, to)"]);
    assert_eq!(column(&brief["tests"], "symbol"), ["test_one", "test_two"]);
    assert_has(&shop.text(&args), "test_two  reaches deliver through Mailer.send\n");

    // What is shown whole is no neighbour as well.
    let both = shop.json(&["brief", "Mailer.send and `deliver`", "--at", "src/mail"]);
    assert!(column(&both["code"], "symbol").contains(&"deliver".into()));
    assert_eq!(column(&both["neighbours"], "symbol"), [""; 0]);
}

#[test]
fn follow_ups_give_each_line_once_and_then_say_that_nothing_is_new() {
    let shop = Shop::new();
    shop.ratify(RETRY, ".", &[]);
    shop.write("mill.py", format!("def grind():\n{}", "    turn()\n".repeat(149)));
    let mut brief = shop.json(&["brief", "grind"]);
    let mut all = lines(&brief);
    assert_eq!((all.len(), column(&brief["knowledge"], "text").len()), (60, 1));
    for _ in 0..3 {
        brief = shop.json(&["brief", "grind", "--after", &id(&brief)]);
        assert_eq!(brief["knowledge"].to_string(), "[]");
        all.extend(lines(&brief));
    }
    all.sort_unstable();
    assert_eq!(all, Vec::from_iter(1..=150));
    assert_has(&brief["gaps"].to_string(), "Nothing is new since brief");
    shop.fails(&["brief", "grind", "--after", "0000"], 2, "unknown_id");
}

#[test]
fn a_follow_up_has_edited_lines_and_new_entries_but_not_lines_that_only_moved() {
    let shop = Shop::new();
    let first = id(&shop.json(&["brief", "total"]));
    shop.write("src/billing/invoice.py", "\n\ndef total(lines):\n    return sum(lines) + 1\n");
    shop.ratify("Round half up", "src/billing/invoice.py::total", &[]);
    let next = shop.json(&["brief", "total", "--after", &first]);
    assert_eq!(column(&next["code"], "source"), ["    return sum(lines) + 1"]);
    assert_eq!(column(&next["knowledge"], "text"), ["Round half up"]);
}

#[test]
fn explain_gives_each_item_a_reason_inside_the_budget() {
    let shop = Shop::new();
    shop.ratify(RETRY, "src/mail", &[]);
    let brief = shop.json(&["brief", TASK, "--explain"]);
    assert_has(&brief["code"][0]["why"].to_string(), "the task names it");
    assert_has(&brief["knowledge"][0]["why"].to_string(), "covers src/mail/send.py::Mailer.send");
    assert!(column(&brief["code"], "why").iter().all(|why| why != "[]"));
    assert_eq!(shop.json(&["brief", TASK])["code"][0]["why"].to_string(), "[]");
    assert!(shop.text(&["brief", TASK, "--explain", "--budget", "100"]).len() <= 400);
    assert_has(&shop.text(&["find", "bounces", "--explain"]), "why: it has: bounces");
}

#[test]
fn a_log_of_a_megabyte_is_a_task() {
    let shop = Shop::without_record();
    let noise: String = (0..20_000).map(|n| format!("12:00:00 INFO heartbeat {n}\n")).collect();
    let log = format!("{noise}12:00:01 ERROR count_bounces gave up\n{noise}");
    assert!(log.len() > 1_000_000);
    let brief = shop.tenet(&["brief", "-", "--json"]).feed(log.as_bytes()).json();
    assert_eq!(brief["code"][0]["symbol"], "count_bounces");
    assert_has(&brief["gaps"].to_string(), "The text is long");
}

#[test]
fn a_budget_that_fits_no_code_asks_for_a_larger_one() {
    let shop = Shop::without_record();
    shop.write(&format!("{0}/{0}/mill.py", "deep".repeat(50)), "def grind(): pass\n");
    let brief = shop.json(&["brief", "grind", "--budget", "100"]);
    assert_eq!(brief["code"].to_string(), "[]");
    assert_has(&brief["gaps"].to_string(), "larger `--budget`");
}

#[test]
fn a_scope_that_is_only_used_by_what_matches_gives_no_code() {
    let shop = Shop::without_record();
    shop.write("lib/gears.py", "def turn(): pass\n");
    shop.write("mill.py", "from lib.gears import turn\ndef grind(): turn()\n");
    let brief = shop.json(&["brief", "`grind`", "--at", "lib"]);
    assert_eq!((&brief["advice"], brief["code"].to_string()), (&"abstain".into(), "[]".into()));
}

#[test]
fn a_caller_of_the_best_symbol_that_the_task_names_comes_with_its_source() {
    let shop = Shop::without_record();
    shop.write("flour_wheel.py", "def spin_wheel():\n    'Spins the wheel for flour.'\n");
    shop.write("day.py", "from flour_wheel import spin_wheel as go\ndef dawn(): go()\n");
    for n in 0..3 {
        shop.write(&format!("flour{n}.py"), "def dawn(): pass\n");
    }
    let brief = shop.json(&["brief", "where is `spin_wheel` flour at dawn"]);
    assert_eq!(brief["code"][1]["source"], "def dawn(): go()");
}
