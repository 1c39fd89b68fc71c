use std::collections::BTreeSet;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{
    Acceptance, Check, Class, Direction, Entry, EntryId, EntryKind, EntryStatus, Label, Pin,
    Reflex, Refusal, ReviewId, Scope, Signal, SignalKind, State, Subject, Terms, Timetable,
};

pub const MAX_SCOPES: usize = 32;
pub const MAX_CHECKS: usize = 16;

/// Proposes an entry, and opens the review that can ratify it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    /// The receipt of the entry's text.
    pub text: Digest,
    pub scope: Scope,
    pub from: Scope,
    pub kind: EntryKind,
    /// Whether it comes first in the briefs that it enters.
    pub always: bool,
    /// The receipt of the proposer's reason.
    pub because: Option<Digest>,
    pub pins: Vec<Pin>,
    /// Whether the proposer means to bring back an entry that was declined or retired.
    pub reopen: bool,
    pub review: Terms,
    /// More scopes that it is bound to. They are no part of its id.
    #[serde(default, deserialize_with = "or_empty", serialize_with = "or_null")]
    pub also: Vec<Scope>,
    #[serde(default, deserialize_with = "or_empty", serialize_with = "or_null")]
    pub checks: Vec<Check>,
    /// The entry that is retired when this one is ratified.
    pub supersedes: Option<EntryId>,
    pub name: Option<Label>,
    /// The last day that it holds.
    pub expires: Option<Date>,
    pub group: Option<Label>,
    pub provision: Option<Box<Provision>>,
}

/// What an entry puts in force besides its words, which no rule can read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Provision {
    Schedule(Timetable),
    /// For the jobs of the obligation that the entry is named after.
    Acceptance(Acceptance),
    Reflex(Reflex),
}

impl Proposal {
    /// A practice that comes from its own scope, with nothing more.
    pub fn new(text: Digest, scope: Scope, review: Terms) -> Self {
        Self {
            text,
            from: scope.clone(),
            scope,
            kind: EntryKind::default(),
            always: false,
            because: None,
            pins: Vec::new(),
            reopen: false,
            review,
            also: Vec::new(),
            checks: Vec::new(),
            supersedes: None,
            name: None,
            expires: None,
            group: None,
            provision: None,
        }
    }

    pub fn entry(&self) -> EntryId {
        EntryId::of(self.text, &self.scope)
    }

    pub fn scopes(&self) -> Vec<Scope> {
        [&self.scope].into_iter().chain(&self.also).cloned().collect()
    }

    pub fn timetable(&self) -> Option<&Timetable> {
        if let Provision::Schedule(it) = self.provision.as_deref()? { Some(it) } else { None }
    }

    pub fn reflex(&self) -> Option<&Reflex> {
        if let Provision::Reflex(it) = self.provision.as_deref()? { Some(it) } else { None }
    }

    /// Those that its provision names.
    pub fn provided(&self) -> impl Iterator<Item = Digest> {
        let inputs = self.timetable().into_iter().flat_map(|it| it.inputs.values().copied());
        inputs.chain(self.reflex().into_iter().flat_map(Reflex::receipts))
    }

    /// Its text first.
    pub fn receipts(&self) -> impl Iterator<Item = Digest> {
        let sources = self.pins.iter().map(|pin| pin.source);
        let patterns = self.checks.iter().filter_map(Check::pattern);
        let provided = self.provided();
        [self.text].into_iter().chain(self.because).chain(sources).chain(patterns).chain(provided)
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (id, review) = (self.entry(), ReviewId(occasion.event.0));
        if occasion.entity != id.0 {
            return Err(Refusal::WrongEntity);
        }
        let entry = self.proposed(state, review)?;
        state.check_succession(self)?;

        state.put_entry(&entry);
        if self.kind == EntryKind::Concern
            && entry.direction == Direction::Concern
            && let Some(signal) = state.signal(SignalKind::Concern, &self.from)
        {
            state.put_signal(&Signal { open: Vec::new(), proposal: Some(id), ..signal });
        }
        let terms = (&self.review, self.group.as_ref());
        occasion.open_review(state, (Subject::Ratify(id), self.text), self.because, terms);
        Ok(())
    }

    /// The rules that no other entry has a part in.
    pub(super) fn check(&self, state: &State) -> Result<Direction, Refusal> {
        check_bindings(&self.scopes(), &self.pins)?;
        self.from.validate()?;
        match self.provision.as_deref() {
            Some(Provision::Schedule(timetable)) => timetable.check(state)?,
            Some(Provision::Reflex(reflex)) => reflex.check()?,
            Some(Provision::Acceptance(terms)) => {
                let unknown = terms
                    .exceptions_by
                    .iter()
                    .find(|it| state.org().chart().successor(it).is_none());
                unknown.map_or(Ok(()), |it| Err(Refusal::UnknownPosition(it.clone())))?;
            }
            None => {}
        }
        Refusal::limit("checks", self.checks.len(), MAX_CHECKS)?;
        self.checks.iter().filter_map(Check::target).try_for_each(Scope::validate)?;
        let direction = self.scope.direction_from(&self.from).map_err(|parent| {
            let [from, scope, parent] =
                [self.from.clone(), self.scope.clone(), parent].map(Box::new);
            Refusal::Sideways { from, scope, parent }
        })?;
        state.check_terms(&self.review, Class::Knowledge).map(|()| direction)
    }

    /// The entry as it is while `review` is pending.
    pub(super) fn proposed(&self, state: &State, review: ReviewId) -> Result<Entry, Refusal> {
        let (id, direction) = (self.entry(), self.check(state)?);
        let (order, earlier) = match state.entry_at(self.text, &self.scope) {
            None => (state.tally().entries(), Vec::new()),
            Some(old) if self.reopen && !old.is_live() => (old.order, old.reviews),
            Some(old) => return Err(Refusal::EntryExists { entry: old.id, status: old.status }),
        };
        Ok(Entry {
            id,
            status: EntryStatus::Proposed,
            proposal: self.clone(),
            direction,
            proposed_in: review,
            reviews: [earlier, vec![review]].concat(),
            scopes: self.scopes(),
            pins: self.pins.clone(),
            expires: self.expires,
            name: self.name.clone(),
            links: Vec::new(),
            ending: None,
            order,
        })
    }
}

pub(super) fn check_bindings(scopes: &[Scope], pins: &[Pin]) -> Result<(), Refusal> {
    if scopes.is_empty() {
        return Err(Refusal::LastScope);
    }
    Refusal::limit("scopes", scopes.len(), MAX_SCOPES)?;
    if BTreeSet::from_iter(scopes).len() < scopes.len() {
        return Err(Refusal::Malformed("it names a scope twice".to_owned()));
    }
    scopes.iter().try_for_each(Scope::validate)?;
    pins.iter().try_for_each(|pin| pin.scope().validate())?;
    let mut symbols = scopes.iter().filter(|scope| matches!(scope, Scope::Symbol { .. }));
    let are_pinned = symbols.all(|scope| pins.iter().any(|pin| pin.scope() == *scope));
    if are_pinned { Ok(()) } else { Err(Refusal::Unpinned) }
}

/// An empty list is written as `null`, so that a writer may leave it out like any other `null`.
fn or_null<T: Serialize, S: serde::Serializer>(list: &[T], to: S) -> Result<S::Ok, S::Error> {
    Some(list).filter(|list| !list.is_empty()).serialize(to)
}

fn or_empty<'de, T: Deserialize<'de>, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}
