use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{Confidence, Dangling, Edge, EdgeKind, Impact, Index, Place, Reached};

use super::gaps::some;
use crate::commands::history::Companion;
use crate::output::counted;
use crate::spot::doubt;
use crate::text::headline;
use crate::views::EntryView;
use crate::{Page, Render, Size, Spot};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reach {
    /// Null unless a diff was given.
    pub changed: Option<Vec<ChangedFile>>,
    /// What seem to be uses of something that the diff removed.
    pub dangling: Vec<DanglingUse>,
    /// Code outside the tests, the surest and nearest first.
    pub affected: Vec<Affected>,
    /// A null symbol stands for the whole file.
    pub tests: Vec<Affected>,
    /// Documents and jobs that name the code.
    pub mentions: Vec<Mention>,
    pub changes_with: Vec<Companion>,
    /// The ratified entries whose code the diff changed, moved or removed, or that pin a scope.
    pub stale: Vec<EntryView>,
    /// Calls that bear the name of something reached, and could not be resolved.
    pub unresolved: Vec<Spot>,
    pub gaps: Vec<String>,
    #[serde(skip)]
    pub(super) limit: usize,
    #[serde(skip)]
    pub(super) room: Option<Size>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangedFile {
    pub path: String,
    pub status: &'static str,
    /// Its path before a rename.
    pub from: Option<String>,
    /// Those that are new or differ.
    pub symbols: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Affected {
    /// At the line where it uses the first of `via`.
    #[serde(flatten)]
    pub spot: Spot,
    pub confidence: Confidence,
    pub depth: usize,
    /// How it uses the first of `via`. Null for what changed or dangles itself.
    pub kind: Option<EdgeKind>,
    /// The definitions on the way from it to the change.
    pub via: Vec<Spot>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DanglingUse {
    #[serde(flatten)]
    pub spot: Spot,
    /// The scope that is gone.
    pub removed: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Mention {
    #[serde(flatten)]
    pub spot: Spot,
    /// The scope that it names.
    pub names: String,
    pub confidence: Confidence,
}

impl Affected {
    pub(super) fn new(index: &Index, impact: &Impact, place: Place, reached: Reached) -> Self {
        let line =
            reached.edge.map_or_else(|| Spot::of(index, reached.place).line, |edge| edge.line);
        Self {
            spot: Spot::new(index, place, line),
            confidence: reached.confidence(),
            depth: reached.depth,
            kind: reached.edge.map(|edge| edge.kind),
            via: impact.way(reached.place).map(|edge| Spot::of(index, edge.to)).collect(),
        }
    }

    fn line(&self) -> String {
        let verb = match self.kind {
            None => return format!("{}  uses a changed import or something removed", self.spot),
            Some(EdgeKind::Call | EdgeKind::Tests) => "calls",
            Some(EdgeKind::Import) => "imports",
            Some(EdgeKind::Reference) => "names",
            Some(EdgeKind::Extends) => "extends",
            Some(EdgeKind::Implements) => "implements",
            Some(EdgeKind::Overrides) => "overrides",
        };
        let way = match &self.via.iter().map(Spot::name).collect::<Vec<_>>()[..] {
            [first, between @ .., last] if between.len() > 1 => {
                format!("{first} > ({} steps) > {last}", between.len())
            }
            names => names.join(" > "),
        };
        format!("{}  {verb} {way}", self.spot)
    }
}

impl DanglingUse {
    pub(super) fn new(index: &Index, Dangling { place, line, removed }: &Dangling) -> Self {
        let symbol = removed.symbol.iter().map(|symbol| format!("::{symbol}"));
        let removed = removed.path.clone() + &symbol.collect::<String>();
        Self { spot: Spot::new(index, *place, *line), removed }
    }
}

impl Mention {
    pub(super) fn new(index: &Index, edge: &Edge) -> Self {
        let (spot, names) =
            (Spot::new(index, edge.from, edge.line), Spot::of(index, edge.to).scope());
        Self { spot, names, confidence: edge.confidence }
    }
}

impl ChangedFile {
    fn line(&self) -> String {
        let from = self.from.iter().map(|from| format!(" from {from}")).collect::<String>();
        let lists = [(": ", &self.symbols), ("; removed ", &self.removed)];
        let lists = lists.iter().filter(|(_, names)| !names.is_empty());
        let lists = lists
            .map(|(label, names)| format!("{label}{}", some(names.iter().map(String::as_str))));
        format!("{}  {}{from}{}", self.path, self.status, lists.collect::<String>())
    }
}

/// The sure ones, and then the possible ones.
fn by_confidence(all: &[Affected]) -> (&[Affected], &[Affected]) {
    all.split_at(all.partition_point(|it| it.confidence == Confidence::Sure))
}

/// One line a file, since that is what a runner is given.
fn test_files(tests: &[Affected]) -> Vec<String> {
    let mut files = std::collections::BTreeMap::<_, (usize, Vec<_>)>::new();
    for (rank, Affected { spot, .. }) in tests.iter().enumerate() {
        let name = spot.symbol.as_deref().unwrap_or("(the whole file)");
        files.entry(&spot.path).or_insert((rank, Vec::new())).1.push(name);
    }
    let mut files: Vec<_> = files.into_iter().collect();
    files.sort_by_key(|(_, (rank, _))| *rank);
    files
        .into_iter()
        .map(|(path, (_, names))| format!("{path}  {}", some(names.into_iter())))
        .collect()
}

impl Reach {
    fn with_limit(&self, limit: usize) -> Page {
        let mut page = Page::default();
        let ((sure, possible), (sure_tests, possible_tests)) =
            (by_confidence(&self.affected), by_confidence(&self.tests));
        page.line(format!(
            "Surely reached: {}, {}. Possibly: {}, {}.",
            counted(sure.len(), "place"),
            counted(sure_tests.len(), "test"),
            counted(possible.len(), "place"),
            counted(possible_tests.len(), "test"),
        ));
        page.section(
            "Changed files",
            self.changed.as_deref().unwrap_or_default(),
            limit,
            ChangedFile::line,
        );
        page.section("Seems to use what was removed", &self.dangling, limit, |it| {
            format!("{}  uses {}", it.spot, it.removed)
        });
        let makes = if self.changed.is_some() { "makes" } else { "would make" };
        page.section(&format!("Entries that it {makes} stale"), &self.stale, limit, |it| {
            let text = headline(it.text.as_deref().unwrap_or_default(), 100);
            format!("{}  {}: {text}", it.id.short(), it.summary())
        });
        let few = limit.div_ceil(2);
        page.section("Affected", sure, limit, Affected::line);
        page.section("Possibly affected", possible, few, Affected::line);
        page.section("Test files to run", &test_files(sure_tests), limit, String::clone);
        page.section(
            "Test files that possibly reach it",
            &test_files(possible_tests),
            few,
            String::clone,
        );
        page.section("Named in", &self.mentions, few, |it| {
            format!("{}  names {}{}", it.spot, it.names, doubt(it.confidence))
        });
        page.section("Usually changes with it", &self.changes_with, few, Companion::line);
        let heading = "Calls that could not be resolved, and may reach it too";
        page.section(heading, &self.unresolved, limit.div_ceil(4), Spot::to_string);
        page.gaps(&self.gaps);
        page
    }
}

impl Render for Reach {
    fn render(&self, page: &mut Page) {
        if self.changed.as_ref().is_some_and(Vec::is_empty) {
            page.line("No file differs.");
            return page.gaps(&self.gaps);
        }
        page.append(Page::fitting(self.room, self.limit, |limit| self.with_limit(limit)));
    }
}
