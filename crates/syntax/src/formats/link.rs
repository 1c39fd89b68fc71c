//! What a document or a manifest names, as the sites that `tenet-graph` resolves.
//!
//! | Target | Means |
//! |---|---|
//! | `Module(path)` | A file. `./a` is beside this one, `/a` is under a root above it, and `a` is either |
//! | `Member(file, name, _)` | A symbol at the top of that file, or of any file under `folder/` |
//! | `Member(Builtin(qualifier), name, space)` | Code with this owner or in this module |
//! | `Name(_, name, space)` | Code of this name: `Type` a type, `Value` a function, `Any` perhaps no code |
//! | `Name(_, name, Field)` | A node of this file, or of another of its format |
//! | `Instance(name, _)` | A type that may model the node |
//! | `Or(first, second)` | The first that is found |

use crate::builder::{Builder, Declaration};
use crate::{BlockId, Expr, ExprId, SiteKind, Space, Span, SymbolId, SymbolKind};

/// No name or path that a person writes is longer.
pub(super) const MAX_NAME_BYTES: usize = 200;
/// What a generated file has past this many is searchable, but neither a symbol nor a link.
const MAX_SYMBOLS: usize = 20_000;
const MAX_SITES: usize = 100_000;

impl Builder<'_> {
    /// Adds a section or a node inside the open one.
    pub(super) fn node(
        &mut self,
        kind: SymbolKind,
        name: &str,
        offset: u32,
        span: Span,
    ) -> Option<SymbolId> {
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        (!name.is_empty() && self.facts.symbols.len() < MAX_SYMBOLS)
            .then(|| self.symbol(Declaration::new(kind, &name, offset, span)))
    }

    /// Links to the first of these files that exists.
    pub(super) fn link_file(&mut self, paths: &[impl AsRef<str>], offset: u32) {
        let Some(first) = paths.first() else { return };
        self.link(SiteKind::Import, first.as_ref(), offset, |b| b.first_file(paths));
    }

    pub(super) fn link_in_file(&mut self, paths: &[impl AsRef<str>], name: &str, offset: u32) {
        self.link(SiteKind::Reference, name, offset, |b| {
            let file = b.first_file(paths);
            b.member(file, name, Space::Any)
        });
    }

    /// Links to code called `name`, under the first qualifier that has it. An empty one is none.
    pub(super) fn link_code(&mut self, qualifiers: &[&str], name: &str, space: Space, offset: u32) {
        self.link(SiteKind::Reference, name, offset, |b| {
            qualifiers.iter().fold(ExprId::UNKNOWN, |before, qualifier| {
                let target = if qualifier.is_empty() {
                    b.bare(name, space)
                } else {
                    let qualifier = b.name(qualifier);
                    let qualifier = b.expr(Expr::Builtin(qualifier));
                    b.member(qualifier, name, space)
                };
                b.or(before, target)
            })
        });
    }

    pub(super) fn link_node(&mut self, name: &str, offset: u32) {
        self.link(SiteKind::Reference, name, offset, |b| b.bare(name, Space::Field));
    }

    pub(super) fn link_model(&mut self, name: &str, offset: u32) {
        self.link(SiteKind::Reference, name, offset, |b| {
            let class = b.bare(name, Space::Type);
            b.instance(class, &[])
        });
    }

    fn link(
        &mut self,
        kind: SiteKind,
        name: &str,
        offset: u32,
        target: impl FnOnce(&mut Self) -> ExprId,
    ) {
        if (1..=MAX_NAME_BYTES).contains(&name.len()) && self.facts.sites.len() < MAX_SITES {
            let (name, target) = (self.name(name), target(self));
            self.named_site(kind, name, target, offset);
        }
    }

    fn bare(&mut self, name: &str, space: Space) -> ExprId {
        let name = self.name(name);
        self.expr(Expr::Name(BlockId::FILE, name, space))
    }

    fn first_file(&mut self, paths: &[impl AsRef<str>]) -> ExprId {
        paths.iter().fold(ExprId::UNKNOWN, |before, path| {
            let file = self.module(path.as_ref());
            self.or(before, file)
        })
    }
}

/// Where a Python module may be. `folder` is empty or ends in a slash.
pub(super) fn python_files(folder: &str, module: &str) -> Vec<String> {
    let path = module.replace('.', "/");
    let in_root = |root| [".py", "/__init__.py"].map(|end| format!("{folder}{root}{path}{end}"));
    ["", "src/"].into_iter().flat_map(in_root).collect()
}

/// Whether a word is written as a file's path is: `a/b`, `a.py` or `Makefile`.
pub(super) fn is_path(word: &str) -> bool {
    let has_extension = word.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= 8 && extension.starts_with(|c: char| c.is_ascii_lowercase())
    });
    (has_extension || word.contains('/') || matches!(word, "Makefile" | "Dockerfile"))
        && !word.starts_with('-')
        && word.chars().all(|c| c.is_alphanumeric() || "/._-+@[]".contains(c))
}

/// Whether a word is names joined by dots.
pub(super) fn is_dotted(word: &str) -> bool {
    word.split('.').all(|name| {
        name.starts_with(|c: char| !c.is_numeric())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    })
}

/// Where `part`, which is a slice of `whole`, starts in it.
pub(super) fn offset_in(whole: &str, part: &str) -> u32 {
    (part.as_ptr().addr() - whole.as_ptr().addr()) as u32
}
