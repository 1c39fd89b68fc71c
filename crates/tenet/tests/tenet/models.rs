//! Models at work, against a server on loopback.

use std::fs;

use serde_json::json;
use tenet_model::testing::{Answer, MockModel};

use crate::modelling::{edit, write};
use crate::shop::{RETRY, Run, Shop, assert_has, column, field};
use crate::team::keeps;
use crate::worker::STATS;

const GATE: &str = "[[gate]]\nname = \"two\"\nrun = \"grep -q 'return 2' src/mailer/stats.py || { echo It must be two; exit 1; }\"";

#[test]
fn a_model_reads_searches_edits_and_retries_with_the_diagnostics_in_either_shape() {
    for shape in ["openai", "anthropic"] {
        let shop = Shop::with_settings(GATE);
        let entry = shop.ratify(RETRY, "src/mailer", &[]);
        let replace =
            |old, new| Answer::tool("replace", json!({ "path": STATS, "old": old, "new": new }));
        let mock = MockModel::scripted(vec![
            Answer::Status(429),
            Answer::tool("search", json!({ "pattern": "def deliver" })),
            Answer::tool("find", json!({ "query": "invoice total" })),
            Answer::tool("read", json!({ "path": STATS })),
            replace("return 0", "return 1"),
            Answer::tool("note", json!({ "text": "It returns one" })),
            Answer::text("Done."),
            replace("return 1", "return 2"),
            Answer::tool("gates", json!({})),
            Answer::text("It counts two now."),
        ]);
        shop.use_model("standard", &mock, &["--via", shape]);
        let task = shop.task("Count the bounces", &["--at", "src/mailer"]);
        let review = field(&shop.work(&[]).json()["attempts"][0], "review");

        let last = mock.received().pop().unwrap().body;
        for seen in [
            "src/mail/send.py:6:def deliver",
            "invoice.py",
            "2\\t    return 0",
            "It must be two",
            "All have passed",
        ] {
            assert_has(&last, seen);
        }
        assert_has(&shop.text(&["review", "show", &review]), "It counts two now.");
        let (usage, shown) = (
            shop.json(&["usage", "--calls", "--task", &task]),
            shop.json(&["task", "show", &task]),
        );
        assert_eq!(
            (&usage["total"]["calls"], &usage["total"]["cost_micros"]),
            (&9.into(), &40_500.into())
        );
        let call = &usage["calls"][8];
        assert_eq!(
            (&call["brief"], &call["entries"][0]),
            (&shown["attempts"][0]["brief"], &entry.into())
        );
        assert_eq!(
            (&usage["models"][0]["of"], &shown["notes"][0]["text"]),
            (&format!("{shape}/standard").into(), &"It returns one".into())
        );
        assert_has(&field(&shop.json(&["receipt", "show", &field(call, "prompt")]), "text"), RETRY);
    }
}

#[test]
fn a_model_that_misbehaves_fails_its_attempt_and_loses_nothing() {
    let shop = Shop::new();
    let outside = shop.save("outside.txt", "Not for the model");
    std::os::unix::fs::symlink(shop.scratch(), shop.root().join("link")).unwrap();
    shop.commit("Link");
    let read = |path: &str| Answer::tool("read", json!({ "path": path }));
    for (answer, said) in [
        (Answer::tool("fly", json!({})), "makes no sense"),
        (Answer::tool("read", json!({ "file": 1 })), "makes no sense"),
        (read(STATS), "is in a loop"),
        (read(&outside), "outside its work tree"),
        (read("link/outside.txt"), "outside its work tree"),
        (write("link/new/made.txt", "x"), "outside its work tree"),
        (write("src/../../made.txt", "x"), "outside its work tree"),
        (write(".GIT", "x"), "outside its work tree"),
        (Answer::Status(429), "still busy after 5 tries"),
        (Answer::Half, "gave a reply that"),
        (Answer::Raw("[]".into()), "gave a reply that"),
        (Answer::Cut("I have".into()), "cut off"),
    ] {
        let mock = shop.model("standard", vec![write("kept.txt", "So far"), answer], &[]);
        let task = shop.task("Count the bounces", &["--attempts", "1"]);
        assert_has(&shop.work(&[]).stderr, said);
        let attempt = &shop.json(&["task", "show", &task])["attempts"][0];
        assert_eq!((&attempt["status"], shop.state(&task)), (&"failed".into(), "failed".into()));
        assert_eq!(
            fs::read_to_string(format!("{}/kept.txt", field(attempt, "worktree"))).unwrap(),
            "So far"
        );
        assert!(shop.json(&["usage", "--task", &task])["total"]["calls"].as_u64() >= Some(2));
        assert!(mock.received().iter().all(|it| !it.body.contains("Not for the model")));
    }
    assert!(!shop.scratch().join("new").exists());
}

#[test]
fn a_model_that_is_down_costs_one_attempt_and_not_all() {
    let shop = Shop::new();
    let _mock = shop.model("standard", vec![Answer::Status(501)], &[]);
    let tasks = ["One", "Two"].map(|text| shop.task(text, &[]));
    assert_has(&shop.work(&[]).error(3, "bad_model"), "status 501");
    assert_eq!(tasks.map(|task| shop.statuses(&task).len()), [1, 0]);
}

#[test]
fn a_refused_key_and_an_unknown_address_each_get_their_remedy() {
    for (status, remedy) in [(401, "tenet secret rotate"), (404, "`/v1`")] {
        let shop = Shop::new();
        let _mock = shop.model("standard", vec![Answer::Status(status); 2], &[]);
        shop.task("One", &[]);
        assert_has(&shop.work(&[]).error(3, "model_refused"), remedy);
        assert_has(&shop.tenet(&["models"]).run().stdout, remedy);
    }
}

#[test]
fn rules_choose_the_size_and_models_probes_each() {
    let shop = Shop::with_settings(
        "[[model]]\nposition = \"dba\"\nsize = \"deep\"\n[[model]]\nwork = \"judge\"\nsize = \"quick\"",
    );
    shop.organize("[[step]]\ndo = \"open\"\nposition = \"dba\"\nscopes = [\"db\"]");
    let _mocks =
        ["quick", "standard", "deep"].map(|size| shop.model(size, vec![Answer::text(size)], &[]));
    let tasks =
        [&[][..], &["--to", "dba"]].map(|to| shop.task("Why?", &[&["--judgment"], to].concat()));
    shop.work(&["--parallel", "2"]).json();
    assert_eq!(
        tasks.map(|task| field(&shop.json(&["task", "show", &task]), "answer")),
        ["quick", "deep"]
    );
    assert_eq!(column(&shop.json(&["usage"])["positions"], "of"), ["null", "dba"]);

    assert_has(&shop.text(&["models"]), "for $0.0045: standard");
    assert_eq!(shop.json(&["usage"])["total"]["calls"], 5);
    assert_has(
        &shop.fails(&["models", "set", "quick", "--via", "openai", "--name", "x"], 2, "usage"),
        "input-price",
    );
    shop.agent(&["models", "unset", "quick"]).ask().error(1, "person_required");
}

#[test]
fn protected_data_goes_only_to_a_local_model_and_only_its_digest_is_kept() {
    let shop =
        Shop::with_settings("[[gate]]\nname = \"loud\"\nrun = \"echo Jane; echo Roe | rev\"");
    let (hosted, tape) = (shop.model("standard", edit(), &[]), shop.scratch().join("tape"));
    let task = shop.task("Mend the bounces of Jane Roe", &["--data", "customer"]);
    let options = ["--data", "customer", "--record", tape.to_str().unwrap()];
    assert_has(&shop.work(&options).text(), "no local model");

    let local = shop.model(
        "private",
        vec![edit().remove(0), Answer::text("Jane Roe is mended")],
        &["--local"],
    );
    shop.work(&options).json();
    assert_eq!((hosted.received().len(), shop.state(&task)), (0, "review".into()));
    assert_has(&local.received()[0].body, "Jane Roe");
    assert!(!local.received()[0].body.contains(r#""name":"find""#));
    assert_has(&shop.text(&["task", "show", &task]), "Jane Roe");
    assert!(!keeps(&shop, ".", "Jane Roe") && !keeps(&shop, ".", "eoR"));
    let files = Vec::from_iter(
        fs::read_dir(tape).unwrap().map(|it| fs::read_to_string(it.unwrap().path()).unwrap()),
    );
    assert!(files.len() == 2 && files.iter().all(|text| !text.contains("Jane")));
}

#[test]
fn a_tape_replays_a_run_in_another_repository_and_names_what_differed() {
    let first = Shop::new();
    let (mock, tape) =
        (first.model("standard", edit(), &[]), first.scratch().join("tape").display().to_string());
    first.task("Count the bounces", &[]);
    first.work(&["--record", &tape]).json();

    let second = Shop::new();
    second.git(&["config", "tenet.allowUnconfined", "true"]);
    let task = second.task("Count the bounces", &[]);
    second.work(&["--replay", &tape]).json();
    assert_eq!((second.state(&task), mock.received().len()), ("review".into(), 2));
    assert_eq!(column(&second.json(&["usage", "--calls"])["calls"], "costing"), ["replayed"; 2]);
    second.task("Count all the bounces", &[]);
    assert_has(&second.work(&["--replay", &tape]).error(1, "tape_miss"), "Count all the bounces");
}

#[test]
#[ignore = "needs llama.cpp: cargo xtask test-services"]
fn services_a_call_goes_through_a_real_llama_server() {
    let (shop, url) = (Shop::new(), std::env::var("TENET_TEST_LLAMA").unwrap());
    for (size, shape) in [("standard", "openai"), ("quick", "anthropic")] {
        shop.json(&[
            "models",
            "set",
            size,
            "--via",
            shape,
            "--name",
            "smol",
            "--url",
            &url,
            "--local",
            "--max-tokens",
            "200",
        ]);
        let probed = shop.json(&["models", "probe", size]);
        assert_has(&probed["models"][0]["probe"]["reply"].to_string(), "Paris");
    }
    let calls = shop.json(&["usage", "--calls"])["calls"].clone();
    assert_eq!(column(&calls, "costing"), ["priced"; 2]);
    assert!(
        calls[0]["input_tokens"].as_u64() > Some(10)
            && calls[0]["output_tokens"].as_u64() > Some(0)
    );
}

#[test]
fn a_models_next_attempt_starts_from_what_its_last_one_left() {
    let shop = Shop::new();
    let answers = [vec![write("kept.txt", "So far"), Answer::Cut("I".into())], edit()].concat();
    let mock = shop.model("standard", answers, &[]);
    let task = shop.task("Count the bounces", &[]);
    shop.work(&[]).json();
    assert_eq!(shop.statuses(&task), ["failed", "submitted"]);
    assert_has(&mock.received()[2].body, "left unfinished, in kept.txt");
    let review = field(&shop.json(&["task", "show", &task]), "review");
    assert_has(&shop.text(&["review", "show", &review]), "+So far");
}
