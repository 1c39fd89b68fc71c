use std::fs;

use crate::meddling::{append, interrupted, write_script};
use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column};

#[test]
fn a_writer_decides_again_when_the_record_moves_under_it() {
    let shop = Shop::new();
    let (_, review) = shop.propose("oak", "src", &[]);
    let before = shop.git(&["rev-parse", "refs/tenet/record"]);
    shop.json(&["review", "reject", &review]);
    let fetch = format!(
        "git update-ref refs/tenet/record {}",
        shop.git(&["rev-parse", "refs/tenet/record"])
    );

    shop.git(&["update-ref", "refs/tenet/record", &before]);
    let mut approve = interrupted(&shop, &["review", "approve", &review], "update-ref", &fetch);
    approve.ask().error(1, "already_decided");
    shop.git(&["update-ref", "refs/tenet/record", &before]);
    interrupted(&shop, &["remember", "ash", "--at", "src"], "update-ref", &fetch).ask().json();
    assert_eq!(shop.entries("status"), ["declined", "proposed"]);
}

#[test]
fn a_writer_that_is_killed_at_any_step_needs_no_repair() {
    let shop = Shop::new();
    let steps = ["for-each-ref", "fast-import", "update-ref"];
    for step in steps {
        let args = ["remember", step, "--at", "src", "--request", step];
        assert_eq!(interrupted(&shop, &args, step, "kill -9 $PPID").run().exit, None);
        shop.json(&args);
    }
    assert_eq!(shop.entries("text"), steps);
    shop.git(&["fsck", "--strict"]);
}

#[test]
fn writers_at_once_lose_nothing() {
    let shop = Shop::new();
    let texts: Vec<_> = (10..26).map(|number| format!("limit {number}")).collect();
    let start = |text: &String| shop.tenet(&["remember", text, "--at", "src"]).spawn().unwrap();
    for writer in texts.iter().map(start).collect::<Vec<_>>() {
        assert!(writer.wait_with_output().unwrap().status.success());
    }
    let mut written = shop.entries("text");
    written.sort();
    assert_eq!(written, texts);
    shop.git(&["fsck", "--strict"]);
}

#[test]
fn the_record_outlives_the_cache_and_is_shared_by_work_trees() {
    let shop = Shop::new();
    shop.ratify(RETRY, "src/mail", &[]);
    fs::remove_dir_all(shop.root().join(".git/tenet")).unwrap();
    shop.git(&["gc", "-q", "--prune=now"]);
    shop.git(&["worktree", "add", "-q", "../other"]);
    assert_eq!(shop.briefed(&[TASK, "-C", "../other"]), [RETRY]);
}

#[test]
fn a_bad_event_is_shown_as_refused_and_the_team_goes_on() {
    let shop = Shop::new();
    append(&shop, "not an event\n");
    shop.ratify(RETRY, "src/mail", &[]);
    assert_eq!(shop.briefed(&[TASK]), [RETRY]);
    assert_has(&shop.text(&["status"]), "1 refused");
    assert_eq!(column(&shop.json(&["log", "--refused"])["events"], "status"), ["refused"]);
}

#[test]
fn a_newer_format_asks_for_an_upgrade_and_is_not_written_to() {
    let shop = Shop::new();
    append(&shop, "{\"event\":{\"format\":2}}\n");
    let refs = shop.refs();
    shop.fails(&["brief", TASK], 3, "upgrade");
    shop.fails(&["remember", RETRY, "--at", "."], 3, "upgrade");
    assert_eq!(shop.refs(), refs);
}

#[test]
fn a_damaged_record_is_neither_empty_nor_started_again() {
    let shop = Shop::new();
    shop.write(".git/refs/tenet/record", "");
    for args in [&["brief", TASK][..], &["status"], &["init"]] {
        shop.fails(args, 3, "damaged_record");
    }
}

#[test]
fn a_missing_text_is_said_to_be_missing_and_cannot_be_ratified() {
    let shop = Shop::new();
    shop.ratify(RETRY, "src/mail", &[]);
    let (_, review) = shop.propose("Unread", "src/mail", &[]);
    for name in shop.git(&["for-each-ref", "--format=%(refname)", "refs/tenet/receipts"]).lines() {
        shop.git(&["update-ref", "-d", name]);
    }
    assert_has(&shop.text(&["brief", TASK]), "- This clone lacks the text of 1 ratified entry.");
    assert_eq!(shop.entries("text"), ["null"; 2]);
    shop.fails(&["review", "approve", &review], 3, "missing_receipt");
}

#[test]
fn no_hook_of_the_repository_runs() {
    let shop = Shop::without_record();
    write_script(&shop.root().join(".git/hooks/reference-transaction"), "exit 1");
    assert_has(&shop.tenet(&["init"]).run().text(), "Started record");
}
