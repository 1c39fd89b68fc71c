use tenet_syntax::{BlockId, SiteKind, Space};

use crate::resolve::Resolver;
use crate::resolve::names::LATER;
use crate::resolve::value::{In, Meaning, Module};

impl Resolver<'_> {
    /// A name that a `.d.ts` file with no import or export declares for every file.
    pub(super) fn script_global(&self, name: &str, space: Space) -> Option<Meaning> {
        let key = (Module::Folder("".into()), crate::Term::mentions(name), space);
        self.exports.get(&self.trail, key, || {
            let files = self.index.defining(name).map(|found| found.file);
            let declarations = files.filter(|&file| self.index.path(file).ends_with(".d.ts"));
            let mut global = declarations.filter(|&file| {
                let facts = self.facts(file);
                facts.bindings_of(BlockId::EXPORTS).is_empty()
                    && facts.sites.iter().all(|site| site.kind != SiteKind::Import)
            });
            global
                .find_map(|file| self.in_block(In { file, id: BlockId::FILE }, name, space, LATER))
        })
    }
}
