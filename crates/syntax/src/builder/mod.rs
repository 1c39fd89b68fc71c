//! What every language's reader writes its facts through.

mod declare;
mod finish;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use declare::{Declaration, OpenType};

use crate::program::*;
use crate::{Facts, Lines, Problem, SymbolId};

pub(crate) struct Builder<'s> {
    pub(crate) source: &'s str,
    pub(crate) facts: Facts,
    /// Where names are bound and looked up now.
    pub(crate) block: BlockId,
    /// The innermost symbol that is open.
    pub(crate) within: Option<SymbolId>,
    /// What the open function's `return`s give.
    pub(crate) returned: Vec<ExprId>,
    /// Set while reading code that the preferred build leaves out.
    pub(crate) is_dormant: bool,
    lines: Lines,
    interned: FxHashMap<u64, NameId>,
    repeats: FxHashMap<NameId, u32>,
    builtins: FxHashMap<NameId, ExprId>,
    /// Bindings whose branch has not ended.
    unsettled: Vec<usize>,
}

impl<'s> Builder<'s> {
    pub(crate) fn new(source: &'s str) -> Self {
        let mut builder = Self {
            source,
            facts: Facts::default(),
            block: BlockId::FILE,
            within: None,
            returned: Vec::new(),
            is_dormant: false,
            lines: Lines::of(source),
            interned: FxHashMap::default(),
            repeats: FxHashMap::default(),
            builtins: FxHashMap::default(),
            unsettled: Vec::new(),
        };
        builder.facts.exprs.extend([Expr::Unknown, Expr::Nothing, Expr::Foreign]);
        let unnamed = builder.name("");
        builder.new_block(BlockKind::Module(unnamed), None);
        builder
    }

    pub(crate) fn syntax_error(&mut self, offset: u32) {
        self.problem_at(offset, |line| Problem::SyntaxError { line });
    }

    /// Only a file's first problem is kept.
    pub(crate) fn problem_at(&mut self, offset: u32, problem: fn(u32) -> Problem) {
        self.facts.problem.get_or_insert(problem(self.lines.line_at(offset)));
    }

    pub(crate) fn name(&mut self, text: &str) -> NameId {
        let names = &mut self.facts.names;
        let known =
            *self.interned.entry(FxBuildHasher.hash_one(text)).or_insert_with(|| names.push(text));
        // Names are compared by their text, so one that loses its hash to another can repeat.
        if names.get(known) == text { known } else { names.push(text) }
    }

    pub(crate) fn expr(&mut self, expr: Expr) -> ExprId {
        self.facts.exprs.push(expr);
        ExprId(self.facts.exprs.len() as u32 - 1)
    }

    /// The id that the next expression will get.
    pub(crate) fn position(&self) -> ExprId {
        ExprId(self.facts.exprs.len() as u32)
    }

    pub(crate) fn list(&mut self, items: &[ExprId]) -> List {
        if items.is_empty() {
            return List::default();
        }
        let start = self.facts.lists.len() as u32;
        self.facts.lists.extend_from_slice(items);
        List { start, len: items.len() as u32 }
    }

    pub(crate) fn lookup(&mut self, name: &str, space: Space) -> ExprId {
        let name = self.name(name);
        self.expr(Expr::Name(self.block, name, space))
    }

    pub(crate) fn member(&mut self, of: ExprId, name: &str, space: Space) -> ExprId {
        let name = self.name(name);
        self.expr(Expr::Member(of, name, space))
    }

    pub(crate) fn module(&mut self, specifier: &str) -> ExprId {
        let specifier = self.name(specifier);
        self.expr(Expr::Module(specifier))
    }

    pub(crate) fn named(&mut self, name: &str, value: ExprId) -> ExprId {
        let name = self.name(name);
        self.expr(Expr::Named(name, value))
    }

    pub(crate) fn send(&mut self, to: ExprId, method: &str) -> ExprId {
        if to == ExprId::UNKNOWN {
            return to;
        }
        let method = self.name(method);
        self.expr(Expr::Send(to, method))
    }

    pub(crate) fn instance(&mut self, of: ExprId, arguments: &[ExprId]) -> ExprId {
        let arguments = self.list(arguments);
        self.expr(Expr::Instance(of, arguments))
    }

    /// An instance of a type of the language's own library.
    pub(crate) fn builtin(&mut self, name: &str, arguments: &[ExprId]) -> ExprId {
        let name = self.name(name);
        let plain = arguments.iter().all(|&argument| argument == ExprId::UNKNOWN);
        if plain && let Some(&known) = self.builtins.get(&name) {
            return known;
        }
        let of = self.expr(Expr::Builtin(name));
        let instance = self.instance(of, arguments);
        if plain {
            self.builtins.insert(name, instance);
        }
        instance
    }

    pub(crate) fn tuple(&mut self, items: &[ExprId]) -> ExprId {
        let items = self.list(items);
        self.expr(Expr::Tuple(items))
    }

    pub(crate) fn union(&mut self, options: &[ExprId]) -> ExprId {
        let mut options = options.to_vec();
        options.retain(|&option| option != ExprId::NOTHING);
        options.dedup();
        match options[..] {
            [] => ExprId::NOTHING,
            [only] => only,
            _ => {
                let options = self.list(&options);
                self.expr(Expr::Union(options))
            }
        }
    }

    pub(crate) fn intersection(&mut self, parts: &[ExprId]) -> ExprId {
        if let [only] = parts {
            return *only;
        }
        let parts = self.list(parts);
        self.expr(Expr::Intersection(parts))
    }

    pub(crate) fn or(&mut self, first: ExprId, second: ExprId) -> ExprId {
        match (first, second) {
            (ExprId::UNKNOWN, only) | (only, ExprId::UNKNOWN) => only,
            _ => self.expr(Expr::Or(first, second)),
        }
    }

    /// A call whose callee's name stands at `offset`. Closures among the arguments learn from it.
    pub(crate) fn call(&mut self, callee: ExprId, arguments: &[ExprId], offset: u32) -> ExprId {
        let list = self.list(arguments);
        let call = self.expr(Expr::Call(callee, list));
        if let Some(site) = self.site(SiteKind::Call, callee, offset) {
            site.call = call;
        }
        for (place, &argument) in arguments.iter().enumerate() {
            if self.closure(argument).is_some() {
                let expected = self.expr(Expr::Expected(call, place as u32));
                self.expect(argument, expected);
            }
        }
        call
    }

    /// Tells a closure the function type that it is used as.
    pub(crate) fn expect(&mut self, value: ExprId, expected: ExprId) {
        if let Some(function) = self.closure(value) {
            self.facts.functions[function.index()].context = expected;
        }
    }

    pub(crate) fn closure(&self, value: ExprId) -> Option<FunctionId> {
        match self.facts.expr(value) {
            Expr::Function(function) => Some(function),
            Expr::Named(_, inner) => self.closure(inner),
            _ => None,
        }
    }

    /// Notes a use of `target`, if it is written with a name.
    pub(crate) fn site(
        &mut self,
        kind: SiteKind,
        target: ExprId,
        offset: u32,
    ) -> Option<&mut Site> {
        let name = self.facts.last_name(target)?;
        Some(self.named_site(kind, name, target, offset))
    }

    pub(crate) fn reference(&mut self, target: ExprId, offset: u32) -> ExprId {
        self.site(SiteKind::Reference, target, offset);
        target
    }

    pub(crate) fn import(&mut self, written: &str, target: ExprId, offset: u32) {
        let name = self.name(written);
        self.named_site(SiteKind::Import, name, target, offset);
    }

    pub(crate) fn named_site(
        &mut self,
        kind: SiteKind,
        name: NameId,
        target: ExprId,
        offset: u32,
    ) -> &mut Site {
        let line = self.lines.line_at(offset);
        let site = Site { kind, name, line, target, call: ExprId::UNKNOWN, within: self.within };
        self.facts.sites.push_mut(site)
    }

    /// Turns the reference that was noted for a base type into a site of another kind.
    pub(crate) fn mark_base(&mut self, base: ExprId, kind: SiteKind) {
        let (Expr::Instance(target, _) | Expr::Apply(target, _)) = self.facts.expr(base) else {
            return;
        };
        let mut recent = self.facts.sites.iter_mut().rev().take(64);
        if let Some(site) = recent.find(|site| site.target == target) {
            site.kind = kind;
        }
    }
}
