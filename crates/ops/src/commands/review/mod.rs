mod changes;
mod decided;
mod edit;
mod group;
mod verdicts;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Review, ReviewStatus, State};

pub use self::decided::{Decided, DecidedEntry, DecidedReview};
pub use self::edit::Edit;
pub use self::group::Group;
pub(crate) use self::verdicts::give;
pub use self::verdicts::{Approve, Reject, Revise, Verdicts};
use crate::output::counted;
use crate::views::ReviewView;
use crate::{Access, Context, Error, Operation, Page, Render, Style, ids, record};

/// List the reviews that wait for a verdict, oldest first
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet review list\n  tenet review list --all --json")]
pub struct List {
    /// Include those that are decided
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Queue {
    pub reviews: Vec<ReviewView>,
    /// Of the pending reviews.
    pub groups: Vec<Group>,
    /// The agent that asked.
    #[serde(skip)]
    agent: Option<String>,
}

impl Operation for List {
    type Answer = Queue;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Queue, Error> {
        Queue::of(context, |state| if self.all { state.reviews() } else { state.pending_reviews() })
    }
}

impl Queue {
    pub(crate) fn of(
        context: &Context,
        choose: impl Fn(&State) -> Vec<Review>,
    ) -> Result<Self, Error> {
        let (reviews, groups) = record::read_most(context, |view| {
            let reviews = choose(view.state());
            Ok((ReviewView::all(context, view, &reviews)?, Group::all(&reviews)))
        })?;
        Ok(Queue {
            reviews,
            groups,
            agent: context.settings.caller.agent().map(|name| name.to_string()),
        })
    }
}

impl Render for Queue {
    fn render(&self, page: &mut Page) {
        self.reviews.iter().for_each(|review| review.render_briefly(page));
        page.gap();
        self.groups.iter().filter(|it| it.reviews.len() > 1).for_each(|it| it.render(page));
        match self.reviews.iter().filter(|it| it.status == ReviewStatus::Pending).count() {
            0 => page.line("No review is pending."),
            count => {
                let how = match &self.agent {
                    None => "Decide with `tenet review`, or `tenet review approve ID`.".to_owned(),
                    Some(name) => format!(
                        "This terminal is marked as that of agent {name}, and only a person can \
                         decide. See \"Agents and verdicts\" in docs/knowledge.md."
                    ),
                };
                page.styled(Style::Aside, format!("{} pending. {how}", counted(count, "review")));
            }
        }
    }
}

/// Show a review: what it asks, who asked and why, and its verdicts
///
/// For an entry it has the exact text and the code that it cites. For a change it has the diff, what
/// that does to the code graph, the entries that cover it, and the gates that it passed.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet review show 3f9a")]
pub struct Show {
    /// The review's id, a unique start of it, or the name of a family
    pub id: String,
    /// Show all of a refreshed change, and not only what differs from the one that you approved
    #[arg(long)]
    pub full: bool,
}

impl Operation for Show {
    type Answer = ReviewView;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<ReviewView, Error> {
        record::read(context, |view| {
            let name = Group::named_by(&self.id);
            let family = name.and_then(|name| view.state().family_reviews(&name).pop());
            let review = family.map_or_else(|| ids::review(view.state(), &self.id), Ok)?;
            let mut shown = ReviewView::in_full(context, view, &review)?;
            let detail = shown.candidate.iter_mut().flat_map(|candidate| &mut candidate.detail);
            detail.for_each(|detail| detail.is_full = self.full);
            Ok(shown)
        })
    }
}
