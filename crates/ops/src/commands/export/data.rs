//! The exports that are JSON.

use serde::Serialize;
use tenet_graph::{Confidence, EdgeKind, Facts, Graph, Index, Options, Place};

use super::Selection;
use super::spool::{Exported, Piece, Spool};
use crate::bounds::Bounds;
use crate::{Error, to_json};

#[derive(Serialize)]
struct Call<'a> {
    site_path: &'a str,
    site_line: u32,
    site_symbol: Option<&'a str>,
    name: &'a str,
    def_path: &'a str,
    def_line: u32,
    def_symbol: Option<&'a str>,
    confidence: Confidence,
}

#[derive(Serialize)]
struct Node<'a> {
    id: String,
    path: &'a str,
    symbol: Option<&'a str>,
    kind: &'static str,
    line: u32,
}

#[derive(Serialize)]
struct Link {
    from: String,
    to: String,
    kind: EdgeKind,
    confidence: Confidence,
    line: u32,
}

#[derive(Serialize)]
struct Unresolved {
    from: String,
    line: u32,
}

/// The calls that are made inside the bounds.
pub(super) fn calls(
    index: &Index,
    options: &Options,
    bounds: &Bounds,
    selection: &Selection,
) -> Result<Exported, Error> {
    let spool = Spool::new();
    let pieces = Graph::map_files(index, options, |graph, file, found| {
        let mut lines = String::new();
        for edge in found.edges.iter().filter(|edge| edge.kind == EdgeKind::Call) {
            let Some(callee) = edge.to.symbol else { continue };
            if !selection.admits(edge) || !bounds.covers(index, edge.from) {
                continue;
            }
            let target = graph.facts(edge.to.file);
            lines += &to_json(&Call {
                site_path: index.path(file),
                site_line: edge.line,
                site_symbol: name(graph.facts(file), edge.from),
                name: graph.written_name(edge),
                def_path: index.path(edge.to.file),
                def_line: target.symbol(callee).line,
                def_symbol: name(target, edge.to),
                confidence: edge.confidence,
            })?;
            lines.push('\n');
        }
        spool.add(&lines)
    });
    Ok(spool.finish(pieces.into_iter().collect::<Result<_, _>>()?))
}

/// The nodes inside the bounds, and the edges between them.
pub(super) fn graph(
    index: &Index,
    options: &Options,
    bounds: &Bounds,
    selection: &Selection,
) -> Result<Exported, Error> {
    let (spool, inside) = (Spool::new(), |place| bounds.covers(index, place));
    let nodes = bounds.files(index).into_iter().map(|file| {
        let facts = index.load_facts(file);
        let symbols = std::iter::once(None).chain(facts.symbol_ids().map(Some));
        let places = symbols.map(|symbol| Place { file, symbol }).filter(|&place| inside(place));
        let nodes = places.map(|place| Node {
            id: id(index, &facts, place),
            path: index.path(file),
            symbol: name(&facts, place),
            kind: place.symbol.map_or("file", |symbol| facts.symbol(symbol).kind.name()),
            line: place.symbol.map_or(1, |symbol| facts.symbol(symbol).line),
        });
        items(&spool, nodes)
    });
    let nodes = nodes.collect::<Result<Vec<_>, _>>()?;
    let found = Graph::map_files(index, options, |graph, _, found| {
        let id = |place: Place| id(index, graph.facts(place.file), place);
        let edges = found.edges.iter().filter(|edge| selection.admits(edge));
        let edges = edges.filter(|edge| inside(edge.from) && inside(edge.to)).map(|edge| Link {
            from: id(edge.from),
            to: id(edge.to),
            kind: edge.kind,
            confidence: edge.confidence,
            line: edge.line,
        });
        let unresolved = found.unresolved.iter().filter(|(from, _)| inside(*from));
        let unresolved = unresolved.map(|&(from, line)| Unresolved { from: id(from), line });
        Ok((items(&spool, edges)?, items(&spool, unresolved)?))
    });
    let (edges, unresolved) = found.into_iter().collect::<Result<(Vec<_>, Vec<_>), Error>>()?;

    let mut pieces = Vec::new();
    let lists =
        [("{\"nodes\":[", nodes), ("\n],\"edges\":[", edges), ("\n],\"unresolved\":[", unresolved)];
    for (opening, mut list) in lists {
        list.retain(|piece| !piece.is_empty());
        if let Some(first) = list.first_mut() {
            first.start += ",".len() as u64;
        }
        pieces.push(spool.add(opening)?);
        pieces.append(&mut list);
    }
    pieces.push(spool.add("\n]}\n")?);
    Ok(spool.finish(pieces))
}

/// Each item on a line, after a comma.
fn items(spool: &Spool, items: impl Iterator<Item = impl Serialize>) -> Result<Piece, Error> {
    let lines = items.map(|item| Ok(format!(",\n{}", to_json(&item)?)));
    spool.add(&lines.collect::<Result<String, Error>>()?)
}

pub(super) fn name(facts: &Facts, place: Place) -> Option<&str> {
    place.symbol.map(|symbol| facts.name(facts.symbol(symbol).qualified))
}

/// A node's id is its scope, so other commands take it.
fn id(index: &Index, facts: &Facts, place: Place) -> String {
    let path = index.path(place.file);
    name(facts, place).map_or_else(|| path.to_owned(), |name| format!("{path}::{name}"))
}
