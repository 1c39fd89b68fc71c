use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde_json::Value;

use super::{sum, text};
use crate::report::{Account, MAX_LINE_BYTES};
use crate::{Errand, Job};

const SETTINGS: &str = r#"{
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
  "privacy": { "usageStatisticsEnabled": false }
}
"#;

pub(super) fn prepare(errand: &Errand, job: &mut Job) -> io::Result<()> {
    let mode = if errand.sandbox.is_some() { "yolo" } else { "auto_edit" };
    job.pass(["--output-format=stream-json", "--approval-mode", mode]);
    // The flag takes effect after the settings are read, so the repository's own stay unread,
    // with their hooks. A relaunch would read them.
    job.pass(["--skip-trust"]);
    job.set("GEMINI_CLI_NO_RELAUNCH", true);
    // An empty list would allow every server.
    job.pass(["--allowed-mcp-server-names=tenet-allows-none", "--extensions=none"]);
    job.set("GEMINI_TELEMETRY_ENABLED", false);
    if errand.sandbox.is_some() {
        job.set("GEMINI_SANDBOX", false);
    }
    errand.url.iter().for_each(|url| job.set("GOOGLE_GEMINI_BASE_URL", url));
    if let Some(key) = &errand.key {
        job.set("GEMINI_API_KEY", key);
        // Given an address, it would choose a way to sign in that it then rejects.
        job.set("GEMINI_CLI_AUTH_OVERRIDE", "gemini-api-key");
    }
    match write_settings(&errand.home.join(".gemini")) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}

/// No flag or variable turns its usage statistics off.
fn write_settings(folder: &Path) -> io::Result<()> {
    // An earlier errand could have left a link that leads out of the sandbox.
    if folder.is_symlink() {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    File::create_new(folder.join("settings.json"))?.write_all(SETTINGS.as_bytes())
}

pub(super) fn hear(kind: &str, event: &Value, account: &mut Account) {
    match kind {
        "init" => account.model = text(&event["model"]),
        "message" if event["role"] == "assistant" && account.answer.len() < MAX_LINE_BYTES => {
            account.answer.extend(event["content"].as_str());
        }
        // A message comes in pieces, and nothing else marks where the next begins.
        "tool_use" => account.answer.clear(),
        "error" if event["severity"] == "error" => account.error = text(&event["message"]),
        "result" => conclude(event, account),
        _ => {}
    }
}

fn conclude(event: &Value, account: &mut Account) {
    account.is_finished = true;
    let stats = &event["stats"];
    if let Some(input) = stats["input_tokens"].as_u64() {
        // Thinking is paid for as output, and is counted only in the total.
        let rest = sum(&[&stats["total_tokens"]]).saturating_sub(input);
        account.tokens = Some((input, rest.max(sum(&[&stats["output_tokens"]]))));
    }
    // The model that it starts with can be `auto`.
    let models = stats["models"].as_object().into_iter().flatten();
    if let Some((model, _)) = models.max_by_key(|(_, used)| used["total_tokens"].as_u64()) {
        account.model = Some(model.clone());
    }
    let reason = text(&event["error"]["message"]).or(account.error.take());
    account.error = (event["status"] != "success").then(|| reason.unwrap_or_default());
}
