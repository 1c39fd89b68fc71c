//! An environment that commands deploy to.

use serde_json::Value;

use super::{SCRIPTED, until};
use crate::shop::{Run, Shop, assert_has, column};
use crate::team::Team;

fn started(settings: &str) -> Shop {
    let shop = Shop::deploying(settings);
    shop.json(&["deploy", "main"]);
    shop
}

#[test]
fn approved_changes_go_one_at_a_time_and_a_bad_one_is_taken_out_of_all() {
    let shop = started(SCRIPTED);
    let [good, bad, later] =
        [("site", "two"), ("site", "bad"), ("other", "x")].map(|it| shop.lands(it.0, it.1));
    let said = shop.asked(&["deploy"]).error(1, "rolled_back");
    assert_has(&said, "exited with 1: bad");
    assert_eq!(shop.beside("calls"), "deploy one\ndeploy two\ndeploy bad\nrollback two");
    assert_eq!([&good, &bad, &later].map(|it| shop.state(it)), ["done", "failed", "done"]);
    assert_eq!(shop.git(&["log", "-1", "--format=%s"]), "Revert \"Make a change\"");
    assert_eq!(shop.git(&["status", "--short"]), "");

    let concern = &shop.concerns()[0];
    assert_has(concern, "The change \"Make a change\" failed in production");
    let receipt = concern.rsplit(' ').next().unwrap().trim_end_matches(')');
    assert_has(&shop.text(&["receipt", "show", receipt]), "grep bad");

    // The later change ships with the revert, and never with the bad one.
    assert_has(&shop.fails(&["deploy", "HEAD~"], 1, "refused"), "which was rolled back");
    assert_eq!(column(&shop.json(&["deploy"])["deploys"], "revision"), [shop.head()]);
    assert_eq!(
        (shop.beside("running"), shop.fleet()["runs"].clone()),
        ("two".into(), shop.head().into())
    );
    assert_eq!(shop.text(&["deploy"]), "Nothing is due.\n");
}

#[test]
fn two_rollbacks_in_a_row_halve_the_grant_that_approved_them() {
    // A file that a command names would be the board's.
    let shop = started(&SCRIPTED.replace("site", "sit?"));
    shop.organize(
        "step = [{ do = 'open', position = 'ops', rank = 'supervisor', scopes = ['.'] },
          { do = 'fill', position = 'ops', holders = ['bob@example.com'] },
          { do = 'grant', position = 'ops', classes = ['code'], files = 8, lines = 80 }]",
    );
    for text in ["bad\n", "bad too\n"] {
        shop.by("bob", &["review", "approve", &shop.change(&[("site", text)])]).json();
        shop.asked(&["deploy"]).error(1, "rolled_back");
    }
    let positions = shop.json(&["org", "show"])["positions"].clone();
    assert_eq!(
        positions.as_array().unwrap().iter().find(|it| it["name"] == "ops").unwrap()["grant"]["lines"],
        40
    );
}

#[test]
fn the_first_deploy_of_a_change_goes_back_to_its_parent() {
    let shop = Shop::deploying(SCRIPTED);
    assert_eq!(shop.json(&["deploy"])["deploys"], serde_json::json!([]));
    let bad = shop.lands("site", "bad");
    shop.asked(&["deploy"]).error(1, "rolled_back");
    assert_eq!((shop.beside("running"), shop.state(&bad)), ("one".into(), "failed".into()));
}

#[test]
fn what_was_pushed_without_review_is_not_held_against_a_change() {
    let shop = started(SCRIPTED);
    shop.write("site", "bad\n");
    shop.commit("Slip");
    let change = shop.lands("other", "x");
    assert_has(&shop.asked(&["deploy"]).error(1, "rolled_back"), "No change is blamed");
    assert_eq!(
        (shop.state(&change), shop.fleet()["deploy"]["held"].clone()),
        ("done".into(), true.into())
    );
    shop.asked(&["deploy"]).error(1, "rolled_back");
    assert_eq!(shop.beside("calls"), "deploy one\ndeploy bad\nrollback one");
    assert_has(&shop.text(&["board"]), "was rolled back in `production`");
}

#[test]
fn a_command_that_hangs_is_ended_with_its_children_and_rolled_back() {
    let shop = started(&format!("{SCRIPTED}timeout_seconds = 2"));
    shop.hook("[ $1 != deploy ] || { sleep 600 & echo $! > @/child; wait; }");
    shop.lands("site", "two");
    assert_has(&shop.asked(&["deploy"]).error(1, "rolled_back"), "ran past its limit of 2 s");
    let state = || {
        std::fs::read_to_string(format!("/proc/{}/stat", shop.beside("child"))).unwrap_or_default()
    };
    until("the end of the child", || !state().contains(") S "));
    assert_eq!(shop.beside("running"), "one");
}

#[test]
fn a_rollback_that_fails_is_said_everywhere_and_stops_all_but_a_person() {
    let shop = started(SCRIPTED);
    shop.hook("[ $1 != rollback ] || { echo no route to host; exit 7; }");
    shop.lands("site", "bad");
    assert_has(
        &shop.asked(&["deploy"]).error(3, "rollback_failed"),
        "exited with 7: no route to host",
    );
    assert_eq!((shop.phase(), shop.fleet()["runs"].clone()), ("stuck".into(), Value::Null));
    for screen in [&["fleet"][..], &["board"]] {
        assert_has(&shop.text(screen), "THE ROLLBACK OF `production` FAILED");
    }
    assert_has(&shop.text(&[]), "1 environment waiting for a person");
    assert_has(&shop.concerns().concat(), "could not be rolled back in production");

    shop.lands("site", "three");
    let calls = shop.beside("calls");
    shop.asked(&["deploy"]).error(3, "rollback_failed");
    shop.leader(&[]).says("THE ROLLBACK OF");
    assert_eq!(shop.beside("calls"), calls);
    shop.json(&["deploy", "main"]);
    assert_eq!((shop.phase(), shop.beside("running")), ("kept".into(), "three".into()));
}

#[test]
fn a_fault_that_the_earlier_revision_has_too_costs_no_change() {
    let shop = started(SCRIPTED);
    shop.hook("[ $1 != probe ]");
    let changes = ["one", "two"].map(|name| shop.lands(name, "x"));
    assert_has(&shop.asked(&["deploy"]).error(3, "rollback_failed"), "not healthy either");
    assert_eq!(changes.map(|it| shop.state(&it)), ["done"; 2]);
}

#[test]
fn of_two_deploys_at_once_one_is_refused() {
    let team = Team::deploying(SCRIPTED);
    let (alice, bob) = (&team.alice, team.seat("bob"));
    alice.hook("[ $1 != deploy ] || until [ -e @/go ]; do sleep 0.05; done");
    let first = alice.tenet(&["deploy", "main"]).spawn().unwrap();
    until("the first deploy", || alice.beside("calls") == "deploy one");
    for shop in [alice, &bob] {
        shop.fails(&["deploy", "main"], 1, "deploying");
        assert_eq!(shop.fleet()["runs"], Value::Null);
    }
    alice.save("go", "");
    assert!(first.wait_with_output().unwrap().status.success());
    assert_eq!(alice.beside("calls"), "deploy one");
}

#[test]
fn after_a_kill_in_any_phase_the_record_is_true_and_the_next_run_ends_it() {
    for (text, during, phase, end, calls) in [
        ("two", "deploy", "deploying", "rolled-back", "deploy two\nrollback one"),
        ("two", "probe", "observing", "kept", "deploy two"),
        (
            "bad",
            "rollback",
            "rolling-back",
            "rolled-back",
            "deploy bad\nrollback one\nrollback one",
        ),
    ] {
        let shop = started(SCRIPTED);
        shop.hook(&format!("[ $1 != {during} ] || {{ echo x > @/there; sleep 600; }}"));
        let change = shop.lands("site", text);
        let (revision, mut driver) = (shop.head(), shop.daemon("deploy", &["deploy"]));
        until(during, || shop.beside("there") == "x");
        driver.kill();
        let runs = if phase == "observing" { revision.into() } else { Value::Null };
        assert_eq!((shop.phase(), shop.fleet()["runs"].clone()), (phase.into(), runs));

        shop.hook("");
        shop.asked(&["deploy"]);
        assert_eq!(
            (shop.phase(), shop.beside("calls")),
            (end.into(), format!("deploy one\n{calls}"))
        );
        assert_eq!(shop.state(&change), if text == "bad" { "failed" } else { "done" });
        shop.json(&["deploy"]);
        assert_eq!(shop.beside("running"), if text == "bad" { "one" } else { "two" });
    }
}

#[test]
fn a_deploy_that_is_interrupted_says_how_to_go_on() {
    let shop = started(SCRIPTED);
    shop.hook("echo x > @/there; sleep 600");
    let mut driver = shop.daemon("deploy", &["deploy", "main"]);
    until("the command", || shop.beside("there") == "x");
    assert!(!driver.terminate().success());
    assert_has(&driver.log(), "`tenet deploy` ends it");
}

#[test]
fn a_kill_after_the_revert_was_pushed_makes_no_second_one() {
    let team = Team::deploying(SCRIPTED);
    let (alice, hook) = (&team.alice, team.origin.join("hooks/post-receive"));
    alice.json(&["deploy", "main"]);
    alice.lands("site", "bad");
    crate::meddling::write_script(&hook, &alice.placed("if grep -q heads/main; then echo x > @/there; until [ -e @/go ]; do sleep 0.05; done; fi"));
    let mut driver = alice.daemon("deploy", &["deploy"]);
    until("the push", || alice.beside("there") == "x");
    driver.kill();
    alice.save("go", "");
    assert_eq!(alice.json(&["fleet"])["unreverted"].as_array().unwrap().len(), 1);
    assert_eq!(alice.json(&["deploy"])["recalls"][0]["revert"], team.git(&["rev-parse", "main"]));
    assert_eq!(team.git(&["log", "--format=%s", "main"]).matches("Revert").count(), 1);
}

#[test]
fn one_environment_gets_only_what_the_one_before_it_has_kept() {
    let second =
        "[[environment]]\nname = 'later'\nafter = 'production'\ndeploy = 'cat site >> @/later'";
    let shop = Shop::deploying(&format!("{SCRIPTED}{second}"));
    assert_has(&shop.fails(&["deploy", "main"], 2, "usage"), "production, later");
    ["production", "later"].iter().for_each(|it| drop(shop.json(&["deploy", "main", "--to", it])));
    ["two", "bad"].iter().for_each(|it| drop(shop.lands("site", it)));
    shop.asked(&["deploy"]).error(1, "rolled_back");
    assert_eq!(shop.beside("later"), "one\ntwo");
}

#[test]
fn a_command_is_told_its_revision_and_no_secret_and_only_the_board_runs_one() {
    let shop = Shop::deploying(
        "[[environment]]\nname = 'live'\ndeploy = 'env > @/env; git rev-parse HEAD > @/head'",
    );
    shop.agent(&["deploy", "main"]).ask().error(1, "person_required");
    shop.by("bob", &["deploy", "main"]).error(1, "not_board");
    shop.fails(&["deploy", "nothing"], 2, "unknown_commit");
    let mut deploy = shop.tenet(&["deploy", "main", "--request", "once"]);
    let first =
        deploy.env("OPENAI_API_KEY", "not-for-deploys").env("KUBECONFIG", "mine").ask().json();
    assert_has(&shop.beside("env"), &format!("TENET_REVISION={}", shop.head()));
    assert_has(&shop.beside("env"), "KUBECONFIG=mine");
    assert!(!shop.beside("env").contains("not-for-deploys"));
    assert_eq!(shop.beside("head"), shop.head());
    shop.save("env", "");
    assert_eq!(
        (shop.json(&["deploy", "main", "--request", "once"]), shop.beside("env")),
        (first, String::new())
    );
}

#[test]
fn a_short_outage_of_the_remote_loses_no_result() {
    let team = Team::deploying(SCRIPTED);
    let (alice, away) = (&team.alice, team.alice.scratch().join("away"));
    alice.hook("[ $1 != deploy ] || mv @/origin.git @/away");
    let deploy = alice.daemon("deploy", &["deploy", "main"]);
    until("the command's end", || alice.beside("running") == "one");
    std::thread::sleep(std::time::Duration::from_secs(2));
    std::fs::rename(away, &team.origin).unwrap();
    deploy.says("is kept");
    assert_eq!(alice.beside("calls"), "deploy one");
}

#[test]
fn a_copy_of_a_clone_does_not_take_its_deploy_over() {
    let team = Team::deploying(SCRIPTED);
    let alice = &team.alice;
    alice.hook("[ $1 != deploy ] || sleep 600");
    let (_first, copy) =
        (alice.daemon("deploy", &["deploy", "main"]), alice.scratch().join("copy"));
    until("the deploy", || alice.beside("calls") == "deploy one");
    std::process::Command::new("cp").arg("-a").arg(alice.root()).arg(&copy).status().unwrap();
    alice.tenet(&["deploy"]).current_dir(copy).ask().error(1, "deploying");
}
