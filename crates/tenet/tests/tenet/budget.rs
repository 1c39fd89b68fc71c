//! The one gate for what models cost. A call to the mock costs $0.0045.

use serde_json::json;
use tenet_model::testing::Answer;

use crate::modelling::{edit, until};
use crate::shop::{Run, Shop, assert_has, column, field};
use crate::team::Team;

fn judgment(shop: &Shop) -> String {
    shop.task("Why?", &["--judgment"])
}

/// By the week, so that midnight seldom falls inside a test.
fn limit(shop: &Shop, limit: &str, allowance: &str) {
    shop.carry(&["budget", "set", limit, "--per", "week", "--allowance", allowance]);
}

#[test]
fn an_attempt_that_overruns_fails_with_its_cost_counted() {
    let shop = Shop::new();
    limit(&shop, "1", "0.008");
    let (_mock, task) =
        (shop.model("standard", edit(), &[]), shop.task("Count", &["--attempts", "1"]));
    assert_has(&shop.work(&[]).stderr, "have cost $0.009, of an allowance of $0.008");
    assert_eq!(
        (shop.statuses(&task), shop.state(&task)),
        (vec!["overran".into()], "failed".into())
    );
    let budget = &shop.json(&["budget"])["budget"];
    assert_eq!(
        json!([budget["spent_micros"], budget["held_micros"], budget["left_micros"]]),
        json!([9_000, 0, 991_000])
    );
}

#[test]
fn a_spent_budget_refuses_model_work_tells_the_board_once_and_stops_no_person() {
    let shop = Shop::new();
    limit(&shop, "0.012", "0.005");
    let (mock, tasks) = (
        shop.model("standard", vec![Answer::text("Because")], &[]),
        [(); 3].map(|()| judgment(&shop)),
    );
    for _ in 0..2 {
        assert_has(&shop.work(&["--parallel", "3"]).text(), "the budget for models is spent");
    }
    shop.fails(&["models"], 1, "over_budget");
    assert_eq!((mock.received().len(), shop.statuses(&tasks[2]).len()), (2, 0));
    assert_eq!(shop.kinds().iter().filter(|kind| *kind == "budget.spent").count(), 1);
    assert_has(&shop.text(&["board"]), "It is spent");
    assert_eq!(shop.json(&["task", "answer", &tasks[2], "By hand"])["state"], "done");
}

#[test]
fn two_clones_never_share_a_remainder_and_a_dead_workers_allowance_stays_held() {
    let team = Team::new();
    let alice = &team.alice;
    limit(alice, "0.015", "0.01");
    let (hanging, _) =
        (alice.model("standard", vec![Answer::Hang], &[]), [(); 2].map(|()| judgment(alice)));
    let mut worker = alice.tenet(&["work", "loop"]).spawn().unwrap();
    until(|| !hanging.received().is_empty());
    worker.kill().and_then(|()| worker.wait()).unwrap();

    let bob = team.member("bob");
    let mock = bob.model("standard", vec![Answer::text("Because")], &[]);
    assert_has(&bob.work(&[]).text(), "held by open allowances");
    let held = field(&bob.json(&["budget"])["budget"]["open"][0], "id");
    bob.fails(&["budget", "release", &held], 1, "not_board");
    alice.json(&["budget", "release", &held]);
    bob.work(&[]).json();
    assert_eq!(mock.received().len(), 1);
}

#[test]
fn only_the_board_sets_the_budget_and_usage_shows_how_briefed_tasks_went() {
    let shop = Shop::new();
    shop.agent(&["budget", "set", "1000"]).ask().json();
    assert!(shop.json(&["budget"])["budget"].is_null());
    shop.fails(&["budget", "set", "1,50"], 2, "usage");

    let entry = shop.ratify("Count in whole numbers", "src/mailer", &[]);
    for verdict in ["approve", "reject"] {
        shop.task("Count", &["--at", "src/mailer"]);
        shop.json(&[
            "review",
            verdict,
            &shop.claim(&[]).review(&[("src/mailer/stats.py", verdict)]),
        ]);
    }
    let entries = &shop.json(&["usage"])["entries"];
    assert_eq!(
        ["id", "done", "failed", "open"].map(|it| column(entries, it).concat()),
        [&entry, "1", "1", "0"]
    );
}
