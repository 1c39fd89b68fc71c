//! The web page in a real Chromium, with Gitea as a real OpenID provider.

use reqwest::Method;
use serde_json::json;

use super::driver::{Browser, ENTER};
use super::forge::{gitea, site};
use super::scene::Scene;
use super::{Answered, Served};
use crate::shop::{Shop, column, field};
use crate::team::new_key;
use crate::trust::require_signatures;

pub(super) fn free_port() -> String {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

#[track_caller]
fn assert_sound(browser: &Browser, name: &str) {
    browser.photograph(name);
    assert_eq!(browser.findings(), json!([]), "{name}");
    assert_eq!(
        browser.run("return document.documentElement.scrollWidth > innerWidth"),
        false,
        "{name} is wider than its screen"
    );
}

#[test]
#[ignore = "needs Chromium and Gitea; `cargo xtask test-services` runs it"]
fn services_browser_signs_in_approves_and_sees_an_update() {
    let (Scene { shop, proposal, change, .. }, port) = (Scene::new(""), free_port());
    let callback = format!("http://127.0.0.1:{port}/login/callback");
    let app = gitea(
        "alice",
        Method::POST,
        "user/applications/oauth2",
        json!({ "name": "Tenet", "redirect_uris": [callback], "confidential_client": true }),
    )
    .json();
    let issuer = field(
        &Answered::from(
            super::client().get(format!("{}/.well-known/openid-configuration", site())),
        )
        .json(),
        "issuer",
    );
    shop.carry(&["org", "seat", "board", "bob@example.com"]);
    shop.carry(&["org", "seat", "mail", "bob@example.com"]);
    shop.carry(&["trust", "enrol", "--use", "server", "--key", &new_key(&shop, "server")]);
    require_signatures(&shop);
    let mut command = shop.tenet(&[
        "serve",
        "--json",
        "--port",
        &port,
        "--oidc-issuer",
        &issuer,
        "--oidc-client",
        &field(&app, "client_id"),
    ]);
    command.env("TENET_OIDC_SECRET", field(&app, "client_secret"));
    let (server, browser) = (Served::start(&shop, command), Browser::start());

    browser.open(&server.url);
    assert_sound(&browser, "sign-in");
    browser.click("a.primary");
    browser.fill("#user_name", "bob");
    browser.fill("#password", &format!("bob{ENTER}"));
    browser.see("Authorize");
    browser.click("#authorize-app");
    browser.see("not let in yet");
    browser.click("button.primary");
    browser.see("The board is asked");
    assert_sound(&browser, "not-linked");
    shop.json(&[
        "review",
        "approve",
        column(&shop.json(&["review", "list"])["reviews"], "id").last().unwrap(),
    ]);
    // Chromium logs the 401 and the 403 of those two pages, and whatever Gitea's own had.
    let own =
        Vec::from_iter(browser.console().into_iter().filter(|it| it.starts_with(&server.url)));
    assert!(
        own.iter().all(|it| it.contains("status of 401") || it.contains("status of 403")),
        "{own:?}"
    );

    browser.open(&server.url);
    browser.press("jja");
    browser.see("Approve this?");
    assert_sound(&browser, "verdict");
    browser.press(&format!("True of the new relay too{ENTER}"));
    browser.see("Your verdict is recorded");
    browser.open(&format!("{}/reviews/{change}", server.url));
    browser.press(&format!("a{ENTER}"));
    browser.see("landed");
    for review in [&proposal, &change] {
        let verdict = &shop.json(&["review", "show", review])["verdicts"][0];
        assert_eq!(
            (&verdict["known"], &verdict["author"]["email"]),
            (&json!("signed-in"), &json!("bob@example.com"))
        );
    }
    assert!(shop.git(&["show", "main:src/mail/send.py"]).contains("retries"));

    browser.open(&server.url);
    browser.run("window.isSame = true");
    browser.press("jx");
    shop.propose("Bounces are counted by day", "src/mailer", &[]);
    browser.see("Bounces are counted by day");
    browser.see("1 selected");
    assert_eq!(browser.run("return window.isSame"), true);
    browser.press(&format!("jjxr{ENTER}"));
    browser.see("Your verdict on 2 reviews is recorded");
    assert_eq!(browser.console(), [""; 0]);
    browser.click("#sign-out");
    browser.see("Continue to sign in");
}

#[test]
#[ignore = "needs Chromium; `cargo xtask test-services` runs it"]
fn services_browser_finds_every_page_sound_when_wide_narrow_light_and_dark() {
    let (scene, empty) = (Scene::new(""), Shop::without_record());
    let (server, browser) = (
        scene.shop.serve(&["--repo", &format!("empty={}", empty.root().display())]),
        Browser::start(),
    );
    browser.open(&format!("{}/login?token={}", server.url, server.token));
    for (width, theme) in [(1280, "light"), (390, "dark")] {
        browser.screen(width, theme);
        for (name, path) in scene.pages.iter().chain([&("no-record", "/r/empty/".into())]) {
            browser.open(&format!("{}{path}", server.url));
            assert_sound(&browser, &format!("{name}-{width}"));
        }
    }
    assert_eq!(browser.console(), [""; 0]);
}

#[test]
#[ignore = "needs Chromium; `cargo xtask test-services` runs it"]
fn services_browser_creates_a_task_raises_a_concern_previews_a_batch_and_adds_a_repository() {
    let (shop, other) = (Shop::new(), Shop::without_record());
    let (server, browser) = (shop.serve(&[]), Browser::start());
    let open = |path: &str| browser.open(&format!("{}/{path}", server.url));
    open(&format!("login?token={}&next=/tasks", server.token));
    browser.fill("[name=text]", "Count the bounces");
    shop.task("One that comes while the form is half filled", &[]);
    browser.see("One that comes");
    browser.click("#create button");
    browser.see("Its history");
    assert_eq!(column(&shop.json(&["task", "list"])["tasks"], "text")[1], "Count the bounces");

    open("concerns");
    browser.fill("[name=source]", "src/mail/send.py");
    browser.fill("[name=text]", "Timeouts differ");
    browser.click("#raise button");
    browser.see("1 in all");

    open("org");
    browser.click("#batch summary");
    browser
        .fill("[name=content]", "[[step]]\ndo = \"open\"\nposition = \"dba\"\nscopes = [\"db\"]");
    browser.click("[data-preview]");
    browser.see("It would ask the board to");
    assert_sound(&browser, "preview");
    assert_eq!(shop.json(&["review", "list"])["reviews"], json!([]));
    browser.click("#batch button.primary");
    browser.see("Should the organization change so?");

    open("settings");
    browser.click("#add summary");
    browser.fill("#add [name=folder]", other.root().to_str().unwrap());
    browser.fill("#add [name=name]", &format!("other{ENTER}"));
    browser.see("no record yet");
    browser.click("a[href='/r/other/']");
    browser.click("main button.primary");
    browser.see("Nothing waits on you");
    browser.click("#theme");
    open("");
    assert_eq!(
        browser.run("return getComputedStyle(document.documentElement).colorScheme"),
        "dark"
    );
    assert_eq!(browser.console(), [""; 0]);
}
