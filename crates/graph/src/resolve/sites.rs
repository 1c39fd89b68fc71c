//! From a site to the symbols that it uses.

use tenet_syntax::{Binding, Expr, ExprId, Language, Site, SiteKind};

use super::Resolver;
use super::value::{Meaning, Module, Value};
use crate::{FileId, SymbolRef};

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) sure: Vec<SymbolRef>,
    pub(crate) possible: Vec<SymbolRef>,
    /// The file that an import takes whole.
    pub(crate) file: Option<FileId>,
    /// Its receiver is unknown, and too many symbols have its name to list them.
    pub(crate) is_unresolved: bool,
}

impl Resolver<'_> {
    /// Empty for a site that uses a library, or a value that has no symbol.
    pub(crate) fn site(&self, file: FileId, site: &Site) -> Outcome {
        self.trail.next_site();
        if self.rules(file).family == Language::Text {
            return self.link(file, site);
        }
        let found = self.meaning(file, site.target);
        let ours: Vec<_> =
            found.symbols.iter().copied().filter(|symbol| !self.is_prelude(symbol.file)).collect();
        if self.rules(file).has_namespaces && !ours.is_empty() {
            return self.settle(file, site, &found, ours);
        }
        if ours.len() > 1 {
            return self.choose(file, site, &found, ours);
        }
        if ours.len() == 1 {
            return Outcome { sure: ours, ..Outcome::default() };
        }
        match (site.kind, &found.value) {
            (SiteKind::Import, Value::Module(module)) => {
                Outcome { file: self.file_of(module), ..Outcome::default() }
            }
            (SiteKind::Call, value) if found.symbols.is_empty() => self.guess(file, site, value),
            _ => Outcome::default(),
        }
    }

    fn file_of(&self, module: &Module) -> Option<FileId> {
        match module {
            Module::Block(block) => Some(block.file).filter(|&file| !self.is_prelude(file)),
            Module::Folder(folder) => self.go_lead_file(folder),
            Module::Namespace(_) => None,
        }
    }

    /// Members of different types are each sure, as the receiver can be of either. Of a name's build
    /// variants and overloads only one can be meant.
    fn choose(&self, file: FileId, site: &Site, found: &Meaning, all: Vec<SymbolRef>) -> Outcome {
        let is_dormant = |symbol: &SymbolRef| self.is_dormant(*symbol);
        let from_dormant =
            site.within.is_some_and(|symbol| is_dormant(&SymbolRef { file, symbol }));
        let (mut sure, mut possible): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|symbol| is_dormant(symbol) == from_dormant);
        if sure.is_empty() {
            std::mem::swap(&mut sure, &mut possible);
        }
        let plain_name = |symbol: &SymbolRef| {
            let facts = self.facts(symbol.file);
            crate::index::without_repeat(facts.name(facts.symbol(symbol.symbol).qualified))
        };
        if site.kind == SiteKind::Call
            && sure.len() > 1
            && sure.iter().all(|symbol| plain_name(symbol) == plain_name(&sure[0]))
        {
            let fitting = self.best_overloads(&found.value, file, self.arguments(file, site));
            let fitting = |symbol: &SymbolRef| {
                fitting.iter().any(|function| {
                    function.file == symbol.file
                        && self.function(*function).symbol == Some(symbol.symbol)
                })
            };
            if sure.iter().any(fitting) {
                sure.retain(fitting);
            }
            if sure.len() > 1 {
                possible.append(&mut sure);
            }
        }
        Outcome { sure, possible, ..Outcome::default() }
    }

    /// Whether the preferred build leaves a symbol out.
    pub(super) fn is_dormant(&self, symbol: SymbolRef) -> bool {
        self.facts(symbol.file).symbol(symbol.symbol).is_dormant
            || (!self.is_prelude(symbol.file)
                && tenet_syntax::is_for_another_platform(self.index.path(symbol.file)))
    }

    pub(super) fn arguments(&self, file: FileId, site: &Site) -> &[ExprId] {
        let facts = self.facts(file);
        if let Expr::Call(_, arguments) = facts.expr(site.call) {
            facts.list(arguments)
        } else {
            &[]
        }
    }

    /// Whether a binding is another name for `symbol`.
    pub(crate) fn stands_for(&self, file: FileId, binding: &Binding, symbol: SymbolRef) -> bool {
        self.trail.next_site();
        self.bound(file, binding).symbols.contains(&symbol)
    }
}
