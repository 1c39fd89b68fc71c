use jiff::Timestamp;
use serde::Serialize;
use tenet_record::{Digest, EventId};
use tenet_state::{Act, Author, Decision, Outcome, ReviewId, State, Step};

use crate::output::{counted, minute};
use crate::record::{Record, Texts};
use crate::views::AuthorView;
use crate::{Access, Context, Error, Operation, Page, Render, Style, ids};

/// Show the history of the record or of one thing in it, newest first
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet log\n  tenet log 8c1d\n  tenet log --refused")]
pub struct Log {
    /// The id of an entry, a review, a person or an event, or a unique start of it
    pub id: Option<String>,
    /// Only events that the rules refused
    #[arg(long)]
    pub refused: bool,
    /// The most events to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    pub limit: usize,
}

#[derive(Debug, Serialize)]
pub struct History {
    pub events: Vec<EventView>,
    /// How many older ones the limit left out.
    pub older: usize,
}

/// The fields of the envelope are null for a malformed event.
#[derive(Debug, Serialize)]
pub struct EventView {
    pub id: EventId,
    pub kind: Option<String>,
    pub entity: Option<Digest>,
    pub author: Option<AuthorView>,
    pub time: Option<Timestamp>,
    pub status: EventStatus,
    /// What it did, or why it did nothing.
    pub summary: String,
    /// The entry's text, the reason or the comment that came with it.
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EventStatus {
    Accepted,
    Carried,
    Refused,
}

impl Operation for Log {
    type Answer = History;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<History, Error> {
        let record = Record::read(context)?;
        let state = record.state();
        let mut steps: Vec<_> = record.fold.history().iter().rev().collect();
        if let Some(typed) = &self.id {
            let id = ids::complete(typed, steps.iter().flat_map(|step| subjects(state, step)))?;
            let hint = "`tenet log` shows the ids of recent events.";
            let id =
                id.ok_or_else(|| ids::unknown("entry, review, person or event", typed, hint))?;
            steps.retain(|step| subjects(state, step).any(|subject| subject == id));
        }
        steps.retain(|step| !self.refused || matches!(step.outcome, Outcome::Refused(_)));
        let older = steps.len().saturating_sub(self.limit);
        steps.truncate(self.limit);
        let texts = record.texts(steps.iter().filter_map(|step| words(step)))?;
        let events = steps.iter().map(|step| EventView::new(state, step, &texts)).collect();
        Ok(History { events, older })
    }
}

/// The ids in whose history a step belongs.
fn subjects(state: &State, step: &Step) -> impl Iterator<Item = Digest> + use<> {
    let entity = step.event.as_ref().and_then(|event| event.entity);
    let entry = entity.and_then(|id| state.review(ReviewId(id))).map(|review| review.entry.0);
    let person = author(step).map(|author| author.person.0);
    [Some(step.id.0), entity, entry, person].into_iter().flatten()
}

/// Who acted, or for an event that did not count, who it says did.
fn author(step: &Step) -> Option<Author> {
    if let Outcome::Accepted(author, _) = &step.outcome {
        return Some(author.clone());
    }
    let actor = &step.event.as_ref()?.actor;
    Some(Author { person: actor.person?, agent: actor.agent.clone() })
}

fn words(step: &Step) -> Option<Digest> {
    match &step.outcome {
        Outcome::Accepted(_, Act::Proposal(proposal)) => Some(proposal.text),
        Outcome::Accepted(_, Act::Retirement(retirement)) => retirement.because,
        Outcome::Accepted(_, Act::Verdict(verdict)) => verdict.comment,
        _ => None,
    }
}

fn summary(act: &Act, entity: &str) -> String {
    match act {
        Act::Created(_) => "started the record, and took the board".to_owned(),
        Act::Joined(_) => format!("joined as person {entity}"),
        Act::Proposal(it) => format!("proposed entry {entity}, a {} at {}", it.kind, it.scope),
        Act::Retirement(_) => format!("proposed to retire entry {entity}"),
        Act::Verdict(it) => match it.decision {
            Decision::Approve => format!("approved review {entity} ({})", it.known),
            Decision::Reject => format!("rejected review {entity} ({})", it.known),
        },
    }
}

impl EventView {
    fn new(state: &State, step: &Step, texts: &Texts) -> Self {
        let event = step.event.as_ref();
        let (kind, entity) = (event.map(|it| it.kind.clone()), event.and_then(|it| it.entity));
        let name = kind.as_deref().unwrap_or("this line");
        let (status, summary) = match &step.outcome {
            Outcome::Accepted(_, act) => (
                EventStatus::Accepted,
                summary(act, &entity.map(|id| id.short()).unwrap_or_default()),
            ),
            Outcome::Carried => {
                (EventStatus::Carried, format!("{name} is not known to this build"))
            }
            Outcome::Refused(why) => (EventStatus::Refused, format!("{name} is refused: {why}")),
        };
        Self {
            id: step.id,
            kind,
            entity,
            author: author(step).map(|author| AuthorView::new(state, &author)),
            time: event.map(|event| event.time),
            status,
            summary,
            text: words(step).map(|digest| texts.get_or_say_so(digest)),
        }
    }
}

impl Render for History {
    fn render(&self, page: &mut Page) {
        for event in &self.events {
            let author = event.author.as_ref().map(AuthorView::to_string);
            let heading = [Some(event.id.short()), event.time.map(minute), author];
            page.styled(Style::Label, heading.into_iter().flatten().collect::<Vec<_>>().join("  "));
            let style =
                if event.status == EventStatus::Refused { Style::Error } else { Style::Plain };
            page.styled(style, format!("  {}", event.summary));
            event.text.iter().for_each(|text| page.quote(text));
        }
        if self.older > 0 {
            page.gap();
            let older = counted(self.older, "older event");
            page.styled(Style::Aside, format!("{older} left out. Raise `--limit` for more."));
        } else if self.events.is_empty() {
            page.line("No such event.");
        }
    }
}
