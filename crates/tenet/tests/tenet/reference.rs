//! `docs/commands.md` is the program's own help. Set `UPDATE_DOCS=1` to write it again.

use std::fs;

use crate::shop::{Shop, assert_has};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");

const INTRODUCTION: &str = r#"# Commands

This page is the program's help. `UPDATE_DOCS=1 cargo test -p tenet reference` writes it again.

Every command takes `-C DIR` and `--json`, before or after its name. Under `--json` it prints one
JSON value, and on failure that is `{"error":{"code":…,"message":…,"hint":…}}`. Progress and
warnings go to stderr. An id may be cut to any unique start of four digits or more. Paths in answers
are from the repository's root. `NO_COLOR` turns colour off.
"#;

fn describe(shop: &Shop, command: &[&str], page: &mut String) {
    let help = shop.text(&[command, &["--help"]].concat());
    assert_has(&help, "Example");
    let mut text = help.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
    if !command.is_empty() {
        let (before, rest) = text.split_once("Global options:").unwrap();
        text = format!("{before}{}", &rest[rest.find("Example").unwrap()..]);
    }
    *page += &format!("\n## {}\n\n```text\n{text}```\n", [&["tenet"], command].concat().join(" "));

    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    for name in listed.filter_map(|line| line.split_whitespace().next()) {
        if name != "help" {
            describe(shop, &[command, &[name]].concat(), page);
        }
    }
}

#[test]
fn the_reference_is_the_help_and_every_command_has_an_example() {
    let mut page = INTRODUCTION.to_owned();
    describe(&Shop::without_record(), &[], &mut page);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PATH, &page).unwrap();
    }
    assert!(
        fs::read_to_string(PATH).unwrap() == page,
        "run `UPDATE_DOCS=1 cargo test -p tenet reference`"
    );
}
