//! Where to look next from one place, seen through one lens.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_graph::history::History;
use tenet_graph::{Confidence, Edge, EdgeKind, Graph, Index, Place, SymbolKind, SymbolRef};

use crate::symbols::{is_test, kind_of, lines, own_members, owner, parent};

/// So many of a symbol's variables have their other users looked up.
const MAX_VARIABLES: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lens {
    #[default]
    Calls,
    Imports,
    Types,
    Data,
    History,
}

/// What a lead is to the place that is looked from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tie {
    Callee,
    Caller,
    Overridden,
    Override,
    Imported,
    Importer,
    Base,
    Subtype,
    Owner,
    Type,
    Variable,
    User,
    SharesData,
    ChangesWith,
}

pub struct Lead {
    pub place: Place,
    pub tie: Tie,
    /// The place and line that show the tie.
    pub witness: (Place, u32),
    pub confidence: Confidence,
    /// How many uses, variables or commits make it.
    pub count: usize,
    pub worth: f64,
}

/// The best first, and how many calls could not be resolved.
pub fn of(index: &Index, history: &History, here: Place, lens: Lens) -> (Vec<Lead>, usize) {
    let (graph, file) = (Graph::new(index), here.file);
    let (out, into) = match here.symbol() {
        _ if lens == Lens::History => Default::default(),
        Some(symbol) if lens != Lens::Imports => {
            (graph.from_symbol(symbol), graph.reaching(symbol))
        }
        symbol => {
            let (mut into, own) = (
                graph.to_file(file),
                index.symbols_in(file).filter(|it| index.symbol(*it).parent.is_none()),
            );
            let outermost = symbol.and_then(|it| {
                std::iter::successors(Some(it.into()), |&it| parent(index, it)).last()
            });
            let named = own.filter(|it| outermost.is_none_or(|outer| outer == (*it).into()));
            into.edges.extend(
                named.flat_map(|it| graph.to_symbol(it).edges).filter(|it| it.from.file != file),
            );
            (graph.from_file(file), into)
        }
    };
    let is_data = |place| kind_of(index, place).is_some_and(SymbolKind::is_variable);
    let is_type = |place| {
        kind_of(index, place)
            .is_some_and(|it| !it.is_function() && !it.is_variable() && !it.is_part())
    };
    let tie = |edge: &Edge, is_out: bool| {
        let (leaving, reaching) = match (lens, edge.kind) {
            (Lens::Calls, EdgeKind::Call) => (Tie::Callee, Tie::Caller),
            (Lens::Calls | Lens::Types, EdgeKind::Overrides) if !is_out || edge.from == here => {
                (Tie::Overridden, Tie::Override)
            }
            (Lens::Imports, EdgeKind::Import) => (Tie::Imported, Tie::Importer),
            (Lens::Types, EdgeKind::Extends | EdgeKind::Implements) => (Tie::Base, Tie::Subtype),
            (Lens::Types, EdgeKind::Reference | EdgeKind::Call) if is_type(edge.to) => {
                (Tie::Type, Tie::User)
            }
            (Lens::Data, EdgeKind::Reference | EdgeKind::Call) if is_data(edge.to) => {
                (Tie::Variable, Tie::User)
            }
            _ => return None,
        };
        Some((
            if is_out { (edge.to, leaving) } else { (edge.from, reaching) },
            (edge.from, edge.line),
            edge.confidence,
        ))
    };
    let mut found = Vec::from_iter(
        out.edges
            .iter()
            .filter_map(|it| tie(it, true))
            .chain(into.edges.iter().filter_map(|it| tie(it, false))),
    );
    let sure = |place: Place, tie, line| ((place, tie), (place, line), Confidence::Sure);
    match (lens, here.symbol()) {
        (Lens::Types, Some(_)) => {
            let holder = owner(index, here).and_then(|it| index.symbol_in(file, it));
            found.extend(holder.map(|it| sure(it.into(), Tie::Owner, index.symbol(it).line)));
        }
        (Lens::Data, Some(symbol)) => {
            let mut variables = Vec::from_iter(
                found.iter().filter(|it| it.0.1 == Tie::Variable).filter_map(|it| it.0.0.symbol()),
            );
            variables.sort();
            variables.dedup();
            let users =
                variables.into_iter().take(MAX_VARIABLES).flat_map(|it| graph.to_symbol(it).edges);
            let users =
                users.filter(|it| it.kind == EdgeKind::Reference).map(|it| (it.from, it.line));
            found.extend(
                users
                    .chain(field_sharers(index, symbol))
                    .map(|(place, line)| sure(place, Tie::SharesData, line)),
            );
        }
        (Lens::History, _) => {
            for companion in history
                .companions(|path| path == index.path(file))
                .into_iter()
                .filter(|it| it.together > 1)
            {
                let place = index
                    .file(history.path(companion.file))
                    .map(|file| Place { file, symbol: None });
                found.extend(place.into_iter().flat_map(|it| {
                    std::iter::repeat_n(sure(it, Tie::ChangesWith, 1), companion.together)
                }));
            }
        }
        _ => {}
    }
    let mut leads = FxHashMap::default();
    for ((place, tie), witness, confidence) in found.into_iter().filter(|it| it.0.0 != here) {
        let lead = leads.entry((place, tie)).or_insert(Lead {
            place,
            tie,
            witness,
            confidence,
            count: 0,
            worth: 0.0,
        });
        (lead.count, lead.confidence) = (lead.count + 1, lead.confidence.min(confidence));
    }
    let mut leads =
        Vec::from_iter(leads.into_values().map(|it| Lead { worth: worth(index, here, &it), ..it }));
    leads.sort_by(|a, b| b.worth.total_cmp(&a.worth).then((a.place, a.tie).cmp(&(b.place, b.tie))));
    (leads, if lens == Lens::Calls { out.unresolved.len() + into.unresolved.len() } else { 0 })
}

/// A sure and frequent tie to a sizeable piece of the product's own code comes first.
fn worth(index: &Index, here: Place, lead: &Lead) -> f64 {
    let size = lead.place.symbol().map_or(20, |it| lines(index.symbol(it)).min(60));
    let is_aside = is_test(index, lead.place)
        || !index.language(lead.place.file).is_code()
        || tenet_graph::is_aside(index.path(lead.place.file));
    let factors = [
        (lead.confidence == Confidence::Possible, 0.3),
        (is_aside, 0.15),
        (lead.place.file != here.file, 1.2),
        (matches!(lead.tie, Tie::Base | Tie::Overridden | Tie::Owner | Tie::Variable), 3.0),
    ];
    let factor: f64 = factors.iter().filter(|it| it.0).map(|it| it.1).product();
    (lead.count as f64).sqrt() * f64::from(size + 2).ln() * factor
}

/// The other methods of its type that use one of the fields that it does.
fn field_sharers(index: &Index, method: SymbolRef) -> Vec<(Place, u32)> {
    let Some(class) = owner(index, method.into()) else { return Vec::new() };
    let is_sibling = |it: &SymbolRef| {
        index.symbol(*it).kind.is_function() && owner(index, (*it).into()) == Some(class)
    };
    let siblings = Vec::from_iter(index.symbols_in(method.file).filter(is_sibling));
    let is_method = |name: &str| {
        siblings.iter().any(|it| index.facts(it.file).name(index.symbol(*it).name) == name)
    };
    let fields = Vec::from_iter(
        own_members(index, method).into_iter().map(|it| it.0).filter(|it| !is_method(it)),
    );
    let shared = |&sibling: &SymbolRef| {
        own_members(index, sibling)
            .into_iter()
            .filter(|it| fields.contains(&it.0))
            .map(move |it| (sibling.into(), it.1))
    };
    siblings.iter().flat_map(shared).collect()
}
