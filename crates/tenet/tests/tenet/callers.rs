//! Live code must not look dead.

use crate::shop::{Shop, assert_has, column};

#[test]
fn a_method_may_be_called_through_an_interface_that_its_type_only_fits() {
    let shop = Shop::without_record();
    let declared = "interface Bird { quack(): void }\nfunction feed(bird: Bird) { bird.quack() }\n";
    let fitting = "const duck: Bird = { quack() {} }\nclass Goose { quack() {} }\n";
    shop.write("birds.ts", format!("{declared}{fitting}"));
    let protocol = "from typing import Protocol\nclass Bell(Protocol):\n    def ring(self): ...\n";
    let gong = "class Gong:\n    def ring(self): pass\ndef wake(bell: Bell): bell.ring()\n";
    shop.write("bells.py", format!("{protocol}{gong}"));
    for (method, caller) in [("duck.quack", "feed"), ("Goose.quack", "feed"), ("Gong.ring", "wake")]
    {
        let callers = &shop.json(&["show", method])["callers"];
        assert_eq!(column(callers, "symbol"), [caller], "{method}");
        assert_eq!(column(callers, "confidence"), ["possible"]);
    }
}

#[test]
fn show_says_where_else_a_caller_can_be() {
    let shop = Shop::without_record();
    assert_has(&shop.text(&["show", "count_bounces"]), "An operator, a library, a framework");
    assert_eq!(shop.json(&["show", "deliver"])["gaps"].to_string(), "[]");
    shop.write("tenet.toml", "[index]\nexclude = [\"src/billing\", \"db\"]\n");
    assert_has(&shop.text(&["show", "deliver"]), "users in 1 unindexed file of its language");
}

#[test]
fn a_call_at_the_top_level_is_not_taken_for_an_import() {
    let shop = Shop::without_record();
    shop.write("src/run.py", "from billing.invoice import total\ntotal([])\n");
    assert_has(&shop.text(&["impact", "total"]), "src/run.py:2  (top level)  calls total");
}

#[test]
fn a_section_shows_the_code_that_it_names() {
    let shop = Shop::without_record();
    shop.write("guide.md", "# Bounces\nSee `count_bounces`.\n");
    assert_has(
        &shop.text(&["show", "Bounces"]),
        "Refers to:\n  src/mailer/stats.py:1  count_bounces",
    );
}

#[test]
fn settings_that_are_not_followed_are_listed() {
    let shop = Shop::without_record();
    shop.write("tenet.toml", "exclude = [\"db\"]\n[indx]\n");
    shop.write("tsconfig.json", "```json\n{}\n```\n");
    shop.write("web/tsconfig.json", "// Nothing yet\n{}\n");
    let problems = &shop.json(&["index"])["problems"];
    assert_eq!(column(problems, "path"), ["tenet.toml", "tsconfig.json"]);
    assert_eq!(problems[0]["reason"], "no setting is called `exclude` or `indx`");
}

#[test]
fn history_has_the_rename_away_from_a_path_that_was_taken_again() {
    let shop = Shop::without_record();
    shop.git(&["mv", "db/up.sql", "db/first.sql"]);
    shop.commit("Move");
    shop.write("db/up.sql", "drop table orders;\n");
    shop.commit("Add");
    assert_eq!(column(&shop.json(&["history", "db/up.sql"])["renames"], "to"), ["db/first.sql"]);
}
