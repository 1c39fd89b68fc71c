use rustc_hash::FxHashSet;
use tenet_syntax::{Expr, ExprId, Facts, SymbolKind};

use super::{Confidence, Edge, EdgeKind, Edges, Graph, Place};
use crate::observed::add_missing;
use crate::{FileId, SymbolRef, Term};

impl Graph<'_> {
    /// The edges of every kind that end at a symbol, in order of file and line.
    pub fn to_symbol(&self, symbol: SymbolRef) -> Edges {
        let facts = self.facts(symbol.file);
        let (kind, name) =
            (facts.symbol(symbol.symbol).kind, facts.name(facts.symbol(symbol.symbol).name));
        let compiled = self.compiled_users(symbol);
        let (mut names, mut files) = self.names_of(symbol, name);
        let mut all = Edges::default();
        for (file, written) in &compiled {
            files.push(*file);
            names.extend(written.iter().map(String::as_str));
            all.edges.extend(self.unseen_uses(*file));
        }
        files.sort();
        files.dedup();
        for file in files {
            all.append(self.sites(file, |site| names.contains(self.facts(file).name(site.name))));
        }
        let mut definers: Vec<_> = match kind {
            SymbolKind::Method | SymbolKind::Field => {
                self.index.defining(name).map(|other| other.file).collect()
            }
            SymbolKind::Interface => self.resolver.possible_implementors(symbol),
            _ => Vec::new(),
        };
        definers.sort();
        definers.dedup();
        all.edges.extend(definers.into_iter().flat_map(|file| self.between_definitions(file)));
        all.edges.retain(|edge| edge.to == symbol.into());
        let observed = self.index.observed_to(symbol.file).filter_map(|it| it.edge(self.index));
        add_missing(&mut all.edges, observed.filter(|edge| edge.to == symbol.into()));
        all.edges.sort_by_key(|edge| (edge.from.file, edge.line));
        all
    }

    /// The class that a constructor belongs to.
    pub fn constructed_by(&self, method: SymbolRef) -> Option<SymbolRef> {
        self.resolver.constructed_by(method)
    }

    /// The files with a site that bears a symbol's own name.
    pub fn files_naming(&self, symbol: SymbolRef) -> Vec<FileId> {
        let facts = self.facts(symbol.file);
        let name = Term::mentions(facts.name(facts.symbol(symbol.symbol).name));
        self.index.files_with(name).filter(|&file| self.may_use(file, symbol.file)).collect()
    }

    /// The edges from one file's sites that name a symbol by its own name. A popular name makes
    /// [`Self::to_symbol`] slow, so a caller in a hurry picks from [`Self::files_naming`].
    pub fn to_symbol_from(&self, symbol: SymbolRef, file: FileId) -> Vec<Edge> {
        let (own, facts) = (self.facts(symbol.file), self.facts(file));
        let name = own.name(own.symbol(symbol.symbol).name);
        let mut edges =
            self.sites(file, |site| facts.name_bytes(site.name) == name.as_bytes()).edges;
        edges.retain(|edge| edge.to == symbol.into());
        edges
    }

    /// As [`Self::to_symbol`], with the calls that run a symbol without naming it: for a constructor
    /// those of its class, and for a method, as `possible`, those of the methods that it overrides
    /// or that its type may stand in for.
    pub fn reaching(&self, symbol: SymbolRef) -> Edges {
        let mut all = self.to_symbol(symbol);
        let mut indirect: Vec<_> = self
            .resolver
            .constructed_by(symbol)
            .map(|class| (class, Confidence::Sure))
            .into_iter()
            .collect();
        let mut pending = vec![symbol];
        while let Some(method) = pending.pop() {
            let overrides = self
                .between_definitions(method.file)
                .filter(|edge| edge.kind == EdgeKind::Overrides);
            for base in overrides
                .filter(|edge| edge.from == method.into())
                .filter_map(|edge| edge.to.symbol())
            {
                if base != symbol && !indirect.contains(&(base, Confidence::Possible)) {
                    indirect.push((base, Confidence::Possible));
                    pending.push(base);
                }
            }
        }
        let structural = self.resolver.may_stand_for(symbol).into_iter();
        indirect.extend(structural.map(|declared| (declared, Confidence::Possible)));
        let mut known: FxHashSet<_> =
            all.edges.iter().map(|edge| (edge.from.file, edge.site)).collect();
        for (named, confidence) in indirect {
            let calls =
                self.to_symbol(named).edges.into_iter().filter(|edge| edge.kind == EdgeKind::Call);
            // `super().save()` runs the base's method, and never an override.
            let calls = calls.filter(|edge| {
                !self.is_through_super(edge) && known.insert((edge.from.file, edge.site))
            });
            all.edges.extend(calls.map(|edge| Edge {
                to: symbol.into(),
                confidence: confidence.max(edge.confidence),
                ..edge
            }));
        }
        all.edges.sort_by_key(|edge| (edge.from.file, edge.line));
        all
    }

    fn is_through_super(&self, edge: &Edge) -> bool {
        let facts = self.facts(edge.from.file);
        let target = edge.site.map(|site| facts.expr(facts.sites[site as usize].target));
        matches!(target, Some(Expr::Member(of, ..)) if matches!(facts.expr(of), Expr::Super(_)))
    }

    /// The edges that end at a file as a whole: its imports, and links to it.
    pub fn to_file(&self, file: FileId) -> Edges {
        let mut all = Edges::default();
        let importers =
            self.index.files_with(Term::IMPORTS).filter(|&other| self.may_use(other, file));
        for other in importers {
            all.append(self.sites(other, |site| site.kind == tenet_syntax::SiteKind::Import));
        }
        all.edges.retain(|edge| edge.to == Place { file, symbol: None });
        all
    }

    /// Code uses only its own family of languages. A document can name anything.
    fn may_use(&self, user: FileId, used: FileId) -> bool {
        let user = self.index.language(user);
        !user.is_code() || user.family() == self.index.language(used).family()
    }

    /// Every name that a symbol goes by, and the files that use one of them.
    fn names_of<'s>(
        &'s self,
        symbol: SymbolRef,
        own_name: &'s str,
    ) -> (FxHashSet<&'s str>, Vec<FileId>) {
        let (mut names, mut pending, mut all) =
            (FxHashSet::from_iter([own_name]), vec![own_name], Vec::new());
        while let Some(name) = pending.pop() {
            let users = self.index.files_with(Term::mentions(name)).chain([symbol.file]);
            for file in users.filter(|&file| self.may_use(file, symbol.file)) {
                let facts = self.facts(file);
                for binding in
                    facts.bindings.iter().filter(|binding| ends_in(facts, binding.value, name))
                {
                    let alias = facts.name(binding.name);
                    if !names.contains(alias) && self.resolver.stands_for(file, binding, symbol) {
                        names.insert(alias);
                        pending.push(alias);
                    }
                }
                all.push(file);
            }
        }
        (names, all)
    }
}

/// Whether an expression can be another name for something called `name`.
fn ends_in(facts: &Facts, value: ExprId, name: &str) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match facts.expr(value) {
            Expr::Name(_, last, _) | Expr::Member(_, last, _) if facts.name(last) == name => {
                return true;
            }
            Expr::Apply(inner, _) => pending.push(inner),
            Expr::Or(first, second) => pending.extend([first, second]),
            Expr::Union(options) => pending.extend(facts.list(options)),
            _ => {}
        }
    }
    false
}
