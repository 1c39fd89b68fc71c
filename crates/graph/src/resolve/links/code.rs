//! From a name in a document to the code that has it, in any language.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tenet_syntax::{BlockKind, Space, SymbolKind};

use super::{possible, sure};
use crate::index::without_repeat;
use crate::resolve::memo::Common;
use crate::resolve::modules::{closeness, folder_of};
use crate::resolve::{Outcome, Resolver};
use crate::{FileId, SymbolRef, Term};

/// Of a name that more symbols have, the facts are not read unless something narrows them down.
const MAX_READ: usize = 8;

/// By name, the code that documents can mean. A manual names the same things on every page, and no
/// answer depends on the page, so all resolvers share it.
#[derive(Default)]
pub(in crate::resolve) struct CodeNames {
    bare: Common<Term, Arc<[SymbolRef]>>,
    qualified: Common<(Term, Term), Vec<SymbolRef>>,
}

impl Resolver<'_> {
    /// It is sure only if one symbol has the name, and the name cannot be a word or a library's.
    pub(super) fn bare_code(&self, name: &str, space: Space) -> Option<Outcome> {
        let mut found = self.public_code(name)?;
        let is_compound = name.trim_matches('_').contains('_')
            || name
                .as_bytes()
                .windows(2)
                .any(|two| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase());
        let is_unique = found.len() == 1;
        found.retain(|&it| {
            let (kind, is_member) = (self.kind(it), !self.owners(it).is_empty());
            match space {
                Space::Type => is_type(kind),
                _ if is_compound && (is_unique || !kind.is_part()) => true,
                Space::Value => !kind.is_variable() && !kind.is_part(),
                _ => !kind.is_variable() && !is_member && kind != SymbolKind::Module,
            }
        });
        match found[..] {
            _ if !is_unique && space == Space::Any => possible(found),
            // A field's name is as often a parameter's or a key's, and an example's that of any other.
            [only]
                if self.kind(only).is_part() || self.is_in(only.file, &["examples", "example"]) =>
            {
                possible(found)
            }
            [_] if is_compound => sure(found),
            [only] if space != Space::Any && self.owners(only).is_empty() => sure(found),
            _ => possible(found),
        }
    }

    /// The types that are named as a table or a schema is.
    pub(super) fn models(&self, name: &str) -> Option<Outcome> {
        let mut found = self.public_code(name)?;
        found.retain(|&it| is_type(self.kind(it)));
        possible(found)
    }

    /// The code of this name that is neither local nor for tests, unless there is much of it.
    fn public_code(&self, name: &str) -> Option<Vec<SymbolRef>> {
        let found = self.code_named(name);
        (found.len() <= MAX_READ)
            .then(|| found.iter().copied().filter(|&it| !self.is_local(it)).collect())
    }

    fn code_named(&self, name: &str) -> Arc<[SymbolRef]> {
        self.layout.code_names.bare.get(Term::defines(name), || {
            let postings = self.index.postings(Term::defines(name)).into_iter();
            let symbols = postings
                .filter(|it| !it.passage.is_test())
                .filter_map(|it| Some(SymbolRef { file: it.file, symbol: it.symbol? }));
            let symbols = symbols.filter(|it| {
                self.index.language(it.file).is_code()
                    && !self.index.is_test(it.file)
                    && !self.is_in(it.file, &["vendor", "third_party", "node_modules"])
            });
            symbols.collect()
        })
    }

    fn is_in(&self, file: FileId, folders: &[&str]) -> bool {
        self.index.path(file).split('/').any(|step| folders.contains(&step))
    }

    pub(super) fn qualified_code(&self, qualifier: &str, name: &str) -> Option<Outcome> {
        let key = (Term::defines(qualifier), Term::defines(name));
        let found = self.layout.code_names.qualified.get(key, || self.code_under(qualifier, name));
        if found.len() == 1 { sure(found) } else { possible(found) }
    }

    /// The qualifier must end in the symbol's owners, and what is before them must lead to its file.
    fn code_under(&self, qualifier: &str, name: &str) -> Vec<SymbolRef> {
        let steps: Vec<_> = qualifier.split('.').skip_while(|&step| step == "crate").collect();
        let mut found = self.code_named(name).to_vec();
        if found.len() > 1
            && let Some(last) = steps.last()
        {
            let terms = [Term::defines(last), Term::extends(last)];
            let owners: FxHashSet<_> =
                terms.into_iter().flat_map(|it| self.index.files_with(it)).collect();
            let has_few = found.len() <= MAX_READ && !qualifier.contains('.');
            found.retain(|it| {
                has_few || owners.contains(&it.file) || self.is_on_path(&steps, it.file)
            });
        }
        found.retain(|&it| {
            let owners = self.owners(it);
            let modules =
                steps.strip_suffix(&owners[..]).or_else(|| owners.ends_with(&steps).then_some(&[]));
            modules.is_some_and(|modules| self.leads_to(modules, it.file)) && !self.is_local(it)
        });
        // Overloads and a property's setter are one thing to a reader.
        found.dedup_by(|a, b| a.file == b.file && self.owners(*a) == self.owners(*b));
        found
    }

    fn leads_to(&self, modules: &[&str], file: FileId) -> bool {
        let [first, rest @ ..] = modules else { return true };
        let facts = self.facts(file);
        let is_declared = || {
            let own = facts.blocks.first().map(|block| block.kind);
            matches!(own, Some(BlockKind::Module(name)) if facts.name(name) == *first)
        };
        let is_in_package = || {
            self.index.defining(&first.replace('_', "-")).any(|it| {
                let folder = folder_of(self.index.path(it.file));
                let steps = folder.split_terminator('/').count();
                closeness(folder, self.index.path(file)) == steps
                    && self.kind(it) == SymbolKind::Package
            })
        };
        self.is_on_path(modules, file)
            || (self.is_on_path(rest, file) && (is_declared() || is_in_package()))
    }

    /// Steps can be left out, as a package passes on what its modules define.
    fn is_on_path(&self, modules: &[&str], file: FileId) -> bool {
        let path = self.index.path(file);
        let mut steps = path.split(['/', '.']);
        modules.last().is_none_or(|last| path.contains(last))
            && modules.iter().all(|module| steps.any(|step| step == *module))
    }

    /// `Outer` and `Inner` of `Outer.Inner.name`.
    fn owners(&self, symbol: SymbolRef) -> Vec<&str> {
        let facts = self.facts(symbol.file);
        let qualified = without_repeat(facts.name(facts.symbol(symbol.symbol).qualified));
        qualified.rsplit_once('.').map_or(Vec::new(), |(owners, _)| owners.split('.').collect())
    }

    fn is_local(&self, symbol: SymbolRef) -> bool {
        let facts = self.facts(symbol.file);
        let outer = facts.symbol(symbol.symbol).parent.map(|parent| facts.symbol(parent).kind);
        matches!(outer, Some(SymbolKind::Function | SymbolKind::Method))
            && self.kind(symbol) != SymbolKind::Field
    }
}

fn is_type(kind: SymbolKind) -> bool {
    use SymbolKind::*;
    matches!(kind, Class | Struct | Enum | Interface | Trait | Type)
}
