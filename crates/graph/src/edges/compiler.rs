//! Where a compiler's index was imported, its answers take the place of ours.

use rustc_hash::FxHashSet;

use super::{Confidence, Edge, EdgeKind, Graph, Place};
use crate::resolve::Outcome;
use crate::scip::{Row, Target};
use crate::{FileId, SymbolRef};

impl Graph<'_> {
    /// `rows` are those of the site's file.
    pub(super) fn corrected(&self, ours: Outcome, rows: &[Row], line: u32, name: &str) -> Outcome {
        let first = rows.partition_point(|row| (row.line, row.name.as_str()) < (line, name));
        let rows: Vec<_> =
            rows[first..].iter().take_while(|row| row.line == line && row.name == name).collect();
        let theirs: Vec<_> = rows.iter().filter_map(|row| self.target(row)).collect();
        match (&rows[..], &theirs[..]) {
            // The compiler saw only a part of the repository, and so says nothing against the rest.
            ([Row { target: Target::Outside, .. }], _) => {
                let is_unseen =
                    |symbol: &SymbolRef| !self.index.scip().covers(self.index.path(symbol.file));
                Outcome {
                    sure: ours.sure.into_iter().filter(is_unseen).collect(),
                    file: ours.file,
                    ..Outcome::default()
                }
            }
            (_, []) => ours,
            ([_], _) => Outcome { sure: theirs, ..Outcome::default() },
            // A site has no column. Where a line uses one name in several senses, ours tell them apart.
            _ if ours.possible.is_empty()
                && !ours.is_unresolved
                && ours.sure.iter().all(|symbol| theirs.contains(symbol)) =>
            {
                ours
            }
            _ => Outcome { possible: theirs, ..Outcome::default() },
        }
    }

    /// The uses that the compiler saw and our reader did not, as in a macro that it cannot read.
    pub(super) fn unseen_uses(&self, file: FileId) -> Vec<Edge> {
        let Some(rows) = self.index.scip().rows(self.index, file) else { return Vec::new() };
        let facts = self.facts(file);
        let seen: FxHashSet<_> =
            facts.sites.iter().map(|site| (site.line, facts.name(site.name))).collect();
        let unseen = rows.iter().filter(|row| !seen.contains(&(row.line, row.name.as_str())));
        let edges = unseen.filter_map(|row| {
            let (from, to) =
                (Place { file, symbol: facts.symbol_at(row.line) }, self.target(row)?.into());
            Some(Edge {
                from,
                line: row.line,
                to,
                kind: EdgeKind::Reference,
                confidence: Confidence::Sure,
                site: None,
            })
        });
        edges.filter(|edge| edge.from != edge.to).collect()
    }

    /// The files that the compiler says use a symbol, each with the names that it is written by.
    pub(super) fn compiled_users(&self, symbol: SymbolRef) -> Vec<(FileId, Vec<String>)> {
        let (store, facts) = (self.index.scip(), self.facts(symbol.file));
        let users = store
            .users(facts.name(facts.symbol(symbol.symbol).qualified))
            .filter_map(|path| self.index.file(path));
        let named = |file| {
            let rows = store
                .rows(self.index, file)?
                .into_iter()
                .filter(|row| self.target(row) == Some(symbol));
            Some((file, rows.map(|row| row.name).collect()))
        };
        users.filter_map(named).collect()
    }

    fn target(&self, row: &Row) -> Option<SymbolRef> {
        let Target::Symbol { path, qualified } = &row.target else { return None };
        let file = self.index.file(path)?;
        let facts = self.facts(file);
        let symbol =
            facts.symbol_ids().find(|&id| facts.name(facts.symbol(id).qualified) == qualified)?;
        Some(SymbolRef { file, symbol })
    }
}
