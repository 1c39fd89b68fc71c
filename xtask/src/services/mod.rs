//! Runs the tests that need real servers. Each is `#[ignore]`d, and its name starts with `services_`.

mod gitea;
mod llama;
mod node;
mod server;

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub(crate) use self::node::LintWeb;
use crate::{Result, cargo, output, project_root};

/// Install the servers that are missing, start them on loopback, run their tests, and stop them
#[derive(clap::Args)]
pub(crate) struct TestServices {
    /// Run only the tests of this crate
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// Test a release build, as for `TENET_TASKS=10000` with the name `chaos`
    #[arg(long)]
    release: bool,
    /// Run only the tests whose names start with `services_` and this
    #[arg(default_value = "")]
    name: String,
}

impl TestServices {
    pub(crate) fn run(&self) -> Result<()> {
        let mut path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        if !git_has_reftable()? {
            path.insert(0, installed("git", "git")?);
        }
        let folder_of = |package, program| {
            let on_path = path.iter().find(|folder| folder.join(program).is_file());
            on_path.cloned().map_or_else(|| installed(package, program), Ok)
        };
        let gitea = gitea::start(&folder_of("gitea", "gitea")?)?;
        let llama = folder_of("llama.cpp", "llama-server")?.join("llama-server");
        let llama = llama::start(&llama, &cache().join("models"))?;

        let (node, modules) = node::install()?;
        path.insert(0, node);
        // The tests start these themselves, with `tenet dev`.
        path.insert(0, installed("postgresql pgvector", "postgres")?);

        let mut cargo = cargo();
        cargo.env("TENET_TEST_NODE_MODULES", modules);
        cargo.env("PATH", env::join_paths(path)?);
        cargo.env("TENET_TEST_GITEA", gitea.address.to_string());
        cargo.env("TENET_TEST_LLAMA", format!("http://{}/v1", llama.address));
        match &self.package {
            Some(package) => cargo.args(["test", "--package", package]),
            None => cargo.args(["test", "--workspace"]),
        };
        if cargo
            .args(self.release.then_some("--release"))
            .args([
                "--locked",
                "--",
                "--show-output",
                "--ignored",
                &format!("services_{}", self.name),
            ])
            .status()?
            .success()
        {
            return Ok(());
        }
        Err(format!("a test failed.\n{}\n{}", gitea.end_of_log(), llama.end_of_log()).into())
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

fn cache() -> PathBuf {
    // Root's Gitea runs as nobody, who may have no way into root's checkout.
    match is_root() {
        true => PathBuf::from("/var/cache/tenet-services"),
        false => project_root().join("target/services"),
    }
}

/// The folder of conda-forge's build of a program, which is installed at the first call.
fn installed(packages: &str, program: &str) -> Result<PathBuf> {
    let folder = cache().join(packages.replace(' ', "-"));
    if !folder.join("bin").join(program).is_file() {
        eprintln!("Installing {packages} in {}", folder.display());
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]);
        output(micromamba.arg("--prefix").arg(&folder).args(packages.split(' '))).map_err(
            |error| {
                format!(
                    "{error}\nPut a recent {program} on PATH, or micromamba to install it with."
                )
            },
        )?;
    }
    Ok(folder.join("bin"))
}
