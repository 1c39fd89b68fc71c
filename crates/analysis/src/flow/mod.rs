//! What runs from an entry point, and which state two strands of it can touch at once.
//!
//! A strand is a thread, a goroutine or a task. The function that starts one goes on beside it until
//! it waits, and that is a strand too.

mod calls;
mod events;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::words::words;
use tenet_graph::{Confidence, Edge, EdgeKind, FileId, Place};

use self::calls::STARTERS;
pub use self::events::State;
use self::events::{Deed, Event, Object};
use crate::Network;
use crate::program::Programs;
use crate::symbols::{kind_of, parent};

/// A strand is followed so many calls deep.
pub const MAX_CALLS: usize = 6;

pub struct Run {
    /// From the caller, to what runs.
    pub edge: Edge,
    pub depth: usize,
}

/// What the entries surely or possibly run, the sure and near first.
pub fn runs(network: &Network, entries: &[Place]) -> Vec<Run> {
    let (index, mut seen, mut runs) =
        (network.index, FxHashSet::from_iter(entries.iter().copied()), Vec::new());
    let (mut pending, mut doubtful) =
        (VecDeque::from_iter(entries.iter().map(|&it| (it, 0))), Vec::new());
    while let Some((place, depth)) = pending.pop_front() {
        // A function that is named and not called is handed to something that will call it.
        let is_run = |it: &&Edge| {
            it.kind == EdgeKind::Call
                || (it.kind == EdgeKind::Reference
                    && kind_of(index, it.to).is_some_and(|kind| kind.is_function()))
        };
        for edge in network.leaving(place).iter().filter(is_run) {
            for (to, confidence) in network
                .runs(edge)
                .into_iter()
                .filter(|it| kind_of(index, it.0).is_some_and(|kind| kind.is_function()))
            {
                let run = Run { edge: Edge { to, confidence, ..*edge }, depth: depth + 1 };
                if confidence == Confidence::Possible {
                    doubtful.push(run);
                } else if seen.insert(to) {
                    pending.push_back((to, depth + 1));
                    runs.push(run);
                }
            }
        }
    }
    runs.extend(doubtful.into_iter().filter(|it| seen.insert(it.edge.to)));
    runs
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beginning {
    Entry,
    Started,
    /// It started another, and goes on.
    GoesOn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strand {
    pub place: Place,
    pub line: u32,
    pub beginning: Beginning,
    /// Whether it can run beside itself.
    pub is_many: bool,
    /// One line can start several.
    number: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub strand: Strand,
    pub place: Place,
    pub line: u32,
    pub is_write: bool,
    pub is_locked: bool,
}

pub struct Meeting {
    pub state: State,
    /// A write, and what can happen at the same time.
    pub accesses: [Access; 2],
}

pub struct Meetings {
    /// One for each state, those that lack a lock first.
    pub meetings: Vec<Meeting>,
    pub strands: Vec<Strand>,
    pub partly_read: Vec<FileId>,
}

/// A function, whether a lock is held, whether its object is shared, and a bit for each shared parameter.
type Visit = (Place, bool, bool, u64);
type Touches = Vec<(State, Access)>;

struct Follower<'a> {
    programs: Programs<'a>,
    events: FxHashMap<Place, Arc<Vec<Event>>>,
}

/// `places` are searched for what they start. `rivals` run beside each other, and with `is_many`
/// each beside itself. With `is_one_program`, what one function leaves running meets what another does.
pub fn meetings(
    network: &Network,
    places: &[Place],
    rivals: &[Place],
    is_many: bool,
    is_one_program: bool,
) -> Meetings {
    let index = network.index;
    let mut files = Vec::from_iter(places.iter().map(|it| it.file));
    files.sort();
    files.dedup();
    let may_start =
        |file: &&FileId| words(&index.source(**file)).any(|it| STARTERS.contains(&it.1));
    let files: FxHashSet<_> = files.par_iter().filter(may_start).collect();
    let mut follower = Follower { programs: Programs::new(network), events: FxHashMap::default() };
    let is_outermost = |it: &Place| {
        parent(index, *it).and_then(|it| kind_of(index, it)).is_none_or(|it| !it.is_function())
    };
    let starters = Vec::from_iter(
        places.iter().copied().filter(|it| files.contains(&it.file) && is_outermost(it)),
    );
    follower.read(&[&starters[..], rivals].concat());

    let (mut groups, mut lasting, mut strands) =
        (Vec::<Touches>::new(), Touches::new(), Vec::new());
    for place in starters {
        let events = follower.events[&place].clone();
        let phases = events.split_inclusive(|it| matches!(it.deed, Deed::Waits));
        for phase in phases {
            let mut touches = Touches::new();
            for (at, Event { line, deed, .. }) in phase.iter().enumerate() {
                let Deed::Starts(inner, is_many) = deed else { continue };
                let strand = Strand {
                    place,
                    line: *line,
                    beginning: Beginning::Started,
                    is_many: *is_many,
                    number: strands.len(),
                };
                if strands.last().is_none_or(|it: &Strand| it.place != place) || touches.is_empty()
                {
                    touches.extend(follower.follow(
                        Strand { beginning: Beginning::GoesOn, is_many: false, ..strand },
                        &phase[at..],
                    ));
                }
                touches.extend(follower.follow(strand, inner));
                strands.push(strand);
            }
            let is_left_running =
                is_one_program && !phase.last().is_some_and(|it| matches!(it.deed, Deed::Waits));
            if is_left_running { lasting.extend(touches) } else { groups.push(touches) }
        }
    }
    for &place in rivals {
        let line = place.symbol().map_or(1, |it| index.symbol(it).line);
        let events = follower.events[&place].clone();
        let touches = follower.follow(
            Strand { place, line, beginning: Beginning::Entry, is_many, number: 0 },
            &events,
        );
        lasting.extend(touches.into_iter().filter(|it| !matches!(it.0, State::Local(..))));
    }
    let mut meetings = Vec::from_iter(groups.into_iter().chain([lasting]).flat_map(meet));
    meetings.sort_by_cached_key(|it| (it.is_locked(), !it.accesses[1].is_write, it.state.clone()));
    let mut seen = std::collections::BTreeSet::new();
    meetings.retain(|it| seen.insert(it.state.clone()));
    for same in strands.chunk_by_mut(|a, b| (a.place, a.line) == (b.place, b.line)) {
        same[0].is_many |= same.len() > 1;
    }
    strands.dedup_by_key(|it| (it.place, it.line));
    Meetings { meetings, strands, partly_read: follower.programs.partly_read() }
}

impl Meeting {
    pub fn is_locked(&self) -> bool {
        self.accesses.iter().all(|it| it.is_locked)
    }
}

fn meet(touches: Touches) -> Vec<Meeting> {
    let mut states = BTreeMap::<_, Vec<Access>>::new();
    for (state, access) in touches {
        let known = states.entry(state).or_default();
        let is_alike = |it: &Access| {
            (it.strand, it.is_write, it.is_locked)
                == (access.strand, access.is_write, access.is_locked)
        };
        if !known.iter().any(is_alike) {
            known.push(access);
        }
    }
    let meeting = |(state, accesses): (State, Vec<Access>)| {
        let are_apart = |[a, b]: &[Access; 2]| match a.strand == b.strand {
            true => a.strand.is_many,
            // What goes on after a start is the thread of an entry, or of another such function.
            false => {
                [a, b].iter().any(|it| it.strand.beginning == Beginning::Started)
                    || [a, b].iter().all(|it| it.strand.beginning == Beginning::Entry)
            }
        };
        let pairs = accesses
            .iter()
            .filter(|it| it.is_write)
            .flat_map(|&write| accesses.iter().map(move |&it| [write, it]));
        let accesses = pairs
            .filter(are_apart)
            .min_by_key(|[a, b]| (a.is_locked && b.is_locked, !b.is_write, a.strand == b.strand))?;
        Some(Meeting { state, accesses })
    };
    states.into_iter().filter_map(meeting).collect()
}

impl Follower<'_> {
    fn read(&mut self, places: &[Place]) {
        let new = places.par_iter().filter(|it| !self.events.contains_key(it));
        let read: Vec<_> = new.map(|&it| (it, Arc::new(events::of(&self.programs, it)))).collect();
        self.events.extend(read);
    }

    fn follow(&mut self, strand: Strand, own: &[Event]) -> Touches {
        let (mut touches, mut seen, mut calls) = (Touches::new(), FxHashSet::default(), Vec::new());
        let mut take = |events: &[Event],
                        (place, is_locked, is_shared, shared_parameters): Visit,
                        is_first: bool,
                        calls: &mut Vec<_>| {
            for event in events {
                let (is_locked, line) = (is_locked || event.is_locked, event.line);
                match &event.deed {
                    Deed::Reads(State::Field(..)) | Deed::Writes(State::Field(..))
                        if !is_shared => {}
                    Deed::Reads(State::Local(..)) | Deed::Writes(State::Local(..)) if !is_first => {
                    }
                    Deed::Reads(state) | Deed::Writes(state) => {
                        let is_write = matches!(event.deed, Deed::Writes(_));
                        touches.push((
                            state.clone(),
                            Access { strand, place, line, is_write, is_locked },
                        ));
                    }
                    Deed::Calls(callee, object, given) => {
                        let shared = |it: &Object| match it {
                            Object::Own => is_shared,
                            Object::Given(place) => shared_parameters >> place.min(&63) & 1 == 1,
                            _ => *it == Object::Shared,
                        };
                        let bits = given
                            .iter()
                            .rev()
                            .fold(0, |bits, it| bits << 1 | u64::from(shared(it)));
                        let visit = (*callee, is_locked, shared(object), bits);
                        calls.extend(seen.insert(visit).then_some(visit));
                    }
                    Deed::Starts(..) | Deed::Waits => {}
                }
            }
        };
        take(
            own,
            (
                strand.place,
                false,
                true,
                if strand.beginning == Beginning::Entry { 0 } else { u64::MAX },
            ),
            true,
            &mut calls,
        );
        for _ in 0..MAX_CALLS {
            let level = std::mem::take(&mut calls);
            self.read(&Vec::from_iter(level.iter().map(|it: &Visit| it.0)));
            level
                .into_iter()
                .for_each(|visit| take(&self.events[&visit.0], visit, false, &mut calls));
        }
        touches
    }
}
