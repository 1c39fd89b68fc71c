//! The tools from npm that `xtask/node/package.json` names.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::{cache, installed};
use crate::{Result, output, project_root};

const LOCK: &str = "package-lock.json";

/// Lint the web page's scripts and styles, and check the scripts' types
#[derive(clap::Args)]
pub(crate) struct LintWeb {
    /// Also format them
    #[arg(long)]
    write: bool,
}

impl LintWeb {
    pub(crate) fn run(&self) -> Result<()> {
        let (node, modules) = install()?;
        let biome =
            ["check", "--error-on-warnings"].into_iter().chain(self.write.then_some("--write"));
        for (program, args) in [("biome", Vec::from_iter(biome)), ("tsc", Vec::new())] {
            let mut command = with_node(&node, &modules.join(".bin").join(program))?;
            command
                .args(args)
                .current_dir(project_root().join("crates/tenet/src/serve/web/assets"));
            if !command.status()?.success() {
                return Err(format!("{program} found something").into());
            }
        }
        Ok(())
    }
}

/// The folders of Node.js, and of the packages. The conformance suite needs a newer one than Debian's.
pub(super) fn install() -> Result<(PathBuf, PathBuf)> {
    let (node, folder, source) =
        (installed("nodejs", "node")?, cache().join("npm"), project_root().join("xtask/node"));
    let (lock, mark) = (fs::read(source.join(LOCK))?, folder.join("installed"));
    if fs::read(&mark).ok().as_ref() != Some(&lock) {
        eprintln!("Installing packages from npm in {}", folder.display());
        fs::create_dir_all(&folder)?;
        for name in [LOCK, "package.json"] {
            fs::copy(source.join(name), folder.join(name))?;
        }
        output(
            with_node(&node, &node.join("npm"))?
                .args(["ci", "--ignore-scripts", "--no-audit"])
                .current_dir(&folder),
        )?;
        fs::write(mark, lock)?;
    }
    Ok((node, folder.join("node_modules")))
}

fn with_node(node: &Path, program: &Path) -> Result<Command> {
    let (mut command, path) = (Command::new(program), env::var_os("PATH").unwrap_or_default());
    command.env(
        "PATH",
        env::join_paths([node.to_owned()].into_iter().chain(env::split_paths(&path)))?,
    );
    Ok(command)
}
