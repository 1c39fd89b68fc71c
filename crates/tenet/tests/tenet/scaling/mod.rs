//! A team with a real PostgreSQL and a real NATS, both started by `tenet dev`.

mod adoption;
mod bus;
mod chaos;
mod gate;
mod leading;
mod ledger;
mod outages;
mod projection;
mod relay;
mod sealed;
mod set_up;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::shop::{Done, Run, Shop, field};
use crate::team::Team;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

/// Alice's clone has the admin's login, a server's account and the key.
struct Yard {
    team: Team,
    dev: Child,
    folder: TempDir,
}

impl Yard {
    /// With a schema, and no adoption.
    fn around(team: Team) -> Self {
        let folder = TempDir::new().unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        let yard = Self { dev: start(&team.alice, &folder), team, folder };
        for (key, variable) in
            [("ledger", "LEDGER_URL"), ("bus", "BUS_URL"), ("sealKey", "SEAL_KEY")]
        {
            yard.team.alice.set(key, &yard.variable(variable));
        }
        yard
    }

    fn adopted() -> Self {
        let yard = Self::around(Team::new());
        yard.team.alice.json(&["ledger", "adopt"]);
        yard
    }

    fn variable(&self, name: &str) -> String {
        let (env, start) =
            (fs::read_to_string(self.path("env")).unwrap(), format!("export TENET_{name}="));
        env.lines().find_map(|line| line.strip_prefix(&start)).unwrap().to_owned()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The URL of a new login.
    fn login(&self, name: &str, options: &[&str]) -> String {
        field(&self.team.alice.json(&[&["ledger", "login", "add", name], options].concat()), "url")
    }

    /// The URL of a new account, which NATS has read.
    fn account(&self, name: &str, options: &[&str]) -> String {
        field(&self.reloading(&[&["add", name], options].concat()), "url")
    }

    fn reloading(&self, args: &[&str]) -> serde_json::Value {
        let reloads = || {
            fs::read_to_string(self.path("nats.log")).unwrap().matches("Reloaded server").count()
        };
        let (before, file) = (reloads(), self.path("accounts.conf"));
        let answer =
            self.team.alice.json(&[&["bus"], args, &["--file", file.to_str().unwrap()]].concat());
        until("NATS has read its accounts", || reloads() > before);
        answer
    }

    /// Another machine's clone, with a login of this role.
    fn member(&self, name: &str, role: &str) -> Shop {
        let member = self.team.member(name);
        member.set("ledger", &self.login(name, &["--role", role]));
        member
    }

    /// As [`Self::member`], and on the bus.
    fn listener(&self, name: &str, role: &str) -> Shop {
        let member = self.member(name, role);
        member.set("bus", &self.account(name, &["--role", role]));
        member
    }

    /// `@s` stands for the record's schema.
    fn sql_as(&self, url: &str, sql: &str) -> Done {
        let record = field(&self.team.alice.json(&["status"])["record"], "id");
        let mut psql = Command::new("psql");
        psql.args(["-XAtq", "-v", "ON_ERROR_STOP=1", url]);
        psql.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        psql.feed(sql.replace("@s", &format!("tenet_{}", &record[..16])).as_bytes())
    }

    #[track_caller]
    fn sql(&self, sql: &str) -> String {
        self.sql_as(&self.variable("LEDGER_URL"), sql).text().trim().to_owned()
    }

    /// False if it has no process just now. `tenet dev` starts it again.
    fn signal(&self, pid_file: &str, signal: Signal) -> bool {
        let text = fs::read_to_string(self.path(pid_file)).unwrap_or_default();
        let pid = text.lines().next().and_then(|it| Pid::from_raw(it.parse().ok()?));
        pid.is_some_and(|pid| kill_process(pid, signal).is_ok())
    }

    /// PostgreSQL takes this signal for a crash: it writes nothing more, and recovers from its log.
    fn crash_database(&self) -> bool {
        self.signal("postgres/data/postmaster.pid", Signal::QUIT)
    }

    fn kill_bus(&self) -> bool {
        self.signal("nats.pid", Signal::KILL)
    }

    fn stop(&mut self) {
        if self.dev.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&self.dev), Signal::TERM).unwrap();
            self.dev.wait().unwrap();
        }
    }

    fn start_again(&mut self) {
        self.dev = start(&self.team.alice, &self.folder);
    }
}

fn start(shop: &Shop, folder: &TempDir) -> Child {
    let mut dev = shop.tenet(&["dev", "--json", "--dir", folder.path().to_str().unwrap()]);
    let (log, mut line) = (File::create(folder.path().join("dev.log")).unwrap(), String::new());
    let mut dev = dev.stderr(log).spawn().unwrap();
    BufReader::new(dev.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert!(line.contains("\"env\""), "{line}");
    dev
}

impl Drop for Yard {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shop {
    /// Keeps a value as a secret, and names that in git's config.
    fn set(&self, key: &str, value: &str) {
        let name = key.to_lowercase();
        self.tenet(&["secret", "remove", &name]).run();
        self.tenet(&["secret", "set", &name, "--store", "file"]).feed(value.as_bytes()).text();
        self.git(&["config", &format!("tenet.{key}"), &name]);
    }

    fn via(&self, url: &str, args: &[&str]) -> Done {
        self.tenet(args).env("TENET_LEDGER_URL", url).ask()
    }
}

#[track_caller]
fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never came true that {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn password(url: &str) -> &str {
    url.rsplit_once('@').unwrap().0.rsplit(':').next().unwrap()
}

fn address(url: &str) -> &str {
    url.rsplit_once('@').unwrap().1.split('/').next().unwrap()
}
