//! Chores of the project, run as `cargo xtask CHORE`.
#![allow(clippy::print_stdout)]

mod bench;
mod dist;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    Bench(bench::Bench),
    Dist(dist::Dist),
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::Bench(bench) => bench.run(),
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

/// The program, wherever this machine's Cargo is set to put it.
fn build(profile: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(project_root()).args(["build", "--locked", "--package", "tenet"]);
    cargo.args(["--profile", profile, "--message-format", "json-render-diagnostics"]);
    let messages = output(&mut cargo)?;
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let program = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    Ok(program.ok_or("cargo built no program")?)
}
