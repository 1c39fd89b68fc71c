//! Holding what a forge has merged against what was approved.

use tenet_git::Checkout;
use tenet_record::GitRemote;
use tenet_replica::Transaction;
use tenet_state::{
    Act, Admission, Asks, Candidate, Change, CommitId, Departure, Land, Merge, Pull, Scope, Task,
    TaskId, Work,
};

use super::round::Round;
use crate::changing::footprint::{Classifier, touches};
use crate::changing::policy::Policy;
use crate::changing::{self, candidate, carrying, commit_id, contains, git};
use crate::performing::builtin::seize;
use crate::{Code, Error, Writing, ids, record};

impl Round<'_> {
    pub(super) fn record_merge(
        &mut self,
        pull: &Pull,
        there: &tenet_forge::Pull,
        commit: &str,
    ) -> Result<(), Error> {
        let (context, checkout) = (self.context, self.context.checkout());
        let (shown, task, commit) =
            (self.change(pull.review)?, self.read()?.0, commit_id(commit.to_owned())?);
        // Gitea's own answer follows the branch, which can be pushed to after the merge.
        let head = GitRemote::configured(checkout)?
            .commit_at(&format!("refs/pull/{}/head", pull.number))?;
        let lacks = || {
            Error::new(
                Code::BadSetting,
                format!("the remote lacks {}", pull.url),
                "It must be the forge's repository.",
            )
        };
        let head = commit_id(head.ok_or_else(lacks)?)?;
        let is_same_head = head == shown.candidate.commit;
        if is_same_head && record::read(context, |view| Ok(view.state().has_landed(&shown)))? {
            return Ok(());
        }
        let branch = &task.work().branch;
        if !contains(checkout, &changing::tip(context, branch, Land::Forge)?, &commit)? {
            let message = format!(
                "{} was merged into `{}`, and `{branch}` lacks that",
                pull.url,
                there.base_branch()
            );
            return Err(Error::new(
                Code::NotLanded,
                message,
                "Bring it there, or cancel the task.",
            ));
        }
        let is_known =
            record::read(context, |view| carrying::restore(context, view, &shown)).is_ok();
        let Candidate { base, commit: approved, .. } = &shown.candidate;
        let before = before(checkout, &commit, [base, &head])?;
        let is_same = is_same_head
            && is_known
            && files(checkout, [&before, &commit])? == files(checkout, [base, approved])?;
        let is_departure = Writing::default().contest(context, |transaction| {
            if transaction.resume("pull.merged", None)?.is_some() {
                return Ok(false);
            }
            let may_land = transaction
                .state()?
                .check_landing(shown.review, transaction.request().time)
                .is_ok();
            let (task, departure) = match is_same && may_land {
                true => (self.task, None),
                false => {
                    let task = self.taker(transaction, pull, &before)?;
                    (
                        task.id,
                        Some(self.departure(transaction, (&task, &shown), [&before, &commit])?),
                    )
                }
            };
            let merge = Merge { review: pull.review, commit: commit.clone(), departure };
            let is_departure = merge.departure.is_some();
            transaction.act(task.0, &Act::Merge(merge.into()))?;
            Ok(is_departure)
        })?;
        let rest = if is_departure {
            ", which is not what was approved, and now has a review"
        } else {
            ""
        };
        self.news.push(format!("It was merged as {}{rest}.", commit.short()));
        Ok(())
    }

    /// The task that gets the merge's review: its own, or a new one if that has ended.
    fn taker(
        &self,
        transaction: &mut Transaction,
        pull: &Pull,
        base: &CommitId,
    ) -> Result<Task, Error> {
        let own = transaction.state()?.task(self.task)?;
        if own.end.is_none() {
            return Ok(own);
        }
        let text =
            format!("Review what {} merged after task {} had ended", pull.url, own.id.short());
        let work = Work {
            text: transaction.file(text.as_bytes())?,
            asks: Asks::Change,
            scopes: vec![Scope::Root],
            to: None,
            needs: Default::default(),
            ..own.admission.work
        };
        let (id, (after, priority, data)) =
            (TaskId(ids::of_request("task", transaction)?), Default::default());
        transaction.act(id.0, &Act::Admission(Admission { work, after, priority, data }))?;
        seize(transaction, &transaction.state()?.task(id)?, base)?;
        Ok(transaction.state()?.task(id)?)
    }

    fn departure(
        &self,
        transaction: &mut Transaction,
        (task, shown): (&Task, &Change),
        [base, merge]: [&CommitId; 2],
    ) -> Result<Departure, Error> {
        let checkout = self.context.checkout();
        let message = format!("What {merge} merged\n\n{}\n", candidate::trailer(task.id));
        let email = crate::caller::identity(self.context)?;
        let args = [&format!("{merge}^{{tree}}"), "-p", base.as_str()];
        let commit = candidate::by_tenet(checkout, email.as_str(), &args, &message)?;
        let (policy, touches) = (Policy::at(checkout, base)?, touches(checkout, base, &commit)?);
        let mut footprint = Classifier::new(&policy, &transaction.view)?.footprint(&touches);
        footprint.classes.extend(&shown.candidate.footprint.classes);
        let candidate = Candidate {
            // The branch has every object but the commit itself.
            pack: transaction.file(&carrying::pack(checkout, [merge, &commit])?)?,
            commit,
            base: base.clone(),
            footprint,
            land: Land::Forge,
            evidence: Vec::new(),
            awaits: Vec::new(),
        };
        Ok(Departure { review: transaction.state()?.terms_of(task, &candidate), candidate })
    }
}

/// Where the branch was before a merge. No forge says how it merged: as a merge commit, as one
/// squashed commit, or as each of the pull request's own.
fn before(
    checkout: &Checkout,
    merge: &CommitId,
    [base, head]: [&CommitId; 2],
) -> Result<CommitId, Error> {
    let back =
        |steps: usize| commit_id(git(checkout, &["rev-parse", &format!("{merge}~{steps}")])?);
    if merge == head && contains(checkout, head, base)? {
        return Ok(base.clone());
    }
    if changing::resolve(checkout, &format!("{merge}^2"))?.is_some() {
        return back(1);
    }
    // A rebase keeps each commit's author, date and subject, and a squash at most one of them.
    let log = |args: &[&str]| {
        git(
            checkout,
            &[&["log", "--no-show-signature", "--no-merges", "--format=%ae %at %s"], args].concat(),
        )
    };
    let own = log(&[head.as_str(), &format!("^{base}")])?;
    let own = Vec::from_iter(own.lines());
    let last = log(&[&format!("-{}", own.len()), &format!("{merge}"), &format!("^{base}")])?;
    back(last.lines().take_while(|line| own.contains(line)).count().max(1))
}

/// Each file that differs, with its mode and content at both ends.
fn files(checkout: &Checkout, [base, commit]: [&CommitId; 2]) -> Result<String, Error> {
    let args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"];
    Ok(git(checkout, &[&args[..], &[base.as_str(), commit.as_str()]].concat())?)
}
