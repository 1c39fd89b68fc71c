//! A trail, held against the code as it is now.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_analysis::leads::{self, Lens};
use tenet_graph::Index;
use tenet_graph::history::History;
use tenet_state::Scope;

use super::{find, history_for, lens_name, text_of};
use crate::freshness::Freshness;
use crate::local::trails::{MAX_LEADS, Stop, Trail};
use crate::output::{counted, minute, some};
use crate::scopes::scope_of;
use crate::{Context, Error, Page, Render, Style};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Walked {
    /// The number of the stop that it stands at. Zero for an empty trail.
    pub here: usize,
    pub stops: Vec<StopView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StopView {
    pub number: usize,
    /// The number of the one before it.
    pub from: Option<usize>,
    pub scope: String,
    /// Null once it is gone.
    pub line: Option<u32>,
    pub lens: Lens,
    pub note: Option<String>,
    pub agent: Option<String>,
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// How its text stands to what it was at the stop.
    pub freshness: Freshness,
    pub moved_to: Option<String>,
    /// The next steps that it has gained and lost since.
    pub gained: Vec<String>,
    pub lost: Vec<String>,
}

impl Walked {
    pub(super) fn of(context: &Context, trail: &Trail) -> Result<Self, Error> {
        let history = history_for(context, trail.stops.iter().map(|it| it.lens))?;
        let stops = context.with_index(|index| {
            Ok((1..)
                .zip(&trail.stops)
                .map(|(number, it)| StopView::of(index, &history, number, it))
                .collect())
        })?;
        Ok(Self { here: (trail.here + 1).min(trail.stops.len()), stops })
    }
}

impl StopView {
    fn of(index: &Index, history: &History, number: usize, stop: &Stop) -> Self {
        let Stop { scope, lens, note, from, agent, time, text, leads } = stop.clone();
        let elsewhere = || {
            let Scope::Symbol { name, .. } = &scope else { return None };
            index
                .symbols_named(name)
                .into_iter()
                .map(Into::into)
                .find(|&it| text_of(index, it) == text)
        };
        let (there, moved) =
            find(index, &scope).map_or_else(|| (None, elsewhere()), |it| (Some(it), None));
        let freshness = match (there, moved) {
            (Some(place), _) if text_of(index, place) == text => Freshness::Fresh,
            (Some(_), _) => Freshness::Changed,
            (_, Some(_)) => Freshness::Moved,
            _ => Freshness::Gone,
        };
        let then = BTreeSet::from_iter(leads.iter().cloned());
        let now = there.or(moved).map(|it| {
            leads::of(index, history, it, lens)
                .0
                .iter()
                .map(|it| scope_of(index, it.place))
                .collect()
        });
        let now: BTreeSet<_> = now.unwrap_or_else(|| then.clone());
        Self {
            number,
            from: from.map(|it| it + 1),
            scope: scope.to_string(),
            line: there.or(moved).map(|it| crate::Spot::of(index, it).line),
            moved_to: moved.map(|it| scope_of(index, it).to_string()),
            // Of a list that was cut, nobody can say what is new.
            gained: now
                .difference(&then)
                .filter(|_| leads.len() < MAX_LEADS)
                .map(Scope::to_string)
                .collect(),
            lost: then.difference(&now).map(Scope::to_string).collect(),
            lens,
            note,
            agent,
            time,
            freshness,
        }
    }

    fn has_changed(&self) -> bool {
        self.freshness != Freshness::Fresh || !self.gained.is_empty() || !self.lost.is_empty()
    }
}

impl Render for Walked {
    fn render(&self, page: &mut Page) {
        for stop in &self.stops {
            let mark = if stop.number == self.here { '>' } else { ' ' };
            let branch = stop
                .from
                .filter(|it| it + 1 != stop.number)
                .map(|it| format!(", from stop {it}"))
                .unwrap_or_default();
            page.styled(
                Style::Label,
                format!(
                    "{mark}{:>3}  {}, by its {}{branch}{}",
                    stop.number,
                    stop.scope,
                    lens_name(stop.lens),
                    stop.freshness.remark()
                ),
            );
            stop.note.iter().for_each(|note| page.quote(note));
            let lists = [
                ("is now at", &Vec::from_iter(stop.moved_to.clone())),
                ("now also leads to", &stop.gained),
                ("no longer leads to", &stop.lost),
            ];
            lists
                .iter()
                .filter(|it| !it.1.is_empty())
                .for_each(|(words, all)| page.line(format!("      {words} {}", some(*all, 4))));
        }
        let Some(last) = self.stops.iter().max_by_key(|it| it.time) else {
            return page.line("You are on no trail. `tenet explore SYMBOL` starts one.");
        };
        let by = last.agent.as_ref().map(|it| format!(", by agent {it}")).unwrap_or_default();
        let changed = match self.stops.iter().filter(|it| it.has_changed()).count() {
            0 => "Nothing on it has changed since".to_owned(),
            count => format!("{} changed since", counted(count, "stop")),
        };
        page.gaps(&[format!("Last walked {}{by}. {changed}.", minute(last.time))]);
    }
}
