//! The motions that redraw the chart.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::{Chart, Contract, Grant, Limits, Pack, Post, Rank};
use crate::{Budget, Funds, Label, Micros, Org, Position, Refusal, Scope};

const MAX_POSITIONS: usize = 500;
const MAX_SCOPES: usize = 256;

/// Where a position stands in the chart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placing {
    pub rank: Rank,
    pub parent: Position,
    /// Absent for the team that keeps the record.
    pub owner: Option<Label>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reform {
    Purpose {
        text: Digest,
    },
    Charter {
        text: Digest,
    },
    Open {
        position: Position,
        placing: Placing,
        scopes: Vec<Scope>,
    },
    Place {
        position: Position,
        placing: Placing,
    },
    /// Replaces its scopes.
    Assign {
        position: Position,
        scopes: Vec<Scope>,
    },
    Close {
        position: Position,
    },
    Merge {
        position: Position,
        into: Position,
    },
    /// Opens `into` beside it, with the same holders and some of its scopes.
    Split {
        position: Position,
        into: Position,
        scopes: Vec<Scope>,
    },
    Expose {
        contract: Label,
        position: Position,
        scopes: Vec<Scope>,
    },
    Withdraw {
        contract: Label,
    },
    Depend {
        contract: Label,
        position: Position,
    },
    Undepend {
        contract: Label,
        position: Position,
    },
    Grant {
        position: Position,
        limits: Limits,
    },
    Revoke {
        position: Position,
    },
    /// Gives, replaces or ends a money grant.
    Fund {
        position: Position,
        funds: Option<Funds>,
    },
    Budget {
        budget: Option<Budget>,
    },
    OwnChanges {
        allowed: bool,
    },
    PackSource {
        url: String,
        trusted: bool,
    },
    /// Without a pack it forgets the one of that name.
    Pack {
        name: Label,
        pack: Option<Pack>,
    },
}

impl Reform {
    /// It gives whether anything changed.
    pub(crate) fn apply(&self, org: &mut Org) -> Result<bool, Refusal> {
        let before = org.chart.clone();
        let (chart, holders) = (&mut org.chart, &mut org.holders);
        match self {
            Self::Purpose { text } => chart.purpose = Some(*text),
            Self::Charter { text } => chart.charter = Some(*text),
            Self::Open { position, placing, scopes } => {
                chart.open(position, placing, scopes)?;
                holders.insert(position.clone(), BTreeSet::new());
            }
            Self::Place { position, placing } => {
                chart.post_mut(position)?.placing = placing.clone()
            }
            Self::Assign { position, scopes } => {
                chart.post_mut(position)?.scopes = of_paths(scopes)?;
            }
            Self::Close { position } => {
                chart.close(position, None)?;
                holders.remove(position);
            }
            Self::Merge { position, into } => {
                chart.merge(position, into)?;
                let moved = holders.remove(position).unwrap_or_default();
                holders.entry(into.clone()).or_default().extend(moved);
            }
            Self::Split { position, into, scopes } => {
                chart.split(position, into, scopes)?;
                holders.insert(into.clone(), holders.get(position).cloned().unwrap_or_default());
            }
            Self::Expose { contract, position, scopes } => {
                let consumers = chart.contracts.remove(contract).map(|it| it.consumers);
                let (provider, consumers) = (position.clone(), consumers.unwrap_or_default());
                let exposed = Contract { provider, scopes: of_paths(scopes)?, consumers };
                chart.withdrawn.remove(contract);
                chart.contracts.insert(contract.clone(), exposed);
            }
            Self::Withdraw { contract } => {
                if chart.withdrawn.insert(contract.clone()) {
                    chart.contract_mut(contract)?;
                }
                chart.contracts.remove(contract);
            }
            Self::Depend { contract, position } => {
                chart.contract_mut(contract)?.consumers.insert(position.clone());
            }
            Self::Undepend { contract, position } => {
                chart.contract_mut(contract)?.consumers.remove(position);
            }
            Self::Grant { position, limits } => chart.grant(position, limits)?,
            Self::Revoke { position } => chart.post_mut(position)?.grant = None,
            Self::Fund { position, funds } => chart.post_mut(position)?.funds = funds.clone(),
            Self::Budget { budget: Some(it) } if it.allowance == Micros::ZERO => {
                return Err(Refusal::Misplaced(
                    "an attempt's allowance is more than nothing".into(),
                ));
            }
            Self::Budget { budget } => chart.budget = *budget,
            Self::OwnChanges { allowed } => chart.allows_own_changes = *allowed,
            Self::PackSource { url, trusted: true } => _ = chart.pack_sources.insert(url.clone()),
            Self::PackSource { url, trusted: false } => _ = chart.pack_sources.remove(url),
            Self::Pack { name, pack: None } => _ = chart.packs.remove(name),
            Self::Pack { name, pack: Some(pack) } => {
                if let Some(url) = pack.url.as_ref().filter(|it| !chart.pack_sources.contains(*it))
                {
                    return Err(Refusal::UntrustedSource(url.clone()));
                }
                chart.packs.insert(name.clone(), pack.clone());
            }
        }
        chart.check()?;
        Ok(*chart != before)
    }

    pub fn receipt(&self) -> Option<Digest> {
        if let Self::Purpose { text } | Self::Charter { text } = self { Some(*text) } else { None }
    }
}

impl Chart {
    fn open(&mut self, position: &Position, at: &Placing, scopes: &[Scope]) -> Result<(), Refusal> {
        if let Err(why) = Label::try_from(position.to_string()) {
            return Err(Refusal::Misplaced(format!("`{position}` cannot name a position: {why}")));
        }
        if self.rank(position).is_some() {
            return Err(Refusal::PositionExists(position.clone()));
        }
        self.closed.remove(position);
        let post =
            Post { placing: at.clone(), scopes: of_paths(scopes)?, grant: None, funds: None };
        self.posts.insert(position.clone(), post);
        Ok(())
    }

    fn close(&mut self, position: &Position, into: Option<&Position>) -> Result<Post, Refusal> {
        let post = self.post(position)?.clone();
        self.posts.remove(position);
        self.contracts.values_mut().for_each(|it| _ = it.consumers.remove(position));
        self.closed.insert(position.clone(), into.cloned());
        Ok(post)
    }

    /// The grant of the one that goes is not passed on.
    fn merge(&mut self, position: &Position, into: &Position) -> Result<(), Refusal> {
        for contract in self.contracts.values_mut() {
            if contract.consumers.contains(position) {
                contract.consumers.insert(into.clone());
            }
            if contract.provider == *position {
                contract.provider = into.clone();
            }
            contract.consumers.remove(&contract.provider);
        }
        let gone = self.close(position, Some(into))?;
        for (name, post) in self.posts.iter_mut().filter(|it| it.1.placing.parent == *position) {
            post.placing.parent = if name == into { &gone.placing.parent } else { into }.clone();
        }
        let kept = self.post_mut(into)?;
        kept.scopes = of_paths(&[kept.scopes.clone(), gone.scopes].concat())?;
        Ok(())
    }

    fn split(&mut self, from: &Position, into: &Position, scopes: &[Scope]) -> Result<(), Refusal> {
        let post = self.post_mut(from)?;
        let is_foreign = |scope: &&Scope| post.scopes.iter().all(|own| !own.covers(scope));
        if let Some(scope) = scopes.iter().find(is_foreign) {
            return Err(Refusal::Misplaced(format!("`{from}` does not have {scope} to give")));
        }
        post.scopes.retain(|own| !scopes.contains(own));
        let placing = post.placing.clone();
        self.open(into, &placing, scopes)
    }

    fn grant(&mut self, position: &Position, limits: &Limits) -> Result<(), Refusal> {
        if let Some(class) = limits.classes.iter().find(|class| class.is_the_boards()) {
            return Err(Refusal::Misplaced(format!(
                "no grant covers changes of class `{class}`, which are the board's"
            )));
        }
        if self.post(position)?.grant.as_ref().is_some_and(|it| it.limits == *limits) {
            return Ok(());
        }
        self.grants += 1;
        let (limits, epoch, failed) = (limits.clone(), self.grants, BTreeSet::new());
        self.post_mut(position)?.grant =
            Some(Grant { limits, epoch, decisions: 0, halvings: 0, failed });
        Ok(())
    }

    fn contract_mut(&mut self, name: &Label) -> Result<&mut Contract, Refusal> {
        self.contracts.get_mut(name).ok_or_else(|| Refusal::UnknownContract(name.clone()))
    }

    /// What must hold after every motion.
    fn check(&self) -> Result<(), Refusal> {
        let misplaced = |why: String| Err(Refusal::Misplaced(why));
        if self.posts.len() > MAX_POSITIONS {
            return misplaced(format!("a chart has at most {MAX_POSITIONS} positions"));
        }
        for (name, Post { placing: Placing { rank, parent, .. }, grant, .. }) in &self.posts {
            match self.rank(parent) {
                None => {
                    return misplaced(format!(
                        "`{name}` needs its parent `{parent}`, so keep that or place it elsewhere first"
                    ));
                }
                _ if *rank == Rank::Board => return misplaced("there is one board".to_owned()),
                _ if *rank == Rank::Worker && grant.is_some() => {
                    return misplaced(format!("`{name}` is a worker, which has no grant"));
                }
                Some(above) if above > *rank => {
                    return misplaced(format!(
                        "`{name}` is a {rank}, and cannot be under `{parent}`, a {above}"
                    ));
                }
                _ if self.line(name).nth(self.posts.len()).is_some() => {
                    return misplaced(format!("`{name}` would be under itself"));
                }
                _ => {}
            }
        }
        for (name, contract) in &self.contracts {
            let mut parties = contract.consumers.iter().chain([&contract.provider]);
            if let Some(party) = parties.find(|it| self.rank(it).is_none()) {
                return misplaced(format!(
                    "contract `{name}` needs its party `{party}`, so keep that or withdraw it first"
                ));
            }
        }
        Ok(())
    }
}

/// A route is worked out from paths alone, so it cannot tell a symbol or a language.
fn of_paths(scopes: &[Scope]) -> Result<Vec<Scope>, Refusal> {
    for scope in scopes {
        scope.validate()?;
        if matches!(scope, Scope::Symbol { .. } | Scope::Node { .. }) {
            return Err(Refusal::Misplaced(format!("`{scope}` is no folder, file or glob")));
        }
    }
    let scopes = Vec::from_iter(BTreeSet::from_iter(scopes.iter().cloned()));
    match scopes.len() > MAX_SCOPES {
        true => Err(Refusal::Misplaced(format!("a position has at most {MAX_SCOPES} scopes"))),
        false => Ok(scopes),
    }
}
