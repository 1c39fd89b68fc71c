use std::fs;
use std::path::Path;
use std::process::Command;

use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column};

/// Appends a batch with git alone, as another program would.
fn append(shop: &Shop, events: &str) {
    let checkout = shop.checkout();
    let git = |args: &[&str], input: &str| {
        String::from_utf8(checkout.run_with_input(args, input.as_bytes()).unwrap()).unwrap()
    };
    let blob = git(&["hash-object", "-w", "--stdin"], events);
    let tree = git(&["mktree"], &format!("100644 blob {}\tevents.jsonl\n", blob.trim()));
    let commit = shop.git(&["commit-tree", "-p", "refs/tenet/record", "-m", "append", tree.trim()]);
    shop.git(&["update-ref", "refs/tenet/record", &commit]);
}

/// Through a child, because a file that this process has had open for writing cannot be run while
/// another test's fork still holds it.
fn write_script(path: &Path, script: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#]);
    assert!(shell.arg(path).arg(script).status().unwrap().success());
}

/// The program, with a git that runs `script` before the first call whose arguments hold `call`.
fn interrupted(shop: &Shop, args: &[&str], call: &str, script: &str) -> Command {
    let (path, folder) = (std::env::var("PATH").unwrap(), shop.scratch().display());
    let once = format!("if mkdir '{folder}/once' 2>/dev/null; then {script}; fi");
    let git = format!("PATH='{path}'\ncase \"$*\" in *{call}*) {once};; esac\nexec git \"$@\"");
    write_script(&shop.scratch().join("git"), &git);
    fs::remove_dir(shop.scratch().join("once")).ok();
    let mut command = shop.tenet(args);
    command.env("PATH", format!("{folder}:{path}"));
    command
}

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
    let steps = ["cat-file", "fast-import", "update-ref"];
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
fn a_branch_of_code_is_never_taken_for_the_record() {
    let shop = Shop::without_record();
    let head = shop.git(&["rev-parse", "main"]);
    shop.git(&["config", "tenet.ref", "main"]);
    assert_has(&shop.fails(&["init"], 3, "damaged_record"), "tenet.ref");
    assert_eq!(shop.git(&["rev-parse", "main"]), head);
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
