//! The targets of every site, resolved ahead for an index that is asked again and again.

use std::sync::OnceLock;

use tenet_syntax::Site;

use super::{BYTES_PER_RESOLVER, Confidence, FILES_PER_RESOLVER, Graph, Place};
use crate::resolve::Outcome;
use crate::{FileId, Index};

/// With more stored bytes of facts, a pass takes too long to repeat after each change.
const MAX_FACTS_BYTES: usize = 64 << 20;

/// A site's place in its file, and where it leads. That is absent if it is unresolved.
type Target = (u32, Option<(Place, Confidence)>);

/// By file, in order of site.
struct Ahead(Vec<OnceLock<Box<[Target]>>>);

impl Graph<'_> {
    /// Resolves one file after another while `goes_on`, for every later graph of this index.
    pub fn resolve_ahead(index: &Index, goes_on: impl Fn() -> bool) {
        if index.files().map(|file| index.facts_bytes(file)).sum::<usize>() > MAX_FACTS_BYTES {
            return;
        }
        let ahead = index.derived(|| Ahead(vec![OnceLock::new(); index.paths().len()]));
        let mut graph = Graph::passing(index);
        let left = index.files().filter(|file| ahead.0[file.index()].get().is_none());
        for (count, file) in (1..).zip(left).take_while(|_| goes_on()) {
            if count % FILES_PER_RESOLVER == 0 || graph.resolver.read_bytes() > BYTES_PER_RESOLVER {
                graph = Graph::passing(index);
            }
            ahead.0[file.index()].get_or_init(|| graph.resolve(file, |_| true).into());
            graph.resolver.finish_with(file);
        }
    }

    pub(super) fn targets(&self, file: FileId, is_wanted: impl Fn(&Site) -> bool) -> Vec<Target> {
        let ahead = self.index.derived_already::<Ahead>();
        let Some(all) = ahead.as_ref().and_then(|it| it.0[file.index()].get()) else {
            return self.resolve(file, is_wanted);
        };
        let sites = &self.facts(file).sites;
        all.iter().filter(|(site, _)| is_wanted(&sites[*site as usize])).copied().collect()
    }

    fn resolve(&self, file: FileId, is_wanted: impl Fn(&Site) -> bool) -> Vec<Target> {
        let (facts, mut targets) = (self.facts(file), Vec::new());
        let rows = self.index.scip().rows(self.index, file).unwrap_or_default();
        for (place, site) in (0..).zip(&facts.sites).filter(|(_, site)| is_wanted(site)) {
            let ours = self.resolver.site(file, site);
            let Outcome { sure, possible, file: whole, is_unresolved } =
                self.corrected(ours, &rows, site.line, facts.name(site.name));
            let whole = whole.map(|file| Place { file, symbol: None });
            let sure = sure.into_iter().map(Place::from).chain(whole);
            let possible = possible.into_iter().map(|to| (to.into(), Confidence::Possible));
            let all = sure.map(|to| (to, Confidence::Sure)).chain(possible).map(Some);
            targets.extend(all.chain(is_unresolved.then_some(None)).map(|it| (place, it)));
        }
        targets
    }
}
