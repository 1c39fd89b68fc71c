//! What the work tree says of its own parts: packages, services and the files of contracts.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{Graph, Index, SymbolKind, SymbolRef, folder_of};

use crate::packages::{Packages, nodes};

const CONTRACTS: [&str; 5] = ["proto", "graphql", "graphqls", "avsc", "thrift"];

pub(super) struct Survey {
    pub(super) packages: Packages,
    pub(super) services: Vec<Service>,
    pub(super) contracts: Vec<ContractFile>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Service {
    pub name: String,
    /// Where it is declared.
    pub path: String,
    pub line: u32,
    /// The folder that it is built from, or `.`. Null for one that only names an image.
    pub folder: Option<String>,
    pub depends_on: BTreeSet<String>,
}

/// An OpenAPI document, or a schema that code is generated from.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ContractFile {
    pub path: String,
    /// The folder of the service or package that holds or implements it.
    pub provider: Option<String>,
    /// The folders of the services and packages that depend on that one.
    pub consumers: BTreeSet<String>,
}

pub(super) fn dotted(folder: &str) -> String {
    if folder.is_empty() { "." } else { folder }.to_owned()
}

impl Survey {
    pub(super) fn of(index: &Index) -> Self {
        let (graph, packages) = (Graph::new(index), Packages::of(index));
        let targets = |symbol: SymbolRef, kind: SymbolKind| {
            let targets =
                graph.from_symbol(symbol).edges.into_iter().filter_map(|edge| edge.to.symbol());
            Vec::from_iter(targets.filter(|&it| index.symbol(it).kind == kind))
        };
        let service = |symbol: SymbolRef| {
            let files =
                graph.from_symbol(symbol).edges.into_iter().map(|edge| index.path(edge.to.file));
            let mut builds = files.filter(|path| {
                path.to_lowercase().contains("dockerfile") || packages.is_manifest(index, path)
            });
            Service {
                name: index.name(symbol).to_owned(),
                path: index.path(symbol.file).to_owned(),
                line: index.symbol(symbol).line,
                folder: builds.next_back().map(|path| dotted(folder_of(path))),
                depends_on: targets(symbol, SymbolKind::Service)
                    .iter()
                    .map(|&it| index.name(it).to_owned())
                    .collect(),
            }
        };
        let services: Vec<_> = nodes(index, SymbolKind::Service).into_iter().map(service).collect();

        // By the folder of each part, those of the parts that depend on it.
        let mut users = BTreeMap::<String, BTreeSet<String>>::new();
        let home = |symbol: SymbolRef| dotted(folder_of(index.path(symbol.file)));
        for package in nodes(index, SymbolKind::Package) {
            users.entry(home(package)).or_default();
            for used in targets(package, SymbolKind::Package) {
                users.entry(home(used)).or_default().insert(home(package));
            }
        }
        for used in &services {
            let theirs = services.iter().filter(|it| it.depends_on.contains(&used.name));
            let theirs: Vec<_> = theirs.filter_map(|it| it.folder.clone()).collect();
            used.folder
                .iter()
                .for_each(|it| users.entry(it.clone()).or_default().extend(theirs.clone()));
        }
        let part = |path: &str| {
            let folders = std::iter::successors(Some(folder_of(path)), |it| {
                (!it.is_empty()).then(|| folder_of(it))
            });
            folders.map(dotted).find(|it| users.contains_key(it))
        };

        let mut files = BTreeMap::<&str, Option<String>>::new();
        for route in nodes(index, SymbolKind::Route) {
            let handlers = [SymbolKind::Function, SymbolKind::Method]
                .map(|kind| targets(route, kind))
                .concat();
            let provider = files.entry(index.path(route.file)).or_default();
            *provider = provider.take().or_else(|| part(index.path(handlers.first()?.file)));
        }
        let is_schema =
            |path: &str| path.rsplit_once('.').is_some_and(|it| CONTRACTS.contains(&it.1));
        let schemas = index.paths().filter(|&(file, path)| is_schema(path) && !index.is_test(file));
        files.extend(schemas.map(|(_, path)| (path, None)));
        let contracts = files.into_iter().map(|(path, provider)| {
            let provider = provider.or_else(|| part(path));
            let mut consumers =
                provider.as_ref().and_then(|it| users.get(it)).cloned().unwrap_or_default();
            consumers.retain(|it| Some(it) != provider.as_ref());
            ContractFile { path: path.to_owned(), provider, consumers }
        });
        Self { contracts: contracts.collect(), packages, services }
    }
}
