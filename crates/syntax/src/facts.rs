use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::program::*;
use crate::{Symbol, SymbolId};

/// Why a file's facts may be incomplete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Problem {
    SyntaxError {
        line: u32,
    },
    TooDeep,
    /// The parser took more steps than the file's size allows.
    TooTangled,
    /// What follows this line is past a limit of depth or size.
    PastLimit {
        line: u32,
    },
    /// A part of a document, such as a page, gave no text.
    UnreadablePart {
        line: u32,
    },
    /// Our reader failed. The file is still searchable by its words.
    Crashed,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SyntaxError { line } => write!(f, "syntax error at line {line}"),
            Self::TooDeep => write!(f, "it nests too deeply"),
            Self::TooTangled => write!(f, "it takes too long to parse"),
            Self::PastLimit { line } => write!(f, "it nests or repeats too much at line {line}"),
            Self::UnreadablePart { line } => write!(f, "a part at line {line} cannot be read"),
            Self::Crashed => write!(f, "the parser failed on it"),
        }
    }
}

/// All that one file says by itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub problem: Option<Problem>,
    pub symbols: Vec<Symbol>,
    pub sites: Vec<Site>,
    pub blocks: Vec<Block>,
    /// In order of block, name and position.
    pub bindings: Vec<Binding>,
    pub exprs: Vec<Expr>,
    pub functions: Vec<Function>,
    pub types: Vec<TypeDef>,
    pub generics: Vec<Generic>,
    pub(crate) lists: Vec<ExprId>,
    pub(crate) names: Names,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Names {
    text: String,
    ends: Vec<u32>,
}

impl Names {
    pub(crate) fn push(&mut self, name: &str) -> NameId {
        self.text.push_str(name);
        self.ends.push(self.text.len() as u32);
        NameId(self.ends.len() as u32 - 1)
    }

    pub(crate) fn get(&self, id: NameId) -> &str {
        &self.text[self.range(id)]
    }

    #[inline]
    fn range(&self, id: NameId) -> Range<usize> {
        let start = id.index().checked_sub(1).map_or(0, |before| self.ends[before]);
        start as usize..self.ends[id.index()] as usize
    }
}

impl Facts {
    pub fn unread(problem: Problem) -> Self {
        Self { problem: Some(problem), ..Self::default() }
    }

    pub fn name(&self, id: NameId) -> &str {
        self.names.get(id)
    }

    /// For comparisons, where [`Self::name`] would check the bounds of characters first.
    #[inline]
    pub fn name_bytes(&self, id: NameId) -> &[u8] {
        &self.names.text.as_bytes()[self.names.range(id)]
    }

    pub fn list(&self, list: List) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.len as usize]
    }

    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs[id.index()]
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }

    pub fn symbol_ids(&self) -> impl DoubleEndedIterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    /// The innermost symbol whose lines hold `line`.
    pub fn symbol_at(&self, line: u32) -> Option<SymbolId> {
        self.symbol_ids().rev().find(|&id| {
            let symbol = self.symbol(id);
            (symbol.first_line..=symbol.last_line).contains(&line)
        })
    }

    /// Where in [`Self::bindings`] those of a block are.
    pub fn bindings_of(&self, block: BlockId) -> Range<usize> {
        let start = |index: usize| {
            self.blocks.get(index).map_or(self.bindings.len(), |b| b.first_binding as usize)
        };
        start(block.index())..start(block.index() + 1)
    }

    /// Where in [`Self::bindings`] those of one name in a block are.
    pub fn bindings_named(&self, block: BlockId, name: &str) -> Range<usize> {
        let all = self.bindings_of(block);
        let bindings = &self.bindings[all.clone()];
        let name = name.as_bytes();
        // Most differ in their first bytes, sooner than a call of `memcmp` returns.
        let first =
            bindings.partition_point(|binding| self.name_bytes(binding.name).iter().lt(name));
        let is_named = |binding: &Binding| self.name_bytes(binding.name) == name;
        let count = match &bindings[first..] {
            rest @ [_, second, ..] if is_named(second) => rest.partition_point(is_named),
            rest => usize::from(rest.first().is_some_and(is_named)),
        };
        all.start + first..all.start + first + count
    }

    /// The last name that an expression is written with: `c` of `a.b.c<T>`.
    pub fn last_name(&self, id: ExprId) -> Option<NameId> {
        match self.expr(id) {
            Expr::Name(_, name, _) | Expr::Member(_, name, _) | Expr::Builtin(name) => Some(name),
            Expr::Instance(inner, _) | Expr::Apply(inner, _) => self.last_name(inner),
            _ => None,
        }
    }
}
