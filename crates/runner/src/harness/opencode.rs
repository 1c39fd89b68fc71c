use std::io::{self, ErrorKind};
use std::path;

use serde_json::{Value, json};

use super::{sum, text};
use crate::report::Account;
use crate::{Errand, Job};

const KEY: &str = "TENET_MODEL_KEY";

pub(super) fn prepare(errand: &Errand, job: &mut Job) -> io::Result<()> {
    // Without a title it pays a model for one, and does not report that.
    job.pass(["run", "--format=json", "--pure", "--title=Tenet"]);
    job.pass(errand.sandbox.map(|_| "--auto"));
    let mut config = json!({ "autoupdate": false, "share": "disabled", "snapshot": false });
    // Without the repository's settings, it would not look for this.
    config["instructions"] =
        json!([path::absolute(errand.folder)?.join("AGENTS.md").to_string_lossy()]);
    if errand.url.is_some() || errand.key.is_some() {
        let parts = errand.model.as_deref().and_then(|model| model.split_once('/'));
        let hint = "an address or a key needs a model in the form `provider/model`";
        let (name, model) = parts.ok_or_else(|| io::Error::new(ErrorKind::InvalidInput, hint))?;
        let provider = &mut config["provider"][name];
        provider["models"][model] = json!({});
        if let Some(url) = &errand.url {
            provider["options"]["baseURL"] = json!(url);
            job.set("OPENCODE_DISABLE_MODELS_FETCH", 1);
        }
        if let Some(key) = &errand.key {
            provider["options"]["apiKey"] = json!(format!("{{env:{KEY}}}"));
            job.set(KEY, key);
        }
    }
    job.set("OPENCODE_CONFIG_CONTENT", config);
    // Errands that share a home would contend for one database.
    job.set("OPENCODE_DB", ":memory:");
    job.set("OPENCODE_DISABLE_AUTOUPDATE", 1);
    job.set("OPENCODE_DISABLE_LSP_DOWNLOAD", 1);
    // Neither this nor `--pure` keeps it from loading the files in `.opencode/plugins`.
    job.set("OPENCODE_DISABLE_PROJECT_CONFIG", 1);
    Ok(())
}

pub(super) fn hear(kind: &str, event: &Value, account: &mut Account) {
    let part = &event["part"];
    match kind {
        "step_start" => account.is_finished = false,
        "text" => text(&part["text"]).into_iter().for_each(|answer| account.answer = answer),
        "step_finish" => {
            let (tokens, cache) = (&part["tokens"], &part["tokens"]["cache"]);
            let input = sum(&[&tokens["input"], &cache["read"], &cache["write"]]);
            account.add_tokens(input, sum(&[&tokens["output"], &tokens["reasoning"]]));
            // It gives zero for a model whose price it does not know.
            if let Some(usd) = part["cost"].as_f64().filter(|usd| *usd > 0.0) {
                *account.cost_usd.get_or_insert_default() += usd;
            }
            account.is_finished = part["reason"] != "tool-calls";
            if part["reason"] == "stop" {
                account.error = None;
            }
        }
        "error" => {
            let error = &event["error"];
            let reason = text(&error["data"]["message"]).or_else(|| text(&error["name"]));
            account.error = Some(reason.unwrap_or_default());
        }
        _ => {}
    }
}
