use serde_json::{Value, json};

use crate::modelling::until;
use crate::shop::{Run, Shop, TASK, assert_has, column};

fn as_agent(shop: &Shop, name: &str, args: &[&str]) -> Value {
    shop.tenet(args).env("TENET_AGENT", name).ask().json()
}

#[test]
fn a_brief_warns_of_another_on_the_same_code_and_keeps_its_digest() {
    let shop = Shop::new();
    let (refs, alone) = (shop.refs(), as_agent(&shop, "ada", &["brief", TASK]));
    assert_eq!(as_agent(&shop, "ada", &["brief", TASK])["others"], json!([]));
    let second = as_agent(&shop, "bo", &["brief", TASK]);
    assert_eq!(
        [column(&second["others"], "agent"), column(&second["others"], "doing")],
        [["ada"], [TASK]]
    );
    assert_eq!(second["digest"], alone["digest"]);
    for args in [&["brief", "total of an invoice"][..], &["brief", TASK, "--shared"]] {
        assert_eq!(as_agent(&shop, "bo", args)["others"], json!([]));
    }

    let other = shop.scratch().join("other");
    shop.git(&["worktree", "add", "-q", other.to_str().unwrap()]);
    shop.write("db/up.sql", "");
    let text = shop.tenet(&["brief", TASK, "--budget", "150"]).current_dir(&other).run().text();
    assert_has(&text, "Agent ada was on src/mail/send.py::Mailer.send");
    assert!(text.len() <= 600);
    let present = &shop.tenet(&["presence"]).current_dir(&other).ask().json()["present"];
    let ada = present.as_array().unwrap().iter().find(|it| it["agent"] == "ada").unwrap();
    assert_eq!(
        (&ada["uncommitted"], &ada["email"]),
        (&json!(["db/up.sql"]), &json!("alice@example.com"))
    );
    assert_eq!((present.as_array().unwrap().len(), shop.refs()), (3, refs));
}

#[test]
fn presence_ends_by_itself_or_on_leaving_and_blocks_nobody() {
    let shop = Shop::without_record();
    let others = || column(&shop.json(&["brief", TASK])["others"], "agent");
    as_agent(&shop, "ada", &["presence", "set", "Reworking retries", "--at", "src/mail"]);
    assert_eq!(others(), ["ada"]);
    let preview = shop.json(&[
        "edit",
        "preview",
        "--symbol",
        "deliver",
        "--body",
        &shop.save("body", "return 0"),
    ]);
    assert_eq!(column(&preview["others"], "doing"), ["Reworking retries"]);
    shop.json(&["edit", "commit", preview["id"].as_str().unwrap()]);
    as_agent(&shop, "ada", &["presence", "leave"]);
    assert_eq!(others(), [""; 0]);
    as_agent(&shop, "ada", &["presence", "set", "A quick look", "--at", "src/mail", "--ttl", "1"]);
    until(|| others().is_empty());
}

#[test]
fn a_worker_and_an_agents_hooks_are_seen() {
    let shop = Shop::new();
    shop.task("Round the total", &["--at", "src/billing"]);
    let _claim = shop.claim(&[]);
    assert_has(&shop.text(&["brief", "total of an invoice"]), "saying \"task ");

    let hook = |session: &str, mut payload: Value| {
        (payload["session_id"], payload["cwd"]) = (session.into(), json!(shop.root()));
        shop.tenet(&["hook"]).feed(payload.to_string().as_bytes()).text()
    };
    let prompt = json!({ "hook_event_name": "UserPromptSubmit", "prompt": TASK });
    hook(
        "one",
        json!({ "hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": { "file_path": "src/mail/send.py" } }),
    );
    assert!(!hook("one", prompt.clone()).contains("Others are at work"));
    assert_has(&hook("two", prompt), "Others are at work");
}
