//! Where frequent change, branching code and past fixes meet.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tenet_graph::history::{ChangeKind, Commit, History};
use tenet_graph::{FileId, Index, SymbolRef};

use crate::symbols::code_of;

pub const DAY_SECONDS: i64 = 24 * 60 * 60;
/// A commit of this age counts for half.
const HALF_LIFE_DAYS: f64 = 365.0;
const MAX_RECENT_DAYS: i64 = 90;
const MIN_COMMITS: usize = 3;
const MIN_BRANCHES: usize = 5;
const MIN_RECENT_COMMITS: usize = 4;

const BRANCHES: [&str; 14] = [
    "if", "elif", "elsif", "unless", "for", "foreach", "while", "until", "case", "when", "catch",
    "except", "and", "or",
];
const FIXES: [&str; 10] =
    ["fix", "fixes", "fixed", "fixing", "bug", "bugfix", "hotfix", "regression", "crash", "revert"];
/// A fix of these mends no behaviour.
const TRIFLES: [&str; 20] = [
    "typo",
    "typos",
    "doc",
    "docs",
    "docstring",
    "docstrings",
    "comment",
    "comments",
    "lint",
    "linter",
    "clippy",
    "spelling",
    "formatting",
    "style",
    "mypy",
    "typing",
    "pyright",
    "ruff",
    "flake8",
    "warnings",
];

pub struct Past<'h> {
    /// The commits that count, the newest first.
    pub commits: Vec<&'h Commit>,
    pub recent_days: i64,
    pub files: Vec<Changed<'h>>,
}

pub struct Changed<'h> {
    pub file: FileId,
    /// The newest first.
    pub commits: Vec<&'h Commit>,
    pub fixes: Vec<&'h Commit>,
    /// How many branches its functions have.
    pub branches: usize,
    /// The function with the most, and how many.
    pub knot: Option<(SymbolRef, usize)>,
    /// Zero unless it is both busy and branching.
    pub heat: f64,
    pub recent_commits: usize,
    /// As many as its earlier pace would give. Absent for a file that is itself recent.
    pub expected_commits: Option<f64>,
}

impl<'h> Past<'h> {
    /// The `days` end at the newest commit, so that a project at rest still has an answer.
    pub fn of(index: &Index, history: &'h History, files: &[FileId], days: i64) -> Self {
        let all = Vec::from_iter(history.commits().iter().filter(|it| !it.changes.is_empty()));
        let end = all.first().map_or(0, |it| it.time_seconds);
        let mut commits = all.clone();
        commits.retain(|it| {
            it.time_seconds >= end - days * DAY_SECONDS
                && !it.author.name.ends_with("[bot]")
                && it.edited().is_some()
        });
        let start =
            all.iter().map(|it| it.time_seconds).min().unwrap_or(end).max(end - days * DAY_SECONDS);
        let recent_days = ((end - start) / DAY_SECONDS / 4).min(MAX_RECENT_DAYS);
        let turn = end - recent_days * DAY_SECONDS;

        let (mut touches, mut births) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for &commit in &commits {
            commit
                .edited()
                .into_iter()
                .flatten()
                .for_each(|file| touches.entry(file).or_default().push(commit));
        }
        for commit in all {
            let added = commit.changes.iter().filter(|it| it.kind == ChangeKind::Added);
            births.extend(added.map(|it| (it.file, commit.time_seconds)));
        }
        let changed = |&file: &FileId| {
            let id = history.path_id(index.path(file))?;
            let commits: Vec<&Commit> =
                touches.get(&id).filter(|it| it.len() >= MIN_COMMITS)?.clone();
            let fixes = Vec::from_iter(commits.iter().copied().filter(|it| is_fix(&it.subject)));
            let (branches, knot) = branches(index, file);
            let weight = |all: &[&Commit]| {
                let age_days = |it: &&Commit| ((end - it.time_seconds).max(0) / DAY_SECONDS) as f64;
                all.iter().map(|it| 0.5_f64.powf(age_days(it) / HALF_LIFE_DAYS)).sum::<f64>()
            };
            let heat = (weight(&commits) * branches as f64 * (weight(&fixes) + 0.5)).cbrt();
            let recent_commits = commits.iter().filter(|it| it.time_seconds > turn).count();
            let earlier_seconds = turn - births.get(&id).map_or(start, |&born| born.max(start));
            let expected_commits = (recent_days > 0 && earlier_seconds >= end - turn).then(|| {
                (commits.len() - recent_commits) as f64 * (end - turn) as f64
                    / earlier_seconds as f64
            });
            let heat = if branches >= MIN_BRANCHES { heat } else { 0.0 };
            Some(Changed {
                file,
                commits,
                fixes,
                branches,
                knot,
                heat,
                recent_commits,
                expected_commits,
            })
        };
        let mut files: Vec<_> = files.par_iter().filter_map(changed).collect();
        files.sort_by(|a, b| b.heat.total_cmp(&a.heat));
        Self { commits, recent_days, files }
    }
}

impl Changed<'_> {
    /// By how many standard deviations its recent commits exceed its earlier pace, if they clearly do.
    pub fn surge(&self) -> Option<f64> {
        let (recent, expected) = (self.recent_commits as f64, self.expected_commits?);
        let surge = (recent - expected) / (expected + 1.0).sqrt();
        (self.recent_commits >= MIN_RECENT_COMMITS && recent >= 2.0 * expected && surge >= 2.0)
            .then_some(surge)
    }
}

fn is_fix(subject: &str) -> bool {
    let subject = subject.to_lowercase();
    let has = |list: &[&str]| {
        subject.split(|c: char| !c.is_alphanumeric()).any(|word| list.contains(&word))
    };
    has(&FIXES) && !has(&TRIFLES)
}

fn branches(index: &Index, file: FileId) -> (usize, Option<(SymbolRef, usize)>) {
    let (source, language, facts) = (index.source(file), index.language(file), index.facts(file));
    let is_outermost = |it: &SymbolRef| {
        let symbol = index.symbol(*it);
        let mut outer = std::iter::successors(symbol.parent, |&id| facts.symbol(id).parent);
        symbol.kind.is_function()
            && !symbol.is_test
            && !outer.any(|id| facts.symbol(id).kind.is_function())
    };
    let count = |function: SymbolRef| {
        let code =
            Vec::from_iter(code_of(language, &source, index.symbol(function)).map(|it| it.text));
        let is_branch = |pair: &&[&str]| match **pair {
            ["&", "&"] | ["|", "|"] => true,
            ["=", ">"] => language == tenet_graph::Language::Rust,
            [before, word] => before != "." && BRANCHES.contains(&word),
            _ => false,
        };
        (function, code.windows(2).filter(is_branch).count())
    };
    let counts = Vec::from_iter(index.symbols_in(file).filter(is_outermost).map(count));
    (counts.iter().map(|it| it.1).sum(), counts.into_iter().max_by_key(|it| it.1))
}
