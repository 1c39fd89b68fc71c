//! Which definitions a namespace has under a name, and which of those a file can mean.

use std::cmp::Reverse;
use std::rc::Rc;

use tenet_syntax::{Binding, BlockId, BlockKind, Expr, Language, Space, TypeKind};

use super::Resolver;
use super::modules::closeness;
use super::value::Meaning;
use crate::{FileId, Passage, Term, is_test_path};

/// How many files are read for one name. Past that, the likeliest are.
const MAX_DEFINERS: usize = 64;
/// A name with more definitions than this is not looked for among fields and variants.
const MAX_PARTS: usize = 16;

type Found<'f> = (FileId, &'f Binding);

impl Resolver<'_> {
    pub(super) fn declared(
        &self,
        user: FileId,
        path: &str,
        name: &str,
        space: Space,
    ) -> Option<Meaning> {
        let definers = self.definers(name, self.rules(user).family);
        if definers.is_empty() {
            return None;
        }
        self.declarations.get(
            &self.trail,
            (user, Term::defines(path), Term::defines(name), space),
            || {
                let mut found = Vec::new();
                for file in self.likeliest(user, &definers, path, name) {
                    let facts = self.facts(file);
                    for &(block, _) in self
                        .namespaces_of(file)
                        .iter()
                        .filter(|(_, own)| *own == Term::defines(path))
                    {
                        let named = facts.bindings[facts.bindings_named(block, name)].iter();
                        let wanted = named.filter(|binding| {
                            binding.symbol.is_some() && binding.space.answers(space)
                        });
                        found.extend(wanted.map(|binding| (file, binding)));
                    }
                }
                self.keep_visible(user, &mut found);
                self.keep_nearest(user, name, &mut found);
                Meaning::union(found.into_iter().map(|(file, binding)| self.bound(file, binding)))
            },
        )
    }

    /// The files of a family that have a symbol of this name, without reading any.
    pub(super) fn definers(&self, name: &str, family: Language) -> Rc<[FileId]> {
        self.definers.get(&self.trail, (Term::defines(name), family), || {
            let mut postings = self.index.postings(Term::defines(name));
            if postings.len() > MAX_PARTS {
                postings.retain(|posting| posting.passage.flags & Passage::PART == 0);
            }
            let mut files: Vec<_> = postings.into_iter().map(|posting| posting.file).collect();
            files.dedup();
            files.into_iter().filter(|&file| self.index.language(file).family() == family).collect()
        })
    }

    fn likeliest(&self, user: FileId, definers: &[FileId], path: &str, name: &str) -> Vec<FileId> {
        let mut files = definers.to_vec();
        if files.len() > MAX_DEFINERS && self.rules(user).family == Language::C {
            let sight = self.sight(user);
            files.retain(|file| sight.contains(file));
        } else if files.len() > MAX_DEFINERS {
            let steps: Vec<_> = path.split('.').map(plain).collect();
            files.sort_by_cached_key(|&file| {
                let own = plain(self.index.path(file));
                let shared = steps.iter().filter(|step| own.contains(step.as_str())).count();
                (!self.is_named_after(file, name), Reverse(shared))
            });
            files.truncate(MAX_DEFINERS);
        }
        if !files.contains(&user) {
            files.push(user);
        }
        files
    }

    fn is_named_after(&self, file: FileId, name: &str) -> bool {
        let own = self.index.path(file).rsplit('/').next().and_then(|own| own.rsplit_once('.'));
        own.is_some_and(|(stem, _)| plain(stem) == plain(name))
    }

    fn namespaces_of(&self, file: FileId) -> Rc<[(BlockId, Term)]> {
        self.namespaces.get(&self.trail, file, || {
            let facts = self.facts(file);
            let blocks = (0..).map(BlockId).zip(&facts.blocks);
            let each = blocks.filter_map(|(id, block)| match block.kind {
                BlockKind::Namespace(path) => Some((id, Term::defines(facts.name(path)))),
                _ => None,
            });
            each.collect()
        })
    }

    fn function_of(&self, (file, binding): Found) -> Option<&tenet_syntax::Function> {
        let facts = self.facts(file);
        if let Expr::Function(id) = facts.expr(binding.value) {
            Some(&facts.functions[id.index()])
        } else {
            None
        }
    }

    fn keep_visible(&self, user: FileId, found: &mut Vec<Found>) {
        let rules = self.rules(user);
        if !rules.includes_files || found.iter().all(|&(file, _)| file == user) {
            return found.retain(|&(file, binding)| file == user || !binding.is_private);
        }
        let sight = self.sight(user);
        let is_seen = |&(file, _): &Found| sight.contains(&file);
        if rules.family != Language::C {
            return found.retain(|each| is_seen(each) || self.function_of(*each).is_none());
        }
        // A prototype stands for a definition anywhere in the program.
        let has_prototype = found
            .iter()
            .any(|each| is_seen(each) && self.function_of(*each).is_some_and(|f| f.is_prototype));
        let is_linked = |each: &Found| {
            has_prototype
                && !each.1.is_private
                && self.function_of(*each).is_some_and(|f| !f.is_prototype)
        };
        // A header can use a type that only its users include, if there is just one.
        let is_only_type = matches!(found[..], [(file, binding)]
            if binding.space.answers(Space::Type) && super::modules::is_header(self.index.path(file)));
        found.retain(|each| is_seen(each) || is_linked(each) || is_only_type);
    }

    /// Programs in one repository can each define a name, and tests can define it again.
    fn keep_nearest(&self, user: FileId, name: &str, found: &mut Vec<Found>) {
        let (rules, path) = (self.rules(user), self.index.path(user));
        let is_test = |&(file, _): &Found| is_test_path(self.index.path(file));
        if !is_test_path(path) && (rules.family == Language::Swift || !found.iter().all(is_test)) {
            found.retain(|each| !is_test(each));
        }
        if found.len() < 2 || found.iter().any(|&each| self.function_of(each).is_some()) {
            return;
        }
        // The parts of a type are all extensions of one of them, which is the same for every user.
        if found.iter().all(|&each| self.is_part(each)) {
            found.sort_by_key(|each| (is_test(each), !self.is_named_after(each.0, name), each.0));
            return found.truncate(1);
        }
        let nearness = |&(file, _): &Found| closeness(self.index.path(file), path);
        let nearest = found.iter().map(nearness).max();
        found.retain(|each| Some(nearness(each)) == nearest);
    }

    /// Whether it is a Ruby class or module, or one part of a C# `partial` type.
    fn is_part(&self, (file, binding): Found) -> bool {
        let facts = self.facts(file);
        let Expr::Type(id) = facts.expr(binding.value) else { return false };
        let next = facts.types.get(id.index() + 1).map(|next| next.kind);
        self.rules(file).family == Language::Ruby
            || matches!(next, Some(TypeKind::Extension(of)) if facts.last_name(of) == Some(binding.name) && self.rules(file).family == Language::CSharp)
    }
}

/// `HttpServer` and `http_server` alike.
fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}
