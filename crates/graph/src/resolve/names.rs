//! What a name means in a block.

use tenet_syntax::{Binding, BindingKind, BlockId, BlockKind, Expr, ExprId, Facts, Space};

use super::Resolver;
use super::rules::Rules;
use super::value::{In, Meaning, Module, Value};
use crate::{FileId, SymbolRef};

/// The position of code that runs after a block has: another function, or another file.
pub(super) const LATER: ExprId = ExprId(ExprId::END.0 - 1);
/// Generated code assigns one name thousands of times.
const MAX_BINDINGS: usize = 48;
/// A name with more bindings than this is a variable, which cannot be read above them.
const MAX_DEFINITIONS: usize = 4;
const MAX_LOOKED_AT: usize = 256;

impl Resolver<'_> {
    pub(super) fn name(
        &self,
        block: In<BlockId>,
        name: &str,
        space: Space,
        position: ExprId,
    ) -> Meaning {
        let (file, facts) = (block.file, self.facts(block.file));
        if self.rules(file).has_namespaces {
            return self.scoped_name(block, name, space, position);
        }
        let (mut next, mut at) = (Some(block.id), position);
        while let Some(id) = next {
            let block = &facts.blocks[id.index()];
            // A function's or a module's name can be used above its definition, as in an annotation.
            let is_whole = matches!(block.kind, BlockKind::Function | BlockKind::Module(_))
                && self.rules(file).binds_late;
            let below = || {
                (is_whole && at != LATER && facts.bindings_named(id, name).len() <= MAX_DEFINITIONS)
                    .then(|| self.in_block(In { file, id }, name, space, LATER))?
            };
            let found = self.in_block(In { file, id }, name, space, at).or_else(below);
            if let Some(found) =
                found.or_else(|| self.in_globs(In { file, id }, name, space, position))
            {
                return found;
            }
            at = if block.kind == BlockKind::Function { LATER } else { at };
            next = block.parent.filter(|_| !matches!(block.kind, BlockKind::Module(_)));
        }
        let around =
            (!self.is_prelude(file)).then(|| self.around_file(file, name, space)).flatten();
        around.unwrap_or_else(|| self.builtin(self.rules(file), name, space))
    }

    pub(super) fn builtin(&self, rules: &Rules, name: &str, space: Space) -> Meaning {
        let prelude = In { file: rules.prelude_file(), id: BlockId::FILE };
        let space = if rules.has_type_space { space } else { Space::Value };
        self.in_block(prelude, name, space, LATER).unwrap_or(Value::Foreign.into())
    }

    /// The meaning that the block's own bindings give a name at a position.
    pub(super) fn in_block(
        &self,
        block: In<BlockId>,
        name: &str,
        space: Space,
        at: ExprId,
    ) -> Option<Meaning> {
        let (file, facts) = (block.file, self.facts(block.file));
        let mut named = &facts.bindings[facts.bindings_named(block.id, name)];
        if named.len() > MAX_LOOKED_AT {
            let end = named.partition_point(|binding| binding.from <= at).max(MAX_LOOKED_AT);
            named = &named[end - MAX_LOOKED_AT..end];
        }
        let named = named.iter().filter(|binding| binding.space.answers(space));
        let visible = named.clone().rev().filter(|binding| match binding.kind {
            BindingKind::Hoisted => false,
            BindingKind::Narrowed => (binding.from..binding.until).contains(&at),
            BindingKind::Declared | BindingKind::Assigned => binding.from <= at,
        });
        let Some(latest) = visible.clone().next() else {
            let hoisted =
                named.filter(|binding| binding.kind == BindingKind::Hoisted && binding.from != at);
            let meanings = hoisted.take(MAX_BINDINGS).map(|binding| self.bound(file, binding));
            return Meaning::union(
                meanings.filter(|found| found.value != Value::Nothing || !found.symbols.is_empty()),
            );
        };

        let declared = || {
            let declared = visible.clone().find(|binding| binding.kind == BindingKind::Declared);
            declared
                .map(|binding| self.bound(file, binding))
                .filter(|found| !found.value.is_blank())
        };
        let follows_assignment = latest.kind == BindingKind::Narrowed
            || (self.rules(file).assignment_narrows && at != LATER);
        if !follows_assignment && let Some(declared) = declared() {
            return Some(declared);
        }
        let mut hidden = false;
        let reaching = visible
            .clone()
            .take_while(|binding| !std::mem::replace(&mut hidden, at < binding.until));
        let mut found =
            Meaning::union(reaching.take(MAX_BINDINGS).map(|binding| self.bound(file, binding)))?;
        if found.value.is_blank() {
            found = declared().unwrap_or(found);
        }
        // A variable has one symbol, at its first assignment.
        if found.symbols.is_empty() {
            let variable = visible
                .filter_map(|binding| binding.symbol)
                .find(|&id| facts.symbol(id).kind.is_variable());
            found.symbols = variable.map(|symbol| SymbolRef { file, symbol }).into_iter().collect();
        }
        Some(found)
    }

    /// Another name for a function or a type means that one, and not its own symbol.
    pub(super) fn bound(&self, file: FileId, binding: &Binding) -> Meaning {
        let found = self.meaning(file, binding.value);
        let is_alias = !found.symbols.is_empty()
            && matches!(found.value, Value::Function(_) | Value::Class(_) | Value::Module(_));
        match binding.symbol {
            Some(symbol) if !is_alias => {
                Meaning { symbols: [SymbolRef { file, symbol }].into_iter().collect(), ..found }
            }
            _ => found,
        }
    }

    fn in_globs(
        &self,
        block: In<BlockId>,
        name: &str,
        space: Space,
        at: ExprId,
    ) -> Option<Meaning> {
        let facts = self.facts(block.file);
        let globs = &facts.blocks[block.id.index()].globs;
        // The path of a glob can start in an earlier glob, but never in itself.
        let usable = globs.iter().take_while(|&&glob| path_start(facts, glob) != at);
        let found = usable.filter_map(|&glob| match self.value(block.file, glob) {
            Value::Module(Module::Block(library)) if self.is_prelude(library.file) => None,
            Value::Module(module) => self.export(&module, name, space),
            of @ Value::Class(_) => self.member(self.rules(block.file), &of, name, space),
            _ => None,
        });
        found
            .filter(|found| !found.symbols.is_empty() || matches!(found.value, Value::Module(_)))
            .last()
    }

    /// A name of a module's own, or of one whose names it takes in.
    pub(super) fn in_module(
        &self,
        start: In<BlockId>,
        name: &str,
        space: Space,
    ) -> Option<Meaning> {
        let (mut modules, mut next) = (vec![start], 0);
        while let Some(&block) = modules.get(next) {
            next += 1;
            let facts = self.facts(block.file);
            let Some(definition) = facts.blocks.get(block.id.index()) else { continue };
            if let Some(found) = self.in_block(block, name, space, LATER) {
                return Some(found);
            }
            for &glob in definition.globs.iter().rev() {
                match self.value(block.file, glob) {
                    Value::Module(Module::Block(inner)) if !modules.contains(&inner) => {
                        modules.push(inner)
                    }
                    of @ (Value::Class(_) | Value::Instance(..)) => {
                        let found = self.member(self.rules(block.file), &of, name, space);
                        if found.as_ref().is_some_and(|found| !found.symbols.is_empty()) {
                            return found;
                        }
                    }
                    _ => {}
                }
            }
        }
        None
    }
}

pub(super) fn path_start(facts: &Facts, mut path: ExprId) -> ExprId {
    while let Expr::Member(of, ..) = facts.expr(path) {
        path = of;
    }
    path
}
