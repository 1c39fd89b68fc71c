//! What was imported: a header, and then each file's rows, which are read when asked for.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{FileId, Index};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) line: u32,
    /// As written.
    pub(crate) name: String,
    pub(crate) target: Target,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Target {
    /// Defined in no file that the compiler indexed.
    Outside,
    Symbol {
        path: String,
        qualified: String,
    },
}

/// By path, the hash of a file's text and its rows in order.
pub(super) type Documents = BTreeMap<String, (u64, Vec<Row>)>;

#[derive(Default, Serialize, Deserialize)]
struct Header {
    /// By path, the hash of a file's text and where its rows start.
    documents: Vec<(String, u64, u64)>,
    /// By the hash of a qualified name, the documents that use it.
    users: BTreeMap<u64, Vec<u32>>,
}

#[derive(Default)]
pub(crate) struct Store {
    header: Header,
    /// Kept open, so that a new import does not change it under a query. With where rows start.
    file: Option<(Mutex<File>, u64)>,
    damaged: AtomicBool,
}

impl Store {
    pub(crate) fn open(path: &Path) -> Self {
        let Ok(mut file) = File::open(path) else { return Self::default() };
        match read_frame(&mut file).zip(file.stream_position().ok()) {
            Some((header, start)) => {
                Self { header, file: Some((Mutex::new(file), start)), damaged: false.into() }
            }
            None => Self { damaged: true.into(), ..Self::default() },
        }
    }

    pub(super) fn is_damaged(&self) -> bool {
        self.damaged.load(Relaxed)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.header.documents.iter().map(|(path, ..)| path.as_str())
    }

    fn document(&self, path: &str) -> Option<&(String, u64, u64)> {
        let documents = &self.header.documents;
        Some(&documents[documents.binary_search_by(|(known, ..)| known.as_str().cmp(path)).ok()?])
    }

    pub(crate) fn covers(&self, path: &str) -> bool {
        self.document(path).is_some()
    }

    /// `None` if the file was not imported, or has changed since.
    pub(crate) fn rows(&self, index: &Index, file: FileId) -> Option<Vec<Row>> {
        let &(_, hash, offset) = self.document(index.path(file))?;
        (xxh3_64(index.source(file).as_bytes()) == hash).then(|| self.rows_at(offset))?
    }

    fn rows_at(&self, offset: u64) -> Option<Vec<Row>> {
        let (file, start) = self.file.as_ref()?;
        let mut file = file.lock().ok()?;
        let rows =
            file.seek(SeekFrom::Start(start + offset)).ok().and_then(|_| read_frame(&mut file));
        self.damaged.fetch_or(rows.is_none(), Relaxed);
        rows
    }

    /// The paths that use a symbol of this qualified name.
    pub(crate) fn users(&self, qualified: &str) -> impl Iterator<Item = &str> {
        let users = self.header.users.get(&xxh3_64(qualified.as_bytes())).into_iter().flatten();
        users.map(|&place| self.header.documents[place as usize].0.as_str())
    }

    pub(super) fn all(&self) -> Documents {
        let documents = self.header.documents.iter();
        documents
            .filter_map(|(path, hash, offset)| {
                Some((path.clone(), (*hash, self.rows_at(*offset)?)))
            })
            .collect()
    }

    pub(super) fn write(path: &Path, documents: &Documents) -> io::Result<()> {
        let (mut header, mut body) = (Header::default(), Vec::new());
        for (place, (document, (hash, rows))) in (0..).zip(documents) {
            header.documents.push((document.clone(), *hash, body.len() as u64));
            body.extend(frame(rows)?);
            for row in rows {
                if let Target::Symbol { qualified, .. } = &row.target {
                    let users = header.users.entry(xxh3_64(qualified.as_bytes())).or_default();
                    users.extend((users.last() != Some(&place)).then_some(place));
                }
            }
        }
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(&frame(&header)?)?;
        file.write_all(&body)?;
        file.persist(path)?;
        Ok(())
    }
}

/// A length, a checksum, and the value.
fn frame(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
    Ok([&(bytes.len() as u64).to_le_bytes()[..], &xxh3_64(&bytes).to_le_bytes(), &bytes].concat())
}

fn read_frame<T: DeserializeOwned>(file: &mut File) -> Option<T> {
    let mut head = [[0; 8]; 2];
    file.read_exact(head.as_flattened_mut()).ok()?;
    let ([len, sum], mut bytes) = (head.map(u64::from_le_bytes), Vec::new());
    file.take(len).read_to_end(&mut bytes).ok()?;
    (xxh3_64(&bytes) == sum).then(|| postcard::from_bytes(&bytes).ok())?
}
