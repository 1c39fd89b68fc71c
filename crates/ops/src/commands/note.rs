use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{EntryId, Proposal, Refusal, ReviewId};

use super::remember::{Proposed, proposal, propose};
use crate::freshness::Comparison;
use crate::local::notes::{Keeper, Note, Notes};
use crate::views::NoteView;
use crate::{Access, Context, Error, Operation, Page, Render, Writing, ids};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Noted {
    pub id: EntryId,
    /// Always null, since a note has none.
    pub review: Option<ReviewId>,
    pub scope: String,
    pub private: bool,
    /// False when the note was there already.
    pub written: bool,
}

impl Render for Noted {
    fn render(&self, page: &mut Page) {
        let (id, verb) = (self.id.short(), if self.written { "Kept" } else { "Already kept" });
        page.line(format!("{verb} note {id}. It is in this clone's briefs, and is never synced."));
    }
}

/// List this clone's notes, oldest first
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet note list")]
pub struct List {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    pub notes: Vec<NoteView>,
}

impl Operation for List {
    type Answer = Listed;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Listed, Error> {
        let notes = Notes::read(context, Keeper::Clone)?;
        let comparison = Comparison::new(context, &notes, notes.all())?;
        let views = notes.all().map(|note| NoteView::new(&notes, note, &comparison));
        Ok(Listed { notes: views.collect::<Result<_, _>>()? })
    }
}

impl Render for Listed {
    fn render(&self, page: &mut Page) {
        self.notes.iter().for_each(|note| note.render(page));
        if self.notes.is_empty() {
            page.line("This clone has no notes. `tenet remember --private` writes one.");
        }
    }
}

/// Delete notes for good
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet note forget 8c1d")]
pub struct Forget {
    /// The notes' ids, or unique starts of them
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Forgotten {
    pub ids: Vec<EntryId>,
}

impl Operation for Forget {
    type Answer = Forgotten;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Forgotten, Error> {
        forget(context, Keeper::Clone, &self.ids)
    }
}

pub(super) fn forget(
    context: &Context,
    keeper: Keeper,
    typed: &[String],
) -> Result<Forgotten, Error> {
    let notes = Notes::read(context, keeper)?;
    let ids = typed.iter().map(|typed| find(&notes, keeper, typed).map(Note::id));
    let ids = ids.collect::<Result<Vec<_>, _>>()?;
    Notes::forget(context, keeper, &ids)?;
    Ok(Forgotten { ids })
}

impl Render for Forgotten {
    fn render(&self, page: &mut Page) {
        self.ids.iter().for_each(|id| page.line(format!("Forgot {}.", id.short())));
    }
}

/// Propose a note to the team, as an entry with the same id
///
/// The note stays in this clone's briefs until the entry is ratified and takes its place.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet note propose 8c1d")]
pub struct Propose {
    /// The note's id, or a unique start of it
    pub id: String,
    /// Ask again for an entry that was declined or retired
    #[arg(long)]
    pub reopen: bool,
    #[command(flatten)]
    pub writing: Writing,
}

impl Operation for Propose {
    type Answer = Proposed;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Proposed, Error> {
        let notes = Notes::read(context, Keeper::Clone)?;
        let note = find(&notes, Keeper::Clone, &self.id)?;
        self.writing.transact(context, |transaction| {
            for digest in note.receipts() {
                if transaction.state()?.is_redacted(digest) {
                    return Err(Refusal::Redacted(digest).into());
                }
                self.writing.file(transaction, "the note", notes.text(digest)?)?;
            }
            let proposal = Proposal { reopen: self.reopen, ..proposal(transaction, note)? };
            Ok(propose(context, transaction, &proposal, &notes.text(note.text)?)?.0)
        })
    }
}

pub(super) fn find<'a>(notes: &'a Notes, keeper: Keeper, typed: &str) -> Result<&'a Note, Error> {
    let id = ids::complete(typed, notes.all().map(|note| note.id().0))?;
    let note = notes.all().find(|note| Some(note.id().0) == id);
    let noun = if keeper == Keeper::Clone { "note" } else { "personal entry" };
    let hint = format!("`tenet {} list` shows them.", keeper.command());
    note.ok_or_else(|| ids::unknown(noun, typed, hint))
}
