//! Times the record's commands on a short record and a long one, beside a `git commit`.

mod history;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use self::history::{FOUNDER, History};
use crate::cost::{Cost, measure, median};
use crate::{Result, build, output};

const SHORT: usize = 100;
const FILES: usize = 1_000;
const APPROVALS: usize = 35;
/// The first entries are for this file, so that its brief is the same at both lengths.
const MAIL: &str = "mail/send.py";
const MAIL_ENTRIES: usize = 5;

const COMMIT: &str = "git commit with fsync";
const APPROVE: &str = "35 approvals";

/// Time the release build on a record of 100 events and on a long one
#[derive(clap::Args)]
pub(crate) struct BenchRecord {
    /// The length of the long record
    #[arg(long, default_value_t = 100_000)]
    events: usize,
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

struct Repository<'a> {
    tenet: &'a Path,
    root: PathBuf,
    costs: BTreeMap<&'static str, Vec<Cost>>,
}

impl BenchRecord {
    pub(crate) fn run(&self) -> Result<()> {
        let (tenet, scratch) = (build("release")?, tempfile::tempdir()?);
        let mut short = Repository::new(&tenet, scratch.path().join("short"), SHORT)?;
        let mut long = Repository::new(&tenet, scratch.path().join("long"), self.events)?;
        // Each stage adds events, so the one that is about length comes first.
        for stage in [Repository::write_and_read, Repository::approve, Repository::sync] {
            for turn in 0..self.runs {
                stage(&mut short, turn)?;
                stage(&mut long, turn)?;
            }
        }
        let wall = |of: &Repository, name: &str| median(of.costs[name].clone())[0] * 1000.0;
        println!(
            "| Wall ms | {SHORT} events | {} events | Ratio |\n|---|---|---|---|",
            self.events
        );
        for name in short.costs.keys() {
            let (short, long) = (wall(&short, name), wall(&long, name));
            println!("| {name} | {short:.1} | {long:.1} | {:.2} |", long / short);
        }
        let [at_short, at_long] = [&short, &long].map(|it| wall(it, APPROVE) / wall(it, COMMIT));
        println!("\n{APPROVE} / {COMMIT}: {at_short:.2} and {at_long:.2}");
        let refs = output(&mut long.git(&["for-each-ref", "refs/tenet"]))?.lines().count();
        let objects = output(&mut long.git(&["count-objects", "-vH"]))?.replace('\n', ", ");
        println!("The long record has {refs} refs. Its repository has {objects}");
        Ok(())
    }
}

fn source_file(number: usize) -> String {
    format!("part{}/unit{}.py", number % FILES / 10, number % FILES)
}

impl<'a> Repository<'a> {
    fn new(tenet: &'a Path, folder: PathBuf, events: usize) -> Result<Self> {
        let mut it = Self { tenet, root: folder.join("clone"), costs: BTreeMap::new() };
        it.write(MAIL, "def deliver(letter):\n    return len(letter)\n")?;
        for number in 0..FILES {
            it.write(&source_file(number), &format!("def compute{number}(value):\n    pass\n"))?;
        }
        let mut history = History::new()?;
        for number in 0..events / 2 {
            let file = if number < MAIL_ENTRIES { MAIL.to_owned() } else { source_file(number) };
            history.ratify(&format!("Rule {number}: check the input before it is used"), &file)?;
        }
        fs::write(folder.join("stream"), history.finish()?)?;
        for args in [
            &["config", "--global", "user.name", "Bench"][..],
            &["config", "--global", "user.email", FOUNDER],
            &["init", "-q", "--bare", "../origin.git"],
            &["init", "-q"],
            &["remote", "add", "origin", "../origin.git"],
            &["add", "."],
            &["commit", "-q", "-m", "Start"],
        ] {
            output(&mut it.git(args))?;
        }
        output(it.git(&["fast-import", "--quiet"]).stdin(File::open(folder.join("stream"))?))?;
        it.time("once: status with no snapshot", &["status"])?;
        it.time("once: verify", &["verify"])?;
        let refused = &it.ask(&["status"])?["record"]["refused_events"];
        if refused != 0 {
            return Err(format!("the program refuses {refused} of the generated events").into());
        }
        it.ask(&["index"])?;
        Ok(it)
    }

    fn write_and_read(&mut self, turn: u32) -> Result<()> {
        self.time("append", &["remember", &format!("Append {turn}"), "--at", MAIL])?;
        self.time("brief, with the same entries", &["brief", "deliver a letter"])?;
        self.time("brief, with its file's share of entries", &["brief", "compute7"])?;
        self.time("status", &["status"])
    }

    fn approve(&mut self, turn: u32) -> Result<()> {
        let propose = |number| {
            let entry = self.ask(&["remember", &format!("Batch {turn}.{number}"), "--at", MAIL])?;
            Ok(entry["review"].as_str().ok_or("a proposal has no review")?.to_owned())
        };
        let reviews = (0..APPROVALS).map(propose).collect::<Result<Vec<_>>>()?;
        let args = ["review", "approve"].into_iter().chain(reviews.iter().map(String::as_str));
        self.time(APPROVE, &Vec::from_iter(args))?;
        self.write("notes.txt", &turn.to_string())?;
        output(&mut self.git(&["add", "notes.txt"]))?;
        let cost = measure(&mut self.git(&["-c", "core.fsync=all", "commit", "-m", "Note"]))?;
        self.costs.entry(COMMIT).or_default().push(cost);
        Ok(())
    }

    fn sync(&mut self, turn: u32) -> Result<()> {
        if turn == 0 {
            self.time("once: the first sync", &["sync"])?;
        }
        self.ask(&["remember", &format!("Share {turn}"), "--at", MAIL])?;
        self.time("sync of one proposal", &["sync"])
    }

    fn time(&mut self, name: &'static str, args: &[&str]) -> Result<()> {
        let cost = measure(&mut self.command(self.tenet, args))?;
        self.costs.entry(name).or_default().push(cost);
        Ok(())
    }

    fn ask(&self, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&output(self.command(self.tenet, args).arg("--json"))?)?)
    }

    fn git(&self, args: &[&str]) -> Command {
        self.command("git".as_ref(), args)
    }

    /// With none of this machine's settings, and not as an agent.
    fn command(&self, program: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.root).env_clear().env("HOME", self.root.join(".."));
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        Ok(fs::write(path, text)?)
    }
}
