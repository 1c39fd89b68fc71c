use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{
    Blob, Body, Commit, Digest, Draft, Line, Move, PushFailure, RecordError, Remote, Revision,
    Shelf, Slot, Store, Stretch, Tips, Writer,
};

/// A store that lasts as long as the value does. As in git, an object is named by its content.
#[derive(Debug, Default)]
pub struct MemoryStore {
    objects: Mutex<BTreeMap<String, Arc<Object>>>,
    tips: Mutex<Tips>,
    turn: Mutex<()>,
}

/// One store as the remote of another.
pub struct MemoryRemote<'a> {
    pub clone: &'a MemoryStore,
    pub remote: &'a MemoryStore,
}

#[derive(Debug)]
enum Object {
    Events { parent: Option<Revision>, file: Vec<u8> },
    Shelf(BTreeMap<Digest, Blob>),
    Body(Vec<u8>),
}

impl MemoryStore {
    fn object(&self, id: &str) -> Result<Arc<Object>, RecordError> {
        hold(&self.objects).get(id).cloned().ok_or_else(|| damaged(id))
    }

    fn add(&self, content: &[&[u8]], object: Object) -> String {
        let id = Digest::of(content.concat()).to_string();
        hold(&self.objects).insert(id.clone(), Arc::new(object));
        id
    }

    fn add_draft(&self, draft: &Draft) -> Result<String, RecordError> {
        let (base, changes) = match draft {
            Draft::Shelf { base, changes } => (base, changes),
            Draft::Events { parent, file } => {
                let after = parent.map_or("", |parent| &parent.0).as_bytes();
                let object = Object::Events { parent: parent.cloned(), file: file.to_vec() };
                return Ok(self.add(&[b"events", after, file], object));
            }
        };
        let mut listing = base.map(|base| self.listing(base)).transpose()?.unwrap_or_default();
        for (digest, body) in changes {
            match body {
                Body::New(body) => {
                    listing.insert(*digest, Blob(self.add(&[body], Object::Body(body.to_vec()))))
                }
                Body::Stored(blob) => listing.insert(*digest, blob.clone()),
                Body::Removed => listing.remove(digest),
            };
        }
        Ok(self.add(&[format!("{listing:?}").as_bytes()], Object::Shelf(listing)))
    }

    /// Copies an object and all that it reaches.
    fn copy_from(&self, source: &Self, id: &str) -> Result<(), RecordError> {
        let mut wanted = vec![id.to_owned()];
        let mut found = Vec::new();
        while let Some(id) = wanted.pop() {
            if self.object(&id).is_err() {
                let object = source.object(&id)?;
                match &*object {
                    Object::Events { parent, .. } => wanted.extend(parent.clone().map(|it| it.0)),
                    Object::Shelf(listing) => {
                        wanted.extend(listing.values().map(|it| it.0.clone()))
                    }
                    Object::Body(_) => {}
                }
                found.push((id, object));
            }
        }
        hold(&self.objects).extend(found);
        Ok(())
    }

    fn swap(&self, moves: &[Move]) -> Result<(), RecordError> {
        moves.iter().try_for_each(|it| self.object(&it.to.0).map(drop))?;
        let mut tips = hold(&self.tips);
        if moves.iter().any(|it| tips.get(&it.slot) != it.from.as_ref()) {
            return Err(RecordError::Moved);
        }
        tips.extend(moves.iter().map(|it| (it.slot, it.to.clone())));
        Ok(())
    }
}

impl Store for MemoryStore {
    fn tips(&self) -> Result<Tips, RecordError> {
        Ok(hold(&self.tips).clone())
    }

    fn commits(
        &self,
        head: &Revision,
        is_known: &dyn Fn(&Revision) -> bool,
    ) -> Result<Stretch, RecordError> {
        Stretch::walk(head, is_known, |revision| match &*self.object(&revision.0)? {
            Object::Events { parent, file } => {
                let lines = Line::split(file).collect();
                Ok((parent.clone(), Commit { revision: revision.clone(), lines }))
            }
            _ => Err(damaged(&revision.0)),
        })
    }

    fn listing(&self, shelf: &Revision) -> Result<BTreeMap<Digest, Blob>, RecordError> {
        match &*self.object(&shelf.0)? {
            Object::Shelf(listing) => Ok(listing.clone()),
            _ => Err(damaged(&shelf.0)),
        }
    }

    fn receipts(
        &self,
        tips: &Tips,
        digests: &[Digest],
    ) -> Result<BTreeMap<Digest, Vec<u8>>, RecordError> {
        let mut bodies = BTreeMap::new();
        for digest in digests {
            if let Some(shelf) = tips.get(&Slot::Shelf(Shelf::of(digest)))
                && let Some(blob) = self.listing(shelf)?.get(digest)
                && let Object::Body(body) = &*self.object(&blob.0)?
                && Digest::of(body) == *digest
            {
                bodies.insert(*digest, body.clone());
            }
        }
        Ok(bodies)
    }

    fn lock(&self) -> Result<Box<dyn Writer + '_>, RecordError> {
        Ok(Box::new(MemoryWriter { store: self, _turn: hold(&self.turn) }))
    }
}

struct MemoryWriter<'a> {
    store: &'a MemoryStore,
    _turn: MutexGuard<'a, ()>,
}

impl Writer for MemoryWriter<'_> {
    fn write(&mut self, drafts: &[Draft]) -> Result<Vec<Revision>, RecordError> {
        drafts.iter().map(|draft| self.store.add_draft(draft).map(Revision)).collect()
    }

    fn move_refs(&mut self, moves: &[Move]) -> Result<(), RecordError> {
        self.store.swap(moves)
    }
}

impl Remote for MemoryRemote<'_> {
    fn tips(&self) -> Result<Tips, RecordError> {
        self.remote.tips()
    }

    fn fetch(&self, revisions: &[&Revision]) -> Result<(), RecordError> {
        revisions.iter().try_for_each(|it| self.clone.copy_from(self.remote, &it.0))
    }

    fn push(&self, moves: &[Move]) -> Result<(), RecordError> {
        moves.iter().try_for_each(|it| self.remote.copy_from(self.clone, &it.to.0))?;
        self.remote.swap(moves).map_err(|error| RecordError::Push {
            remote: "memory".to_owned(),
            why: error.to_string(),
            failure: PushFailure::Contended,
        })
    }

    fn forget_shelves(&self, _: &Tips) -> Result<(), RecordError> {
        Ok(())
    }
}

fn damaged(id: &str) -> RecordError {
    RecordError::Damaged(format!("object {id} is absent, or of another kind"))
}

fn hold<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
