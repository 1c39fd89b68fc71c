use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column};

const PRINTS: &str = "def deliver(to):\n    print(to)\n";

fn ruled() -> Shop {
    let shop = Shop::new();
    shop.ratify("No prints", "src", &["--forbid", "print($$$A)"]);
    shop.ratify(RETRY, "src/mail/send.py::deliver", &[]);
    shop
}

#[test]
fn a_bare_tenet_shows_one_screen_with_a_command_for_each_line() {
    assert_has(&Shop::without_record().text(&[]), "briefs need none");
    let shop = ruled();
    assert_has(
        &shop.tenet(&[]).current_dir(shop.scratch()).ask().error(2, "no_repository"),
        "--help",
    );
    shop.propose("Totals are in cents", "src/billing", &[]);
    shop.task(TASK, &[]);
    let _claim = shop.claim(&[]);
    shop.json(&["inbox", "leave", "Slow", "--position", "board"]);
    shop.write("src/mail/send.py", PRINTS);
    let (refs, screen) = (shop.refs(), shop.json(&[]));
    let counts = [
        &screen["waiting"]["reviews"],
        &screen["waiting"]["letters"],
        &screen["stale"],
        &screen["work"]["running"],
        &screen["letters"],
    ];
    assert_eq!((counts, screen["present"].as_array().unwrap().len()), ([&json!(1); 5], 1));
    assert_eq!(column(&screen["alerts"], "command"), ["tenet check"]);
    let text = shop.text(&[]);
    assert!(
        text.lines().count() <= 24
            && text
                .lines()
                .skip(1)
                .all(|it| it.len() <= 80 && (it.is_empty() || it.contains("tenet "))),
        "{text}"
    );
    assert_eq!(shop.refs(), refs);

    shop.write("tenet.toml", "[index");
    assert_has(&shop.text(&[]), "cannot read the index: tenet.toml:1");
}

#[test]
fn watch_reports_only_what_is_new_and_outlasts_a_broken_file() {
    let shop = ruled();
    let mut child = shop.tenet(&["watch", "--json", "--interval", "50"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    // Whole, as a look could otherwise fall between emptying a file and filling it.
    let save = |path: &str, text: &str| {
        std::fs::rename(shop.save("next", text), shop.root().join(path)).unwrap()
    };
    assert_eq!(next()["is_first"], true);
    save("src/mail/send.py", PRINTS);
    let mut news = next();
    // The checks and the entries are read one after the other.
    let stale = column(&news["stale"], "text");
    if news["findings"] == json!([]) {
        news = next();
    }
    assert_eq!([column(&news["findings"], "line"), stale], [["2"], [RETRY]]);

    save("src/mail/send.py", &format!("\n\n{PRINTS}"));
    save("src/billing/invoice.py", "print(1)\n");
    let news = next();
    assert_eq!(
        (column(&news["findings"], "path"), &news["stale"]),
        (vec!["src/billing/invoice.py".into()], &json!([]))
    );
    save("tenet.toml", "[index");
    assert_eq!(next()["error"]["code"], "bad_setting");
    save("src/billing/invoice.py", "");
    save("tenet.toml", "");
    assert_eq!(column(&next()["mended"], "path"), ["src/billing/invoice.py"]);

    rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::INT,
    )
    .unwrap();
    assert!(child.wait().unwrap().success());
}
