//! Who must publish what, and who may not reach whom.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Deserialize;
use tenet_git::Checkout;
use tenet_state::{CommitId, Label};

use super::Definition;
use super::plan::{Plan, Service, malformed};
use crate::changing::ask;
use crate::changing::policy::Policy;
use crate::{Code, Error};

/// The name under which they are a gate.
pub(crate) const GATE: &str = "fleet";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    service: Label,
    must_publish: Option<String>,
    may_not_reach: Option<Label>,
    #[serde(default)]
    except_through: BTreeSet<Label>,
}

#[derive(Default)]
pub(crate) struct Checked {
    pub(crate) checks: usize,
    pub(crate) findings: Vec<String>,
}

impl Check {
    pub(super) fn services(&self) -> impl Iterator<Item = &Label> {
        [&self.service].into_iter().chain(&self.may_not_reach).chain(&self.except_through)
    }

    pub(super) fn check(&self) -> Result<(), String> {
        match (&self.must_publish, &self.may_not_reach) {
            (Some(topic), None) if !topic.trim().is_empty() && self.except_through.is_empty() => {
                Ok(())
            }
            (None, Some(other)) if *other != self.service => Ok(()),
            _ => Err(format!(
                "needs a topic as `must_publish`, or another service as `may_not_reach`, in a check of `{}`",
                self.service
            )),
        }
    }

    fn finding(
        &self,
        checkout: &Checkout,
        commit: &CommitId,
        (path, plan): (&str, &Plan),
    ) -> Result<Option<String>, Error> {
        let name = &self.service;
        if let Some(target) = &self.may_not_reach {
            let way = plan.service(name).and_then(|from| self.way(plan, from, target));
            return Ok(way.map(|way| format!("`{name}` may not reach `{target}`, and does: {way}")));
        }
        let topic = self.must_publish.as_deref().unwrap_or_default();
        let why = match plan.service(name).filter(|it| it.publishes.contains(topic)) {
            None => "the plan does not have it do so",
            Some(service) if !mentions(checkout, commit, (path, service), topic)? => {
                "none of its files names that"
            }
            Some(_) => return Ok(None),
        };
        Ok(Some(format!("`{name}` must publish `{topic}`, and {why}")))
    }

    /// A shortest one, by calls and by topics.
    fn way(&self, plan: &Plan, from: &Service, target: &Label) -> Option<String> {
        let mut ways = BTreeMap::from([(&from.name, from.name.to_string())]);
        let mut queue = VecDeque::from([from]);
        while let Some(service) = queue.pop_front() {
            for next in plan.services.iter().filter(|it| !self.except_through.contains(&it.name)) {
                let step = match service.publishes.intersection(&next.subscribes).next() {
                    _ if ways.contains_key(&next.name) => continue,
                    _ if service.calls.contains(&next.name) => "calls".to_owned(),
                    Some(topic) => format!("publishes `{topic}` to"),
                    None => continue,
                };
                let comma = if service.name == from.name { "" } else { ", which" };
                ways.insert(
                    &next.name,
                    format!("{}{comma} {step} {}", ways[&service.name], next.name),
                );
                queue.push_back(next);
            }
        }
        ways.remove(target)
    }
}

/// So that a change to the code alone can break a promise of the plan.
fn mentions(
    checkout: &Checkout,
    commit: &CommitId,
    (plan, service): (&str, &Service),
    topic: &str,
) -> Result<bool, Error> {
    let own = service.at.iter().map(|it| format!(":(top,literal){it}"));
    let paths = Vec::from_iter(own.chain([format!(":(top,literal,exclude){plan}")]));
    let mut args = vec!["grep", "-q", "-w", "-F", "-e", topic, commit.as_str(), "--"];
    args.extend(paths.iter().map(String::as_str));
    Ok(ask(checkout, &args)?.is_some())
}

impl Checked {
    /// Holds a commit's plans against their own checks.
    pub(crate) fn of(
        checkout: &Checkout,
        commit: &CommitId,
        paths: &BTreeSet<&str>,
    ) -> Result<Self, Error> {
        Self::with(checkout, commit, paths.iter().map(|it| (*it, Vec::new())).collect())
    }

    /// Each path comes with more checks for its plan.
    fn with(
        checkout: &Checkout,
        commit: &CommitId,
        plans: BTreeMap<&str, Vec<Check>>,
    ) -> Result<Self, Error> {
        let mut checked = Self::default();
        for (path, old) in plans {
            let read = Plan::wanted(checkout, commit, path).and_then(|_| {
                Plan::at(checkout, commit, path)?
                    .ok_or_else(|| malformed(path, commit, "is not there"))
            });
            let plan = match read {
                Err(error) if error.code == Code::BadSetting => {
                    checked.findings.push(error.message);
                    continue;
                }
                plan => plan?,
            };
            for check in BTreeSet::from_iter(old.iter().chain(&plan.checks)) {
                checked.checks += 1;
                let finding = check.finding(checkout, commit, (path, &plan))?;
                checked.findings.extend(finding.map(|it| format!("{path}: {it}")));
            }
        }
        Ok(checked)
    }

    /// Absent if neither end of a change has a plan. The base's checks count too, so that a change
    /// cannot drop those that it breaks.
    pub(crate) fn of_change(
        checkout: &Checkout,
        [before, after]: [&Policy; 2],
        [base, commit]: [&CommitId; 2],
    ) -> Result<Option<Self>, Error> {
        if before.plans().is_empty() && after.plans().is_empty() {
            return Ok(None);
        }
        let mut plans = BTreeMap::from_iter(after.plans().into_iter().map(|it| (it, Vec::new())));
        let mut findings = Vec::new();
        for Definition { name, plan, .. } in &before.environments {
            let Some(old) = plan.as_ref().and_then(|it| Plan::at(checkout, base, it).ok()?) else {
                continue;
            };
            match after.environments.iter().find(|it| it.name == *name).map(|it| it.plan.as_deref()) {
                Some(Some(path)) => plans.entry(path).or_default().extend(old.checks),
                None if !old.instances.is_empty() => findings.push(format!(
                    "environment `{name}` is gone, and nothing could stop its instances. First deploy a plan that has none"
                )),
                _ => {}
            }
        }
        let mut checked = Self::with(checkout, commit, plans)?;
        checked.findings.extend(findings);
        Ok(Some(checked))
    }
}
