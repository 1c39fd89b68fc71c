//! Times a server's briefs beside `rg`, and then puts it under load.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use reqwest::Url;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::repository::Repository;
use crate::{Program, Result};

const ENTRIES: usize = 50;
/// After these the server has resolved its index.
const FIRST_BRIEFS: usize = 300;
const TIMED_BRIEFS: usize = 300;
const BRIEFS_PER_RG: usize = 20;
/// One request in so many is a write.
const WRITE_EVERY: usize = 10;
const WINDOWS: u32 = 6;

/// Time warm briefs over HTTP, and load the server with clients that read and write
#[derive(clap::Args)]
pub(crate) struct BenchServe {
    /// A tree of Python source, such as Django's. It is copied
    tree: PathBuf,
    #[arg(long, default_value_t = 64)]
    clients: usize,
    #[arg(long, default_value_t = 180)]
    seconds: u64,
    #[command(flatten)]
    program: Program,
}

struct Server {
    process: Child,
    client: Client,
    api: String,
    token: String,
    /// Each is asked once.
    tasks: Vec<String>,
    asked: AtomicUsize,
}

#[derive(Default)]
struct Tally {
    briefs: Vec<f64>,
    writes: Vec<f64>,
    written: Vec<String>,
    errors: Vec<String>,
}

impl BenchServe {
    pub(crate) fn run(&self) -> Result<()> {
        let (tenet, scratch) = (self.program.path()?, tempfile::tempdir()?);
        let mut it = Repository::new(&tenet, scratch.path().to_owned())?;
        let work_tree = format!("--work-tree={}", self.tree.canonicalize()?.display());
        it.run_git(&[&work_tree, "add", "--all"])?;
        it.run_git(&["checkout-index", "--all", "--index"])?;
        it.commit()?;
        it.ask(&["init"])?;
        let tasks = tasks(&it)?;
        let files = it.run_git(&["ls-files", "*.py"])?;
        let folders =
            BTreeSet::from_iter(files.lines().filter_map(|it| Some(it.rsplit_once('/')?.0)));
        for (folder, text) in ["."; 3].into_iter().chain(folders).zip(&tasks).take(ENTRIES) {
            it.ask(&["remember", text, "--at", folder, "--group", "all"])?;
        }
        it.ask(&["review", "approve", "all"])?;
        it.ask(&["index"])?;

        let server = Server::start(&it, tasks)?;
        let [median, p95] =
            spread((0..FIRST_BRIEFS).map(|_| server.brief()).collect::<Result<_>>()?);
        println!(
            "The first {FIRST_BRIEFS} briefs: {median:.1} ms, and {p95:.1} at the 95th percentile."
        );
        let mut briefs = Vec::new();
        for _ in 0..TIMED_BRIEFS / BRIEFS_PER_RG {
            it.time_command("rg", Command::new("rg").arg("bulk_create").arg(&it.root))?;
            briefs.extend((0..BRIEFS_PER_RG).map(|_| server.brief()).collect::<Result<Vec<_>>>()?);
        }
        let ([median, p95], rg) = (spread(briefs), it.wall_ms("rg"));
        println!(
            "A warm brief: {median:.1} ms, and {p95:.1} at the 95th percentile. rg: {rg:.1} ms. Ratio {:.3}.",
            median / rg
        );
        self.load(&server, &it)
    }

    fn load(&self, server: &Server, it: &Repository) -> Result<()> {
        let time = Duration::from_secs(self.seconds);
        let (end, mut all, mut memory) = (Instant::now() + time, Tally::default(), Vec::new());
        thread::scope(|threads| {
            let clients = Vec::from_iter(
                (0..self.clients).map(|number| threads.spawn(move || server.client(number, end))),
            );
            for _ in 0..WINDOWS {
                let sample = |_| {
                    thread::sleep(time / WINDOWS / 20);
                    server.resident_mb()
                };
                memory.push((0..20).filter_map(sample).max().unwrap_or_default().to_string());
            }
            for tally in clients.into_iter().filter_map(|client| client.join().ok()) {
                all.briefs.extend(tally.briefs);
                all.writes.extend(tally.writes);
                all.written.extend(tally.written);
                all.errors.extend(tally.errors);
            }
        });
        let tasks = it.ask(&["task", "list"])?;
        let tasks = Vec::from_iter(
            tasks["tasks"].as_array().into_iter().flatten().filter_map(|it| it["text"].as_str()),
        );
        let lost = all.written.iter().filter(|text| !tasks.contains(&text.as_str())).count();
        println!(
            "\n| {} clients for {} s | Count | Median ms | 95th percentile ms |\n|---|---|---|---|",
            self.clients, self.seconds
        );
        for (name, times) in [("Briefs", all.briefs), ("Writes", all.writes)] {
            let (count, [median, p95]) = (times.len(), spread(times));
            println!("| {name} | {count} | {median:.0} | {p95:.0} |");
        }
        println!(
            "\nErrors: {}. Writes lost: {lost}. Tasks in the record: {}.",
            all.errors.len(),
            tasks.len()
        );
        println!("Peak resident MB in each of {WINDOWS} equal parts: {}.", memory.join(", "));
        it.ask(&["verify"])?;
        match all.errors.first() {
            None if lost == 0 && tasks.len() == all.written.len() => Ok(()),
            first => Err(format!(
                "it did not hold: {}",
                first.map_or("writes are lost or doubled", |it| it)
            )
            .into()),
        }
    }
}

/// The first lines of the tree's own docstrings, shuffled.
fn tasks(it: &Repository) -> Result<Vec<String>> {
    let lines = it.run_git(&[
        "grep",
        "-hoE",
        r#"^ *("{3})?[A-Z][a-z]+( [A-Za-z_.()]+,?){6,}"#,
        "--",
        "*.py",
    ])?;
    let lines = BTreeSet::from_iter(
        lines.lines().map(|line| line.trim_start_matches([' ', '"']).to_owned()),
    );
    let mut tasks = Vec::from_iter(lines);
    fastrand::Rng::with_seed(1).shuffle(&mut tasks);
    if tasks.len() < FIRST_BRIEFS + TIMED_BRIEFS {
        Err("the tree has too few docstrings".into())
    } else {
        Ok(tasks)
    }
}

fn spread(mut times: Vec<f64>) -> [f64; 2] {
    times.sort_by(f64::total_cmp);
    [50, 95].map(|percent| times.get(times.len() * percent / 100).copied().unwrap_or_default())
}

impl Server {
    fn start(it: &Repository, tasks: Vec<String>) -> Result<Self> {
        let mut process = it
            .tenet(&["serve", "--json", "--port", "0", "--rate", "100000"])
            .stdout(Stdio::piped())
            .spawn()?;
        let mut line = String::new();
        BufReader::new(process.stdout.take().ok_or("it has no output")?).read_line(&mut line)?;
        let started: Value = serde_json::from_str(&line)?;
        let [url, token] =
            ["url", "token"].map(|field| started[field].as_str().unwrap_or_default().to_owned());
        let client =
            tenet_http::Url::join(&url, "").ok_or("it gave no address")?.blocking_client()?;
        Ok(Self {
            process,
            client,
            api: format!("{url}/api/v1"),
            token,
            tasks,
            asked: AtomicUsize::new(0),
        })
    }

    /// It gives the milliseconds that it took.
    fn time(&self, request: RequestBuilder) -> Result<f64> {
        let began = Instant::now();
        let response = request.bearer_auth(&self.token).send()?;
        let (status, text) = (response.status(), response.text()?);
        if status.is_success() {
            Ok(began.elapsed().as_secs_f64() * 1000.0)
        } else {
            Err(format!("{status}: {text}").into())
        }
    }

    /// Once every line has been asked, it goes on with pairs of them.
    fn brief(&self) -> Result<f64> {
        let (number, count) = (self.asked.fetch_add(1, Relaxed), self.tasks.len());
        let more = if number < count { "" } else { &self.tasks[(number + number / count) % count] };
        let query = [("query", format!("{} {more}", self.tasks[number % count]))];
        self.time(self.client.get(Url::parse_with_params(&format!("{}/context", self.api), query)?))
    }

    fn client(&self, number: usize, end: Instant) -> Tally {
        let mut tally = Tally::default();
        for turn in (number..).take_while(|_| Instant::now() < end) {
            let outcome = if turn % WRITE_EVERY == 0 {
                let text = format!("Task {turn} of client {number}");
                let body = json!({ "text": text, "request": format!("{number}-{turn}") });
                let request = self.client.post(format!("{}/task/create", self.api));
                let written = self.time(request.body(body.to_string()));
                written.map(|time| (tally.writes.push(time), tally.written.push(text))).map(drop)
            } else {
                self.brief().map(|time| tally.briefs.push(time))
            };
            tally.errors.extend(outcome.err().map(|error| error.to_string()));
        }
        tally
    }

    fn resident_mb(&self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(line.trim().trim_end_matches(" kB").parse::<u64>().ok()? / 1024)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
