use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_replica::View;
use tenet_state::{Entry, EntryStatus};

use crate::freshness::Comparison;
use crate::output::counted;
use crate::scopes::{Resolver, place};
use crate::views::{EntryView, ReviewView};
use crate::{Access, Context, Error, Operation, Page, Render, Style, ids, record};

/// List the team's ratified knowledge, oldest first
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[command(
    after_help = "Examples:\n  tenet knowledge list\n  tenet knowledge list --at src/mail --all"
)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// Only entries that cover this scope or lie inside it
    #[arg(long, value_name = "SCOPE")]
    pub at: Option<String>,
    /// Include proposed, declined and retired entries, which bind nobody
    #[arg(long)]
    #[serde(default)]
    pub all: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Entries {
    pub entries: Vec<EntryView>,
    /// How many more `all` would give.
    pub unlisted: usize,
}

impl Operation for List {
    type Answer = Entries;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Entries, Error> {
        record::read(context, |view| self.list(context, view))
    }
}

impl List {
    fn list(&self, context: &Context, view: &View) -> Result<Entries, Error> {
        let mut entries = view.state().entries();
        let is_listed = |entry: &Entry| self.all || entry.status == EntryStatus::Ratified;
        let comparison = Comparison::new(context, view, entries.iter().filter(|it| is_listed(it)))?;
        if let Some(typed) = &self.at {
            let asked = place(context.with_index(|index| {
                Resolver::new(context, index)
                    .scope_among(typed, entries.iter().flat_map(|it| &it.scopes))
            })?);
            let is_inside = asked.scope.coverage();
            entries.retain(|entry| {
                let mut scopes =
                    comparison.scopes_now(entry).into_iter().chain(entry.scopes.clone());
                scopes.any(|scope| scope.coverage()(&asked) || is_inside(&place(scope.clone())))
            });
        }
        let matching = entries.len();
        entries.retain(is_listed);
        let unlisted = matching - entries.len();
        Ok(Entries { entries: EntryView::compared(view, &entries, &comparison)?, unlisted })
    }
}

impl Render for Entries {
    fn render(&self, page: &mut Page) {
        self.entries.iter().for_each(|entry| entry.render(page));
        if self.entries.is_empty() {
            page.line("No entry is ratified here. `tenet remember` proposes one.");
        }
        if self.unlisted > 0 {
            page.gap();
            let unlisted = counted(self.unlisted, "entry");
            page.styled(Style::Aside, format!("`--all` adds {unlisted}, not ratified."));
        }
    }
}

/// Show an entry: its text, the code that it pins, and every review of it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet knowledge show 8c1d")]
pub struct Show {
    /// The entry's name, its id, or a unique start of that
    pub id: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct EntryDetail {
    #[serde(flatten)]
    pub entry: EntryView,
    pub reviews: Vec<ReviewView>,
}

impl Operation for Show {
    type Answer = EntryDetail;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<EntryDetail, Error> {
        record::read(context, |view| {
            let entry = ids::entry(view.state(), &self.id)?;
            let reviews = entry.reviews.iter().filter_map(|id| view.state().review(*id));
            let reviews = ReviewView::all(context, view, &Vec::from_iter(reviews))?;
            let entry = EntryView::all(context, view, &[entry])?.remove(0);
            Ok(EntryDetail { entry, reviews })
        })
    }
}

impl Render for EntryDetail {
    fn render(&self, page: &mut Page) {
        let entry = &self.entry;
        page.styled(Style::Heading, format!("Entry {} ({})", entry.id.short(), entry.status));
        page.styled(Style::Label, format!("A {}", entry.summary()));
        entry.render_text(page);
        entry.render_origin(page);
        page.line(format!("Its text is receipt {}.", entry.text_digest.short()));
        for review in &self.reviews {
            page.gap();
            page.styled(Style::Label, format!("Review {} ({})", review.id.short(), review.status));
            review.change.iter().for_each(|change| page.line(format!("To {}.", change.summary)));
            review.render_course(page);
        }
    }
}
