//! Two records, with nothing between them but their git remotes.

use serde_json::Value;

use crate::shop::{Run, Shop, assert_has, column, field};
use crate::team::{Team, keeps};

const BUG: &str = "Your client retries a refund twice";

/// Has Alice ask for a connection, and Bob approve it.
pub(crate) fn connect(team: &Team, name: &str, other: &Team, classes: &str) {
    let review = ask(team, name, other, classes);
    team.alice.by("bob", &["review", "approve", &review]).json();
    team.alice.sync();
}

fn ask(team: &Team, name: &str, other: &Team, classes: &str) -> String {
    let (record, url) =
        (field(&other.alice.json(&["status"])["record"], "id"), other.origin.to_str().unwrap());
    team.alice.asks(&[
        "connect",
        name,
        url,
        "--record",
        &record,
        "--purpose",
        "Bugs",
        "--classes",
        classes,
    ])
}

pub(crate) fn with_two_on_the_board() -> Team {
    let team = Team::new();
    team.alice.carry(&["org", "seat", "board", "bob@example.com"]);
    team
}

fn pair(classes: [&str; 2]) -> (Team, Team) {
    let (shop, bank) = (with_two_on_the_board(), with_two_on_the_board());
    connect(&shop, "bank", &bank, classes[0]);
    connect(&bank, "shop", &shop, classes[1]);
    (shop, bank)
}

fn send(shop: &Shop, task: &str) -> Value {
    shop.json(&["handoff", "send", "bank", "--task", task])
}

#[test]
fn another_member_of_the_board_approves_a_connection() {
    let (shop, bank) = (with_two_on_the_board(), Team::new());
    let review = ask(&shop, "bank", &bank, "internal");
    assert_has(&shop.alice.fails(&["review", "approve", &review], 1, "refused"), "another holder");
    let task = shop.alice.task(BUG, &[]);
    shop.alice.fails(&["handoff", "send", "bank", "--task", &task], 2, "unknown_id");

    let record = field(&bank.alice.json(&["status"])["record"], "id");
    for url in ["ext::sh -c id", "https://bob:hunter2@example.com/x.git", "foo://x"] {
        let args =
            ["connect", "x", url, "--record", &record, "--purpose", "Bugs", "--classes", "public"];
        assert!(!shop.alice.fails(&args, 2, "usage").contains("hunter2"));
    }
}

#[test]
fn a_task_crosses_once_and_is_done_only_when_it_is_accepted() {
    let (shop, bank) = pair(["internal"; 2]);
    shop.alice.ratify("Only the shop knows this", "src", &[]);
    bank.alice.ratify("Only the bank knows this", "src", &[]);
    bank.alice.sync();
    let task = shop.alice.task(BUG, &[]);
    let id = field(&send(&shop.alice, &task), "id");
    let mailbox = bank.git(&["for-each-ref", "refs/tenet/mailbox"]);
    assert_eq!(send(&shop.member("bob"), &task)["written"], false);
    assert_eq!(bank.git(&["for-each-ref", "refs/tenet/mailbox"]), mailbox);
    assert_eq!(shop.alice.state(&task), "waiting");
    shop.alice.agent(&["work", "next"]).ask().error(1, "no_work");

    assert_eq!(column(&bank.alice.json(&["handoff", "sync"])["news"], "text"), [BUG]);
    assert_eq!(bank.member("bob").json(&["handoff", "sync"])["news"], Value::Array(Vec::new()));
    assert_eq!(bank.alice.json(&["status"])["record"]["pending_handoffs"], 1);
    shop.alice.json(&["handoff", "sync"]);
    assert_eq!(shop.alice.state(&task), "waiting");

    bank.alice.agent(&["handoff", "accept", &id]).ask().error(1, "person_required");
    let theirs =
        field(&bank.alice.json(&["handoff", "accept", &id, "--at", "src/billing"]), "task");
    assert_eq!(bank.alice.json(&["handoff", "accept", &id])["written"], false);
    bank.alice.fails(&["handoff", "decline", &id], 1, "refused");
    assert_eq!(column(&bank.alice.json(&["task", "list"])["tasks"], "id"), [theirs]);
    assert_has(&bank.alice.claim(&[]).brief(), BUG);
    assert_eq!(column(&shop.alice.json(&["handoff", "sync"])["news"], "status"), ["accepted"]);
    assert_eq!(shop.alice.state(&task), "done");

    for (team, foreign) in [(&shop, "Only the bank"), (&bank, "Only the shop")] {
        assert!(!team.alice.git(&["cat-file", "--batch-all-objects", "--batch"]).contains(foreign));
        assert!(!keeps(&team.alice, team.origin.to_str().unwrap(), foreign));
        team.alice.json(&["verify"]);
    }
}

#[test]
fn each_side_lets_only_its_own_classes_through() {
    let (shop, bank) = pair(["internal,customer", "public,customer"]);
    let secret = shop.alice.task("Keys", &["--data", "confidential"]);
    shop.alice.fails(&["handoff", "send", "bank", "--task", &secret], 1, "not_carried");
    assert_eq!(bank.git(&["for-each-ref", "refs/tenet/mailbox"]), "");

    let inner = shop.alice.task(BUG, &[]);
    send(&shop.alice, &inner);
    let id = field(
        &send(&shop.alice, &shop.alice.task("Refund Mrs Dalloway", &["--data", "customer"])),
        "id",
    );
    let posted = bank.alice.json(&["handoff", "sync"]);
    assert_has(posted["gaps"][0].as_str().unwrap(), "does not carry internal data");
    assert_eq!(column(&posted["news"], "id"), [id.as_str()]);
    assert!(!keeps(&bank.alice, bank.origin.to_str().unwrap(), "Dalloway"));
    assert_has(&bank.alice.fails(&["handoff", "accept", &id], 2, "usage"), "--text");
    bank.alice.json(&["handoff", "accept", &id, "--text", "Refund the customer of ticket 7"]);
    assert_eq!(shop.alice.state(&inner), "waiting");
}

#[test]
fn a_receipt_crosses_as_its_digest() {
    let (shop, bank) = pair(["internal"; 2]);
    let file = shop.alice.save("audit.txt", "Four faults in March");
    let digest = field(&shop.alice.json(&["receipt", "file", &file]), "digest");
    shop.alice.json(&["handoff", "send", "bank", "--receipt", &digest, "--note", "The audit"]);
    assert_eq!(column(&bank.alice.json(&["handoff", "sync"])["news"], "receipt"), [digest]);
    assert!(!keeps(&bank.alice, bank.origin.to_str().unwrap(), "Four faults"));

    let withheld = shop.alice.json(&["receipt", "file", &file, "--data", "customer"]);
    let send =
        ["handoff", "send", "bank", "--receipt", &field(&withheld, "digest"), "--data", "internal"];
    shop.alice.fails(&send, 1, "not_carried");
}

#[test]
fn a_task_comes_back_when_it_is_declined_or_the_connection_ends() {
    let (shop, bank) = pair(["internal"; 2]);
    let tasks = ["One", "Two", "Three"].map(|text| shop.alice.task(text, &[]));
    let ids = tasks.each_ref().map(|task| field(&send(&shop.alice, task), "id"));
    bank.alice.json(&["handoff", "sync"]);
    bank.alice.json(&["handoff", "decline", &ids[0]]);
    bank.alice.json(&["handoff", "accept", &ids[1]]);

    let cancelled = shop.alice.task("Four", &[]);
    let id = field(&send(&shop.alice, &cancelled), "id");
    bank.alice.json(&["handoff", "sync"]);
    shop.alice.json(&["task", "cancel", &cancelled]);
    assert_has(&bank.alice.fails(&["handoff", "accept", &id], 1, "refused"), "withdrawn");
    assert_eq!(column(&bank.alice.json(&["board"])["handoffs"], "text").len(), 2);

    shop.alice.json(&["disconnect", "bank", "--why", "The contract has ended"]);
    assert_eq!(tasks.each_ref().map(|task| shop.alice.state(task)), ["ready", "done", "ready"]);
    assert_has(&bank.alice.fails(&["handoff", "accept", &ids[2]], 1, "refused"), "withdrawn");
    shop.alice.fails(&["handoff", "send", "bank", "--task", &tasks[2]], 2, "unknown_id");
}

#[test]
fn a_message_waits_for_a_remote_that_refuses_and_finds_one_that_takes_only_branches() {
    let (shop, bank) = pair(["internal"; 2]);
    let task = shop.alice.task(BUG, &[]);
    bank.refuse("mailbox");
    let failed = shop.alice.tenet(&["handoff", "send", "bank", "--task", &task]).ask();
    assert_has(&failed.stdout, "It is recorded here");
    bank.refuse("refs/tenet/mailbox");
    assert_eq!(shop.alice.json(&["handoff", "sync"])["delivered"], 1);
    assert_eq!(shop.alice.json(&["handoff", "sync"])["delivered"], 0);
    assert_eq!(column(&bank.alice.json(&["handoff", "sync"])["news"], "text"), [BUG]);
}
