use serde_json::{Value, json};

use super::{sum, text};
use crate::report::Account;
use crate::{Errand, Job};

const KEY: &str = "CODEX_API_KEY";
const SETTINGS: [&str; 8] = [
    "approval_policy=\"never\"",
    "check_for_update_on_startup=false",
    "analytics.enabled=false",
    "feedback.enabled=false",
    "features.hooks=false",
    "features.plugins=false",
    "features.apps=false",
    // A snapshot is a file that holds the environment, and so the key.
    "features.shell_snapshot=false",
];

pub(super) fn prepare(errand: &Errand, job: &mut Job) {
    job.pass(["exec", "--json", "--ephemeral", "--skip-git-repo-check"]);
    let mode = if errand.sandbox.is_some() { "danger-full-access" } else { "workspace-write" };
    job.pass(["--sandbox", mode]);
    SETTINGS.into_iter().for_each(|setting| job.pass(["-c", setting]));
    if let Some(url) = &errand.url {
        // Its own provider would try WebSockets first, which few other servers speak.
        let key = errand.key.as_ref().map(|_| format!(",env_key=\"{KEY}\"")).unwrap_or_default();
        let provider = format!("{{name=\"tenet\",base_url={}{key}}}", json!(url));
        job.pass(["-c", "model_provider=\"tenet\""]);
        job.pass(["-c", &format!("model_providers.tenet={provider}")]);
    }
    errand.key.iter().for_each(|key| job.set(KEY, key));
}

pub(super) fn hear(kind: &str, event: &Value, account: &mut Account) {
    match kind {
        "item.completed" if event["item"]["type"] == "agent_message" => {
            account.answer = text(&event["item"]["text"]).unwrap_or_default();
        }
        "turn.completed" => {
            let usage = &event["usage"];
            account.add_tokens(sum(&[&usage["input_tokens"]]), sum(&[&usage["output_tokens"]]));
            // It also calls each retry an error.
            (account.is_finished, account.error) = (true, None);
        }
        "turn.failed" => account.error = Some(text(&event["error"]["message"]).unwrap_or_default()),
        "error" => account.error = text(&event["message"]),
        _ => {}
    }
}
