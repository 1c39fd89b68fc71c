//! Workers that are killed outright, and what the next one makes of it.

use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::meddling::write_script;
use crate::shop::{Run, Shop, assert_has, column, field};

const LEASE: &str = "6";

/// Each command adds its attempt's id to a log beside the repository.
fn three_levels() -> Shop {
    let shop = Shop::new();
    let log = |effect| {
        format!(
            "{{ command = \"echo $TENET_ATTEMPT >> {}/log\", effect = \"{effect}\", attempts = 3 }}",
            shop.scratch().display()
        )
    };
    let level = |name, first: &str, second: &str| {
        format!(
            "[[workflow]]\nname = \"{name}\"\nversion = 1\n[[workflow.step]]\n{first}\n[[workflow.step]]\n{second}\n"
        )
    };
    let levels = [
        level("top", "below = { workflow = \"middle\" }", &format!("last = {}", log("idempotent"))),
        level(
            "middle",
            "below = { workflow = \"bottom\" }",
            "concern = { concern = \"Slow\", at = [\"src/mail\"] }",
        ),
        level("bottom", "ask = { judge = \"Why?\" }", &format!("risky = {}", log("uncertain"))),
    ];
    shop.write("tenet.toml", levels.concat());
    shop.commit("Define it");
    shop
}

fn writes(shop: &Shop) -> usize {
    shop.git(&["rev-list", "--count", "refs/tenet/record"]).parse().unwrap()
}

fn logged(shop: &Shop) -> Vec<String> {
    fs::read_to_string(shop.scratch().join("log"))
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect()
}

/// Runs the program with a git that kills it as soon as the record has so many commits. Renewals do
/// not count, since how many there are depends on the machine's speed.
fn kill_at(shop: &Shop, args: &[&str], commits: usize) -> bool {
    let path = std::env::var("PATH").unwrap();
    let count = format!(
        "$(cd '{}' && git grep -L attempt.renewed $(git rev-list refs/tenet/record) | wc -l)",
        shop.root().display()
    );
    let git = format!(
        "PATH='{path}'\ncase \"$*\" in *update-ref*) git \"$@\" || exit; [ {count} -lt {commits} ] || kill -9 $PPID;; *) exec git \"$@\";; esac"
    );
    write_script(&shop.scratch().join("git"), &git);
    shop.tenet(args)
        .env("PATH", format!("{}:{path}", shop.scratch().display()))
        .run()
        .exit
        .is_none()
}

fn ids(node: &Value) -> Vec<String> {
    let members = node["steps"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|step| step.as_object().unwrap().values());
    members.flat_map(ids).chain([field(node, "id")]).collect()
}

#[test]
fn a_workflow_of_three_levels_survives_a_kill_after_each_of_its_writes() {
    let mut killed = Vec::new();
    for nth in 1.. {
        let shop = three_levels();
        let commits = writes(&shop) + nth;
        let was_killed = kill_at(&shop, &["workflow", "run", "top"], commits)
            || kill_at(
                &shop,
                &["work", "loop", "--until-idle", "--ttl", LEASE, "--", "echo", "Because"],
                commits,
            );
        if !was_killed {
            break;
        }
        killed.push(shop);
    }
    // The admission, three writes for the judgment, two for each command, and the concern.
    assert!(killed.len() >= 9, "{}", killed.len());
    thread::sleep(Duration::from_secs(LEASE.parse::<u64>().unwrap() + 2));

    let mut resolved = 0;
    for shop in &killed {
        let root = column(&shop.json(&["workflow", "list", "--all"])["executions"], "id").concat();
        let before = ids(&shop.tree(&root));
        shop.work(&["--", "echo", "Because"]).json();
        for task in shop.json(&["effect", "list"])["tasks"].as_array().unwrap() {
            let has_run = logged(shop).contains(&field(&task["attempts"][0], "id"));
            shop.json(&[
                "effect",
                "resolve",
                &field(task, "id"),
                "--outcome",
                if has_run { "ok" } else { "failed" },
            ]);
            shop.work(&[]).json();
            resolved += 1;
        }
        assert_eq!(
            (field(&shop.tree(&root), "state"), ids(&shop.tree(&root))),
            ("done".into(), before)
        );
        for task in shop.json(&["task", "list", "--all"])["tasks"].as_array().unwrap() {
            let (mut statuses, attempts) =
                (column(&task["attempts"], "status"), column(&task["attempts"], "id"));
            assert_eq!(statuses.pop().unwrap(), "submitted", "{task}");
            assert!(
                statuses.iter().all(|it| it == "expired" || it == "failed") && statuses.len() <= 1,
                "{task}"
            );
            let runs = logged(shop).iter().filter(|it| attempts.contains(it)).count();
            assert!(task["attempts"][0]["effect"] != "uncertain" || runs == 1, "{task}");
        }
        assert_eq!(shop.json(&["signals"])["signals"][0]["count"], 1);
        shop.json(&["verify"]);
    }
    assert!(resolved > 0);
}

#[test]
fn an_uncertain_effect_whose_worker_died_is_not_run_again_until_it_is_resolved() {
    let shop = Shop::new();
    let command = format!("echo ran >> {}/log; kill -9 $PPID", shop.scratch().display());
    shop.write("tenet.toml", format!("[[workflow]]\nname = \"pay\"\nversion = 1\n[[workflow.step]]\npay = {{ command = \"{command}\", attempts = 2 }}"));
    shop.commit("Define it");
    let root = shop.start(&["pay"]);
    let task = field(&shop.member(&root, "pay"), "id");
    for (runs, outcome, state) in [(1, "failed", "ready"), (2, "ok", "done")] {
        assert_eq!(shop.work(&["--ttl", LEASE]).exit, None);
        crate::modelling::until(|| shop.json(&["tick"])["expired"][0] == *task);
        shop.work(&[]).json();
        assert_eq!((logged(&shop).len(), shop.state(&task)), (runs, "waiting".into()));
        assert_has(&shop.text(&["board"]), "its effect is unknown");
        shop.agent(&["effect", "resolve", &task, "--outcome", "ok"])
            .ask()
            .error(1, "person_required");
        assert_eq!(shop.json(&["effect", "resolve", &task, "--outcome", outcome])["state"], state);
    }
    assert_eq!(shop.tree(&root)["state"], "done");
    shop.fails(&["effect", "resolve", &task, "--outcome", "failed"], 1, "refused");
}
