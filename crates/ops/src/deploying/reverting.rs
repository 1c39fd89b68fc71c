//! Undoing on its branch a change that was rolled back. It needs no review: it brings back just
//! what the change's reviewers saw it replace.

use std::process::Stdio;

use tenet_graph::history::Snapshot;
use tenet_record::{BranchMove, GitRemote, Remote};
use tenet_state::{Act, CommitId, Land, Recall, Reversal, TaskId};

use super::Operator;
use crate::changing::landing::Lander;
use crate::changing::{candidate, commit_id, contains, fast_forward, git, tip, tree_of};
use crate::{Code, Error, caller};

/// Git's own words, so that a revert by hand is found too, and one that was never recorded.
const MARK: &str = "This reverts commit";

impl Operator<'_> {
    /// Tries each that waits for it. It gives those, and the first failure.
    pub(crate) fn revert_all(&self) -> Result<(Vec<TaskId>, Option<Error>), Error> {
        let (mut tasks, mut failure) = (Vec::new(), None);
        for recall in &self.read(|state| Ok(state.unreverted()))? {
            let outcome =
                self.revert(recall).and_then(|commit| self.note_revert(recall.task, &commit));
            tasks.push(recall.task);
            failure = failure.or(outcome.err().map(|error| Error {
                message: format!(
                    "commit {} is not reverted on `{}`: {error}",
                    recall.commit.short(),
                    recall.branch
                ),
                ..error
            }));
        }
        Ok((tasks, failure))
    }

    pub(crate) fn note_revert(&self, task: TaskId, commit: &CommitId) -> Result<(), Error> {
        self.write(|transaction| {
            if transaction.state()?.recall(task).is_some_and(|it| it.revert.is_none()) {
                let reversal = Reversal { commit: commit.clone(), token: self.token };
                transaction.act(task.0, &Act::Reversal(reversal))?;
            }
            Ok(())
        })
    }

    fn revert(&self, recall: &Recall) -> Result<CommitId, Error> {
        let (checkout, _turn) = (self.context.checkout(), Lander::wait(self.context)?);
        let (Recall { commit, branch, land, .. }, tip) =
            (recall, tip(self.context, &recall.branch, recall.land)?);
        if !contains(checkout, &tip, commit)? {
            return Err(Error::new(
                Code::UnknownCommit,
                "the branch lacks it here",
                "Pull it, and run `tenet deploy`.",
            ));
        }
        let tree = match self.undone(recall, &tip) {
            Ok(tree) if tree != tree_of(checkout, &tip)? => tree,
            Ok(_) => return Ok(self.standing_revert(commit, &tip)?.unwrap_or(tip)),
            Err(error) => return self.standing_revert(commit, &tip)?.ok_or(error),
        };
        let title =
            git(checkout, &["show", "-s", "--no-show-signature", "--format=%s", commit.as_str()])?;
        let message = format!("Revert \"{title}\"\n\n{MARK} {commit}, which was rolled back.\n");
        let email = caller::identity(self.context)?;
        let revert =
            candidate::by_tenet(checkout, email.as_str(), &[&tree, "-p", tip.as_str()], &message)?;
        self.check_going()?;
        match land {
            Land::Local => {
                let paths = git(
                    checkout,
                    &["diff-tree", "-r", "-z", "--name-only", tip.as_str(), revert.as_str()],
                )?;
                let paths = Vec::from_iter(paths.split_terminator('\0').map(str::to_owned));
                let hint = "Commit, stash or move it, and run `tenet deploy`.".to_owned();
                fast_forward(checkout, branch, &revert, &paths)
                    .map_err(|it| Error { hint, ..it })?;
            }
            Land::Push | Land::Forge => self.push(recall, &tip, &revert)?,
        }
        Ok(revert)
    }

    /// The newest revert of a commit on a branch, unless that was reverted in its turn.
    fn standing_revert(
        &self,
        commit: &CommitId,
        tip: &CommitId,
    ) -> Result<Option<CommitId>, Error> {
        let args = [
            "rev-list",
            "-1",
            "-F",
            "--grep",
            &format!("{MARK} {commit}"),
            &format!("{commit}..{tip}"),
        ];
        let Ok(revert) = commit_id(git(self.context.checkout(), &args)?) else { return Ok(None) };
        Ok(self.standing_revert(&revert, tip)?.is_none().then_some(revert))
    }

    /// The tree of the tip without the change.
    fn undone(&self, recall: &Recall, tip: &CommitId) -> Result<String, Error> {
        let (checkout, snapshot) =
            (self.context.checkout(), Snapshot::of(self.context.checkout())?);
        let there = snapshot.check_out(tip.as_str())?;
        let run = |args: &[&str]| {
            let mut command = there.command();
            command
                .env("GIT_OBJECT_DIRECTORY", checkout.common_dir().join("objects"))
                .stdout(Stdio::piped());
            tenet_git::finish(command, args, b"")
                .map(|it| String::from_utf8_lossy(&it.stdout).trim().to_owned())
        };
        if let Err(failure) = run(&["revert", "--no-commit", "-m", "1", recall.commit.as_str()]) {
            let paths = git(there, &["diff", "--name-only", "--diff-filter=U", "-z"])?;
            let paths = Vec::from_iter(paths.split_terminator('\0')).join(", ");
            let hint = format!(
                "Run `git revert {}` on the branch, or mend it there and `tenet deploy {} --force`.",
                recall.commit.short(),
                recall.branch
            );
            let conflict =
                Error::new(Code::Conflict, format!("later commits conflict in {paths}"), hint);
            return Err(if paths.is_empty() { failure.into() } else { conflict });
        }
        Ok(run(&["write-tree"])?)
    }

    /// A branch that takes only pull requests gets one to open.
    fn push(&self, recall: &Recall, tip: &CommitId, revert: &CommitId) -> Result<(), Error> {
        let remote = GitRemote::configured(self.context.checkout())?;
        let push = |branch: &str, from: Option<&CommitId>| {
            let (branch, from, to) =
                (branch.to_owned(), from.map(ToString::to_string), revert.to_string());
            remote.carry(Some(BranchMove { branch, from, to }));
            remote.push(&[]).map_err(Error::from)
        };
        let side = format!("tenet-revert/{}", recall.task.short());
        if remote.branch(&side)?.is_none() {
            match push(&recall.branch, Some(tip)) {
                Err(error) if error.code == Code::PushRefused => push(&side, None)?,
                pushed => return pushed,
            }
        }
        let message = format!("the remote refuses the push, so the revert is there as `{side}`");
        Err(Error::new(Code::NotLanded, message, "Merge that, and keep its message."))
    }
}
