//! Acts on the payment that is the event's entity.

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{Currency, Label, Micros, Position, Refusal, Spend, SpendId, State};

/// Reserves an amount before it is paid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Earmark {
    pub position: Position,
    pub amount: Micros,
    pub currency: Currency,
    pub counterparty: Label,
    /// The receipt of what it is for.
    pub text: Digest,
}

/// Says what was paid, which may be nothing. It is the truth, so no ceiling refuses it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settlement {
    pub amount: Micros,
}

/// Someone above the spender says that money came back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Compensation {
    pub amount: Micros,
    /// A receipt.
    pub why: Digest,
}

impl Earmark {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (id, author, time) = (SpendId(occasion.entity), occasion.author.clone(), occasion.time);
        if state.spend(id).is_ok() || self.amount == Micros::ZERO {
            return Err(Refusal::NoChange(
                "a payment is reserved once, and is of more than nothing".into(),
            ));
        }
        state.org().chart().post(&self.position)?;
        if !state.org().holds(author.person, &self.position) {
            return Err(Refusal::NotBoard { holders: state.org().holders(&self.position) });
        }
        let (line, earmark) = (state.check_funds(self, time)?, self.clone());
        state.put_spend(&Spend {
            id,
            earmark,
            author,
            time,
            line,
            settled: None,
            compensated: Micros::ZERO,
        });
        Ok(())
    }
}

impl Settlement {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (spend, person) = (state.spend(SpendId(occasion.entity))?, occasion.author.person);
        if spend.author.person != person {
            state.check_convener(&spend.earmark.position, person)?;
        }
        if let Some(amount) = spend.settled {
            let (id, currency) = (spend.id.short(), &spend.earmark.currency);
            return Err(Refusal::Forbidden(format!(
                "payment {id} is settled, at {amount} {currency}"
            )));
        }
        state.put_spend(&Spend { settled: Some(self.amount), ..spend });
        Ok(())
    }
}

impl Compensation {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (spend, person) = (state.spend(SpendId(occasion.entity))?, occasion.author.person);
        if !spend.line.iter().skip(1).any(|above| state.org().holds(person, above)) {
            state.org().check_board(person)?;
        }
        let paid = spend.settled.map_or(Micros::ZERO, |_| spend.outlay());
        if self.amount == Micros::ZERO || self.amount > paid {
            let (id, currency) = (spend.id.short(), &spend.earmark.currency);
            return Err(Refusal::Forbidden(format!(
                "payment {id} has {paid} {currency} that is settled and could come back"
            )));
        }
        state.put_spend(&Spend { compensated: spend.compensated + self.amount, ..spend });
        Ok(())
    }
}
