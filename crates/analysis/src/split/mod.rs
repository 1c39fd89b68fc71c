//! A module in several, with the fewest uses between them.

mod cut;

use std::collections::BTreeMap;

use tenet_graph::{FileId, Index, Place, SymbolRef};

use crate::Network;
use crate::parts::common_folder;
use crate::symbols::{lines, own_members};

pub const MAX_UNITS: usize = 2_000;

/// What stays in one piece: a file, a folder, a symbol with its members, or a field.
pub struct Unit {
    pub name: String,
    pub place: Place,
    pub line: u32,
    pub lines: u32,
}

/// By the user and the used among the units, the first place and line that shows it.
pub type Links = BTreeMap<(usize, usize), (Place, u32)>;

pub struct Module {
    /// In order of source.
    pub units: Vec<Unit>,
    pub links: Links,
    /// The type whose members the units are.
    pub owner: Option<String>,
}

impl Module {
    /// What lies directly in the common folder of the network's files.
    pub fn of_files(network: &Network) -> Self {
        let (index, top) = (network.index, common_folder(network.index, &network.files));
        let child = |path: &str| {
            let start = if top.is_empty() { 0 } else { top.len() + 1 };
            path[..path[start..].find('/').map_or(path.len(), |end| start + end)].to_owned()
        };
        let mut module = Self { units: Vec::new(), links: Links::new(), owner: None };
        let mut holders = BTreeMap::new();
        for &file in &network.files {
            let lines = index.source(file).lines().count() as u32;
            holders.insert(
                file,
                module.add(child(index.path(file)), Place { file, symbol: None }, 1, lines),
            );
        }
        module.link(network, |place| holders.get(&place.file).copied());
        module
    }

    /// The members of `owner`. With none, the file's symbols, unless nearly all of it is one type.
    pub fn of_symbols(network: &Network, file: FileId, owner: Option<&str>) -> Self {
        let (index, prefix) = (network.index, owner.map(|it| format!("{it}.")).unwrap_or_default());
        let mut module =
            Self { units: Vec::new(), links: Links::new(), owner: owner.map(str::to_owned) };
        let (mut holders, mut methods) = (BTreeMap::new(), Vec::new());
        for it in index.symbols_in(file).filter(|it| !index.symbol(*it).is_test) {
            let (symbol, place) = (index.symbol(it), Place::from(it));
            let Some(rest) = index.name(it).strip_prefix(&prefix) else { continue };
            // A constructor sets every field, and would be divided with them.
            if owner.is_some() && network.class_of(place).is_some() {
                continue;
            }
            let is_counted = symbol
                .parent
                .is_none_or(|parent| !holders.contains_key(&Place { symbol: Some(parent), file }));
            let name = rest.split(['.', '#']).next().unwrap_or(rest).to_owned();
            let unit =
                module.add(name, place, symbol.line, if is_counted { lines(symbol) } else { 0 });
            holders.insert(place, unit);
            methods.extend((owner.is_some() && symbol.kind.is_function()).then_some((it, unit)));
        }
        let whole: u32 = module.units.iter().map(|it| it.lines).sum();
        let giant = module.units.iter().find(|it| owner.is_none() && it.lines * 10 > whole * 7);
        if let Some(members) = giant
            .map(|it| Self::of_symbols(network, file, Some(&it.name)))
            .filter(|it| it.units.len() > 3)
        {
            return members;
        }
        module.link(network, |place| holders.get(&place).copied());
        methods.into_iter().for_each(|(method, unit)| module.link_fields(index, method, unit));
        module
    }

    fn add(&mut self, name: String, place: Place, line: u32, lines: u32) -> usize {
        let known = self.units.iter().rposition(|it| it.name == name);
        let unit = known.unwrap_or(self.units.len());
        self.units.extend(known.is_none().then_some(Unit { name, place, line, lines: 0 }));
        self.units[unit].lines += lines;
        unit
    }

    fn link(&mut self, network: &Network, holder: impl Fn(Place) -> Option<usize>) {
        for edge in network
            .stated()
            .filter(|it| !it.from.symbol().is_some_and(|it| network.index.symbol(it).is_test))
        {
            if let Some(ends) =
                holder(edge.from).zip(holder(edge.to)).filter(|(from, to)| from != to)
            {
                self.links.entry(ends).or_insert((edge.from, edge.line));
            }
        }
    }

    /// A field that is only ever assigned has no symbol, and ties methods together all the same.
    fn link_fields(&mut self, index: &Index, method: SymbolRef, unit: usize) {
        for (name, line) in own_members(index, method) {
            let field = self.add(name.to_owned(), method.into(), line, 0);
            if field != unit {
                self.links.entry((unit, field)).or_insert((method.into(), line));
            }
        }
    }

    /// Up to `count` groups of units, the largest first, and whether the search came to rest.
    pub fn divide(&self, count: usize) -> (Vec<Vec<usize>>, bool) {
        let size = |group: &Vec<usize>| group.iter().map(|&it| self.units[it].lines).sum::<u32>();
        let (mut groups, mut is_settled) = (vec![Vec::from_iter(0..self.units.len())], true);
        while groups.len() < count {
            let is_divisible =
                |it: &Vec<usize>| it.iter().filter(|&&unit| self.units[unit].lines > 0).count() > 1;
            let Some(largest) = groups.iter().position(is_divisible) else { break };
            let (halves, has_rested) =
                cut::in_two(self, &groups.remove(largest), count - groups.len());
            is_settled &= has_rested;
            groups.extend(halves);
            groups.sort_by_key(|it| std::cmp::Reverse(size(it)));
        }
        (groups, is_settled)
    }
}
