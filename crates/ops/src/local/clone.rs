//! What a clone must remember of itself, so that two clones never both win.

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Kept;
use crate::{Context, Error};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ThisClone {
    /// Names it in a reservation, a deploy and a leader's lease.
    id: Option<Digest>,
    /// Whether it has begun a push of its record, which may have arrived though it seemed to fail.
    pub(crate) has_offered: bool,
}

impl Kept for ThisClone {
    const NAME: &'static str = "clone.json";
}

impl ThisClone {
    /// Absent until something has needed one.
    pub(crate) fn known_id(context: &Context) -> Result<Option<Digest>, Error> {
        Ok(Self::read(context)?.id)
    }

    pub(crate) fn id(context: &Context) -> Result<Digest, Error> {
        if let Some(id) = Self::known_id(context)? {
            return Ok(id);
        }
        Self::replace(context, || {
            let kept = Self::read(context)?;
            let id = kept.id.map_or_else(Digest::random, Ok)?;
            Ok((Self { id: Some(id), ..kept }, id))
        })
    }

    pub(crate) fn note_offer(context: &Context) -> Result<(), Error> {
        if Self::read(context)?.has_offered {
            return Ok(());
        }
        Self::replace(context, || Ok((Self { has_offered: true, ..Self::read(context)? }, ())))
    }
}
