//! Acts on what models cost. The event's entity is the allowance.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{
    Allowance, AllowanceId, AttemptStatus, EntryId, Micros, Position, Purpose, Refusal, ReviewId,
    State,
};

const MAX_MODEL_BYTES: usize = 200;

/// Sets an allowance aside for calls that belong to no attempt. A claim takes its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allotment {
    /// The lead that will read the review which is the entity. Absent for a probe.
    pub lead: Option<Position>,
}

/// One call to a model, or one run of a harness.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub model: String,
    /// The digest of the brief that it was given, and that brief's ratified entries.
    pub brief: Option<Digest>,
    pub entries: Vec<EntryId>,
    /// Receipts. The reply's says why, if the call failed.
    pub prompt: Digest,
    pub reply: Digest,
    pub failed: bool,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub cost: Micros,
    pub costing: Costing,
}

/// Where a cost comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Costing {
    /// The reported tokens, at the prices that the caller was set up with.
    Priced,
    /// The harness said so.
    Reported,
    /// Nothing reliable came back.
    Estimated,
    /// A tape answered, for nothing.
    Replayed,
}

crate::entry::display_as_word!(Costing);

/// Gives back what is left of an allowance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Closure {}

/// Tells the board, once a window, that the budget is spent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exhaustion {}

impl Occasion {
    pub(super) fn allowance(
        &self,
        state: &State,
        id: AllowanceId,
        purpose: Purpose,
        position: Option<Position>,
    ) -> Result<Allowance, Refusal> {
        if state.allowance(id).is_some_and(|it| !it.came_to_nothing()) {
            return Err(Refusal::NoChange(format!("{} has had its allowance", id.short())));
        }
        let (holder, time, amount) =
            (self.author.clone(), self.time, state.check_budget(self.time)?);
        Ok(Allowance {
            id,
            holder,
            purpose,
            position,
            time,
            amount,
            spent: Micros::ZERO,
            reply: None,
            is_open: true,
        })
    }
}

fn allowance(state: &State, occasion: &Occasion) -> Result<Allowance, Refusal> {
    state.allowance(AllowanceId(occasion.entity)).ok_or(Refusal::UnknownAllowance(occasion.entity))
}

impl Allotment {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (review, id) = (ReviewId(occasion.entity), AllowanceId(occasion.entity));
        let purpose = match &self.lead {
            Some(lead) => Purpose::Review(
                state.check_lead(lead, review, &occasion.author, occasion.time)?.id,
                review,
            ),
            None if state.review(review).is_some() => return Err(Refusal::WrongEntity),
            None => Purpose::Probe,
        };
        state.put_allowance(&occasion.allowance(state, id, purpose, self.lead.clone())?);
        Ok(())
    }
}

impl Call {
    /// What was spent is counted, also for an attempt that has ended.
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut allowance = allowance(state, occasion)?;
        if allowance.holder.person != occasion.author.person {
            return Err(Refusal::Forbidden("the allowance is another's".to_owned()));
        }
        if self.model.len() > MAX_MODEL_BYTES {
            return Err(Refusal::Malformed(format!(
                "a model's name has at most {MAX_MODEL_BYTES} bytes"
            )));
        }
        allowance.spent = allowance.spent + self.cost;
        allowance.reply = if self.failed { allowance.reply } else { Some(self.reply) };
        state.charge(&allowance, self, occasion.time);
        state.put_allowance(&allowance);
        if let Purpose::Attempt(task, lease) = allowance.purpose
            && allowance.is_overrun()
            && let Ok(mut task) = state.leased(task, lease, allowance.holder.person)
        {
            task.end_attempt(AttemptStatus::Overran);
            state.put_task(task);
        }
        Ok(())
    }
}

impl Closure {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let allowance = allowance(state, occasion)?;
        if allowance.holder.person != occasion.author.person {
            state.org().check_board(occasion.author.person)?;
        }
        if !allowance.is_open {
            return Err(Refusal::NoChange("the allowance is closed".to_owned()));
        }
        state.put_allowance(&Allowance { is_open: false, ..allowance });
        Ok(())
    }
}

impl Exhaustion {
    /// The entity of each.
    pub fn id() -> Digest {
        Digest::of("tenet budget")
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let balance = state.balance(occasion.time).filter(|it| it.is_spent() && !it.is_told);
        let so = || Refusal::NoChange("the budget is not spent, or the board knows".to_owned());
        state.tell(balance.ok_or_else(so)?.budget, occasion.time);
        Ok(())
    }
}
