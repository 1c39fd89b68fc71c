//! Applications that report to a record in git alone.

use reqwest::Method;
use serde_json::{Value, json};

use crate::serving::Answered;
use crate::shop::{Done, Run, Shop, assert_has, column, field};

const SLOW: &str = "Totals are computed on every request";

fn attached() -> Shop {
    let shop = Shop::new();
    shop.carry(&["app", "attach", "checkout", "--at", "src/billing"]);
    shop
}

fn record(shop: &Shop, body: impl AsRef<[u8]>) -> Done {
    shop.tenet(&["reading", "record", "checkout", "-", "--json"]).feed(body.as_ref())
}

fn concern(id: u8, source: &str) -> Value {
    json!({ "id": id, "concern": { "source": source, "text": SLOW } })
}

#[test]
fn a_reading_is_recorded_once_however_it_is_laid_out() {
    let shop = attached();
    assert_eq!(record(&shop, r#"{"id":"a","at":{"x":1,"y":2}}"#).json()["written"], true);
    let again = "\u{feff}{\r\n  \"at\": {\"y\": 2, \"x\": 1},\r\n  \"id\": \"a\"\r\n}\r\n\r\n";
    assert_eq!(record(&shop, again).json()["written"], false);
    record(&shop, r#"{"id":"a","at":3}"#).error(1, "request_used");
    assert_eq!(column(&shop.json(&["reading"])["readings"], "id"), ["a"]);
    assert_eq!(shop.json(&["signals"])["signals"], json!([]));
}

#[test]
fn a_bad_reading_is_refused_and_leaves_nothing() {
    let shop = attached();
    let before = shop.refs();
    let deep = format!(r#"{{"id":1,"x":{}}}"#, "[".repeat(20_000));
    for bad in [
        &b""[..],
        b"[1]",
        b"{",
        b"{}",
        br#"{"id":"a b"}"#,
        br#"{"id":null}"#,
        br#"{"id":18446744073709551617}"#,
        b"\xff\xfe{\0",
        deep.as_bytes(),
    ] {
        record(&shop, bad).error(2, "bad_text");
    }
    assert_has(
        &record(&shop, json!({ "id": 1, "x": "x".repeat(65_536) }).to_string())
            .error(2, "too_large"),
        "64 KiB",
    );
    let stranger = shop.tenet(&["reading", "record", "other", "-", "--json"]).feed(br#"{"id":1}"#);
    assert_has(&stranger.error(1, "refused"), "tenet app attach");
    assert_eq!(shop.refs(), before);
}

#[test]
fn only_concerns_from_its_own_scopes_count() {
    let shop = attached();
    for (id, source) in (0..).zip(["src/mail/send.py", "src/billing/gone.py", "src", "../x"]) {
        let recorded = record(&shop, concern(id, source).to_string()).json();
        assert_eq!((&recorded["written"], &recorded["counted"]), (&json!(true), &json!(false)));
        assert!(recorded["uncounted"].is_string());
    }
    assert_eq!(shop.json(&["signals"])["signals"], json!([]));
    let proposals = [7, 7, 8, 9]
        .map(|id| record(&shop, concern(id, "src/billing/invoice.py").to_string()).json());
    assert_eq!(
        proposals.each_ref().map(|it| it["proposal"].is_object()),
        [false, false, false, true]
    );
    assert_has(
        &shop.text(&["review", "show", &field(&proposals[3]["proposal"], "review")]),
        "application `checkout`",
    );
    assert_eq!(shop.entries("status"), ["proposed"]);

    shop.write("src/billing/gone.py", "def back(): pass\n");
    let again = record(&shop, concern(1, "src/billing/gone.py").to_string()).json();
    assert_eq!([&again["written"], &again["counted"]], [false, true]);

    shop.carry(&["app", "detach", "checkout"]);
    record(&shop, r#"{"id":"late"}"#).error(1, "refused");
}

#[test]
fn over_http_a_token_reports_for_its_own_application_and_does_nothing_else() {
    let shop = attached();
    let token =
        |name, scope| field(&shop.json(&["token", "create", name, "--scope", scope]), "token");
    let (own, other, server) =
        (token("checkout", "readings"), token("dashboard", "read,write"), shop.serve(&[]));
    let post = |token: &str, body| server.post_as(token, "readings", body);
    assert_eq!(
        [true, false].map(|_| post(&own, json!({ "id": 1 })).json()["written"].clone()),
        [true, false]
    );
    post(&own, json!([])).error(400, "bad_text");
    post(&own, json!({ "id": 2, "x": "x".repeat(65_536) })).error(413, "too_large");
    post(&other, json!({ "id": 2 })).error(403, "not_permitted");
    post("tenet_wrong", json!({ "id": 2 })).error(401, "bad_token");
    let forged = json!({ "application": "other", "content": "{\"id\":3}" });
    server.post_as(&own, "reading/record", forged).error(403, "not_permitted");
    Answered::from(server.bare(Method::GET, "reading/list").bearer_auth(&own))
        .error(403, "not_permitted");
    assert_eq!(server.get("reading/list").json()["total"], 1);
}
