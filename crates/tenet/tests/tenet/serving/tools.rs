//! MCP over HTTP.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};

use super::tokens::token;
use super::{Answered, Served};
use crate::mcp::TOOLS;
use crate::shop::{RETRY, Run, Shop, assert_has, column};

fn call(server: &Served, token: &str, method: &str, params: Value) -> Answered {
    let request = server
        .bare(Method::POST, "mcp")
        .bearer_auth(token)
        .header("content-type", "application/json");
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    request.header("accept", "application/json, text/event-stream").body(message.to_string()).into()
}

#[test]
fn the_tools_are_those_of_standard_input_and_keep_to_a_tokens_scopes() {
    let shop = Shop::new();
    let (server, reader) = (shop.serve(&[]), token(&shop, "reader", "read"));
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    call(&server, "guess", "initialize", hello.clone()).error(401, "bad_token");
    assert_eq!(
        call(&server, &reader, "initialize", hello).json()["result"]["serverInfo"]["name"],
        "tenet"
    );
    let tools = call(&server, &reader, "tools/list", json!({})).json();
    assert_eq!(column(&tools["result"]["tools"], "name"), TOOLS);

    let tool = |token: &str, name, arguments| {
        call(&server, token, "tools/call", json!({ "name": name, "arguments": arguments })).json()["result"].to_string()
    };
    assert_has(&tool(&reader, "show", json!({ "symbol": "deliver" })), "return len(to)");
    assert_has(
        &tool(&reader, "remember", json!({ "text": RETRY, "scope": "src" })),
        "lacks the scope `write`",
    );
    assert_has(
        &tool(&server.token, "edit", json!({ "symbol": ["deliver"], "body": ["return 1"] })),
        "a server does not edit",
    );
    tool(&server.token, "remember", json!({ "text": RETRY, "scope": "src" }));
    assert!(shop.json(&["review", "list"])["reviews"][0]["author"]["agent"].is_string());
}

/// The suite cannot send a token, so this adds one to each request and changes nothing else.
fn with_token(server: &Served) -> String {
    let (listener, address) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), server.address().to_owned());
    let (url, header) = (
        format!("http://{}", listener.local_addr().unwrap()),
        format!("authorization: Bearer {}\r\n", server.token),
    );
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let (mut reader, mut onward) = (
                BufReader::new(client.try_clone().unwrap()),
                TcpStream::connect(&address).unwrap(),
            );
            let (mut back, header) = (onward.try_clone().unwrap(), header.clone());
            std::thread::spawn(move || io::copy(&mut back, &mut client));
            std::thread::spawn(move || {
                let (mut line, mut length) = (String::new(), 0);
                while reader.read_line(&mut line)? > 0 {
                    length = line
                        .to_lowercase()
                        .strip_prefix("content-length:")
                        .map_or(length, |it| it.trim().parse().unwrap());
                    onward.write_all(
                        format!("{}{line}", if line == "\r\n" { &header } else { "" }).as_bytes(),
                    )?;
                    if std::mem::take(&mut line) == "\r\n" {
                        io::copy(
                            &mut (&mut reader).take(std::mem::take(&mut length)),
                            &mut onward,
                        )?;
                    }
                }
                io::Result::Ok(())
            });
        }
    });
    url
}

/// The others call tools, prompts and resources that only the suite's own server has, or are about
/// logging, completion and the streams of a session, which this one does not offer.
#[test]
#[ignore = "needs the conformance suite; `cargo xtask test-services` runs it"]
fn services_mcp_passes_the_conformance_scenarios_that_apply() {
    let shop = Shop::new();
    let (server, modules) = (shop.serve(&[]), std::env::var("TENET_TEST_NODE_MODULES").unwrap());
    let url = format!("{}/api/v1/mcp", with_token(&server));
    for scenario in ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"] {
        let mut suite = Command::new(format!("{modules}/.bin/conformance"));
        suite.args(["server", "--url", &url, "--scenario", scenario]).current_dir(shop.scratch());
        let done =
            suite.stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::piped()).run();
        assert!(
            done.text().contains(" 0 failed") && !done.stdout.contains("Passed: 0/"),
            "{}",
            done.stdout
        );
    }
}
