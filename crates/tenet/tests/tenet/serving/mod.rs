//! `tenet serve`, as a real process on loopback.

mod api;
mod browser;
mod clock;
mod driver;
mod forge;
mod guards;
mod pages;
mod provider;
mod scene;
mod sign_in;
mod tokens;
mod tools;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::shop::{Shop, field};

/// It is killed when dropped.
pub(crate) struct Served {
    process: Child,
    pub(crate) url: String,
    /// Empty where people sign in.
    pub(crate) token: String,
    log: PathBuf,
    client: Client,
}

#[derive(Debug)]
pub(crate) struct Answered {
    pub(crate) status: u16,
    headers: HeaderMap,
    pub(crate) text: String,
}

pub(crate) fn client() -> Client {
    tenet_http::Url::join("http://127.0.0.1", "").unwrap().blocking_client().unwrap()
}

impl Shop {
    pub(crate) fn serve(&self, options: &[&str]) -> Served {
        let port: &[&str] = if options.contains(&"--port") { &[] } else { &["--port", "0"] };
        Served::start(self, self.tenet(&[&["serve", "--json"], port, options].concat()))
    }
}

impl Served {
    fn start(shop: &Shop, mut command: Command) -> Self {
        let (log, mut line) = (shop.scratch().join("server.log"), String::new());
        let mut process = command.stderr(File::create(&log).unwrap()).spawn().unwrap();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let started: Value = serde_json::from_str(&line).unwrap();
        assert!(started["url"].is_string(), "{line}");
        let token = started["token"].as_str().unwrap_or_default().to_owned();
        Self { process, url: field(&started, "url"), token, log, client: client() }
    }

    /// With no credential. A path that does not start with `/` is of the API.
    pub(crate) fn bare(&self, method: Method, path: &str) -> RequestBuilder {
        let prefix = if path.starts_with('/') { "" } else { "/api/v1/" };
        self.client.request(method, format!("{}{prefix}{path}", self.url))
    }

    fn get_as(&self, token: &str, path: &str) -> Answered {
        self.bare(Method::GET, path).bearer_auth(token).into()
    }

    pub(crate) fn post_as(&self, token: &str, path: &str, body: Value) -> Answered {
        self.bare(Method::POST, path).bearer_auth(token).body(body.to_string()).into()
    }

    pub(crate) fn get(&self, path: &str) -> Answered {
        self.get_as(&self.token, path)
    }

    fn post(&self, path: &str, body: Value) -> Answered {
        self.post_as(&self.token, path, body)
    }

    pub(crate) fn kill(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }

    fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.kill();
    }
}

impl From<RequestBuilder> for Answered {
    fn from(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, text: response.text().unwrap() }
    }
}

impl Answered {
    #[track_caller]
    pub(crate) fn ok(&self) -> &str {
        assert!((200..300).contains(&self.status), "{self:?}");
        &self.text
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(self.ok()).unwrap()
    }

    /// The message and the hint.
    #[track_caller]
    pub(crate) fn error(&self, status: u16, code: &str) -> String {
        let error = &serde_json::from_str::<Value>(&self.text).unwrap_or_default()["error"];
        assert_eq!((self.status, error["code"].as_str()), (status, Some(code)), "{self:?}");
        format!("{}\n{}", field(error, "message"), field(error, "hint"))
    }

    #[track_caller]
    fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {self:?}")).to_str().unwrap()
    }

    /// As a browser would send it back.
    #[track_caller]
    fn cookie(&self) -> String {
        self.header("set-cookie").split(';').next().unwrap().to_owned()
    }
}

/// A browser that has been let in.
struct Session<'a> {
    server: &'a Served,
    cookie: String,
}

impl Session<'_> {
    fn get(&self, path: &str) -> Answered {
        self.server.bare(Method::GET, path).header("cookie", &self.cookie).into()
    }

    /// As the page's script does.
    fn post(&self, path: &str, body: Value) -> Answered {
        let page = self.get("/").text;
        let proof = page.split("data-proof=\"").nth(1).unwrap().split('"').next().unwrap();
        let request = self.server.bare(Method::POST, path).header("cookie", &self.cookie);
        request
            .header("x-csrf-token", proof)
            .header("origin", &self.server.url)
            .body(body.to_string())
            .into()
    }
}
