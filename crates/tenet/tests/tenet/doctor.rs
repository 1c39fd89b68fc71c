use serde_json::Value;

use crate::shop::{RETRY, Run, Shop, assert_has};
use crate::team::Team;

/// The exit status, and each thing that is not well as `status: remedy`.
fn examine(shop: &Shop, is_on_path: bool) -> (i32, String) {
    let git = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .find(|it| it.join("git").exists());
    let folder = shop.scratch().join("bin");
    std::fs::remove_dir_all(&folder).ok();
    std::fs::create_dir(&folder).unwrap();
    let programs = [git.unwrap().join("git"), env!("CARGO_BIN_EXE_tenet").into()];
    for program in &programs[..=usize::from(is_on_path)] {
        std::os::unix::fs::symlink(program, folder.join(program.file_name().unwrap())).unwrap();
    }
    let done = shop.tenet(&["doctor"]).env("PATH", folder).ask();
    let answer: Value = serde_json::from_str(&done.stdout).unwrap();
    let unwell = answer["checks"].as_array().unwrap().iter().filter(|it| it["status"] != "ok");
    let line = |it: &Value| {
        format!("{}: {}\n", it["status"].as_str().unwrap(), it["remedy"].as_str().unwrap())
    };
    (done.exit.unwrap(), unwell.map(line).collect())
}

#[test]
fn following_each_remedy_leaves_nothing_to_say() {
    let shop = Shop::without_record();
    shop.write("CLAUDE.md", "");
    let first = "warning: Run `tenet hosts install claude`.\n";
    assert_eq!(examine(&shop, true), (0, first.to_owned()));
    shop.json(&["init"]);
    shop.json(&["hosts", "install", "claude"]);
    assert_eq!(examine(&shop, true), (0, String::new()));

    let (exit, said) = examine(&shop, false);
    assert_eq!(exit, 1);
    assert_has(&said, "problem: Put its folder on the PATH");
    shop.write(".mcp.json", "{}");
    assert_eq!(
        examine(&shop, true),
        (1, "problem: Run `tenet hosts install claude`.\n".to_owned())
    );
    shop.json(&["hosts", "install", "claude"]);

    shop.json(&["knowledge", "export"]);
    shop.ratify(RETRY, "src/mail/send.py::deliver", &["--forbid", "print($A)"]);
    shop.write("src/mail/send.py", "def deliver(to):\n    print(to)\n");
    let (_, said) = examine(&shop, true);
    ["knowledge stale", "tenet check", "knowledge export"]
        .iter()
        .for_each(|it| assert_has(&said, it));
}

#[test]
fn an_unfetched_record_and_a_broken_setting_are_problems_and_each_is_said_once() {
    let team = Team::new();
    let bob = team.plain_clone("bob");
    assert_has(&examine(&bob, true).1, "problem: Run `tenet sync`.");
    bob.write("tenet.toml", "[index");
    let (exit, said) = examine(&bob, true);
    assert_eq!((exit, said.matches("problem: Mend tenet.toml").count()), (1, 1));
}
