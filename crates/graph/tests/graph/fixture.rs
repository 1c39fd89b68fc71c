use std::collections::BTreeSet;
use std::fmt::Write;

use tenet_git::testing::TestRepo;
use tenet_graph::{Confidence, Edge, EdgeKind, Graph, Index, Options, Place, Term};

pub(crate) fn read<T>(repo: &TestRepo, query: impl FnMut(&Index) -> T) -> T {
    Index::read(&repo.checkout(), &Options::default(), query).unwrap()
}

/// The files that define a symbol.
pub(crate) fn defined(repo: &TestRepo, name: &str) -> Vec<String> {
    read(repo, |index| {
        index.symbols_named(name).iter().map(|found| index.path(found.file).to_owned()).collect()
    })
}

pub(crate) fn label(index: &Index, place: Place) -> String {
    let path = index.path(place.file);
    place.symbol().map_or(path.to_owned(), |symbol| format!("{path}::{}", index.name(symbol)))
}

/// Checks a project's calls. A line that ends in `->> A, ?B` has a sure call of `A`, a possible
/// one of `B` and no other. Each is the end of `path::Outer.inner`.
pub(crate) fn check(fixture: &str) {
    check_kind(EdgeKind::Call, fixture);
}

pub(crate) fn check_kind(kind: EdgeKind, fixture: &str) {
    read(&TestRepo::with(fixture), |index| {
        assert_eq!(
            index.problems().map(|(file, why)| format!("{}: {why}", index.path(file))).next(),
            None
        );
        let (graph, mut checked) = (Graph::new(index), 0);
        for file in index.files() {
            let edges = graph.from_file(file).edges;
            for (line, text) in (1..).zip(index.source(file).lines()) {
                let Some((_, wanted)) = text.split_once("->>") else { continue };
                let wanted: BTreeSet<_> = wanted
                    .split(',')
                    .map(str::trim)
                    .filter(|name| !name.is_empty())
                    .map(String::from)
                    .collect();
                let on_line = edges.iter().filter(|edge| edge.line == line && edge.kind == kind);
                let found: BTreeSet<_> =
                    on_line.map(|edge| describe(index, edge, &wanted)).collect();
                assert_eq!(found, wanted, "{}:{line}: {text}", index.path(file));
                checked += 1;
            }
            for edge in edges {
                let back = edge.to.symbol().map(|symbol| Graph::new(index).to_symbol(symbol).edges);
                assert!(
                    back.is_none_or(|back| back.contains(&edge)),
                    "{} does not know its user {edge:?}",
                    label(index, edge.to)
                );
            }
        }
        assert!(checked > 0, "the fixture expects nothing");
        let on_demand = dump(index, &[]);
        Graph::resolve_ahead(index, || true);
        assert_eq!(dump(index, &[]), on_demand);
    });
}

/// The edge as it is wanted, or else in full.
fn describe(index: &Index, edge: &Edge, wanted: &BTreeSet<String>) -> String {
    let (mark, full) =
        (if edge.confidence == Confidence::Sure { "" } else { "?" }, label(index, edge.to));
    let endings =
        full.match_indices(['/', ':']).map(|(at, _)| format!("{mark}{}", &full[at + 1..]));
    endings.into_iter().find(|ending| wanted.contains(ending)).unwrap_or(format!("{mark}{full}"))
}

/// All that an index answers, to compare it with another.
pub(crate) fn dump(index: &Index, words: &[&str]) -> String {
    let (graph, mut out) = (Graph::new(index), format!("{:?}\n", index.totals()));
    for (file, path) in index.paths() {
        writeln!(
            out,
            "{path} {:?} {:?} {:?}",
            index.skip(file),
            index.facts(file),
            graph.from_file(file)
        )
        .unwrap();
    }
    for word in words {
        writeln!(out, "{word} {:?}", index.symbols_named(word)).unwrap();
        for posting in index.postings(Term::word(word)) {
            writeln!(
                out,
                "{:?} {:?} {:?} {}",
                posting.file, posting.symbol, posting.hits, posting.passage.words
            )
            .unwrap();
        }
    }
    out
}
