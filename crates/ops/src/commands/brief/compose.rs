//! One brief, from its task to its packed content.

use std::panic::resume_unwind;

use tenet_graph::Index;
use tenet_record::Digest;
use tenet_replica::View;
use tenet_search::{Query, Ranker};
use tenet_state::{Place, Scope};

use super::code::{self, Choice, Wish};
use super::knowledge::{Gathering, Knowledge};
use super::pack::Material;
use super::{Brief, Briefing, CodeItem, followup};
use crate::aids::Aids;
use crate::bounds::Bounds;
use crate::catalogue::Catalogue;
use crate::commands::find::search;
use crate::commands::presence;
use crate::freshness::Tree;
use crate::local::briefs::{Given, Handed};
use crate::local::usage::Usage;
use crate::scopes::place;
use crate::{Context, Error, Render, Size, Spot, text};

/// What is kept of a task, to list feedback by.
const TASK_CHARS: usize = 100;
/// Of its best pieces of code, so many count as where the caller is, and so many as near to others.
const OWN_ITEMS: usize = 2;
const NEAR_ITEMS: usize = 5;
const MAX_OTHERS: usize = 3;

pub(super) const NO_RECORD: &str = "This clone has no record, so no team knowledge is included. \
    If the team has one, `tenet sync` gets it.";

/// What the reader of a brief has already.
#[derive(Clone, Copy)]
pub(super) enum Before<'a> {
    /// A brief that this one goes on from, to the next best.
    Brief(&'a Given),
    /// All that hooks have given a session. Only the best is wanted, less that.
    Hooks(&'a Handed),
}

pub(super) fn open_record<'a>(context: &'a Context) -> Result<(View<'a>, Catalogue), Error> {
    let mut view = context.replica()?.view()?;
    let catalogue = view.ask(|view| Catalogue::read(context, view))?;
    Ok((view, catalogue))
}

impl Brief {
    pub(super) fn compose(
        &self,
        context: &Context,
        task: &str,
        room: Size,
        before: Option<Before>,
    ) -> Result<(Briefing, Given), Error> {
        let (handed, goes_on) = match before {
            None => (&Handed::default(), false),
            Some(Before::Brief(earlier)) => (&earlier.handed, true),
            Some(Before::Hooks(handed)) => (handed, false),
        };
        std::thread::scope(|threads| {
            // Git reads the record while the index comes up to date and ranks.
            let mut reading = Some(threads.spawn(|| open_record(context)));
            let mut record = None;
            let gather = |index: &Index, aids: &Aids| {
                let query = Query::read(index, task);
                let wish =
                    &Wish { task, query: &query, room, handed, goes_on, explain: self.explain };
                let bounds = match self.scopes.is_empty() {
                    true => Bounds::new(context, index, &self.at)?,
                    false => Bounds::of(index, self.scopes.clone()),
                };
                let (found, gaps) = search(index, aids, &query, &bounds, wish.hits(), false);
                let know = |code: &Choice| {
                    if let Some(reading) = reading.take() {
                        record = Some(reading.join().unwrap_or_else(|panic| resume_unwind(panic)));
                    }
                    let record = record.as_mut().expect("it was just read").as_mut();
                    let record = record.map_err(|error| error.clone())?;
                    let places = bounds.scopes.into_iter().map(place).chain(code.places.clone());
                    let places = Vec::from_iter(places);
                    let knowledge =
                        self.knowledge(context, (index, aids), record, &places, wish)?;
                    Ok::<_, Error>((knowledge, record.0.exists()))
                };
                let (code, (neighbours, tests), knowledge) =
                    code::choose(index, &found, wish, know);
                let judged = code.hits.iter().map(|hit| Spot::of(index, hit.place));
                let judged = judged.map(|it| (it.path, it.symbol)).collect();
                let ((knowledge, has_record), advice, task_digest) =
                    (knowledge?, found.advice, Digest::of(task));
                let mut material =
                    Material { advice, task_digest, code, knowledge, neighbours, tests, gaps };
                followup::keep_new(&mut material, handed);
                match before {
                    Some(Before::Brief(earlier)) => followup::mention(&mut material, earlier),
                    _ if has_record || !crate::local::teamless::may_have_team(context) => {}
                    None => material.gaps.push(NO_RECORD.to_owned()),
                    Some(Before::Hooks(_)) => material.knowledge.gaps.push(NO_RECORD.to_owned()),
                }
                Ok((material, found.gist, found.is_own_choice.then_some(found.confidence), judged))
            };
            let (material, gist, confidence, judged) =
                Aids::with_index(context, task, self.shared, gather)?;
            // The snapshot is closed while the brief is packed.
            threads.spawn(move || drop(record));
            let mut briefing = material.pack(room)?;
            if !self.shared {
                briefing = meet_others(context, task, (&material, briefing), room)?;
            }
            let given = Given {
                digest: briefing.digest,
                task: text::headline(task, TASK_CHARS),
                ranker: Ranker::current(),
                confidence,
                gist,
                code: judged,
                handed: followup::handed(&briefing.content, handed.clone()),
            };
            Ok((briefing, given))
        })
    }

    fn knowledge(
        &self,
        context: &Context,
        (index, aids): (&Index, &Aids),
        (view, catalogue): &mut (View, Catalogue),
        places: &[Place],
        wish: &Wish,
    ) -> Result<Knowledge, Error> {
        Tree::open(context, index, aids.history.as_ref(), |tree| {
            let gathering =
                Gathering { context, tree, places, wish, aids: Some(aids), is_narrow: false };
            let mut knowledge = view.ask(|view| gathering.ratified(view, catalogue))?;
            knowledge.gaps.extend(view.ask(|view| {
                Ok::<_, Error>(crate::commands::inbox::waiting_at(view.state(), places))
            })?);
            if !self.shared {
                gathering.add_private(&mut knowledge);
            }
            Ok(knowledge)
        })
    }
}

/// Warns of others who are on the best of its code, and lets them know of the caller.
fn meet_others(
    context: &Context,
    task: &str,
    (material, mut briefing): (&Material, Briefing),
    room: Size,
) -> Result<Briefing, Error> {
    let code =
        briefing.content.code.iter().take(NEAR_ITEMS).map(|CodeItem { path, symbol, .. }| {
            match symbol.clone() {
                Some(name) => Scope::Symbol { path: path.clone(), name },
                None => Scope::File { path: path.clone() },
            }
        });
    let code = Vec::from_iter(code);
    let mut others = context.neighbours(&code);
    others.truncate(MAX_OTHERS);
    while !Briefing::warning(&others).size().fits(room.percent(50)) && others.pop().is_some() {}
    let left = room.less(Briefing::warning(&others).size());
    if !others.is_empty() && !briefing.page().size().fits(left) {
        briefing = material.pack(left)?;
    }
    if !code.is_empty() {
        context.note_reading(
            Some(text::headline(task, presence::DOING_CHARS)),
            code.into_iter().take(OWN_ITEMS).collect(),
        );
    }
    Ok(Briefing { others, ..briefing })
}

impl Briefing {
    /// Counts its entries as used, and keeps what `learn` and `--after` need.
    pub(super) fn note_as_given(&self, context: &Context, given: Option<&Given>) {
        Usage::count(context, self.content.knowledge.iter().map(|known| known.entry.id));
        if let Some(Err(error)) = given.map(|given| given.save(context)) {
            context.host.warn(&format!("`learn` and `--after` will not know this brief: {error}"));
        }
    }
}
