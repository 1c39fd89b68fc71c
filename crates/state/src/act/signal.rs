use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{Raised, ReadingName, Refusal, Scope, Signal, SignalKind, State};

/// Counts a concern or a pressure against its source. It binds nobody.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Raising {
    pub kind: SignalKind,
    pub source: Scope,
    /// The receipt of what was said.
    pub text: Digest,
    pub severity: u8,
    /// The reading that said it, if an application did.
    pub reading: Option<ReadingName>,
}

impl Raising {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let Self { kind, ref source, text, severity, ref reading } = *self;
        if occasion.entity != Signal::id(kind, source) {
            return Err(Refusal::WrongEntity);
        }
        source.validate()?;
        if !Signal::SEVERITIES.contains(&severity) {
            return Err(Refusal::Malformed("a severity is from 1 to 5".to_owned()));
        }
        let is_open = match (kind, source.parent()) {
            (SignalKind::Pressure, _) => false,
            (SignalKind::Concern, None) => return Err(Refusal::NoParent(source.clone())),
            // What has been put to the team already, whatever the answer, is only counted.
            (SignalKind::Concern, Some(parent)) => state.entry_at(text, &parent).is_none(),
        };
        reading.iter().try_for_each(|reading| state.count(reading, source))?;
        let application = reading.as_ref().map(|it| it.application.clone());
        let (author, time) = (occasion.author.clone(), occasion.time);
        let last = Raised { text, severity, author, application, time };
        let (count, worst, mut open, proposal) = state
            .signal(kind, source)
            .map(|it| (it.count, it.severity, it.open, it.proposal))
            .unwrap_or_default();
        open.extend(is_open.then(|| last.clone()));
        open.drain(..open.len().saturating_sub(Signal::MAX_OPEN));
        let (source, count, severity) = (source.clone(), count + 1, severity.max(worst));
        state.put_signal(&Signal { kind, source, count, severity, last, open, proposal });
        Ok(())
    }
}
