//! The example in `examples/learning-loop`. `UPDATE_DOCS=1` records its tape anew.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;
use tenet_model::testing::{Answer, MockModel};

use crate::shop::{Run, assert_has};

const CONCERN: &str = "Give every network call a timeout";

fn example(variables: &[(&str, &str)]) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/learning-loop/run"),
    );
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home.path());
    command.env("TENET", env!("CARGO_BIN_EXE_tenet")).envs(variables.iter().copied());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).run().text()
}

#[test]
fn three_concerns_become_an_entry_that_the_next_changes_model_calls_name() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        let code = "from urllib.request import urlopen\n\n\ndef fetch_bounces(url):\n    return urlopen(url, timeout=10).read().splitlines()\n";
        let mock = MockModel::scripted(vec![
            Answer::tool("read", json!({ "path": "mail/send.py" })),
            Answer::tool("write", json!({ "path": "mail/bounces.py", "content": code })),
            Answer::text("Added fetch_bounces, with a timeout as the team asks."),
        ]);
        example(&[("RECORD_FROM", &mock.url())]);
        assert!(mock.received().iter().all(|request| request.body.contains(CONCERN)));
    }
    let printed = example(&[]);
    let entry = &printed.split("Proposed entry ").nth(1).unwrap()[..8];
    assert_has(&printed, &format!("Entry {entry} is ratified"));
    let calls = Vec::from_iter(printed.lines().filter(|line| line.contains("(replayed)")));
    assert!(
        calls.len() == 3 && calls.iter().all(|call| call.ends_with(&format!("entries {entry}"))),
        "{printed}"
    );
    assert_has(&printed, &format!("{entry}  1 done, 0 failed, 0 cancelled, 0 open: {CONCERN}"));
}
