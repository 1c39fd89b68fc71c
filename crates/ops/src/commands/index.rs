use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::Graph;

use crate::output::counted;
use crate::{Access, Context, Error, Operation, Page, Render, Style};

/// How many files of each list the text names. The JSON has them all.
const MAX_LISTED: usize = 10;

/// Bring the index and the history up to date, check them, and say what they hold
///
/// Every command that reads code updates the index by itself, so this is never required. The index
/// is a cache in `.git/tenet`, or in $TENET_CACHE_DIR, and may be deleted at any time.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet index\n  tenet index --json | jq .skipped")]
pub struct Index {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Indexed {
    pub files: usize,
    /// In this run.
    pub parsed: usize,
    pub symbols: usize,
    pub edges: usize,
    /// In the history.
    pub commits: usize,
    pub skipped: Vec<FileRemark>,
    /// Files that are indexed, but were only partly understood.
    pub problems: Vec<FileRemark>,
    /// False when the cache could not be written.
    pub saved: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileRemark {
    pub path: String,
    pub reason: String,
}

impl Operation for Index {
    type Answer = Indexed;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Indexed, Error> {
        let indexed = context.read_index(true, |index, options| {
            let remark = |file, reason| FileRemark { path: index.path(file).to_owned(), reason };
            let mut skipped: Vec<_> =
                index.paths().filter_map(|(file, _)| Some((file, index.skip(file)?))).collect();
            // Images would otherwise crowd out the few files that somebody may miss.
            skipped.sort_by_key(|(_, skip)| !skip.hides_text());
            let problems = index.problems().map(|(file, it)| (file, it.to_string()));
            let problems = index.misread_settings().into_iter().chain(problems);
            let totals = index.totals();
            Ok(Indexed {
                files: totals.files,
                parsed: index.parsed(),
                symbols: totals.symbols,
                edges: Graph::count(index, options),
                commits: 0,
                skipped: skipped
                    .iter()
                    .map(|(file, skip)| remark(*file, skip.to_string()))
                    .collect(),
                problems: problems.map(|(file, why)| remark(file, why)).collect(),
                saved: index.unsaved().is_none(),
            })
        })?;
        let commits = context.history().map(|history| history.commits().len());
        let commits = commits.unwrap_or_else(|error| {
            context.host.warn(&format!("the history could not be read: {error}"));
            0
        });
        Ok(Indexed { commits, ..indexed })
    }
}

impl Render for Indexed {
    fn render(&self, page: &mut Page) {
        let (files, parsed) = (counted(self.files, "file"), self.parsed);
        let (symbols, edges) = (counted(self.symbols, "symbol"), counted(self.edges, "edge"));
        let commits = counted(self.commits, "commit");
        page.line(format!("{files} ({parsed} parsed in this run), {symbols}, {edges}, {commits}."));
        for (heading, remarks) in
            [("Partly understood", &self.problems), ("Skipped", &self.skipped)]
        {
            if remarks.is_empty() {
                continue;
            }
            page.gap();
            page.styled(Style::Heading, format!("{heading}: {}", counted(remarks.len(), "file")));
            for FileRemark { path, reason } in remarks.iter().take(MAX_LISTED) {
                page.line(format!("  {path}: {reason}"));
            }
            if remarks.len() > MAX_LISTED {
                let more = remarks.len() - MAX_LISTED;
                page.styled(Style::Aside, format!("  and {more} more, which `--json` lists"));
            }
        }
    }
}
