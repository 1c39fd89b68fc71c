use std::io::{Read, Write};
use std::net::TcpStream;

use reqwest::Method;
use serde_json::json;

use super::{Answered, Served, Session};
use crate::shop::{RETRY, Shop, assert_has};
use crate::trust::require_signatures;

/// What the server sends, up to when it hangs up.
fn raw(server: &Served, rest_of_head: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(server.address()).unwrap(), Vec::new());
    let head = format!(
        "POST /api/v1/task/create HTTP/1.1\r\nhost: {}\r\nauthorization: Bearer {}\r\n",
        server.address(),
        server.token
    );
    stream.write_all(format!("{head}{rest_of_head}").as_bytes()).ok();
    stream.read_to_end(&mut answer).ok();
    String::from_utf8(answer).unwrap()
}

#[test]
fn any_address_but_loopback_needs_sign_in_and_tls() {
    let shop = Shop::new();
    let provider = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let issuer = format!("https://{}", provider.local_addr().unwrap());
    let oidc = ["--oidc-issuer", &issuer, "--oidc-client", "tenet"];
    for (options, said) in [
        (&["--bind", "0.0.0.0"][..], "needs people to sign in"),
        (&["--url", "https://tenet.example.com"], "needs people to sign in"),
        (&[&["--bind", "0.0.0.0"], &oidc[..]].concat(), "needs an https address"),
        (&[&["--url", "http://tenet.example.com"], &oidc[..]].concat(), "needs an https address"),
        (&["--url", "http://localhost/tenet"], "with no path"),
    ] {
        assert_has(&shop.fails(&[&["serve", "--port", "0"], options].concat(), 2, "usage"), said);
    }
}

#[test]
fn a_stranger_another_host_and_another_site_get_nothing() {
    let server = &Shop::new();
    let server = server.serve(&[]);
    for path in ["status", "openapi.json", "events", "repos", "repos/none/status", "nothing"] {
        Answered::from(server.bare(Method::GET, path)).error(401, "bad_token");
        assert_has(server.get_as("guess", path).header("www-authenticate"), "Bearer");
    }
    let with = |name, value: &str| {
        Answered::from(
            server.bare(Method::GET, "status").bearer_auth(&server.token).header(name, value),
        )
    };
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example:80"] {
        with("host", host).error(421, "not_permitted");
    }
    for origin in ["https://other.example", "null", "http://127.0.0.1:1"] {
        with("origin", origin).error(403, "not_permitted");
    }
    assert_has(
        with("host", "localhost:9").header("content-security-policy"),
        "default-src 'none'; script-src 'self';",
    );
    assert_eq!(
        Answered::from(server.bare(Method::GET, "/healthz")).json(),
        json!({ "status": "ok" })
    );
}

#[test]
fn a_cookie_alone_writes_nothing() {
    let shop = Shop::new();
    let server = shop.serve(&[]);
    let login = |query: &str| Answered::from(server.bare(Method::GET, &format!("/login?{query}")));
    assert_eq!(login("token=guess").status, 401);
    let entered = login(&format!("token={}&next=//other.example", server.token));
    assert_eq!(entered.header("location"), "/");
    assert_has(entered.header("set-cookie"), "HttpOnly; SameSite=Lax");

    let session = Session { server: &server, cookie: entered.cookie() };
    Answered::from(
        server
            .bare(Method::POST, "task/create")
            .header("cookie", &session.cookie)
            .body(r#"{"text":"A"}"#),
    )
    .error(403, "not_permitted");
    session.post("task/create", json!({ "text": "A" })).json();
    session.post("logout", json!({})).json();
    session.get("status").error(401, "bad_token");
}

#[test]
fn the_launch_token_only_claims_and_is_refused_once_signatures_are_required() {
    let shop = Shop::new();
    shop.carry(&["trust", "enrol", "--key", &crate::team::new_key(&shop, "own")]);
    let (server, [first, second]) =
        (shop.serve(&[]), [RETRY, "Round down"].map(|text| shop.propose(text, "src", &[]).1));
    server.post("review/approve", json!({ "ids": [first] })).json();
    assert_eq!(shop.json(&["review", "show", &first])["verdicts"][0]["known"], "claimed");
    require_signatures(&shop);
    server.post("review/approve", json!({ "ids": [second] })).error(403, "unsigned");

    let agents = Served::start(&shop, shop.agent(&["serve", "--json", "--port", "0"]));
    agents.post("review/approve", json!({ "ids": [second] })).error(403, "person_required");
    shop.serve(&["--read-only"])
        .post("task/create", json!({ "text": "A" }))
        .error(403, "read_only");
}

#[test]
fn a_body_that_is_large_slow_or_cut_off_does_nothing() {
    let shop = Shop::new();
    let server = shop.serve(&["--patience", "1"]);
    assert_has(&raw(&server, "content-length: 1048577\r\n\r\n"), "HTTP/1.1 413");
    assert_has(&raw(&server, "content-length: 100\r\n\r\n{\"text\":\"A\"}"), "HTTP/1.1 408");
    assert_has(&raw(&server, &format!("x: {}\r\n\r\n", "x".repeat(70_000))), "HTTP/1.1 431");
    assert_eq!(raw(&server, "x: a head that never en"), "");
    assert_eq!(server.get("task/list").json()["tasks"], json!([]));
}

#[test]
fn each_caller_has_a_rate_of_its_own_and_streams_are_bounded() {
    let shop = Shop::new();
    let server = shop.serve(&["--rate", "1"]);
    server.get("position").json();
    let is_limited = |token: &str| {
        (0..2_000).map(|_| server.get_as(token, "position")).find(|it| it.status == 429).unwrap()
    };
    is_limited("guess");
    server.get("position").json();
    assert_eq!(is_limited(&server.token).header("retry-after"), "1");

    let server = shop.serve(&[]);
    let open = || server.bare(Method::GET, "events").bearer_auth(&server.token).send().unwrap();
    let mut streams = Vec::from_iter((0..128).map(|_| open()));
    assert_eq!((streams[127].status().as_u16(), open().status().as_u16()), (200, 503));
    streams.clear();
    crate::modelling::until(|| open().status() == 200);
}

#[test]
fn a_refusal_that_reads_no_body_keeps_the_connection_or_says_that_it_ends() {
    let shop = Shop::new();
    let server = shop.serve(&[]);
    let mut stream = TcpStream::connect(server.address()).unwrap();
    let (host, body) = (server.address(), "x".repeat(900_000));
    let requests = format!(
        "POST /api/v1/status HTTP/1.1\r\nhost: {host}\r\ncontent-length: {}\r\n\r\n{body}\
         GET /healthz HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(requests.as_bytes()).unwrap();
    let mut answers = String::new();
    stream.read_to_string(&mut answers).unwrap();
    assert_has(&answers, "HTTP/1.1 401");
    assert_has(&answers, "HTTP/1.1 200");
    assert_has(&raw(&server, "content-length: 2000000\r\n\r\n"), "connection: close");
}
