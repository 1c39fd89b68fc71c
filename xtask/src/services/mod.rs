//! Runs the tests that need real servers. Each is `#[ignore]`d, and its name starts with `services_`.

mod gitea;

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use self::gitea::Gitea;
use crate::{Result, cargo, output, project_root};

/// Install the servers that are missing, start them on loopback, run their tests, and stop them
#[derive(clap::Args)]
pub(crate) struct TestServices {}

impl TestServices {
    pub(crate) fn run(&self) -> Result<()> {
        let mut path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        if !git_has_reftable()? {
            path.insert(0, installed("git")?);
        }
        let gitea = match path.iter().find(|folder| folder.join("gitea").is_file()) {
            Some(folder) => Gitea::start(folder)?,
            None => Gitea::start(&installed("gitea")?)?,
        };
        let mut cargo = cargo();
        cargo.env("PATH", env::join_paths(path)?);
        cargo.args(["test", "--workspace", "--locked", "--", "--ignored", "services_"]);
        if cargo.env("TENET_TEST_GITEA", gitea.address().to_string()).status()?.success() {
            return Ok(());
        }
        Err(format!("a test failed. Gitea's log ends:\n{}", gitea.end_of_log()).into())
    }
}

fn git_has_reftable() -> Result<bool> {
    let scratch = tempfile::tempdir()?;
    let mut git = Command::new("git");
    git.args(["init", "-q", "--ref-format=reftable"]).arg(scratch.path());
    Ok(git.stderr(Stdio::null()).status()?.success())
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// The folder of conda-forge's build of a program, which is installed at the first call.
fn installed(program: &str) -> Result<PathBuf> {
    // Root's servers run as nobody, who may have no way into root's checkout.
    let folder = match is_root() {
        true => Path::new("/var/cache/tenet-services").join(program),
        false => project_root().join("target/services").join(program),
    };
    if !folder.join("bin").join(program).is_file() {
        eprintln!("Installing {program} in {}", folder.display());
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]);
        output(micromamba.arg("--prefix").arg(&folder).arg(program)).map_err(|error| {
            format!("{error}\nPut a recent {program} on PATH, or micromamba to install it with.")
        })?;
    }
    Ok(folder.join("bin"))
}
