use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{Addressee, Became, Letter, LetterId, Refusal, Replied, Stance, State};

/// Leaves a letter. It binds nobody.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Posting {
    pub to: Addressee,
    pub text: Digest,
    /// An earlier one on the same problem.
    pub about: Option<LetterId>,
}

/// Replies to the letter that is its entity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response {
    pub stance: Stance,
    pub text: Option<Digest>,
    pub became: Option<Became>,
}

impl Posting {
    // A task is not looked up, so that a letter is judged alike with a ledger out of reach.
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let id = LetterId(occasion.entity);
        if let Addressee::Scope(scope) = &self.to {
            scope.validate()?;
        }
        if state.letter(id).is_some() || self.about.is_some_and(|it| state.letter(it).is_none()) {
            return Err(Refusal::WrongEntity);
        }
        let Self { to, text, about } = self.clone();
        let (author, time, order) = (occasion.author.clone(), occasion.time, state.events());
        state.put_letter(&Letter { id, to, text, about, author, time, order, replies: Vec::new() });
        Ok(())
    }
}

impl Response {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut letter = state.letter(LetterId(occasion.entity)).ok_or(Refusal::WrongEntity)?;
        let (Self { stance, text, became }, before) = (self.clone(), letter.status());
        let (author, time) = (occasion.author.clone(), occasion.time);
        letter.replies.push(Replied { stance, text, became, author, time });
        if letter.status() == before
            && (stance != Stance::PicksUp || text.is_none())
            && became.is_none()
        {
            return Err(Refusal::NoChange(format!("letter {} is {before}", letter.id.short())));
        }
        // The last place is kept for closing it.
        Refusal::limit(
            "replies",
            letter.replies.len() + usize::from(stance != Stance::Closes),
            Letter::MAX_REPLIES,
        )?;
        state.put_letter(&letter);
        Ok(())
    }
}
