//! What a symbol uses, and what uses it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{
    Confidence, Edge, EdgeKind, Graph, Index, Place, Skip, SymbolKind, SymbolRef, is_test_code,
};

use crate::output::counted;
use crate::spot::doubt;
use crate::{Page, Spot, Style};

/// How many callers, and callees, the text lists. The JSON has them all.
const MAX_CALLS: usize = 20;
const MAX_OTHERS: usize = 5;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Ties {
    pub callers: Vec<Neighbour>,
    pub callees: Vec<Neighbour>,
    pub extends: Vec<Neighbour>,
    pub implements: Vec<Neighbour>,
    pub overrides: Vec<Neighbour>,
    pub extended_by: Vec<Neighbour>,
    pub implemented_by: Vec<Neighbour>,
    pub overridden_by: Vec<Neighbour>,
    /// The test cases that call it themselves.
    pub tests: Vec<Neighbour>,
    /// What uses it as a value or a type, or names it in a document.
    pub referenced_by: Vec<Neighbour>,
    /// What it uses as a value or a type, or as a document names.
    pub refers_to: Vec<Neighbour>,
    /// How many times it is used without a call, as a value, a type or a base.
    pub references: usize,
    /// Calls of this name that could not be resolved, and so may be more callers.
    pub unresolved_callers: usize,
    pub unresolved_caller_sites: Vec<Spot>,
    /// Calls in its source that could not be resolved.
    pub unresolved_callees: usize,
    pub unresolved_callee_sites: Vec<Spot>,
    pub gaps: Vec<String>,
    /// Whether it is of a kind that can call and be called.
    #[serde(skip)]
    is_code: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Neighbour {
    /// For a user at its first use, and for what is used at its definition.
    #[serde(flatten)]
    pub spot: Spot,
    pub confidence: Confidence,
    /// The file of traces in which the call was seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<String>,
}

impl Ties {
    pub(super) fn of(index: &Index, symbol: SymbolRef) -> Self {
        let graph = Graph::new(index);
        let (incoming, outgoing) = (graph.reaching(symbol), graph.from_symbol(symbol));
        let users = |kind| {
            let edges = incoming.edges.iter().filter(|edge| edge.kind == kind);
            neighbours(index, &graph, edges.map(|edge| (edge, edge.from, Some(edge.line))))
        };
        let used = |kind| {
            // A class does not override what its methods do.
            let is_own = |edge: &&Edge| kind == EdgeKind::Call || edge.from == symbol.into();
            let edges = outgoing.edges.iter().filter(|edge| edge.kind == kind).filter(is_own);
            neighbours(index, &graph, edges.map(|edge| (edge, edge.to, None)))
        };
        let sites = |sites: &[(Place, u32)]| {
            sites.iter().map(|&(at, line)| Spot::new(index, at, line)).collect()
        };
        let is_reference = |edge: &&Edge| {
            matches!(edge.kind, EdgeKind::Reference | EdgeKind::Extends | EdgeKind::Implements)
        };
        let (callers, is_code) = (users(EdgeKind::Call), index.language(symbol.file).is_code());
        let is_uncalled = callers.is_empty() && incoming.unresolved.is_empty();
        Self {
            gaps: if is_code { gaps(index, symbol, is_uncalled) } else { Vec::new() },
            is_code,
            refers_to: used(EdgeKind::Reference),
            callers,
            callees: used(EdgeKind::Call),
            extends: used(EdgeKind::Extends),
            implements: used(EdgeKind::Implements),
            overrides: used(EdgeKind::Overrides),
            extended_by: users(EdgeKind::Extends),
            implemented_by: users(EdgeKind::Implements),
            overridden_by: users(EdgeKind::Overrides),
            tests: users(EdgeKind::Tests),
            referenced_by: users(EdgeKind::Reference),
            references: incoming.edges.iter().filter(is_reference).count(),
            unresolved_callers: incoming.unresolved.len(),
            unresolved_caller_sites: sites(&incoming.unresolved),
            unresolved_callees: outgoing.unresolved.len(),
            unresolved_callee_sites: sites(&outgoing.unresolved),
        }
    }

    pub(super) fn render(&self, page: &mut Page) {
        if !self.is_code {
            for (heading, all) in
                [("Refers to", &self.refers_to), ("Named by", &self.referenced_by)]
            {
                list(page, heading, " nothing in this repository", &Vec::from_iter(all), MAX_CALLS);
            }
            return;
        }
        // Each test is among the callers, where the rest should have the room.
        let is_test = |it: &&Neighbour| {
            self.tests.iter().any(|test| {
                (&test.spot.path, &test.spot.symbol) == (&it.spot.path, &it.spot.symbol)
            })
        };
        let callers: Vec<_> = self.callers.iter().filter(|it| !is_test(it)).collect();
        let none = match (self.unresolved_callers, self.tests.len()) {
            (0, 0) => " nothing in this repository",
            (0, _) => " only tests",
            _ => " none that could be resolved",
        };
        list(page, "Called by", none, &callers, MAX_CALLS);
        unresolved(page, " of this name", &self.unresolved_caller_sites);
        let none = match self.unresolved_callees {
            0 => " nothing in this repository",
            _ => " none that could be resolved",
        };
        list(page, "Calls", none, &Vec::from_iter(&self.callees), MAX_CALLS);
        unresolved(page, "", &self.unresolved_callee_sites);
        let others = [
            ("Extends", &self.extends),
            ("Implements", &self.implements),
            ("Overrides", &self.overrides),
            ("Extended by", &self.extended_by),
            ("Implemented by", &self.implemented_by),
            ("Overridden by", &self.overridden_by),
            ("Tested by", &self.tests),
            ("Named without a call by", &self.referenced_by),
        ];
        for (heading, neighbours) in others.into_iter().filter(|(_, it)| !it.is_empty()) {
            list(page, heading, "", &Vec::from_iter(neighbours), MAX_OTHERS);
        }
        page.gaps(&self.gaps);
    }
}

/// Why there may be more callers.
fn gaps(index: &Index, symbol: SymbolRef, is_uncalled: bool) -> Vec<String> {
    let (own, mut gaps) = (index.symbol(symbol), Vec::new());
    let name = index.facts(symbol.file).name(own.name);
    let is_special = name.starts_with("__") && name.ends_with("__") && name != "__init__";
    if matches!(own.kind, SymbolKind::Function | SymbolKind::Method) && (is_uncalled || is_special)
    {
        let gap = "An operator, a library, a framework or a name in a string can run it with no call that names it.";
        gaps.push(gap.to_owned());
    }
    let family = index.language(symbol.file).family();
    let unread = index.paths().filter(|&(file, _)| {
        let skip = index.skip(file).filter(|_| index.language(file).family() == family);
        skip.is_some_and(|skip| skip.hides_text() || *skip == Skip::LeftOut)
    });
    if let count @ 1.. = unread.count() {
        let files = counted(count, "unindexed file");
        gaps.push(format!("It may have users in {files} of its language. `tenet index` says why."));
    }
    gaps
}

/// Each place once: code before tests and documents, and of each the sure ones first.
fn neighbours<'e>(
    index: &Index,
    graph: &Graph,
    ends: impl Iterator<Item = (&'e Edge, Place, Option<u32>)>,
) -> Vec<Neighbour> {
    let mut ends: Vec<_> = ends.collect();
    ends.sort_by_cached_key(|&(edge, Place { file, symbol }, _)| {
        let is_test = is_test_code(index.path(file), graph.facts(file), symbol);
        (!index.language(file).is_code(), is_test, edge.confidence, edge.from.file, edge.line)
    });
    let mut seen = BTreeSet::new();
    ends.retain(|&(_, place, _)| seen.insert(place));
    let neighbours = ends.into_iter().map(|(edge, place, line)| Neighbour {
        spot: line.map_or_else(|| Spot::of(index, place), |line| Spot::new(index, place, line)),
        confidence: edge.confidence,
        observed: index.observer(edge).map(str::to_owned),
    });
    neighbours.collect()
}

fn list(page: &mut Page, heading: &str, none: &str, neighbours: &[&Neighbour], most: usize) {
    let none = if neighbours.is_empty() { none } else { "" };
    page.styled(Style::Heading, format!("{heading}:{none}"));
    for Neighbour { spot, confidence, observed } in neighbours.iter().take(most) {
        let seen = observed.as_ref().map(|source| format!("  (seen in {source})"));
        page.line(format!("  {spot}{}{}", doubt(*confidence), seen.unwrap_or_default()));
    }
    if neighbours.len() > most {
        let how = match heading {
            "Calls" | "Refers to" | "Extends" | "Implements" | "Overrides" => "",
            _ => ", which `impact` lists, given a depth of 1 and a higher limit",
        };
        page.styled(Style::Aside, format!("  and {} more{how}", neighbours.len() - most));
    }
}

fn unresolved(page: &mut Page, which: &str, sites: &[Spot]) {
    if sites.is_empty() {
        return;
    }
    let first = sites.iter().take(MAX_OTHERS).map(|site| format!("{}:{}", site.path, site.line));
    let more = if sites.len() > MAX_OTHERS { ", …" } else { "" };
    let (count, first) = (counted(sites.len(), "call site"), Vec::from_iter(first).join(", "));
    page.styled(Style::Aside, format!("  {count}{which} could not be resolved: {first}{more}"));
}
