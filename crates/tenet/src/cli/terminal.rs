use std::io::{self, BufWriter, IsTerminal, Read, StdoutLock, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tenet_ops::{Code, Error, Host, Page, Phase, Progress, Render, Style, printable, to_json};

/// Work that ends sooner shows no bar, so that quick commands do not flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// One for the process, so that Ctrl-C can find it.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
static PARTING: OnceLock<&str> = OnceLock::new();
static STOPS: AtomicUsize = AtomicUsize::new(0);
static IS_COUNTING: AtomicBool = AtomicBool::new(false);

/// The three standard streams. Answers go to stdout, and all else to stderr.
pub(super) struct Terminal {
    pub(super) json: bool,
    started: Instant,
    shows_progress: bool,
}

impl Terminal {
    pub(super) fn new(json: bool) -> Self {
        Self { json, started: Instant::now(), shows_progress: io::stderr().is_terminal() }
    }

    pub(super) fn is_interactive(&self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    pub(super) fn print(&self, answer: &(impl Serialize + Render)) -> Result<(), Error> {
        if self.json {
            self.write(&(to_json(answer)? + "\n"))
        } else {
            self.write(&paint(&answer.page(), console::colors_enabled()))
        }
    }

    pub(super) fn write(&self, text: &str) -> Result<(), Error> {
        self.stream(|output| output.write_all(text.as_bytes()))
    }

    pub(super) fn stream(
        &self,
        write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut stdout = BufWriter::new(io::stdout().lock());
        match write(&mut stdout).and_then(|()| stdout.flush()) {
            // The reader has all that it wants, as with `| head`.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
                Code::Io,
                format!("cannot write the answer: {error}"),
                "The command itself was carried out. Check where its output goes.",
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn report(&self, error: &Error) {
        let as_json = || to_json(&serde_json::json!({ "error": error }));
        if !self.json || as_json().and_then(|json| self.write(&(json + "\n"))).is_err() {
            aside(&paint(&error.page(), console::colors_enabled_stderr()));
        }
    }

    fn draw(&self, message: &'static str, counts: &str, done: usize, total: usize) {
        // A wait has no counts and is reported once, so it cannot be held back for later.
        let is_early = !counts.is_empty() && self.started.elapsed() < PROGRESS_DELAY;
        if is_early || !self.shows_progress {
            return;
        }
        watch_signals();
        let mut bar = bar();
        if let Some(ended) = bar.take_if(|bar| bar.message() != message) {
            ended.finish_and_clear();
        }
        let begin = || {
            let style = ProgressStyle::with_template(&format!("{{msg}}{counts}"));
            let style = style.expect("the template is valid").progress_chars("=> ");
            ProgressBar::new(total as u64).with_style(style).with_message(message)
        };
        bar.get_or_insert_with(begin).set_position(done as u64);
    }

    pub(super) fn end_progress(&self) {
        if let Some(bar) = bar().take() {
            bar.finish_and_clear();
        }
    }
}

fn bar() -> MutexGuard<'static, Option<ProgressBar>> {
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ctrl-C still ends the process at once, since the index needs no shutdown, but wipes the bar first.
/// Once an operation has asked for [`Host::stops`], signals are only counted.
fn watch_signals() {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| {
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                STOPS.fetch_add(1, SeqCst);
                if !IS_COUNTING.load(SeqCst) {
                    // Held to the end, so that no thread draws again.
                    let bar = bar();
                    bar.iter().for_each(ProgressBar::finish_and_clear);
                    PARTING.get().inspect(|hint| aside(&format!("\nhint: {hint}\n")));
                    signal_hook::low_level::emulate_default_handler(signal).ok();
                }
            }
        });
    });
}

impl Host for Terminal {
    fn secret_input(&self) -> Option<Box<dyn Read>> {
        if !io::stdin().is_terminal() {
            return self.input();
        }
        aside("Its value, which is not shown: ");
        Some(Box::new(io::Cursor::new(console::Term::stderr().read_secure_line().ok()?)))
    }

    fn if_cut_off(&self, hint: &'static str) {
        PARTING.get_or_init(|| hint);
        watch_signals();
    }

    fn stops(&self) -> usize {
        IS_COUNTING.store(true, SeqCst);
        watch_signals();
        STOPS.load(SeqCst)
    }

    fn tell(&self, news: &str) {
        aside(&String::from_iter(news.lines().map(|line| printable(line) + "\n")));
    }

    fn input(&self) -> Option<Box<dyn Read>> {
        Some(Box::new(io::stdin()))
    }

    fn progress(&self, Progress { phase, done, total }: Progress) {
        let (message, counts) = match phase {
            Phase::Waiting => ("Waiting for another process that is indexing", ""),
            Phase::Parsing => ("Indexing", " [{bar:30}] {pos}/{len} files"),
            Phase::Resolving => ("Resolving calls", " [{bar:30}] {pos}/{len} files"),
            Phase::History => ("Reading history", " [{bar:30}] {pos}/{len} commits"),
            Phase::Replaying => ("Replaying history", " [{bar:30}] {pos}/{len} commits"),
        };
        self.draw(message, counts, done, total);
    }

    fn count(&self, doing: &'static str, unit: &str, done: usize, total: usize) {
        self.draw(
            doing,
            &format!(" [{{bar:30}}] {{pos}}/{{len}} {unit}, {{eta}} left"),
            done,
            total,
        );
    }

    fn warn(&self, message: &str) {
        self.end_progress();
        aside(&format!("warning: {}\n", printable(message)));
    }
}

fn aside(text: &str) {
    // There is nowhere left to say that stderr is closed.
    io::stderr().write_all(text.as_bytes()).ok();
}

fn paint(page: &Page, colours: bool) -> String {
    let lines = page.lines().map(|(style, text)| {
        let plain = console::Style::new().force_styling(colours);
        let style = match style {
            Style::Plain => plain,
            Style::Heading => plain.bold(),
            Style::Label => plain.cyan(),
            Style::Aside => plain.dim(),
            Style::Error => plain.red(),
        };
        format!("{}\n", style.apply_to(text))
    });
    lines.collect()
}
