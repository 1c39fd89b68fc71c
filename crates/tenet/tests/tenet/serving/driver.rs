//! Chromium, through WebDriver.

use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::blocking::Client;
use serde_json::{Value, json};

use super::Answered;
use crate::modelling::until;
use crate::shop::field;

pub(super) const ENTER: char = '\u{e007}';

pub(super) struct Browser {
    driver: Child,
    client: Client,
    session: String,
}

impl Browser {
    /// It can reach nothing but loopback.
    pub(super) fn start() -> Self {
        let (port, client) = (super::browser::free_port(), super::client());
        let driver = Command::new("chromedriver")
            .arg(format!("--port={port}"))
            .stdout(Stdio::null())
            .spawn();
        let mut browser = Self {
            driver: driver.expect("chromedriver is on PATH"),
            client,
            session: format!("http://127.0.0.1:{port}"),
        };
        until(|| browser.client.get(format!("{}/status", browser.session)).send().is_ok());
        let args = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-quic",
            "--no-proxy-server",
            "--hide-scrollbars",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
        ];
        let wanted = json!({ "goog:chromeOptions": { "args": args }, "goog:loggingPrefs": { "browser": "WARNING" } });
        let id = field(
            &browser.command("session", json!({ "capabilities": { "alwaysMatch": wanted } })),
            "sessionId",
        );
        browser.session += &format!("/session/{id}");
        browser.screen(1280, "light");
        browser
    }

    #[track_caller]
    fn command(&self, name: &str, body: Value) -> Value {
        Answered::from(self.client.post(format!("{}/{name}", self.session)).body(body.to_string()))
            .json()["value"]
            .take()
    }

    fn devtools(&self, name: &str, params: Value) -> Value {
        self.command("goog/cdp/execute", json!({ "cmd": name, "params": params }))
    }

    pub(super) fn screen(&self, width: u32, theme: &str) {
        self.size(width, 800);
        self.devtools(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": theme }] }),
        );
    }

    fn size(&self, width: u32, height: u64) {
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false }),
        );
    }

    pub(super) fn open(&self, url: &str) {
        self.command("url", json!({ "url": url }));
    }

    #[track_caller]
    pub(super) fn run(&self, script: &str) -> Value {
        self.command("execute/sync", json!({ "script": script, "args": [] }))
    }

    /// A page may be on its way out, which is an error and not yet a failure.
    fn text(&self) -> String {
        let script = json!({ "script": "return document.readyState === 'complete' ? document.body.innerText : ''", "args": [] });
        Answered::from(
            self.client.post(format!("{}/execute/sync", self.session)).body(script.to_string()),
        )
        .text
    }

    #[track_caller]
    pub(super) fn see(&self, words: &str) {
        let is_there = (0..600).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            self.text().contains(words)
        });
        assert!(is_there, "`{words}` is not in {}", self.text());
    }

    #[track_caller]
    fn element(&self, selector: &str) -> String {
        let found = self.command("element", json!({ "using": "css selector", "value": selector }));
        format!("element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    #[track_caller]
    pub(super) fn click(&self, selector: &str) {
        self.command(&format!("{}/click", self.element(selector)), json!({}));
    }

    #[track_caller]
    pub(super) fn fill(&self, selector: &str, text: &str) {
        self.command(&format!("{}/value", self.element(selector)), json!({ "text": text }));
    }

    /// To whatever has the focus.
    pub(super) fn press(&self, keys: &str) {
        let actions =
            Vec::from_iter(keys.chars().flat_map(|key| {
                ["keyDown", "keyUp"].map(|it| json!({ "type": it, "value": key }))
            }));
        self.command(
            "actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": actions }] }),
        );
    }

    /// The warnings and errors since the last call.
    pub(super) fn console(&self) -> Vec<String> {
        crate::shop::column(&self.command("se/log", json!({ "type": "browser" })), "message")
    }

    /// What axe finds serious or critical.
    pub(super) fn findings(&self) -> Value {
        let axe = std::fs::read_to_string(format!(
            "{}/axe-core/axe.min.js",
            std::env::var("TENET_TEST_NODE_MODULES").unwrap()
        ));
        let grave = "it.violations.filter(it => ['serious', 'critical'].includes(it.impact)).map(it => [it.id, it.nodes[0].html, it.nodes[0].failureSummary])";
        self.run(&format!(
            "{};return axe.run({{ preload: false }}).then(it => {grave})",
            axe.unwrap()
        ))
    }

    /// Of the whole page, if `TENET_SCREENSHOTS` names a folder for them.
    pub(super) fn photograph(&self, name: &str) {
        let Ok(folder) = std::env::var("TENET_SCREENSHOTS") else { return };
        let [width, height] = ["innerWidth", "document.documentElement.scrollHeight"]
            .map(|it| self.run(&format!("return {it}")).as_u64().unwrap());
        self.size(width as u32, height);
        let picture = BASE64_STANDARD
            .decode(field(&self.devtools("Page.captureScreenshot", json!({})), "data"));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(format!("{folder}/{name}.png"), picture.unwrap()).unwrap();
        self.size(width as u32, 800);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.client.delete(&self.session).send().ok();
        self.driver.kill().and_then(|()| self.driver.wait()).ok();
    }
}
