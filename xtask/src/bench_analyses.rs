//! Times each analysis beside a cold index of the same tree.

use std::path::PathBuf;
use std::process::Command;

use crate::cost::{measure, median};
use crate::{Program, Result};

/// Time each analysis on a checkout that is indexed, beside the cold index
#[derive(clap::Args)]
pub(crate) struct BenchAnalyses {
    /// A git checkout, which is only read
    tree: PathBuf,
    /// What `risk` and `without` start from
    #[arg(long)]
    symbol: String,
    /// What `split` divides
    #[arg(long)]
    module: String,
    /// What `runtime` reads
    #[arg(long, value_name = "FILE")]
    coverage: PathBuf,
    /// Also time this shell command in the tree, whatever its exit code
    #[arg(long, value_name = "COMMAND")]
    peer: Vec<String>,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    #[command(flatten)]
    program: Program,
}

impl BenchAnalyses {
    pub(crate) fn run(&self) -> Result<()> {
        let (tenet, coverage) = (self.program.path()?, self.coverage.canonicalize()?);
        let coverage = coverage.to_string_lossy();
        let mut own = vec![vec!["index"]];
        own.extend(
            ["layers", "conformance", "hotspots", "twins", "unused", "taint", "flow"]
                .map(|it| vec!["analyze", it]),
        );
        let aimed = [
            ("risk", &*self.symbol),
            ("without", &self.symbol),
            ("split", &self.module),
            ("runtime", &coverage),
        ];
        own.extend(aimed.map(|(name, target)| vec!["analyze", name, target]));
        let mut all = Vec::from_iter(own.iter().map(|arguments| {
            let mut command = Command::new(&tenet);
            command.args(arguments);
            (arguments[..arguments.len().min(2)].join(" "), command, Vec::new())
        }));
        all.extend(self.peer.iter().map(|line| {
            let mut command = Command::new("sh");
            command.args(["-c", &format!("{line}; true")]);
            (line.clone(), command, Vec::new())
        }));
        for _ in 0..self.runs {
            let cache = tempfile::tempdir()?;
            for (_, command, costs) in &mut all {
                costs.push(measure(
                    command.current_dir(&self.tree).env("TENET_CACHE_DIR", cache.path()),
                )?);
            }
        }
        let [cold, ..] = median(all[0].2.clone());
        println!("wall s  CPU s  peak MB  of a cold index");
        for (name, _, costs) in all {
            let [wall, cpu, peak] = median(costs);
            println!("{wall:6.2} {cpu:6.2} {peak:8.0} {:8.2}  {name}", wall / cold);
        }
        Ok(())
    }
}
