//! Chores of the project, run as `cargo xtask CHORE`.
#![allow(clippy::print_stdout)]

mod bench;
mod bench_analyses;
mod bench_freshness;
mod bench_knowledge;
mod bench_record;
mod bench_serve;
mod bench_workflows;
mod cost;
mod dist;
mod history;
#[cfg(test)]
mod links;
mod notices;
mod planted_bugs;
mod repository;
mod services;
mod swarm;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    Bench(bench::Bench),
    BenchAnalyses(bench_analyses::BenchAnalyses),
    BenchFreshness(bench_freshness::BenchFreshness),
    BenchKnowledge(bench_knowledge::BenchKnowledge),
    BenchRecord(bench_record::BenchRecord),
    BenchServe(bench_serve::BenchServe),
    BenchWorkflows(bench_workflows::BenchWorkflows),
    Dist(dist::Dist),
    LintWeb(services::LintWeb),
    PlantedBugs(planted_bugs::PlantedBugs),
    Swarm(swarm::Swarm),
    TestServices(services::TestServices),
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::Bench(bench) => bench.run(),
        Chore::BenchAnalyses(bench) => bench.run(),
        Chore::BenchFreshness(bench) => bench.run(),
        Chore::BenchKnowledge(bench) => bench.run(),
        Chore::BenchRecord(bench) => bench.run(),
        Chore::BenchWorkflows(bench) => bench.run(),
        Chore::BenchServe(bench) => bench.run(),
        Chore::LintWeb(lint) => lint.run(),
        Chore::Dist(dist) => dist.run(),
        Chore::PlantedBugs(bugs) => bugs.run(),
        Chore::Swarm(swarm) => swarm.run(),
        Chore::TestServices(services) => services.run(),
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

/// Cargo in the project. `cargo run` describes xtask in variables that some build scripts watch, so
/// passing those on would build them again.
fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|it| name.to_string_lossy().starts_with(it))
        {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(project_root());
    cargo
}

/// The build that a benchmark runs.
#[derive(clap::Args)]
struct Program {
    /// Run this program [default: a release build of the project]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
}

impl Program {
    fn path(&self) -> Result<PathBuf> {
        self.program.as_ref().map_or_else(|| build("release"), |path| Ok(path.canonicalize()?))
    }
}

/// The program, wherever this machine's Cargo is set to put it.
fn build(profile: &str) -> Result<PathBuf> {
    let mut cargo = cargo();
    cargo.args(["build", "--locked", "--package", "tenet"]);
    cargo.args(["--profile", profile, "--message-format", "json-render-diagnostics"]);
    let messages = output(&mut cargo)?;
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let program = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    Ok(program.ok_or("cargo built no program")?)
}
