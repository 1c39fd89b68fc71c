use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::signature::{self, Signature};
use crate::{
    BadSignature, Digest, Event, EventId, FORMAT, RecordError, Run, Signed, canonical, exactly,
};

/// The most that a line may hold, with whatever sits beside its event.
pub const MAX_EVENT_BYTES: usize = 256 * 1024;
/// What a row of an abandoned ledger is wrapped in, up to a last `}`.
const RETURNED: &[u8] = b"{\"row\":";

/// One line of `events.jsonl`, byte for byte: `{"event":{…}}`.
///
/// The id covers only the value of `event`, so signatures can sit beside it without changing it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line(Vec<u8>);

#[derive(Serialize, Deserialize)]
struct Wrapper<E> {
    event: E,
}

#[derive(Serialize, Deserialize)]
struct Beside {
    signatures: Option<Vec<Signature>>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it is malformed: {0}")]
    Malformed(String),
    #[error("it has format {0}, and this build reads format {FORMAT}")]
    NewerFormat(u64),
}

impl Line {
    pub fn encode(event: &Event<impl Serialize>) -> Result<Self, RecordError> {
        let bytes = canonical(&Wrapper { event })?;
        RecordError::check_size("an event", bytes.len(), MAX_EVENT_BYTES)?;
        Ok(Self(bytes))
    }

    /// The lines of a batch, whoever wrote it. Nothing is judged until [`Line::decode`].
    pub fn split(batch: &[u8]) -> impl Iterator<Item = Self> {
        let lines = batch.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        lines.map(|line| Self(line.to_vec()))
    }

    pub fn of(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    /// The form in which the chain keeps a row of a ledger that was abandoned.
    pub fn returned(&self) -> Self {
        Self([RETURNED, &self.0, b"}"].concat())
    }

    /// The row that it holds, if it has that form.
    pub fn row(&self) -> Option<Self> {
        Some(Self(self.0.strip_prefix(RETURNED)?.strip_suffix(b"}")?.to_vec()))
    }

    /// For a row of a ledger, the lines of the chain that it comes after.
    pub fn after(&self) -> Option<Run> {
        #[derive(Deserialize)]
        struct Place {
            across: usize,
            base: Digest,
        }

        let Place { across, base } = serde_json::from_slice::<Wrapper<_>>(&self.0).ok()?.event;
        Some(Run { count: across, hash: base })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// A line with no event in it is known by the digest of all its bytes.
    pub fn id(&self) -> EventId {
        EventId(Digest::of(self.event().map_or(&self.0[..], str::as_bytes)))
    }

    pub fn decode(&self) -> Result<Event, Unreadable> {
        self.check(self.event()?)
    }

    /// The keys that signed the event, whosever they are.
    pub fn signers(&self) -> Result<Vec<Signed>, BadSignature> {
        let beside = exactly::<Beside>(self.object().map_err(BadSignature::new)?);
        let signatures = beside.map_err(BadSignature::new)?.signatures;
        signatures.map_or(Ok(Vec::new()), |signatures| signature::verify(self.id(), &signatures))
    }

    pub(crate) fn with_signatures(&self, signatures: &[Signature]) -> Result<Self, RecordError> {
        let signatures = canonical(&signatures)?;
        let open = self.0.strip_suffix(b"}").unwrap_or(&self.0);
        let bytes = [open, b",\"signatures\":", &signatures, b"}"].concat();
        RecordError::check_size("an event", bytes.len(), MAX_EVENT_BYTES)?;
        Ok(Self(bytes))
    }

    /// The JSON of its event, as it is spelled there.
    pub fn event(&self) -> Result<&str, Unreadable> {
        let wrapper = serde_json::from_str::<Wrapper<&RawValue>>(self.object()?);
        Ok(wrapper.map_err(malformed)?.event.get())
    }

    fn object(&self) -> Result<&str, Unreadable> {
        str::from_utf8(&self.0).map_err(malformed).and_then(object)
    }

    fn check(&self, event: &str) -> Result<Event, Unreadable> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }

        // Before all else, since a later format may change any other rule.
        let Version { format } = serde_json::from_str(object(event)?).map_err(malformed)?;
        if format > FORMAT.into() {
            return Err(Unreadable::NewerFormat(format));
        }
        if format == 0 {
            return Err(malformed("there is no format 0"));
        }
        RecordError::check_size("it", self.0.len(), MAX_EVENT_BYTES).map_err(malformed)?;
        // Otherwise one event could have many ids, or a repeated key two readings.
        let value: serde_json::Value = serde_json::from_str(event).map_err(malformed)?;
        if canonical(&value).map_err(malformed)? != event.as_bytes() {
            return Err(malformed("it is not canonical JSON"));
        }
        exactly(event).map_err(malformed)
    }
}

fn object(json: &str) -> Result<&str, Unreadable> {
    let is_object = json.trim_ascii_start().starts_with('{');
    if is_object { Ok(json) } else { Err(malformed("it is not a JSON object")) }
}

fn malformed(why: impl ToString) -> Unreadable {
    Unreadable::Malformed(why.to_string())
}

impl Unreadable {
    pub fn cause(&self) -> String {
        match self {
            Self::Malformed(why) => why.clone(),
            newer @ Self::NewerFormat(_) => newer.to_string(),
        }
    }
}
