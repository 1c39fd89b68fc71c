//! What other programs, and accidents, do to a record.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::shop::Shop;

/// The lines of the newest commit of the chain.
pub(crate) fn last_batch(shop: &Shop) -> Vec<Value> {
    let batch = shop.git(&["show", "refs/tenet/record:events.jsonl"]);
    batch.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Takes the newest commit off the chain, and gives its lines.
pub(crate) fn take_back(shop: &Shop) -> Vec<Value> {
    let lines = last_batch(shop);
    shop.git(&["update-ref", "refs/tenet/record", "refs/tenet/record^"]);
    lines
}

/// Appends a batch with git alone, as another program would.
pub(crate) fn append(shop: &Shop, events: &str) {
    let checkout = shop.checkout();
    let git = |args: &[&str], input: &str| {
        String::from_utf8(checkout.run_with_input(args, input.as_bytes()).unwrap()).unwrap()
    };
    let blob = git(&["hash-object", "-w", "--stdin"], events);
    let tree = git(&["mktree"], &format!("100644 blob {}\tevents.jsonl\n", blob.trim()));
    let commit = shop.git(&["commit-tree", "-p", "refs/tenet/record", "-m", "append", tree.trim()]);
    shop.git(&["update-ref", "refs/tenet/record", &commit]);
}

/// Through a child, because a file that this process has had open for writing cannot be run while
/// another test's fork still holds it.
pub(crate) fn write_script(path: &Path, script: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#]);
    assert!(shell.arg(path).arg(script).status().unwrap().success());
}

/// The program, with a git that runs `script` before the first call whose arguments hold `call`.
pub(crate) fn interrupted(shop: &Shop, args: &[&str], call: &str, script: &str) -> Command {
    let (path, folder) = (std::env::var("PATH").unwrap(), shop.scratch().display());
    let once = format!("if mkdir '{folder}/once' 2>/dev/null; then {script}; fi");
    let git = format!("PATH='{path}'\ncase \"$*\" in *{call}*) {once};; esac\nexec git \"$@\"");
    write_script(&shop.scratch().join("git"), &git);
    fs::remove_dir(shop.scratch().join("once")).ok();
    let mut command = shop.tenet(args);
    command.env("PATH", format!("{folder}:{path}"));
    command
}
