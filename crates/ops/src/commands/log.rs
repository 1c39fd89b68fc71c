use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;

use crate::output::counted;
use crate::views::EventView;
use crate::{Access, Context, Error, Operation, Page, Render, Style, ids, record};

/// Show the history of the record or of one thing in it, newest first
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet log\n  tenet log 8c1d\n  tenet log --refused")]
pub struct Log {
    /// The id of an entry, a review, a receipt, a person or an event, or a unique start of it
    pub id: Option<String>,
    /// Only events that the rules refused
    #[arg(long)]
    pub refused: bool,
    /// The most events to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    pub limit: usize,
    /// Only events from before this one, for the next page
    #[arg(long, value_name = "EVENT")]
    pub before: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct History {
    pub events: Vec<EventView>,
    /// How many older ones the limit left out.
    pub older: usize,
}

impl Operation for Log {
    type Answer = History;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<History, Error> {
        record::read_any(context, |view| {
            let places = self.places(view)?;
            let newest = places.iter().rev().take(self.limit);
            let steps: Vec<_> = newest.filter_map(|place| view.state().step(*place)).collect();
            let older = places.len().saturating_sub(self.limit);
            Ok(History { events: EventView::all(view, &steps)?, older })
        })
    }
}

impl Log {
    fn places(&self, view: &View) -> Result<Vec<usize>, Error> {
        let state = view.state();
        let mut places = match &self.id {
            None => (0..state.events()).collect(),
            Some(typed) => {
                let id = ids::look_up(typed, |start| state.subjects(start))?;
                let hint = "`tenet log` shows the ids of recent events.";
                let noun = "entry, review, person or event";
                state.places_about(id.ok_or_else(|| ids::unknown(noun, typed, hint))?)
            }
        };
        if let Some(typed) = &self.before {
            let id = ids::look_up(typed, |start| state.subjects(start))?;
            let is_it =
                |place: &usize| state.step(*place).is_some_and(|step| Some(step.id.0) == id);
            let end = id.and_then(|id| state.places_about(id).into_iter().find(is_it));
            let end =
                end.ok_or_else(|| ids::unknown("event", typed, "`tenet log` shows their ids."))?;
            places.retain(|place| *place < end);
        }
        if self.refused {
            let refused = view.refused_places();
            places.retain(|place| refused.binary_search(place).is_ok());
        }
        Ok(places)
    }
}

impl Render for History {
    fn render(&self, page: &mut Page) {
        self.events.iter().for_each(|event| event.render(page));
        if self.older > 0 {
            page.gap();
            let older = counted(self.older, "older event");
            page.styled(Style::Aside, format!("{older} left out. Raise `--limit` for more."));
        } else if self.events.is_empty() {
            page.line("No such event.");
        }
    }
}
