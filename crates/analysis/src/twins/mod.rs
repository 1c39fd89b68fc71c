//! Functions that are copies of each other, or nearly.

mod print;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{Facts, FileId, Index, Language, Place, SymbolId, SymbolRef};

use self::print::Print;
use crate::symbols::parent;

/// With fewer distinct runs, a function is a list of like lines, and so like every other list.
const MIN_RUNS_PERCENT: usize = 30;
/// How many functions with the same rare run are compared with each other.
const MAX_SHARERS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kinship {
    /// The same but for layout, comments and the function's own name.
    Copy,
    /// The same but for the names of variables and types, and for constants.
    Renamed,
    Near,
}

#[derive(Clone, Copy, Debug)]
pub struct Twin {
    pub symbol: SymbolRef,
    pub kinship: Kinship,
    pub likeness: f64,
    pub tokens: usize,
}

pub struct Functions<'a> {
    index: &'a Index,
    all: Vec<(SymbolRef, Print)>,
    least_likeness: f64,
    /// How many files say that a program wrote them, and are left out.
    pub generated: usize,
}

impl<'a> Functions<'a> {
    pub fn of(
        index: &'a Index,
        files: &[FileId],
        with_tests: bool,
        least_tokens: usize,
        least_likeness: f64,
    ) -> Self {
        let of_file = |&file: &FileId| {
            let (source, facts) = (index.source(file), index.facts(file));
            let wanted = facts.symbol_ids().filter(|&id| with_tests || !facts.symbol(id).is_test);
            let prints = wanted.filter_map(|symbol| {
                Some((
                    SymbolRef { file, symbol },
                    print(index.language(file), &source, facts, symbol)?,
                ))
            });
            let is_weighty = |it: &Print| {
                it.tokens >= least_tokens
                    && it.variety * 100 >= it.tokens.min(least_tokens * 4) * MIN_RUNS_PERCENT
            };
            (!is_generated(&source)).then(|| Vec::from_iter(prints.filter(|it| is_weighty(&it.1))))
        };
        let each: Vec<_> = files.par_iter().map(of_file).collect();
        let generated = each.iter().filter(|it| it.is_none()).count();
        Self {
            index,
            all: each.into_iter().flatten().flatten().collect(),
            least_likeness,
            generated,
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Each group is a function and its twins. Those that repeat the most code come first.
    pub fn groups(&self) -> Vec<Vec<Twin>> {
        let mut shapes = BTreeMap::<_, Vec<_>>::new();
        self.all
            .iter()
            .enumerate()
            .for_each(|(place, it)| shapes.entry(it.1.shape).or_default().push(place));
        let mut shapes = Vec::from_iter(shapes.into_values());
        shapes.sort_by_key(|it| (Reverse(self.all[it[0]].1.tokens), it[0]));
        let prints = Vec::from_iter(shapes.iter().map(|it| &self.all[it[0]].1));
        let (near, mut is_taken) = (self.near(&prints), vec![false; shapes.len()]);
        let (mut groups, mut listed) = (Vec::new(), FxHashSet::<Place>::default());
        for (first, near) in near.iter().enumerate() {
            if is_taken[first] {
                continue;
            }
            let own = [&first]
                .into_iter()
                .chain(near)
                .filter(|&&it| !std::mem::replace(&mut is_taken[it], true));
            let mut twins = Vec::from_iter(
                own.flat_map(|&it| &shapes[it]).map(|&it| self.twin(prints[first], it)),
            );
            let around = |twin: &Twin| {
                std::iter::successors(parent(self.index, twin.symbol.into()), |&it| {
                    parent(self.index, it)
                })
            };
            let members = FxHashSet::from_iter(twins.iter().map(|it| Place::from(it.symbol)));
            twins.retain(|twin| !around(twin).any(|it| members.contains(&it)));
            // The functions inside two twins are twins too, and no news.
            if twins.len() > 1
                && !twins.iter().all(|twin| around(twin).any(|it| listed.contains(&it)))
            {
                listed.extend(members);
                groups.push(twins);
            }
        }
        let repeated = |group: &Vec<Twin>| {
            group[1..].iter().map(|it| it.tokens as f64 * it.likeness.powi(2)).sum::<f64>()
        };
        groups.sort_by(|a, b| repeated(b).total_cmp(&repeated(a)));
        groups
    }

    /// The functions that were like one of `names` in a file's old text, and that its new text has
    /// moved away from. Each is with that name, and its line now.
    pub fn left_behind<'n>(
        &self,
        language: Language,
        texts: [String; 2],
        names: &'n [String],
    ) -> Vec<(&'n str, u32, Twin)> {
        let sides = texts.map(|text| (tenet_syntax::extract(language, &text), text));
        let both = |name: &'n String| {
            let [old, new] = sides.each_ref().map(|(facts, text)| {
                let id = facts
                    .symbol_ids()
                    .find(|&id| facts.name(facts.symbol(id).qualified) == name)?;
                Some((print(language, text, facts, id)?, facts.symbol(id).line))
            });
            let ((old, _), (new, line)) =
                old.zip(new).filter(|(old, new)| old.0.text != new.0.text)?;
            Some(self.behind(&old, &new).into_iter().map(move |twin| (&**name, line, twin)))
        };
        names.iter().filter_map(both).flatten().collect()
    }

    fn behind(&self, old: &Print, new: &Print) -> Vec<Twin> {
        let is_behind = |twin: &Twin, print: &Print| match twin.kinship {
            Kinship::Copy | Kinship::Renamed => print.text != new.text,
            _ => twin.likeness >= self.least_likeness && new.likeness(print) < twin.likeness,
        };
        let of_a_size = self.all.iter().enumerate().filter(|(_, it)| self.can_be_alike(old, &it.1));
        let twins = of_a_size.map(|(place, it)| (self.twin(old, place), &it.1));
        twins.filter(|(twin, print)| is_behind(twin, print)).map(|it| it.0).collect()
    }

    fn twin(&self, first: &Print, place: usize) -> Twin {
        let (symbol, print) = &self.all[place];
        let kinship = match (print.text == first.text, print.shape == first.shape) {
            (true, _) => Kinship::Copy,
            (_, true) => Kinship::Renamed,
            _ => Kinship::Near,
        };
        Twin { symbol: *symbol, kinship, likeness: first.likeness(print), tokens: print.tokens }
    }

    /// The share of its runs that a function must have in common with any twin.
    fn least_share(&self) -> f64 {
        self.least_likeness / (2.0 - self.least_likeness)
    }

    fn can_be_alike(&self, one: &Print, other: &Print) -> bool {
        let (one, other) = (one.runs.len() as f64, other.runs.len() as f64);
        one.min(other) >= one.max(other) * self.least_share()
    }

    /// For each, the later ones that are like it. Twins must share one of their rarest runs, so only
    /// those are looked up.
    fn near(&self, prints: &[&Print]) -> Vec<Vec<usize>> {
        let mut counts = FxHashMap::<u64, u32>::default();
        prints.iter().flat_map(|it| &it.runs).for_each(|&run| *counts.entry(run).or_default() += 1);
        let rarest = |print: &&Print| {
            let mut runs = Vec::from_iter(print.runs.iter().map(|run| (counts[run], *run)));
            runs.sort_unstable();
            runs.truncate((runs.len() as f64 * (1.0 - self.least_share())) as usize + 1);
            Vec::from_iter(runs.into_iter().filter(|it| it.0 > 1).map(|it| it.1))
        };
        let (rare, mut sharers): (Vec<_>, _) =
            (prints.par_iter().map(rarest).collect(), FxHashMap::<_, Vec<_>>::default());
        for (place, runs) in rare.iter().enumerate() {
            runs.iter().for_each(|run| sharers.entry(run).or_default().push(place));
        }
        let alike = |(place, runs): (usize, &Vec<u64>)| {
            let later = |run| {
                let all = &sharers[run];
                all[all.partition_point(|&it| it <= place)..].iter().take(MAX_SHARERS)
            };
            let mut others = Vec::from_iter(
                runs.iter()
                    .flat_map(later)
                    .copied()
                    .filter(|&it| self.can_be_alike(prints[place], prints[it])),
            );
            others.sort_unstable();
            others.dedup();
            others.retain(|&it| prints[place].likeness(prints[it]) >= self.least_likeness);
            others
        };
        rare.par_iter().enumerate().map(alike).collect()
    }
}

fn print(language: Language, source: &str, facts: &Facts, id: SymbolId) -> Option<Print> {
    let symbol = facts.symbol(id);
    symbol.kind.is_function().then(|| Print::of(language, source, symbol, facts.name(symbol.name)))
}

pub(crate) fn is_generated(source: &str) -> bool {
    source.lines().take(5).any(|line| {
        line.starts_with(['/', '#', ' '])
            && ["generated", "do not edit"].iter().any(|it| line.to_lowercase().contains(it))
    })
}
