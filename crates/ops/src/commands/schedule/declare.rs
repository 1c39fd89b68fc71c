use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::Transaction;
use tenet_state::{Act, Cadence, DataClass, Declaration, Label, Position, Provision, Timetable};

use super::ScheduleView;
use crate::commands::remember::{Proposed, Providing};
use crate::commands::workflow::Inputs;
use crate::workflows::{self, Catalog, Order};
use crate::{
    Access, Aim, Code, Context, Error, Operation, Page, Render, Writing, changing, ids, record,
    text,
};

/// Have a workflow run at an interval or by a cron, or change a schedule
///
/// The holder of its convening position and the board can. Anyone can propose one as a practice.
/// With a name alone, it declares the [[schedule]] of that name in the work tree's `tenet.toml`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet schedule declare weekly --workflow optimize --cron '0 9 * * MON' --zone Europe/Paris --convener board
  tenet schedule declare audit --workflow judge --input ask='Any new advisories?' --every 1d --convener board \\
    --practice \"We look at advisories every day\"")]
pub struct Declare {
    /// Its name
    pub name: String,
    /// What it runs. Each occurrence binds the newest version
    #[arg(long, value_name = "NAME", requires_all = ["convener", "when"])]
    pub workflow: Option<String>,
    /// An interval such as `15m`, `6h` or `1d`, counted from the Unix epoch
    #[arg(long, value_name = "INTERVAL", group = "when", requires = "workflow")]
    pub every: Option<String>,
    /// Minute, hour, day, month and weekday
    #[arg(long, value_name = "PATTERN", group = "when", requires = "workflow")]
    pub cron: Option<String>,
    /// The cron's time zone [default: UTC]
    #[arg(long, value_name = "ZONE", requires = "cron", conflicts_with = "every")]
    pub zone: Option<String>,
    /// The position that answers for it, which someone must hold
    #[arg(long, value_name = "POSITION", requires = "workflow")]
    pub convener: Option<String>,
    /// Start an occurrence also while the last is open, and do not skip it
    #[arg(long, requires = "workflow")]
    pub overlap: bool,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub aim: Aim,
    /// Propose it as a practice with these words. It runs from its ratification to its retirement
    #[arg(long, value_name = "TEXT")]
    pub practice: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Declared {
    Schedule(ScheduleView),
    Practice(Proposed),
}

/// A timetable whose inputs are yet to be filed.
struct Draft {
    workflow: String,
    cadence: Cadence,
    convener: Position,
    overlap: bool,
    order: Order,
}

impl Operation for Declare {
    type Answer = Declared;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Declared, Error> {
        let name = ids::label(&self.name)?;
        let Draft { workflow, cadence, convener, overlap, order } = self.draft(context, &name)?;
        let (workflow, commit) = (ids::label(&workflow)?, changing::base(context, &order.branch)?);
        let timetable = |transaction: &mut Transaction| {
            // So that what would be refused at each occurrence is refused now.
            order.bind((context, &self.writing), transaction, workflow.as_str(), &commit)?;
            Ok::<_, Error>(Timetable {
                name: name.clone(),
                cadence: cadence.clone(),
                convener: convener.clone(),
                workflow: workflow.clone(),
                inputs: order
                    .file_inputs(&self.writing.about(context, DataClass::Internal), transaction)?,
                scopes: order.scopes.clone(),
                branch: order.branch.clone(),
                overlap,
            })
        };
        if let Some(words) = &self.practice {
            let (name, text) =
                (ids::label(&format!("schedule/{name}"))?, text::ENTRY.read(context, words)?);
            let providing = Providing { name, text, writing: &self.writing };
            return providing
                .propose(context, |it| timetable(it).map(Provision::Schedule))
                .map(Declared::Practice);
        }
        context
            .check_person()
            .map_err(|it| Error { hint: "Propose it, with `--practice TEXT`.".into(), ..it })?;
        self.writing.contest(context, |transaction| {
            let timetable = timetable(transaction)?;
            let is_so =
                transaction.state()?.schedule(&name).is_ok_and(|old| old.timetable == timetable);
            if !is_so || transaction.earlier().is_some() {
                transaction
                    .act(Timetable::id(&name), &Act::Declaration(Declaration { timetable }))?;
            }
            Ok(())
        })?;
        record::read(context, |view| {
            ScheduleView::new(view, view.state().schedule(&name)?).map(Declared::Schedule)
        })
    }
}

impl Declare {
    fn draft(&self, context: &Context, name: &Label) -> Result<Draft, Error> {
        let mut order = Order::plain(self.aim.scopes(context)?, self.aim.branch(context)?);
        order.inputs = self.inputs.read(context, None)?;
        let bad = |why| {
            Error::new(
                Code::Usage,
                why,
                "docs/workflows.md has the forms of an interval and a cron.",
            )
        };
        if let Some((workflow, convener)) = self.workflow.clone().zip(self.convener.as_deref()) {
            let cadence = match &self.every {
                Some(interval) => workflows::every(interval),
                None => {
                    workflows::cron(self.cron.as_deref().unwrap_or_default(), self.zone.as_deref())
                }
            };
            return Ok(Draft {
                workflow,
                cadence: cadence.map_err(bad)?,
                convener: Position::named(convener),
                overlap: self.overlap,
                order,
            });
        }
        let written = Catalog::on_disk(context)?
            .schedules
            .into_iter()
            .find(|it| it.name == *name)
            .ok_or_else(|| {
                let hint = "Give `--workflow`, `--convener`, and `--every` or `--cron`.";
                Error::new(
                    Code::Usage,
                    format!("tenet.toml has no [[schedule]] named `{name}`"),
                    hint,
                )
            })?;
        let cadence = written.cadence().map_err(|(_, why)| bad(why))?;
        order.inputs = written.inputs.into_iter().chain(order.inputs).collect();
        if self.aim.at.is_empty() && !written.at.is_empty() {
            order.scopes = written.at;
        }
        Ok(Draft {
            workflow: written.workflow,
            cadence,
            convener: Position::named(&written.convener),
            overlap: written.overlap,
            order,
        })
    }
}

impl Render for Declared {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Schedule(schedule) => schedule.render(page),
            Self::Practice(proposed) => proposed.render(page),
        }
    }
}
