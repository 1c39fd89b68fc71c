use crate::shop::{Shop, assert_has, column};

#[test]
fn index_counts_and_parses_only_what_changed() {
    let shop = Shop::without_record();
    shop.write("logo.png", b"\x89PNG\0");
    let first = shop.json(&["index"]);
    assert_eq!(
        [&first["files"], &first["parsed"], &first["symbols"], &first["edges"]],
        [5, 5, 5, 1]
    );
    assert_eq!(column(&first["skipped"], "path"), ["logo.png"]);
    shop.write("src/mailer/stats.py", "def count_opens():\n    return 1\n");
    assert_eq!(shop.json(&["index"])["parsed"], 1);
}

#[test]
fn find_splits_names_and_keeps_to_its_scopes() {
    let shop = Shop::without_record();
    let text = shop.text(&["find", "countBounces", "--limit", "1"]);
    assert_eq!(text, "src/mailer/stats.py:1  function count_bounces\n    def count_bounces()\n");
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
Calls: nothing known in this repository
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
