//! Whether input can reach a sink without passing a sanitizer.
//!
//! A function is walked for the input that it takes in by itself, and once more for each parameter
//! that input turns out to reach. A walk leaves a summary, which its callers use in place of a second
//! walk. When a summary grows, those who read it are walked again, until nothing grows.

mod assignment;
mod call;
mod checks;
mod defaults;
mod mark;
mod naming;
mod rules;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tenet_graph::{Confidence, FileId, Language, Place};

pub use self::mark::{Hop, MAX_HOPS, Passage};
use self::mark::{Mark, Marks};
use self::rules::Rules;
pub use self::rules::{Given, Harm, names};
use self::walk::Walk;
use crate::Network;
use crate::program::Programs;
use crate::symbols::{kind_of, owner};

pub const MAX_ROUNDS: usize = 100;
const MAX_HITS: usize = 64;
const MAX_SURE_HOPS: usize = 20;

pub struct Flow {
    pub harm: Harm,
    /// From the command line, the environment or a terminal.
    pub is_local: bool,
    pub confidence: Confidence,
    /// From the source to the sink.
    pub hops: Vec<Hop>,
}

pub struct Flows {
    /// One for each sink, the gravest first.
    pub flows: Vec<Flow>,
    /// How many lines take input in.
    pub sources: usize,
    /// The calls that were given input, and could not be resolved.
    pub lost: BTreeSet<(FileId, u32)>,
    pub partly_read: Vec<FileId>,
    pub is_settled: bool,
}

/// Which input a walk follows. A field narrows it to that part of the value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Slot {
    Own,
    Receiver(Option<Arc<str>>),
    Parameter(usize, Option<Arc<str>>),
}

type Question = (Place, Slot);

/// Where input outlasts a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Store {
    Variable(Place),
    /// Its file, its type's name and its own.
    Field(FileId, Arc<str>, Arc<str>),
}

#[derive(Default)]
struct Summary {
    returned: Marks,
    /// What it leaves in the fields of its receiver.
    receiver: Marks,
    /// Each ends at its sink.
    hits: Vec<(Harm, Mark)>,
}

struct Study<'a> {
    programs: Programs<'a>,
    rules: FxHashMap<Language, Rules>,
    summaries: FxHashMap<Question, Summary>,
    stored: FxHashMap<Store, Marks>,
}

/// Only sources in `files` are followed, but through all of the network.
pub fn find(network: &Network, files: &[FileId], added: &Given, chosen: &Given) -> Flows {
    let index = network.index;
    let rules =
        FxHashMap::from_iter(defaults::FAMILIES.map(|it| (it, Rules::of(it, added, chosen))));
    let mut study = Study {
        programs: Programs::new(network),
        rules,
        summaries: FxHashMap::default(),
        stored: FxHashMap::default(),
    };
    let starts = |&file: &FileId| {
        study
            .rules
            .get(&index.language(file).family())
            .filter(|it| it.may_have_a_source(&index.source(file)))?;
        let program = &study.programs.get(file)?.program;
        let symbols =
            index.symbols_in(file).filter(|it| !index.symbol(*it).is_test).map(Place::from);
        Some(Vec::from_iter(
            symbols
                .chain([Place { file, symbol: None }])
                .map(|it| (program.outermost(index, it), Slot::Own)),
        ))
    };
    let mut pending: BTreeSet<Question> =
        files.par_iter().filter_map(starts).flatten_iter().collect();
    let (mut readers, mut sources, mut lost) =
        (FxHashMap::<_, BTreeSet<_>>::default(), BTreeSet::new(), BTreeSet::new());
    for _ in 0..MAX_ROUNDS {
        let round = Vec::from_iter(std::mem::take(&mut pending));
        round.iter().for_each(|it| _ = study.summaries.entry(it.clone()).or_default());
        let walked: Vec<_> =
            round.par_iter().filter_map(|it| Some((it, Walk::run(&study, it)?))).collect();
        let mut users = Vec::new();
        for (question, found) in &walked {
            for asked in &found.asked {
                readers.entry(asked.clone()).or_default().insert((*question).clone());
                pending.extend((!study.summaries.contains_key(asked)).then(|| asked.clone()));
            }
        }
        for (question, found) in walked {
            sources.extend(found.sources);
            lost.extend(found.lost);
            let summary = study.summaries.entry(question.clone()).or_default();
            let returns_more = summary.returned.join(found.summary.returned.0);
            if returns_more
                | summary.receiver.join(found.summary.receiver.0)
                | summary.add_hits(found.summary.hits, &question.1)
            {
                pending.extend(readers.get(question).into_iter().flatten().cloned());
            }
            if returns_more && question.1 == Slot::Own {
                users.extend(network.users(question.0).into_iter().map(|it| it.from));
            }
            for (store, mark) in found.stored {
                if study.stored.entry(store.clone()).or_default().join([mark]) {
                    users.extend(study.users(&store));
                }
            }
        }
        let outermost =
            |user: Place| Some(study.programs.get(user.file)?.program.outermost(index, user));
        let users: Vec<_> = users
            .into_par_iter()
            .filter(|it| !it.symbol().is_some_and(|it| index.symbol(it).is_test))
            .filter_map(outermost)
            .collect();
        pending.extend(users.into_iter().map(|it| (it, Slot::Own)));
    }
    let is_wanted = |it: &(FileId, u32)| files.binary_search(&it.0).is_ok();
    let (flows, sources) = (study.flows(is_wanted), sources.into_iter().filter(is_wanted).count());
    Flows {
        flows,
        sources,
        lost,
        partly_read: study.programs.partly_read(),
        is_settled: pending.is_empty(),
    }
}

impl Summary {
    fn add_hits(&mut self, hits: Vec<(Harm, Mark)>, slot: &Slot) -> bool {
        let before = self.hits.len();
        for (harm, mark) in hits {
            let has_room = self.hits.len() < MAX_HITS || *slot == Slot::Own;
            if has_room
                && mark.harms.has(harm)
                && !self
                    .hits
                    .iter()
                    .any(|it| it.0 == harm && it.1.end == mark.end && it.1.covers(&mark))
            {
                self.hits.push((harm, mark));
            }
        }
        self.hits.len() > before
    }
}

impl Study<'_> {
    fn users(&self, store: &Store) -> Vec<Place> {
        let (network, index) = (self.programs.network, self.programs.network.index);
        match store {
            Store::Variable(variable) => network.reaching(*variable).map(|it| it.from).collect(),
            Store::Field(file, class, _) => {
                let is_method = |it: &Place| {
                    kind_of(index, *it).is_some_and(|kind| kind.is_function())
                        && owner(index, *it) == Some(class)
                };
                index.symbols_in(*file).map(Place::from).filter(is_method).collect()
            }
        }
    }

    fn flows(&self, is_wanted: impl Fn(&(FileId, u32)) -> bool) -> Vec<Flow> {
        let hits = self.summaries.iter().filter(|it| it.0.1 == Slot::Own).flat_map(|it| &it.1.hits);
        let mut flows =
            Vec::from_iter(hits.filter(|it| it.1.source.is_some_and(|it| is_wanted(&it))).map(
                |(harm, mark)| Flow {
                    harm: *harm,
                    is_local: mark.is_local,
                    confidence: if mark.length > MAX_SURE_HOPS {
                        Confidence::Possible
                    } else {
                        mark.confidence
                    },
                    hops: mark.hops(),
                },
            ));
        flows.sort_by_cached_key(|it| {
            (
                it.confidence,
                it.is_local,
                it.harm,
                it.hops.len(),
                Vec::from_iter(it.hops.iter().map(|hop| (hop.file, hop.line))),
            )
        });
        let mut seen = BTreeMap::new();
        flows.retain(|it| {
            seen.insert((it.harm, it.hops.last().map(|hop| (hop.file, hop.line))), ()).is_none()
        });
        flows
    }
}
