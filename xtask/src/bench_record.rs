//! Times the record's commands on a short record and a long one, beside a `git commit`.

use std::path::{Path, PathBuf};

use crate::history::{At, History};
use crate::repository::Repository;
use crate::{Program, Result};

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
    #[command(flatten)]
    program: Program,
}

impl BenchRecord {
    pub(crate) fn run(&self) -> Result<()> {
        let (tenet, scratch) = (self.program.path()?, tempfile::tempdir()?);
        let mut short = repository(&tenet, scratch.path().join("short"), SHORT)?;
        let mut long = repository(&tenet, scratch.path().join("long"), self.events)?;
        // Each stage adds events, so the one that is about length comes first.
        for stage in [write_and_read, approve, sync] {
            for turn in 0..self.runs {
                stage(&mut short, turn)?;
                stage(&mut long, turn)?;
            }
        }
        println!(
            "| Wall ms | {SHORT} events | {} events | Ratio |\n|---|---|---|---|",
            self.events
        );
        short.print_beside(&long);
        let [at_short, at_long] =
            [&short, &long].map(|it| it.wall_ms(APPROVE) / it.wall_ms(COMMIT));
        println!("\n{APPROVE} / {COMMIT}: {at_short:.2} and {at_long:.2}");
        let refs = long.run_git(&["for-each-ref", "refs/tenet"])?.lines().count();
        let objects = long.run_git(&["count-objects", "-vH"])?.replace('\n', ", ");
        println!("The long record has {refs} refs. Its repository has {objects}");
        Ok(())
    }
}

fn source_file(number: usize) -> String {
    format!("part{}/unit{}.py", number % FILES / 10, number % FILES)
}

fn repository(tenet: &Path, folder: PathBuf, events: usize) -> Result<Repository<'_>> {
    let mut it = Repository::new(tenet, folder)?;
    it.write(MAIL, "def deliver(letter):\n    return len(letter)\n")?;
    for number in 0..FILES {
        it.write(&source_file(number), &format!("def compute{number}(value):\n    pass\n"))?;
    }
    let mut history = History::new()?;
    for number in 0..events / 2 {
        let file = if number < MAIL_ENTRIES { MAIL.to_owned() } else { source_file(number) };
        let text = format!("Rule {number}: check the input before it is used");
        history.ratify(&text, At::File(&file))?;
    }
    it.run_git(&["init", "-q", "--bare", "../origin.git"])?;
    it.run_git(&["remote", "add", "origin", "../origin.git"])?;
    it.commit()?;
    it.import(history)?;
    it.time("once: status with no snapshot", &["status"])?;
    it.time("once: verify", &["verify"])?;
    it.check_record()?;
    it.ask(&["index"])?;
    Ok(it)
}

fn write_and_read(it: &mut Repository, turn: u32) -> Result<()> {
    it.time("append", &["remember", &format!("Append {turn}"), "--at", MAIL])?;
    it.time("brief, with the same entries", &["brief", "deliver a letter"])?;
    it.time("brief, with its file's share of entries", &["brief", "compute7"])?;
    it.time("status", &["status"])
}

fn approve(it: &mut Repository, turn: u32) -> Result<()> {
    let propose = |number| {
        let entry = it.ask(&["remember", &format!("Batch {turn}.{number}"), "--at", MAIL])?;
        Ok(entry["review"].as_str().ok_or("a proposal has no review")?.to_owned())
    };
    let reviews = (0..APPROVALS).map(propose).collect::<Result<Vec<_>>>()?;
    let args = ["review", "approve"].into_iter().chain(reviews.iter().map(String::as_str));
    it.time(APPROVE, &Vec::from_iter(args))?;
    it.write("notes.txt", &turn.to_string())?;
    it.run_git(&["add", "notes.txt"])?;
    it.time_command(COMMIT, &mut it.git(&["-c", "core.fsync=all", "commit", "-m", "Note"]))
}

fn sync(it: &mut Repository, turn: u32) -> Result<()> {
    if turn == 0 {
        it.time("once: the first sync", &["sync"])?;
    }
    it.ask(&["remember", &format!("Share {turn}"), "--at", MAIL])?;
    it.time("sync of one proposal", &["sync"])
}
