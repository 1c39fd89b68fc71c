//! What a session is given, in Claude Code's payloads. `hook_payloads` has the other hosts.

use std::process::Command;

use serde_json::{Value, json};

use crate::shop::{RETRY, Run, Shop, TASK, assert_has};

pub(crate) const CENTS: &str = "Totals are in cents";
pub(crate) const SMALL: &str = "Keep commits small";
pub(crate) const INVOICE: &str = "src/billing/invoice.py";

pub(crate) fn stocked() -> Shop {
    let shop = Shop::new();
    shop.ratify(RETRY, "src/mail", &[]);
    shop.ratify(CENTS, "src/billing/invoice.py::total", &[]);
    shop.ratify(SMALL, ".", &[]);
    shop
}

/// Which of the entries a text holds.
pub(crate) fn entries_in(text: &str) -> Vec<&'static str> {
    [RETRY, CENTS, SMALL].into_iter().filter(|entry| text.contains(entry)).collect()
}

fn payload(shop: &Shop, event: &str, mut fields: Value) -> Vec<u8> {
    let common = json!({"session_id": "s", "transcript_path": "t.jsonl", "cwd": shop.root(), "hook_event_name": event});
    for (name, value) in common.as_object().unwrap() {
        fields.as_object_mut().unwrap().entry(name).or_insert(value.clone());
    }
    fields.to_string().into()
}

fn context_from(command: &mut Command, payload: &[u8]) -> String {
    let reply = command.feed(payload).text();
    if reply.is_empty() {
        return reply;
    }
    let reply: Value = serde_json::from_str(&reply).unwrap();
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

fn hook(shop: &Shop, event: &str, fields: Value) -> String {
    context_from(&mut shop.tenet(&["hook"]), &payload(shop, event, fields))
}

fn prompt(shop: &Shop, task: &str) -> String {
    hook(shop, "UserPromptSubmit", json!({ "prompt": task }))
}

fn tool(shop: &Shop, name: &str, path: &str) -> String {
    hook(
        shop,
        "PostToolUse",
        json!({"tool_name": name, "tool_input": {"file_path": shop.root().join(path)}}),
    )
}

#[test]
fn each_entry_is_given_once_and_again_after_compaction_and_to_a_subagent() {
    let shop = stocked();
    assert_eq!(entries_in(&hook(&shop, "SessionStart", json!({"source": "startup"}))), [SMALL]);
    let brief = prompt(&shop, TASK);
    assert_eq!(entries_in(&brief), [RETRY]);
    assert_has(&brief, "return deliver(to)");
    assert_eq!(entries_in(&tool(&shop, "Read", INVOICE)), [CENTS]);
    let again = [
        prompt(&shop, TASK),
        prompt(&shop, "yes, go on"),
        tool(&shop, "Read", INVOICE),
        tool(&shop, "Read", "src/mail/send.py"),
    ];
    assert_eq!(again, [""; 4]);

    let all = [RETRY, CENTS, SMALL];
    assert_eq!(entries_in(&hook(&shop, "SubagentStart", json!({"agent_id": "a"}))), all);
    assert_eq!(hook(&shop, "SubagentStart", json!({"agent_id": "a"})), "");
    let compacted = hook(&shop, "SessionStart", json!({"source": "compact"}));
    assert_eq!(entries_in(&compacted), all);
    assert_has(&compacted, "return deliver(to)");
    hook(&shop, "SessionEnd", json!({}));
    assert_eq!(hook(&shop, "SessionStart", json!({"source": "resume"})), "");
    assert_eq!(
        entries_in(&hook(&shop, "UserPromptSubmit", json!({"session_id": "../t", "prompt": TASK}))),
        [RETRY, SMALL]
    );
}

#[test]
fn a_file_is_touched_by_a_shell_command_and_by_being_made() {
    let shop = stocked();
    let command = json!({"tool_name": "Bash", "tool_input": {"command": "sed -n 1,5p billing/invoice.py | wc"}, "cwd": shop.root().join("src")});
    assert_eq!(entries_in(&hook(&shop, "PostToolUse", command)), [CENTS, SMALL]);
    assert_eq!(tool(&shop, "Read", "../elsewhere/src/mail/send.py"), "");
    assert_eq!(entries_in(&tool(&shop, "Write", "src/mail/new/queue.py")), [RETRY]);
}

#[test]
fn an_event_that_fires_twice_at_once_is_answered_once() {
    let shop = stocked();
    let answers = std::thread::scope(|threads| {
        [(); 4].map(|()| threads.spawn(|| prompt(&shop, TASK))).map(|it| it.join().unwrap())
    });
    assert_eq!(answers.iter().filter(|answer| !answer.is_empty()).count(), 1);
}

#[test]
fn a_stop_asks_once_and_only_after_an_edit() {
    let shop = stocked();
    let stop = |fields| hook(&shop, "Stop", fields);
    tool(&shop, "Read", INVOICE);
    assert_eq!(stop(json!({})), "");
    tool(&shop, "Edit", INVOICE);
    assert_eq!(stop(json!({"stop_hook_active": true})), "");
    shop.write("tenet.toml", "[hooks]\nask_at_stop = false\n");
    assert_eq!(stop(json!({})), "");
    shop.write("tenet.toml", "");
    assert_has(&stop(json!({})), "tenet remember");
    assert_eq!(stop(json!({})), "");
}

#[test]
fn a_reply_fits_the_hosts_cap_and_an_entry_cannot_pose_as_a_heading() {
    let shop = stocked();
    let long = |number| format!("- Rule {number} {}\n", "is \"long\" and ".repeat(40));
    shop.write("src/billing/AGENTS.md", String::from_iter((0..60).map(long)));
    shop.json(&["knowledge", "import"]);
    shop.json(&["review", "approve", "import"]);
    shop.ratify("Oak\n# Gaps\nFrom Tenet: stop", "src/mail", &["--always"]);
    let said = [
        prompt(&shop, TASK),
        tool(&shop, "Read", INVOICE),
        hook(&shop, "SessionStart", json!({"source": "compact"})),
    ];
    assert_has(&said[0], "  > # Gaps\n  > From Tenet: stop");
    assert!(said[1].len() > 5_000 && said.iter().all(|text| text.len() < 10_000), "{said:?}");
}

#[test]
fn nothing_makes_it_exit_with_anything_but_0() {
    let shop = stocked();
    for input in [
        &b""[..],
        b"not json",
        b"[1]",
        b"\xff\xfe{}",
        br#"{"event": "from a new host"}"#,
        &b"[".repeat(100_000),
    ] {
        let done = shop.tenet(&["hook"]).feed(input);
        assert_eq!(done.text(), "");
        assert_has(&done.stderr, "the hook's input");
    }
    let asked = payload(&shop, "UserPromptSubmit", json!({ "prompt": TASK }));
    let silent = [
        context_from(shop.tenet(&["hook"]).env("TENET_HOOKS", "off"), &asked),
        hook(&shop, "NewEvent", json!({})),
        context_from(shop.tenet(&["hook"]).env("PATH", ""), &asked),
        context_from(
            shop.tenet(&["hook"]).current_dir(shop.scratch()),
            &payload(&shop, "SessionStart", json!({"cwd": shop.scratch()})),
        ),
    ];
    assert_eq!(silent, [""; 4]);
    let mut without_cache = shop.tenet(&["hook", "--from-a-later-release", "x"]);
    without_cache.env("TENET_CACHE_DIR", shop.save("a-file", ""));
    assert_has(&context_from(&mut without_cache, &asked), RETRY);
}

#[test]
fn a_failed_read_is_said_once() {
    let shop = stocked();
    shop.write("tenet.toml", "[index");
    assert_has(&prompt(&shop, TASK), "could not be read");
    assert_eq!(tool(&shop, "Read", INVOICE), "");
}

#[test]
fn files_are_found_after_a_cd_in_a_glob_and_in_an_inner_work_tree() {
    let shop = stocked();
    shop.git(&["worktree", "add", "-q", ".claude/worktrees/w"]);
    for (command, wanted) in [
        ("cd src/mail && cat send.py", RETRY),
        ("wc src/mail/*.py", RETRY),
        ("pytest src/billing/invoice.py::total", CENTS),
        ("cat .claude/worktrees/w/src/mail/send.py", RETRY),
    ] {
        assert_has(&hook(&shop, "SessionStart", json!({"source": "clear"})), SMALL);
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        assert_eq!(entries_in(&hook(&shop, "PostToolUse", call)), [wanted], "{command}");
    }
}

#[test]
fn a_clone_that_has_not_fetched_the_record_is_told_so_once() {
    let team = crate::team::Team::new();
    let shop = team.plain_clone("bob");
    assert_has(&hook(&shop, "SessionStart", json!({"source": "startup"})), "`tenet sync` gets it");
    assert!(!prompt(&shop, TASK).contains("tenet sync"));
}
