use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_state::{Entry, Pin, ReviewId};

use crate::freshness::{Comparison, Freshness, Tree};
use crate::output::counted;
use crate::record::{self, Texts};
use crate::views::{Drift, EntryView};
use crate::writing::today;
use crate::{Access, Context, Error, Operation, Page, Render, Style};

/// Show the entries whose code has changed or is gone, or that have expired
///
/// Each is beside the diff since it was pinned. For a person at a terminal it walks through them,
/// and one key reaffirms, amends or retires each.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet knowledge stale\n  tenet knowledge stale --all --list")]
pub struct Stale {
    /// Include those whose code has only moved, or is on another branch
    #[arg(long)]
    pub all: bool,
    /// Only list them, also at a terminal
    #[arg(long)]
    pub list: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StaleEntries {
    pub entries: Vec<StaleEntry>,
    /// How many more `all` would give.
    pub unlisted: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StaleEntry {
    #[serde(flatten)]
    pub entry: EntryView,
    pub drift: Vec<Drift>,
    /// Its reviews that wait for a verdict.
    pub pending: Vec<ReviewId>,
}

impl Operation for Stale {
    type Answer = StaleEntries;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<StaleEntries, Error> {
        record::read(context, |view| Tree::read(context, |tree| self.find(tree, view)))
    }
}

impl Stale {
    fn find(&self, tree: &Tree, view: &View) -> Result<StaleEntries, Error> {
        let (mut entries, today) = (view.state().ratified(), today());
        let comparison = Comparison::of(tree, view, &entries)?;
        let is_at_least =
            |entry: &Entry, least| comparison.freshness(entry) >= least || entry.is_expired(today);
        entries.retain(|entry| is_at_least(entry, Freshness::Moved));
        let found = entries.len();
        entries.retain(|entry| self.all || is_at_least(entry, Freshness::Changed));

        let pinned = entries.iter().flat_map(|entry| &entry.pins).map(|pin| pin.source);
        let sources = Texts::read(view, pinned)?;
        let drift = |pin: &Pin| {
            let standing = comparison.pin(pin);
            let now = standing.now.unwrap_or_else(|| pin.scope());
            let source = tree.symbol(&now).map(|symbol| tree.follower.source(symbol));
            let is_there = source.is_some() || standing.freshness == Freshness::Changed;
            let was = (pin.scope(), sources.get(pin.source));
            (standing.freshness != Freshness::Fresh)
                .then(|| Drift::new(Some(was), is_there.then_some((now, source))))
        };
        let views = EntryView::compared(view, &entries, &comparison)?;
        let stale = entries.iter().zip(views).map(|(entry, shown)| StaleEntry {
            entry: shown,
            drift: entry.pins.iter().filter_map(drift).collect(),
            pending: view.state().pending_reviews_of(entry).iter().map(|it| it.id).collect(),
        });
        Ok(StaleEntries { entries: stale.collect(), unlisted: found - entries.len() })
    }
}

impl Render for StaleEntry {
    fn render(&self, page: &mut Page) {
        self.entry.render(page);
        self.drift.iter().for_each(|drift| drift.render(page));
        for review in &self.pending {
            page.styled(Style::Aside, format!("  Review {} of it is pending.", review.short()));
        }
    }
}

impl Render for StaleEntries {
    fn render(&self, page: &mut Page) {
        for entry in &self.entries {
            entry.render(page);
            page.gap();
        }
        match self.entries.len() {
            0 => page.line("No entry is stale."),
            count => page.styled(Style::Aside, format!(
                "{} to look at. `tenet knowledge reaffirm|amend|retire ID --approve` settles one.",
                counted(count, "entry")
            )),
        }
        if self.unlisted > 0 {
            let more = counted(self.unlisted, "entry");
            page.styled(
                Style::Aside,
                format!("`--all` adds {more} whose code has moved or is on another branch."),
            );
        }
    }
}
