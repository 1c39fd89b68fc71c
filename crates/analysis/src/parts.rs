//! Files gathered into the parts that an architect would name, and how those use each other.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tenet_graph::{Edge, EdgeKind, FileId, Index, Language, folder_of};

const MAX_OPENED: usize = 6;
const LISTED_USES: usize = 4;

#[derive(Clone, Debug)]
pub struct Part {
    /// A folder, a file, or a glob for the files that lie directly in a package's folder.
    pub scope: String,
    /// In order, and never empty.
    pub files: Vec<FileId>,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    /// How many lines use the other part.
    pub lines: usize,
    /// An import, if there is one.
    pub witness: Edge,
    /// One for each of the first few lines.
    pub uses: Vec<Edge>,
}

/// By the places of the user and of the used among the parts.
pub type Dependencies = BTreeMap<(usize, usize), Dependency>;

/// What lies in the files' common folder. A folder that holds most of them is opened too, or with
/// a `depth` every folder down to that.
pub fn of(index: &Index, files: &[FileId], depth: Option<usize>) -> Vec<Part> {
    let mut parts = open(index, files);
    for _ in 1..depth.unwrap_or(MAX_OPENED) {
        let is_opened = |part: &Part| {
            index.is_folder(&part.scope) && (depth.is_some() || part.files.len() * 2 > files.len())
        };
        let inner =
            |part: Part| if is_opened(&part) { open(index, &part.files) } else { vec![part] };
        parts = parts.into_iter().flat_map(inner).collect();
    }
    if let [only] = &parts[..] {
        let alone = |&file| Part { scope: index.path(file).to_owned(), files: vec![file] };
        return only.files.iter().map(alone).collect();
    }
    parts
}

fn open(index: &Index, files: &[FileId]) -> Vec<Part> {
    let (top, mut parts) = (common_folder(index, files), BTreeMap::<_, Vec<_>>::new());
    let start = if top.is_empty() { 0 } else { top.len() + 1 };
    for &file in files {
        let path = index.path(file);
        let is_of_a_package = matches!(
            index.language(file).family(),
            Language::Go | Language::Java | Language::CSharp
        );
        let scope = match (path[start..].find('/'), path.rsplit_once('.')) {
            (Some(end), _) => path[..start + end].to_owned(),
            (None, Some((_, extension))) if is_of_a_package => {
                format!("{}*.{extension}", &path[..start])
            }
            _ => path.to_owned(),
        };
        parts.entry(scope).or_default().push(file);
    }
    parts.into_iter().map(|(scope, files)| Part { scope, files }).collect()
}

/// Empty for the root.
pub(crate) fn common_folder<'i>(index: &'i Index, files: &[FileId]) -> &'i str {
    let holds = |folder: &&str| {
        let is_inside =
            |&file| index.path(file).strip_prefix(folder).is_some_and(|it| it.starts_with('/'));
        folder.is_empty() || files.iter().all(is_inside)
    };
    let first = files.first().map(|&file| folder_of(index.path(file)));
    std::iter::successors(first, |it| Some(folder_of(it))).find(holds).unwrap_or_default()
}

/// `edges` are in order of where they start.
pub fn dependencies<'e>(parts: &[Part], edges: impl Iterator<Item = &'e Edge>) -> Dependencies {
    let holders = parts
        .iter()
        .enumerate()
        .flat_map(|(place, it)| it.files.iter().map(move |&file| (file, place)));
    let (holders, mut all) = (FxHashMap::from_iter(holders), BTreeMap::new());
    for edge in edges {
        let ends = holders.get(&edge.from.file).zip(holders.get(&edge.to.file));
        let Some((&from, &to)) = ends.filter(|(from, to)| from != to) else { continue };
        let (known, last) = all
            .entry((from, to))
            .or_insert((Dependency { lines: 0, witness: *edge, uses: Vec::new() }, None));
        let line = Some((edge.from.file, edge.line));
        if std::mem::replace(last, line) != line {
            known.lines += 1;
            known.uses.extend((known.lines <= LISTED_USES).then_some(*edge));
        }
        if edge.kind == EdgeKind::Import && known.witness.kind != EdgeKind::Import {
            known.witness = *edge;
        }
    }
    all.into_iter().map(|(ends, (dependency, _))| (ends, dependency)).collect()
}
