//! A model as the lead.

use serde_json::json;
use tenet_model::testing::Answer;

use crate::shop::{RETRY, Run, Shop, assert_has, column, field};
use crate::worker::STATS;

const CHART: &str = r#"
[[step]]
do = "purpose"
text = "Mail that arrives"
[[step]]
do = "charter"
text = "Small steps only"
[[step]]
do = "open"
position = "lead"
rank = "lead"
scopes = ["."]
[[step]]
do = "grant"
position = "lead"
classes = ["code"]
files = 1
lines = 10
[[step]]
do = "open"
position = "cashier"
scopes = ["src/billing"]
holders = ["bob@example.com"]
"#;

pub(crate) fn led() -> Shop {
    let shop = Shop::new();
    shop.organize(CHART);
    shop.ratify(RETRY, ".", &[]);
    shop
}

pub(crate) fn says(object: serde_json::Value) -> Answer {
    Answer::text(&format!("Here it is:\n```json\n{object}\n```"))
}

pub(crate) fn decides(decision: &str) -> Answer {
    says(json!({ "decision": decision, "reasons": format!("I {decision} for a reason") }))
}

#[track_caller]
fn assert_read_first(prompt: &str, then: &str) {
    let places =
        ["Mail that arrives", "Small steps only", RETRY, then].map(|it| prompt.find(it).expect(it));
    assert!(places.is_sorted(), "{prompt}");
}

#[test]
fn the_lead_plans_an_ask_and_without_a_model_that_waits_for_people() {
    let shop = led();
    let roots = ["Count the bounces", "Call the vendor"]
        .map(|ask| shop.start(&["triage", ask, "--at", "src"]));
    let [first, second] = roots.each_ref().map(|root| field(&shop.member(root, "plan"), "id"));
    assert_has(&shop.work(&["--lead"]).text(), "no model is set");
    assert_eq!(column(&shop.json(&["board"])["tasks"], "id"), [&*first, &*second]);
    shop.by("bob", &["task", "plan", &second, "person"]).error(1, "refused");
    let planned = field(
        &shop.json(&["task", "plan", &second, "person", "--assignee", "bob@example.com"]),
        "planned",
    );
    assert_eq!(shop.member(&planned, "job")["remark"], "with bob@example.com");

    let plan =
        |workflow, at| says(json!({ "workflow": workflow, "at": [at], "reasons": "It is small" }));
    let mock = shop.model(
        "standard",
        vec![plan("deliver", "src"), plan("edit", "db"), plan("edit", "src/mailer")],
        &[],
    );
    assert_eq!(shop.work(&[]).json()["attempts"], json!([]));
    shop.work(&["--lead", "--position", "lead"]).json();
    assert_read_first(&mock.received()[0].body, "Count the bounces");
    assert_eq!(shop.statuses(&first), ["failed", "failed", "submitted"]);
    let planned = field(&shop.json(&["task", "show", &first]), "planned");
    assert_eq!(
        shop.json(&["task", "show", &field(&shop.member(&planned, "change"), "id")])["scopes"],
        json!(["src/mailer"])
    );
}

#[test]
fn the_lead_decides_inside_its_grant_in_its_own_name_and_nothing_else() {
    let shop = led();
    let (_, knowledge) = shop.propose("Round down", "src/billing", &[]);
    let others = [
        &[("src/billing/invoice.py", "x = 1\n")][..],
        &[(STATS, "x = 1\n"), ("src/mail/send.py", "x = 1\n")],
    ]
    .map(|it| shop.change(it));
    let own = ["one.py", "two.py"].map(|name| shop.change(&[(name, "x = 1\n")]));
    let mock = shop.model("standard", vec![decides("approve")], &[]);
    shop.tenet(&["--json", "work", "loop", "--until-idle", "--lead"])
        .env("GIT_AUTHOR_EMAIL", "bob@example.com")
        .run()
        .json();
    assert!(mock.received().is_empty());
    shop.work(&["--lead"]).json();

    assert_read_first(&mock.received()[0].body, "+x = 1");
    assert_eq!(
        column(&shop.json(&["review", "list"])["reviews"], "id"),
        [&*knowledge, &*others[0], &*others[1]]
    );
    // The second was behind the first, so it was refreshed before it was read.
    assert_eq!(
        (own.each_ref().map(|it| shop.state(it)), mock.received().len()),
        (["done"; 2].map(String::from), 2)
    );
    let verdict = &shop.json(&["review", "show", &own[0]])["verdicts"][0];
    assert_eq!(
        (&verdict["author"]["agent"], &verdict["comment"]),
        (&"lead".into(), &"I approve for a reason".into())
    );
}

#[test]
fn what_the_lead_will_not_or_cannot_decide_is_left_to_people() {
    let shop = led();
    let mock = shop.model(
        "standard",
        vec![decides("abstain"), Answer::text("LGTM"), decides("reject")],
        &[],
    );
    shop.carry(&["budget", "set", "0.015", "--per", "week", "--allowance", "0.005"]);
    let reviews = ["a.py", "b.py", "c.py", "d.py"].map(|name| shop.change(&[(name, "x = 1\n")]));
    for _ in 0..2 {
        shop.work(&["--lead"]).json();
    }
    assert_eq!(
        (reviews.each_ref().map(|it| shop.state(it)), mock.received().len()),
        (["review", "review", "failed", "review"].map(String::from), 3)
    );
    shop.json(&["review", "approve", &reviews[3]]);
}

#[test]
fn the_lead_reads_the_signals_and_makes_one_proposal_or_none() {
    let shop = led();
    shop.json(&["pressure", "raise", "src/mail", "Its tests take ten minutes"]);
    let survey = |proposal| says(json!({ "proposal": proposal, "reasons": "The signals say so" }));
    let mock = shop.model(
        "standard",
        vec![
            survey(json!(null)),
            survey(json!({ "text": "Keep tests off the network", "at": "src/mail" })),
        ],
        &[],
    );
    for statuses in [&["ratified"][..], &["ratified", "proposed"]] {
        let root = shop.start(&["optimize"]);
        shop.work(&["--lead"]).json();
        assert_eq!(
            (field(&shop.tree(&root), "state"), shop.entries("status")),
            ("done".into(), statuses.iter().map(|it| it.to_string()).collect())
        );
    }
    assert_read_first(&mock.received()[0].body, "Its tests take ten minutes");
    assert_eq!(shop.json(&["usage"])["positions"][0]["of"], "lead");
}

#[test]
fn what_the_lead_approved_and_could_not_land_is_landed_or_refreshed_later() {
    let shop = led();
    let changes = ["one.py", "two.py"].map(|name| shop.change(&[(name, "x = 1\n")]));
    let mock = shop.model("standard", vec![decides("approve")], &[]);
    shop.write("one.py", "In the way\n");
    shop.work(&["--lead", "--parallel", "2"]);
    assert_eq!(changes.each_ref().map(|it| shop.state(it)), ["review", "done"]);

    std::fs::remove_file(shop.root().join("one.py")).unwrap();
    shop.work(&["--lead", "--parallel", "2"]).json();
    assert_eq!((shop.state(&changes[0]), mock.received().len()), ("done".into(), 3));
}

#[test]
fn what_is_planned_for_an_ask_is_the_askers_to_cancel() {
    let shop = led();
    let root = field(&shop.by("bob", &["workflow", "run", "triage", "Call them"]).json(), "id");
    let plan = field(&shop.member(&root, "plan"), "id");
    let planned = field(&shop.json(&["task", "plan", &plan, "judge"]), "planned");
    shop.by("carol", &["workflow", "cancel", &planned]).error(1, "not_board");
    shop.by("bob", &["workflow", "cancel", &planned]).json();
}
