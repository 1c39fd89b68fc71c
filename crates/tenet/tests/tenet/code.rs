use crate::shop::{Shop, assert_has, column};

#[test]
fn index_counts_and_parses_only_what_changed() {
    let shop = Shop::without_record();
    shop.write("logo.png", b"\x89PNG\0");
    let first = shop.json(&["index"]);
    assert_eq!(
        [&first["files"], &first["parsed"], &first["symbols"], &first["edges"]],
        [5, 5, 6, 1]
    );
    assert_eq!(column(&first["skipped"], "path"), ["logo.png"]);
    shop.write("src/mailer/stats.py", "def count_opens():\n    return 1\n");
    assert_eq!(shop.json(&["index"])["parsed"], 1);
}

#[test]
fn find_splits_names_and_keeps_to_its_scopes() {
    let shop = Shop::without_record();
    let text = shop.text(&["find", "countBounces", "--limit", "1"]);
    let advice = "Advice: reverify. Read the code before relying on it.\n";
    let hit = "src/mailer/stats.py:1  function count_bounces\n    def count_bounces()\n";
    assert_eq!(text, [advice, hit].concat());
    let files = shop.json(&["find", "return", "--files", "--at", "src/mail"]);
    assert_eq!(column(&files["hits"], "path"), ["src/mail/send.py"]);
    assert_eq!(shop.json(&["find", "xylophone"])["advice"], "abstain");
}

#[test]
fn show_gives_source_and_calls_however_the_symbol_is_named() {
    let shop = Shop::without_record();
    let expected = "\
src/mail/send.py:6  function deliver
    6  def deliver(to):
    7      return len(to)

Called by:
  src/mail/send.py:3  Mailer.send
Calls: nothing in this repository
";
    for name in ["deliver", "deliver()", "src/mail/send.py::deliver", "src/mail/send.py:7"] {
        assert_eq!(shop.text(&["show", name]), expected);
    }
    assert_eq!(column(&shop.json(&["show", "Mailer::send"])["callees"], "symbol"), ["deliver"]);
}

#[test]
fn show_lists_the_choices_when_there_are_several() {
    let shop = Shop::without_record();
    shop.write("post.py", "def deliver(): pass\n");
    let error = shop.fails(&["show", "deliver"], 2, "ambiguous_symbol");
    assert_has(&error, "post.py::deliver  (function, line 1)\nsrc/mail/send.py::deliver");
    assert_has(&shop.fails(&["show", "src/mail/send.py"], 2, "unknown_symbol"), "send.py::Mailer");
    assert_has(&shop.fails(&["show", "absent"], 2, "unknown_symbol"), "tenet find absent");
}

#[test]
fn show_takes_module_paths_and_receivers_and_suggests_near_names() {
    let shop = Shop::without_record();
    for name in ["mail.send.Mailer.send", "(*Mailer).send", "crate::send::Mailer::send"] {
        assert_eq!(shop.json(&["show", name])["symbol"], "Mailer.send");
    }
    assert_has(
        &shop.fails(&["show", "delivr"], 2, "unknown_symbol"),
        "`src/mail/send.py::deliver`?",
    );
    assert_has(&shop.fails(&["show", "json.deliver"], 2, "unknown_symbol"), "send.py::deliver`?");
    assert_has(&shop.fails(&["show", "(*A).absent"], 2, "unknown_symbol"), "`tenet find absent`");
    assert_has(&shop.fails(&["show", ""], 2, "bad_scope"), "Give a name");
}

#[test]
fn show_lists_relations_and_puts_tests_after_other_callers() {
    let shop = Shop::without_record();
    let import = "from mail.send import Mailer\n";
    shop.write("src/a_test.py", format!("{import}def test_it(): Mailer().send(1)\n"));
    let fast = "class Fast(Mailer):\n    def send(self, to): pass\ndef go(): Mailer().send(1)\n";
    shop.write("src/fast.py", format!("{import}{fast}"));
    let base = shop.json(&["show", "Mailer.send"]);
    assert_eq!(column(&base["callers"], "symbol"), ["go", "test_it"]);
    assert_eq!(column(&base["tests"], "symbol"), ["test_it"]);
    assert_eq!(column(&base["overridden_by"], "symbol"), ["Fast.send"]);
    assert_has(&shop.text(&["show", "Fast"]), "Extends:\n  src/mail/send.py:1  Mailer");
}

#[test]
fn no_callers_is_not_the_same_as_unresolved_ones() {
    let shop = Shop::without_record();
    let classes: String =
        (0..40).map(|n| format!("class C{n}:\n    def spin(self): pass\n")).collect();
    shop.write("tops.py", classes);
    assert_has(&shop.text(&["show", "C1.spin"]), "Called by: nothing in this repository");
    shop.write("play.py", "def play(top): top.spin()\n");
    let unresolved =
        "none that could be resolved\n  1 call site of this name could not be resolved: play.py:1";
    assert_has(&shop.text(&["show", "C1.spin"]), unresolved);
    for question in [&["impact", "C1.spin"][..], &["trace", "play", "C1.spin"]] {
        assert_eq!(column(&shop.json(question)["unresolved"], "symbol"), ["play"]);
    }
}

#[test]
fn show_takes_a_definition_over_its_prototype() {
    let shop = Shop::without_record();
    shop.write("pump.h", "int pump(int litres);\n");
    shop.write("pump.c", "#include \"pump.h\"\nint pump(int litres) { return litres; }\n");
    assert_eq!(shop.json(&["show", "pump"])["path"], "pump.c");
}
