use crate::shop::{Shop, TASK, assert_has, column, id};

/// Each commit says what it changes, and the invoice always changes with its table.
fn with_a_past() -> Shop {
    let shop = Shop::without_record();
    for round in 0..18 {
        shop.write(
            "src/mailer/stats.py",
            format!("def count_bounces():\n    return {round} + 1\n"),
        );
        shop.commit("Count bounces anew");
        shop.write("src/billing/invoice.py", format!("def total(lines):\n    return {round}\n"));
        shop.write("db/up.sql", format!("create table orders (id{round} int);\n"));
        shop.commit("Mend the total of an invoice");
    }
    shop
}

fn advice(shop: &Shop, args: &[&str]) -> String {
    shop.json(args)["advice"].as_str().unwrap().to_owned()
}

#[test]
fn only_a_calibrated_clone_says_act() {
    let (shop, task) = (with_a_past(), ["brief", "Mend the total of an invoice"]);
    assert_eq!(advice(&shop, &task), "reverify");
    let search = &shop.json(&["calibrate"])["search"];
    assert_eq!([&search["trials"], &search["right"], &search["act"]], [36; 3]);
    assert_eq!(shop.git(&["status", "--porcelain"]) + &shop.refs(), "");

    assert_eq!([advice(&shop, &task), advice(&shop, &["find", task[1]])], ["act"; 2]);
    assert_eq!(advice(&shop, &["brief", "return"]), "reverify");
    assert_eq!(advice(&shop, &["brief", "xylophone"]), "abstain");
    assert_eq!(advice(&shop, &["brief", task[1], "--shared"]), "reverify");
    // The likeliest file is outside the scope.
    assert_ne!(advice(&shop, &["brief", task[1], "--at", "db"]), "act");

    let brief = id(&shop.json(&task));
    shop.json(&["learn", &brief, "wrong"]);
    assert_ne!(advice(&shop, &task), "act");
    assert_eq!(shop.json(&["calibrate", "--show"])["search"]["from_feedback"], 1);
    shop.json(&["learn", &brief, "--undo"]);

    assert_has(&shop.text(&["calibrate", "--level", "0.99"]), "No threshold reaches the level");
    assert_has(&shop.text(&["calibrate", "--forget"]), "not calibrated");
    assert_eq!(advice(&shop, &task), "reverify");
}

#[test]
fn a_short_history_or_another_rankers_calibration_gives_no_act() {
    let shop = Shop::without_record();
    assert_has(&shop.text(&["calibrate"]), "0 trials. 0 had a right file first.\n  It takes 30");
    assert_eq!(advice(&shop, &["brief", TASK]), "reverify");
    shop.fails(&["calibrate", "--level", "100"], 2, "usage");

    let path = shop.root().join(".git/tenet-local/calibration.json");
    let stored = std::fs::read_to_string(&path).unwrap();
    let mut stored: serde_json::Value = serde_json::from_str(&stored).unwrap();
    stored["last"]["ranker"] = 7.into();
    std::fs::write(path, stored.to_string()).unwrap();
    assert_has(&shop.text(&["brief", TASK]), "Run `tenet calibrate` again");
}

#[test]
fn a_task_about_a_file_that_was_not_read_is_unprovable() {
    let shop = Shop::without_record();
    shop.write("tenet.toml", "[index]\nmax_file_kib = 1\n");
    shop.write("src/huge.py", "deliver()\n".repeat(200));
    let brief = shop.json(&["brief", "src/huge.py should deliver once"]);
    assert_eq!(brief["advice"], "unprovable");
    assert_has(&brief["gaps"].to_string(), "src/huge.py is named, and was not read");
}

#[test]
fn predict_names_what_a_change_has_forgotten() {
    let shop = with_a_past();
    let found = shop.json(&["predict", "total"]);
    assert_eq!(
        (column(&found["predictions"], "path"), &found["advice"]),
        (vec!["db/up.sql".into()], &"reverify".into())
    );
    assert_eq!(advice(&shop, &["predict", "src/mailer"]), "abstain");
    assert_has(&shop.text(&["predict", "--diff"]), "Nothing has changed.");

    shop.write("src/billing/invoice.py", "");
    assert_has(&shop.text(&["predict", "--diff"]), "db/up.sql  in 19 of 19 commits to src/billing");
    shop.write("db/up.sql", "");
    assert_eq!(advice(&shop, &["predict", "--diff"]), "abstain");
    shop.write("new.py", "pass\n");
    assert_eq!(advice(&shop, &["predict", "new.py"]), "unprovable");
    shop.fails(&["predict"], 2, "usage");
}

#[test]
fn predict_says_act_once_it_is_calibrated() {
    let shop = Shop::without_record();
    for round in 0..70 {
        ["a.txt", "b.txt"].iter().for_each(|path| shop.write(path, round.to_string()));
        shop.commit("Both");
    }
    shop.json(&["calibrate"]);
    assert_eq!(advice(&shop, &["predict", "a.txt"]), "act");
}
