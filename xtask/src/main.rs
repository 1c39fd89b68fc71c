//! Chores of the project, run as `cargo xtask CHORE`.
#![allow(clippy::print_stdout)]

mod dist;

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    Dist(dist::Dist),
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::Dist(dist) => dist.run(),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the project")
}

/// What a command prints, if it succeeds. Its progress and errors go straight to the user.
fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed with {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
