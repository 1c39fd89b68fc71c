use std::fs;

use tenet_git::testing::TestRepo;

use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column};

#[test]
fn outside_a_repository_the_hint_names_the_ways_in() {
    let shop = Shop::without_record();
    let outside = shop.tenet(&["brief", TASK]).current_dir(shop.scratch()).ask();
    assert_has(&outside.error(2, "no_repository"), "-C DIR");
    shop.fails(&["-C", "absent", "status"], 2, "no_repository");
    shop.tenet(&["status"]).env("PATH", "").ask().error(3, "git");
}

#[test]
fn without_a_record_knowledge_is_an_error_and_not_an_empty_list() {
    let shop = Shop::without_record();
    for args in
        [&["knowledge", "list"][..], &["review"], &["log"], &["remember", RETRY, "--at", "."]]
    {
        assert_has(&shop.fails(args, 1, "no_record"), "tenet init");
    }
    assert_has(&shop.text(&["status"]), "none in this clone");
}

#[test]
fn the_loop_runs_before_the_first_commit() {
    let shop = Shop(TestRepo::empty());
    assert_eq!(shop.json(&["brief", TASK])["advice"], "abstain");
    shop.write("send.py", "def send(): pass\n");
    shop.json(&["init"]);
    shop.ratify(RETRY, "send.py::send", &[]);
    assert_eq!(shop.briefed(&[TASK]), [RETRY]);
}

#[test]
fn the_loop_runs_in_a_shallow_clone() {
    let shop = Shop::without_record();
    shop.commit("second");
    shop.git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", shop.root().display()),
        "../clone",
    ]);
    shop.git(&["-C", "../clone", "config", "user.email", "alice@example.com"]);
    let run = |args: &[&str]| shop.json(&[&["-C", "../clone"], args].concat());
    run(&["init"]);
    let entry = run(&["remember", RETRY, "--at", "src/mail/send.py::Mailer"]);
    run(&["review", "approve", entry["review"].as_str().unwrap()]);
    assert_eq!(column(&run(&["brief", TASK])["knowledge"], "text"), [RETRY]);
}

#[test]
fn without_a_git_identity_reads_work_and_writes_say_how_to_set_one() {
    let shop = Shop::without_record();
    shop.git(&["config", "--remove-section", "user"]);
    assert_has(&shop.fails(&["init"], 3, "no_identity"), "user.email");
    shop.git(&["config", "user.email", ""]);
    shop.fails(&["init"], 3, "no_identity");
    assert!(shop.json(&["status"])["email"].is_null());
    assert_eq!(shop.refs(), "");
}

#[test]
fn a_text_that_is_empty_too_long_or_not_utf8_is_refused() {
    let shop = Shop::new();
    let refs = shop.refs();
    let piped = |input: &[u8]| shop.tenet(&["remember", "-", "--at", ".", "--json"]).feed(input);
    assert_has(&piped(b"\xef\xbb\xbf \r\n").error(2, "bad_text"), "empty");
    assert_has(&piped(b"\xff\xfeh\0i\0").error(2, "bad_text"), "UTF-16");
    assert_has(&piped(b"cr\xe8me").error(2, "bad_text"), "not UTF-8");
    assert_has(&piped(&[b'x'; 4001]).error(2, "too_large"), "the limit is 4000");
    piped(&vec![b'x'; 3 << 20]).error(2, "too_large");
    shop.fails(&["brief", ""], 2, "bad_text");
    assert_eq!(shop.refs(), refs);
    piped(&[b'x'; 4000]).json();
}

#[test]
fn a_file_with_a_syntax_error_gives_what_was_understood() {
    let shop = Shop::without_record();
    shop.write("draft.py", "def whole(): pass\n\ndef half(:\n");
    let brief = shop.text(&["brief", "whole"]);
    assert_has(&brief, "draft.py:1  function whole");
    assert_has(&brief, "- draft.py is only partly understood: syntax error at line 3.");
}

#[test]
fn a_damaged_or_unwritable_cache_gives_the_same_brief() {
    let shop = Shop::new();
    shop.ratify(RETRY, "src/mail", &[]);
    let expected = shop.text(&["brief", TASK]);
    let mut pending = vec![shop.root().join(".git/tenet")];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            fs::write(path, "rubbish").unwrap();
        }
    }
    assert_eq!(shop.text(&["brief", TASK]), expected);

    // Nobody can make a folder under a file, not even the root user, whom permissions do not stop.
    let done =
        shop.tenet(&["brief", TASK]).env("TENET_CACHE_DIR", shop.root().join("db/up.sql/x")).run();
    assert_eq!(done.text(), expected);
    assert_has(&done.stderr, "warning: the index could not be saved");
}

#[test]
fn control_codes_are_kept_and_never_printed() {
    const TRICKY: &str = "wipe\u{1b}[2J\u{9b}1m\u{202e}\u{7}\rover";
    let shop = Shop::new();
    let path = format!("{TRICKY}.py");
    shop.write(&path, format!("def wipe():\n    return 1  # {}\n", TRICKY.replace('\r', "")));
    let id = shop.ratify(TRICKY, &path, &["--because", TRICKY]);
    assert_eq!(shop.entries("text"), [TRICKY.replace('\r', "\n")]);
    for args in [
        &["brief", "wipe"][..],
        &["find", "wipe"],
        &["show", "wipe"],
        &["show", TRICKY],
        &["knowledge", "show", &id],
        &["review", "list", "--all"],
        &["log"],
        &["remember", "x", "--at", TRICKY],
        &[TRICKY],
    ] {
        for done in [shop.tenet(args).run(), shop.tenet(args).ask()] {
            let printed = done.stdout + &done.stderr;
            assert_has(&printed, "wipe");
            assert!(
                !printed.contains(|c: char| c == '\u{202e}' || c.is_control() && c != '\n'),
                "{printed:?}"
            );
        }
    }
}
