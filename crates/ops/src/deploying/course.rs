//! Which revision an environment gets next, and what a deploy of one amounts to.

use std::collections::{BTreeSet, HashSet};

use tenet_git::Checkout;
use tenet_state::{CommitId, End, Label, Launch, MAX_SHIPPED, Recall, State, TaskId, Touch};

use super::ground::have;
use super::plan::Plan;
use super::{Definition, Ground};
use crate::Error;
use crate::changing::{commit_id, contained, contains, git, resolve, tree_of};
use crate::writing::now;

const OWN_LINE: &[&str] = &["--first-parent"];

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
        match (self.end()?.filter(|_| is_free), self.good()?) {
            (Some(end), Some(good)) if end != good => self.next_between(&good, &end),
            // An older change might be behind what runs there already.
            (Some(end), None)
                if self.change(&end).is_some() && self.unreverted(&end)?.is_empty() =>
            {
                Ok(Some(end))
            }
            _ => Ok(None),
        }
    }

    /// The first that is clean, and brings a change or takes a recalled one out.
    fn next_between(&self, good: &CommitId, end: &CommitId) -> Result<Option<CommitId>, Error> {
        let new = HashSet::<_>::from_iter(self.range(good, end, &[])?);
        let mut recalls = self.state.recalls();
        recalls.retain(|it| {
            new.contains(&it.commit) || it.revert.as_ref().is_none_or(|it| new.contains(it))
        });
        let is_clean = |commit: &CommitId| {
            unreverted_of(self.checkout, commit, &recalls).map(|it| it.is_empty())
        };
        let (mut is_wanted, mut before) = (!is_clean(good)?, None);
        for commit in &self.range(good, end, OWN_LINE)? {
            let is_first_change = !is_wanted && self.change(commit).is_some();
            is_wanted |= is_first_change;
            if is_wanted && is_clean(commit)? {
                // What others have pushed goes by itself, so that it is not held against the change.
                return Ok(Some(match before.filter(|_| is_first_change) {
                    Some(pushed) if !self.is_same(pushed, good)? && is_clean(pushed)? => {
                        pushed.clone()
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

    fn is_same(&self, one: &CommitId, other: &CommitId) -> Result<bool, Error> {
        Ok(tree_of(self.checkout, one)? == tree_of(self.checkout, other)?)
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
    pub(crate) fn unreverted(&self, revision: &CommitId) -> Result<Vec<Recall>, Error> {
        unreverted_of(self.checkout, revision, &self.state.recalls())
    }

    pub(crate) fn launch(&self, revision: &CommitId) -> Result<Launch, Error> {
        let (Definition { name, plan, .. }, good) = (self.definition, self.good()?);
        let previous = match &good {
            None if self.change(revision).is_some() => {
                resolve(self.checkout, &format!("{revision}^"))?
            }
            good => good.clone(),
        };
        let mut changes =
            previous.as_ref().map_or(Ok(Vec::new()), |it| self.range(it, revision, &[]))?;
        changes.retain(|it| self.change(it).is_some());
        let suspect = match (&previous, &changes[..]) {
            (Some(previous), [only]) if self.is_alone(only, previous, revision)? => {
                self.change(only)
            }
            _ => None,
        };
        let settled =
            self.state.deploys(name).find(|it| !it.phase.is_open() && it.runs().is_some());
        let older = good.filter(|good| good != revision && *revision != self.ground.tip);
        Ok(Launch {
            environment: name.clone(),
            owner: self.definition.owner(),
            revision: revision.clone(),
            previous,
            settings: self.ground.settings.clone(),
            changes: changes.iter().filter_map(|it| self.change(it)).take(MAX_SHIPPED).collect(),
            suspect,
            plan: plan.clone(),
            previous_plan: settled.map_or_else(|| plan.clone(), |it| it.plan().cloned()),
            touches: self.touches(revision, plan.as_deref())?,
            pins: older.map_or(Ok(false), |good| contains(self.checkout, &good, revision))?,
        })
    }

    /// Whether a change is all that differs, but for those that came and were reverted.
    fn is_alone(
        &self,
        change: &CommitId,
        previous: &CommitId,
        revision: &CommitId,
    ) -> Result<bool, Error> {
        let parent = resolve(self.checkout, &format!("{change}^"))?;
        if self.is_same(change, revision)?
            && parent.map_or(Ok(false), |it| self.is_same(&it, previous))?
        {
            return Ok(true);
        }
        let (line, recalls) = (self.range(previous, revision, OWN_LINE)?, self.state.recalls());
        let pairs = recalls.iter().filter_map(|it| Some([&it.commit, it.revert.as_ref()?]));
        let undone =
            Vec::from_iter(pairs.filter(|pair| pair.iter().all(|it| line.contains(it))).flatten());
        Ok(contains(self.checkout, revision, previous)?
            && line.iter().all(|it| it == change || undone.contains(&it)))
    }

    /// Whatever its node is not known to run just so, and whatever is to stop.
    pub(crate) fn touches(
        &self,
        revision: &CommitId,
        plan: Option<&str>,
    ) -> Result<Vec<Touch>, Error> {
        let Some(path) = plan else { return Ok(Vec::new()) };
        let touch = |node: &Label, instance: &Label| Touch {
            node: node.clone(),
            instance: instance.clone(),
        };
        let wanted = Plan::wanted(self.checkout, revision, path)?;
        let wanted =
            BTreeSet::from_iter(wanted.iter().map(|it| (touch(&it.node, &it.name), Some(it.spec))));
        // A node that is gone must not hold up a plan that has no use for it.
        let rosters = self.state.live_rosters(&self.definition.name, now());
        let running = rosters.iter().flat_map(|roster| {
            roster
                .instances
                .iter()
                .map(|it| (touch(&roster.node, &it.name), it.exit.is_none().then_some(it.spec)))
        });
        let running = BTreeSet::from_iter(running);
        Ok(Vec::from_iter(BTreeSet::from_iter(
            running.symmetric_difference(&wanted).map(|it| it.0.clone()),
        )))
    }
}

pub(crate) fn unreverted_of(
    checkout: &Checkout,
    revision: &CommitId,
    among: &[Recall],
) -> Result<Vec<Recall>, Error> {
    let named = among.iter().flat_map(|it| it.revert.iter().chain([&it.commit]));
    let held = contained(checkout, revision, &Vec::from_iter(named))?;
    let is_shipped = |it: &&Recall| {
        held.contains(&it.commit) && it.revert.as_ref().is_none_or(|it| !held.contains(it))
    };
    Ok(among.iter().filter(is_shipped).cloned().collect())
}
