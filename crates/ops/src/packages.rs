//! The packages of a work tree, and which of them use which.

use std::collections::BTreeMap;

use tenet_graph::{
    Confidence, EdgeKind, FileId, Graph, Index, Language, SymbolKind, SymbolRef, folder_of,
};

use crate::Spot;

/// By the user and the used, the first place that shows it.
pub(crate) type Uses = BTreeMap<(String, String), Spot>;

/// The names of packages, by the folders of their manifests.
pub(crate) struct Packages(pub(crate) BTreeMap<String, String>);

impl Packages {
    pub(crate) fn of(index: &Index) -> Self {
        let packages = nodes(index, SymbolKind::Package).into_iter();
        Self(
            packages
                .map(|it| (folder_of(index.path(it.file)).to_owned(), index.name(it).to_owned()))
                .collect(),
        )
    }

    /// The folder of the nearest one around a path.
    fn around<'a>(&self, path: &'a str) -> Option<&'a str> {
        let mut folders =
            std::iter::successors(Some(path), |it| (!it.is_empty()).then(|| folder_of(it)));
        folders.find(|it| self.0.contains_key(*it))
    }

    pub(crate) fn is_manifest(&self, index: &Index, path: &str) -> bool {
        let mut symbols = index.file(path).into_iter().flat_map(|file| index.symbols_in(file));
        self.0.contains_key(folder_of(path))
            && symbols.any(|it| index.symbol(it).kind == SymbolKind::Package)
    }

    /// The name of the package that holds a path, if any does, and the path's folder.
    pub(crate) fn holders<'a>(&'a self, path: &'a str) -> (Option<&'a str>, &'a str) {
        let package = self.around(path).map(|folder| self.0[folder].as_str());
        (package, Some(folder_of(path)).filter(|it| !it.is_empty()).unwrap_or("."))
    }

    /// Two packages, or within one two folders.
    fn ends(&self, paths: [&str; 2]) -> [String; 2] {
        let [from, to] = paths.map(|path| self.holders(path));
        let name = |(package, folder): (Option<&str>, &str)| {
            package.filter(|_| from.0 != to.0).unwrap_or(folder).to_owned()
        };
        [name(from), name(to)]
    }

    pub(crate) fn uses(&self, index: &Index, files: Vec<FileId>) -> Uses {
        let (graph, mut uses) = (Graph::new(index), Uses::new());
        let is_code = |file: &FileId| {
            !index.is_test(*file)
                && !matches!(index.language(*file), Language::Format(_) | Language::Text)
        };
        for edge in files.into_iter().filter(is_code).flat_map(|file| graph.from_file(file).edges) {
            let [from, to] = self.ends([edge.from, edge.to].map(|it| index.path(it.file)));
            if from != to && edge.confidence == Confidence::Sure && edge.kind != EdgeKind::Overrides
            {
                uses.entry((from, to)).or_insert_with(|| Spot::new(index, edge.from, edge.line));
            }
        }
        uses
    }
}

/// The nodes of one kind in the manifests outside the tests.
pub(crate) fn nodes(index: &Index, kind: SymbolKind) -> Vec<SymbolRef> {
    let is_manifest = |file: &FileId| {
        let extension = index.path(*file).rsplit('.').next().unwrap_or_default();
        ["toml", "json", "yaml", "yml", "mod", "xml"].contains(&extension) && !index.is_test(*file)
    };
    let symbols = index.files().filter(is_manifest).flat_map(|file| index.symbols_in(file));
    symbols.filter(|&symbol| index.symbol(symbol).kind == kind).collect()
}
