//! Evaluates the programs of `tenet-syntax` across files, as far as one question needs.

mod calls;
mod declared;
mod eval;
mod generics;
mod guesses;
mod hierarchy;
mod lineage;
mod links;
mod members;
mod memo;
mod modules;
mod names;
mod namespaces;
mod overloads;
mod relations;
mod rules;
mod sites;
mod structural;
mod traits;
mod value;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tenet_syntax::{BlockId, ExprId, Facts, Function, Generic, Language, Space, TypeDef};

use self::memo::{Memo, Trail};
pub(crate) use self::modules::{Layout, broken_manifests, closeness};
use self::rules::Rules;
pub(crate) use self::sites::Outcome;
use self::value::{FunctionRef, GenericRef, In, Meaning, Module, Shared, TypeRef, Value};
use crate::{FileId, Index, Term};

/// Belongs to one thread, and keeps all that it has read. Make a new one to let go of that.
pub(crate) struct Resolver<'a> {
    index: &'a Index,
    layout: &'a Layout,
    facts: Vec<OnceCell<Box<Unit>>>,
    /// Whether the index keeps the facts that it reads, for other questions.
    shares: bool,
    /// Of the facts that it holds, as they are stored.
    read_bytes: Cell<usize>,
    trail: Trail,
    prelude_exprs: Memo<(FileId, ExprId), Meaning>,
    lineages: Memo<TypeRef, Shared<Value>>,
    exports: Memo<(Module, Term, Space), Option<Meaning>>,
    modules: Memo<(FileId, Term), Value>,
    parents: Memo<FileId, Option<Module>>,
    extenders: Memo<Term, Rc<[FileId]>>,
    namesakes: Memo<(Term, Language), Option<Rc<[guesses::Namesake]>>>,
    imports: Memo<FileId, Rc<[FileId]>>,
    implementors: Memo<TypeRef, Rc<[(TypeRef, Value)]>>,
    definers: Memo<(Term, Language), Rc<[FileId]>>,
    declarations: Memo<(FileId, Term, Term, Space), Option<Meaning>>,
    namespaces: Memo<FileId, Rc<[(BlockId, Term)]>>,
    global_usings: Memo<(), Rc<[In<ExprId>]>>,
    includes: Memo<FileId, Rc<[FileId]>>,
    sights: Memo<FileId, Rc<FxHashSet<FileId>>>,
}

struct Unit {
    facts: Arc<Facts>,
    rules: &'static Rules,
    language: Language,
    /// One table for all files would miss the processor's cache at every step.
    exprs: Memo<(FileId, ExprId), Meaning>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(index: &'a Index, shares: bool) -> Self {
        Self {
            index,
            shares,
            layout: &index.layout,
            facts: index.paths().map(|_| OnceCell::new()).collect(),
            read_bytes: Cell::new(0),
            trail: Trail::default(),
            prelude_exprs: Memo::default(),
            lineages: Memo::default(),
            exports: Memo::default(),
            modules: Memo::default(),
            parents: Memo::default(),
            extenders: Memo::default(),
            namesakes: Memo::default(),
            imports: Memo::default(),
            implementors: Memo::default(),
            definers: Memo::default(),
            declarations: Memo::default(),
            namespaces: Memo::default(),
            global_usings: Memo::default(),
            includes: Memo::default(),
            sights: Memo::default(),
        }
    }

    fn unit(&self, file: FileId) -> Option<&Unit> {
        let load = || {
            self.read_bytes.update(|bytes| bytes + self.index.facts_bytes(file));
            Box::new(Unit {
                facts: match self.shares {
                    true => self.index.shared_facts(file).clone(),
                    false => Arc::new(self.index.load_facts(file)),
                },
                rules: Rules::of(self.index.language(file)),
                language: self.index.language(file),
                exprs: Memo::default(),
            })
        };
        Some(self.facts.get(file.index())?.get_or_init(load))
    }

    /// Files past the index's own are preludes.
    pub(crate) fn facts(&self, file: FileId) -> &Facts {
        self.unit(file).map_or_else(|| Rules::of_prelude(file).prelude(), |unit| &*unit.facts)
    }

    fn rules(&self, file: FileId) -> &'static Rules {
        self.unit(file).map_or_else(|| Rules::of_prelude(file), |unit| unit.rules)
    }

    fn language(&self, file: FileId) -> Language {
        self.unit(file).map_or(Language::Text, |unit| unit.language)
    }

    fn exprs(&self, file: FileId) -> &Memo<(FileId, ExprId), Meaning> {
        self.unit(file).map_or(&self.prelude_exprs, |unit| &unit.exprs)
    }

    /// Frees what was worked out inside a file, little of which other files ask for.
    pub(crate) fn finish_with(&self, file: FileId) {
        self.exprs(file).clear();
    }

    pub(crate) fn read_bytes(&self) -> usize {
        self.read_bytes.get()
    }

    fn is_prelude(&self, file: FileId) -> bool {
        file.index() >= self.facts.len()
    }

    fn function(&self, function: FunctionRef) -> &Function {
        &self.facts(function.file).functions[function.id.index()]
    }

    fn definition(&self, of: TypeRef) -> &TypeDef {
        &self.facts(of.file).types[of.id.index()]
    }

    fn generic(&self, generic: GenericRef) -> &Generic {
        &self.facts(generic.file).generics[generic.id.index()]
    }
}
