use std::fs::{self, File};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::TempDir;

use super::is_root;
use crate::{Result, output};

/// Gitea does not run as root.
const NOBODY: u32 = 65_534;
const PATIENCE: Duration = Duration::from_secs(60);
/// Each has its name for a password.
const ACCOUNTS: [&str; 2] = ["alice", "carol"];

/// A push makes a public repository, and nothing calls out.
const SETTINGS: &str = "
HTTP_ADDR = 127.0.0.1
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
MIN_PASSWORD_LENGTH = 1
[repository]
ENABLE_PUSH_CREATE_USER = true
DEFAULT_PUSH_CREATE_PRIVATE = false
[cron.update_checker]
ENABLED = false
";

/// A server with a new, empty store. It stops when dropped.
pub(super) struct Gitea {
    server: Child,
    address: SocketAddr,
    home: TempDir,
}

impl Gitea {
    /// `bin` is the folder of the program.
    pub(super) fn start(bin: &Path) -> Result<Self> {
        let (home, address) =
            (tempfile::tempdir()?, TcpListener::bind("127.0.0.1:0")?.local_addr()?);
        let (settings, port) = (home.path().join("app.ini"), address.port());
        fs::write(&settings, format!("[server]\nHTTP_PORT = {port}{SETTINGS}"))?;
        if is_root() {
            for path in [home.path(), &settings] {
                std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY))?;
            }
        }
        let path = format!("{}:{}", bin.display(), env::var("PATH")?);
        let gitea = |args: &[&str]| {
            let mut command = Command::new(bin.join("gitea"));
            command.arg("--config").arg(&settings).args(args).current_dir(home.path());
            command.env_clear().env("PATH", &path);
            command.envs(["HOME", "GITEA_WORK_DIR"].map(|name| (name, home.path())));
            if is_root() {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        output(&mut gitea(&["migrate"]))?;
        for name in ACCOUNTS {
            let mut create = gitea(&["admin", "user", "create", "--must-change-password=false"]);
            let email = format!("{name}@example.com");
            output(create.args(["--username", name, "--password", name, "--email", &email]))?;
        }
        let log = File::create(home.path().join("log.txt"))?;
        let server = gitea(&["web"]).stdout(log.try_clone()?).stderr(log).spawn()?;
        Self { server, address, home }.once_it_listens()
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(super) fn end_of_log(&self) -> String {
        let log = fs::read_to_string(self.home.path().join("log.txt")).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(20)..].join("\n")
    }

    fn once_it_listens(mut self) -> Result<Self> {
        let began = Instant::now();
        while TcpStream::connect(self.address).is_err() {
            if self.server.try_wait()?.is_some() || began.elapsed() > PATIENCE {
                return Err(format!("Gitea did not start:\n{}", self.end_of_log()).into());
            }
            thread::sleep(Duration::from_millis(50));
        }
        Ok(self)
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}
