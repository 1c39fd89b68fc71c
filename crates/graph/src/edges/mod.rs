//! Who uses what.

mod ahead;
mod compiler;
mod edge;
mod incoming;
mod outgoing;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

pub use self::edge::{Confidence, Edge, EdgeKind, Edges, Place};
use crate::resolve::Resolver;
use crate::{FileId, Index, Language, Options, Phase, Progress};

/// A resolver keeps what it has read, so a pass over every file takes a new one this often.
const FILES_PER_RESOLVER: usize = 512;
/// And sooner, once it holds so many stored bytes of facts, which take several times that to use.
const BYTES_PER_RESOLVER: usize = 48 << 20;

/// Resolves edges when asked, and keeps what it has worked out for the next question.
pub struct Graph<'a> {
    index: &'a Index,
    resolver: Resolver<'a>,
}

impl<'a> Graph<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self { index, resolver: Resolver::new(index, true) }
    }

    /// For a pass over more files than should stay in memory.
    fn passing(index: &'a Index) -> Self {
        Self { index, resolver: Resolver::new(index, false) }
    }

    /// Resolves every file on all cores, and gives what `each` makes of its edges, in order of file.
    pub fn map_files<T: Send>(
        index: &Index,
        options: &Options,
        each: impl Fn(&Graph, FileId, Edges) -> T + Sync,
    ) -> Vec<T> {
        let files = index.files().filter(|&file| index.language(file) != Language::Text);
        Self::map_some(index, options, files.collect(), each)
    }

    /// As [`Self::map_files`], for some of them.
    pub fn map_some<T: Send>(
        index: &Index,
        options: &Options,
        files: Vec<FileId>,
        each: impl Fn(&Graph, FileId, Edges) -> T + Sync,
    ) -> Vec<T> {
        let done = AtomicUsize::new(0);
        let batch = files.len().div_ceil(rayon::current_num_threads()).clamp(1, FILES_PER_RESOLVER);
        let batches = files.par_chunks(batch).with_max_len(1).map(|batch| {
            let mut graph = Graph::passing(index);
            let resolve = |&file: &FileId| {
                if graph.resolver.read_bytes() > BYTES_PER_RESOLVER {
                    graph = Graph::passing(index);
                    index.release_pages();
                }
                options.report(Progress {
                    phase: Phase::Resolving,
                    done: done.fetch_add(1, Relaxed) + 1,
                    total: files.len(),
                });
                let edges = graph.from_file(file);
                graph.resolver.finish_with(file);
                each(&graph, file, edges)
            };
            let made: Vec<_> = batch.iter().map(resolve).collect();
            index.release_pages();
            made
        });
        batches.flatten_iter().collect()
    }

    /// How many edges there are, of every kind.
    pub fn count(index: &Index, options: &Options) -> usize {
        Self::map_files(index, options, |_, _, found| found.edges.len()).into_iter().sum()
    }

    /// The name that an edge's site is written with, or else that of its target.
    pub fn written_name(&self, edge: &Edge) -> &str {
        let (from, to) = (self.resolver.facts(edge.from.file), self.resolver.facts(edge.to.file));
        match (edge.site, edge.to.symbol) {
            (Some(site), _) => from.name(from.sites[site as usize].name),
            (None, symbol) => symbol.map_or("", |symbol| to.name(to.symbol(symbol).name)),
        }
    }

    /// In a pass over many files, they go away with this graph.
    pub fn facts(&self, file: FileId) -> &crate::Facts {
        self.resolver.facts(file)
    }
}
