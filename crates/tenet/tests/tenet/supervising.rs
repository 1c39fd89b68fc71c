//! `work loop`, with real processes and signals.

use std::fs;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use crate::modelling::until;
use crate::shop::{Done, Run, Shop, assert_has, field};

/// Three commands side by side, of which each leaves its process id and waits for the file `go`.
fn three_that_wait(effect: &str) -> (Shop, String) {
    let shop = Shop::new();
    let command = format!(
        "cd {}; echo $$ >> pids; until [ -e go ]; do sleep 0.05; done",
        shop.scratch().display()
    );
    let members = ["x", "y", "z"]
        .map(|key| format!("{key} = {{ command = \"{command}\", effect = \"{effect}\" }}\n"));
    shop.write(
        "tenet.toml",
        format!(
            "[[workflow]]\nname = \"wait\"\nversion = 1\n[[workflow.step]]\n{}",
            members.concat()
        ),
    );
    shop.commit("Define it");
    let root = shop.start(&["wait"]);
    (shop, root)
}

fn pids(shop: &Shop) -> Vec<Pid> {
    let text = fs::read_to_string(shop.scratch().join("pids")).unwrap_or_default();
    text.lines().filter_map(|line| Pid::from_raw(line.parse().ok()?)).collect()
}

/// With two commands running.
fn two_at_once(shop: &Shop, grace: &str) -> Child {
    let mut command = shop.tenet(&["--json", "work", "loop", "--parallel", "2", "--grace", grace]);
    let child =
        command.stderr(fs::File::create(shop.scratch().join("news")).unwrap()).spawn().unwrap();
    until(|| pids(shop).len() == 2);
    child
}

fn signal(shop: &Shop, child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
    until(|| fs::read_to_string(shop.scratch().join("news")).unwrap().contains("Stopping"));
}

fn attempts(shop: &Shop, root: &str) -> String {
    ["x", "y", "z"].map(|key| shop.member(root, key)["attempts"].to_string()).concat()
}

#[test]
fn a_signal_drains_the_loop() {
    let (shop, root) = three_that_wait("uncertain");
    let child = two_at_once(&shop, "600");
    signal(&shop, &child, Signal::TERM);
    fs::write(shop.scratch().join("go"), "").unwrap();
    Done::from(child.wait_with_output().unwrap()).json();
    assert_eq!(attempts(&shop, &root), r#"["submitted"]["submitted"][]"#);
}

#[test]
fn the_end_of_the_grace_or_a_second_signal_stops_what_runs_and_leaves_no_process() {
    for (effect, grace, status) in [("free", "0", "released"), ("uncertain", "600", "unknown")] {
        let (shop, root) = three_that_wait(effect);
        let child = two_at_once(&shop, grace);
        signal(&shop, &child, Signal::INT);
        if grace != "0" {
            signal(&shop, &child, Signal::INT);
        }
        Done::from(child.wait_with_output().unwrap()).json();
        assert_eq!(attempts(&shop, &root), format!(r#"["{status}"]["{status}"][]"#));
        assert!(pids(&shop).into_iter().all(|pid| test_kill_process(pid).is_err()));
    }
}

#[test]
fn a_command_that_fails_is_retried_as_numbered_attempts_with_its_output_kept() {
    let shop = Shop::with_settings(
        "[[workflow]]\nname = \"t\"\nversion = 1\n[[workflow.step]]\nt = { command = \"echo No. $TENET_LEASE; exit 3\", effect = \"free\", attempts = 2 }",
    );
    let root = shop.start(&["t"]);
    assert_has(&shop.work(&[]).stderr, "the command exited with 3");
    let task = field(&shop.member(&root, "t"), "id");
    assert_eq!(
        (shop.statuses(&task), field(&shop.tree(&root), "state")),
        (vec!["failed".to_owned(); 2], "failed".into())
    );
    assert_has(&shop.text(&["task", "show", &task]), "> No. 2");
}

#[test]
fn an_uncertain_program_that_succeeded_is_not_run_again_when_its_answer_is_refused() {
    let shop = Shop::new();
    let (task, log) = (shop.task("Why?", &["--judgment"]), shop.scratch().join("log"));
    let script = format!("echo ran >> {}", log.display());
    shop.work(&["--effect", "uncertain", "--", "sh", "-c", &script]).json();
    assert_eq!(shop.statuses(&task), ["unknown"]);
    assert_eq!(fs::read_to_string(log).unwrap(), "ran\n");
}

#[test]
fn a_repeated_request_does_not_run_an_uncertain_program_again() {
    let shop = Shop::new();
    let (task, log) = (shop.task("Why?", &["--judgment"]), shop.scratch().join("log"));
    let script = format!("echo ran >> {}; sleep 600", log.display());
    let run = ["--json", "work", "run", "--once", "--request", "k", "--effect", "uncertain"];
    let args = [&run[..], &["--timeout", "5", "--", "sh", "-c", &script]].concat();
    let mut first = shop.tenet(&args).spawn().unwrap();
    until(|| fs::read_to_string(&log).is_ok_and(|it| !it.is_empty()));
    first.kill().unwrap();
    first.wait().unwrap();
    assert_has(&shop.tenet(&args).run().error(1, "interrupted"), "an earlier try");
    assert_eq!(shop.statuses(&task), ["unknown"]);
    assert_eq!(fs::read_to_string(log).unwrap(), "ran\n");
}

#[test]
fn a_program_that_always_fails_does_not_use_up_every_task() {
    let shop = Shop::new();
    let tasks = ["One", "Two"].map(|text| shop.task(text, &[]));
    shop.work(&["--", "false"]).error(1, "worker_failed");
    assert_eq!(tasks.map(|task| shop.statuses(&task).len()), [3, 0]);
}

#[test]
fn a_task_on_a_branch_that_this_clone_lacks_is_passed_over() {
    let shop = Shop::new();
    shop.git(&["branch", "other"]);
    let tasks = [&["--branch", "other"][..], &[]]
        .map(|branch| shop.task("Why?", &[&["--judgment"], branch].concat()));
    shop.git(&["branch", "-D", "other"]);
    let looped = shop.work(&["--", "sh", "-c", "touch left; echo So"]).json();
    assert_has(&looped["passed_over"].to_string(), "other");
    assert_eq!(tasks.map(|task| shop.state(&task)), ["ready", "done"]);
}

const ONCE: &str =
    "[[workflow]]\nname = \"t\"\nversion = 1\n[[workflow.step]]\nt = { command = \"true\" }";

#[test]
fn an_attempt_that_could_not_be_set_up_is_made_up_for() {
    let shop = Shop::with_settings(ONCE);
    let (root, obstacle) = (shop.start(&["t"]), shop.root().join(".git/worktrees"));
    fs::write(&obstacle, "").unwrap();
    shop.work(&[]).error(3, "git");
    fs::remove_file(obstacle).unwrap();
    shop.work(&[]).json();
    assert_eq!(shop.statuses(&field(&shop.member(&root, "t"), "id")), ["unstarted", "submitted"]);
}

#[test]
fn a_command_runs_only_on_the_terms_that_its_branch_gives_it() {
    let shop = Shop::with_settings(&ONCE.replace(" }", ", effect = \"free\" }"));
    let root = shop.start(&["t"]);
    shop.write("tenet.toml", ONCE);
    shop.git(&["commit", "-qa", "--amend", "--no-edit"]);
    assert_has(&shop.work(&[]).json()["passed_over"].to_string(), "which defines it");
    assert_eq!(shop.member(&root, "t")["state"], "ready");
}
