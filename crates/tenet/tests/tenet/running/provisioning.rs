//! A real sshd on loopback, whose sessions have a home of their own. No systemd runs for it, so
//! three scripts stand in for its tools, and start what the unit says.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use super::{Daemon, SCRIPTED, free_ports, until};
use crate::meddling::write_script;
use crate::shop::{Done, Run, assert_has, field};
use crate::team::{Team, new_key};

const SYSTEMCTL: &str = r#"
echo "$*" >> ~/systemctl.log
is_up() { grep -qs '^State:.*[RSD] ' "/proc/$(cat ~/pid 2>/dev/null || echo none)/status"; }
stop() { ! is_up || kill "$(cat ~/pid)"; while is_up; do sleep 0.1; done; }
start() {
    line=$(sed -n "s/^ExecStart=//p" ~/.config/systemd/user/"$1" | sed "s|%h|$HOME|g")
    is_up || { sh -c "exec $line" </dev/null >>~/journal 2>&1 & echo $! > ~/pid; }
}
case $2 in
    start) start "$3" ;;
    stop) stop ;;
    restart) stop; start "$3" ;;
    is-active) is_up ;;
esac"#;

struct Host {
    team: Team,
    home: PathBuf,
    ssh: String,
    _held: (Daemon, std::net::TcpListener),
}

impl Host {
    fn start() -> Self {
        let (team, (hundred, claim)) = (Team::deploying(SCRIPTED), free_ports());
        let (alice, home) = (&team.alice, team.alice.scratch().join("far"));
        fs::create_dir_all(home.join("bin")).unwrap();
        for (name, script) in [
            ("systemctl", SYSTEMCTL),
            ("journalctl", "tail -n \"$4\" ~/journal"),
            ("loginctl", "true"),
        ] {
            write_script(&home.join("bin").join(name), script);
        }
        let ([host_key, own_key], far, path) = (
            ["host", "own"].map(|it| new_key(alice, it)),
            home.display(),
            std::env::var("PATH").unwrap(),
        );
        let settings = format!(
            "ListenAddress 127.0.0.1:{hundred}22\nHostKey {host_key}\nAuthorizedKeysFile {own_key}.pub\nStrictModes no\n\
             PidFile none\nUsePAM no\nPasswordAuthentication no\nPermitUserRC no\n\
             SetEnv HOME={far}\nForceCommand env -i HOME={far} PATH={far}/bin:{path} sh -c \"$SSH_ORIGINAL_COMMAND\"\n"
        );
        // Only root's needs this, and the package makes it when its own service starts.
        fs::create_dir_all("/run/sshd").ok();
        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.args(["-D", "-e", "-f", &alice.save("sshd_config", settings)]);
        let sshd = Daemon::start(sshd, alice.scratch().join("sshd.log"));
        sshd.says("Server listening");
        let known = alice.save(
            "known",
            format!(
                "[127.0.0.1]:{hundred}22 {}",
                fs::read_to_string(format!("{host_key}.pub")).unwrap()
            ),
        );
        let config = format!(
            "Host far\nHostName 127.0.0.1\nPort {hundred}22\nIdentityFile {own_key}\nIdentitiesOnly yes\nUserKnownHostsFile {known}\nBatchMode yes\n"
        );
        Self {
            ssh: format!("ssh -F {}", alice.save("ssh_config", config)),
            team,
            home,
            _held: (sshd, claim),
        }
    }

    fn tenet(&self, args: &[&str], input: &str) -> Done {
        self.team.alice.tenet(args).env("TENET_SSH", &self.ssh).feed(input.as_bytes())
    }

    fn provision(&self, options: &[&str]) -> Done {
        self.tenet(
            &[&["server", "provision", "far"], options, &["--", "--port", "0", "--every", "1"]]
                .concat(),
            "",
        )
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        Command::new(self.home.join("bin/systemctl"))
            .args(["--user", "stop"])
            .env("HOME", &self.home)
            .status()
            .ok();
    }
}

#[test]
#[ignore = "needs sshd"]
fn services_a_server_is_provisioned_over_ssh_and_a_second_run_changes_nothing() {
    let host = Host::start();
    let (alice, home) = (&host.team.alice, &host.home);
    let script = alice.save("script", host.provision(&["--dry-run"]).text());
    assert!(Command::new("shellcheck").arg(&script).status().unwrap().success());
    assert_eq!(fs::read_dir(home).unwrap().count(), 1, "a dry run reaches nothing");

    assert_has(&host.provision(&[]).text(), "is started.");
    let pid = fs::read(home.join("pid")).unwrap();
    assert!(host.provision(&[]).text().trim().ends_with("is running, and nothing has changed."));
    assert_eq!(fs::read(home.join("pid")).unwrap(), pid);

    alice.lands("site", "two");
    until("its deploy", || alice.sync().is_object() && alice.phase() == "kept");
    assert_has(&host.tenet(&["server", "logs"], "").text(), "this server leads, with token 1");

    assert_has(
        &host.tenet(&["secret", "set", "maker", "--server"], "far-away-key\r\n").text(),
        "maker: version 1",
    );
    assert_has(
        &host.tenet(&["secret", "rotate", "maker", "--server", "far"], "newer-far-key").text(),
        "version 2",
    );
    let kept = home.join(".local/share/tenet/secrets/maker.json");
    assert_has(&fs::read_to_string(&kept).unwrap(), "\"newer-far-key\"");
    assert_eq!(
        (
            kept.metadata().unwrap().permissions().mode() & 0o777,
            alice.json(&["secret"])["secrets"].to_string()
        ),
        (0o600, "[]".into())
    );

    host.tenet(&["server", "stop"], "").text();
    assert_has(&alice.text(&["server"]), "No server leads");
    host.tenet(&["server", "start"], "").text();
    until("the next term", || alice.json(&["server"])["leaders"][0]["token"] == 2);
}

#[test]
#[ignore = "needs sshd"]
fn services_only_the_pinned_release_is_installed() {
    let host = Host::start();
    let (alice, stage) = (&host.team.alice, host.team.alice.scratch().join("tenet-9"));
    fs::create_dir(&stage).unwrap();
    write_script(&stage.join("tenet"), &format!("exec {} \"$@\"", env!("CARGO_BIN_EXE_tenet")));
    let archive = alice.placed("@/release.tar.gz");
    assert!(
        Command::new("tar")
            .current_dir(alice.scratch())
            .args(["-czf", &archive, "tenet-9"])
            .status()
            .unwrap()
            .success()
    );
    let sha256 =
        field(&host.provision(&["--json", "--dry-run", "--release", &archive]).json(), "sha256");
    let body = fs::read(&archive).unwrap();
    let site = tenet_http::testing::Server::start(move |_: &tenet_http::testing::Request, _| {
        tenet_http::testing::Reply::ok(body.clone())
    });
    let (url, wrong) = (format!("{}/release.tar.gz", site.url), "0".repeat(64));

    host.provision(&["--json", "--release", &url]).error(2, "usage");
    assert_has(
        &host.provision(&["--json", "--release", &archive, "--sha256", &wrong]).error(2, "usage"),
        &sha256,
    );
    assert_has(
        &host.provision(&["--json", "--release", &url, "--sha256", &wrong]).error(3, "cannot_run"),
        "does not have the SHA-256",
    );
    assert!(!host.home.join(".config").exists());
    assert_has(
        &host.provision(&["--release", &url, "--sha256", &sha256]).text(),
        "Installed tenet",
    );
    assert_has(&host.provision(&["--release", &archive]).text(), "nothing has changed");
}

#[test]
fn a_name_is_never_an_option_of_ssh_and_a_password_never_in_the_script() {
    let alice = &Team::new().alice;
    for name in ["-oProxyCommand=x", "a@-b", "a;b", "a b"] {
        assert_has(&alice.fails(&["server", "logs", "--", name], 2, "usage"), "names no machine");
    }
    alice.fails(&["server", "start"], 2, "usage");
    for (option, why) in
        [("--wrokers=2", "--wrokers"), ("--bind=0.0.0.0", "sign in"), ("--help", "help")]
    {
        let args = ["server", "provision", "far", "--dry-run", "--", option];
        assert_has(&alice.fails(&args, 2, "usage"), why);
    }
    let release = alice.save("release", "");
    let dry = ["server", "provision", "far", "--dry-run", "--release", &release];
    alice.fails(&[&dry[..], &["--remote", "https://me:pass@example.com/x"]].concat(), 1, "secret");
    let script = alice.text(&[&dry[..], &["--", "--url", "a\"b %h $HOME"]].concat());
    let line = script.lines().find(|it| it.starts_with("OPTIONS=")).unwrap();
    let options =
        Command::new("sh").args(["-c", &format!("{line}; printf %s \"$OPTIONS\"")]).output();
    assert_eq!(options.unwrap().stdout, br#" "--url" "a\"b %%h $$HOME""#);
}
