//! Two organizations in one record.

use crate::shop::{Run, Shop, assert_has, column, field};

/// Bob is Acme's, and holds its position.
pub(crate) fn with_acme(shop: &Shop) {
    shop.organize("[[step]]\ndo = 'open'\nposition = 'billing'\nowner = 'acme'\nrank = 'worker'");
    shop.carry(&["owner", "add", "Acme", "bob@example.com"]);
    shop.carry(&["org", "seat", "billing", "bob@example.com"]);
}

#[test]
fn only_members_hold_an_owners_positions() {
    let shop = Shop::new();
    with_acme(&shop);
    assert_has(&shop.fails(&["org", "seat", "billing", "eve@example.com"], 1, "refused"), "`acme`");
    shop.fails(
        &["owner", "add", "other", "bob@example.com", "eve@example.com", "bob@example.com"],
        1,
        "refused",
    );
    let owners = &shop.json(&["owner"])["owners"];
    assert_eq!(column(owners, "members"), [r#"["alice@example.com"]"#, r#"["bob@example.com"]"#]);
    assert_eq!(owners[1]["positions"][0], "billing");
}

#[test]
fn an_owners_work_is_for_its_own_workers() {
    let shop = Shop::new();
    with_acme(&shop);
    let ours = shop.task("Count the bounces", &[]);
    let theirs = field(&shop.by("bob", &["task", "create", "Add tax"]).json(), "id");
    assert_has(&shop.by("bob", &["work", "next", "--task", &ours]).error(1, "no_work"), "own team");
    assert_has(&shop.fails(&["work", "next", "--task", &theirs], 1, "no_work"), "`acme`");
    assert_eq!(shop.by("bob", &["work", "next"]).json()["task"], theirs.as_str());
}

#[test]
fn work_that_crosses_owners_waits_to_be_accepted() {
    let shop = Shop::new();
    with_acme(&shop);
    let [first, second] = ["Add tax", "Drop tax"].map(|it| shop.task(it, &["--to", "billing"]));
    let job = shop.task("Sign the form", &["--assignee", "bob@example.com"]);
    assert_eq!([&first, &job].map(|it| shop.state(it)), ["waiting"; 2]);
    shop.by("bob", &["work", "next"]).error(1, "no_work");
    assert_eq!(shop.json(&["owner"])["owners"][1]["offered"].as_array().unwrap().len(), 3);

    assert_eq!(column(&shop.by("bob", &["board"]).json()["tasks"], "offered"), ["true"; 3]);
    assert_has(&shop.fails(&["owner", "accept", &first], 1, "refused"), "a member of `acme`");
    let mut agent = shop.agent(&["owner", "accept", &first]);
    agent.env("GIT_AUTHOR_EMAIL", "bob@example.com").ask().error(1, "person_required");
    assert_eq!(shop.by("bob", &["owner", "accept", &first]).json()["state"], "ready");
    assert_eq!(shop.by("bob", &["owner", "accept", &job]).json()["state"], "running");
    let declined = shop.by("bob", &["owner", "decline", &second, "--because", "Not ours"]).json();
    assert_eq!([&declined["state"], &declined["because"]], ["cancelled", "Not ours"]);
    assert_eq!(shop.by("bob", &["work", "next"]).json()["task"], first.as_str());
}
