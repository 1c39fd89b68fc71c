use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use super::is_root;
use super::server::{Server, free_address};
use crate::{Result, output};

/// Gitea does not run as root.
const NOBODY: u32 = 65_534;
/// Each has its name for a password.
const ACCOUNTS: [&str; 3] = ["alice", "bob", "carol"];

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

/// A server with a new, empty store. `bin` is the folder of the program.
pub(super) fn start(bin: &Path) -> Result<Server> {
    let (home, address) = (tempfile::tempdir()?, free_address()?);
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
    let web = gitea(&["web"]);
    Server::start("Gitea", web, home, address, || TcpStream::connect(address).is_ok())
}
