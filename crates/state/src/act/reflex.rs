//! Acts on an outage. The event's entity is [`Firing::id`].

use serde::{Deserialize, Serialize};
use tenet_record::{Digest, EventId};

use super::Occasion;
use crate::{Action, EntryId, FiringStatus, Label, Outage, Reflex, Refusal, State};

/// Comes before the action, once for an outage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Firing {
    pub environment: Label,
    /// Absent for the built-in reflex.
    pub entry: Option<EntryId>,
    /// The instance to restart, and the start of it that is to end.
    pub restarts: Option<(Label, Digest)>,
    /// That of a leader. Absent for a person, whom no window holds back.
    pub token: Option<u64>,
}

/// Says how the action of a firing went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reaction {
    pub environment: Label,
    pub firing: EventId,
    pub failed: bool,
    pub output: Digest,
    pub token: Option<u64>,
}

/// The query gives nothing any more, so the reflex can fire again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clearing {
    pub environment: Label,
    pub firing: EventId,
    pub token: Option<u64>,
}

impl Firing {
    pub fn id(&self) -> Digest {
        match (self.entry, &self.restarts) {
            (None, Some((instance, _))) => {
                Digest::of(format!("tenet restart\n{}\n{instance}", self.environment))
            }
            (entry, _) => Digest::of(format!(
                "tenet reflex\n{}",
                entry.map(|it| it.to_string()).unwrap_or_default()
            )),
        }
    }

    /// Whether its outage is one that has had its firing.
    pub fn is_repeat(&self, state: &State) -> bool {
        state.outage(&self.environment, self.id()).is_some_and(|last| match self.entry {
            Some(_) => !last.is_cleared,
            None => self.token.is_some() && last.firing.restarts == self.restarts,
        })
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        occasion.check_operator_of(state, &self.environment, self.token)?;
        if occasion.entity != self.id() {
            return Err(Refusal::WrongEntity);
        }
        let window_seconds = self.window_seconds(state)?;
        if let Some(open) = state.deploys(&self.environment).next().filter(|it| it.phase.is_open())
        {
            return Err(Refusal::Deploying(open.id));
        }
        if self.is_repeat(state) {
            return Err(Refusal::NoChange("it has fired for this outage".to_owned()));
        }
        let is_second = state.outage(&self.environment, self.id()).is_some_and(|last| {
            occasion.time.duration_since(last.time).as_secs() < window_seconds.into()
        });
        let status = match is_second && self.token.is_some() {
            true => FiringStatus::Withheld,
            false => FiringStatus::Acting,
        };
        let (event, firing, time) = (occasion.event, self.clone(), occasion.time);
        state.put_outage(&Outage { event, firing, time, status, output: None, is_cleared: false });
        Ok(())
    }

    fn window_seconds(&self, state: &State) -> Result<u32, Refusal> {
        let named = self.restarts.as_ref().map(|it| &it.0);
        let Some(entry) = self.entry else {
            return named.map(|_| Reflex::RESTART_WINDOW_SECONDS).ok_or(Refusal::WrongEntity);
        };
        let reflex = state.reflex(entry).ok_or(Refusal::UnknownEntry(entry))?;
        let own =
            if let Action::Restart { instance } = &reflex.action { Some(instance) } else { None };
        match reflex.environment == self.environment && (named.is_none() || named == own) {
            true => Ok(reflex.window_seconds),
            false => {
                Err(Refusal::Forbidden(format!("reflex `{}` does something else", reflex.name)))
            }
        }
    }
}

fn outage(
    state: &State,
    occasion: &Occasion,
    (environment, firing): (&Label, EventId),
    is_due: impl Fn(&Outage) -> bool,
) -> Result<Outage, Refusal> {
    let found = state.outage(environment, occasion.entity).filter(|it| it.event == firing);
    found.filter(is_due).ok_or_else(|| Refusal::NoChange("that firing is over".to_owned()))
}

impl Reaction {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        occasion.check_operator_of(state, &self.environment, self.token)?;
        let is_due = |it: &Outage| it.status == FiringStatus::Acting;
        let old = outage(state, occasion, (&self.environment, self.firing), is_due)?;
        let status = if self.failed { FiringStatus::Failed } else { FiringStatus::Done };
        state.put_outage(&Outage { status, output: Some(self.output), ..old });
        Ok(())
    }
}

impl Clearing {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        occasion.check_operator_of(state, &self.environment, self.token)?;
        let is_due = |it: &Outage| it.status != FiringStatus::Acting && !it.is_cleared;
        let old = outage(state, occasion, (&self.environment, self.firing), is_due)?;
        state.put_outage(&Outage { is_cleared: true, ..old });
        Ok(())
    }
}
