use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::housekeeping::{files, sweep_temporary};

use super::TextKey;
use super::pack::{EXTENSION, Pack, Row};
use crate::{EmbedError, Kind, Vector};

/// It bounds the memory of a merge, and what one damaged byte can cost.
const ROWS_PER_PACK: usize = 8192;
const MAX_SPARE_PACKS: usize = 16;
/// Unused vectors are kept up to this many, or as many as are used, for a branch that comes back.
const MAX_SPARE_ROWS: usize = 8192;
const MAX_LISTINGS: usize = 3;

/// The vectors of one model and one kind of text, as they were when it was opened.
pub struct Store {
    folder: PathBuf,
    pub(crate) kind: Kind,
    packs: Vec<Pack>,
    /// The pack and the row.
    places: FxHashMap<TextKey, (u32, u32)>,
}

impl Store {
    pub(super) fn open(folder: PathBuf, kind: Kind) -> Self {
        let mut store = Self { folder, kind, packs: Vec::new(), places: FxHashMap::default() };
        let mut seen = FxHashSet::default();
        for _ in 0..MAX_LISTINGS {
            // A pack that has just gone was merged into one that this listing may lack.
            let mut is_settled = true;
            for path in files(&store.folder, EXTENSION).filter(|path| seen.insert(path.clone())) {
                match Pack::open(&path).map_err(|error| error.kind()) {
                    Ok(pack) => store.hold(pack),
                    Err(ErrorKind::InvalidData) => _ = fs::remove_file(path),
                    Err(kind) => is_settled &= kind != ErrorKind::NotFound,
                }
            }
            if is_settled {
                break;
            }
        }
        store
    }

    pub fn contains(&self, key: TextKey) -> bool {
        self.places.contains_key(&key)
    }

    /// `None` if there is no vector for the text that can be compared with this one.
    pub fn cosine(&self, key: TextKey, with: &Vector) -> Option<f32> {
        let row = self.row(key)?;
        with.cosine_with(row.steps, row.scale)
    }

    pub fn size_bytes(&self) -> usize {
        self.packs.iter().map(Pack::size_bytes).sum()
    }

    /// Saves vectors of one width.
    pub fn add<'a>(
        &mut self,
        vectors: impl IntoIterator<Item = (TextKey, &'a Vector)>,
    ) -> Result<(), EmbedError> {
        let row = |(key, it): (_, &'a Vector)| Row { key, scale: it.scale, steps: &it.steps };
        let rows: Vec<_> = vectors.into_iter().map(row).collect();
        for rows in rows.chunks(ROWS_PER_PACK) {
            let pack = Pack::write(&self.folder, rows);
            self.hold(pack.map_err(|error| EmbedError::WriteCache(self.folder.clone(), error))?);
        }
        Ok(())
    }

    /// Drops the vectors of other widths. A server can put another model behind the same name.
    pub fn keep_width(&mut self, width: usize) {
        let (kept, others): (Vec<_>, _) = self.packs.drain(..).partition(|it| it.width == width);
        self.replace(others, kept);
    }

    /// Merges packs once they are many, and drops vectors that are not `live` once they are most.
    /// A failure leaves the store as it was.
    pub fn tidy(&mut self, live: &FxHashSet<TextKey>) {
        sweep_temporary(&self.folder);
        let used = self.places.keys().filter(|key| live.contains(key)).count();
        let is_wasteful = self.places.len() - used > used.max(MAX_SPARE_ROWS);
        if !is_wasteful && self.packs.len() <= self.places.len() / ROWS_PER_PACK + MAX_SPARE_PACKS {
            return;
        }
        let kept = self.places.keys().filter(|key| !is_wasteful || live.contains(key));
        let mut rows: Vec<_> = kept.filter_map(|&key| self.row(key)).collect();
        rows.sort_by_key(|row| row.steps.len());
        let mut merged = Vec::new();
        let widths = rows.chunk_by(|a, b| a.steps.len() == b.steps.len());
        for rows in widths.flat_map(|rows| rows.chunks(ROWS_PER_PACK)) {
            match Pack::write(&self.folder, rows) {
                Ok(pack) => merged.push(pack),
                Err(_) => return remove(merged),
            }
        }
        let old = std::mem::take(&mut self.packs);
        self.replace(old, merged);
    }

    fn replace(&mut self, old: Vec<Pack>, new: Vec<Pack>) {
        remove(old);
        self.places.clear();
        new.into_iter().for_each(|pack| self.hold(pack));
    }

    fn hold(&mut self, pack: Pack) {
        let number = self.packs.len() as u32;
        self.places.extend(pack.rows().zip(0..).map(|(row, at)| (row.key, (number, at))));
        self.packs.push(pack);
    }

    fn row(&self, key: TextKey) -> Option<Row<'_>> {
        let &(pack, row) = self.places.get(&key)?;
        self.packs[pack as usize].row(row as usize)
    }
}

fn remove(packs: Vec<Pack>) {
    packs.into_iter().for_each(|pack| _ = fs::remove_file(pack.path));
}
