//! The wire format, against a real child process.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command};

use serde_json::{Value, json};

use crate::shop::{RETRY, Shop, TASK, assert_has, column};

pub(crate) const TOOLS: [&str; 12] = [
    "brief",
    "find",
    "show",
    "graph",
    "analyze",
    "explore",
    "edit",
    "inbox",
    "knowledge",
    "remember",
    "learn",
    "work",
];

struct Client {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// What a client of the era without a handshake adds to every request.
    meta: Option<Value>,
}

impl Client {
    fn modern(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": { "name": "new client", "version": "1" },
        });
        Self { replies: BufReader::new(child.stdout.take().unwrap()), child, meta: Some(meta) }
    }

    fn classic(command: &mut Command) -> Self {
        Self::modern(command).shake_hands()
    }

    fn shake_hands(mut self) -> Self {
        self.meta = None;
        let client = json!({ "name": "old client", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        assert_eq!(self.ask("initialize", hello)["result"]["protocolVersion"], "2025-06-18");
        self.send(br#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        self
    }

    fn send(&mut self, line: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(&[line, b"\r\n"].concat()).unwrap();
    }

    fn reply(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn request(&mut self, method: &str, mut params: Value) {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.send(request.to_string().as_bytes());
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params);
        self.reply()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let result =
            &self.ask("tools/call", json!({ "name": name, "arguments": arguments }))["result"];
        assert_eq!(result["resultType"] == "complete", self.meta.is_some());
        assert!(result["structuredContent"].is_null() && result["content"][1].is_null());
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        assert!(text.len() <= 10 * 1024 && text.lines().count() <= 256);
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    fn close(mut self) {
        assert!(self.child.wait().unwrap().success());
    }
}

#[test]
fn clients_of_both_eras_run_the_loop() {
    for (connect, agent) in
        [(Client::classic as fn(&mut _) -> _, "old-client"), (Client::modern, "new-client")]
    {
        let shop = Shop::new();
        let mut client = connect(shop.tenet(&["mcp"]).env("TENET_AGENT", "none"));
        client.call("remember", json!({ "text": RETRY, "scope": "src/mail" })).unwrap();
        assert!(!client.call("brief", json!({ "task": TASK })).unwrap().contains(RETRY));
        let review = &shop.json(&["review", "list"])["reviews"][0];
        assert_eq!(review["author"]["agent"], agent);
        shop.json(&["review", "approve", review["id"].as_str().unwrap()]);
        let brief = client.call("brief", json!({ "task": TASK })).unwrap();
        assert_has(&brief, RETRY);
        assert_eq!(brief, shop.text(&["brief", TASK]));
        assert_has(&client.call("knowledge", json!({})).unwrap(), RETRY);
        client.close();
    }
}

#[test]
fn a_worker_claims_renews_and_submits_through_one_tool() {
    let shop = Shop::new();
    let task = shop.task(TASK, &[]);
    let mut client = Client::classic(&mut shop.tenet(&["mcp"]));
    assert_has(&client.call("work", json!({ "action": "next" })).unwrap(), "def send(self, to)");
    assert_has(&client.call("work", json!({ "action": "submit" })).unwrap_err(), "`lease`");
    let attempt = shop.json(&["task", "show", &task])["attempts"][0].clone();
    std::fs::write(format!("{}/new.py", attempt["worktree"].as_str().unwrap()), "n = 1").unwrap();
    for action in ["renew", "friction", "submit"] {
        let call =
            json!({ "action": action, "attempt": attempt["id"], "lease": "1", "text": "Oak" });
        client.call("work", call).unwrap();
    }
    let review = &shop.json(&["review", "list"])["reviews"][0];
    assert_eq!(
        (&review["author"]["agent"], &review["because"]),
        (&json!("old-client"), &json!("Oak"))
    );
    client.close();
}

#[test]
fn an_agent_analyzes_explores_edits_and_writes_letters() {
    let shop = Shop::new();
    let mut client = Client::classic(&mut shop.tenet(&["mcp"]));
    let mut call = |name, arguments| client.call(name, arguments);
    let without = call("analyze", json!({ "name": "without", "at": "deliver" })).unwrap();
    assert_eq!(without, shop.text(&["analyze", "without", "deliver"]));
    assert_has(
        &call("analyze", json!({ "name": "layers", "diff": "HEAD" })).unwrap_err(),
        "`diff`",
    );

    assert_has(&call("explore", json!({ "symbol": "Mailer.send" })).unwrap(), "deliver");
    call("explore", json!({ "symbol": 1, "note": "Here" })).unwrap();
    call("explore", json!({ "trail": "save mail" })).unwrap();
    assert_has(&shop.text(&["trail", "resume", "mail"]), "> Here");

    let preview =
        call("edit", json!({ "symbol": "deliver", "body": "def deliver(to, by):\n    return 1" }))
            .unwrap();
    assert_has(&preview, "with nothing for parameter `by`");
    call("edit", json!({ "commit": preview.trim_end().rsplit(' ').next() })).unwrap();
    assert_has(&shop.git(&["diff"]), "+def deliver(to, by):");

    call("inbox", json!({ "action": "leave", "to": "src/mail", "text": "Callers lack `by`" }))
        .unwrap();
    assert_has(&shop.text(&["inbox"]), "agent old-client");
    assert_has(&call("inbox", json!({ "action": "who" })).unwrap(), "src/mail/send.py");
    client.close();
}

#[test]
fn the_tool_list_is_small_flat_and_annotated() {
    let shop = Shop::without_record();
    let mut client = Client::modern(&mut shop.tenet(&["mcp"]));
    let list = &client.ask("tools/list", json!({}))["result"];
    assert!(
        list["ttlMs"].is_u64()
            && list["cacheScope"].is_string()
            && list["resultType"] == "complete"
    );
    assert_eq!(column(&list["tools"], "name"), TOOLS);
    // As a host may write it, with a space after each comma and colon.
    let spaced = serde_json::to_string_pretty(&list["tools"]).unwrap();
    let spaced = String::from_iter(
        spaced
            .lines()
            .map(str::trim)
            .map(|it| it.to_owned() + if it.ends_with(',') { " " } else { "" }),
    );
    assert!(spaced.len() < 10_000, "{}", spaced.len());
    for tool in list["tools"].as_array().unwrap() {
        assert_eq!(tool["annotations"].as_object().unwrap().len(), 4);
        assert_eq!(
            tool["annotations"]["readOnlyHint"],
            !["explore", "edit", "inbox", "remember", "learn", "work"]
                .map(Value::from)
                .contains(&tool["name"])
        );
        for property in tool["inputSchema"]["properties"].as_object().unwrap().values() {
            assert!(property["type"].is_string() && property["description"] != "", "{property}");
            let mut keys = property.as_object().unwrap().keys();
            assert!(
                keys.all(|key| ["type", "description", "enum", "items"].contains(&key.as_str()))
            );
        }
    }
    client.close();
}

#[test]
fn discovery_may_come_before_the_handshake() {
    let shop = Shop::without_record();
    let mut client = Client::modern(&mut shop.tenet(&["mcp"]));
    let versions =
        client.ask("server/discover", json!({}))["result"]["supportedVersions"].to_string();
    assert!(versions.contains("2026-07-28") && versions.contains("2024-11-05"));
    client.meta = None;
    assert_eq!(client.ask("server/discover", json!({}))["error"]["code"], -32602);
    let mut client = client.shake_hands();
    assert_has(&client.call("show", json!({ "symbol": "deliver" })).unwrap(), "def deliver");
    client.close();
}

#[test]
fn an_agent_is_asked_to_remember_only_where_there_is_a_record() {
    for (shop, is_asked) in [(Shop::without_record(), false), (Shop::new(), true)] {
        let mut client = Client::modern(&mut shop.tenet(&["mcp"]));
        let said = client.ask("server/discover", json!({}))["result"]["instructions"].to_string();
        assert_eq!((said.contains("`brief`"), said.contains("`remember`")), (true, is_asked));
        client.close();
    }
}

#[test]
fn malformed_lines_get_errors_and_the_server_goes_on() {
    let shop = Shop::without_record();
    let mut client = Client::modern(&mut shop.tenet(&["mcp"]));
    for _before_and_after_the_first_request in 0..2 {
        for (line, code) in [(&b"{\"id\":"[..], -32700), (b"\"\xff\"", -32700), (b"\n[1]", -32600)]
        {
            client.send(line);
            assert_eq!(client.reply()["error"]["code"], code);
        }
        assert_eq!(client.ask("tools/call", json!({ "name": "approve" }))["error"]["code"], -32602);
    }
    assert_has(&client.call("brief", json!({})).unwrap_err(), "missing field `task`");
    assert_has(&client.call("brief", json!({ "task": "x", "scope": "." })).unwrap_err(), "`at`");
    client.close();
}

#[test]
fn numbers_lists_and_flags_may_come_as_strings() {
    let shop = Shop::without_record();
    let mut client = Client::classic(&mut shop.tenet(&["-C", "db", "mcp"]));
    let mut find = |at: Value, limit: Value, files: Value| {
        client
            .call("find", json!({ "query": "return", "at": at, "limit": limit, "files": files }))
            .unwrap()
    };
    let expected = find(json!(["./src/mail"]), json!(2), json!(true));
    assert_eq!(find(json!("[\"src/mail\"]"), json!("2"), json!("true")), expected);
    assert_eq!(find(json!("src/mail"), json!(2.0), json!("True")), expected);
    assert_ne!(find(json!(""), Value::Null, Value::Null), expected);
    client.close();
}

#[test]
fn long_answers_are_cut_to_what_hosts_take_and_say_so() {
    let shop = Shop::without_record();
    let function =
        |n| format!("def haul_{n}():\n{}", "    haul_1()  # haul and haul again\n".repeat(400));
    shop.write("long.py", (0..20).map(function).collect::<String>());
    let mut client = Client::classic(&mut shop.tenet(&["mcp"]));
    let shown = client.call("show", json!({ "symbol": "haul_1" })).unwrap();
    assert_has(&shown, "lines left out: read the file for the rest)\n\nCalled by:");
    assert_has(
        &client.call("brief", json!({ "task": "haul", "budget": 50_000 })).unwrap(),
        "# Gaps",
    );
    client.close();
}

#[test]
fn an_agent_gives_feedback_by_the_id_on_a_briefs_first_line() {
    let shop = Shop::without_record();
    let mut client = Client::modern(&mut shop.tenet(&["mcp"]));
    let brief = client.call("brief", json!({ "task": "deliver" })).unwrap();
    let id = &brief["Brief ".len()..][..8];
    let mut learn = |arguments| client.call("learn", arguments);
    let learnt = learn(json!({ "brief": id, "verdict": "correct", "scopes": "src/billing" }));
    assert_has(&learnt.unwrap(), "raises src/billing/invoice.py");
    assert_has(&learn(json!({ "brief": id, "verdict": "fine" })).unwrap_err(), "`partial`");
    assert_has(&learn(json!({ "brief": id, "undo": true })).unwrap(), "Took back 1 verdict");
    let predicted = client.call("graph", json!({ "command": "predict", "diff": "HEAD" }));
    assert_has(&predicted.unwrap(), "Nothing has changed");
    client.close();
}

#[test]
fn read_only_hides_and_refuses_writes() {
    let shop = Shop::new();
    let refs = shop.refs();
    let mut client = Client::classic(&mut shop.tenet(&["mcp", "--read-only"]));
    assert!(!client.ask("tools/list", json!({})).to_string().contains("remember"));
    assert_has(
        &client.call("remember", json!({ "text": RETRY, "scope": "." })).unwrap_err(),
        "read-only",
    );
    assert_eq!(shop.refs(), refs);
    client.close();
}

#[test]
fn outside_a_repository_it_starts_and_says_how_to_name_one() {
    let shop = Shop::without_record();
    let mut command = shop.tenet(&["mcp"]);
    let mut lost = Client::classic(command.current_dir(shop.scratch()));
    assert_has(&lost.call("brief", json!({ "task": TASK })).unwrap_err(), "-C DIR");
    lost.close();
    let mut told = Client::classic(command.env("CLAUDE_PROJECT_DIR", shop.root()));
    assert_has(&told.call("brief", json!({ "task": TASK })).unwrap(), "Mailer.send");
    told.close();
}

#[test]
fn it_ends_with_its_input_even_during_a_call() {
    let shop = Shop::new();
    Client::modern(&mut shop.tenet(&["mcp"])).close();

    let other_writer = File::open(shop.root().join(".git/tenet-writer")).unwrap();
    other_writer.lock().unwrap();
    let mut client = Client::classic(&mut shop.tenet(&["mcp"]));
    let call = json!({ "name": "remember", "arguments": { "text": RETRY, "scope": "." } });
    client.send(
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call })
            .to_string()
            .as_bytes(),
    );
    assert_eq!(client.ask("ping", json!({}))["id"], 1);
    client.child.stdin.take();
    assert_eq!(client.replies.fill_buf().unwrap(), b"");
    client.close();
    assert!(shop.entries("text").is_empty());
}

#[test]
fn a_bad_request_keeps_its_id_and_a_stray_answer_is_passed_over() {
    let shop = Shop::without_record();
    let mut client = Client::modern(&mut shop.tenet(&["mcp"]));
    client.send(br#"{"jsonrpc":"2.0","id":1,"result":{}}"#);
    let mut client = client.shake_hands();
    client.send(br#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":5}"#);
    let reply = client.reply();
    assert_eq!([&reply["id"], &reply["error"]["code"]], [2, -32600]);
    client.close();
}

#[test]
fn the_graph_tool_answers_as_its_six_commands_do() {
    let shop = Shop::without_record();
    let mut client = Client::classic(&mut shop.tenet(&["mcp"]));
    for (arguments, command) in [
        (json!({ "command": "impact", "at": "deliver" }), &["impact", "deliver"][..]),
        (json!({ "command": "impact", "diff": "HEAD" }), &["impact", "--diff"]),
        (
            json!({ "command": "trace", "at": "Mailer", "to": "deliver" }),
            &["trace", "Mailer", "deliver"],
        ),
        (json!({ "command": "outline", "at": ["src"] }), &["outline", "src"]),
        (json!({ "command": "grep", "pattern": "le.", "regex": true }), &["grep", "-E", "le."]),
        (json!({ "command": "map" }), &["map"]),
        (json!({ "command": "history", "limit": 2 }), &["history", "-n", "2"]),
    ] {
        assert_eq!(client.call("graph", arguments).unwrap(), shop.text(command));
    }
    assert_has(&client.call("graph", json!({ "command": "grep" })).unwrap_err(), "`pattern`");
    shop.write("many.py", "def hay(): pass\n".repeat(900));
    let many = client.call("graph", json!({ "command": "grep", "pattern": "hay", "limit": 900 }));
    assert_has(&many.unwrap(), "900 lines in 1 file, of which");
    let tools = &client.ask("tools/list", json!({}))["result"]["tools"];
    assert!(tools[3].to_string().len() < 1_300, "{}", tools[3]);
    client.close();
}

#[test]
fn a_write_is_seen_by_the_very_next_call() {
    let shop = Shop::without_record();
    let mut client = Client::classic(&mut shop.tenet(&["mcp"]));
    // Each text has the same length, and many fall within one tick of the file system's clock.
    for round in 10..40 {
        shop.write("live.py", format!("def round_{round}(): pass\n"));
        let outline = client.call("graph", json!({ "command": "outline", "at": "live.py" }));
        assert_has(&outline.unwrap(), &format!("round_{round}"));
    }
    client.close();
}
