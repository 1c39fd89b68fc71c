//! Times whole processes, each beside a baseline in the same run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cost::{Cost, measure, median};
use crate::{Program, Result, output};

const PEER_SETTINGS: [(&str, &str); 4] = [
    ("DO_NOT_TRACK", "1"),
    ("CODEGRAPH_TELEMETRY", "0"),
    ("CODEGRAPH_NO_UPDATE_CHECK", "1"),
    ("CODEGRAPH_NO_DAEMON", "1"),
];

/// Time the release build on a copy of a checkout, beside `ctags` and `rg`
#[derive(clap::Args)]
pub(crate) struct Bench {
    /// A git checkout, which is only read
    tree: PathBuf,
    /// The task to brief. Its first word is what `rg` searches for
    #[arg(long)]
    task: String,
    /// The file to edit, from the root. `show` then asks for its symbol at this line
    #[arg(long, value_name = "FILE:LINE")]
    edit: String,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Also time this many copies of the tree in one repository, each with other content
    #[arg(long, value_name = "N")]
    copies: Option<usize>,
    /// Also time `codegraph init`, which must be on PATH
    #[arg(long)]
    peer: bool,
    #[command(flatten)]
    program: Program,
}

const FIGURES: [&str; 3] = ["wall time", "CPU time", "memory"];

impl Bench {
    pub(crate) fn run(&self) -> Result<()> {
        let (tenet, scratch) = (self.program.path()?, tempfile::tempdir()?);
        let (edited, _) = self.edit.rsplit_once(':').ok_or("--edit takes FILE:LINE")?;
        let mut trees = vec![(String::new(), self.lay_out(scratch.path(), 1)?)];
        if let Some(copies) = self.copies {
            trees.push((format!(", {copies} copies"), self.lay_out(scratch.path(), copies)?));
        }
        let mut runs = BTreeMap::<String, Vec<Cost>>::new();
        for turn in 0..self.runs {
            for (suffix, root) in &trees {
                let cache = tempfile::tempdir_in(scratch.path())?;
                let mut time = |name: &str, program: &Path, arguments: &[&str]| -> Result<()> {
                    let mut command = Command::new(program);
                    command
                        .args(arguments)
                        .current_dir(root)
                        .env("TENET_CACHE_DIR", cache.path())
                        .env("HOME", cache.path());
                    runs.entry(format!("{name}{suffix}")).or_default().push(measure(
                        command.envs(PEER_SETTINGS).stdin(std::process::Stdio::null()),
                    )?);
                    Ok(())
                };
                time(
                    "ctags",
                    "ctags".as_ref(),
                    &["-R", "-f", &cache.path().join("tags").to_string_lossy(), "."],
                )?;
                time("cold index", &tenet, &["index"])?;
                time("rg", "rg".as_ref(), &[self.task.split(' ').next().unwrap_or_default(), "."])?;
                time("brief", &tenet, &["brief", &self.task])?;
                let file = root.join("0").join(edited);
                fs::write(&file, [fs::read(&file)?, b"\n".into()].concat())?;
                time("show after an edit", &tenet, &["show", &format!("0/{}", self.edit)])?;
                if self.peer && turn == 0 && suffix.is_empty() {
                    time("codegraph init", "codegraph".as_ref(), &["init", "."])?;
                    fs::remove_dir_all(root.join(".codegraph"))?;
                }
            }
        }
        report(
            &runs.into_iter().map(|(name, costs)| (name, median(costs))).collect(),
            &trees[trees.len() - 1].0,
        );
        Ok(())
    }

    /// A repository with copy `n` in folder `n`. Each copy's text files end in `n` more line ends,
    /// or their facts would be shared.
    fn lay_out(&self, scratch: &Path, copies: usize) -> Result<PathBuf> {
        let root = scratch.join(format!("tree-{copies}"));
        let listing = output(Command::new("git").args(["ls-files", "-z"]).current_dir(&self.tree))?;
        for path in listing.split('\0').filter(|path| self.tree.join(path).is_file()) {
            let mut bytes = fs::read(self.tree.join(path))?;
            for copy in 0..copies {
                let target = root.join(copy.to_string()).join(path);
                fs::create_dir_all(target.parent().unwrap_or(&root))?;
                fs::write(target, &bytes)?;
                bytes.push(b'\n');
            }
        }
        for arguments in
            [&["init", "-q"][..], &["add", "-A", "-f"], &["commit", "-q", "-m", "Copy"]]
        {
            let settings =
                ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
            output(Command::new("git").args(settings).args(arguments).current_dir(&root))?;
        }
        Ok(root)
    }
}

fn report(medians: &BTreeMap<String, Cost>, copies: &str) {
    println!("| Command | Wall s | CPU s | Peak MB |\n|---|---|---|---|");
    for (name, [wall, cpu, peak]) in medians {
        println!("| {name} | {wall:.3} | {cpu:.3} | {peak:.0} |");
    }
    let baselines = [
        ("cold index", "ctags", 1),
        ("cold index", "codegraph init", 1),
        ("cold index", "codegraph init", 2),
        ("brief", "rg", 0),
        ("show after an edit", "rg", 0),
    ];
    let mut ratios =
        Vec::from(baselines.map(|(ours, baseline, figure)| (ours.to_owned(), baseline, figure)));
    let growth = [
        ("cold index", 0),
        ("cold index", 1),
        ("cold index", 2),
        ("brief", 0),
        ("brief", 2),
        ("show after an edit", 0),
    ];
    ratios.extend(
        growth
            .into_iter()
            .filter(|_| !copies.is_empty())
            .map(|(name, figure)| (format!("{name}{copies}"), name, figure)),
    );
    println!("\n| Ratio | Of | Is |\n|---|---|---|");
    for (ours, baseline, figure) in ratios {
        if let Some((cost, base)) = medians.get(&ours).zip(medians.get(baseline)) {
            println!(
                "| {ours} / {baseline} | {} | {:.2} |",
                FIGURES[figure],
                cost[figure] / base[figure]
            );
        }
    }
}
