use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{CommitId, Phase, TaskId};

use crate::changing::{contains, resolve};
use crate::deploying::{Course, Definition, Ground, Operator, Order, Seat};
use crate::output::listed;
use crate::text::headline;
use crate::views::{DeployView, RecallView};
use crate::{Access, Code, Context, Error, Operation, Page, Render, Writing, record};

/// Deploy a revision, watch it, and keep it or roll it back. Only a person on the board can
///
/// With no revision it does once what `tenet serve --elect` keeps doing: it ends a deploy that was
/// cut off, and then deploys the approved changes one at a time.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet deploy\n  tenet deploy v1.4 --to production")]
pub struct Deploy {
    /// A commit, a branch or a tag
    pub revision: Option<String>,
    /// The environment [default: the only one, or with no revision all that are not `manual`]
    #[arg(long, value_name = "ENVIRONMENT")]
    pub to: Option<String>,
    /// Ship a change that was rolled back and is not reverted, since this revision mends it
    #[arg(long, requires = "revision")]
    pub force: bool,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Deployed {
    /// Those that this has ended, oldest first.
    pub deploys: Vec<DeployView>,
    /// The changes that it has reverted, or has tried to.
    pub recalls: Vec<RecallView>,
    /// The worst that went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Operation for Deploy {
    type Answer = Deployed;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Deployed, Error> {
        let (operator, ground) = (Operator::person(context)?, Ground::read(context)?);
        let chosen = ground.chosen(self.to.as_deref())?;
        let mut deployed = Deployed::default();
        let outcome = match (&self.revision, &chosen[..]) {
            (Some(typed), [definition]) => {
                let revision = revision(context, &ground, typed)?;
                self.by_hand(&operator, (&ground, definition), &revision, &mut deployed)
            }
            (Some(_), all) => {
                let hint =
                    format!("Give `--to`, with one of {}.", listed(all.iter().map(|it| &it.name)));
                return Err(Error::new(Code::Usage, "there are several environments", hint));
            }
            (None, all) => all.iter().try_for_each(|it| match it.manual && self.to.is_none() {
                true => what_was_cut_off(&operator, it, &mut deployed),
                false => all_that_is_due(&operator, it, &mut deployed),
            }),
        };
        deployed.end(&operator, outcome)
    }

    fn finding(answer: &Deployed) -> Option<&Error> {
        answer.error.as_ref()
    }
}

/// The branch's name stands for its tip where changes land, which may be the remote.
fn revision(context: &Context, ground: &Ground, typed: &str) -> Result<CommitId, Error> {
    let found = match typed.trim() {
        name if name == ground.branch => Some(ground.tip.clone()),
        other => resolve(context.checkout(), other)?,
    };
    let message = format!("`{}` names no commit", headline(typed, 70));
    found.ok_or_else(|| {
        Error::new(
            Code::UnknownCommit,
            message,
            "Give a commit, a branch or a tag that this clone has.",
        )
    })
}

/// A deploy that somebody is still at is left to them.
fn what_was_cut_off(
    operator: &Operator,
    definition: &Definition,
    deployed: &mut Deployed,
) -> Result<(), Error> {
    let Some(seat) = Seat::take(operator.context, &definition.name)? else { return Ok(()) };
    match operator.resume(&seat, None) {
        Err(error) if error.code == Code::Deploying => Ok(()),
        ended => ended?.iter().try_for_each(|it| deployed.add(operator.context, it)),
    }
}

/// It stops at the first that fails.
fn all_that_is_due(
    operator: &Operator,
    definition: &Definition,
    deployed: &mut Deployed,
) -> Result<(), Error> {
    let (context, name) = (operator.context, &definition.name);
    let seat = Seat::or_refuse(context, name)?;
    let mut ended = operator.resume(&seat, None)?;
    loop {
        ended.iter().try_for_each(|it| deployed.add(context, it))?;
        deployed.revert(operator)?;
        if ended.is_some_and(|it| it.phase != Phase::Kept) {
            return Ok(());
        }
        let ground = Ground::read(context)?;
        ended = ground
            .find(name)
            .map(|it| operator.deploy_next((&seat, &ground), it))
            .transpose()?
            .flatten();
        if ended.is_none() {
            break;
        }
    }
    let last = record::read(context, |view| {
        view.state().deploys(name).next().map(|it| DeployView::new(view, &it)).transpose()
    })?;
    match last {
        Some(last) if last.held => deployed.note(last.failure().or_else(|| {
            let message =
                format!("`{name}` is held at {}, which a person chose", last.revision.short());
            Some(Error::new(
                Code::Refused,
                message,
                format!("`tenet deploy REVISION --to {name}` moves it on."),
            ))
        })),
        None => context
            .host
            .tell(&format!("{name}: nothing was ever deployed. `tenet deploy REVISION` starts.")),
        _ => {}
    }
    Ok(())
}

impl Deploy {
    fn by_hand(
        &self,
        operator: &Operator,
        (ground, definition): (&Ground, &Definition),
        revision: &CommitId,
        deployed: &mut Deployed,
    ) -> Result<(), Error> {
        let (context, checkout) = (operator.context, operator.context.checkout());
        let seat = Seat::or_refuse(context, &definition.name)?;
        if let Some(resumed) = operator.resume(&seat, None)? {
            deployed.add(context, &resumed)?;
            let is_the_same = resumed.phase == Phase::Kept && resumed.launch.revision == *revision;
            if is_the_same || resumed.phase == Phase::Stuck {
                return Ok(());
            }
            deployed.error = None;
        }
        // A person may have made a revert that the record has yet to hear of.
        if !self.force {
            operator.revert_all()?;
        }
        let (launch, shipped) = operator.read(|state| {
            let course = Course { checkout, state, ground, definition };
            Ok((course.launch(revision)?, course.unreverted(revision)?))
        })?;
        if let Some(recall) = shipped.first().filter(|_| !self.force) {
            let (task, commit) = (recall.task.short(), recall.commit.short());
            let message = format!(
                "{} has commit {commit} of task {task}, which was rolled back",
                revision.short()
            );
            let hint = "Deploy one that has its revert. If this one mends it, give `--force`.";
            return Err(Error::new(Code::Refused, message, hint));
        }
        let deploy = operator.deploy(&seat, ground, &launch, Order::Named(&self.writing))?;
        // A mend on another branch does not make this one safe to ship.
        if deploy.phase == Phase::Kept && contains(checkout, &ground.tip, revision)? {
            shipped.iter().try_for_each(|it| operator.note_revert(it.task, revision))?;
        }
        deployed.add(context, &deploy)
    }
}

impl Deployed {
    pub(super) fn add(
        &mut self,
        context: &Context,
        deploy: &tenet_state::Deploy,
    ) -> Result<(), Error> {
        let view = record::read(context, |view| DeployView::new(view, deploy))?;
        self.note(view.failure());
        self.deploys.push(view);
        Ok(())
    }

    /// The worst comes first, and its hint tells of the others.
    fn note(&mut self, error: Option<Error>) {
        let Some(new) = error else { return };
        let (first, other) = match self.error.take() {
            None => return self.error = Some(new),
            Some(old) if new.code == Code::RollbackFailed => (new, old),
            Some(old) => (old, new),
        };
        let is_said = first.message == other.message || first.hint.contains(&other.message);
        let more = if is_said { String::new() } else { format!("\nAlso, {other}. {}", other.hint) };
        self.error = Some(Error { hint: first.hint + &more, ..first });
    }

    pub(super) fn revert(&mut self, operator: &Operator) -> Result<(), Error> {
        let (tasks, failure) = operator.revert_all()?;
        tasks.into_iter().try_for_each(|task| self.recall(operator, task))?;
        self.note(failure);
        Ok(())
    }

    pub(super) fn recall(&mut self, operator: &Operator, task: TaskId) -> Result<(), Error> {
        self.recalls.retain(|it| it.task != task);
        self.recalls.extend(operator.read(|state| Ok(state.recall(task)))?.map(RecallView::from));
        Ok(())
    }

    /// A failure does not hide what was done before it.
    pub(super) fn end(
        mut self,
        operator: &Operator,
        outcome: Result<(), Error>,
    ) -> Result<Self, Error> {
        match outcome.and_then(|()| self.revert(operator)) {
            Err(error) if self.deploys.is_empty() && self.recalls.is_empty() => return Err(error),
            outcome => self.note(outcome.err()),
        }
        Ok(self)
    }
}

impl Render for Deployed {
    fn render(&self, page: &mut Page) {
        self.deploys.iter().for_each(|deploy| deploy.render(page));
        self.recalls.iter().for_each(|recall| recall.render(page));
        match &self.error {
            Some(error) => error.render(page),
            None if self.deploys.is_empty() && self.recalls.is_empty() => {
                page.line("Nothing is due.")
            }
            None => {}
        }
    }
}
