//! Fits the weights of the signals on tasks with known answers, and measures them on repositories
//! that the fit left out. `docs/benchmarks.md` has the method.
#![allow(clippy::print_stdout)]

mod fit;
mod tasks;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Parser;
use rayon::prelude::*;
use tenet_search::{Family, Signal, weight};

use self::fit::{Outcome, Weights};
use self::tasks::Task;

#[derive(Parser)]
struct Arguments {
    /// Files of JSON Lines with `repository`, `root` (a checkout), `query` and `files` (the right
    /// ones). `FILE=N` makes each of its tasks count N times in the fit
    #[arg(required = true)]
    sets: Vec<String>,
    /// Also fit without each family of signals
    #[arg(long)]
    ablate: bool,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (arguments, mut tasks, mut names) = (Arguments::parse(), Vec::new(), Vec::new());
    for (set, given) in arguments.sets.iter().enumerate() {
        let (path, count) = given.split_once('=').unwrap_or((given, "1"));
        let path = PathBuf::from(path);
        tasks.extend(tasks::measure(&path, set, count.parse()?)?);
        names.push(path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
    }
    println!("Right first / in the first five, in percent\n");
    println!(
        "| Weights | Loss | {} | All |\n|---|---|{}---|",
        names.join(" | "),
        "---|".repeat(names.len())
    );
    let report = |label: &str, outcomes: Vec<Outcome>| row(label, &tasks, &outcomes, names.len());
    let built_in = Signal::ALL.map(|signal| f64::from(weight(signal)));
    report("built in", tasks.iter().map(|task| fit::outcome(task, &built_in)).collect());
    let fitted = fit::fit(&Vec::from_iter(&tasks), None, built_in);
    report("fitted on all", tasks.iter().map(|task| fit::outcome(task, &fitted)).collect());
    report("held out", held_out(&tasks, None, fitted));
    for family in Family::ALL.into_iter().filter(|_| arguments.ablate) {
        report(&format!("held out, without {family:?}"), held_out(&tasks, Some(family), fitted));
    }
    println!();
    Signal::ALL
        .iter()
        .zip(fitted)
        .for_each(|(signal, it)| println!("Signal::{signal:?} => {it:.2},"));
    Ok(())
}

/// Each task's outcome under weights that were fitted on the other repositories.
fn held_out(tasks: &[Task], without: Option<Family>, start: Weights) -> Vec<Outcome> {
    let repositories = BTreeSet::from_iter(tasks.iter().map(|task| &task.repository));
    let fits = repositories.into_par_iter().map(|repository| {
        let others = tasks.iter().filter(|task| task.repository != *repository);
        (repository, fit::fit(&Vec::from_iter(others), without, start))
    });
    let fits: std::collections::BTreeMap<_, _> = fits.collect();
    tasks.iter().map(|task| fit::outcome(task, &fits[&task.repository])).collect()
}

fn row(label: &str, tasks: &[Task], outcomes: &[Outcome], sets: usize) {
    let cell = |set: Option<usize>| {
        let own =
            tasks.iter().zip(outcomes).filter(|(task, _)| set.is_none_or(|set| task.set == set));
        let ranks: Vec<_> = own.map(|(_, outcome)| outcome.rank).collect();
        let top =
            |k| 100.0 * ranks.iter().filter(|&&rank| rank <= k).count() as f64 / ranks.len() as f64;
        format!("{:.1} / {:.1}", top(1), top(5))
    };
    let cells: Vec<_> = (0..sets).map(Some).chain([None]).map(cell).collect();
    let losses: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.loss).collect();
    let loss = losses.iter().sum::<f64>() / losses.len() as f64;
    println!("| {label} | {loss:.3} | {} |", cells.join(" | "));
}
