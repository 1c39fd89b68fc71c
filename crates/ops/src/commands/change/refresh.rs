use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Act, Change, CommitId, Position, ReviewId, State, TaskId};

use crate::changing::forge;
use crate::changing::gates::Gauntlet;
use crate::changing::landing::Lander;
use crate::changing::{self, candidate, carrying, contains};
use crate::output::listed;
use crate::{
    Access, Code, Confining, Context, Error, Operation, Page, Render, Writing, ids, record,
};

/// Put a change on the new tip of its branch, run the gates again, and open a new review
///
/// The old review is void. Those who approved it are shown only what differs.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet change refresh 3f9a")]
pub struct Refresh {
    /// The id of its review or its task
    pub id: String,
    /// Test and route it anew, even if its branch has not moved
    #[arg(long)]
    pub again: bool,
    #[command(flatten)]
    pub confining: Confining,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Refreshed {
    pub task: TaskId,
    pub review: ReviewId,
    pub commit: CommitId,
    pub base: CommitId,
    pub signers: Vec<Position>,
    /// False when it was on the tip already.
    pub written: bool,
}

impl Operation for Refresh {
    type Answer = Refreshed;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Refreshed, Error> {
        let id = record::read(context, |view| ids::change(view.state(), &self.id))?.task;
        Lander::wait(context)?.settle(id, true)?;
        let (task, old, is_retry) = self.writing.contest(context, |transaction| {
            let earlier = transaction.resume("change.refreshed", Some(id.0))?;
            let (state, review) =
                (transaction.state()?, earlier.as_ref().map(|it| ReviewId(it.id.0)));
            let old = review
                .map_or_else(|| ids::change(state, &id.to_string()), |it| Ok(state.change(it)?))?;
            let task = if review.is_some() { state.task(id)? } else { state.awaiting(&old)? };
            Ok((task, old, review.is_some()))
        })?;
        let (checkout, writing, was) = (context.checkout(), &self.writing, &old.candidate);
        let base = changing::base(context, &task.work().branch)?;
        if is_retry || (base == was.base && !self.again) {
            return record::read(context, |view| {
                Ok(Refreshed::of(view.state(), old.clone(), false))
            });
        }
        record::read(context, |view| carrying::restore(context, view, &old))?;
        if base != was.base && contains(checkout, &was.base, &base)? {
            let message =
                format!("`{}` is behind the change's base in this clone", task.work().branch);
            return Err(Error::new(
                Code::BaseMoved,
                message,
                "Pull it first. If it was reset, use `tenet review revise`.",
            ));
        }
        let revise =
            format!("`tenet review revise {}` sends it back to a worker.", old.review.short());
        let with_hint = |error: Error| match error.code {
            Code::Conflict | Code::OutOfScope => Error { hint: revise.clone(), ..error },
            Code::EmptyChange => {
                Error { hint: "The branch has it all. Cancel the task.".into(), ..error }
            }
            _ => error,
        };
        let commit = candidate::rebase(checkout, &was.commit, &base).map_err(with_hint)?;
        let sandbox = self.confining.for_gates(context, &base)?;
        let gauntlet = Gauntlet {
            context,
            screen: None,
            task: &task,
            sandbox: sandbox.as_ref(),
            is_wanted: &|| !context.host.is_stopped(),
        };
        let passed = gauntlet.run([&base, &commit]).map_err(with_hint)?;
        let mut passed = passed.map_err(|failed| failed.error(revise.clone()))?;
        passed.footprint.classes.extend(&was.footprint.classes);

        let lander = Lander::wait(context)?;
        lander.settle(id, true)?;
        let refreshed = writing.contest(context, |transaction| {
            if transaction.resume("change.refreshed", Some(id.0))?.is_none() {
                let candidate =
                    passed.file(&writing.about(context, task.admission.data), transaction)?;
                let review = transaction.state()?.terms_of(&task, &candidate);
                let refresh = tenet_state::Refresh { replaces: old.review, candidate, review };
                transaction.act(id.0, &Act::Refresh(refresh.into()))?;
            }
            let state = transaction.state()?;
            Ok(Refreshed::of(state, ids::change(state, &id.to_string())?, true))
        })?;
        forge::withdraw(context, id);
        Ok(refreshed)
    }
}

impl Refreshed {
    fn of(state: &State, Change { review, task, candidate, .. }: Change, written: bool) -> Self {
        let signers = state.review(review).map(|it| it.terms.signers).unwrap_or_default();
        Self { task, review, commit: candidate.commit, base: candidate.base, signers, written }
    }
}

impl Render for Refreshed {
    fn render(&self, page: &mut Page) {
        let (commit, base, review) = (self.commit.short(), self.base.short(), self.review.short());
        match self.written {
            true => {
                page.line(format!("Candidate {commit} is on {base}. No gate of that base failed."))
            }
            false => page.line(format!("Candidate {commit} is on the tip already.")),
        }
        page.line(format!(
            "It is for {} to sign: tenet review show {review}",
            listed(&self.signers)
        ));
    }
}
