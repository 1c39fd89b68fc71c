use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{Importance, Index, SymbolId, SymbolRef, importance};

use super::outline::Definition;
use crate::bounds::Bounds;
use crate::limit::Limit;
use crate::output::counted;
use crate::text::headline;
use crate::{Access, Context, Error, Operation, Page, Render, Size, Style};

const BUDGET_TOKENS: Limit = Limit { noun: "budget", default: 1_500, range: 100..=100_000 };
const BYTES_PER_TOKEN: usize = 4;
/// The folders take at most this share of the budget.
const FOLDERS_PERCENT: usize = 20;
/// Each further symbol of a file is worth this much less, so that the map spreads over files.
const DECAY: f64 = 0.75;
const SIGNATURE_CHARS: usize = 90;

/// Show the repository within a budget: its folders, and the code that most else depends on
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet map\n  tenet map src/mail --budget 500")]
pub struct Map {
    /// Keep to these: a folder, a file, a glob or `language:NAME`
    #[arg(value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// The most text to give, in tokens of four bytes [default: 1500]
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Mapped {
    /// The largest ones, in order of path.
    pub folders: Vec<Folder>,
    /// The most important first.
    pub files: Vec<MappedFile>,
    /// How many files of code the budget had no room for.
    pub left_out: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Folder {
    pub path: String,
    /// At any depth.
    pub files: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MappedFile {
    pub path: String,
    /// How many other files use it.
    pub users: usize,
    /// In order of line.
    pub symbols: Vec<Definition>,
}

impl Operation for Map {
    type Answer = Mapped;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Mapped, Error> {
        let bytes = BUDGET_TOKENS.check(self.budget)? * BYTES_PER_TOKEN;
        let room = Size { bytes, lines: bytes };
        let room = context.settings.room.map_or(room, |most| room.min(most));
        context.read_index(false, |index, options| {
            let bounds = Bounds::new(context, index, &self.scopes)?;
            let mut ranked = importance(index, options);
            ranked.retain(|it| bounds.touches(it.file));
            let folders = folders(index, &bounds, room.percent(FOLDERS_PERCENT));
            let mut map = Mapped { folders, files: Vec::new(), left_out: ranked.len() };
            // No more files than this can fit, so the rest need not be read.
            ranked.truncate(bytes / 20);
            map.fill(index, &bounds, &ranked, room);
            Ok(map)
        })
    }
}

/// The folders with the most files, where one that holds only another folder gives way to it.
fn folders(index: &Index, bounds: &Bounds, mut room: Size) -> Vec<Folder> {
    let mut counts = BTreeMap::<_, usize>::new();
    for (_, path) in index.paths().filter(|&(file, _)| bounds.touches(file)) {
        path.match_indices('/').for_each(|(end, _)| *counts.entry(&path[..end]).or_default() += 1);
    }
    let mut kept = counts.clone();
    for (path, count) in &counts {
        let parent = path.rsplit_once('/').map(|(parent, _)| parent);
        if let Some(parent) = parent.filter(|parent| counts[parent] == *count) {
            kept.remove(parent);
        }
    }
    let mut kept: Vec<_> = kept.into_iter().collect();
    let depth = |path: &str| path.matches('/').count().min(20);
    kept.sort_by_key(|&(path, count)| Reverse((count << 40) >> (2 * depth(path))));
    let folders = kept.into_iter().map(|(path, files)| Folder { path: path.to_owned(), files });
    let mut folders: Vec<_> = folders.take_while(|it| spend(&mut room, &[it.line()])).collect();
    folders.sort_by(|a, b| a.path.split('/').cmp(b.path.split('/')));
    folders
}

/// Takes the room for some lines, if there is enough.
fn spend(room: &mut Size, lines: &[String]) -> bool {
    let mut page = Page::default();
    lines.iter().for_each(|line| page.line(line));
    let fits = page.size().fits(*room);
    *room = if fits { room.less(page.size()) } else { *room };
    fits
}

impl Mapped {
    fn fill(&mut self, index: &Index, bounds: &Bounds, ranked: &[Importance], room: Size) {
        let mut wanted = Vec::new();
        for (rank, it) in ranked.iter().enumerate() {
            let symbols = headliners(index, bounds, it).into_iter().map(Some);
            let worths = std::iter::successors(Some(it.score), |worth| Some(worth * DECAY));
            wanted.extend([(it.score, rank, None)]);
            wanted.extend(worths.zip(symbols).map(|(worth, symbol)| (worth, rank, symbol)));
        }
        wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
        // With one line more, to part the files from what follows.
        let mut room = room.less(self.page().size().plus(Size { bytes: 1, lines: 1 }));
        let mut sources = Vec::new();
        for (_, rank, symbol) in wanted {
            let Importance { file, users, .. } = ranked[rank];
            let path = index.path(file);
            if let Some(id) = symbol {
                let source: &String = &sources[rank];
                let definition = Definition::new(path, index.facts(file), source, id, 1);
                if !spend(&mut room, &[line(&definition)]) {
                    break;
                }
                self.files[rank].symbols.push(definition);
            } else {
                let mapped = MappedFile { path: path.to_owned(), users, symbols: Vec::new() };
                if !spend(&mut room, &[mapped.line()]) {
                    break;
                }
                self.files.push(mapped);
                sources.push(index.source(file));
            }
        }
        self.files.iter_mut().for_each(|file| file.symbols.sort_by_key(|it| it.line));
        self.left_out -= self.files.len();
    }
}

/// A file's symbols, the most used first. A type has the credit for its members.
fn headliners(index: &Index, bounds: &Bounds, ranked: &Importance) -> Vec<SymbolId> {
    let (file, facts) = (ranked.file, index.facts(ranked.file));
    let mut scores = BTreeMap::<_, f64>::new();
    for id in facts.symbol_ids() {
        let (symbol, score) = (facts.symbol(id), ranked.symbols.get(&id).copied());
        let holder = std::iter::successors(symbol.parent, |&id| facts.symbol(id).parent).last();
        if let Some((holder, score)) = holder.zip(score) {
            scores.entry(holder).and_modify(|best| *best = best.max(score));
        }
        let is_shown =
            !symbol.kind.is_part() && !symbol.is_test && (score.is_some() || holder.is_none());
        if is_shown && bounds.covers(index, SymbolRef { file, symbol: id }.into()) {
            // Among the unused, the longest says most about its file.
            scores.insert(
                id,
                score.unwrap_or(f64::from(symbol.span.end.saturating_sub(symbol.span.start)) / 1e9),
            );
        }
    }
    let mut scores: Vec<_> = scores.into_iter().collect();
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    scores.into_iter().map(|(id, _)| id).collect()
}

impl Folder {
    fn line(&self) -> String {
        format!("{}/  {}", self.path, counted(self.files, "file"))
    }
}

impl MappedFile {
    fn line(&self) -> String {
        match self.users {
            0 => self.path.clone(),
            users => format!("{}  (used by {})", self.path, counted(users, "file")),
        }
    }
}

fn line(definition: &Definition) -> String {
    format!("{:>5}  {}", definition.line, headline(&definition.caption(), SIGNATURE_CHARS))
}

impl Render for Mapped {
    fn render(&self, page: &mut Page) {
        self.folders.iter().for_each(|folder| page.line(folder.line()));
        page.gap();
        for file in &self.files {
            page.styled(Style::Label, file.line());
            file.symbols.iter().for_each(|symbol| page.line(line(symbol)));
        }
        page.gaps(&[match self.left_out {
            0 if self.files.is_empty() => "There is no code to rank.".to_owned(),
            0 => "An outline has all the symbols of a file.".to_owned(),
            more => format!(
                "{} of code left out. Map a folder, or raise the budget.",
                counted(more, "file")
            ),
        }]);
    }
}
