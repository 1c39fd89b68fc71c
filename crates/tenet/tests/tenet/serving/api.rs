use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};

use reqwest::Method;
use serde_json::{Value, json};

use super::scene::Scene;
use super::{Answered, Served};
use crate::shop::{RETRY, Shop, TASK, assert_has, column, field};

#[test]
fn an_answer_is_the_commands_and_is_never_behind() {
    let shop = Shop::new();
    let server = shop.serve(&[]);
    let context = || {
        server.get("context?query=make+Mailer.send+survive+a+timeout&target=src&budget=1000").json()
    };
    let brief = || shop.json(&["brief", TASK, "--at", "src", "--budget", "1000"]);
    assert_eq!(context(), brief());
    shop.ratify(RETRY, "src/mail", &[]);
    assert_eq!(column(&context()["knowledge"], "text"), [RETRY]);
    for round in 0..20 {
        shop.write(
            &format!("src/new{}/timeout.py", round / 2),
            format!("def round_{round}():\n    pass\n"),
        );
        assert_eq!(server.get(&format!("show?symbol=round_{round}")).json()["line"], 1);
    }
    shop.commit("Rounds");
    assert_eq!(context(), brief());
    assert_eq!(server.get("history?scopes=src/new0").json()["commits"], 1);
}

#[test]
fn an_index_that_was_much_asked_keeps_no_edge_past_an_edit() {
    let shop = Shop::new();
    shop.write("src/rush.py", "from via import go\n\ndef rush():\n    go()\n");
    shop.write("src/ways.py", "def walk(): pass\ndef ride(): pass\n");
    let server = shop.serve(&[]);
    // Only the file in between changes, and its size does not.
    for way in ["walk", "ride", "walk"] {
        shop.write("src/via.py", format!("from ways import {way} as go\n"));
        let brief = shop.json(&["brief", "rush"]);
        for _ in 0..12 {
            assert_eq!(column(&server.get("show?symbol=rush").json()["callees"], "symbol"), [way]);
            assert_eq!(server.get("context?query=rush").json(), brief);
        }
    }
}

#[test]
fn a_request_that_is_repeated_under_its_id_is_one_act() {
    let shop = Shop::new();
    let server = shop.serve(&[]);
    let create = |text: &str| -> Answered {
        let request = server.bare(Method::POST, "task/create").bearer_auth(&server.token);
        request
            .header("idempotency-key", "\"k1\"")
            .body(json!({ "text": text, "at": ["src", "db"], "request": null }).to_string())
            .into()
    };
    let (first, again) = (create("--help").json(), create("--help").json());
    assert_eq!((&again["id"], &again["written"]), (&first["id"], &json!(false)));
    create("Another").error(409, "request_used");
    assert_eq!(column(&shop.json(&["task", "list"])["tasks"], "text"), ["--help"]);
}

#[test]
fn lists_come_in_pages_that_outlast_what_their_reader_does() {
    let shop = Shop::new();
    let (server, texts) = (shop.serve(&[]), ["A", "B", "C", "D", "E"]);
    let tasks = texts.map(|text| shop.task(text, &[]));
    let page = |name: &Value| {
        server.get(&format!("task/list?page_size=2&page={}", name.as_str().unwrap_or_default()))
    };
    let first = page(&Value::Null).json();
    assert_eq!(
        (column(&first["tasks"], "text"), &first["item_count"]),
        (vec!["A".into(), "B".into()], &json!(5))
    );
    tasks[..2].iter().for_each(|task| _ = shop.json(&["task", "cancel", task]));
    let second = page(&first["next_page"]).json();
    assert_eq!(column(&second["tasks"], "text"), ["C", "D"]);
    assert_eq!(page(&second["next_page"]).json()["next_page"], Value::Null);
    shop.json(&["task", "cancel", &tasks[4]]);
    page(&second["next_page"]).error(410, "stale_page");

    let events = column(&server.get("log").json()["events"], "id");
    assert_eq!(
        column(&server.get(&format!("log?limit=2&before={}", events[0])).json()["events"], "id"),
        events[1..3]
    );
}

#[test]
fn a_bad_request_says_what_the_route_takes_and_names_no_file_of_the_server() {
    let shop = Shop::new();
    let (server, secret) = (shop.serve(&[]), shop.save("secret.txt", "Not for callers"));
    assert_has(&server.get("context").error(400, "usage"), "`query` must be given");
    assert_has(
        &server.get("context?query=x&colour=red").error(400, "usage"),
        "It takes query, target, budget",
    );
    assert_has(
        &server.get("context?query=x&budget=many").error(400, "usage"),
        "invalid value 'many'",
    );
    server.post("task/create", json!({ "text": { "a": 1 } })).error(400, "usage");
    server.post("task/create", json!([])).error(400, "usage");
    server.get("review/show?id=abcdef").error(404, "unknown_id");
    server.get("nothing").error(404, "not_found");
    assert_eq!(server.get("task/create?text=x").header("allow"), "POST");

    server.post("knowledge/import", json!({ "paths": [secret] })).error(400, "usage");
    server.post("check", json!({ "update_baseline": true })).error(400, "usage");
    let filed = server.post("receipt/file", json!({ "content": secret })).json();
    assert_eq!(shop.json(&["receipt", "show", &field(&filed, "digest")])["text"], secret);
    assert_eq!(server.post("receipt/file", json!({ "content_base64": "/wA=" })).json()["bytes"], 2);
}

#[test]
fn a_stream_tells_of_each_move_and_starts_with_where_the_record_stands() {
    let shop = Shop::new();
    let server = shop.serve(&[]);
    let open = || {
        let lines = BufReader::new(
            server.bare(Method::GET, "events").bearer_auth(&server.token).send().unwrap(),
        )
        .lines();
        lines.filter_map(|line| {
            serde_json::from_str::<Value>(line.unwrap().strip_prefix("data: ")?).ok()
        })
    };
    let mut stream = open();
    assert_eq!(stream.next().unwrap(), server.get("position").json());
    shop.propose(RETRY, "src", &[]);
    assert_eq!(stream.next().unwrap()["pending_reviews"], 1);
    drop(stream);
    shop.propose("Round down", "src", &[]);
    assert_eq!(open().next().unwrap()["pending_reviews"], 2);
}

#[test]
fn one_server_holds_several_repositories_and_never_answers_for_another() {
    let (shop, other) = (Shop::new(), Shop::new());
    other.ratify(RETRY, "src", &[]);
    let entries = |server: &Served, at: &str| server.get(&format!("{at}knowledge/list"));
    let server = shop.serve(&[]);
    entries(&server, "repos/other/").error(404, "not_found");
    server.post("repos", json!({ "folder": other.root() })).error(409, "name_taken");
    server.post("repos", json!({ "folder": other.root(), "name": "other" })).json();
    drop(server);

    let server = shop.serve(&[]);
    let theirs = entries(&server, "repos/other/");
    assert_eq!(
        (column(&theirs.json()["entries"], "text"), theirs.header("tenet-repository")),
        (vec![RETRY.into()], "other")
    );
    assert_eq!(entries(&server, "").json()["entries"], json!([]));
    let astray = server
        .bare(Method::POST, "tick")
        .bearer_auth(&server.token)
        .header("tenet-record", theirs.header("tenet-record"));
    Answered::from(astray).error(409, "other_record");
    let token = field(&shop.json(&["token", "create", "reader", "--scope", "read"]), "token");
    server.get_as(&token, "repos/other/status").error(401, "bad_token");
    assert_eq!(server.get_as(&token, "repos").json()["repositories"].as_array().unwrap().len(), 1);

    other.git(&["update-ref", "-d", "refs/tenet/record"]);
    other.json(&["init"]);
    entries(&server, "repos/other/").error(409, "other_record");
    server.post("repos", json!({ "remove": "other" })).json();
    entries(&server, "repos/other/").error(404, "not_found");
}

/// They change the machine, its files or its keys, or run for good.
const LOCAL: [&str; 37] = [
    "commands",
    "deploy",
    "fleet restart",
    "man",
    "node",
    "rollback",
    "bus",
    "completions",
    "dev",
    "embeddings",
    "forge comment",
    "forge set",
    "forge unset",
    "hook",
    "hosts",
    "knowledge export",
    "ledger abandon",
    "ledger adopt",
    "ledger login",
    "ledger migrate",
    "mcp",
    "models",
    "projection rebuild",
    "reading collect",
    "scip",
    "secret",
    "serve",
    "edit",
    "presence set",
    "presence leave",
    "trail",
    "watch",
    "trust enrol",
    "trust recover",
    "trust rotate",
    "work loop",
    "work run",
];

#[test]
fn the_description_has_every_command_and_fits_the_answers() {
    let scene = Scene::new("");
    let server = scene.shop.serve(&[]);
    let document = server.get("openapi.json").json();
    let paths = document["paths"].as_object().unwrap();
    let reference = include_str!("../../../../../docs/commands.md")
        .lines()
        .filter_map(|it| it.strip_prefix("## tenet "));
    for command in reference.filter(|it| !LOCAL.iter().any(|local| it.starts_with(local))) {
        let route = format!("/{}", command.replace(' ', "/"));
        assert!(
            paths.keys().any(|it| *it == route || it.starts_with(&format!("{route}/"))),
            "{command}"
        );
    }
    let ids = Vec::from_iter(
        paths
            .values()
            .flat_map(|it| [&it["get"], &it["post"]])
            .filter_map(|it| it["operationId"].as_str()),
    );
    assert_eq!(BTreeSet::from_iter(&ids).len(), ids.len());

    let (mut compiler, mut schemas, mut checked) = (boon::Compiler::new(), boon::Schemas::new(), 0);
    compiler.add_resource("urn:api", document.clone()).unwrap();
    for (path, get) in paths.iter().filter_map(|(path, it)| Some((path, it.get("get")?))) {
        let is_required = |it: &&Value| it["required"] == true;
        let query = match get["parameters"]
            .as_array()
            .into_iter()
            .flatten()
            .find(is_required)
            .map(|it| field(it, "name"))
        {
            _ if get["responses"]["200"]["content"].get("application/json").is_none() => continue,
            _ if path == "/review/show" => format!("id={}", scene.change),
            _ if path == "/impact" || path == "/route" => "diff=".into(),
            Some(name) if ["query", "task", "symbol", "pattern"].contains(&&*name) => {
                format!("{name}=deliver")
            }
            _ => String::new(),
        };
        let answered = server.get(&format!("{}?{query}", &path[1..]));
        if answered.status == 200 {
            let place = format!(
                "urn:api#/paths/{}/get/responses/200/content/application~1json/schema",
                path.replace('/', "~1")
            );
            let schema = compiler.compile(&place, &mut schemas).unwrap();
            schemas
                .validate(&answered.json(), schema)
                .unwrap_or_else(|why| panic!("{path}: {why:#}"));
            checked += 1;
        }
        assert!(answered.status < 500 || answered.text.contains("no_database"), "{answered:?}");
    }
    assert!(checked >= 40, "{checked}");
    assert_has(server.get("export/record").ok(), RETRY);
}
