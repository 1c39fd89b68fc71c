//! Uses of what a diff took away.
//!
//! The index holds only today's code, in which such a use leads nowhere, just as a library's does.
//! So it is known by its name, in a file that has some tie to the one that lost the definition.

use std::collections::BTreeSet;

use crate::folder_of;
use rustc_hash::{FxHashMap, FxHashSet};
use tenet_syntax::{Expr, Facts, Site, SiteKind};

use crate::{Confidence, FileId, Graph, Index, Language, Place, Removed, Term, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dangling<'a> {
    pub place: Place,
    pub line: u32,
    pub removed: &'a Removed,
}

/// What one file says, and where its sites lead.
struct User {
    resolved: FxHashSet<u32>,
    /// The lines and names of the imports that lead somewhere.
    imported: FxHashSet<(u32, String)>,
    uses: FxHashSet<FileId>,
    words: FxHashSet<String>,
}

impl<'a> Dangling<'a> {
    /// In order of file and line.
    pub fn find(index: &Index, removed: impl IntoIterator<Item = &'a Removed>) -> Vec<Self> {
        let (graph, mut users, mut found) =
            (Graph::new(index), FxHashMap::default(), BTreeSet::new());
        for removed in removed {
            let (family, name) = (Language::of_path(&removed.path).family(), removed.name());
            let files: BTreeSet<_> = index.files_with(Term::mentions(name)).collect();
            for file in files.into_iter().filter(|&file| index.language(file).family() == family) {
                let user = users.entry(file).or_insert_with(|| User::of(index, &graph, file));
                let sites = user.dangling(index, graph.facts(file), file, removed);
                found.extend(sites.into_iter().map(|site| (file, site.line, site.within, removed)));
            }
        }
        let found = found.into_iter();
        found
            .map(|(file, line, symbol, removed)| Self {
                place: Place { file, symbol },
                line,
                removed,
            })
            .collect()
    }
}

impl User {
    fn of(index: &Index, graph: &Graph, file: FileId) -> Self {
        let (mut edges, facts) = (graph.from_file(file).edges, graph.facts(file));
        edges.retain(|edge| edge.confidence == Confidence::Sure);
        let resolved: FxHashSet<_> = edges.iter().filter_map(|edge| edge.site).collect();
        let imports = resolved.iter().map(|&site| &facts.sites[site as usize]);
        let imports = imports.filter(|site| site.kind == SiteKind::Import);
        Self {
            imported: imports.map(|site| (site.line, facts.name(site.name).to_owned())).collect(),
            resolved,
            uses: edges.iter().map(|edge| edge.to.file).collect(),
            words: words::words(&index.source(file)).map(|(_, word)| word.to_owned()).collect(),
        }
    }

    fn dangling<'f>(
        &self,
        index: &Index,
        facts: &'f Facts,
        file: FileId,
        removed: &Removed,
    ) -> Vec<&'f Site> {
        let (path, name, homes) = (index.path(file), removed.name(), removed.homes());
        let says = |home: &&str| words::words(home).all(|(_, word)| self.words.contains(word));
        let is_near = folder_of(path) == folder_of(&removed.path);
        let uses_its_file = index.file(&removed.path).is_some_and(|home| self.uses.contains(&home));
        let is_tied = match removed.owner() {
            // Libraries have members of every common name, so more than a package must be shared.
            Some(owner) => says(&owner) || uses_its_file,
            None => is_near || uses_its_file || homes.iter().any(says),
        };
        if !is_tied {
            return Vec::new();
        }
        let lost = (0..).zip(&facts.sites).filter(|(place, _)| !self.resolved.contains(place));
        // An import is a site in each space, and leads somewhere if one of them does.
        let lost = lost.map(|(_, site)| site).filter(|site| {
            site.kind != SiteKind::Import
                || !self.imported.contains(&(site.line, facts.name(site.name).to_owned()))
        });
        let is_member = removed.owner().is_some();
        let is_bound = |name| facts.bindings.iter().any(|it| facts.name(it.name) == name);
        let is_imported =
            lost.clone().any(|it| it.kind == SiteKind::Import && facts.name(it.name) == name);
        let aliases = facts.bindings.iter().filter(|binding| {
            is_imported
                && facts.last_name(binding.value).is_some_and(|last| facts.name(last) == name)
        });
        let aliases: Vec<_> = aliases.map(|binding| facts.name(binding.name)).collect();
        let is_use = |site: &&Site| {
            let written = facts.name(site.name);
            match facts.expr(site.target) {
                _ if site.kind == SiteKind::Import => written == name && !is_member,
                Expr::Member(..) if is_member => written == name,
                Expr::Member(of, ..) => {
                    let of = facts.last_name(of).map(|of| facts.name(of));
                    written == name && of.is_some_and(|of| homes.contains(&of))
                }
                // A name that is still bound, though not by a lost import, is a local one.
                _ => {
                    !is_member
                        && (aliases.contains(&written) || (written == name && !is_bound(name)))
                }
            }
        };
        lost.filter(is_use).collect()
    }
}

impl Removed {
    fn name(&self) -> &str {
        match &self.symbol {
            Some(symbol) => symbol.rsplit('.').next().unwrap_or(symbol),
            None => self.module(),
        }
    }

    fn owner(&self) -> Option<&str> {
        self.symbol.as_ref()?.rsplit('.').nth(1)
    }

    fn module(&self) -> &str {
        let file = self.path.rsplit('/').next().unwrap_or_default();
        file.split('.').next().unwrap_or(file)
    }

    /// The names that lead to it: its type, its module and its package.
    fn homes(&self) -> Vec<&str> {
        let package = folder_of(&self.path).rsplit('/').next().filter(|name| !name.is_empty());
        [self.owner(), Some(self.module()), package].into_iter().flatten().collect()
    }
}
