//! Finding the servers' programs, and setting each up.

use std::fs;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::server::Server;
use super::{Drawn, write_secret};
use crate::local::failed;
use crate::{Code, Error};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

pub(super) struct Programs {
    postgres: PathBuf,
    nats: PathBuf,
}

impl Programs {
    /// Debian keeps NATS off a user's `PATH`.
    pub(super) fn find() -> Result<Self, Error> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = Vec::from_iter(std::env::split_paths(&path).chain(["/usr/sbin".into()]));
        let all = |name| {
            folders
                .iter()
                .filter_map(move |it| it.join(name).canonicalize().ok())
                .filter(|it| it.is_file())
        };
        let (postgres, nats) =
            (all("postgres").find(|it| has_pgvector(it)), all("nats-server").next());
        let parts = [
            ("PostgreSQL", all("postgres").next().is_some()),
            ("pgvector", postgres.is_some()),
            ("nats-server", nats.is_some()),
        ];
        let missing = crate::listed(parts.iter().filter(|(_, is_there)| !is_there).map(|it| it.0));
        let hint = "conda-forge has `postgresql` and `pgvector`, and Debian and Homebrew have `nats-server`. \
            Put their folders on PATH, such as Debian's /usr/lib/postgresql/*/bin, or use deploy/compose.yaml.";
        let found = postgres.zip(nats).map(|(postgres, nats)| Self { postgres, nats });
        found.ok_or_else(|| {
            Error::new(Code::CannotRun, format!("this machine lacks {missing}"), hint)
        })
    }

    pub(super) fn postgres(&self, folder: &Path, drawn: &Drawn) -> Result<Server, Error> {
        let home = folder.join("postgres");
        let unwritten = |error| failed("write", &home, error);
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&home).map_err(unwritten)?;
        let user = (folder.join("env").metadata().map_err(unwritten)?.uid() == 0).then_some(NOBODY);
        chown(&home, user, user).map_err(unwritten)?;
        let data = home.join("data");
        if !data.exists() {
            self.initdb(&home, user, drawn)?;
        }
        let port = drawn.database_port.to_string();
        let options = ["-p", &port, "-h", "127.0.0.1", "-k", ""].map(Into::into);
        let args =
            [self.postgres.clone().into(), "-D".into(), data.into()].into_iter().chain(options);
        Server::start("PostgreSQL", args.collect(), user, folder.join("postgres.log"))
    }

    /// Under another name first, so that a kill leaves no half of a cluster.
    fn initdb(&self, home: &Path, user: Option<u32>, drawn: &Drawn) -> Result<(), Error> {
        let (new, password, unwritten) =
            (home.join("new"), home.join("password"), |error| failed("write", home, error));
        fs::remove_dir_all(&new).ok();
        write_secret(&password, &drawn.database_password.to_string())?;
        chown(&password, user, user).map_err(unwritten)?;
        let mut initdb = Command::new(self.postgres.with_file_name("initdb"));
        initdb.args([
            "-U",
            "tenet",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-locale",
            "--pwfile",
        ]);
        initdb.arg(&password).arg(&new).current_dir("/").stdin(Stdio::null());
        user.map(|id| initdb.uid(id).gid(id));
        let said = match initdb.output() {
            Ok(output) if output.status.success() => {
                return fs::remove_file(&password)
                    .and_then(|()| fs::rename(new, home.join("data")))
                    .map_err(unwritten);
            }
            Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            Err(error) => error.to_string(),
        };
        let hint =
            "For root it runs as `nobody`, who must be able to reach the program and `--dir`.";
        Err(Error::new(Code::CannotRun, format!("initdb failed: {said}"), hint))
    }

    pub(super) fn nats(&self, folder: &Path, drawn: &Drawn) -> Result<Server, Error> {
        let (store, port) = (folder.join("nats"), drawn.bus_port);
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&store)
            .map_err(|it| failed("write", &store, it))?;
        // A reload turns JetStream off unless the file has it.
        let (config, store) = (folder.join("nats.conf"), crate::to_json(&store)?);
        let text = format!(
            "listen: 127.0.0.1:{port}\njetstream {{ store_dir: {store} }}\ninclude accounts.conf\n"
        );
        write_secret(&config, &text)?;
        let args = [self.nats.clone(), "-c".into(), config, "-P".into(), folder.join("nats.pid")];
        let args = args.into_iter().map(Into::into);
        Server::start("NATS", args.collect(), None, folder.join("nats.log"))
    }
}

/// True if `pg_config` is not there to say. The migration then finds out.
fn has_pgvector(postgres: &Path) -> bool {
    let said = Command::new(postgres.with_file_name("pg_config")).arg("--sharedir").output();
    said.ok().filter(|it| it.status.success()).is_none_or(|it| {
        Path::new(String::from_utf8_lossy(&it.stdout).trim())
            .join("extension/vector.control")
            .exists()
    })
}
