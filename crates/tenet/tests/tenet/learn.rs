use std::fs;

use crate::shop::{Run, Shop, TASK, assert_has, column, id};

const INVOICE: &str = "src/billing/invoice.py";

fn first(shop: &Shop, options: &[&str]) -> String {
    column(&shop.json(&[&["brief", TASK], options].concat())["code"], "path").remove(0)
}

#[test]
fn feedback_changes_this_clones_ranking_until_it_is_undone() {
    let shop = Shop::without_record();
    let (brief, shared) = (shop.json(&["brief", TASK]), shop.json(&["brief", TASK, "--shared"]));
    for _ in 0..2 {
        assert_has(&shop.text(&["learn", &id(&brief), "correct", "total"]), "raises src/billing");
    }
    assert_eq!(column(&shop.json(&["learn", "--list"])["feedback"], "verdict"), ["correct"]);

    // It is no part of the cache, and in no ref.
    fs::remove_dir_all(shop.root().join(".git/tenet")).unwrap();
    assert_eq!(first(&shop, &[]), INVOICE);
    assert_eq!(shop.json(&["brief", TASK, "--shared"]), shared);
    assert_eq!(shop.refs() + &shop.git(&["status", "--porcelain"]), "");

    assert_has(&shop.text(&["learn", &id(&brief), "--undo"]), "Took back 1 verdict.");
    assert_eq!(shop.json(&["brief", TASK]), brief);
}

#[test]
fn wrong_lowers_the_first_file_and_a_changed_mind_replaces_it() {
    let shop = Shop::without_record();
    let brief = id(&shop.json(&["brief", TASK]));
    shop.json(&["learn", &brief, "WRONG"]);
    assert_eq!(first(&shop, &[]), "src/mailer/stats.py");
    shop.json(&["learn", &brief, "partial"]);
    assert_eq!(first(&shop, &[]), "src/mail/send.py");
    assert_has(&shop.text(&["learn", &brief, "wrong", INVOICE]), "give `correct` instead");
}

#[test]
fn other_words_ids_and_scopes_are_refused() {
    let shop = Shop::without_record();
    let brief = id(&shop.json(&["brief", TASK]));
    assert_has(&shop.fails(&["learn", &brief, "good"], 2, "usage"), "correct, wrong, partial");
    shop.fails(&["learn", &brief], 2, "usage");
    shop.fails(&["learn", "0000", "correct"], 2, "unknown_id");
    shop.fails(&["learn", &brief, "correct", "src/absent.py"], 2, "unknown_scope");
    (0..21).for_each(|n| shop.write(&format!("many/{n}.py"), "pass\n"));
    shop.fails(&["learn", &brief, "correct", "many"], 2, "bad_scope");
    let empty = id(&shop.json(&["brief", "xylophone"]));
    shop.fails(&["learn", &empty, "wrong"], 2, "usage");
    assert_eq!(shop.json(&["learn", "--list"])["feedback"].to_string(), "[]");

    shop.json(&["learn", &empty, "correct", INVOICE]);
    assert_eq!(shop.json(&["brief", "xylophone"])["code"][0]["path"], INVOICE);
}

#[test]
fn writers_at_once_lose_nothing_and_only_the_newest_are_kept() {
    let shop = Shop::without_record();
    let briefs: Vec<_> =
        (0..6).map(|n| id(&shop.json(&["brief", &format!("deliver {n}")]))).collect();
    std::thread::scope(|threads| {
        for brief in &briefs {
            threads.spawn(|| shop.tenet(&["learn", brief, "correct"]).run().text());
        }
    });
    let path = shop.root().join(".git/tenet-local/feedback.json");
    let mut stored: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let remarks = stored["remarks"].as_array_mut().unwrap();
    assert_eq!(remarks.len(), 6);

    *remarks = remarks.iter().cycle().take(500).cloned().collect();
    fs::write(path, stored.to_string()).unwrap();
    shop.json(&["learn", &briefs[0], "wrong", "deliver"]);
    let verdicts = column(&shop.json(&["learn", "--list"])["feedback"], "verdict");
    assert_eq!((verdicts.len(), verdicts[499].as_str()), (500, "wrong"));
}

#[test]
fn damaged_feedback_is_named_and_never_overwritten() {
    let shop = Shop::without_record();
    shop.write(".git/tenet-local/feedback.json", "{\"format\":1,\"rem");
    let brief = shop.json(&["brief", TASK]);
    assert_has(&brief["gaps"].to_string(), "Feedback was not used");
    assert_has(
        &shop.fails(&["learn", &id(&brief), "correct"], 3, "io"),
        "feedback.json is damaged",
    );
    shop.write(".git/tenet-local/feedback.json", "{\"format\":2}");
    shop.fails(&["learn", &id(&brief), "correct"], 3, "upgrade");
}
