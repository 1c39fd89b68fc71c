use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{FileId, Index, SymbolRef};
use tenet_state::Scope;

use crate::scopes::{Resolver, symbol_scope};
use crate::{Access, Code, Context, Error, Operation, Page, Render};

/// List what a folder, a file or a symbol is made of, one level deep, with each part's size and knowledge
#[derive(Debug, clap::Args)]
pub struct Structure {
    /// The folder, the file or `FILE::Outer.inner`
    #[arg(long, value_name = "SCOPE", default_value = ".")]
    pub at: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Parts {
    pub scope: String,
    /// `root`, `folder`, `file` or `symbol`.
    pub kind: &'static str,
    pub parts: Vec<Part>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Part {
    /// Its scope, to ask about next.
    pub id: String,
    pub name: String,
    /// `folder`, `file`, or the kind of a symbol.
    pub kind: &'static str,
    pub files: usize,
    /// At any depth.
    pub symbols: usize,
    /// Null unless it is a symbol.
    pub lines: Option<u32>,
    /// Whether all of it is tests.
    pub is_test: bool,
    /// How many ratified entries are bound to it, or inside it.
    pub entries: usize,
}

impl Operation for Structure {
    type Answer = Parts;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Parts, Error> {
        let entries =
            context.replica()?.view()?.ask(|view| Ok::<_, Error>(view.state().ratified()))?;
        context.with_index(|index| {
            let scope = Resolver::new(context, index).scope(&self.at)?;
            let mut parts = match &scope {
                Scope::Root => in_folder(index, ""),
                Scope::Folder { path } => in_folder(index, &format!("{path}/")),
                Scope::File { path } | Scope::Symbol { path, .. } => {
                    index.file(path).map(|file| in_file(index, file, &scope)).unwrap_or_default()
                }
                _ => {
                    let message = format!("`{scope}` is not one place");
                    return Err(Error::new(
                        Code::BadScope,
                        message,
                        "Give a folder, a file or a symbol.",
                    ));
                }
            };
            let within = Vec::from_iter(
                entries.iter().filter(|it| it.scopes.iter().any(|it| scope.covers(it))),
            );
            for (own, part) in &mut parts {
                part.entries =
                    within.iter().filter(|it| it.scopes.iter().any(|it| own.covers(it))).count();
            }
            let parts = parts.into_iter().map(|(_, part)| part).collect();
            Ok(Parts { scope: scope.to_string(), kind: scope.kind(), parts })
        })
    }
}

impl Part {
    fn new(scope: Scope, name: &str, kind: &'static str) -> (Scope, Self) {
        let (id, name) = (scope.to_string(), name.to_owned());
        (
            scope,
            Self { id, name, kind, files: 0, symbols: 0, lines: None, is_test: true, entries: 0 },
        )
    }
}

fn in_folder(index: &Index, prefix: &str) -> Vec<(Scope, Part)> {
    let mut parts = BTreeMap::new();
    for (file, path) in index.paths_from(prefix) {
        let rest = &path[prefix.len()..];
        let (name, is_file) = rest.split_once('/').map_or((rest, true), |(name, _)| (name, false));
        let (_, part) = parts.entry((is_file, name)).or_insert_with(|| {
            let path = format!("{prefix}{name}");
            let scope = if is_file { Scope::File { path } } else { Scope::Folder { path } };
            let kind = scope.kind();
            Part::new(scope, name, kind)
        });
        part.files += 1;
        part.symbols += index.size(file).symbols as usize;
        part.is_test &= index.is_test(file);
    }
    parts.into_values().collect()
}

fn in_file(index: &Index, file: FileId, scope: &Scope) -> Vec<(Scope, Part)> {
    let parent = index.symbols_in(file).find(|it| symbol_scope(index, *it) == *scope);
    let children =
        index.symbols_in(file).filter(|it| index.symbol(*it).parent == parent.map(|it| it.symbol));
    let part = |child: SymbolRef| {
        let (symbol, name) = (index.symbol(child), index.name(child));
        let name = parent
            .and_then(|it| name.strip_prefix(index.name(it))?.strip_prefix('.'))
            .unwrap_or(name);
        let (scope, part) = Part::new(symbol_scope(index, child), name, symbol.kind.name());
        let lines = symbol.first_line..=symbol.last_line;
        let symbols =
            index.symbols_in(file).filter(|it| lines.contains(&index.symbol(*it).line)).count();
        let is_test =
            tenet_graph::is_test_code(index.path(file), index.facts(file), Some(child.symbol));
        (scope, Part { symbols, lines: Some(lines.count() as u32), is_test, ..part })
    };
    children.map(part).collect()
}

impl Render for Parts {
    fn render(&self, page: &mut Page) {
        self.parts.iter().for_each(|part| page.line(format!("{}  {}", part.kind, part.id)));
    }
}
