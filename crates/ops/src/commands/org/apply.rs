use std::io::Read;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_state::{Motion, ReviewId};

use super::Asking;
use super::batch::{self, Day, MAX_FILE_BYTES, Opening, Step};
use super::plan::{self, Plan};
use crate::views::{MotionView, chart};
use crate::{Access, Code, Context, Error, Operation, Page, Render, record, text};

/// What every command that plans a batch takes.
#[derive(Debug, clap::Args)]
pub struct Planning {
    /// Only show what it would do
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose a batch of steps as one review: all of them or none
///
/// It is refused if the organization changes before the board approves. docs/organization.md has
/// the steps.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet org apply org.toml --dry-run\n  tenet org suggest | tenet org apply -"
)]
pub struct Apply {
    /// A TOML file of `[[step]]` tables, or `-` for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub planning: Planning,
}

/// Propose to open a position
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet org open mail/reviewer --at src/mail --holder bob@example.com"
)]
pub struct Open {
    /// Its name
    pub position: String,
    /// The folders, files or globs that it answers for
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    /// `lead`, `supervisor`, `reviewer` or `worker`. Only a reviewer must sign changes
    #[arg(long, value_name = "RANK", default_value = "reviewer")]
    pub rank: String,
    /// The position above it [default: board]
    #[arg(long, value_name = "POSITION")]
    pub parent: Option<String>,
    /// The owner that it belongs to [default: the record's own team]
    #[arg(long, value_name = "NAME")]
    pub owner: Option<String>,
    /// Seat this person on it
    #[arg(long, value_name = "EMAIL")]
    pub holder: Vec<String>,
    /// What it is for. This enters the briefs of its tasks
    #[arg(long, value_name = "TEXT")]
    pub mandate: Option<String>,
    #[command(flatten)]
    pub planning: Planning,
}

/// Propose to let a position decide, in the board's place, changes that no held position reviews
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet org grant supervisor --class docs,tests --files 10 --lines 300"
)]
pub struct Grant {
    /// The position
    pub position: String,
    /// `docs`, `tests`, `code`, `dependencies` or `binary`
    #[arg(long, value_name = "CLASS", required = true, value_delimiter = ',')]
    pub class: Vec<String>,
    /// The most files that a change may touch
    #[arg(long, value_name = "N")]
    pub files: u32,
    /// The most lines that it may add and remove
    #[arg(long, value_name = "N")]
    pub lines: u32,
    /// The last day that it holds
    #[arg(long, value_name = "DATE")]
    pub expires: Option<String>,
    #[command(flatten)]
    pub planning: Planning,
}

/// Propose to end a position's grant. What it has approved and not landed needs the board again
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org revoke supervisor")]
pub struct Revoke {
    /// The position
    pub position: String,
    #[command(flatten)]
    pub planning: Planning,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Planned {
    /// Null for a dry run, and when all is so already.
    pub review: Option<ReviewId>,
    pub motions: Vec<MotionView>,
    /// The chart as `tenet org` draws it.
    pub before: String,
    pub after: String,
    pub diff: String,
    pub written: bool,
}

impl Planning {
    /// `make` gives the plan its steps, and whatever goes with them.
    pub(super) fn propose(
        &self,
        context: &Context,
        steps: &[Step],
        make: impl Fn(&mut Plan) -> Result<(), Error>,
    ) -> Result<Planned, Error> {
        let (scopes, writing) = (plan::resolve(context, steps)?, &self.asking.writing);
        let (mut planned, motions, texts) = record::read(context, |view| {
            let (before, mut plan) = (view.state().org(), Plan::new(view.state(), &scopes));
            make(&mut plan)?;
            plan.texts.iter().try_for_each(|text| writing.screen("a text", text.as_bytes()))?;
            let after = before.after(&plan.motions)?;
            let mut shown = MotionView::all(view, None, &plan.motions)?;
            for (shown, motion) in shown.iter_mut().zip(&plan.motions) {
                let own = plan.texts.iter().find(|text| Some(Digest::of(text)) == motion.receipt());
                shown.text = own.cloned().or(shown.text.take());
            }
            let (diff, [old, new]) =
                (chart::diff(before, &after), [before, &after].map(chart::drawing));
            let planned = Planned {
                review: None,
                motions: shown,
                before: old,
                after: new,
                diff,
                written: false,
            };
            let ground = Motion::Ground { chart: before.chart().ground };
            let ground = Vec::from_iter(plan.is_a_batch.then_some(ground));
            Ok((planned, [ground, plan.motions].concat(), plan.texts))
        })?;
        if !self.dry_run && !planned.motions.is_empty() {
            let asked = self.asking.ask(context, &[], |transaction| {
                texts.iter().try_for_each(|text| transaction.file(text.as_bytes()).map(drop))?;
                Ok(motions.clone())
            })?;
            (planned.review, planned.written) = (Some(asked.review), asked.written);
        }
        Ok(planned)
    }

    fn one(&self, context: &Context, step: Step) -> Result<Planned, Error> {
        let steps = [step];
        self.propose(context, &steps, |plan| {
            plan.is_a_batch = false;
            plan.steps(&steps)
        })
    }
}

impl Operation for Apply {
    type Answer = Planned;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Planned, Error> {
        let (name, mut bytes) = (self.file.display().to_string(), Vec::new());
        let input = match context.host.input().filter(|_| name == "-") {
            Some(input) => Ok(input),
            None => std::fs::File::open(context.typed_path(&self.file)).map(|it| Box::new(it) as _),
        };
        input.and_then(|it| it.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)).map_err(
            |error| {
                Error::new(
                    Code::BadFile,
                    format!("cannot read {name}: {error}"),
                    "`tenet org suggest` writes a batch.",
                )
            },
        )?;
        let steps = batch::read(&name, &bytes)?;
        if steps.is_empty() {
            context.host.warn(&format!("{name} has no step"));
        }
        self.planning
            .propose(&context.at(context.checkout().root())?, &steps, |plan| plan.steps(&steps))
    }
}

impl Operation for Open {
    type Answer = Planned;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Planned, Error> {
        let Self { position, at: scopes, rank, parent, owner, holder: holders, mandate, planning } =
            self;
        let rank = Some(text::word(&rank, "rank")?);
        let opening = Opening { position, rank, parent, owner, scopes, holders, mandate };
        planning.one(context, Step::Open(opening))
    }
}

impl Operation for Grant {
    type Answer = Planned;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Planned, Error> {
        let Self { position, class, files, lines, expires, planning } = self;
        let classes =
            class.iter().map(|typed| text::change_class(typed)).collect::<Result<_, _>>()?;
        planning.one(
            context,
            Step::Grant { position, classes, files, lines, expires: expires.map(Day::Text) },
        )
    }
}

impl Operation for Revoke {
    type Answer = Planned;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Planned, Error> {
        self.planning.one(context, Step::Revoke { position: self.position })
    }
}

impl Render for Planned {
    fn render(&self, page: &mut Page) {
        if self.motions.is_empty() {
            return page.line("All of it is so already. Nothing was written.");
        }
        page.line("The plan:");
        self.motions.iter().for_each(|motion| motion.render(page));
        if !self.diff.is_empty() {
            chart::render_diff(page, &self.diff);
        }
        page.line(match self.review {
            Some(review) => format!(
                "It takes effect once the board approves: tenet review approve {}",
                review.short()
            ),
            None => "Nothing was written.".to_owned(),
        });
    }
}
