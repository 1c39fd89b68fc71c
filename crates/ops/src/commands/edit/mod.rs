//! Edits that are seen before they are made, and made whole or not at all.

mod body;
mod effects;
mod files;
mod journal;
mod patch;
mod preview;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use self::files::Change;
use self::journal::Turn;
pub(crate) use self::journal::is_unfinished;
pub use self::preview::{Preview, Previewed};
use crate::output::{counted, some};
use crate::{Access, Code, Context, Entrance, Error, Operation, Page, Render, ids};

const MAX_FILES: usize = 1_000;

/// Write a previewed edit to the work tree: all of its files, or none
///
/// It refuses if one of them has changed since the preview. Line ends and modes are kept. Nothing is
/// staged or committed in git.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet edit commit 3f9a01bc")]
pub struct Commit {
    /// The id that the preview gave
    pub id: String,
}

/// Take back an edit that was cut off while it was being written
///
/// A preview or a commit does this first, too.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet edit recover")]
pub struct Recover {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Committed {
    pub id: Digest,
    pub files: Vec<String>,
    /// False when the files were as the edit makes them already.
    pub written: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Recovered {
    pub restored: Vec<String>,
    /// Those that someone has changed since, and that are left as they are.
    pub left: Vec<String>,
}

impl Operation for Commit {
    type Answer = Committed;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Committed, Error> {
        let (turn, folder) = (recovered(context)?, preview::folder(context));
        let hint =
            format!("Preview it again. A work tree keeps its last {} previews.", preview::KEPT);
        let id = ids::complete(&self.id, crate::local::digests_in(&folder))?
            .ok_or_else(|| ids::unknown("preview", &self.id, &hint))?;
        let kept =
            std::fs::read(folder.join(id.to_string())).ok().filter(|it| Digest::of(it) == id);
        let changes: Option<Vec<Change>> = kept.and_then(|it| postcard::from_bytes(&it).ok());
        let changes = changes.ok_or_else(|| {
            Error::new(Code::Io, format!("preview {} is damaged", id.short()), hint)
        })?;
        let files = Vec::from_iter(changes.iter().map(|it| it.path.clone()));
        let written = turn.write(changes)?;
        context.note_editing(&files);
        Ok(Committed { id, files, written })
    }
}

impl Operation for Recover {
    type Answer = Recovered;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Recovered, Error> {
        let [restored, left] = Turn::take(context)?.recover()?;
        Ok(Recovered { restored, left })
    }
}

fn recovered<'a>(context: &'a Context) -> Result<Turn<'a>, Error> {
    if !matches!(context.settings.entrance, Entrance::Own) {
        return Err(Error::new(
            Code::NotPermitted,
            "a server does not edit its work tree for a caller",
            "Do it in a clone of your own.",
        ));
    }
    let turn = Turn::take(context)?;
    let [restored, left] = turn.recover()?;
    if restored.len() + left.len() > 0 {
        context
            .host
            .warn(Recovered { restored, left }.page().to_string().replace('\n', " ").trim_end());
    }
    Ok(turn)
}

impl Render for Committed {
    fn render(&self, page: &mut Page) {
        let verb = if self.written { "is written to" } else { "was already in" };
        page.line(format!(
            "Edit {} {verb} {}: {}.",
            self.id.short(),
            counted(self.files.len(), "file"),
            some(&self.files, 10)
        ));
    }
}

impl Render for Recovered {
    fn render(&self, page: &mut Page) {
        page.line(match self.restored.len() {
            0 => "No file of an unfinished edit had to be put back.".to_owned(),
            count => format!(
                "An edit was cut off, and is taken back in {}: {}.",
                counted(count, "file"),
                some(&self.restored, 5)
            ),
        });
        if !self.left.is_empty() {
            page.line(format!("Changed since, and left alone: {}.", some(&self.left, 20)));
        }
    }
}

/// Preview a `patch`, or a new `body` for each `symbol`, with what it breaks
///
/// Then `commit` its id to write all files or none.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    patch: Option<String>,
    #[serde(default)]
    symbol: Vec<String>,
    #[serde(default)]
    body: Vec<String>,
    commit: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Edited {
    Previewed(Box<Previewed>),
    Committed(Committed),
}

impl Operation for Request {
    type Answer = Edited;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Edited, Error> {
        let Self { patch, symbol, body, commit } = self;
        let plain = |text: String| text.replace("\r\n", "\n");
        match (commit, patch.is_some() || !symbol.is_empty()) {
            (Some(id), false) => Commit { id }.run(context).map(Edited::Committed),
            (None, true) => Ok(Edited::Previewed(
                Previewed::of(
                    context,
                    patch.as_deref(),
                    symbol,
                    body.into_iter().map(plain).collect(),
                )?
                .into(),
            )),
            _ => Err(Error::new(
                Code::Usage,
                "give either an edit to preview, or `commit`",
                "Follow the tool's description.",
            )),
        }
    }
}

impl Render for Edited {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Previewed(answer) => answer.render(page),
            Self::Committed(answer) => answer.render(page),
        }
    }
}
