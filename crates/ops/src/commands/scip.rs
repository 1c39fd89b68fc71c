use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::scip::{self, ScipError};

use crate::output::counted;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style};

/// How many changed files the text names. The JSON has them all.
const MAX_LISTED: usize = 5;

/// Use a compiler's answers for the files that are as it saw them
///
/// Several indexes can be imported, such as one for each language. They are kept beside the index,
/// in this clone alone.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  rust-analyzer scip . && tenet scip import index.scip\n  tenet scip import web.scip --root apps/web"
)]
pub struct Import {
    /// What a SCIP indexer wrote
    pub file: PathBuf,
    /// The folder that its paths start at, from the root [default: where most of them exist]
    #[arg(long, value_name = "FOLDER")]
    pub root: Option<String>,
}

/// Say how many files still have a compiler's answers
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet scip status")]
pub struct Status {}

/// Drop every imported index
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet scip forget")]
pub struct Forget {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Imported {
    /// The indexer's name and version.
    pub tool: String,
    /// The folder that the index's paths start at.
    pub root: String,
    pub files: usize,
    /// Uses of this repository's symbols.
    pub references: usize,
    /// Files that are no longer as the compiler saw them, and were left out.
    pub changed: Vec<String>,
    /// Files of the index that this work tree lacks or does not index.
    pub absent: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Coverage {
    /// Files whose edges are the compiler's.
    pub current: usize,
    /// Files that have changed or gone since they were imported.
    pub outdated: usize,
    /// Whether some of what was imported cannot be read.
    pub damaged: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Forgotten {
    /// False when nothing had been imported.
    pub removed: bool,
}

impl Operation for Import {
    type Answer = Imported;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Imported, Error> {
        let file = context.settings.folder.join(&self.file);
        let root = self.root.as_deref().map(|root| root.trim_start_matches("./").trim_matches('/'));
        let root = root.map(|root| if root == "." { "" } else { root });
        let scip::Imported { tool, root, files, references, changed, absent } =
            context.with_index(|index| Ok(scip::import(index, &file, root)?))?;
        let root = if root.is_empty() { ".".to_owned() } else { root };
        Ok(Imported { tool, root, files, references, changed, absent })
    }
}

impl Operation for Status {
    type Answer = Coverage;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Coverage, Error> {
        let found = context.with_index(|index| Ok(scip::coverage(index)))?;
        Ok(Coverage { current: found.current, outdated: found.outdated, damaged: found.is_damaged })
    }
}

impl Operation for Forget {
    type Answer = Forgotten;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Forgotten, Error> {
        let mut removed = false;
        context.with_index(|index| {
            removed |= scip::forget(index)?;
            Ok(Forgotten { removed })
        })
    }
}

impl Render for Imported {
    fn render(&self, page: &mut Page) {
        let (references, files) =
            (counted(self.references, "reference"), counted(self.files, "file"));
        let tool = if self.tool.is_empty() { "an unnamed indexer" } else { &self.tool };
        page.line(format!("Imported {references} in {files} under {}, from {tool}.", self.root));
        for (why, paths) in
            [("changed since", &self.changed), ("not in this work tree's index", &self.absent)]
        {
            let named: Vec<_> = paths.iter().take(MAX_LISTED).map(String::as_str).collect();
            let more = if paths.len() > MAX_LISTED { ", and more" } else { "" };
            if !paths.is_empty() {
                page.styled(
                    Style::Aside,
                    format!(
                        "Left out, as {why}: {} ({}{more}).",
                        counted(paths.len(), "file"),
                        named.join(", ")
                    ),
                );
            }
        }
    }
}

impl Render for Coverage {
    fn render(&self, page: &mut Page) {
        match (self.current, self.outdated) {
            (0, 0) if !self.damaged => page.line("No SCIP index has been imported."),
            (current, outdated) => page.line(format!(
                "A compiler's answers hold for {}. Changed since: {outdated}.",
                counted(current, "file")
            )),
        }
        if self.damaged {
            page.line("Some of what was imported is damaged, and is not used. Import it again.");
        }
    }
}

impl Render for Forgotten {
    fn render(&self, page: &mut Page) {
        page.line(if self.removed {
            "The imported indexes are dropped."
        } else {
            "No SCIP index has been imported."
        });
    }
}

impl From<ScipError> for Error {
    fn from(error: ScipError) -> Self {
        let (code, hint) = match error {
            ScipError::Read(..) | ScipError::Malformed(..) => (
                Code::Usage,
                "Give the file that a SCIP indexer wrote, such as index.scip, uncompressed.",
            ),
            ScipError::Elsewhere { .. } => {
                (Code::Usage, "Name the folder that the indexer ran in with `--root`.")
            }
            ScipError::Write(..) => (Code::Io, "Set TENET_CACHE_DIR to a writable folder."),
        };
        Self::new(code, error, hint)
    }
}
