use crate::shop::{Done, Run, Shop, TASK, assert_has};

#[test]
fn json_goes_before_or_after_the_command_and_covers_usage_errors() {
    let shop = Shop::without_record();
    assert_eq!(shop.tenet(&["--json", "status"]).run().json(), shop.json(&["status"]));
    assert_has(&shop.fails(&["brief"], 2, "usage"), "<TASK>");
    assert_has(&shop.fails(&["breif"], 2, "usage"), "'brief'");
    assert_has(&shop.fails(&["find", "two", "words"], 2, "usage"), "quotes");
    shop.fails(&["analyze"], 2, "usage");
}

#[test]
fn an_error_goes_to_stderr_with_its_hint() {
    let done = Shop::without_record().tenet(&["log"]).run();
    let expected = "error: this clone has no record\nhint: If the team has one, `tenet sync` gets it. A person starts one with `tenet init`. A private note needs none.\n";
    assert_eq!((done.exit, done.stdout.as_str(), done.stderr.as_str()), (Some(1), "", expected));
}

#[test]
fn any_folder_gives_paths_from_the_root() {
    let shop = Shop::without_record();
    let expected = shop.text(&["brief", TASK]);
    assert_eq!(shop.text(&["-C", "src/billing", "brief", TASK]), expected);
    let piped =
        shop.tenet(&["brief", "-"]).current_dir(shop.root().join("db")).feed(TASK.as_bytes());
    assert_eq!(piped.text(), expected);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let shop = Shop::without_record();
    for args in [&["brief", TASK][..], &["completions", "bash"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let done = Done::from(shop.tenet(args).stdout(writer).output().unwrap());
        assert_eq!((done.exit, done.stderr.as_str()), (Some(0), ""));
    }
}

#[test]
fn completions_know_the_commands_and_need_no_repository() {
    let shop = Shop::without_record();
    for shell in ["bash", "zsh", "fish"] {
        let script = shop.tenet(&["completions", shell]).current_dir(shop.scratch()).run().text();
        assert_has(&script, "remember");
    }
}

#[test]
fn the_version_is_json_when_that_is_asked_for() {
    let version = Shop::without_record().tenet(&["--json", "--version"]).run().json();
    assert_eq!(version["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_text_may_start_with_a_dash_and_is_one_entry_however_it_was_saved() {
    let shop = Shop::new();
    for saved in
        ["- caf\u{e9}\n\tb", "- cafe\u{301}\n\tb", "- caf\u{e9}\r\tb", "- caf\u{e9} \t\n\tb"]
    {
        shop.propose(saved, ".", &[]);
    }
    assert_eq!(shop.entries("text"), ["- caf\u{e9}\n\tb"]);
    shop.fails(&["remember", "\u{200b}", "--at", "."], 2, "bad_text");
    assert_has(&shop.text(&["find", "- deliver"]), "function deliver");
}
