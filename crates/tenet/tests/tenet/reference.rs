//! `docs/commands.md` is the program's own help. Set `UPDATE_DOCS=1` to write it again.

use std::fs;

use crate::shop::{Shop, assert_has, column};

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
    let mut names =
        Vec::from_iter(listed.filter_map(|line| line.split_whitespace().next()).map(str::to_owned));
    if command.is_empty() {
        *page += &format!("\n```text\n{}```\n", shop.text(&["commands"]));
        names = column(&shop.json(&["commands"])["commands"], "name");
    }
    for name in names.iter().filter(|it| *it != "help") {
        describe(shop, &[command, &[name]].concat(), page);
    }
}

#[test]
fn the_help_fits_one_screen_and_every_command_has_a_man_page() {
    let shop = Shop::without_record();
    let help = shop.text(&["--help"]);
    assert!(help.lines().count() < 24 && help.lines().all(|line| line.len() < 80), "{help}");
    assert_eq!(shop.text(&["help"]), help);

    shop.text(&["man", "pages"]);
    let page = fs::read_to_string(PATH).unwrap();
    for command in page.lines().filter_map(|line| line.strip_prefix("## ")) {
        let path = shop.root().join(format!("pages/{}.1", command.replace(' ', "-")));
        assert_has(&fs::read_to_string(path).expect(command), ".SH SYNOPSIS");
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
