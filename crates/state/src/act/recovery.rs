use serde::{Deserialize, Serialize};
use tenet_record::{KeyId, Signed};

use super::Occasion;
use crate::{KeyUse, Refusal, State};

/// Replaces all of a person's signing keys by one, on the word of their recovery key. It takes no
/// review, since the key that was lost may be the only one that could give a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recovery {
    pub key: KeyId,
}

impl Recovery {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (person, mut org) = (occasion.author.person, state.org().clone());
        if occasion.entity != person.0 {
            return Err(Refusal::WrongEntity);
        }
        let recovers = |signed: &Signed| {
            !signed.is_untouched && org.key_use(person, &signed.key) == Some(KeyUse::Recovery)
        };
        if !occasion.signers.iter().any(recovers) {
            return Err(Refusal::NeedsRecoveryKey);
        }
        if occasion.signers.iter().all(|signed| signed.key != self.key) {
            return Err(Refusal::KeyUnproven(self.key.clone()));
        }
        for key in org.keys.values_mut().filter(|key| key.person == person) {
            key.is_revoked |= key.used_by != KeyUse::Recovery;
        }
        org.enrol(&self.key, person, KeyUse::Person)?;
        state.put_org(org);
        Ok(())
    }
}
