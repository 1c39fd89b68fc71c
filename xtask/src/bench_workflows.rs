//! Times one execution on a record that has no other, and on one with many that have finished.

use std::path::{Path, PathBuf};

use tenet_model::testing::{Answer, MockModel};

use crate::history::History;
use crate::repository::Repository;
use crate::{Program, Result};

const DEFINITION: &str = r#"
[[workflow]]
name = "check"
version = 1
[[workflow.step]]
ask = { judge = "Is deliver right?" }
[[workflow.step]]
test = { command = "true", effect = "free" }
"#;

/// Time an execution on a record with none finished, and on one with 10,000
#[derive(clap::Args)]
pub(crate) struct BenchWorkflows {
    /// How many have finished in the long record
    #[arg(long, default_value_t = 10_000)]
    finished: usize,
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    #[command(flatten)]
    program: Program,
}

impl BenchWorkflows {
    pub(crate) fn run(&self) -> Result<()> {
        let (tenet, scratch) = (self.program.path()?, tempfile::tempdir()?);
        let model = MockModel::scripted(vec![Answer::text("Yes")]);
        let mut short = repository(&tenet, scratch.path().join("short"), 0, &model)?;
        let mut long = repository(&tenet, scratch.path().join("long"), self.finished, &model)?;
        for _ in 0..self.runs {
            execute(&mut short)?;
            execute(&mut long)?;
        }
        println!(
            "| Wall ms | None finished | {} finished | Ratio |\n|---|---|---|---|",
            self.finished
        );
        short.print_beside(&long);
        for (it, before) in [(&short, 0), (&long, self.finished)] {
            let all = it.ask(&["workflow", "list", "--all"])?;
            let done = all["executions"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|it| it["state"] == "done");
            if done.count() != before + self.runs as usize {
                return Err("not every execution was done".into());
            }
        }
        Ok(())
    }
}

fn repository<'a>(
    tenet: &'a Path,
    folder: PathBuf,
    finished: usize,
    model: &MockModel,
) -> Result<Repository<'a>> {
    let (it, mut history) = (Repository::new(tenet, folder)?, History::new()?);
    it.write("send.py", "def deliver(letter):\n    return len(letter)\n")?;
    it.write("tenet.toml", DEFINITION)?;
    it.commit()?;
    let commit = it.run_git(&["rev-parse", "HEAD"])?;
    (0..finished).try_for_each(|number| history.execute(number, commit.trim()))?;
    it.import(history)?;
    it.check_record()?;
    it.run_git(&["config", "tenet.allowUnconfined", "true"])?;
    it.ask(&[
        "models",
        "set",
        "standard",
        "--via",
        "openai",
        "--name",
        "mock",
        "--url",
        &model.url(),
        "--local",
    ])?;
    let budget = it.ask(&["budget", "set", "100"])?;
    it.ask(&["review", "approve", budget["review"].as_str().ok_or("a budget has no review")?])?;
    it.ask(&["index"]).map(|_| it)
}

fn execute(it: &mut Repository) -> Result<()> {
    it.time("`workflow run`", &["workflow", "run", "check"])?;
    it.time("`workflow list`", &["workflow", "list"])?;
    it.time("`tick`", &["tick"])?;
    it.time("`work loop --until-idle`", &["work", "loop", "--until-idle"])
}
