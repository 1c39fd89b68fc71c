mod declare;
mod view;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Act, Switch, Switching, Timetable};

pub use self::declare::{Declare, Declared};
pub use self::view::ScheduleView;
use crate::{Access, Context, Error, Operation, Page, Render, Writing, ids, record};

/// List the schedules, with when each is next due and what became of its occurrences
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet schedule list")]
pub struct List {}

#[derive(Debug, clap::Args)]
pub struct Which {
    /// The schedule's name
    pub name: String,
    #[command(flatten)]
    pub writing: Writing,
}

/// Stop a schedule for now. What would have been due is neither run nor missed
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet schedule pause nightly")]
pub struct Pause {
    #[command(flatten)]
    pub which: Which,
}

/// Let a paused schedule go on, from its next time
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet schedule resume nightly")]
pub struct Resume {
    #[command(flatten)]
    pub which: Which,
}

/// End a schedule. An execution that it has started goes on
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet schedule withdraw nightly")]
pub struct Withdraw {
    #[command(flatten)]
    pub which: Which,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Schedules {
    pub schedules: Vec<ScheduleView>,
}

impl Operation for List {
    type Answer = Schedules;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Schedules, Error> {
        record::read(context, |view| {
            let schedules =
                view.state().schedules().into_iter().map(|it| ScheduleView::new(view, it));
            Ok(Schedules { schedules: schedules.collect::<Result<_, _>>()? })
        })
    }
}

impl Which {
    fn switch(&self, context: &Context, to: Switch) -> Result<Schedules, Error> {
        let name = ids::label(&self.name)?;
        self.writing.contest(context, |transaction| {
            let is_new = transaction.earlier().is_none();
            let is_paused = is_new
                .then(|| transaction.view.state().schedule(&name))
                .transpose()?
                .map(|it| it.is_paused);
            if !matches!(
                (to, is_paused),
                (Switch::Paused, Some(true)) | (Switch::Live, Some(false))
            ) {
                transaction.act(Timetable::id(&name), &Act::Switching(Switching { to }))?;
            }
            Ok(())
        })?;
        List {}.run(context)
    }
}

impl Operation for Pause {
    type Answer = Schedules;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Schedules, Error> {
        self.which.switch(context, Switch::Paused)
    }
}

impl Operation for Resume {
    type Answer = Schedules;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Schedules, Error> {
        self.which.switch(context, Switch::Live)
    }
}

impl Operation for Withdraw {
    type Answer = Schedules;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Schedules, Error> {
        self.which.switch(context, Switch::Withdrawn)
    }
}

impl Render for Schedules {
    fn render(&self, page: &mut Page) {
        self.schedules.iter().for_each(|schedule| schedule.render(page));
        if self.schedules.is_empty() {
            page.line("No schedule is in force. `tenet schedule declare` starts one, also one that tenet.toml has.");
        }
    }
}
