//! Which revision an environment gets next, and what a deploy of one amounts to.

use std::collections::BTreeSet;

use tenet_git::Checkout;
use tenet_state::{CommitId, End, Launch, MAX_SHIPPED, Recall, State, TaskId, Touch};

use super::ground::have;
use super::plan::Plan;
use super::{Definition, Ground};
use crate::Error;
use crate::changing::{commit_id, contains, git, resolve, tree_of};
use crate::writing::now;

pub(crate) struct Course<'a> {
    pub(crate) checkout: &'a Checkout,
    pub(crate) state: &'a State,
    pub(crate) ground: &'a Ground,
    pub(crate) definition: &'a Definition,
}

impl Course<'_> {
    /// Changes go one at a time where the branch allows, so that a failure points at one.
    pub(crate) fn next(&self) -> Result<Option<CommitId>, Error> {
        let last = self.state.deploys(&self.definition.name).next();
        let is_free = last.is_none_or(|it| !it.phase.is_open() && !self.state.is_held(&it));
        let Some(end) = self.end()?.filter(|_| is_free) else { return Ok(None) };
        let Some(good) = self.good()? else {
            // An older change might be behind what runs there already.
            let is_due = self.change(&end).is_some()
                && self.unreverted(&end, &self.state.recalls())?.is_empty();
            return Ok(is_due.then_some(end));
        };
        let (all, mut recalls) = (
            BTreeSet::from_iter(self.range(&good, &end, &[])?.into_iter().map(|it| it.to_string())),
            self.state.recalls(),
        );
        recalls.retain(|it| {
            it.revert.as_ref().is_none_or(|revert| all.contains(revert.as_str()))
                || all.contains(it.commit.as_str())
        });
        let is_clean =
            |commit: &CommitId| self.unreverted(commit, &recalls).map(|it| it.is_empty());
        let line =
            if all.is_empty() { Vec::new() } else { self.range(&good, &end, &["--first-parent"])? };
        let (mut is_wanted, mut before) = (!line.is_empty() && !is_clean(&good)?, None);
        for commit in &line {
            let is_first = !is_wanted && self.change(commit).is_some();
            is_wanted |= is_first;
            if is_wanted && is_clean(commit)? {
                // What others have pushed goes by itself, so that it is not held against the change.
                return Ok(Some(match before.filter(|_| is_first) {
                    Some(it)
                        if tree_of(self.checkout, it)? != tree_of(self.checkout, &good)?
                            && is_clean(it)? =>
                    {
                        it.clone()
                    }
                    _ => commit.clone(),
                }));
            }
            before = Some(commit);
        }
        Ok(None)
    }

    /// How far along the branch it may go.
    fn end(&self) -> Result<Option<CommitId>, Error> {
        let Some(first) = &self.definition.after else { return Ok(Some(self.ground.tip.clone())) };
        match self.state.environment(first).and_then(|it| it.good) {
            Some(kept) if contains(self.checkout, &self.ground.tip, &kept)? => Ok(Some(kept)),
            _ => Ok(None),
        }
    }

    fn good(&self) -> Result<Option<CommitId>, Error> {
        let good = self.state.environment(&self.definition.name).and_then(|it| it.good);
        good.iter().try_for_each(|it| have(self.checkout, it)).map(|()| good)
    }

    /// Oldest first.
    fn range(
        &self,
        from: &CommitId,
        to: &CommitId,
        options: &[&str],
    ) -> Result<Vec<CommitId>, Error> {
        let range = format!("{from}..{to}");
        let listed = git(self.checkout, &[&["rev-list", "--reverse", &range], options].concat())?;
        listed.lines().map(|it| commit_id(it.to_owned())).collect()
    }

    /// The task of a commit that is an approved change, unless that was found bad.
    fn change(&self, commit: &CommitId) -> Option<TaskId> {
        let task = self.state.task(self.state.landed_as(commit)?.task).ok()?;
        matches!(task.end, Some(End::Landed(_))).then_some(task.id)
    }

    /// The changes that were rolled back, which a revision would ship again.
    pub(crate) fn unreverted(
        &self,
        revision: &CommitId,
        among: &[Recall],
    ) -> Result<Vec<Recall>, Error> {
        let (has, mut found) = (|it| contains(self.checkout, revision, it), Vec::new());
        for recall in among {
            if has(&recall.commit)? && !recall.revert.as_ref().map_or(Ok(false), has)? {
                found.push(recall.clone());
            }
        }
        Ok(found)
    }

    pub(crate) fn launch(&self, revision: &CommitId) -> Result<Launch, Error> {
        let good = self.good()?;
        let previous = match &good {
            None if self.change(revision).is_some() => {
                resolve(self.checkout, &format!("{revision}^"))?
            }
            good => good.clone(),
        };
        let shipped = previous.iter().map(|it| self.range(it, revision, &[])).next().transpose()?;
        let changes = shipped.iter().flatten().filter_map(|it| self.change(it)).take(MAX_SHIPPED);
        let older = good.filter(|good| good != revision && *revision != self.ground.tip);
        Ok(Launch {
            environment: self.definition.name.clone(),
            revision: revision.clone(),
            previous,
            settings: self.ground.settings.clone(),
            changes: changes.collect(),
            plan: self.definition.plan.clone(),
            touches: self.touches(revision)?,
            pins: older.map_or(Ok(false), |good| contains(self.checkout, &good, revision))?,
        })
    }

    /// Whatever its node is not known to run just so, and whatever is to stop.
    pub(crate) fn touches(&self, revision: &CommitId) -> Result<Vec<Touch>, Error> {
        let Some(path) = &self.definition.plan else { return Ok(Vec::new()) };
        let (wanted, mut rosters) = (
            Plan::wanted(self.checkout, revision, path)?,
            self.state.rosters(&self.definition.name),
        );
        // A node that is long gone must not hold up a plan that has no use for it.
        rosters.retain(|(roster, _)| roster.until > now());
        let touch = |node: &tenet_state::Label, instance: &tenet_state::Label| Touch {
            node: node.clone(),
            instance: instance.clone(),
        };
        let running = rosters.iter().flat_map(|(roster, _)| {
            roster
                .instances
                .iter()
                .map(|it| (touch(&roster.node, &it.name), it.exit.is_none().then_some(it.spec)))
        });
        let running = BTreeSet::from_iter(running);
        let wanted =
            BTreeSet::from_iter(wanted.iter().map(|it| (touch(&it.node, &it.name), Some(it.spec))));
        let differing = running.symmetric_difference(&wanted).map(|it| it.0.clone());
        Ok(Vec::from_iter(BTreeSet::from_iter(differing)))
    }
}
