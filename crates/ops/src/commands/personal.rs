//! Entries that follow one person across projects. They are in that person's home folder, and in no
//! repository.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{EntryId, Scope};

use super::note::{Forgotten, find, forget};
use crate::freshness::Comparison;
use crate::local::notes::{Keeper, Note, Notes, Origin};
use crate::scopes::Resolver;
use crate::views::{NoteView, in_words};
use crate::writing::now;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Writing};

/// Make a note a personal entry, which enters your briefs in every project
///
/// Only a person can. The text goes along, with the name of this project and the note's scope. Its
/// reason and its pinned code stay behind, and the note is forgotten.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet note promote 8c1d\n  \
    tenet note promote 8c1d --at language:rust")]
pub struct Promote {
    /// The note's id, or a unique start of it
    pub id: String,
    /// Where it applies in any project: `/`, a glob or `language:NAME` [default: the note's glob or
    /// language, or else `/`]
    #[arg(long, value_name = "SCOPE")]
    pub at: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Promoted {
    pub id: EntryId,
    pub scope: String,
    /// False when it was a personal entry already.
    pub written: bool,
}

impl Operation for Promote {
    type Answer = Promoted;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Promoted, Error> {
        let notes = Notes::read(context, Keeper::Clone)?;
        let note = find(&notes, Keeper::Clone, &self.id)?;
        let travels =
            |scope: &Scope| matches!(scope, Scope::Root | Scope::Glob { .. } | Scope::Node { .. });
        let scope = match &self.at {
            Some(typed) => {
                context.with_index(|index| Resolver::new(context, index).scope(typed))?
            }
            None if travels(&note.scope) => note.scope.clone(),
            None => Scope::Root,
        };
        if !travels(&scope) {
            let message = format!("`{scope}` is a place in this project alone");
            return Err(Error::new(
                Code::BadScope,
                message,
                "Give `/`, a glob or `language:NAME`.",
            ));
        }
        // A work tree's own folder is often named after a branch.
        let common = context.checkout().common_dir();
        let home = if common.ends_with(".git") {
            common.parent()
        } else {
            Some(context.checkout().root())
        };
        let project =
            home.and_then(|it| it.file_name()).unwrap_or_default().to_string_lossy().into_owned();
        let origin = Some(Origin { project, scope: note.scope.to_string(), time: now() });
        let personal = Note { scope, because: None, pins: Vec::new(), origin, ..note.clone() };
        let (id, scope) = (personal.id(), personal.scope.to_string());
        let (request, text) = (Writing::default().request_id()?, notes.text(note.text)?);
        let written = Notes::keep(context, Keeper::Person, request, personal, &[&text])?;
        Notes::forget(context, Keeper::Clone, &[note.id()])?;
        Ok(Promoted { id, scope, written })
    }
}

impl Render for Promoted {
    fn render(&self, page: &mut Page) {
        let (id, place) = (self.id.short(), in_words(&self.scope));
        page.line(format!("It is personal entry {id}, for {place} in each of your projects."));
    }
}

/// List your personal entries, oldest first
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet personal list")]
pub struct List {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    pub personal: Vec<NoteView>,
}

impl Operation for List {
    type Answer = Listed;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Listed, Error> {
        let notes = Notes::read(context, Keeper::Person)?;
        let views = notes.all().map(|note| NoteView::new(&notes, note, &Comparison::default()));
        Ok(Listed { personal: views.collect::<Result<_, _>>()? })
    }
}

impl Render for Listed {
    fn render(&self, page: &mut Page) {
        self.personal.iter().for_each(|entry| entry.render(page));
        if self.personal.is_empty() {
            page.line("You have no personal entries. `tenet note promote` makes one of a note.");
        }
    }
}

/// Delete personal entries for good. Only a person can
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet personal forget 8c1d")]
pub struct Forget {
    /// The entries' ids, or unique starts of them
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
}

impl Operation for Forget {
    type Answer = Forgotten;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Forgotten, Error> {
        forget(context, Keeper::Person, &self.ids)
    }
}
