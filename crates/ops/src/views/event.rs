use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, EventId, KeyId};
use tenet_replica::View;
use tenet_state::{About, Act, Envelope, Fate, Outcome, Remark, State, Step, TaskId};

use super::AuthorView;
use crate::output::minute;
use crate::record::Texts;
use crate::{Error, Page, Render, Style};

/// The fields of the envelope are null for a malformed event.
#[derive(Debug, Serialize, JsonSchema)]
pub struct EventView {
    pub id: EventId,
    pub kind: Option<String>,
    pub entity: Option<Digest>,
    pub author: Option<AuthorView>,
    #[schemars(with = "Option<String>")]
    pub time: Option<Timestamp>,
    pub status: EventStatus,
    /// Whether the remote is not known to have it yet.
    pub local: bool,
    /// The keys that signed it, whether or not they are enrolled.
    pub keys: Vec<KeyId>,
    /// What it did, or why it did nothing.
    pub summary: String,
    /// The entry's text, the reason or the comment that came with it.
    pub text: Option<String>,
    /// The digests of the receipts that came with it.
    pub receipts: Vec<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EventStatus {
    Accepted,
    Carried,
    Refused,
    Undecided,
}

impl From<&Outcome> for EventStatus {
    fn from(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Accepted(_) => Self::Accepted,
            Outcome::Carried => Self::Carried,
            Outcome::Refused(_) => Self::Refused,
            Outcome::Undecided => Self::Undecided,
        }
    }
}

impl EventView {
    pub(crate) fn all(view: &View, steps: &[Step]) -> Result<Vec<Self>, Error> {
        let (digests, shared) =
            (steps.iter().filter_map(|step| words(view.state(), step)), view.shared());
        let texts = Texts::read(view, digests)?;
        let one = |step: &Step| {
            let event = Self::new(view.state(), step, step.place >= shared.events, &texts);
            if !view.cannot_judge(step) {
                return event;
            }
            let kind = event.kind.as_deref().unwrap_or_default();
            let summary = format!("{kind} cannot be judged without the ledger");
            Self { status: EventStatus::Undecided, summary, ..event }
        };
        Ok(steps.iter().map(one).collect())
    }

    fn new(state: &State, step: &Step, local: bool, texts: &Texts) -> Self {
        let envelope = step.envelope.as_ref();
        let (kind, entity) =
            (envelope.map(|it| it.kind.clone()), envelope.and_then(|it| it.entity));
        let name = kind.as_deref().unwrap_or("this line");
        let summary = match &step.outcome {
            Outcome::Accepted(act) => super::summary::of(state, act, entity),
            Outcome::Carried => format!("{name} is not known to this build"),
            Outcome::Refused(why) => format!("{name} is refused: {why}"),
            Outcome::Undecided => format!("{name} waits for a newer Tenet, or for a dismissal"),
        };
        Self {
            id: step.id,
            kind,
            entity,
            author: envelope.and_then(|it| Some(AuthorView::new(state, it.author.as_ref()?))),
            time: envelope.map(|it| it.time),
            status: (&step.outcome).into(),
            local,
            keys: step.keys.clone(),
            summary,
            text: words(state, step).map(|digest| texts.get_or_say_so(digest)),
            receipts: receipts(step),
        }
    }

    /// In one line.
    pub(crate) fn headline(&self) -> String {
        let author = self.author.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
        format!("{}  {author}{}", self.id.short(), self.summary)
    }
}

fn receipts(step: &Step) -> Vec<Digest> {
    match (&step.outcome, step.envelope.as_ref().and_then(|envelope| envelope.entity)) {
        (Outcome::Accepted(act), Some(entity)) => act.receipts(entity),
        _ => step.envelope.iter().flat_map(|envelope| envelope.unused.clone()).collect(),
    }
}

/// What a person wrote. Other bodies can be long, and need not be text.
fn words(state: &State, step: &Step) -> Option<Digest> {
    let Envelope { kind, entity, .. } = step.envelope.as_ref()?;
    let (entity, task) = (*entity, entity.and_then(|id| state.task(TaskId(id)).ok()));
    match &step.outcome {
        _ if task.is_some_and(|task| task.admission.data.is_protected()) => return None,
        Outcome::Accepted(Act::Revision(revision)) => return revision.because,
        Outcome::Accepted(Act::Submission(submission)) => return submission.because,
        Outcome::Accepted(Act::Motions(motions)) => return motions.because,
        Outcome::Accepted(Act::Members(_) | Act::Briefed(_) | Act::Refresh(_) | Act::Call(_))
        | Outcome::Accepted(Act::Advance(_) | Act::Roster(_) | Act::Reaction(_)) => {
            return None;
        }
        Outcome::Accepted(Act::Occurrence(it)) if !matches!(it.fate, Fate::Refused { .. }) => {
            return None;
        }
        Outcome::Accepted(Act::Remark(Remark {
            about: About::Gate { .. } | About::Output {},
            ..
        })) => return None,
        Outcome::Refused(_) if kind.starts_with("change.") || kind == "model.called" => {
            return None;
        }
        _ => {}
    }
    receipts(step).first().copied().filter(|first| Some(*first) != entity)
}

impl Render for EventView {
    fn render(&self, page: &mut Page) {
        let author = self.author.as_ref().map(AuthorView::to_string);
        let local = self.local.then(|| "(local)".to_owned());
        let heading = [Some(self.id.short()), self.time.map(minute), author, local];
        page.styled(Style::Label, heading.into_iter().flatten().collect::<Vec<_>>().join("  "));
        let style = if self.status == EventStatus::Refused { Style::Error } else { Style::Plain };
        page.styled(style, format!("  {}", self.summary));
        self.text.iter().for_each(|text| page.quote(text));
    }
}
