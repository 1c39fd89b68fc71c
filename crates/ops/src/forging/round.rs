//! One exchange with the forge. Each step can be repeated, so a round that is cut short loses nothing.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_forge::{Forge, ForgeError};
use tenet_record::{Digest, GitRemote, Lock};
use tenet_state::{
    Act, Change, CommitId, Conclusion, Publication, Pull, ReviewId, Task, TaskId, TaskState,
};

use super::Link;
use super::telling::{self, Standing};
use crate::changing::landing::{Lander, approved};
use crate::changing::{self, carrying, forge};
use crate::local::Kept;
use crate::writing::now;
use crate::{Code, Context, Error, Writing, record};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Exchanged {
    pub pulls: Vec<PullView>,
    /// The first of their failures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PullView {
    pub task: TaskId,
    pub state: TaskState,
    /// Null while it has no pull request.
    pub url: Option<String>,
    /// What this round did.
    pub news: Vec<String>,
    pub failure: Option<Error>,
}

/// What spares requests. Without it a round only says some things again.
#[derive(Default, Serialize, Deserialize)]
struct Memory {
    limited_until: Option<Timestamp>,
    told: BTreeMap<TaskId, Digest>,
}

impl Kept for Memory {
    const NAME: &'static str = "forge.json";
}

/// The exchange about one task.
pub(super) struct Round<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) link: &'a Link,
    pub(super) forge: &'a dyn Forge,
    pub(super) task: TaskId,
    pub(super) news: Vec<String>,
    /// What holds the change up, though the record cannot show it.
    pub(super) remarks: Vec<String>,
    memory: &'a mut Memory,
}

pub(crate) fn round(context: &Context, link: &Link) -> Result<Exchanged, Error> {
    let _turn = Lock::wait(context.checkout(), "tenet-forge")?;
    let (context, forge, mut memory) =
        (&context.as_server()?, link.connect()?, Memory::read(context)?);
    if let Some(until) = memory.limited_until.take().filter(|until| now() < *until) {
        return Err(ForgeError::Limited { until }.into());
    }
    let tasks = Writing::default().contest(context, |transaction| {
        let state = transaction.state()?;
        let in_review = state.open_tasks().into_iter().filter(|task| task.review().is_some());
        let shown = state.open_pulls().into_iter().map(|pull| pull.task);
        Ok(BTreeSet::from_iter(in_review.map(|task| task.id).chain(shown)))
    })?;
    let mut exchanged = Exchanged::default();
    for &task in &tasks {
        let mut round = Round {
            context,
            link,
            forge: &*forge,
            task,
            news: Vec::new(),
            remarks: Vec::new(),
            memory: &mut memory,
        };
        let failure = round.run().err();
        let ((now, _, pull), news) = (round.read()?, round.news);
        let state = record::read(context, |view| Ok(view.state().state_of(&now)))?;
        let is_over = context.host.is_stopped()
            || failure
                .as_ref()
                .is_some_and(|it| matches!(it.code, Code::ForgeDown | Code::Network));
        exchanged.error = exchanged.error.or(failure.clone());
        exchanged.pulls.push(PullView { task, state, url: pull.map(|it| it.url), news, failure });
        if is_over {
            break;
        }
    }
    memory.told.retain(|task, _| tasks.contains(task));
    Memory::replace(context, || Ok((memory, exchanged)))
}

impl Round<'_> {
    fn run(&mut self) -> Result<(), Error> {
        let mut there = None;
        if let Some(pull) = self.read()?.2.filter(|pull| pull.is_open && pull.merged.is_none()) {
            let found = self.ask(|forge| forge.pull(pull.number))?;
            self.check_own(&found)?;
            self.hear(&pull)?;
            match found.merge() {
                Some(commit) => self.record_merge(&pull, &found, commit)?,
                None => there = Some(found),
            }
        }
        there.iter().try_for_each(|there| self.notice(there))?;
        let published = self.publish(there.as_ref());
        let landed = self.land();
        if landed.as_ref().is_err_and(|error| error.code == Code::BaseMoved) {
            self.remarks.push("It has not landed, as its branch has moved on. `tenet change refresh` follows that.".into());
        }
        self.tell(there.is_some_and(|it| it.is_open())).and(published).and(landed)
    }

    /// The task, its change if that is in review, and its pull request.
    pub(super) fn read(&self) -> Result<(Task, Option<Change>, Option<Pull>), Error> {
        record::read(self.context, |view| {
            let (state, task) = (view.state(), view.state().task(self.task)?);
            let change =
                task.review().filter(|_| task.end.is_none()).and_then(|id| state.change(id).ok());
            Ok((task, change, state.pull(self.task)))
        })
    }

    pub(super) fn change(&self, review: ReviewId) -> Result<Change, Error> {
        record::read(self.context, |view| Ok(view.state().change(review)?))
    }

    pub(super) fn ask<T>(
        &mut self,
        ask: impl FnOnce(&dyn Forge) -> Result<T, ForgeError>,
    ) -> Result<T, Error> {
        Ok(ask(self.forge).inspect_err(|error| {
            if let ForgeError::Limited { until } = error {
                self.memory.limited_until = Some(*until);
            }
        })?)
    }

    pub(super) fn act(&self, act: &Act) -> Result<(), Error> {
        Writing::default().contest(self.context, |it| Ok(it.act(self.task.0, act).map(drop)?))
    }

    /// Anyone can put a number in the record, and this clone may have been given another forge.
    fn check_own(&self, pull: &tenet_forge::Pull) -> Result<(), Error> {
        let branch = forge::branch(self.task);
        let message = format!("{} is not from `{branch}`, so it is left alone", pull.url);
        let other =
            || Error::new(Code::Refused, message, "Check `tenet forge`, or cancel the task.");
        if pull.is_from(&branch) { Ok(()) } else { Err(other()) }
    }

    /// What people have done to the pull request of the candidate that is in review.
    fn notice(&mut self, there: &tenet_forge::Pull) -> Result<(), Error> {
        let (task, Some(change), Some(pull)) = self.read()? else { return Ok(()) };
        // A forge takes in a push a moment after it, and has an earlier candidate until then.
        let reviews = task.attempts.iter().flat_map(|it| &it.reviews);
        let mut own = reviews.filter_map(|review| self.change(*review).ok());
        let remark = match there.is_open() {
            _ if change.review != pull.review => return Ok(()),
            false => "Its pull request is closed, which decides nothing.",
            true if own.any(|it| it.candidate.commit.as_str() == there.head_commit()) => {
                return Ok(());
            }
            true => "Someone has pushed to its pull request. No verdict covers that commit.",
        };
        self.remarks.push(remark.to_owned());
        Ok(())
    }

    /// Has a pull request show the candidate that is in review. One that people closed stays closed.
    fn publish(&mut self, there: Option<&tenet_forge::Pull>) -> Result<(), Error> {
        let (task, Some(change), shown) = self.read()? else { return Ok(()) };
        if change.merged.is_some() || shown.as_ref().is_some_and(|it| it.review == change.review) {
            return Ok(());
        }
        let (context, branch) = (self.context, &task.work().branch);
        record::read(context, |view| carrying::verify(context, view, &change))?;
        check_base(context, branch, &change.candidate.base)?;
        if let Some(old) = shown {
            let old = self.change(old.review)?.candidate.commit;
            self.ask(|forge| forge.set_status(old.as_str(), &telling::replaced()))?;
        }
        forge::offer(context, &change)?;
        let head = forge::branch(self.task);
        let open = match there.filter(|it| it.is_open()) {
            Some(open) => Some(open.clone()),
            None => self.ask(|forge| forge.pull_from(&head))?,
        };
        let pull = match open {
            Some(open) => open,
            None => {
                let draft = telling::draft(context, &change)?;
                self.ask(|forge| forge.open_pull([&head, branch], &draft))?
            }
        };
        self.news.push(format!("It shows candidate {}.", change.candidate.commit.short()));
        self.act(&Act::Publication(Publication {
            review: change.review,
            number: pull.number,
            url: pull.url,
        }))
    }

    /// An approval that waited for a check, or was cut short, has not landed by itself.
    fn land(&mut self) -> Result<(), Error> {
        let change = record::read(self.context, |view| Ok(approved(view.state(), self.task)))?;
        let is_due =
            |it: &Change| it.merged.is_some() || it.candidate.land != tenet_state::Land::Forge;
        change.filter(is_due).map_or(Ok(()), |it| Lander::wait(self.context)?.land(it.review))
    }

    fn tell(&mut self, is_open: bool) -> Result<(), Error> {
        let (task, change, Some(pull @ Pull { is_open: true, .. })) = self.read()? else {
            return Ok(());
        };
        let standing =
            record::read(self.context, |view| Standing::of(view, &task, &pull, &self.remarks))?;
        let digest = standing.digest();
        if self.memory.told.get(&self.task) != Some(&digest) {
            if pull.merged.is_none() {
                self.ask(|forge| forge.set_status(standing.commit.as_str(), &standing.status))?;
            }
            if let Some(change) = change.filter(|it| it.review == pull.review) {
                let draft = telling::draft(self.context, &change)?;
                self.ask(|forge| forge.edit_pull(pull.number, &draft))?;
            }
            let topic = format!("outcome {}", standing.review.short());
            if !standing.is_news {
                self.ask(|forge| forge.amend_comment(pull.number, &topic, &standing.outcome))?;
            } else {
                self.ask(|forge| forge.keep_comment(pull.number, &topic, &standing.outcome))?;
                self.news.push(format!("{}.", standing.status.description));
                self.news.append(&mut self.remarks);
            }
            self.memory.told.insert(self.task, digest);
        }
        if task.end.is_some() {
            // The forge may have seen the landing, and closed it as merged.
            if is_open && self.ask(|forge| forge.pull(pull.number))?.is_open() {
                self.ask(|forge| forge.close_pull(pull.number))?;
            }
            forge::remove(self.context, self.task)?;
            self.act(&Act::Conclusion(Conclusion {}))?;
        }
        Ok(())
    }
}

/// Pushing a candidate also pushes all that is under it.
fn check_base(context: &Context, branch: &str, base: &CommitId) -> Result<(), Error> {
    let tip = GitRemote::configured(context.checkout())?
        .branch(branch)?
        .map(changing::commit_id)
        .transpose()?;
    if tip.map(|tip| changing::contains(context.checkout(), &tip, base)).transpose()? == Some(true)
    {
        return Ok(());
    }
    let message = format!(
        "the remote's `{branch}` lacks commit {}, which the change is based on",
        base.short()
    );
    Err(Error::new(
        Code::BaseMoved,
        message,
        "Push the branch, and the change gets its pull request.",
    ))
}
