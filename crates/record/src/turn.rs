use std::collections::{BTreeMap, BTreeSet};

use crate::batch::files;
use crate::{
    Batch, Body, Digest, Draft, Line, MAX_BATCH_BYTES, Move, RecordError, Revision, Shelf, Slot,
    Store, Tips, Writer,
};

/// One writer's turn at a store.
///
/// Every move starts from where [`Turn::tips`] has the ref. If something that takes no lock moved
/// it, the call fails with [`RecordError::Moved`], and the writer decides again in a new turn.
pub struct Turn<'a> {
    store: &'a dyn Store,
    writer: Box<dyn Writer + 'a>,
    tips: Tips,
}

type Changes<'a> = BTreeMap<Slot, Vec<(Digest, Body<'a>)>>;

impl<'a> Turn<'a> {
    pub fn wait(store: &'a dyn Store) -> Result<Self, RecordError> {
        let writer = store.lock()?;
        Ok(Self { store, writer, tips: store.tips()? })
    }

    pub fn tips(&self) -> &Tips {
        &self.tips
    }

    /// Adds all of `batch` to the chain as one commit, or none of it.
    pub fn append(&mut self, batch: &Batch) -> Result<Revision, RecordError> {
        let mut tips = self.stage(batch)?;
        let head = tips.remove(&Slot::Record).expect("a store names every commit that it writes");
        // In two steps, so that no crash leaves an event without its receipts.
        self.set_all(tips)?;
        self.set(Slot::Record, &head)?;
        Ok(head)
    }

    /// Writes what [`Self::append`] would, and gives the tips that it would leave. No ref moves.
    pub fn stage(&mut self, batch: &Batch) -> Result<Tips, RecordError> {
        // A ledger that is abandoned comes back whole, in as many commits as that takes.
        let new = batch.lines.iter().filter(|line| line.row().is_none());
        let bytes = new.map(|line| line.bytes().len() + 1).sum();
        RecordError::check_size("a batch of events", bytes, MAX_BATCH_BYTES)?;
        let (mut files, mut tips) = (files(&batch.lines), self.tips.clone());
        let file = files.pop().unwrap_or_default();
        let parent = self.pile(tips.get(&Slot::Record), files)?;
        let bodies = batch.receipts.iter().map(|(digest, body)| (*digest, Body::New(body)));
        let (slots, mut drafts) = shelves(&self.tips, by_shelf(bodies));
        drafts.push(Draft::Events { parent: parent.as_ref(), file: &file });
        tips.extend(slots.into_iter().chain([Slot::Record]).zip(self.writer.write(&drafts)?));
        Ok(tips)
    }

    /// The head of a chain that has `lines` after `parent`, in as few commits as hold them. No ref
    /// moves.
    pub fn stack(
        &mut self,
        parent: Option<&Revision>,
        lines: &[Line],
    ) -> Result<Option<Revision>, RecordError> {
        self.pile(parent, files(lines))
    }

    fn pile(
        &mut self,
        parent: Option<&Revision>,
        files: Vec<Vec<u8>>,
    ) -> Result<Option<Revision>, RecordError> {
        let mut head = parent.cloned();
        for file in files {
            let draft = Draft::Events { parent: head.as_ref(), file: &file };
            head = self.writer.write(&[draft])?.pop();
        }
        Ok(head)
    }

    pub fn set(&mut self, slot: Slot, to: &Revision) -> Result<(), RecordError> {
        self.set_all([(slot, to.clone())])
    }

    /// Adds what the shelves of `theirs` hold, but for `redacted`. It takes away nothing.
    pub fn merge_receipts(
        &mut self,
        theirs: &Tips,
        redacted: &BTreeSet<Digest>,
    ) -> Result<(), RecordError> {
        let (mut adopted, mut changes) = (Vec::new(), Changes::new());
        for slot in Shelf::all().map(Slot::Shelf) {
            let own = self.tips.get(&slot);
            let Some(their) = theirs.get(&slot).filter(|their| Some(*their) != own) else {
                continue;
            };
            let mut own = own.map(|own| self.store.listing(own)).transpose()?.unwrap_or_default();
            let mut edits = Vec::new();
            for (digest, blob) in self.store.listing(their)? {
                match own.remove(&digest) {
                    None if redacted.contains(&digest) => edits.push((digest, Body::Removed)),
                    // One digest has one body, so one of the two copies is damaged.
                    Some(ours) if ours != blob && self.holds(digest)? => {
                        edits.push((digest, Body::Stored(ours)));
                    }
                    _ => {}
                }
            }
            edits.extend(own.into_iter().map(|(digest, blob)| (digest, Body::Stored(blob))));
            if edits.is_empty() {
                adopted.push((slot, their.clone()));
            } else {
                changes.insert(slot, edits);
            }
        }
        let merged = self.write_shelves(theirs, changes)?;
        self.set_all(adopted.into_iter().chain(merged))
    }

    /// Takes these receipts off the shelves, and counts those that were there.
    pub fn erase(&mut self, digests: &BTreeSet<Digest>) -> Result<usize, RecordError> {
        let held = self.store.receipts(&self.tips, &Vec::from_iter(digests.iter().copied()))?;
        let changes = by_shelf(held.keys().map(|digest| (*digest, Body::Removed)));
        let emptier = self.write_shelves(&self.tips.clone(), changes)?;
        self.set_all(emptier)?;
        Ok(held.len())
    }

    fn holds(&self, digest: Digest) -> Result<bool, RecordError> {
        Ok(!self.store.receipts(&self.tips, &[digest])?.is_empty())
    }

    fn write_shelves(
        &mut self,
        bases: &Tips,
        changes: Changes,
    ) -> Result<Vec<(Slot, Revision)>, RecordError> {
        let (slots, drafts) = shelves(bases, changes);
        let written = if drafts.is_empty() { Vec::new() } else { self.writer.write(&drafts)? };
        Ok(slots.into_iter().zip(written).collect())
    }

    fn set_all(
        &mut self,
        targets: impl IntoIterator<Item = (Slot, Revision)>,
    ) -> Result<(), RecordError> {
        let moves = Move::between(&self.tips, &Tips::from_iter(targets));
        if !moves.is_empty() {
            self.writer.move_refs(&moves)?;
        }
        self.tips.extend(moves.into_iter().map(|done| (done.slot, done.to)));
        Ok(())
    }
}

fn by_shelf<'a>(bodies: impl Iterator<Item = (Digest, Body<'a>)>) -> Changes<'a> {
    let mut changes = Changes::new();
    for (digest, body) in bodies {
        changes.entry(Slot::Shelf(Shelf::of(&digest))).or_default().push((digest, body));
    }
    changes
}

fn shelves<'a>(bases: &'a Tips, changes: Changes<'a>) -> (Vec<Slot>, Vec<Draft<'a>>) {
    let draft = |(slot, changes)| (slot, Draft::Shelf { base: bases.get(&slot), changes });
    changes.into_iter().map(draft).unzip()
}
