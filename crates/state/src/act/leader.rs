//! Acts on the leader of an owner.

use serde::{Deserialize, Serialize};

use super::Occasion;
use super::pull::check_server;
use crate::{Leader, Owner, Refusal, State};

/// A server has won its owner's lease. From here on every earlier token is refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Election {
    pub owner: Owner,
    pub token: u64,
    pub seconds: u32,
}

/// A person has taken the lease away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deposal {
    pub owner: Owner,
    pub token: u64,
}

/// Bounded, so that nobody can use up the tokens.
const MAX_STRIDE: u64 = 1 << 20;

/// The leader so far.
fn check(
    state: &State,
    occasion: &Occasion,
    (owner, token): (&Owner, u64),
) -> Result<Option<Leader>, Refusal> {
    if occasion.entity != Leader::id(owner) {
        return Err(Refusal::WrongEntity);
    }
    let old = state.leader(owner);
    match token.saturating_sub(old.as_ref().map_or(0, |it| it.token)) {
        1..=MAX_STRIDE => Ok(old),
        _ => Err(Refusal::Deposed(token)),
    }
}

impl Election {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (&Self { ref owner, token, seconds }, person) = (self, occasion.author.person);
        check(state, occasion, (owner, token))?;
        check_server(state, occasion)?;
        if !Leader::SECONDS.contains(&seconds) {
            return Err(Refusal::Malformed("its lease is too short or too long".to_owned()));
        }
        if state.org().owner_of(person) != *owner {
            return Err(Refusal::Forbidden(format!("only a member of {owner} can lead it")));
        }
        let leader = Leader { token, person: Some(person), seconds, time: occasion.time };
        state.put_leader(owner, &leader);
        Ok(())
    }
}

impl Deposal {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let Self { ref owner, token } = *self;
        let old = check(state, occasion, (owner, token))?;
        state.check_deposer(owner, occasion.author.person)?;
        let old = old.ok_or_else(|| Refusal::NoChange(format!("{owner} has had no leader")))?;
        state.put_leader(owner, &Leader { token, person: None, time: occasion.time, ..old });
        Ok(())
    }
}

impl State {
    /// The board, or a seated member of that owner.
    pub fn check_deposer(
        &self,
        owner: &Owner,
        person: tenet_record::PersonId,
    ) -> Result<(), Refusal> {
        let org = self.org();
        match org.owner_of(person) == *owner && org.positions().any(|it| org.holds(person, it)) {
            true => Ok(()),
            false => org.check_board(person),
        }
    }
}
