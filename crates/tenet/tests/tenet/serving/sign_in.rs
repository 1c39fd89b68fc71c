use reqwest::Method;
use serde_json::{Value, json};

use super::provider::{Key, Provider, Return};
use super::{Answered, Served, Session};
use crate::shop::{RETRY, Shop, assert_has, field};
use crate::team::{Team, new_key};
use crate::trust::require_signatures;

const KEY: Key = Key::Curve(1);

fn serve(shop: &Shop, provider: &Provider, more: &[&str]) -> Served {
    shop.serve(&[&["--oidc-issuer", &provider.url, "--oidc-client", "tenet"], more].concat())
}

fn sign_in<'a>(server: &'a Served, provider: &Provider, claims: Value) -> Session<'a> {
    let back = provider.authorize(server, &KEY, claims).to(server);
    assert_eq!(back.header("location"), "/tasks");
    Session { server, cookie: back.cookie() }
}

#[test]
fn an_email_that_the_id_token_lacks_is_asked_for_and_counts_only_for_its_own_subject() {
    let (shop, provider) = (Shop::new(), Provider::start(&KEY));
    shop.carry(&["org", "seat", "board", "carol@example.com"]);
    let server = serve(&shop, &provider, &[]);
    let ask = |subject| {
        let claims = json!({ "sub": subject, "email": null, "email_verified": null });
        sign_in(&server, &provider, claims).post("link", json!({}))
    };
    ask("8").error(403, "not_permitted");
    let review = field(&ask("9").json(), "review");
    assert_has(&shop.text(&["review", "show", &review]), "carol@example.com");
}

#[test]
fn a_subject_is_let_in_through_review_and_the_server_signs_its_verdicts() {
    let (team, provider) = (Team::new(), Provider::start(&KEY));
    let shop = &team.alice;
    shop.carry(&["org", "seat", "board", "bob@example.com"]);
    let (server, (_, review)) = (serve(shop, &provider, &[]), shop.propose(RETRY, "src", &[]));
    assert!(server.token.is_empty());
    let bob = sign_in(&server, &provider, json!({}));
    bob.get("review/list").error(403, "not_linked");
    assert!(bob.get("/").status == 403 && !bob.get("/").text.contains(RETRY));
    let link = field(&bob.post("link", json!({})).json(), "review");
    assert_has(&shop.text(&["review", "show", &link]), "let whoever signs in as `7` at http");
    shop.json(&["review", "approve", &link]);
    assert_has(bob.get("/").ok(), RETRY);
    sign_in(&server, &provider, json!({ "sub": "8" })).get("status").error(403, "not_linked");
    sign_in(&server, &provider, json!({ "sub": "8", "email_verified": false }))
        .post("link", json!({}))
        .error(403, "not_permitted");

    let approve = |id: &str| bob.post("review/approve", json!({ "ids": [id] }));
    assert_has(&approve(&review).error(403, "unsigned"), "--use server");
    let key = new_key(shop, "server");
    shop.carry(&["trust", "enrol", "--use", "server", "--key", &key]);
    require_signatures(shop);
    approve(&review).json();
    approve(&shop.asks(&["trust", "allow-unsigned"])).error(403, "unsigned");
    shop.sync();
    let verdict = &team.member("carol").json(&["review", "show", &review])["verdicts"][0];
    assert_eq!(
        (&verdict["known"], &verdict["author"]["email"]),
        (&json!("signed-in"), &json!("bob@example.com"))
    );

    let token = field(
        &bob.post("token/create", json!({ "name": "bobs", "scope": "write" })).json(),
        "token",
    );
    server.post_as(&token, "task/create", json!({ "text": "A" })).json();
    shop.carry(&["org", "unlink", "--issuer", &provider.url, "--subject", "7"]);
    bob.get("status").error(403, "not_linked");
    server.post_as(&token, "task/create", json!({ "text": "B" })).error(401, "bad_token");
}

#[test]
fn an_id_token_that_is_expired_replayed_unsigned_or_anothers_is_refused() {
    let (shop, provider) = (Shop::new(), Provider::start(&KEY));
    let server = serve(&shop, &provider, &[]);
    let refused = |back: &Return, said: &str| {
        let answered = back.to(&server);
        assert!(
            answered.status == 401 && !answered.headers.contains_key("set-cookie"),
            "{answered:?}"
        );
        assert_has(&answered.text, said);
    };
    for (key, claims, said) in [
        (KEY, json!({ "exp": 1_000_000_000 }), "expired"),
        (KEY, json!({ "aud": "another" }), "audience"),
        (KEY, json!({ "aud": ["tenet", "another"] }), "audience"),
        (KEY, json!({ "iss": "https://other.example" }), "issuer"),
        (KEY, json!({ "nonce": "of an earlier sign-in" }), "nonce"),
        (KEY, json!({ "azp": "another" }), "another client"),
        (Key::Curve(2), json!({}), "Signature"),
        (Key::None, json!({}), "Signature"),
    ] {
        refused(&provider.authorize(&server, &key, claims), said);
    }
    let [first, second, third] = [(); 3].map(|()| provider.authorize(&server, &KEY, json!({})));
    assert_eq!(first.to(&server).status, 303);
    refused(&first, "has been used");
    refused(&Return { path: third.path.clone(), ..second }, "did not begin in this browser");
    let stolen = format!(
        "{}&{}",
        first.path.split('&').next().unwrap(),
        third.path.split('&').nth(1).unwrap()
    );
    refused(&Return { path: stolen, ..third }, "invalid_grant");
}

#[test]
fn each_tab_of_a_browser_can_sign_in_with_claims_as_providers_write_them() {
    let (shop, provider) = (Shop::new(), Provider::start(&KEY));
    let server = serve(&shop, &provider, &[]);
    let claims = json!({ "email_verified": "true", "updated_at": "2020-01-01T00:00:00Z" });
    let first = provider.authorize(&server, &KEY, claims);
    let second = Answered::from(server.bare(Method::GET, "/login").header("cookie", &first.cookie));
    assert_eq!(Return { cookie: second.cookie(), ..first }.to(&server).status, 303);
}

#[test]
fn a_rotation_of_keys_counts_at_once() {
    let (shop, provider) = (Shop::new(), Provider::start(&KEY));
    let (server, rsa) = (serve(&shop, &provider, &[]), Key::rsa(&shop));
    let statuses =
        || [&KEY, &rsa].map(|key| provider.authorize(&server, key, json!({})).to(&server).status);
    assert_eq!(statuses(), [303, 401]);
    provider.rotate(&rsa);
    assert_eq!(statuses(), [401, 303]);
}

#[test]
fn behind_a_proxy_its_cookies_are_secure_and_only_the_board_adds_repositories() {
    let (shop, other, provider) = (Shop::new(), Shop::new(), Provider::start(&KEY));
    let under = other.scratch().display().to_string();
    let mut server = serve(&shop, &provider, &["--repos-under", &under]);
    shop.carry(&["trust", "enrol", "--use", "server", "--key", &new_key(&shop, "server")]);
    for (email, subject) in [("alice@example.com", "1"), ("bob@example.com", "7")] {
        shop.carry(&["org", "link", email, "--issuer", &provider.url, "--subject", subject]);
    }
    let (alice, bob) = (
        sign_in(&server, &provider, json!({ "sub": "1" })),
        sign_in(&server, &provider, json!({})),
    );
    let add = |session: &Session, folder: &std::path::Path| {
        session.post("repos", json!({ "folder": folder, "name": "other" }))
    };
    add(&bob, other.root()).error(403, "not_permitted");
    add(&alice, Shop::new().root()).error(404, "not_found");
    add(&alice, other.root()).json();
    alice.get("repos/other/status").error(403, "not_linked");

    let port = super::browser::free_port();
    server = serve(&shop, &provider, &["--port", &port, "--url", "https://tenet.example.com"]);
    server.url = format!("http://127.0.0.1:{port}");
    let begun =
        Answered::from(server.bare(Method::GET, "/login").header("host", "tenet.example.com"));
    assert_has(
        begun.header("location"),
        "redirect_uri=https%3A%2F%2Ftenet.example.com%2Flogin%2Fcallback",
    );
    assert!(
        begun.cookie().starts_with("__Host-") && begun.header("set-cookie").contains("; Secure")
    );
}

#[test]
fn a_provider_that_is_down_is_a_bad_gateway() {
    let down = tenet_http::testing::Server::start(|_: &tenet_http::testing::Request, _| {
        tenet_http::testing::Reply::Whole(503, "", Vec::new())
    });
    let shop = Shop::new();
    let server = shop.serve(&["--oidc-issuer", &down.url, "--oidc-client", "tenet"]);
    assert_eq!(Answered::from(server.bare(Method::GET, "/login")).status, 502);
}
