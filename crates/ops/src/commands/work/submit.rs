use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{
    About, Act, Answer, Asks, Attempt, AttemptId, AttemptStatus, Change, ChangeClass, CommitId,
    End, Position, Refusal, ReviewId, State, Submission, Task, TaskId, TaskState,
};

use super::{Held, remote};
use crate::changing::gates::Gauntlet;
use crate::changing::worktree::Worktrees;
use crate::changing::{candidate, carrying, tree_of};
use crate::output::listed;
use crate::record::Texts;
use crate::{Access, Code, Confining, Context, Error, Operation, Page, Render, record, text};
use tenet_record::Lock;

const SUBJECT_CHARS: usize = 72;

/// Hand in an attempt's work tree as one commit, or answer a judgment
///
/// The ratified checks and the gates of its base run on a clean checkout. If they pass, a review
/// opens. If one fails, it exits 1 with the output, and the attempt goes on.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet work submit 9c2e --lease 7 --message \"Retry a send once\"
  tenet work submit 9c2e --lease 7 --answer \"Yes: each job is claimed first\"")]
pub struct Submit {
    #[command(flatten)]
    pub held: Held,
    /// The commit's message, or `-` to read it from standard input [default: the task's first line]
    #[arg(long, short = 'm', value_name = "TEXT")]
    pub message: Option<String>,
    /// The judgment, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["message", "class"], allow_hyphen_values = true)]
    pub answer: Option<String>,
    /// First make the work tree its base with this `git diff --binary`, or `-` to read it from standard input
    #[arg(long, value_name = "FILE", conflicts_with = "answer")]
    pub patch: Option<PathBuf>,
    /// A class that the change has besides those of its files, such as `policy`
    #[arg(long, value_name = "CLASS")]
    pub class: Vec<String>,
    #[command(flatten)]
    pub confining: Confining,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Submitted {
    pub task: TaskId,
    pub state: TaskState,
    pub attempt: AttemptId,
    /// Null for a judgment.
    pub review: Option<ReviewId>,
    pub commit: Option<CommitId>,
    pub signers: Vec<Position>,
    /// Those that it has passed.
    pub gates: Vec<String>,
    /// The gates that it has yet to pass on the forge.
    pub awaits: Vec<String>,
}

impl Operation for Submit {
    type Answer = Submitted;
    const ACCESS: Access = Access::Work;

    fn run(self, context: &Context) -> Result<Submitted, Error> {
        let held = &self.held;
        held.check_own(context)?;
        let classes =
            self.class.iter().map(|it| text::change_class(it)).collect::<Result<Vec<_>, _>>()?;
        let message = text::REASON.read_optional(context, self.message.as_deref())?;
        let answer = text::WORK.read_optional(context, self.answer.as_deref())?;
        // Asked first, so that a fenced worker runs no gate.
        let (task, attempt, is_retry) = held.writing.contest(context, |transaction| {
            let (state, person) = (transaction.state()?, transaction.person()?);
            let (task, attempt) = held.find(state)?;
            let is_retry = transaction
                .earlier()
                .is_some_and(|it| attempt.reviews.contains(&ReviewId(it.id.0)));
            if attempt.status != AttemptStatus::Submitted && !is_retry {
                state.leased(task.id, held.lease, person)?;
            }
            Ok((task, attempt, is_retry))
        })?;
        let filer = held.writing.about(context, task.admission.data);
        let usage = |message, hint| Err(Error::new(Code::Usage, message, hint));
        match (task.work().asks, answer) {
            _ if is_retry && self.patch.is_some() => self.check_patch(context, &attempt)?,
            _ if is_retry => {}
            (_, Some(other)) if matches!(task.end, Some(End::Answered(it)) if !filer.is_of(it, &other)) =>
            {
                return Err(Refusal::TaskIs { task: task.id, state: TaskState::Done }.into());
            }
            _ if attempt.status == AttemptStatus::Submitted && self.patch.is_some() => {
                self.check_patch(context, &attempt)?
            }
            _ if attempt.status == AttemptStatus::Submitted => {
                self.check_unchanged(context, &attempt)?
            }
            (Asks::Change, None) => self.change(context, (&task, &attempt), message, &classes)?,
            (Asks::Change, Some(_)) => {
                return usage("the task asks for a change", "Leave out `--answer`.");
            }
            (_, Some(answer)) => held.writing.contest(context, |transaction| {
                let text = filer.file(transaction, "the answer", &answer)?;
                Ok(transaction
                    .act(task.id.0, &Act::Answer(Answer { lease: held.lease, text, sequel: None }))
                    .map(drop)?)
            })?,
            (_, None) => {
                return usage(
                    "the task asks for a judgment",
                    "Give it as `--answer`, as the tool's `text`, or on the command's standard output.",
                );
            }
        }
        Worktrees::of(context)?.existing(attempt.id).inspect(|it| context.vacate(it));
        record::read(context, |view| Submitted::of(view.state(), held))
    }
}

impl Submit {
    fn change(
        &self,
        context: &Context,
        (task, attempt): (&Task, &Attempt),
        message: Option<String>,
        classes: &[ChangeClass],
    ) -> Result<(), Error> {
        let (held, writing) = (&self.held, &self.held.writing);
        message.iter().try_for_each(|it| writing.screen("the message", it.as_bytes()))?;
        let words = message.clone().map_or_else(|| subject(context, task), Ok)?;
        let worktree = Worktrees::of(context)?.open(attempt.id)?;
        let sandbox = self.confining.for_gates(context, &attempt.base)?;
        // Two submits of one attempt would mix their patches.
        let turn = self
            .patch
            .is_some()
            .then(|| Lock::wait(context.checkout(), "tenet-patch"))
            .transpose()?;
        self.patch
            .iter()
            .try_for_each(|patch| remote::apply(context, &worktree, &attempt.base, patch))?;
        let commit = candidate::seal(
            &worktree,
            &attempt.base,
            &format!("{words}\n\n{}\n", candidate::trailer(task.id)),
        )?;
        drop(turn);
        let passed = held.during(context, |is_wanted| {
            Gauntlet { context, task, screen: Some(writing), sandbox: sandbox.as_ref(), is_wanted }
                .run([&attempt.base, &commit])
        })?;
        let mut passed = passed.or_else(|failed| {
            if self.patch.is_some() && context.host.is_stopped() {
                let message = format!("gate `{}` was stopped before it ended", failed.gate);
                return Err(Error::new(Code::Busy, message, "Submit the patch again."));
            }
            held.remark(context, &About::Gate { name: failed.gate.clone() }, &failed.output)?;
            let place = match self.patch {
                Some(_) => "the patch".to_owned(),
                None => format!("it in {}", worktree.root().display()),
            };
            let hint = format!(
                "No review was opened. Mend {place}, and submit again. If the gate is at fault, \
                 have it mended on the branch, then release the task and claim it anew."
            );
            Err(failed.error(hint))
        })?;
        passed.footprint.classes.extend(classes);
        writing.contest(context, |transaction| {
            if transaction.resume("change.submitted", Some(task.id.0))?.is_none() {
                let candidate =
                    passed.file(&writing.about(context, task.admission.data), transaction)?;
                let because =
                    writing.file_optional(transaction, "the message", message.as_deref())?;
                let review = transaction.state()?.terms_of(task, &candidate);
                let submission = Submission { lease: held.lease, candidate, because, review };
                transaction.act(task.id.0, &Act::Submission(submission.into()))?;
            }
            Ok(())
        })?;
        // From here on the work tree is clean unless it holds more than its candidate.
        Ok(worktree.run(&["update-ref", "--no-deref", "HEAD", commit.as_str()]).map(drop)?)
    }

    /// A retry must not seem to have taken another patch.
    fn check_patch(&self, context: &Context, attempt: &Attempt) -> Result<(), Error> {
        let Some((review, patch)) = attempt.reviews.first().zip(self.patch.as_ref()) else {
            return Ok(());
        };
        let commit = record::read(context, |view| {
            let change = view.state().change(*review)?;
            carrying::restore(context, view, &change).map(|()| change.candidate.commit)
        })?;
        let submitted = tree_of(context.checkout(), &commit)?;
        if remote::tree(context, context.checkout(), &attempt.base, patch)? == submitted {
            return Ok(());
        }
        let message = format!("another patch was submitted already, as {}", commit.short());
        let hint =
            "This one is not in the review. A signer can send that back: `tenet review revise`.";
        Err(Error::new(Code::Refused, message, hint))
    }

    /// A second submit is a retry, and must not seem to have taken later edits.
    fn check_unchanged(&self, context: &Context, attempt: &Attempt) -> Result<(), Error> {
        let worktrees = Worktrees::of(context)?;
        let (Some(review), Some(_)) = (attempt.reviews.first(), worktrees.existing(attempt.id))
        else {
            return Ok(());
        };
        let commit =
            record::read(context, |view| Ok(view.state().change(*review)?.candidate.commit))?;
        let submitted = tree_of(context.checkout(), &commit)?;
        let worktree = worktrees.open(attempt.id)?;
        if candidate::tree(&worktree, &attempt.base)? == submitted {
            return Ok(());
        }
        let message =
            format!("the work tree has changed since it was submitted as {}", commit.short());
        let hint =
            "These edits are not in the review. A signer can send it back: `tenet review revise`.";
        Err(Error::new(Code::Refused, message, hint))
    }
}

/// A commit is read by more people than a protected task may be.
pub(crate) fn subject(context: &Context, task: &Task) -> Result<String, Error> {
    let digest = task.work().text;
    let text = record::read(context, |view| Ok(Texts::read(view, [digest])?.get(digest)))?;
    let text = text.filter(|_| !task.admission.data.is_protected());
    let first = text.as_deref().and_then(|text| text.lines().next());
    let first = first.map(|line| text::headline(&crate::printable(line), SUBJECT_CHARS));
    Ok(first.unwrap_or_else(|| format!("Task {}", task.id.short())))
}

impl Submitted {
    pub(crate) fn of(state: &State, held: &Held) -> Result<Self, Error> {
        let (task, attempt) = held.find(state)?;
        let review = attempt.reviews.last().copied();
        let terms =
            review.and_then(|id| state.review(id)).map(|it| (it.terms.signers, it.terms.gates));
        let (signers, mut gates) = terms.unwrap_or_default();
        let change = review.map(|id| state.change(id)).transpose()?;
        let awaits = change.as_ref().map(Change::awaited).unwrap_or_default();
        gates.retain(|gate| !awaits.contains(gate));
        let commit = change.map(|it| it.candidate.commit);
        Ok(Self {
            task: task.id,
            state: state.state_of(&task),
            attempt: attempt.id,
            review,
            commit,
            signers,
            gates,
            awaits,
        })
    }
}

impl Render for Submitted {
    fn render(&self, page: &mut Page) {
        let task = self.task.short();
        let Some((review, commit)) = self.review.zip(self.commit.as_ref()) else {
            return page.line(format!("Task {task} is done."));
        };
        let (passed, awaits) = (listed(&self.gates), listed(&self.awaits));
        let gates = match (self.gates.is_empty(), self.awaits.is_empty()) {
            (true, true) => "which no gate tests".to_owned(),
            (false, true) => format!("which passed {passed}"),
            (true, false) => format!("which waits for {awaits} on the forge"),
            (false, false) => format!("which passed {passed}, and waits for {awaits} on the forge"),
        };
        page.line(format!("Task {task} has candidate {}, {gates}.", commit.short()));
        page.line(format!(
            "It is for {} to sign: tenet review show {}",
            listed(&self.signers),
            review.short()
        ));
    }
}
