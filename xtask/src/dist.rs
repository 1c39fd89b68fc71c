use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::{Result, build, output, project_root};

const DOCUMENTS: [&str; 6] = [
    "README.md",
    "LICENSE-MIT",
    "LICENSE-APACHE",
    "deploy/tenet.service",
    "deploy/prometheus/prometheus.yml",
    "deploy/prometheus/alerts.yml",
];
/// Each shell, with the name that it looks for.
const COMPLETIONS: [(&str, &str); 3] =
    [("bash", "tenet"), ("zsh", "_tenet"), ("fish", "tenet.fish")];

/// Build the release archive for this platform in target/dist, and print its path
#[derive(clap::Args)]
pub(crate) struct Dist {
    /// The Cargo profile to build with
    #[arg(long, default_value = "release")]
    profile: String,
}

impl Dist {
    pub(crate) fn run(&self) -> Result<()> {
        let (root, program) = (project_root(), build(&self.profile)?);
        let name = format!("tenet-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
        let dist = root.join("target/dist");
        let stage = dist.join(&name);
        if stage.exists() {
            fs::remove_dir_all(&stage)?;
        }
        fs::create_dir_all(stage.join("completions"))?;
        fs::create_dir_all(stage.join("deploy/prometheus"))?;
        fs::write(stage.join("NOTICES"), crate::notices::text()?)?;
        output(Command::new(&program).arg("man").arg(stage.join("man/man1")))?;

        fs::copy(&program, stage.join("tenet"))?;
        for (shell, file) in COMPLETIONS {
            let script = output(Command::new(&program).args(["completions", shell]))?;
            fs::write(stage.join("completions").join(file), script)?;
        }
        // The README links to the manual.
        output(Command::new("cp").arg("-R").arg(root.join("docs")).arg(&stage))?;
        for path in DOCUMENTS.map(PathBuf::from) {
            fs::copy(root.join(&path), stage.join(&path))
                .map_err(|error| format!("cannot copy {}: {error}", path.display()))?;
        }

        let archive = format!("{name}.tar.gz");
        output(Command::new("tar").current_dir(&dist).args(["-czf", &archive, &name]))?;
        println!("{}", dist.join(archive).display());
        Ok(())
    }
}
