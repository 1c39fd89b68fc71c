use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_graph::{Confidence, Edge, EdgeKind, Edges, Graph, Index, Place, SymbolRef};

use super::find::label;
use crate::output::counted;
use crate::scopes::Resolver;
use crate::{Access, Context, Error, Operation, Page, Render, Size, Style};

/// How many callers, and callees, the text lists. The JSON has them all.
const MAX_LISTED: usize = 20;

/// Show a symbol's source, what calls it and what it calls
///
/// If several symbols have the name, it lists them to choose from.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[command(after_help = "Examples:
  tenet show deliver
  tenet show src/mail/send.py::Mailer.send
  tenet show src/mail/send.py:12")]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// A name, `Outer.inner`, `FILE::Outer.inner`, or `FILE:LINE` for the symbol at that line
    pub symbol: String,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    pub path: String,
    pub symbol: String,
    pub kind: &'static str,
    /// The line of its name.
    pub line: u32,
    /// Where `source` starts, which may be at a comment or a decorator.
    pub first_line: u32,
    pub last_line: u32,
    pub signature: String,
    pub doc: String,
    pub source: String,
    pub callers: Vec<Neighbour>,
    pub callees: Vec<Neighbour>,
    /// Calls of this name that could not be resolved, and so may be more callers.
    pub unresolved_callers: usize,
    /// Calls in its source that could not be resolved.
    pub unresolved_callees: usize,
    /// How many places use it without calling it, as a value, a type or a base.
    pub references: usize,
    #[serde(skip)]
    room: Option<Size>,
}

#[derive(Debug, Serialize)]
pub struct Neighbour {
    pub path: String,
    /// Null for a file's top level.
    pub symbol: Option<String>,
    /// For a caller its first call, and for a callee its definition.
    pub line: u32,
    pub confidence: Confidence,
}

impl Operation for Show {
    type Answer = Shown;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Shown, Error> {
        context.with_index(|index| {
            let symbol = Resolver::new(context, index).symbol(&self.symbol)?;
            Ok(Shown::new(index, symbol, context.settings.room))
        })
    }
}

impl Shown {
    fn new(index: &Index, found: SymbolRef, room: Option<Size>) -> Self {
        let (symbol, text, graph) =
            (index.symbol(found), index.source(found.file), Graph::new(index));
        let (incoming, outgoing) = (graph.reaching(found), graph.from_symbol(found));
        let lines = (1..=symbol.last_line).zip(text.lines());
        let lines = lines.filter(|(number, _)| *number >= symbol.first_line).map(|(_, line)| line);
        let definition = |to: Place| to.symbol().map_or(1, |it| index.symbol(it).line);
        let is_reference = |edge: &&Edge| {
            !matches!(edge.kind, EdgeKind::Call | EdgeKind::Import | EdgeKind::Tests)
        };
        Self {
            path: index.path(found.file).to_owned(),
            symbol: index.name(found).to_owned(),
            kind: symbol.kind.name(),
            line: symbol.line,
            first_line: symbol.first_line,
            last_line: symbol.last_line,
            signature: symbol.signature_in(&text),
            doc: symbol.doc_in(&text),
            source: lines.collect::<Vec<_>>().join("\n"),
            callers: neighbours(index, &incoming, |edge| (edge.from, edge.line)),
            callees: neighbours(index, &outgoing, |edge| (edge.to, definition(edge.to))),
            unresolved_callers: incoming.unresolved.len(),
            unresolved_callees: outgoing.unresolved.len(),
            references: incoming.edges.iter().filter(is_reference).count(),
            room,
        }
    }
}

/// Each place once, the sure ones first.
fn neighbours(index: &Index, edges: &Edges, end: impl Fn(&Edge) -> (Place, u32)) -> Vec<Neighbour> {
    let mut calls: Vec<_> = edges.edges.iter().filter(|edge| edge.kind == EdgeKind::Call).collect();
    calls.sort_by_key(|edge| (edge.confidence, edge.from.file, edge.line));
    let mut seen = BTreeSet::new();
    let neighbours = calls.into_iter().filter_map(|edge| {
        let (place, line) = end(edge);
        seen.insert(place).then(|| Neighbour {
            path: index.path(place.file).to_owned(),
            symbol: place.symbol().map(|it| index.name(it).to_owned()),
            line,
            confidence: edge.confidence,
        })
    });
    neighbours.collect()
}

impl Render for Shown {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Label, label(&self.path, self.line, Some((self.kind, &self.symbol))));
        let mut calls = Page::default();
        calls.line("");
        list(&mut calls, "Called by", &self.callers);
        if self.unresolved_callers > 0 {
            let unresolved = counted(self.unresolved_callers, "call");
            calls
                .styled(Style::Aside, format!("  {unresolved} of this name could not be resolved"));
        }
        if self.references > 0 {
            let references = counted(self.references, "place");
            calls.styled(Style::Aside, format!("  used without a call in {references}"));
        }
        list(&mut calls, "Calls", &self.callees);
        if self.unresolved_callees > 0 {
            let unresolved = counted(self.unresolved_callees, "call");
            calls.styled(Style::Aside, format!("  {unresolved} could not be resolved"));
        }

        (self.first_line..)
            .zip(self.source.lines())
            .for_each(|(n, line)| page.source_line(n, line));
        // The source can be read from its file, and the calls cannot, so it is what gives way.
        if let Some(room) = self.room {
            page.clip(room.less(calls.size()), "read the file for the rest");
        }
        page.append(calls);
    }
}

fn list(page: &mut Page, heading: &str, neighbours: &[Neighbour]) {
    let none = if neighbours.is_empty() { " nothing known in this repository" } else { "" };
    page.styled(Style::Heading, format!("{heading}:{none}"));
    for Neighbour { path, symbol, line, confidence } in neighbours.iter().take(MAX_LISTED) {
        let doubt = if *confidence == Confidence::Sure { "" } else { "  (possible)" };
        page.line(format!(
            "  {path}:{line}  {}{doubt}",
            symbol.as_deref().unwrap_or("(top level)")
        ));
    }
    if neighbours.len() > MAX_LISTED {
        let more = neighbours.len() - MAX_LISTED;
        page.styled(Style::Aside, format!("  and {more} more, which `tenet show --json` lists"));
    }
}
