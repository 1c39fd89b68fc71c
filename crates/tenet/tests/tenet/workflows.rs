//! The promises of an execution.

use std::fs;

use crate::shop::{Run, Shop, assert_has, column, field};
use crate::team::Team;
use crate::worker::STATS;

const NESTED: &str = r#"
[[workflow]]
name = "outer"
version = 1
[[workflow.step]]
left = { judge = "Left", attempts = 2 }
right = { workflow = "inner" }
[[workflow.step]]
last = { judge = "Last" }

[[workflow]]
name = "inner"
version = 1
[[workflow.step]]
first = { judge = "First" }
[[workflow.step]]
second = { judge = "Second" }
"#;

fn id(shop: &Shop, root: &str, keys: &str) -> String {
    field(&shop.member(root, keys), "id")
}

fn states<const N: usize>(shop: &Shop, root: &str, members: [&str; N]) -> [String; N] {
    members.map(|keys| field(&shop.member(root, keys), "state"))
}

#[test]
fn a_step_starts_only_after_the_one_before_it_and_gets_its_answers() {
    let shop = Shop::with_settings(NESTED);
    let root = shop.start(&["outer"]);
    let members = ["left", "right/first", "right/second", "last"];
    assert_eq!(states(&shop, &root, members), ["ready", "ready", "waiting", "waiting"]);
    shop.agent(&["work", "next", "--task", &id(&shop, &root, "last")]).ask().error(1, "no_work");
    for keys in &members[..3] {
        shop.json(&["task", "answer", &id(&shop, &root, keys), &format!("So says {keys}")]);
    }
    let after = shop.task("Afterwards", &["--after", &root]);
    let last = shop.claim(&[]);
    members[..3].iter().for_each(|keys| assert_has(&last.brief(), &format!("So says {keys}")));
    assert_eq!(
        (shop.tree(&root)["state"].clone(), shop.state(&after)),
        ("running".into(), "waiting".into())
    );
    last.command("submit", &["--answer", "Yes"]).ask().json();
    assert_eq!(
        (shop.tree(&root)["state"].clone(), shop.state(&after)),
        ("done".into(), "ready".into())
    );

    last.command("submit", &["--answer", "No"]).ask().error(1, "refused");
    assert_has(&shop.text(&["workflow", "show", &root]), "│  └─ 2. second");
}

#[test]
fn a_failure_drains_the_tree_and_the_root_settles_last() {
    let shop = Shop::with_settings(NESTED);
    let root = shop.start(&["outer"]);
    let (left, out) =
        (id(&shop, &root, "left"), shop.claim(&["--task", &id(&shop, &root, "right/first")]));
    let first = shop.claim(&["--task", &left]);
    first.command("release", &["--failed"]).ask().json();
    let second = shop.claim(&["--task", &left]);
    first.command("submit", &["--answer", "Late"]).ask().error(1, "stale_lease");
    second.command("release", &["--failed"]).ask().json();

    let members = ["left", "right", "right/first", "right/second", "last"];
    assert_eq!(
        states(&shop, &root, members),
        ["failed", "running", "running", "cancelled", "cancelled"]
    );
    assert_eq!(
        (field(&shop.tree(&root), "state"), field(&shop.tree(&root), "failure")),
        ("running".into(), left)
    );
    out.command("submit", &["--answer", "Still counts"]).ask().json();
    assert_eq!(
        states(&shop, &root, members),
        ["failed", "cancelled", "done", "cancelled", "cancelled"]
    );
    assert_eq!(shop.tree(&root)["state"], "failed");
}

#[test]
fn a_cancellation_fences_at_any_depth() {
    let shop = Shop::with_settings(NESTED);
    for (keys, end) in [("right", "failed"), ("", "cancelled")] {
        let root = shop.start(&["outer"]);
        let after = shop.task("Afterwards", &["--after", &root]);
        let deep = shop.claim(&["--task", &id(&shop, &root, "right/first")]);
        let target = if keys.is_empty() { root.clone() } else { id(&shop, &root, keys) };
        shop.by("bob", &["workflow", "cancel", &target]).error(1, "not_board");
        shop.json(&["workflow", "cancel", &target]);
        deep.command("submit", &["--answer", "Late"]).ask().error(1, "refused");
        assert_eq!(
            (field(&shop.tree(&root), "state"), shop.state(&after)),
            (end.into(), "cancelled".into())
        );
        assert_eq!(shop.json(&["task", "list"])["tasks"], serde_json::json!([]));
    }
}

#[test]
fn a_change_is_delivered_from_its_approach_to_its_confirmation() {
    let shop = Shop::new();
    let root = shop.start(&["deliver", "Count one bounce", "--at", "src/mailer"]);
    shop.claim(&[]).command("submit", &["--answer", "Edit stats.py"]).ask().json();
    let (task, change) = (id(&shop, &root, "change/change"), shop.claim(&[]));
    shop.agent(&["task", "note", &task, "Half of it is done"]).ask().json();
    change.command("release", &[]).ask().json();

    let heir = shop.claim(&[]);
    ["Edit stats.py", "Half of it is done"].iter().for_each(|it| assert_has(&heir.brief(), it));
    shop.json(&["review", "approve", &heir.review(&[(STATS, "one = 1\n")])]);
    assert_eq!(column(&shop.json(&["board"])["tasks"], "id"), [id(&shop, &root, "confirmation")]);
    assert_eq!(shop.json(&["job", "done", &id(&shop, &root, "confirmation")])["state"], "done");
    assert_eq!(shop.tree(&root)["state"], "done");
}

#[test]
fn a_ratification_ends_with_its_verdict_and_concerns_escalate() {
    let shop = Shop::new();
    for (text, verdict, end) in
        [("Round down", "approve", "done"), ("Round up", "reject", "failed")]
    {
        let root = shop.start(&["ratify", text, "--at", "src/billing/invoice.py::total"]);
        assert_eq!(shop.tree(&root)["state"], "review");
        shop.json(&[
            "review",
            verdict,
            &shop.asks(&["task", "show", &id(&shop, &root, "proposal")]),
        ]);
        assert_eq!(shop.tree(&root)["state"], end);
        assert_eq!(
            shop.tree(&shop.start(&["ratify", text, "--at", "src/billing/invoice.py::total"]))["state"],
            end
        );
    }
    shop.fails(&["workflow", "run", "escalate", "Timeouts differ"], 2, "bad_scope");
    for _ in 0..3 {
        assert_eq!(
            shop.tree(&shop.start(&["escalate", "Timeouts differ", "--at", "src/mail/send.py"]))["state"],
            "done"
        );
    }
    assert_eq!(shop.entries("status"), ["ratified", "declined", "proposed"]);
}

#[test]
fn a_command_gets_its_inputs_as_text_and_runs_in_any_clone_that_has_its_definition() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, team.member("bob"));
    let log = alice.scratch().join("log");
    let command = format!("echo \\\"$TENET_INPUT_TAG\\\" >> {}", log.display());
    alice.write("tenet.toml", format!("[[workflow]]\nname = \"tag\"\nversion = 1\ntakes = [\"tag\"]\n[[workflow.step]]\nrun = {{ command = \"{command}\" }}"));
    alice.commit("Define it");
    let root = alice.start(&["tag", "--input", "tag=$(false); `x`"]);
    alice.sync();
    assert_has(&bob.work(&[]).json()["passed_over"].to_string(), "which defines it");

    alice.git(&["push", "-q", "origin", "HEAD"]);
    bob.git(&["pull", "-q"]);
    bob.work(&[]).json();
    assert_eq!(fs::read_to_string(log).unwrap(), "$(false); `x`\n");
    assert_eq!(bob.tree(&root)["state"], "done");
}
