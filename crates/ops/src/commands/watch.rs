use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::EntryId;

use super::check::Check;
use super::knowledge::Stale;
use crate::checking::{Finding, squeezed};
use crate::limit::Limit;
use crate::output::counted;
use crate::text::headline;
use crate::views::EntryView;
use crate::writing::{now, today};
use crate::{Context, Error, Operation, Page, Render, Style};

const INTERVAL_MS: Limit = Limit { noun: "interval", default: 500, range: 50..=60_000 };
const BEAT: Duration = Duration::from_millis(25);
const MAX_LISTED: usize = 20;

/// Report new findings of checks and stale entries as files change, until stopped
///
/// Under `--json` each report is one line.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet watch\n  tenet watch --json")]
pub struct Watch {
    /// How often to look [default: 500]
    #[arg(long, value_name = "MILLISECONDS")]
    pub interval: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct News {
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// True for the first, which has all that there is already.
    pub is_first: bool,
    pub findings: Vec<Finding>,
    pub stale: Vec<EntryView>,
    /// The findings that are gone.
    pub mended: Vec<Finding>,
    /// The entries that are no longer stale.
    pub settled: Vec<EntryId>,
    /// Why it cannot look. It tries again.
    pub error: Option<Error>,
}

#[derive(Default)]
struct Known {
    /// Of the files, the record and the day.
    ground: u64,
    /// Not by their lines, which move with every edit above them.
    findings: BTreeMap<(String, Option<EntryId>, String, usize), Finding>,
    stale: BTreeMap<EntryId, EntryView>,
}

impl Watch {
    /// The first look must succeed. After it, a failure is only news.
    pub fn run(
        &self,
        context: Context,
        report: &dyn Fn(&News) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let interval = Duration::from_millis(INTERVAL_MS.check(self.interval)? as u64);
        let context = Context::of(
            context.checkout().clone().watched(),
            context.settings.clone(),
            context.host,
        );
        let (mut known, mut trouble) = (Known::read(&context, ground(&context)?)?, None);
        report(&News { is_first: true, ..known.since(&Known::default()) })?;
        loop {
            for _ in 0..interval.as_millis() / BEAT.as_millis() {
                if context.host.stops() > 0 {
                    return Ok(());
                }
                std::thread::sleep(BEAT);
            }
            let is_new = |it: &u64| *it != known.ground || trouble.is_some();
            match ground(&context).and_then(|it| {
                Some(it).filter(is_new).map(|it| Known::read(&context, it)).transpose()
            }) {
                Ok(None) => {}
                Ok(Some(new)) => {
                    let news = new.since(&known);
                    if trouble.take().is_some()
                        || news.findings.len()
                            + news.stale.len()
                            + news.mended.len()
                            + news.settled.len()
                            > 0
                    {
                        report(&news)?;
                    }
                    known = new;
                }
                Err(error) if trouble.as_ref() == Some(&error) => {}
                Err(error) => report(&News {
                    error: Some(trouble.insert(error).clone()),
                    ..known.since(&known)
                })?,
            }
        }
    }
}

fn ground(context: &Context) -> Result<u64, Error> {
    let files = context.with_index(|index| {
        Ok(rustc_hash::FxBuildHasher.hash_one(Vec::from_iter(
            index.paths().map(|(file, path)| (path, index.content_key(file))),
        )))
    })?;
    let events = context.replica()?.view()?.state().events();
    Ok(rustc_hash::FxBuildHasher.hash_one((files, events, today())))
}

impl Known {
    fn read(context: &Context, ground: u64) -> Result<Self, Error> {
        let mut findings = BTreeMap::new();
        for finding in Check::default().run(context)?.findings {
            let mut key = (finding.path.clone(), finding.entry, squeezed(&finding.code), 0);
            while findings.contains_key(&key) {
                key.3 += 1;
            }
            findings.insert(key, finding);
        }
        let stale =
            Stale::default().run(context)?.entries.into_iter().map(|it| (it.entry.id, it.entry));
        Ok(Self { ground, findings, stale: stale.collect() })
    }

    fn since(&self, old: &Self) -> News {
        let only = |one: &Self, other: &Self| {
            one.findings
                .iter()
                .filter(|it| !other.findings.contains_key(it.0))
                .map(|it| it.1.clone())
                .collect()
        };
        let stale = self
            .stale
            .values()
            .filter(|it| old.stale.get(&it.id).is_none_or(|old| old.freshness != it.freshness));
        let settled = old.stale.keys().filter(|it| !self.stale.contains_key(it)).copied().collect();
        News {
            time: now(),
            is_first: false,
            findings: only(self, old),
            stale: stale.cloned().collect(),
            mended: only(old, self),
            settled,
            error: None,
        }
    }
}

impl Render for News {
    fn render(&self, page: &mut Page) {
        let (time, [findings, stale]) = (
            self.time.strftime("%H:%M:%S UTC"),
            [(self.findings.len(), "finding"), (self.stale.len(), "stale entry")]
                .map(|it| counted(it.0, it.1)),
        );
        page.styled(
            Style::Heading,
            match &self.error {
                Some(error) => format!("{time}  Cannot look, and will try again: {error}"),
                None if self.is_first => {
                    format!("{time}  Watching, with {findings} and {stale} so far. Ctrl-C ends it.")
                }
                None => format!(
                    "{time}  New: {findings} and {stale}. Mended: {}.",
                    self.mended.len() + self.settled.len()
                ),
            },
        );
        self.findings.iter().take(MAX_LISTED).for_each(|finding| finding.render(page));
        for entry in self.stale.iter().take(MAX_LISTED) {
            page.line(format!(
                "Entry {}{}: {}",
                entry.id.short(),
                entry.freshness.remark(),
                headline(entry.text.as_deref().unwrap_or_default(), 80)
            ));
        }
        if self.findings.len().max(self.stale.len()) > MAX_LISTED {
            page.styled(Style::Aside, "`tenet check` and `tenet knowledge stale` have the rest.");
        }
    }
}
