use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::Confidence;
use tenet_record::Digest;
use tenet_state::Scope;

use super::effects::Effects;
use super::files::{Change, Content};
use super::{MAX_FILES, body, patch, recovered};
use crate::commands::presence::Neighbour;
use crate::commands::receipt::read_file;
use crate::local::failed;
use crate::output::counted;
use crate::spot::doubt;
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Size, Style};

const MAX_INPUT_BYTES: usize = 16 << 20;
pub(super) const KEPT: usize = 50;
const MAX_LISTED: usize = 20;

/// Show what a patch, or new text for some symbols, would do. No file of the work tree is changed
///
/// It gives the diff, syntax errors, broken callers, the findings of checks and the entries that go
/// stale, with an id for `tenet edit commit`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet edit preview --patch fix.diff
  tenet edit preview --symbol Mailer.send --body - < send.py
  tenet edit preview --symbol deliver --body a.txt --symbol total --body b.txt")]
pub struct Preview {
    /// A unified diff with paths from the root, or `-` for standard input
    #[arg(long, value_name = "FILE", required_unless_present = "symbol")]
    pub patch: Option<PathBuf>,
    /// A symbol to replace. Each needs a `--body`
    #[arg(long)]
    pub symbol: Vec<String>,
    /// Its whole definition, or only what stands inside a function. `-` is standard input
    #[arg(long, value_name = "FILE")]
    pub body: Vec<PathBuf>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Previewed {
    pub id: Digest,
    pub files: Vec<String>,
    /// Unified, with `\n` for every line end.
    pub diff: String,
    #[serde(flatten)]
    pub effects: Effects,
    /// Who else is at work on these files.
    pub others: Vec<Neighbour>,
    #[serde(skip)]
    room: Option<Size>,
}

impl Operation for Preview {
    type Answer = Previewed;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Previewed, Error> {
        if self.patch.iter().chain(&self.body).filter(|it| *it == Path::new("-")).count() > 1 {
            return Err(Error::new(
                Code::Usage,
                "standard input holds one text",
                "Put the others in files.",
            ));
        }
        let text = |typed: &PathBuf| {
            let bytes = read_file(context, typed, MAX_INPUT_BYTES)?;
            // A patch that makes a file gives that its line ends.
            if let Ok(patch) = str::from_utf8(&bytes)
                && self.patch.as_ref() == Some(typed)
                && patch.contains("--- /dev/null\n")
            {
                return Ok(patch.trim_start_matches('\u{feff}').to_owned());
            }
            let text = tenet_graph::decode(&bytes)
                .filter(|it| !it.contains('\u{fffd}') || str::from_utf8(&bytes).is_ok());
            text.map(String::from).ok_or_else(|| {
                Error::new(
                    Code::BadText,
                    format!("{} is not text in UTF-8", typed.display()),
                    "Save it as UTF-8.",
                )
            })
        };
        let (patch, bodies) = (
            self.patch.as_ref().map(text).transpose()?,
            self.body.iter().map(text).collect::<Result<_, _>>()?,
        );
        Previewed::of(context, patch.as_deref(), self.symbol, bodies)
    }
}

impl Previewed {
    pub(super) fn of(
        context: &Context,
        patch: Option<&str>,
        symbols: Vec<String>,
        bodies: Vec<String>,
    ) -> Result<Self, Error> {
        drop(recovered(context)?);
        let usage = |message: String, hint: &str| Err(Error::new(Code::Usage, message, hint));
        if symbols.len() != bodies.len() || symbols.len() > MAX_FILES {
            return usage(
                format!(
                    "{} came with {}",
                    counted(symbols.len(), "symbol"),
                    counted(bodies.len(), "body")
                ),
                "Give each symbol one body, up to 1,000.",
            );
        }
        if let Some(empty) = bodies.iter().position(|it| it.trim().is_empty()) {
            return usage(
                format!("the body for `{}` is empty", headline(&symbols[empty], 70)),
                "To remove a symbol, give a patch.",
            );
        }
        let mut changes =
            patch.map(|it| patch::apply(context, it)).transpose()?.unwrap_or_default();
        changes.extend(body::apply(context, &Vec::from_iter(symbols.into_iter().zip(bodies)))?);
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        if let Some([twice, _]) = changes.windows(2).find(|it| it[0].path == it[1].path) {
            return usage(
                format!("the patch and a symbol both change {}", twice.path),
                "Give each file in one way.",
            );
        }
        changes.retain(|it| it.old != it.new);
        if changes.is_empty() {
            return Err(Error::new(
                Code::EmptyChange,
                "the edit changes nothing",
                "The files are as it would make them, or differ only in line ends or a byte order mark, which an edit keeps.",
            ));
        }
        let (effects, files) = (
            Effects::of(context, &changes)?,
            Vec::from_iter(changes.iter().map(|it| it.path.clone())),
        );
        let bytes = postcard::to_stdvec(&changes).map_err(Error::internal)?;
        let (id, folder) = (Digest::of(&bytes), folder(context));
        tenet_graph::write_whole(&folder.join(id.to_string()), &bytes)
            .map_err(|error| failed("write", &folder, error))?;
        crate::local::keep_newest(&folder, KEPT);
        let others = context.neighbours(&Vec::from_iter(
            files.iter().map(|path| Scope::File { path: path.clone() }),
        ));
        context.note_editing(&files);
        Ok(Self {
            id,
            files,
            diff: changes.iter().map(unified).collect(),
            effects,
            others,
            room: context.settings.room,
        })
    }
}

/// A preview is of one work tree, and goes with it.
pub(super) fn folder(context: &Context) -> PathBuf {
    context.checkout().git_dir().join("tenet-edit/previews-1")
}

fn unified(Change { path, old, new }: &Change) -> String {
    let text = |side: &Option<Content>| {
        side.as_ref()
            .and_then(|it| tenet_graph::decode(&it.bytes).map(String::from))
            .unwrap_or_default()
    };
    let name = |side: &Option<Content>, prefix| {
        side.as_ref().map_or("/dev/null".to_owned(), |_| format!("{prefix}/{path}"))
    };
    let mode = |it: &Content| if it.is_executable { 100755 } else { 100644 };
    let modes = match (old, new) {
        (Some(old), Some(new)) if mode(old) != mode(new) => {
            format!("old mode {}\nnew mode {}\n", mode(old), mode(new))
        }
        (None, Some(new)) => format!("new file mode {}\n", mode(new)),
        (Some(old), None) => format!("deleted file mode {}\n", mode(old)),
        _ => String::new(),
    };
    let (before, after, mut config) = (text(old), text(new), similar::TextDiff::configure());
    let lines = config.timeout(std::time::Duration::from_secs(2)).diff_lines(&before, &after);
    format!(
        "diff --git a/{path} b/{path}\n{modes}{}",
        lines.unified_diff().header(&name(old, "a"), &name(new, "b"))
    )
}

impl Render for Previewed {
    fn render(&self, page: &mut Page) {
        let Effects { syntax_errors, broken, findings, stale, gaps } = &self.effects;
        let sure = broken.iter().filter(|it| it.confidence == Confidence::Sure).count();
        let possible = match broken.len() - sure {
            0 => String::new(),
            count => format!(" ({count} more possible)"),
        };
        let counts = crate::listed([
            counted(syntax_errors.len(), "syntax error"),
            counted(sure, "broken use") + &possible,
            counted(findings.len(), "finding"),
            counted(stale.len(), "stale entry"),
        ]);
        let draw = |limit: usize| {
            let (mut page, most) = (Page::default(), limit.min(MAX_LISTED));
            page.code(&self.diff, limit);
            page.section("Syntax errors", syntax_errors, most, |it| {
                format!(
                    "{}: {}{}",
                    it.path,
                    it.message,
                    if it.is_new { "" } else { " (it had one before)" }
                )
            });
            page.section("Broken uses", broken, most, |it| {
                format!("{}  {}{}", it.spot, it.message, doubt(it.confidence))
            });
            page.section("Findings of checks", findings, most, |it| {
                format!("{}:{}  {}", it.path, it.line, it.summary())
            });
            page.section("Entries that go stale", stale, most, |it| {
                format!(
                    "{}  {}",
                    it.id.short(),
                    headline(it.text.as_deref().unwrap_or_default(), 80)
                )
            });
            page.section("Also at work there", &self.others, most, Neighbour::line);
            page.gaps(gaps);
            let (id, files) = (self.id.short(), counted(self.files.len(), "file"));
            page.styled(Style::Heading, format!("Edit {id} of {files}: {counts}."));
            page.line(format!("Nothing is written yet. To write it: tenet edit commit {id}"));
            page
        };
        page.append(Page::fitting(self.room, 2_000, draw));
    }
}
