//! Calls that were seen to happen, as traces tell of them.
//!
//! A call is kept by the names of its two ends and the text of its caller. It is an edge for as
//! long as both are there, and the caller is as it was.

use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Confidence, Edge, EdgeKind, FileId, Index, SymbolRef};

pub(crate) const CALLS_FILE: &str = "observed-calls-1";

/// A symbol as it was when something was seen of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seen {
    path: String,
    qualified: String,
    text: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub from: Seen,
    pub to: Seen,
    pub count: u64,
    /// The name of the file that told of it.
    pub source: String,
}

impl Seen {
    pub fn new(path: &str, qualified: &str, text: &str) -> Self {
        Self {
            path: path.to_owned(),
            qualified: qualified.to_owned(),
            text: xxh3_64(text.as_bytes()),
        }
    }

    pub fn by_name(&self, index: &Index) -> Option<SymbolRef> {
        index.symbol_in(index.file(&self.path)?, &self.qualified)
    }

    /// Absent once its text has changed.
    pub fn unchanged(&self, index: &Index) -> Option<SymbolRef> {
        let text = |it: SymbolRef| index.symbol(it).span.of(index.kept_source(it.file));
        self.by_name(index).filter(|&symbol| xxh3_64(text(symbol).as_bytes()) == self.text)
    }
}

impl Call {
    /// A trace does not say on which line the call is, so the edge leaves from the caller's name.
    pub fn edge(&self, index: &Index) -> Option<Edge> {
        let (from, to) = (self.from.unchanged(index)?, self.to.by_name(index)?.into());
        let (line, kind, confidence) = (index.symbol(from).line, EdgeKind::Call, Confidence::Sure);
        Some(Edge { from: from.into(), line, to, kind, confidence, site: None })
    }
}

impl Index {
    /// In order of the caller's path.
    pub fn observed_calls(&self) -> &[Call] {
        self.observed
            .get_or_init(|| self.read_beside(CALLS_FILE).ok().flatten().unwrap_or_default())
    }

    /// The next index has them in place of this one's.
    pub fn keep_observed_calls(&self, mut calls: Vec<Call>) -> io::Result<()> {
        calls.sort_by(|a, b| a.from.cmp(&b.from));
        self.write_beside(CALLS_FILE, &calls)
    }

    /// The name of a file that told of the call that an edge is.
    pub fn observer(&self, edge: &Edge) -> Option<&str> {
        let tells = |call: &&Call| {
            call.edge(self)
                .is_some_and(|it| (it.from, it.to, it.kind) == (edge.from, edge.to, edge.kind))
        };
        self.observed_from(edge.from.file).iter().find(tells).map(|call| &*call.source)
    }

    pub(crate) fn observed_from(&self, file: FileId) -> &[Call] {
        let (calls, path) = (self.observed_calls(), self.path(file));
        let later = &calls[calls.partition_point(|call| &*call.from.path < path)..];
        &later[..later.partition_point(|call| call.from.path == path)]
    }

    pub(crate) fn observed_to(&self, file: FileId) -> impl Iterator<Item = &Call> {
        self.observed_calls().iter().filter(move |call| call.to.path == self.path(file))
    }

    /// A file of the cache that outlives the index's format. Absent if there is none.
    pub fn read_beside<T: DeserializeOwned>(&self, name: &str) -> io::Result<Option<T>> {
        match std::fs::read(self.beside(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => postcard::from_bytes(&bytes?).map(Some).map_err(io::Error::other),
        }
    }

    pub fn write_beside(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        crate::write_whole(
            &self.beside(name),
            &postcard::to_stdvec(value).map_err(io::Error::other)?,
        )
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.scip_path.with_file_name(name)
    }
}

/// Adds an edge for each call that no sure edge among them shows already.
pub(crate) fn add_missing(edges: &mut Vec<Edge>, observed: impl Iterator<Item = Edge>) {
    for edge in observed {
        let is_same = |it: &Edge| Edge { line: edge.line, site: None, ..*it } == edge;
        if !edges.iter().any(is_same) {
            edges.push(edge);
        }
    }
}
