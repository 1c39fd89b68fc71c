//! Deploys, nodes, reflexes and leaders, with real commands and processes.

mod by_hand;
mod commands;
mod example;
mod growth;
mod health;
pub(crate) mod leaders;
mod metrics;
pub(crate) mod nodes;
mod plans;
mod provisioning;
mod reflexes;
mod settings;

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::shop::{Done, Run, Shop, field};
use crate::team::Team;

/// `@` stands for the folder beside the clone, whose `running` is a copy of the file `site`.
const SCRIPTED: &str = r#"
[[environment]]
name = "production"
deploy = "echo deploy $(cat site) >> @/calls; sh @/hook deploy && cp site @/running"
rollback = "echo rollback $(cat site) >> @/calls; sh @/hook rollback && cp site @/running"
window_seconds = 1
grace_seconds = 1
every_seconds = 1
tolerance = 0
health = [{ run = "sh @/hook probe && ! grep bad @/running" }]
"#;

/// A process that runs until it is dropped.
pub(crate) struct Daemon {
    process: Child,
    log: PathBuf,
}

impl Daemon {
    fn start(mut command: Command, log: PathBuf) -> Self {
        let file = File::create(&log).unwrap();
        let process = command
            .stdin(Stdio::null())
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .spawn()
            .unwrap();
        Self { process, log }
    }

    fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    fn says(&self, text: &str) {
        until(text, || self.log().contains(text));
    }

    fn kill(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }

    fn terminate(&mut self) -> std::process::ExitStatus {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
        self.process.wait().unwrap()
    }

    fn stop(&mut self) {
        assert!(self.terminate().success(), "{}", self.log());
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
        std::thread::panicking().then(|| eprintln!("{}:\n{}", self.log.display(), self.log()));
    }
}

#[track_caller]
fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never came to: {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// One below those that the system hands out, whose hundred is this process's.
fn free_ports() -> (u16, TcpListener) {
    let claim =
        |hundred: u16| Some((hundred, TcpListener::bind(("127.0.0.1", hundred * 100 + 99)).ok()?));
    std::iter::repeat_with(|| fastrand::u16(100..327)).find_map(claim).unwrap()
}

impl Shop {
    /// With `site` at `one`, and these settings committed.
    fn deploying(settings: &str) -> Self {
        let shop = Self::new();
        shop.save("hook", "");
        shop.write("site", "one\n");
        shop.write("tenet.toml", shop.placed(settings));
        shop.commit("Settings");
        shop
    }

    fn placed(&self, text: &str) -> String {
        text.replace("@/", &format!("{}/", self.scratch().display()))
    }

    /// What the environment's commands run first, with `deploy`, `rollback` or `probe` as `$1`.
    fn hook(&self, script: &str) {
        self.save("hook", self.placed(script));
    }

    /// A file beside the clone, without its last line end. Empty if there is none.
    fn beside(&self, name: &str) -> String {
        fs::read_to_string(self.scratch().join(name)).unwrap_or_default().trim_end().to_owned()
    }

    /// The review of a change of one file, which has landed.
    #[track_caller]
    pub(crate) fn lands(&self, path: &str, text: &str) -> String {
        let review = self.change(&[(path, &format!("{text}\n"))]);
        self.json(&["review", "approve", &review]);
        review
    }

    fn daemon(&self, name: &str, args: &[&str]) -> Daemon {
        Daemon::start(self.tenet(args), self.scratch().join(format!("{name}.log")))
    }

    fn leader(&self, options: &[&str]) -> Daemon {
        self.daemon(
            "leader",
            &[&["serve", "--elect", "--port", "0", "--every", "1"], options].concat(),
        )
    }

    /// The first environment.
    fn fleet(&self) -> Value {
        self.json(&["fleet"])["environments"][0].clone()
    }

    fn phase(&self) -> String {
        self.fleet()["deploy"]["phase"].as_str().unwrap_or_default().to_owned()
    }

    fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    fn concerns(&self) -> Vec<String> {
        let signals = self.json(&["signals"])["signals"].clone();
        let open = signals.as_array().unwrap().iter().flat_map(|it| it["open"].as_array().unwrap());
        open.map(|it| field(it, "text")).collect()
    }

    fn asked(&self, args: &[&str]) -> Done {
        self.tenet(args).ask()
    }
}

impl Team {
    /// Changes land by a push.
    fn deploying(settings: &str) -> Self {
        let team = Self::around(Shop::deploying(&format!("[change]\nland = \"push\"\n{settings}")));
        team.alice.git(&["fetch", "-q", "origin"]);
        team.alice.sync();
        team
    }
}
