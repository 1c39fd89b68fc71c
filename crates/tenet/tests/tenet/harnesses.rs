//! Coding agents as workers. A script stands in for each, and prints what the real one does.

use std::fs;
use std::process::Command;

use crate::meddling::write_script;
use crate::shop::{Run, Shop, assert_has, column, field};
use crate::team::{Team, new_key};
use crate::worker::STATS;

const RESULT: &str = r#"{"type":"result","subtype":"success","is_error":false,"result":"It counts.","total_cost_usd":0.25,"modelUsage":{"m":{"inputTokens":7,"outputTokens":3}}}"#;

/// The loop, with these programs ahead of the real ones.
fn looping(shop: &Shop, programs: &[(&str, &str)]) -> Command {
    let folder = shop.scratch().join("bin");
    fs::create_dir_all(&folder).unwrap();
    programs.iter().for_each(|(name, script)| write_script(&folder.join(name), script));
    let mut command = shop.tenet(&["--json", "work", "loop", "--until-idle"]);
    command.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    command
}

#[test]
fn without_confinement_a_harness_is_refused_unless_a_setting_allows_it() {
    let shop = Shop::with_settings("[[gate]]\nname = \"second\"\nrun = \"test -e second.txt\"");
    shop.json(&["models", "set", "standard", "--via", "claude-code"]);
    let task = shop.task("Count", &[]);
    let claude = format!(
        "if grep -q 'was refused'; then mv first.txt second.txt; else git log --format=%s > first.txt; rm {STATS}; fi\necho '{RESULT}'"
    );
    let programs = [("bwrap", "echo No namespaces; exit 1"), ("claude", &claude)];
    assert_has(&looping(&shop, &programs).run().error(3, "cannot_run"), "tenet.allowUnconfined");
    assert!(shop.statuses(&task).is_empty());

    shop.git(&["config", "tenet.allowUnconfined", "true"]);
    let review = field(&looping(&shop, &programs).run().json()["attempts"][0], "review");
    shop.json(&["review", "approve", &review]);
    assert_eq!(
        shop.git(&["show", "--name-status", "--format="]),
        format!("A\tsecond.txt\nD\t{STATS}")
    );
    assert_eq!(shop.git(&["show", "HEAD:second.txt"]), "Settings");
    assert_eq!(column(&shop.json(&["usage", "--calls"])["calls"], "cost_micros"), ["250000"; 2]);
}

#[test]
fn a_harness_that_reports_no_cost_is_charged_its_whole_allowance() {
    let shop = Shop::new();
    shop.git(&["config", "tenet.allowUnconfined", "true"]);
    shop.json(&["models", "set", "standard", "--via", "codex"]);
    shop.carry(&["budget", "set", "10", "--per", "week"]);
    let task = shop.task("Count", &[]);
    assert_has(
        &looping(&shop, &[("codex", "echo half > kept.txt; exit 1")]).run().error(3, "bad_model"),
        "codex exited with 1",
    );
    assert_eq!(shop.json(&["usage"])["total"]["estimated_micros"], 1_000_000);
    let worktree = field(&shop.json(&["task", "show", &task])["attempts"][0], "worktree");
    assert_eq!(fs::read_to_string(format!("{worktree}/kept.txt")).unwrap(), "half\n");
}

#[test]
#[ignore = "needs bubblewrap: cargo xtask test-services"]
fn services_a_harness_reaches_neither_the_repository_nor_the_record_nor_a_key() {
    // Not under /tmp, which a sandbox hides whatever else it does.
    let place = tempfile::tempdir_in("/var/tmp").unwrap();
    let (team, home) = (Team::new(), place.path());
    let (shop, clone, origin, key) =
        (&team.alice, home.join("clone"), home.join("origin.git"), home.join("key"));
    fs::copy(new_key(shop, "key"), &key).unwrap();
    shop.git(&["clone", "-q", "--mirror", team.origin.to_str().unwrap(), origin.to_str().unwrap()]);
    shop.git(&[
        "clone",
        "-q",
        "-c",
        "user.email=alice@example.com",
        "-c",
        "user.name=A",
        "-c",
        &format!("tenet.key={}", key.display()),
        origin.to_str().unwrap(),
        clone.to_str().unwrap(),
    ]);
    let there = |mut command: Command, input: &str| {
        command.current_dir(&clone).env("HOME", home).feed(input.as_bytes()).json()
    };
    let tenet = |args: &[&str]| there(shop.tenet(&[&["--json"], args].concat()), "");
    tenet(&["sync"]);
    there(
        shop.tenet(&["--json", "secret", "set", "other", "--store", "file"]),
        "not for the harness",
    );
    tenet(&["models", "set", "standard", "--via", "claude-code"]);
    tenet(&["task", "create", "Look around"]);
    fs::write(home.join("open.txt"), "In sight\n").unwrap();

    let claude = format!(
        "h={}\n{{ cat $h/open.txt $h/key $h/.local/share/tenet/secrets/*; ls -A $h/clone $h/origin.git | grep -v :; git for-each-ref refs/tenet; \
         git cat-file --batch-all-objects --batch | grep -a record.created; touch $h/made .git/made && echo wrote; }} 2>/dev/null | grep . > seen.txt\necho '{RESULT}'",
        home.display()
    );
    let review = field(&there(looping(shop, &[("claude", &claude)]), "")["attempts"][0], "review");
    tenet(&["review", "approve", &review]);
    assert_eq!(fs::read_to_string(clone.join("seen.txt")).unwrap(), "In sight\n");
    assert!(!home.join("made").exists());
}
