//! From a path as it is written to a file.

use tenet_syntax::{Expr, ExprId, Format, Language};

use crate::FileId;
use crate::resolve::Resolver;
use crate::resolve::modules::folder_of;

impl Resolver<'_> {
    /// One file at most, unless the path ends in a slash and a member of it is wanted.
    pub(super) fn linked_files(&self, from: FileId, path: ExprId) -> Vec<FileId> {
        let facts = self.facts(from);
        match facts.expr(path) {
            Expr::Or(first, second) => Some(self.linked_files(from, first))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(|| self.linked_files(from, second)),
            Expr::Module(path) if facts.name(path).ends_with('/') => {
                let folder = self.places(from, facts.name(path)).next();
                let under = folder.into_iter().flat_map(|it| self.index.paths_from(&(it + "/")));
                under.map(|(file, _)| file).collect()
            }
            Expr::Module(path) => Vec::from_iter(self.linked_file(from, facts.name(path))),
            _ => Vec::new(),
        }
    }

    pub(super) fn linked_file(&self, from: FileId, path: &str) -> Option<FileId> {
        let exact = self.places(from, path).find_map(|place| self.index.file(&place));
        let is_npm = self.index.language(from) == Language::Format(Format::PackageJson);
        exact.or_else(|| {
            is_npm.then(|| self.script_entry(folder_of(self.index.path(from)), path))?
        })
    }

    /// Where a path may lead, best first. The root that `/a` starts at can be a site's, a
    /// submodule's or the repository's, so each folder above the file is tried.
    fn places(&self, from: FileId, path: &str) -> impl Iterator<Item = String> {
        let (mut steps, mut ups) = (Vec::new(), 0);
        for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
            match step {
                ".." => ups += usize::from(steps.pop().is_none()),
                _ => steps.push(step),
            }
        }
        let (own, rest) = (self.index.path(from), steps.join("/"));
        let slashes = own.rmatch_indices('/').map(|(slash, _)| &own[..=slash]);
        let mut folders: Vec<_> = slashes.chain([""]).skip(ups).collect();
        if path.starts_with("./") || path.starts_with("../") {
            folders.truncate(1);
        } else if path.starts_with('/') {
            folders.reverse();
        }
        folders.into_iter().map(move |folder| format!("{folder}{rest}"))
    }
}
