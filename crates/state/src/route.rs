//! Who must sign a change, and why.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::entry::display_as_word;
use crate::{Label, Org, Place, Position, Rank, Scope};

/// As much of a change as decides its route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint {
    /// In order. A rename has both.
    pub paths: Vec<String>,
    /// Those of them that the base lacks.
    pub added: Vec<String>,
    /// Added and removed.
    pub lines: u32,
    pub classes: BTreeSet<ChangeClass>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeClass {
    Docs,
    Tests,
    Code,
    Dependencies,
    /// A file whose lines cannot be counted.
    Binary,
    Policy,
    Gates,
    Deployment,
    CheckedContract,
}

display_as_word!(ChangeClass);

impl ChangeClass {
    /// No grant covers these.
    pub fn is_the_boards(self) -> bool {
        matches!(self, Self::Policy | Self::Gates | Self::Deployment | Self::CheckedContract)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    pub signers: BTreeMap<Position, BTreeSet<Reason>>,
    /// The paths that lack a held reviewer, or a held party to their contract.
    pub unreviewed: Vec<String>,
    /// The positions that would sign if someone held them.
    pub vacant: BTreeSet<Position>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reason {
    Reviews(Scope),
    Provides(Label),
    Consumes(Label),
    Class(ChangeClass),
    CrossesOwners,
    /// The one reason for which a grant can stand in for the board.
    Unreviewed,
}

/// A test of whether a file is in any of the scopes. A symbol stands for its file.
pub fn covers_path(scopes: &[Scope]) -> impl Fn(&str) -> bool + '_ {
    let tests: Vec<_> = scopes.iter().map(|scope| (scope, scope.coverage())).collect();
    move |path| {
        let file = Place::from(Scope::File { path: path.to_owned() });
        tests.iter().any(|(scope, covers)| match scope {
            Scope::Symbol { path: holder, .. } => holder == path,
            _ => covers(&file),
        })
    }
}

impl Org {
    /// `to` is the position that the change's task was for.
    pub fn route(&self, footprint: &Footprint, to: Option<&Position>) -> Route {
        let (chart, mut route) = (self.chart(), Route::default());
        let scopes = chart.posts.iter().flat_map(|(name, post)| {
            post.scopes.iter().map(move |scope| (name, post, scope, scope.coverage()))
        });
        let scopes: Vec<_> = scopes.collect();
        let contracts =
            chart.contracts.iter().map(|(name, it)| (name, it, covers_path(&it.scopes)));
        let contracts: Vec<_> = contracts.collect();
        let asked = to.and_then(|to| chart.posts.get(&chart.successor(to)?));
        let mut owners = BTreeSet::from_iter(asked.map(|post| post.placing.owner.as_ref()));

        for path in &footprint.paths {
            let file = Place::from(Scope::File { path: path.clone() });
            let around = scopes.iter().filter(|(.., covers)| covers(&file));
            let around: Vec<_> =
                around.map(|(name, post, scope, _)| (*name, *post, *scope)).collect();
            let nearest = narrowest(around.iter().map(|(_, post, scope)| (post, *scope)).collect());
            owners.extend(nearest.iter().map(|(post, _)| post.placing.owner.as_ref()));
            owners.extend(nearest.is_empty().then_some(None));

            let reviewers =
                around.iter().filter(|(_, post, _)| post.placing.rank == Rank::Reviewer);
            let (held, vacant): (Vec<_>, Vec<_>) = reviewers
                .map(|(name, _, scope)| (*name, *scope))
                .partition(|it| self.is_held(it.0));
            route.vacant.extend(vacant.into_iter().map(|(name, _)| name.clone()));
            let reviewers = narrowest(held).into_iter();
            let mut asked: Vec<_> =
                reviewers.map(|(name, scope)| (name, Reason::Reviews(scope.clone()))).collect();
            for (name, contract, _) in contracts.iter().filter(|(.., covers)| covers(path)) {
                asked.push((&contract.provider, Reason::Provides((*name).clone())));
                let consumers = contract.consumers.iter();
                asked.extend(consumers.map(|it| (it, Reason::Consumes((*name).clone()))));
            }
            if asked.is_empty() || asked.iter().any(|(name, _)| !self.is_held(name)) {
                route.unreviewed.push(path.clone());
            }
            for (name, reason) in asked {
                match self.is_held(name) {
                    true => _ = route.signers.entry(name.clone()).or_default().insert(reason),
                    false => _ = route.vacant.insert(name.clone()),
                }
            }
        }

        let classes = footprint.classes.iter().filter(|class| class.is_the_boards());
        let for_the_board = (classes.map(|class| Reason::Class(*class)))
            .chain((owners.len() > 1).then_some(Reason::CrossesOwners))
            .chain((!route.unreviewed.is_empty()).then_some(Reason::Unreviewed));
        for reason in for_the_board {
            route.signers.entry(Position::board()).or_default().insert(reason);
        }
        route
    }

    /// The positions whose grants let them sign for the board, the lowest first.
    pub fn deputies(&self, route: &Route, footprint: &Footprint, time: Timestamp) -> Vec<Position> {
        let reasons = route.signers.get(&Position::board());
        if reasons.is_none_or(|reasons| reasons.iter().any(|it| *it != Reason::Unreviewed)) {
            return Vec::new();
        }
        let chart = self.chart();
        let may = |name: &&Position| chart.may_decide(name, (footprint, &route.unreviewed), time);
        let mut deputies: Vec<_> = chart.posts.keys().filter(may).cloned().collect();
        deputies.sort_by_key(|name| std::cmp::Reverse(chart.line(name).count()));
        deputies
    }
}

/// Those whose scope has none of the others strictly inside it.
fn narrowest<T: Copy>(all: Vec<(T, &Scope)>) -> Vec<(T, &Scope)> {
    let is_wider = |scope: &Scope| all.iter().any(|it| scope.covers(it.1) && !it.1.covers(scope));
    all.iter().copied().filter(|(_, scope)| !is_wider(scope)).collect()
}
