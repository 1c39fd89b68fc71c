use serde_json::{Map, Value, json};

use super::{sum, text};
use crate::report::Account;
use crate::{Errand, Job};

/// It would try a refused key for minutes. The first tries may renew a sign-in.
const MAX_REFUSALS: u64 = 3;

pub(super) fn prepare(errand: &Errand, job: &mut Job) {
    job.pass(["--print", "--output-format=stream-json", "--verbose", "--no-session-persistence"]);
    // `--bare` would also shut out a user who has signed in.
    job.pass(["--setting-sources=user", "--strict-mcp-config"]);
    // Without the repository's settings, it reads `CLAUDE.md` only from a folder that is added.
    job.pass(["--add-dir=."]);
    job.set("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", 1);
    let mut settings = json!({ "disableAllHooks": true, "autoMemoryEnabled": false });
    if errand.sandbox.is_some() {
        job.pass(["--permission-mode=bypassPermissions"]);
        settings["sandbox"] = json!({ "enabled": false });
        // It gives root that mode only in a sandbox.
        job.set("IS_SANDBOX", 1);
    } else {
        job.pass(["--permission-mode=acceptEdits"]);
    }
    job.pass([format!("--settings={settings}")]);
    // It takes no budget of zero.
    if let Some(micros) = errand.allowance_micros.map(|micros| micros.max(1)) {
        job.pass([format!("--max-budget-usd={}.{:06}", micros / 1_000_000, micros % 1_000_000)]);
    }
    job.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", 1);
    job.set("DISABLE_AUTOUPDATER", 1);
    job.set("DISABLE_TELEMETRY", 1);
    errand.url.iter().for_each(|url| job.set("ANTHROPIC_BASE_URL", url));
    errand.key.iter().for_each(|key| job.set("ANTHROPIC_API_KEY", key));
}

pub(super) fn hear(kind: &str, event: &Value, account: &mut Account) {
    match (kind, event["subtype"].as_str()) {
        ("system", Some("init")) => account.model = text(&event["model"]),
        ("system", Some("api_retry"))
            if event["error_status"] == 401 && sum(&[&event["attempt"]]) >= MAX_REFUSALS =>
        {
            account.error = Some("its key or sign-in was refused (401)".into());
            account.is_futile = true;
        }
        ("assistant", _) if event["parent_tool_use_id"].is_null() => {
            let blocks = event["message"]["content"].as_array().into_iter().flatten();
            if let Some(answer) = blocks.rev().find_map(|block| text(&block["text"])) {
                account.answer = answer;
            }
        }
        ("result", _) => conclude(event, account),
        _ => {}
    }
}

fn conclude(event: &Value, account: &mut Account) {
    account.is_finished = true;
    account.cost_usd = event["total_cost_usd"].as_f64();
    // These are running totals, and unlike `usage` they count subagents.
    account.tokens = None;
    for used in event["modelUsage"].as_object().into_iter().flat_map(Map::values) {
        let input = ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
        account.add_tokens(sum(&input.map(|name| &used[name])), sum(&[&used["outputTokens"]]));
    }
    let result = text(&event["result"]);
    if event["is_error"] != true && event["subtype"] == "success" {
        account.error = None;
        result.into_iter().for_each(|answer| account.answer = answer);
    } else if !account.is_futile {
        let reason = result.or_else(|| text(&event["errors"][0]));
        account.error = Some(reason.or_else(|| text(&event["subtype"])).unwrap_or_default());
    }
}
