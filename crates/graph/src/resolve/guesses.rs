//! Where a call may go when its receiver is unknown.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use tenet_syntax::{Expr, ExprId, Function, FunctionId, Language, Site, SiteKind, Space};

use super::memo::Common;
use super::modules::is_header;
use super::value::{Callable, In, Module, Value};
use super::{Outcome, Resolver};
use crate::{FileId, Passage, Posting, SymbolRef, Term};

/// More namesakes than this are no longer a guess worth showing.
const MAX_GUESSES: usize = 8;
/// Nor are more than this worth reading, to narrow them down.
const MAX_NAMESAKES: usize = 400;

/// A file with no import among so many sites is a plain script.
const IMPORTS_WITHIN: usize = 64;

/// By name and family, its definitions unless they are too many.
pub(super) type Namesakes = Common<(Term, Language), Option<Arc<[Posting]>>>;

#[derive(Clone)]
pub(super) struct Namesake {
    symbol: SymbolRef,
    callable: OnceCell<Option<Callable>>,
    is_method: bool,
    is_test: bool,
    /// A `static` function or a macro of a C file that is no header.
    is_private: bool,
}

impl Resolver<'_> {
    pub(super) fn guess(&self, file: FileId, site: &Site, value: &Value) -> Outcome {
        let (facts, rules) = (self.facts(file), self.rules(file));
        let name = facts.name(site.name);
        let target =
            if let Expr::Apply(inner, _) = facts.expr(site.target) { inner } else { site.target };
        let is_unknown = value.options().contains(&Value::Unknown);
        let mut only_extensions = false;
        let (methods, functions) = match facts.expr(target) {
            Expr::Member(of, ..) if rules.has_namespaces => {
                // A field of a library's container can be of the project's type.
                let is_held = matches!(facts.expr(of), Expr::Member(..))
                    && self.meaning(file, of) == Value::Carrier.into();
                only_extensions =
                    !is_held && !self.value(file, target).options().contains(&Value::Unknown);
                if only_extensions
                    && !matches!(rules.family, Language::Java | Language::CSharp | Language::Swift)
                {
                    return Outcome::default();
                }
                (true, false)
            }
            // A block can run on another receiver, and a search path can hide an include.
            Expr::Name(block, ..) if rules.has_namespaces && self.is_unbound(file, block, name) => {
                let has_receivers = matches!(
                    self.language(file),
                    Language::Kotlin | Language::Scala | Language::Ruby | Language::Swift
                );
                let is_type =
                    name.starts_with(char::is_uppercase) && rules.family != Language::Swift;
                (has_receivers && !is_type, rules.includes_files)
            }
            // In a macro's body, nothing says what stands before the name.
            Expr::Member(_, _, Space::Any) => (true, true),
            // An import that leads nowhere, or an object that is used as a module.
            Expr::Member(..) if is_unknown => (true, rules.has_loose_globals),
            Expr::Member(..) if rules.family == Language::Rust => {
                return self.guess_extension(file, target, name);
            }
            Expr::Name(..) if self.is_loose(file, target, value) => (false, true),
            _ => return Outcome::default(),
        };
        if !methods && !functions {
            return Outcome::default();
        }
        // C has no methods: the call is of a pointer in some struct.
        if methods && self.language(file) == Language::C && !is_header(self.index.path(file)) {
            return Outcome { is_unresolved: true, ..Outcome::default() };
        }
        let Some(namesakes) = self.namesakes(name, rules.family) else {
            return Outcome { is_unresolved: !only_extensions, ..Outcome::default() };
        };

        let (path, count) = (self.index.path(file), self.arguments(file, site).len());
        let from_test = self.index.is_test(file)
            || site.within.is_some_and(|within| facts.symbol(within).is_test);
        let folder = &path[..path.rfind('/').map_or(0, |at| at + 1)];
        let is_near = |other: FileId| {
            self.index.path(other).strip_prefix(folder).is_some_and(|name| !name.contains('/'))
        };
        let mut guesses: Vec<_> = namesakes
            .iter()
            .filter(|each| if each.is_method { methods } else { functions })
            .collect();
        guesses.retain(|each| {
            !each.is_test
                || (from_test && (is_near(each.symbol.file) || namesakes.len() <= MAX_GUESSES))
        });
        if rules.has_namespaces {
            let is = |each: &Namesake, test: fn(&Function) -> bool| {
                self.callable_of(each)
                    .is_some_and(|callable| test(self.function(callable.function)))
            };
            guesses.retain(|each| {
                !each.is_private && (!only_extensions || is(each, |own| own.is_extension))
            });
            if !guesses.iter().all(|each| is(each, |own| own.is_prototype)) {
                guesses.retain(|each| !is(each, |own| own.is_prototype));
            }
        }
        if rules.checks_arity && site.call != ExprId::UNKNOWN {
            let takes = |callable: &Callable| {
                // The definition of a C++ function does not repeat its default arguments.
                (rules.family == Language::C
                    && count < self.function(callable.function).required as usize)
                    || self.takes(callable, count)
                    || self.takes(&Callable { is_bound: false, ..callable.clone() }, count)
            };
            guesses.retain(|each| self.callable_of(each).is_none_or(takes));
        }
        let is_unresolved = guesses.len() > MAX_GUESSES;
        if is_unresolved {
            let imported = self.imported_files(file);
            guesses.retain(|each| each.symbol.file == file || imported.contains(&each.symbol.file));
            guesses.truncate(if guesses.len() > MAX_GUESSES { 0 } else { MAX_GUESSES });
        }
        Outcome {
            possible: guesses.iter().map(|each| each.symbol).collect(),
            is_unresolved,
            ..Outcome::default()
        }
    }

    /// Whether a name may be a global of another script, or comes from an import that leads nowhere.
    fn is_loose(&self, file: FileId, name: ExprId, value: &Value) -> bool {
        let facts = self.facts(file);
        let Expr::Name(block, name, _) = facts.expr(name) else { return false };
        let blocks = std::iter::successors(Some(block), |block| facts.blocks[block.index()].parent);
        let binding = blocks
            .filter_map(|block| {
                facts.bindings[facts.bindings_named(block, facts.name(name))].first()
            })
            .next();
        match binding.map(|binding| facts.expr(binding.value)) {
            Some(Expr::Member(of, ..)) => {
                *value == Value::Unknown && matches!(facts.expr(of), Expr::Module(_))
            }
            Some(_) => false,
            None => {
                self.rules(file).has_loose_globals
                    && facts
                        .sites
                        .iter()
                        .take(IMPORTS_WITHIN)
                        .all(|site| site.kind != SiteKind::Import)
            }
        }
    }

    /// What can be called under a name. `None` if that is too much.
    pub(super) fn namesakes(&self, name: &str, family: Language) -> Option<Rc<[Namesake]>> {
        self.namesakes.get(&self.trail, (Term::defines(name), family), || {
            let alike = self.layout.namesakes.get((Term::defines(name), family), || {
                let mut alike = self.index.postings(Term::defines(name));
                alike.retain(|it| {
                    !it.passage.is_part() && self.index.language(it.file).family() == family
                });
                (alike.len() <= MAX_NAMESAKES).then(|| alike.into())
            })?;
            let describe = |posting: &Posting| {
                let has = |flag| posting.passage.flags & flag != 0;
                let (path, is_c) = (self.index.path(posting.file), family == Language::C);
                let is_callable =
                    has(Passage::METHOD | Passage::FUNCTION) || (is_c && has(Passage::MACRO));
                Some(Namesake {
                    symbol: SymbolRef {
                        file: posting.file,
                        symbol: posting.symbol.filter(|_| is_callable)?,
                    },
                    callable: OnceCell::new(),
                    is_method: has(Passage::METHOD),
                    is_test: has(Passage::TEST) || self.index.is_test(posting.file),
                    is_private: is_c && has(Passage::PRIVATE) && !is_header(path),
                })
            };
            Some(alike.iter().filter_map(describe).collect())
        })
    }

    /// It costs a read of the namesake's facts, so sift by all else first.
    fn callable_of<'n>(&self, namesake: &'n Namesake) -> Option<&'n Callable> {
        let SymbolRef { file, symbol } = namesake.symbol;
        let find = || {
            let id = self.facts(file).functions.iter().position(|it| it.symbol == Some(symbol))?;
            let function = In { file, id: FunctionId(id as u32) };
            Some(Callable { function, env: Default::default(), is_bound: true })
        };
        namesake.callable.get_or_init(find).as_ref()
    }

    fn imported_files(&self, file: FileId) -> Rc<[FileId]> {
        self.imports.get(&self.trail, file, || {
            let imports =
                self.facts(file).sites.iter().filter(|site| site.kind == SiteKind::Import);
            let files = imports.flat_map(|site| {
                let found = self.meaning(file, site.target);
                let module = if let Value::Module(Module::Block(block)) = found.value {
                    Some(block.file)
                } else {
                    None
                };
                found.symbols.first().map(|symbol| symbol.file).or(module)
            });
            files.collect()
        })
    }

    /// A project's trait that is in sight may be implemented for a library's type.
    fn guess_extension(&self, file: FileId, target: ExprId, name: &str) -> Outcome {
        let traits = self.traits_in_sight(file, target, name);
        let extended = traits.into_iter().filter(|&(owner, _)| {
            self.implementors(owner).iter().any(|(_, target)| self.is_library_type(target))
        });
        Outcome { possible: extended.map(|(_, method)| method).collect(), ..Outcome::default() }
    }
}

impl Namesake {
    pub(super) fn method(&self) -> Option<SymbolRef> {
        self.is_method.then_some(self.symbol)
    }
}
