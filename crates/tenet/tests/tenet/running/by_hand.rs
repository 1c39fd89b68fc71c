//! `tenet rollback`, and a revision that a person chooses.

use super::{SCRIPTED, until};
use crate::shop::{Shop, assert_has, column};
use crate::team::Team;

/// With these changes deployed and kept.
fn with<const N: usize>(changes: [(&str, &str); N]) -> (Shop, [String; N]) {
    let shop = Shop::deploying(SCRIPTED);
    shop.json(&["deploy", "main"]);
    let reviews = changes.map(|(path, text)| shop.lands(path, text));
    shop.json(&["deploy"]);
    (shop, reviews)
}

#[test]
fn the_last_change_goes_back_by_the_rollback_command_once() {
    let (shop, [change]) = with([("site", "two")]);
    for _ in 0..2 {
        shop.json(&["rollback", &change, "--why", "It doubled the alerts"]);
        assert_eq!(shop.beside("calls"), "deploy one\ndeploy two\nrollback one");
    }
    assert_eq!(
        (shop.state(&change), shop.git(&["show", "HEAD:site"])),
        ("failed".into(), "one".into())
    );
    assert!(
        matches!(&shop.concerns()[..], [only] if only.contains("by hand: It doubled the alerts"))
    );
    assert_eq!(shop.text(&["deploy"]), "Nothing is due.\n");
}

#[test]
fn an_older_change_goes_by_a_deploy_of_its_revert_which_keeps_the_later_one() {
    let (shop, [old, later]) = with([("site", "two"), ("other", "x")]);
    assert_eq!(column(&shop.json(&["rollback", &old])["deploys"], "revision"), [shop.head()]);
    assert_eq!((shop.beside("running"), shop.state(&later)), ("one".into(), "done".into()));
    shop.fails(&["rollback", &shop.change(&[("site", "open\n")])], 1, "refused");
}

#[test]
fn a_revert_that_conflicts_waits_for_a_person_and_nothing_ships_meanwhile() {
    let (shop, [old, _]) = with([("site", "two"), ("site", "three")]);
    assert_has(&shop.asked(&["rollback", &old]).error(1, "conflict"), "conflict in site");
    shop.lands("site", "four");
    shop.asked(&["deploy"]).error(1, "conflict");
    for screen in ["fleet", "board"] {
        assert_has(&shop.text(&[screen]), "is yet to be reverted on main");
        assert_has(&shop.text(&[screen]), "`production` still runs task");
    }
    assert_eq!(shop.beside("running"), "three");
    shop.json(&["deploy", "main", "--force"]);
    shop.lands("site", "five");
    shop.json(&["deploy"]);
    assert_eq!(shop.beside("running"), "five");
}

#[test]
fn a_revert_that_a_person_made_can_be_deployed_by_name() {
    let (shop, [old, _]) = with([("site", "two"), ("site", "three")]);
    let commit = shop.git(&["rev-parse", "HEAD~"]);
    shop.asked(&["rollback", &old]).error(1, "conflict");
    shop.git(&["revert", "--no-edit", "-X", "theirs", &commit]);
    shop.json(&["deploy", "main"]);
    assert_eq!(shop.beside("running"), "one");
}

#[test]
fn a_deploy_that_was_cut_off_is_ended_by_a_rollback_or_a_bare_deploy_though_it_is_manual() {
    for is_a_rollback in [true, false] {
        let shop = Shop::deploying(&format!("{SCRIPTED}manual = true"));
        shop.json(&["deploy", "main"]);
        let change = shop.lands("site", "two");
        shop.json(&["deploy", "main"]);
        shop.hook("echo x > @/there; sleep 600");
        let mut driver = shop.daemon("deploy", &["deploy", "main"]);
        until("the command", || shop.beside("there") == "x");
        driver.kill();
        shop.hook("");
        shop.asked(&if is_a_rollback { vec!["rollback", &change] } else { vec!["deploy"] });
        let end = if is_a_rollback { ("kept", "one") } else { ("rolled-back", "two") };
        assert_eq!((&*shop.phase(), &*shop.beside("running")), end);
    }
}

#[test]
fn what_still_runs_is_in_the_inbox_and_a_clone_that_cannot_tell_says_so() {
    let team = Team::deploying(SCRIPTED);
    let (alice, bob) = (&team.alice, team.seat("bob"));
    alice.json(&["deploy", "main"]);
    let [old, _] = ["two", "three"].map(|it| alice.lands("site", it));
    alice.json(&["deploy"]);
    alice.asked(&["rollback", &old]).error(1, "conflict");
    assert_has(alice.serve(&[]).get("/").ok(), "still runs task");
    bob.sync();
    assert_has(&bob.asked(&["board"]).stderr, "may still run");
}

#[test]
fn a_branch_that_takes_no_push_gets_the_revert_to_merge() {
    let team = Team::deploying(SCRIPTED);
    let alice = &team.alice;
    alice.json(&["deploy", "main"]);
    alice.lands("site", "bad");
    team.refuse("refs/heads/main");
    assert_has(
        &alice.asked(&["deploy"]).error(1, "rolled_back"),
        "the revert is there as `tenet-revert/",
    );
    let revert = team.git(&["for-each-ref", "--format=%(objectname)", "refs/heads/tenet-revert"]);
    team.git(&["update-ref", "refs/heads/main", &revert]);
    assert_eq!(alice.json(&["deploy"])["recalls"][0]["revert"], revert);
}

#[test]
fn a_window_that_a_leader_is_watching_is_cut_short() {
    let team = Team::deploying(&SCRIPTED.replace("window_seconds = 1", "window_seconds = 600"));
    let (alice, server) = (&team.alice, team.member("server"));
    for (shop, text) in [(&server, "two"), (alice, "three")] {
        let (change, mut leader) = (alice.lands("site", text), shop.leader(&[]));
        until("the window", || alice.sync().is_object() && alice.phase() == "observing");
        alice.json(&["rollback", &change]);
        assert_eq!((alice.phase(), alice.beside("running")), ("rolled-back".into(), "one".into()));
        leader.stop();
        assert_eq!(alice.phase(), "rolled-back");
    }
}

#[test]
fn an_older_revision_that_a_person_chose_stays() {
    let (shop, _) = with([("site", "two")]);
    shop.json(&["deploy", "HEAD~"]);
    assert_has(&shop.asked(&["deploy"]).error(1, "refused"), "which a person chose");
    assert_eq!(shop.beside("running"), "one");
}

#[test]
fn among_several_changes_none_is_blamed_until_a_person_names_one() {
    let (shop, _) = with([]);
    let [bad, fine] = [("site", "bad"), ("other", "x")].map(|it| shop.lands(it.0, it.1));
    shop.asked(&["deploy", "main"]).error(1, "rolled_back");
    assert_eq!([&bad, &fine].map(|it| shop.state(it)), ["done", "done"]);
    shop.json(&["rollback", &bad]);
    shop.json(&["deploy"]);
    assert_eq!(shop.fleet()["runs"], shop.head());
}

#[test]
fn a_deploy_of_a_change_among_other_commits_does_not_blame_it() {
    let (shop, _) = with([]);
    shop.write("site", "bad\n");
    shop.commit("Slip");
    let change = shop.lands("other", "x");
    shop.asked(&["deploy", "main"]).error(1, "rolled_back");
    assert_eq!(shop.state(&change), "done");
}

#[test]
fn a_rollback_brings_back_no_change_that_was_rolled_back_before() {
    let (shop, [first, _]) = with([("site", "two"), ("other", "x")]);
    let last = shop.lands("third", "x");
    shop.json(&["rollback", &first]);
    shop.json(&["rollback", &last]);
    assert_eq!(
        (shop.beside("running"), shop.fleet()["runs"].clone()),
        ("one".into(), shop.head().into())
    );
}

#[test]
fn a_revert_that_was_reverted_does_not_count() {
    let (shop, [change]) = with([("site", "two")]);
    (0..2).for_each(|_| drop(shop.git(&["revert", "--no-edit", "HEAD"])));
    shop.json(&["rollback", &change]);
    assert_eq!(shop.git(&["show", "HEAD:site"]), "one");
}

#[test]
fn a_change_that_is_rolled_back_while_its_command_runs_is_not_kept() {
    let team = Team::deploying(SCRIPTED);
    let (alice, bob) = (&team.alice, team.seat("bob"));
    alice.json(&["deploy", "main"]);
    alice.hook("[ $1 != deploy ] || until [ -e @/go ]; do sleep 0.05; done");
    let (change, deploy) = (alice.lands("site", "two"), alice.daemon("deploy", &["deploy"]));
    until("the command", || alice.beside("calls").ends_with("two"));
    assert_has(
        &bob.asked(&["rollback", &change]).error(1, "deploying"),
        "once its command has ended",
    );
    alice.save("go", "");
    deploy.says("was rolled back");
    assert_eq!(alice.beside("calls"), "deploy one\ndeploy two\nrollback one");
}

#[test]
fn a_commit_that_other_clones_cannot_fetch_is_refused() {
    let team = Team::deploying(SCRIPTED);
    team.alice.write("site", "mine\n");
    team.alice.commit("Mine");
    assert_has(&team.alice.fails(&["deploy", "HEAD"], 2, "unknown_commit"), "Push it");
}
