//! `#include`, `require` and `source`, whose search paths are set outside the source.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_syntax::{Expr, SiteKind};

use super::{file_name, folder_of, join, whole};
use crate::resolve::Resolver;
use crate::resolve::value::{Module, Value};
use crate::{FileId, Index};

/// How many files one file is taken to see. Definitions in the rest are only `possible`.
const MAX_SIGHT: usize = 800;
/// Folders that are usually on a search path.
const SEARCHED: [&str; 8] = ["include", "inc", "src", "lib", "test", "tests", "spec", "uapi"];

/// Files of code by their names.
pub(super) struct Files(FxHashMap<String, Vec<FileId>>);

impl Files {
    fn of(index: &Index) -> Self {
        let mut files: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (file, path) in index.paths().filter(|&(file, _)| index.language(file).is_code()) {
            files.entry(file_name(path).to_owned()).or_default().push(file);
        }
        Self(files)
    }
}

pub(in crate::resolve) fn is_header(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.starts_with(['h', 'H']))
}

impl Resolver<'_> {
    /// A path that starts with `<` is not looked for beside the file, and one with `./` only there.
    pub(super) fn included(&self, file: FileId, written: &str) -> Value {
        let (user, path) = (self.index.path(file), written.trim_start_matches('<'));
        let beside = self.index.file(&join(folder_of(user), path)).filter(|_| path == written);
        let found = beside.or_else(|| self.searched(user, path, path != written));
        found.map_or(Value::Foreign, |found| Value::Module(whole(found)))
    }

    /// The one file that ends in `path` under the search folder that is nearest to its user.
    fn searched(&self, user: &str, path: &str, may_be_library: bool) -> Option<FileId> {
        let files = self.layout.includes.get_or_init(|| Files::of(self.index));
        let rank = |&file: &FileId| {
            let root = self.index.path(file).strip_suffix(path)?;
            let root = if root.is_empty() { root } else { root.strip_suffix('/')? };
            let (mut project, mut steps) = (root, 0);
            while SEARCHED.contains(&file_name(project)) {
                (project, steps) = (folder_of(project), steps + 1);
            }
            let is_above = project.is_empty()
                || user.strip_prefix(project).is_some_and(|rest| rest.starts_with('/'));
            // `<string.h>` is not the `string.h` of some folder deep in the project, nor its user's.
            let is_bare = may_be_library && !path.contains('/') && steps == 0;
            (!is_bare || root.is_empty())
                .then_some((is_above.then_some((project.len(), -steps)), file))
        };
        let mut ranked: Vec<_> = files.0.get(file_name(path))?.iter().filter_map(rank).collect();
        ranked.sort();
        let (best, file) = ranked.pop()?;
        ranked.last().is_none_or(|(next, _)| *next < best).then_some(file)
    }

    /// A file, and those that it includes directly or through others.
    pub(in crate::resolve) fn sight(&self, file: FileId) -> Rc<FxHashSet<FileId>> {
        self.sights.get(&self.trail, file, || {
            let (mut seen, mut queue, mut next) = (FxHashSet::from_iter([file]), vec![file], 0);
            while let Some(&file) = queue.get(next).filter(|_| seen.len() < MAX_SIGHT) {
                next += 1;
                queue.extend(self.includes(file).iter().filter(|&&included| seen.insert(included)));
            }
            Rc::new(seen)
        })
    }

    fn includes(&self, file: FileId) -> Rc<[FileId]> {
        self.includes.get(&self.trail, file, || {
            let facts = self.facts(file);
            let imports = facts.sites.iter().filter(|site| {
                site.kind == SiteKind::Import && matches!(facts.expr(site.target), Expr::Module(_))
            });
            let files = imports.filter_map(|site| match self.value(file, site.target) {
                Value::Module(Module::Block(block)) => Some(block.file),
                _ => None,
            });
            files.collect()
        })
    }
}
