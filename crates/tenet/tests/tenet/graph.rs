//! `trace`, `outline`, `grep`, `map` and `history`.

use crate::shop::{Shop, assert_has, column};

const FLEET: &str = "\
class Boat:
    def sail(self): pass
class Ferry(Boat):
    def sail(self): horn()
def horn(): pass
def depart(boat: Boat): boat.sail()
def warn(): horn()
def check(): warn()
def leave(boat: Boat):
    boat.sail()
    check()
def loop(): loop()
";

#[test]
fn trace_follows_overrides_and_prefers_a_sure_chain_to_a_shorter_one() {
    let shop = Shop::without_record();
    shop.write("fleet.py", FLEET);
    let dispatched = "\
fleet.py:6  depart
  calls Boat.sail, which runs Ferry.sail  (possible)
fleet.py:4  Ferry.sail
  calls horn
fleet.py:5  horn
";
    assert_eq!(shop.text(&["trace", "depart", "horn"]), dispatched);
    let sure = shop.json(&["trace", "leave", "horn"]);
    assert_eq!(
        (sure["confidence"].as_str(), sure["steps"].as_array().unwrap().len()),
        (Some("sure"), 3)
    );
    assert_has(&shop.text(&["trace", "Boat.sail", "horn"]), "is overridden by Ferry.sail");
    assert_has(&shop.text(&["trace", "loop", "loop"]), "calls loop");
    let none = shop.text(&["trace", "horn", "check"]);
    assert_has(&none, "No chain of calls is known.");
    assert_has(&none, "a chain the other way, of 2 steps");
}

#[test]
fn outline_nests_and_says_what_it_left_out() {
    let shop = Shop::without_record();
    let expected = "\
src/mail/send.py
        1-3  class Mailer
        2-3    def send(self, to)
        6-7  def deliver(to)
";
    assert_eq!(shop.text(&["outline", "src/mail"]), expected);
    let names = |args: &[&str]| column(&shop.json(args)["symbols"], "symbol");
    assert_eq!(names(&["outline", "src/mail", "--depth", "1"]), ["Mailer", "deliver"]);
    assert_eq!(names(&["outline", "Mailer"]), ["Mailer", "Mailer.send"]);
    assert_has(&shop.text(&["outline", "src", "-n", "2"]), "3 symbols left out");
}

#[test]
fn grep_has_three_kinds_of_pattern_and_names_each_symbol() {
    let shop = Shop::without_record();
    shop.write("crlf.py", "\u{feff}def tail():\r\n    return -1\r\n");
    let symbols = |args: &[&str]| column(&shop.json(&[&["grep"], args].concat())["hits"], "symbol");
    assert_eq!(symbols(&["deliver("]), ["Mailer.send", "deliver"]);
    assert_eq!(symbols(&["deliver(", "--at", "src/mail/send.py::Mailer"]), ["Mailer.send"]);
    assert_eq!(symbols(&["-E", "^def t.*:$"]), ["tail", "total"]);
    assert_eq!(symbols(&["--glob", "-w", "c*_bounce?"]), ["count_bounces"]);
    assert_eq!(symbols(&["-1"]), ["tail"]);
    let cases =
        [&["mailer"][..], &["-i", "MAILER"], &["-S", "mailer"], &["-S", "MAILER"], &["-w", "Mail"]];
    assert_eq!(cases.map(|args| symbols(args).len()), [0, 1, 1, 0, 0]);
    assert_has(
        &shop.text(&["grep", "return", "-n", "1"]),
        "5 lines in 4 files, of which 4 left out",
    );
    assert_has(&shop.fails(&["grep", "-E", "a("], 2, "bad_pattern"), "unclosed group");
    shop.fails(&["grep", ""], 2, "bad_pattern");
}

#[test]
fn map_puts_what_is_used_first_and_never_passes_its_budget() {
    let shop = Shop::without_record();
    for n in 0..60 {
        shop.write(
            &format!("src/user{n}.py"),
            "from mail.send import deliver\ndef go(): deliver(1)\n",
        );
    }
    for budget in [100, 137, 250, 600] {
        let text = shop.text(&["map", "--budget", &budget.to_string()]);
        assert!(text.len() <= budget * 4, "{text}");
        assert_has(&text, "\n\nsrc/mail/send.py  (used by 60 files)\n");
        assert_has(&text, "def deliver(to)");
        assert_eq!(text, shop.text(&["map", "--budget", &budget.to_string()]));
    }
    shop.fails(&["map", "--budget", "0"], 2, "usage");
}

#[test]
fn history_follows_renames_applies_the_mailmap_and_feeds_impact() {
    let shop = Shop::without_record();
    for n in 0..3 {
        shop.write("src/billing/invoice.py", format!("def total(lines):\n    return {n}\n"));
        shop.write("rates.txt", format!("{n}"));
        shop.commit(&format!("Round {n}"));
    }
    shop.git(&["mv", "src/billing/invoice.py", "src/bill.py"]);
    shop.git(&["commit", "-qm", "Move it", "--author", "Al <al@old.example.com>"]);
    assert_eq!(column(&shop.json(&["history", "total"])["authors"], "commits"), ["4", "1"]);
    shop.write(".mailmap", "Alice <alice@example.com> <al@old.example.com>\n");
    let past = shop.json(&["history", "src/billing/invoice.py"]);
    assert_eq!(column(&past["authors"], "commits"), ["5"]);
    assert_eq!(column(&past["files"], "path"), ["src/bill.py"]);
    assert_eq!(column(&past["renames"], "from"), ["src/billing/invoice.py"]);
    assert_has(&shop.text(&["impact", "total"]), "rates.txt  in 3 of 5 commits to src/bill.py");
}

#[test]
fn only_the_commands_that_need_history_read_it() {
    let shop = Shop::without_record();
    for args in [["grep", "deliver"], ["outline", "deliver"], ["show", "deliver"]] {
        shop.json(&args);
    }
    assert_eq!(crate::crowd::cached(&shop, "history"), 0);
    assert_eq!(shop.json(&["index"])["commits"], 1);
    assert_eq!(crate::crowd::cached(&shop, "history"), 1);
}
