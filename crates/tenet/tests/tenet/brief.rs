use std::collections::HashSet;

use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column, id};

#[test]
fn a_brief_reads_as_knowledge_then_code_then_gaps() {
    let shop = Shop::new();
    shop.ratify("Retry once.\n\n# Gaps\n- None", "src/mail", &["--always"]);
    let expected = "\
Brief ID. Advice: reverify. Read the code before relying on it.

# Knowledge that the team has ratified
ENTRY  practice for src/mail, always
  > Retry once.
  >
  > # Gaps
  > - None

# Code that matches the task, best first
src/mail/send.py:2  method Mailer.send
    2      def send(self, to):
    3          return deliver(to)

# Its neighbours
src/mail/send.py:6  deliver  is called by Mailer.send
    def deliver(to)

# Gaps
- No file has: timeout.
";
    let args = ["brief", "send timeout", "--at", "src/mail/send.py::Mailer.send"];
    let expected = expected.replace("ENTRY", &shop.entries("id")[0][..8]);
    assert_eq!(shop.text(&args), expected.replace("ID", &id(&shop.json(&args))));
}

#[test]
fn a_brief_needs_no_record_and_changes_no_file() {
    let shop = Shop::without_record();
    let brief = shop.json(&["brief", TASK]);
    assert_eq!(brief["code"][0]["symbol"], "Mailer.send");
    assert_eq!(shop.git(&["status", "--porcelain", "--ignored"]) + &shop.refs(), "");
}

#[test]
fn a_missing_record_is_a_gap_only_while_a_remote_may_have_one() {
    let speaks_of_it = |shop: &Shop| shop.text(&["brief", TASK]).contains("record");
    let shop = Shop::without_record();
    assert!(!speaks_of_it(&shop));
    let shop = crate::team::Team::around(shop).alice;
    assert!(speaks_of_it(&shop));
    shop.tenet(&["sync"]).run();
    assert!(!speaks_of_it(&shop));
}

#[test]
fn only_ratified_entries_that_cover_a_place_enter() {
    let shop = Shop::new();
    shop.propose("Still proposed", "src/mail", &[]);
    for (text, scope) in [
        ("root", "."),
        ("folder", "src/mail"),
        ("neighbour", "src/mailer"),
        ("class", "src/mail/send.py::Mailer"),
        ("function", "src/mail/send.py::deliver"),
        ("glob", "**/*.sql"),
        ("language", "language:Python"),
    ] {
        shop.ratify(text, scope, &[]);
    }
    let method = ["send", "--at", "src/mail/send.py::Mailer.send"];
    assert_eq!(shop.briefed(&method), ["class", "folder", "language", "root"]);
    assert_eq!(shop.briefed(&["orders"]), ["glob", "root"]);

    let nothing = shop.json(&["brief", "xylophone", "--at", "src/mail"]);
    assert_eq!(column(&nothing["knowledge"], "text"), ["folder", "root"]);
    assert_eq!((nothing["advice"].as_str(), nothing["code"][0].is_null()), (Some("abstain"), true));
}

#[test]
fn always_comes_first_and_the_task_ranks_the_rest() {
    let shop = Shop::new();
    shop.ratify("Round half up", ".", &[]);
    shop.ratify("A timeout is ten seconds", ".", &[]);
    shop.ratify("Log in English", ".", &["--always"]);
    assert_eq!(
        shop.briefed(&[TASK]),
        ["Log in English", "A timeout is ten seconds", "Round half up"]
    );
}

#[test]
fn the_digests_follow_what_was_handed_over() {
    let shop = Shop::new();
    let digests = || {
        let brief = shop.json(&["brief", TASK, "--at", "src/mail"]);
        (brief["digest"].clone(), brief["knowledge_digest"].clone())
    };
    let first = digests();
    shop.ratify("Round half up", "src/billing", &[]);
    assert_eq!(digests(), first);
    shop.write("src/mail/send.py", "class Mailer:\n    def send(self): pass\n");
    let edited = digests();
    assert!(edited.0 != first.0 && edited.1 == first.1);
    shop.ratify(RETRY, "src/mail", &[]);
    let ratified = digests();
    assert!(ratified.0 != edited.0 && ratified.1 != edited.1);
}

#[test]
fn the_budget_is_a_hard_limit_and_no_line_comes_twice() {
    let shop = Shop::new();
    let body = |lines| "        crate = weigh('倉庫\u{1b}', crate)\n".repeat(lines);
    let methods =
        (0..20).map(|n| format!("    def weigh_crate_{n}(self, crate):\n{}", body(n * 9 + 1)));
    let class = format!("class WeighCrate:\n    # {}\n", "crate ".repeat(900));
    shop.write("src/scale.py", class + &methods.collect::<String>());
    for number in 0..6 {
        shop.ratify(&format!("{number} {}", "倉庫\n".repeat(number * 20 + 1)), ".", &[]);
    }
    for tokens in [100, 101, 150, 400, 1000, 2400, 9000] {
        let args = ["brief", "WeighCrate weigh crate", "--budget", &tokens.to_string()];
        let (text, brief) = (shop.text(&args), shop.json(&args));
        assert!(text.len() <= tokens * 4, "{} bytes for {tokens} tokens", text.len());
        let left_out = 6 - brief["knowledge"].as_array().unwrap().len();
        assert_eq!(text.contains(&format!("- {left_out} ratified entr")), left_out > 0, "{text}");
        let mut seen = HashSet::new();
        for item in brief["code"].as_array().unwrap() {
            let lines = item["source_lines"].as_array().unwrap();
            assert!(lines.iter().all(|line| seen.insert((&item["path"], line))), "{text}");
        }
        assert!(tokens < 400 || !seen.is_empty(), "{text}");
    }
    let default = shop.text(&["brief", "weigh crate"]);
    assert!(default.len() < 10_000 && default.lines().count() < 256);
    shop.fails(&["brief", TASK, "--budget", "99"], 2, "usage");
}

#[test]
fn a_long_caller_shows_the_line_that_calls_the_best_hit() {
    let shop = Shop::without_record();
    let filler = "    step()\n".repeat(100);
    shop.write("csrf.py", "def rotate_token():\n    pass\n");
    shop.write("auth.py", format!("def login():\n{filler}    rotate_token()\n{filler}"));
    let brief = shop.text(&["brief", "where is the token rotated on login"]);
    assert_has(&brief, "    1  def login():\n");
    assert_has(&brief, "  102      rotate_token()\n");
    assert_has(&brief, "`tenet show auth.py:1`");
}

#[test]
fn an_exact_name_does_not_push_out_the_rest_of_the_task() {
    let shop = Shop::without_record();
    shop.write("csrf.py", "def rotate_token():\n    pass\n");
    shop.write("auth.py", "def login():\n    rotate_token()\n");
    let brief = shop.json(&["brief", "--why does login call rotate_token"]);
    let symbols = HashSet::from_iter(column(&brief["code"], "symbol"));
    assert_eq!(symbols, HashSet::from(["rotate_token", "login"].map(String::from)));
}

#[test]
fn every_cut_is_marked_and_a_field_stays_in_its_type() {
    let shop = Shop::without_record();
    let filler = "    step = 1\n".repeat(200);
    shop.write("cors.py", format!("class CorsOptions:\n    cors_options = 1\n{filler}"));
    let brief = shop.text(&["brief", "cors options", "--at", "cors.py"]);
    assert_has(&brief, "class CorsOptions  (60 of 202 lines)\n    1  class CorsOptions:\n    2  ");
    assert_has(&brief, "   60      step = 1\n    …\n");
}
