//! Against the server that `cargo xtask test-services` starts.

use tenet_git::testing::TestRepo;

use crate::shop::{RETRY, Shop, TASK, assert_has};
use crate::team::{keeps, text_of};
use crate::trust::require_signatures;

/// Gitea makes a public repository at the first push to it. Each account's password is its name.
pub(crate) fn url(account: &str, repository: &str) -> String {
    let address = std::env::var("TENET_TEST_GITEA").expect("`cargo xtask test-services` sets it");
    format!("http://{account}:{account}@{address}/alice/{repository}.git")
}

fn publish(repository: &str) -> Shop {
    let alice = Shop::new();
    alice.git(&["remote", "add", "origin", &url("alice", repository)]);
    alice.git(&["push", "-q", "origin", "main"]);
    alice
}

fn two_clones_share_a_record(alice: &Shop, repository: &str) {
    let (stale, _) = alice.propose("The gate code is on the wall", "src", &[]);
    alice.sync();
    let second = Shop(TestRepo::clone_of(&url("alice", repository), "bob"));
    assert_has(&second.text(&["status"]), "the team has one");
    second.sync();
    let (_, review) = second.propose(RETRY, "src/mail", &[]);
    alice.json(&["receipt", "redact", &text_of(alice, &stale), "--why", "Private"]);
    second.sync();
    assert_eq!(alice.sync()["came"], 2);
    require_signatures(alice);
    alice.json(&["review", "approve", &review]);
    alice.sync();
    assert_eq!(second.sync()["erased"], 1);
    assert_eq!(second.briefed(&[TASK]), [RETRY]);
    assert_eq!(second.json(&["verify"])["trust"], "signed");

    second.git(&["clone", "-q", "--mirror", &url("alice", repository), "../mirror"]);
    assert!(keeps(&second, "../mirror", RETRY) && !keeps(&second, "../mirror", "gate code"));
}

#[test]
#[ignore = "needs Gitea; `cargo xtask test-services` runs it"]
fn services_two_clones_sync_through_gitea() {
    two_clones_share_a_record(&publish("refs"), "refs");
}

#[test]
#[ignore = "needs Gitea; `cargo xtask test-services` runs it"]
fn services_gitea_keeps_the_record_on_branches_too() {
    let alice = publish("branches");
    alice.git(&["config", "tenet.ref", "tenet-record"]);
    two_clones_share_a_record(&alice, "branches");
}

#[test]
#[ignore = "needs Gitea; `cargo xtask test-services` runs it"]
fn services_an_account_that_may_only_read_pulls_and_is_told_of_the_file() {
    publish("read-only").sync();
    let carol = Shop(TestRepo::clone_of(&url("carol", "read-only"), "carol"));
    carol.json(&["sync", "--pull"]);
    carol.propose(RETRY, "src", &[]);
    assert_has(&carol.fails(&["sync"], 1, "push_refused"), "tenet export proposals");
    assert_eq!(carol.entries("text"), [RETRY]);
}
