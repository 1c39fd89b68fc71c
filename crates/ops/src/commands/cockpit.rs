//! One screen that says how things stand, and what to type for more. A part that cannot be read is
//! an alert, and the rest is shown all the same.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{LetterStatus, TaskState};

use super::presence::Neighbour;
use super::{board, check, edit, inbox, knowledge};
use crate::output::{counted, listed, some};
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style, record};

const MAX_ALERTS: usize = 8;
const TEXT_CHARS: usize = 42;

/// Show one screen: the index, what waits on you, stale entries, running work, who is here, and alerts
#[derive(Debug, clap::Args)]
pub struct Cockpit {}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Screen {
    pub root: String,
    /// Null if it could not be read.
    pub index: Option<IndexCounts>,
    pub has_record: bool,
    /// Each of these is null with no record, or if it could not be read.
    pub waiting: Option<WaitingCounts>,
    pub letters: Option<usize>,
    pub stale: Option<usize>,
    pub work: Option<WorkCounts>,
    /// Without the caller.
    pub present: Vec<Neighbour>,
    pub alerts: Vec<Alert>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct IndexCounts {
    pub files: usize,
    pub symbols: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WaitingCounts {
    pub reviews: usize,
    pub to_land: usize,
    pub tasks: usize,
    pub handoffs: usize,
    pub letters: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WorkCounts {
    pub running: usize,
    pub ready: usize,
    pub review: usize,
    pub waiting: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Alert {
    pub message: String,
    pub command: &'static str,
}

impl Operation for Cockpit {
    type Answer = Screen;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Screen, Error> {
        let mut screen =
            Screen { root: context.checkout().root().display().to_string(), ..Screen::default() };
        screen.count(
            usize::from(edit::is_unfinished(context)),
            "edit",
            "half written",
            "tenet edit recover",
        );
        let indexed =
            context.with_index(|index| Ok((index.totals(), index.misread_settings().len())));
        if let Some((totals, misread)) = screen.read("the index", indexed) {
            screen.index = Some(IndexCounts { files: totals.files, symbols: totals.symbols });
            screen.count(misread, "file", "of settings not understood", "tenet index");
        }
        screen.present = context.others();
        let exists = context.replica().and_then(|it| Ok(it.view_of_any()?.exists()));
        screen.has_record = screen.read("the record", exists) == Some(true);
        if screen.has_record {
            screen.add_the_teams(context);
        }
        Ok(screen)
    }
}

impl Screen {
    fn add_the_teams(&mut self, context: &Context) {
        let counts = record::read_most(context, |view| {
            let (state, tally) = (view.state(), view.state().tally());
            let states = Vec::from_iter(state.open_tasks().iter().map(|it| state.state_of(it)));
            let [running, ready, review, waiting] =
                [TaskState::Running, TaskState::Ready, TaskState::Review, TaskState::Waiting]
                    .map(|wanted| states.iter().filter(|it| **it == wanted).count());
            let letters =
                state.letters().iter().filter(|it| it.status() != LetterStatus::Closed).count();
            let concerns = state.signals().iter().map(|it| it.open.len()).sum();
            Ok((
                WorkCounts { running, ready, review, waiting },
                letters,
                [tally.flawed_events, view.refused_places().len(), concerns],
            ))
        });
        if let Some((work, letters, [flawed, refused, concerns])) = self.read("the record", counts)
        {
            (self.work, self.letters) = (Some(work), Some(letters));
            self.count(flawed, "event", "forged or out of place", "tenet verify");
            self.count(refused, "event", "refused", "tenet log --refused");
            self.count(concerns, "concern", "open", "tenet signals");
        }
        if let Some(it) = self.read("your board", context.perform(board::Board {})) {
            let mine = self.read(
                "your letters",
                context.perform(inbox::List { mine: true, ..Default::default() }),
            );
            self.waiting = Some(WaitingCounts {
                letters: mine.iter().flat_map(|it| &it.groups).map(|it| it.letters.len()).sum(),
                reviews: it.reviews.len(),
                to_land: it.to_land.len(),
                tasks: it.tasks.len(),
                handoffs: it.handoffs.len(),
            });
            self.count(
                usize::from(it.budget.is_some()),
                "budget",
                "for models spent",
                "tenet budget",
            );
            self.count(it.environments.len(), "environment", "waiting for a person", "tenet fleet");
            self.count(it.unreverted.len(), "change", "yet to be reverted", "tenet deploy");
            self.count(it.schedules.len(), "schedule", "in trouble", "tenet schedule");
            self.count(it.unsignable.len(), "change", "that nobody can sign", "tenet board");
        }
        self.stale = self
            .read("stale entries", context.perform(knowledge::Stale::default()))
            .map(|it| it.entries.len());
        let findings = self
            .read("the checks", context.perform(check::Check::default()))
            .map_or(0, |it| it.findings.len());
        self.count(findings, "finding", "of checks", "tenet check");
    }

    fn read<T>(&mut self, what: &str, outcome: Result<T, Error>) -> Option<T> {
        let alert = |error: Error| {
            let command = if error.code == Code::NoIdentity {
                "git config user.email …"
            } else {
                "tenet doctor"
            };
            let is_said = self.alerts.iter().any(|it| it.message.ends_with(&error.message));
            self.alerts.extend(
                (!is_said)
                    .then(|| Alert { message: format!("cannot read {what}: {error}"), command }),
            );
        };
        outcome.map_err(alert).ok()
    }

    fn count(&mut self, count: usize, noun: &str, rest: &str, command: &'static str) {
        self.alerts.extend(
            (count > 0)
                .then(|| Alert { message: format!("{} {rest}", counted(count, noun)), command }),
        );
    }
}

impl Render for Screen {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Heading, format!("Tenet in {}", self.root));
        page.gap();
        let mut row = |name: &str, text: Option<String>, command: &str| {
            page.line(
                format!(
                    "{name:<10}{:<TEXT_CHARS$}  {command}",
                    text.unwrap_or_else(|| "unknown".into())
                )
                .trim_end(),
            );
        };
        let or = |parts: Vec<String>, none: &str| {
            if parts.is_empty() { none.to_owned() } else { listed(parts) }
        };
        let index = self
            .index
            .as_ref()
            .map(|it| format!("{}, {}", counted(it.files, "file"), counted(it.symbols, "symbol")));
        row("Index", index, "tenet brief \"TASK\"");
        if self.has_record {
            let waiting = self.waiting.as_ref().map(|it| {
                let counts = [
                    (it.reviews, "review"),
                    (it.to_land, "landing"),
                    (it.tasks, "task"),
                    (it.handoffs, "hand-off"),
                    (it.letters, "letter"),
                ];
                or(
                    counts.iter().filter(|it| it.0 > 0).map(|it| counted(it.0, it.1)).collect(),
                    "nothing",
                )
            });
            let work = self.work.as_ref().map(|it| {
                let counts = [
                    (it.running, "running"),
                    (it.ready, "ready"),
                    (it.review, "in review"),
                    (it.waiting, "waiting"),
                ];
                or(
                    counts
                        .iter()
                        .filter(|it| it.0 > 0)
                        .map(|it| format!("{} {}", it.0, it.1))
                        .collect(),
                    "no open task",
                )
            });
            row("For you", waiting, "tenet board");
            row("Letters", self.letters.map(|it| format!("{it} not closed")), "tenet inbox");
            row("Stale", self.stale.map(|it| counted(it, "entry")), "tenet knowledge stale");
            row("Work", work, "tenet task");
        } else {
            row("Record", Some("none, and briefs need none".into()), "tenet status");
        }
        let names = self.present.iter().map(|it| it.agent.as_deref().unwrap_or("a person"));
        row(
            "Here",
            Some(if self.present.is_empty() {
                "nobody else".into()
            } else {
                headline(&some(names, 3), TEXT_CHARS - 2)
            }),
            "tenet presence",
        );
        for (number, Alert { message, command }) in self.alerts.iter().take(MAX_ALERTS).enumerate()
        {
            row(if number == 0 { "Alerts" } else { "" }, Some(headline(message, 200)), command);
        }
        match self.alerts.len().checked_sub(MAX_ALERTS + 1) {
            _ if self.alerts.is_empty() && !self.has_record => {}
            _ if self.alerts.is_empty() => row("Alerts", Some("none".into()), "tenet watch"),
            Some(more) => row("", Some(format!("and {} more", more + 1)), "tenet --json"),
            None => {}
        }
        page.gaps(&["`tenet --help` has the commands to start with.".into()]);
    }
}
