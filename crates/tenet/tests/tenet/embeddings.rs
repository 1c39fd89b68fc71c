use std::fs;
use std::time::Duration;

use tenet_embed::testing::{Reply, Server, meanings};

use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column};

const INDEX: [&str; 2] = ["embeddings", "index"];
const STATUS: [&str; 2] = ["embeddings", "status"];
const FETCH: [&str; 2] = ["embeddings", "fetch"];
const SEARCH: [&str; 3] = ["embeddings", "search", "money"];

pub(crate) fn use_endpoint(shop: &Shop, server: &Server) {
    shop.git(&["config", "tenet.embeddings.url", &server.url]);
    shop.git(&["config", "tenet.embeddings.model", "small"]);
    shop.git(&["config", "tenet.embeddings.timeout", "60000"]);
}

#[test]
fn an_endpoint_embeds_code_once_and_a_query_sends_only_its_task() {
    let (shop, server) = (Shop::new(), Server::start(|request, _| meanings(request)));
    use_endpoint(&shop, &server);
    shop.ratify(RETRY, "src", &[]);
    assert_has(&shop.fails(&SEARCH, 1, "no_embeddings"), "tenet embeddings index");
    assert_eq!(shop.json(&STATUS)["enabled"], false);
    assert!(server.requests().is_empty());

    assert_has(&shop.text(&INDEX), "5 symbols and 1 entry have vectors (6 made in this run)");
    assert_eq!(shop.json(&INDEX)["embedded"], 0);
    shop.write("src/billing/invoice.py", "def tax(): pass\ndef total(lines): return sum(lines)\n");
    let before = server.requests().len();
    let found = shop.json(&SEARCH);
    assert_eq!(column(&found["hits"], "symbol")[0], "total");
    assert_has(found["gaps"][0].as_str().unwrap(), "lack 1 symbol");
    let sent = server.requests().split_off(before);
    assert_eq!(sent.iter().flat_map(|it| it.texts()).collect::<Vec<_>>(), ["money"]);
    assert_has(&shop.text(&STATUS), "for 5 of 6 symbols");
    assert_eq!(shop.json(&INDEX)["embedded"], 1);

    assert_eq!(shop.json(&["embeddings", "forget"])["removed"], true);
    shop.fails(&SEARCH, 1, "no_embeddings");
}

#[test]
fn variables_win_over_git_config_and_settings_are_checked() {
    let (shop, server) = (Shop::without_record(), Server::start(|request, _| meanings(request)));
    let index = |name: &str, value: &str| shop.tenet(&INDEX).env(name, value).ask();
    assert_has(&index("TENET_EMBEDDINGS_URL", &server.url).error(3, "bad_setting"), ".model");
    use_endpoint(&shop, &server);
    index("TENET_EMBEDDINGS_TIMEOUT", "soon").error(3, "bad_setting");
    assert_eq!(index("TENET_EMBEDDINGS_MODEL", "large").json()["model"], "large");
    index("TENET_EMBEDDINGS_KEY", "sk-1").json();
    assert_has(&server.requests().pop().unwrap().head, "Bearer sk-1");
}

#[test]
fn an_endpoint_that_refuses_does_not_turn_embeddings_on() {
    let shop = Shop::without_record();
    use_endpoint(&shop, &Server::start(|_, _| Reply::Whole(401, "", Vec::new())));
    assert_has(&shop.fails(&INDEX, 3, "network"), "TENET_EMBEDDINGS_KEY");
    assert_eq!(shop.json(&STATUS)["enabled"], false);
}

#[test]
fn a_model_that_is_absent_or_cut_short_fails_only_the_embeddings_commands() {
    let shop = Shop::without_record();
    use_endpoint(&shop, &Server::start(|request, _| meanings(request)));
    shop.json(&INDEX);
    shop.git(&["config", "--unset", "tenet.embeddings.url"]);
    let folder = shop.scratch().join(".cache/tenet/models/all-MiniLM-L6-v2");
    for problem in ["not fetched", "cut short"] {
        for command in [&INDEX[..], &SEARCH] {
            let error = shop.fails(command, 3, "bad_model");
            assert_has(&error, problem);
            assert_has(&error, "tenet embeddings fetch");
        }
        assert_has(&shop.text(&STATUS), problem);
        assert_has(&shop.text(&["brief", TASK]), "Mailer.send");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("model.safetensors"), "a start").unwrap();
    }
    assert_eq!(shop.json(&["embeddings", "forget", "--model"])["removed_model"], true);
    assert!(!folder.exists());
}

#[test]
fn a_killed_or_wrong_download_is_not_taken_for_a_model() {
    let shop = Shop::without_record();
    let hub = Server::start(|_, before| match before {
        0 => Reply::Stalled(vec![0; 1000]),
        _ => Reply::ok("not the weights"),
    });
    let part = shop.scratch().join(".cache/tenet/models/all-MiniLM-L6-v2/model.safetensors.part");
    let mut child = shop.tenet(&FETCH).env("HF_ENDPOINT", &hub.url).spawn().unwrap();
    while !part.exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_has(&shop.fails(&INDEX, 3, "bad_model"), "not fetched");
    let wrong = shop.tenet(&FETCH).env("HF_ENDPOINT", &hub.url).ask();
    assert_has(&wrong.error(3, "network"), "cut short");
    assert!(!part.exists());
}

#[test]
fn a_killed_index_goes_on_from_where_it_was() {
    const PROBE_AND_FIRST_SAVE: usize = 1 + 256 / 32;
    let shop = Shop::without_record();
    shop.write("many.py", (0..295).map(|n| format!("def f{n}(): pass\n")).collect::<String>());
    let server = Server::start(|request, before| match before {
        PROBE_AND_FIRST_SAVE => Reply::Stalled(b"{}".into()),
        _ => meanings(request),
    });
    use_endpoint(&shop, &server);
    let mut child = shop.tenet(&INDEX).spawn().unwrap();
    while server.requests().len() <= PROBE_AND_FIRST_SAVE {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(shop.json(&INDEX)["embedded"], 300 - 256);
}

#[test]
#[ignore = "needs `tenet embeddings fetch`"]
fn the_real_model_finds_code_by_words_that_it_does_not_use() {
    let shop = Shop::without_record();
    let folder = tenet_embed::ModelFolder::of_user().unwrap();
    let models = folder.path().parent().unwrap().canonicalize().unwrap();
    let ask = |args: &[&str]| shop.tenet(args).env("TENET_MODEL_DIR", &models).ask().json();
    assert_eq!(ask(&INDEX)["embedded"], 5);
    let found = ask(&["embeddings", "search", "how much does the customer owe"]);
    assert_eq!(found["hits"][0]["symbol"], "total");
}

#[test]
fn a_brief_finds_code_by_meaning_unless_it_is_shared() {
    let (shop, server) = (Shop::without_record(), Server::start(|request, _| meanings(request)));
    use_endpoint(&shop, &server);
    assert_eq!(shop.json(&["brief", "money"])["advice"], "abstain");
    shop.json(&INDEX);
    let brief = shop.json(&["brief", "money"]);
    assert_eq!(brief["advice"], "reverify");
    assert_eq!(column(&brief["code"], "symbol")[0], "total");
    assert_eq!(shop.json(&["brief", "money", "--shared"])["advice"], "abstain");
}

#[test]
fn the_model_is_fetched_outside_any_repository() {
    let (shop, hub) = (Shop::without_record(), Server::start(|_, _| Reply::ok("not the weights")));
    let asked = shop.tenet(&FETCH).current_dir("/").env("HF_ENDPOINT", &hub.url).ask();
    assert_has(&asked.error(3, "network"), "cut short");
}
