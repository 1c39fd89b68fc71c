//! Whether something that no edge shows can use a symbol: another package, or a framework.

use rustc_hash::FxHashSet;
use tenet_graph::{Facts, Language, Symbol, SymbolId, SymbolKind};
use tenet_syntax::{Token, TokenKind, TypeKind};

use crate::symbols::{code_of, exports};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exposure {
    /// The language or a framework runs it.
    Hook,
    Export,
    /// Its language would let another package use it, and nothing says that one should.
    Public,
    Private,
}

/// Decorators, annotations and attributes that hand their subject to nobody.
const INERT: &str = "staticmethod classmethod property cached_property classproperty setter getter deleter abstractmethod \
    dataclass total_ordering wraps cache lru_cache contextmanager asynccontextmanager overload final deprecated \
    derive inline cfg cfg_attr allow expect warn must_use doc repr cold track_caller non_exhaustive serde \
    Deprecated SuppressWarnings SafeVarargs Nullable NonNull Nonnull Obsolete";
/// Names that a runtime or a common tool calls.
const ENTRIES: &str = "main Main init setup teardown handler lambda_handler app application create_app make_app upgrade \
    downgrade urlpatterns constructor initialize method_missing respond_to_missing? to_s to_json inspect toString toJSON \
    valueOf then equals hashCode finalize clone readObject writeObject readResolve writeReplace serialVersionUID _";

pub(super) struct Source<'a> {
    pub(super) language: Language,
    pub(super) path: &'a str,
    pub(super) text: &'a str,
    pub(super) facts: &'a Facts,
}

impl Source<'_> {
    /// By symbol.
    pub(super) fn exposures(&self) -> Vec<Exposure> {
        let facts = self.facts;
        // What a Rust `impl` of a trait holds is called through the trait.
        let impls = facts.types.iter().filter(|it| {
            matches!(it.kind, TypeKind::Extension(_)) && !facts.list(it.bases).is_empty()
        });
        let bound = impls
            .flat_map(|it| &facts.bindings[facts.bindings_of(it.members)])
            .filter_map(|it| it.symbol);
        let bound = FxHashSet::from_iter(bound);
        let mut all: Vec<Exposure> = Vec::with_capacity(facts.symbols.len());
        for id in facts.symbol_ids() {
            let outer = facts.symbol(id).parent.and_then(|it| all.get(it.index()).copied());
            all.push(if bound.contains(&id) { Exposure::Hook } else { self.exposure(id, outer) });
        }
        all
    }

    fn exposure(&self, id: SymbolId, outer: Option<Exposure>) -> Exposure {
        use Exposure::*;
        let (symbol, family) = (self.facts.symbol(id), self.language.family());
        let name = self.facts.name(symbol.name);
        let is_own = |it: &Token| it.text == name && it.span.start >= symbol.signature.start;
        let head = Vec::from_iter(
            code_of(self.language, self.text, symbol).take_while(|it| !is_own(it)).take(400),
        );
        let says = |word: &str| head.iter().any(|it| it.text == word);
        let is_listed = |list: &str| list.split_whitespace().any(|it| it == name);
        let is_special = name.starts_with("__")
            && (name.ends_with("__") || family == Language::Php || symbol.kind.is_variable());
        let is_word = name.chars().all(|it| it.is_alphanumeric() || "_$#?!".contains(it));
        if is_special
            || !is_word
            || is_listed(ENTRIES)
            || name.starts_with("pytest_")
            || says("override")
            || says("declare")
            || is_handed_over(family, &head)
            || self.path.ends_with(".d.ts")
            || self.path.ends_with(".pyi")
        {
            return Hook;
        }
        let is_in_interface = symbol.parent.is_some_and(|it| {
            matches!(self.facts.symbol(it).kind, SymbolKind::Interface | SymbolKind::Trait)
        });
        match family {
            _ if is_in_interface => outer.unwrap_or(Public),
            Language::Python if name.starts_with('_') => Private,
            Language::Python if self.path.ends_with("__init__.py") && symbol.parent.is_none() => {
                Export
            }
            Language::Go if is_linked(symbol, self.text) => Hook,
            // A method can satisfy an interface of a library.
            Language::Go if name.starts_with(char::is_uppercase) => {
                if symbol.kind == SymbolKind::Method { Hook } else { Export }
            }
            Language::Rust if symbol.kind == SymbolKind::Macro => Public,
            Language::Rust
                if head.windows(2).any(|it| it[0].text == "pub" && it[1].text != "(") =>
            {
                Export
            }
            Language::Go | Language::Rust => Private,
            _ if says("private") || says("fileprivate") || name.starts_with('#') => Private,
            Language::TypeScript if exports(self.language, self.facts, id) || says("export") => {
                Export
            }
            Language::TypeScript
                if self.facts.name(symbol.qualified) == name && self.is_module() =>
            {
                Private
            }
            Language::C
                if says("static") && symbol.parent.is_none() && !self.path.ends_with(".h") =>
            {
                Private
            }
            Language::C => Export,
            Language::Java | Language::CSharp | Language::Swift
                if says("public") || says("protected") || says("open") =>
            {
                Export
            }
            _ => Public,
        }
    }

    /// A script that is no module shares its names with the page.
    fn is_module(&self) -> bool {
        ["import ", "export ", "require(", "exports"].iter().any(|it| self.text.contains(it))
    }
}

fn is_linked(symbol: &Symbol, text: &str) -> bool {
    ["//export ", "//go:linkname"].iter().any(|it| symbol.span.of(text).contains(it))
}

/// Whether a decorator, an annotation or an attribute before its name may register it somewhere.
fn is_handed_over(family: Language, head: &[Token]) -> bool {
    let starts = head.iter().enumerate().filter(|&(place, token)| match token.text {
        "@" => true,
        "[" if family == Language::CSharp => place == 0 || head[place - 1].text == "]",
        "[" => place > 0 && head[place - 1].text == "#",
        _ => false,
    });
    let names = starts.filter_map(|(place, _)| {
        let mut last = head.get(place + 1)?;
        for next in &head[place + 2..] {
            match next.kind {
                _ if next.span.start != last.span.end => break,
                TokenKind::Word => last = next,
                _ if matches!(next.text, "." | ":") => last = next,
                _ => break,
            }
        }
        Some(last.text)
    });
    Vec::from_iter(names).iter().any(|name| !INERT.split_whitespace().any(|it| it == *name))
}
