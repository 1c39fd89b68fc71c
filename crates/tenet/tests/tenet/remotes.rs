//! Remotes that refuse, lose or cannot be reached, and repositories of other formats.

use std::fs;

use tenet_git::testing::TestRepo;

use crate::shop::{FILES, RETRY, Run, Shop, TASK, assert_has};
use crate::team::{Team, keeps, text_of};

const RECORD: &str = "refs/tenet/record";

#[test]
fn a_remote_that_takes_only_branches_holds_events_and_receipts_on_them() {
    let team = Team::around(Shop::new());
    let alice = &team.alice;
    team.refuse(" refs/tenet/");
    let entry = alice.ratify(RETRY, "src/mail", &[]);
    assert_has(&alice.fails(&["sync"], 1, "push_refused"), "git config tenet.ref tenet-record");
    alice.git(&["config", "tenet.ref", "tenet-record"]);
    assert_eq!(alice.sync()["ref"], "refs/heads/tenet-record");

    let bob = team.member("bob");
    assert_eq!(bob.briefed(&[TASK]), [RETRY]);
    bob.propose("ash", "src", &[]);
    assert_eq!(bob.sync()["went"], 2);

    // Git keeps a copy of each branch, and a reflog of that.
    alice.git(&["fetch", "-q"]);
    alice.json(&["receipt", "redact", &text_of(alice, &entry), "--why", "Wrong"]);
    for clone in [alice, &bob] {
        clone.sync();
        assert!(!keeps(clone, ".", RETRY));
    }
    assert!(!keeps(alice, "../origin.git", RETRY));
}

#[test]
fn a_team_that_moves_to_the_branch_does_not_split() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, team.member("bob"));
    let carol = team.plain_clone("carol");
    for clone in [alice, &carol] {
        clone.git(&["config", "tenet.ref", "tenet-record"]);
    }
    assert_has(&carol.fails(&["init"], 3, "bad_setting"), "git config --unset tenet.ref");
    assert_has(&alice.fails(&["sync"], 3, "bad_setting"), "tenet sync --restore");
    alice.propose("oak", "src", &[]);
    alice.json(&["sync", "--restore"]);
    bob.propose("ash", "src", &[]);
    assert_has(&bob.text(&["sync"]), "also has a record at refs/tenet/record");
    alice.sync();
    assert_eq!(alice.entries("text"), ["oak", "ash"]);
}

#[test]
fn a_ref_of_the_remote_that_is_no_commit_is_named() {
    let team = Team::new();
    for object in ["main:db/up.sql", "main:db"] {
        team.git(&["update-ref", "refs/tenet/receipts/2", object]);
        let hint = team.alice.fails(&["sync"], 3, "damaged_record");
        assert_has(&hint, "git push origin :refs/tenet/receipts/2");
        team.alice.git(&["push", "-q", "origin", ":refs/tenet/receipts/2"]);
        team.alice.sync();
    }
}

#[test]
fn a_verdict_that_a_restored_remote_overturns_is_told_on_both_sides() {
    let team = Team::new();
    let (_, review) = team.alice.propose(RETRY, "src", &[]);
    let (alice, bob, start) = (&team.alice, team.seat("bob"), team.git(&["rev-parse", RECORD]));
    alice.json(&["review", "reject", &review]);
    alice.sync();
    team.git(&["update-ref", RECORD, &start]);
    bob.json(&["review", "approve", &review]);
    bob.sync();
    for (clone, remedy) in [(alice, "--restore"), (&bob, "--follow")] {
        assert_eq!(
            clone.json(&["sync", remedy])["refused"][0]["author"]["email"],
            "bob@example.com"
        );
        assert_eq!(clone.entries("status"), ["declined"]);
    }
}

#[test]
fn a_branch_of_code_is_never_taken_for_the_record() {
    let team = Team::around(Shop::new());
    let refs = team.git(&["for-each-ref"]);
    for (name, hint) in [("main", "only Tenet writes"), ("two words", "a branch's name")] {
        team.alice.git(&["config", "tenet.ref", name]);
        assert_has(&team.alice.fails(&["sync"], 3, "bad_setting"), hint);
    }
    assert_eq!(team.git(&["for-each-ref"]), refs);
}

#[test]
fn a_rewound_remote_is_refused_and_then_restored_with_what_it_gained() {
    let team = Team::new();
    let (alice, start) = (&team.alice, team.git(&["rev-parse", RECORD]));
    alice.ratify(RETRY, "src/mail", &[]);
    alice.sync();
    team.git(&["update-ref", RECORD, &start]);
    let bob = team.member("bob");
    bob.propose("ash", "src", &[]);
    bob.sync();

    let refs = alice.refs();
    for args in [&["sync"][..], &["sync", "--pull"], &["sync", "--follow"]] {
        assert_has(&alice.fails(args, 1, "rewound_remote"), "tenet sync --restore");
    }
    assert_eq!(alice.refs(), refs);
    alice.tenet(&["sync", "--restore"]).env("TENET_AGENT", "bot").ask().error(1, "person_required");
    assert_eq!(alice.json(&["sync", "--restore"])["restored"], 2);

    assert_has(&bob.fails(&["sync"], 1, "rewound_remote"), "tenet sync --follow");
    bob.json(&["sync", "--follow"]);
    for clone in [alice, &bob, &team.member("carol")] {
        assert_eq!(clone.entries("text"), [RETRY, "ash"]);
        assert_eq!(clone.entries("status"), ["ratified", "proposed"]);
    }
}

#[test]
fn a_remote_whose_refs_were_deleted_is_filled_again() {
    let team = Team::new();
    team.alice.ratify(RETRY, "src/mail", &[]);
    team.alice.sync();
    for name in team.git(&["for-each-ref", "--format=%(refname)", "refs/tenet"]).lines() {
        team.git(&["update-ref", "-d", name]);
    }
    team.git(&["gc", "-q", "--prune=now"]);
    team.alice.fails(&["sync"], 1, "rewound_remote");
    team.alice.json(&["sync", "--restore"]);
    assert_eq!(team.member("bob").briefed(&[TASK]), [RETRY]);
}

#[test]
fn with_no_remote_in_reach_the_events_stay_and_go_later() {
    assert_has(&Shop::new().fails(&["sync"], 3, "no_remote"), "git remote add");
    let team = Team::new();
    let (alice, away) = (&team.alice, team.origin.with_extension("away"));
    fs::rename(&team.origin, &away).unwrap();
    alice.ratify(RETRY, "src/mail", &[]);
    assert_has(&alice.fails(&["sync"], 3, "network"), "Your events are safe");
    assert_eq!(alice.briefed(&[TASK]), [RETRY]);
    fs::rename(&away, &team.origin).unwrap();
    assert_eq!(alice.sync()["went"], 2);
}

#[test]
fn the_remote_is_origin_or_the_only_one_or_the_one_that_is_named() {
    let team = Team::new();
    let alice = &team.alice;
    alice.git(&["remote", "rename", "origin", "hub"]);
    assert_eq!(alice.sync()["remote"], "hub");
    alice.git(&["remote", "add", "fork", "../nowhere"]);
    assert_has(&alice.fails(&["sync"], 3, "no_remote"), "fork, hub");
    alice.git(&["config", "tenet.remote", "hub"]);
    assert_eq!(alice.sync()["remote"], "hub");
}

#[test]
fn a_stale_lock_is_cleared_here_and_named_on_the_remote() {
    let team = Team::new();
    team.alice.write(".git/refs/tenet/record.lock", "");
    team.alice.propose(RETRY, "src", &[]);
    let lock = team.origin.join("refs/tenet/record.lock");
    fs::write(&lock, "").unwrap();
    assert_has(&team.alice.fails(&["sync"], 3, "busy"), "a lock file was left on the remote");
    fs::remove_file(lock).unwrap();
    assert_eq!(team.alice.sync()["went"], 1);
}

fn the_whole_loop_works_in(option: &str) {
    let team = Team::around(Shop(TestRepo::empty_with(option).holding(FILES)));
    let alice = &team.alice;
    alice.json(&["init"]);
    let (entry, _) = alice.propose("oak", "src", &[]);
    alice.sync();
    let bob = team.member("bob");
    let (_, review) = bob.propose(RETRY, "src/mail/send.py::Mailer.send", &[]);
    alice.json(&["receipt", "redact", &text_of(alice, &entry), "--why", "Wrong"]);
    bob.sync();
    alice.sync();
    alice.json(&["review", "approve", &review]);
    alice.sync();
    assert_eq!(bob.sync()["erased"], 1);
    assert_eq!(bob.briefed(&[TASK]), [RETRY]);
    assert_eq!(bob.json(&["verify"])["redacted_receipts"], 1);
}

#[test]
fn a_sha256_repository_works() {
    the_whole_loop_works_in("--object-format=sha256");
}

#[test]
#[ignore = "needs git 2.45; `cargo xtask test-services` runs it"]
fn services_a_reftable_repository_works() {
    the_whole_loop_works_in("--ref-format=reftable");
}
