//! Notes and personal entries: events and receipts as the record has them, in plain files.
//! One that is forgotten leaves no trace, so the file of events is written anew each time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{fs, io};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Actor, Digest, Event, FORMAT, Line, RequestId, Unreadable};
use tenet_state::{EntryId, EntryKind, Pin, RULES, Scope};

use super::{failed, folder, lock, write};
use crate::freshness::{Sources, Ties};
use crate::writing::now;
use crate::{Code, Context, Error};

const MAX_NOTES: usize = 1_000;

/// The body of a `note.kept`. Its fields mean what they do in a proposal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Note {
    pub(crate) text: Digest,
    pub(crate) scope: Scope,
    pub(crate) kind: EntryKind,
    pub(crate) always: bool,
    pub(crate) because: Option<Digest>,
    pub(crate) pins: Vec<Pin>,
    /// Only a personal entry has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) origin: Option<Origin>,
}

/// The note that a personal entry was.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    /// The name of the repository's folder.
    pub project: String,
    pub scope: String,
    /// When it was promoted.
    #[schemars(with = "String")]
    pub time: Timestamp,
}

/// Who some notes are private to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keeper {
    Clone,
    Person,
}

impl Keeper {
    pub(crate) fn command(self) -> &'static str {
        if self == Self::Clone { "note" } else { "personal" }
    }

    /// The folder of its lock, that of its notes under it, and the kind of their events.
    fn place(self, context: &Context) -> Result<(PathBuf, &'static str, &'static str), Error> {
        if self == Self::Clone {
            return Ok((folder(context), "notes", "note.kept"));
        }
        Ok((super::home()?, "personal", "personal.kept"))
    }
}

impl<'a> From<&'a Note> for Ties<'a> {
    fn from(note: &'a Note) -> Self {
        Self { scopes: std::slice::from_ref(&note.scope), pins: &note.pins }
    }
}

impl Sources for Notes {
    fn sources(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, Error> {
        Ok(digests.iter().filter_map(|it| Some((*it, fs::read(self.receipt(*it)).ok()?))).collect())
    }
}

impl Note {
    /// The id that it will have as an entry.
    pub(crate) fn id(&self) -> EntryId {
        EntryId::of(self.text, &self.scope)
    }

    pub(crate) fn receipts(&self) -> impl Iterator<Item = Digest> {
        [self.text].into_iter().chain(self.because).chain(self.pins.iter().map(|pin| pin.source))
    }
}

pub(crate) struct Notes {
    home: PathBuf,
    folder: PathBuf,
    /// Oldest first. A line of a kind that this build need not know has no note.
    lines: Vec<(Line, Option<Note>)>,
}

impl Notes {
    /// A guest finds none.
    pub(crate) fn read(context: &Context, keeper: Keeper) -> Result<Self, Error> {
        match context.is_guest() {
            true => Ok(Self { folder: PathBuf::new(), home: PathBuf::new(), lines: Vec::new() }),
            false => Self::load(context, keeper),
        }
    }

    fn load(context: &Context, keeper: Keeper) -> Result<Self, Error> {
        let (home, name, kind) = keeper.place(context)?;
        let mut notes = Self { folder: home.join(name), home, lines: Vec::new() };
        let path = notes.events();
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| failed("read", &path, error))?,
        };
        let upgrade = || {
            let message = format!("{} is from a newer release of Tenet", path.display());
            Error::new(Code::Upgrade, message, "Upgrade Tenet.")
        };
        for (number, line) in (1..).zip(Line::split(&bytes)) {
            let damaged = |why: String| {
                let message = format!("event {number} of {} is damaged: {why}", path.display());
                Error::new(Code::Io, message, "Remove that line to keep the other notes.")
            };
            let note = match line.decode() {
                Err(Unreadable::Malformed(why)) => return Err(damaged(why)),
                Ok(event) if event.kind == kind => serde_json::from_str(event.body.get())
                    .map(Some)
                    .map_err(|error| damaged(error.to_string()))?,
                Ok(event) if !event.critical => None,
                _ => return Err(upgrade()),
            };
            notes.lines.push((line, note));
        }
        Ok(notes)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Note> {
        self.lines.iter().filter_map(|(_, note)| note.as_ref())
    }

    pub(crate) fn text(&self, digest: Digest) -> Result<String, Error> {
        let path = self.receipt(digest);
        fs::read_to_string(&path).map_err(|error| failed("read", &path, error))
    }

    /// False if there is one with this text at this scope already.
    pub(crate) fn keep(
        context: &Context,
        keeper: Keeper,
        request: RequestId,
        note: Note,
        bodies: &[&str],
    ) -> Result<bool, Error> {
        context.check_own()?;
        let (home, _, kind) = keeper.place(context)?;
        let _lock = lock(&home)?;
        let mut notes = Self::load(context, keeper)?;
        if notes.all().any(|kept| kept.id() == note.id()) {
            return Ok(false);
        }
        if notes.lines.len() >= MAX_NOTES {
            let message = format!("{MAX_NOTES} are kept already, which is the limit");
            let hint = format!("Drop some with `tenet {} forget`.", keeper.command());
            return Err(Error::new(Code::TooLarge, message, hint));
        }
        for body in bodies {
            write(&home, &notes.receipt(Digest::of(body)), body.as_bytes())?;
        }
        let line = Line::encode(&Event {
            format: FORMAT,
            rules: RULES,
            record: None,
            kind: kind.to_owned(),
            critical: true,
            entity: Some(note.id().0),
            actor: Actor { person: None, agent: context.settings.caller.agent() },
            time: now(),
            request,
            base: Digest::of(""),
            prev: None,
            across: None,
            body: &note,
        })?;
        notes.lines.push((line, Some(note)));
        notes.save().map(|()| true)
    }

    pub(crate) fn forget(context: &Context, keeper: Keeper, ids: &[EntryId]) -> Result<(), Error> {
        Self::erase(context, keeper, ids, &BTreeSet::new())
    }

    /// Forgets the notes whose text is redacted, and gives them. The others lose any redacted
    /// reason or source.
    pub(crate) fn follow_redactions(
        context: &Context,
        redacted: &BTreeSet<Digest>,
    ) -> Result<Vec<EntryId>, Error> {
        let notes = Self::load(context, Keeper::Clone)?;
        let ids = notes.all().filter(|note| redacted.contains(&note.text)).map(Note::id);
        let ids: Vec<_> = ids.collect();
        if redacted.iter().any(|digest| notes.receipt(*digest).exists()) {
            Self::erase(context, Keeper::Clone, &ids, redacted)?;
        }
        Ok(ids)
    }

    fn erase(
        context: &Context,
        keeper: Keeper,
        ids: &[EntryId],
        bodies: &BTreeSet<Digest>,
    ) -> Result<(), Error> {
        let _lock = lock(&keeper.place(context)?.0)?;
        let mut notes = Self::load(context, keeper)?;
        notes.lines.retain(|(_, note)| note.as_ref().is_none_or(|note| !ids.contains(&note.id())));
        notes.save()?;
        let named = notes.all().flat_map(Note::receipts).filter(|digest| !bodies.contains(digest));
        let named = named.map(|digest| notes.receipt(digest));
        let named: BTreeSet<_> = named.collect();
        let files = fs::read_dir(notes.folder.join("receipts")).into_iter().flatten().flatten();
        let mut unnamed = files.map(|file| file.path()).filter(|path| !named.contains(path));
        unnamed
            .try_for_each(|path| fs::remove_file(&path).map_err(|it| failed("remove", &path, it)))
    }

    fn save(&self) -> Result<(), Error> {
        let lines = self.lines.iter().flat_map(|(line, _)| [line.bytes(), b"\n"]);
        write(&self.home, &self.events(), &lines.collect::<Vec<_>>().concat())
    }

    fn events(&self) -> PathBuf {
        self.folder.join("events.jsonl")
    }

    fn receipt(&self, digest: Digest) -> PathBuf {
        self.folder.join("receipts").join(digest.to_string())
    }
}
