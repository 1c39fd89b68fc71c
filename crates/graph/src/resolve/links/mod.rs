//! What documents and manifests name. `formats/link.rs` of `tenet-syntax` lists the forms of a link.

mod code;
mod files;

pub(super) use self::code::CodeNames;
use tenet_syntax::Format::{GithubWorkflow, Json, Yaml};
use tenet_syntax::{BlockId, Expr, ExprId, Language, Site, Space, SymbolKind};

use super::modules::closeness;
use super::{Outcome, Resolver};
use crate::{FileId, SymbolRef};

/// A name that fits more symbols than this says nothing of any.
const MAX_CHOICES: usize = 3;

impl Resolver<'_> {
    /// A site of a file that is not code.
    pub(super) fn link(&self, file: FileId, site: &Site) -> Outcome {
        self.linked(file, site, site.target).unwrap_or_default()
    }

    fn linked(&self, file: FileId, site: &Site, target: ExprId) -> Option<Outcome> {
        let facts = self.facts(file);
        let name = facts.name(site.name);
        match facts.expr(target) {
            Expr::Or(first, second) => {
                self.linked(file, site, first).or_else(|| self.linked(file, site, second))
            }
            Expr::Module(path) => {
                let found = self.linked_file(file, facts.name(path)).filter(|&it| it != file)?;
                Some(Outcome { file: Some(found), ..Outcome::default() })
            }
            Expr::Name(_, _, Space::Field) => self.node(file, name),
            Expr::Name(_, _, space) => self.bare_code(name, space),
            Expr::Member(of, ..) if let Expr::Builtin(qualifier) = facts.expr(of) => {
                self.qualified_code(facts.name(qualifier), name)
            }
            Expr::Member(of, ..) => {
                let files = self.linked_files(file, of).into_iter();
                sure(files.flat_map(|file| self.at_top(file, name)).collect())
            }
            Expr::Instance(..) => self.models(name),
            _ => None,
        }
    }

    /// What a file has under this name at its top level, or takes in from another.
    fn at_top(&self, file: FileId, name: &str) -> Option<SymbolRef> {
        let facts = self.facts(file);
        let own = facts.symbol_ids().find(|&id| facts.name(facts.symbol(id).qualified) == name);
        own.map(|symbol| SymbolRef { file, symbol }).or_else(|| {
            facts.blocks.first()?;
            let binding = facts.bindings[facts.bindings_named(BlockId::FILE, name)].last()?;
            let found = *self.bound(file, binding).symbols.first()?;
            let theirs = self.facts(found.file);
            let is_same = theirs.name(theirs.symbol(found.symbol).name) == name;
            (is_same && !self.is_prelude(found.file)).then_some(found)
        })
    }

    /// A package, service, job, schema or table: this file's own, or else the nearest of its format.
    fn node(&self, file: FileId, name: &str) -> Option<Outcome> {
        let (language, path) = (self.index.language(file), self.index.path(file));
        let mut found: Vec<_> = self.index.defining(name).collect();
        found.retain(|it| self.index.language(it.file) == language);
        if found.iter().any(|it| it.file == file) {
            found.retain(|it| it.file == file && self.kind(*it) != SymbolKind::Package);
            return sure(found);
        }
        let nearness = |it: &SymbolRef| closeness(self.index.path(it.file), path);
        let nearest = found.iter().map(nearness).max()?;
        found.retain(|it| nearness(it) == nearest);
        // A workflow and an API cannot name what another file declares.
        let is_local = matches!(language, Language::Format(GithubWorkflow | Yaml | Json));
        match found.len() {
            _ if is_local => None,
            1 => sure(found),
            _ => possible(found),
        }
    }

    fn kind(&self, symbol: SymbolRef) -> SymbolKind {
        self.facts(symbol.file).symbol(symbol.symbol).kind
    }
}

fn sure(symbols: Vec<SymbolRef>) -> Option<Outcome> {
    (!symbols.is_empty()).then(|| Outcome { sure: symbols, ..Outcome::default() })
}

fn possible(symbols: Vec<SymbolRef>) -> Option<Outcome> {
    let is_telling = (1..=MAX_CHOICES).contains(&symbols.len());
    is_telling.then(|| Outcome { possible: symbols, ..Outcome::default() })
}
