//! Names in the languages whose packages and namespaces span files.
//!
//! A namespace is only a path: a name is in it if some file defines that name in a block of that
//! path. A name that nothing defines is taken for one more step of a path, so `java.util.List` and
//! `System.out` end as namespaces that hold nothing of the project's.

use std::rc::Rc;

use tenet_syntax::{Binding, BlockId, BlockKind, Expr, ExprId, Language, Space, TypeKind};

use super::Resolver;
use super::names::{LATER, path_start};
use super::value::{In, Meaning, Module, Value};
use crate::FileId;

/// How many full paths a relative one may stand for.
const MAX_PATHS: usize = 32;
const LIBRARY_ROOTS: [&str; 6] = ["java.", "kotlin.", "scala.", "System.", "std.", "Swift."];

impl Resolver<'_> {
    pub(super) fn scoped_name(
        &self,
        block: In<BlockId>,
        name: &str,
        space: Space,
        at: ExprId,
    ) -> Meaning {
        let (file, mut paths) = (block.file, Vec::new());
        let found = self.in_scopes(block, name, space, at, &mut paths).or_else(|| {
            self.in_scopes(block, name, self.other_space(file, space)?, at, &mut Vec::new())
        });
        let is_type = space == Space::Type || name.starts_with(char::is_uppercase);
        let library = || is_type.then(|| self.prelude_type(file, name)).flatten();
        found.or_else(library).unwrap_or_else(|| inner_namespace(&paths, name).into())
    }

    /// Kotlin and Swift can call a property, and Swift can read a function.
    fn other_space(&self, file: FileId, space: Space) -> Option<Space> {
        match (self.language(file), space) {
            (Language::Kotlin | Language::Swift, Space::Value) => Some(Space::Field),
            (Language::Swift, Space::Field) => Some(Space::Value),
            _ => None,
        }
    }

    fn prelude_type(&self, file: FileId, name: &str) -> Option<Meaning> {
        Some(self.builtin(self.rules(file), name, Space::Type))
            .filter(|found| !found.symbols.is_empty())
    }

    /// Adds to `paths` each namespace that it looks in.
    fn in_scopes(
        &self,
        start: In<BlockId>,
        name: &str,
        space: Space,
        at: ExprId,
        paths: &mut Vec<String>,
    ) -> Option<Meaning> {
        let (file, facts, rules) = (start.file, self.facts(start.file), self.rules(start.file));
        let (mut is_innermost, mut is_import) = (true, false);
        for id in std::iter::successors(Some(start.id), |id| facts.blocks[id.index()].parent) {
            let (here, block) = (In { file, id }, &facts.blocks[id.index()]);
            let own = || self.in_block(here, name, space, at);
            let found = match block.kind {
                _ if self.is_prelude(file) => own(),
                BlockKind::Members(_)
                    if rules.is_dynamic
                        && (rules.family != Language::Ruby
                            || space != Space::Value
                            || !is_innermost) =>
                {
                    None
                }
                BlockKind::Members(of) => {
                    is_innermost = false;
                    let own = own();
                    let is_method =
                        |own: &Meaning| matches!(own.value.options()[0], Value::Function(_));
                    let inherited = || {
                        let this = self.receiver_in(In { file, id: of });
                        self.member(rules, &this, name, space)
                            .filter(|found| !found.symbols.is_empty())
                    };
                    if own.as_ref().is_none_or(is_method) { inherited().or(own) } else { own }
                }
                BlockKind::Namespace(path) => {
                    paths.push(facts.name(path).to_owned());
                    let bindings = &facts.bindings[facts.bindings_named(id, name)];
                    let is_own = |binding: &Binding| {
                        binding.space.answers(space)
                            && (binding.symbol.is_none() || binding.is_private)
                    };
                    let own = bindings.iter().any(is_own).then(own).flatten();
                    own.or_else(|| self.declared(file, facts.name(path), name, space))
                }
                _ => own(),
            };
            if found.is_some() {
                return found;
            }
            // The path of a glob can start in an earlier glob, but never in itself.
            let earlier =
                block.globs.iter().take_while(|&&glob| path_start(facts, glob) < at).count();
            is_import |=
                block.globs.get(earlier).is_some_and(|&glob| path_start(facts, glob) == at);
            let mut globs: Vec<_> =
                block.globs[..earlier].iter().map(|&glob| self.value(file, glob)).collect();
            if block.parent.is_none() && !is_import && self.language(file) == Language::CSharp {
                globs.extend(self.global_usings(file));
            }
            let found = globs.iter().filter_map(|glob| match glob {
                Value::Module(Module::Namespace(options)) => {
                    paths.extend(options.iter().filter(|_| !is_import).cloned());
                    options.iter().find_map(|path| self.declared(file, path, name, space))
                }
                _ => {
                    self.member(rules, glob, name, space).filter(|found| !found.symbols.is_empty())
                }
            });
            if let Some(found) = Meaning::union(found) {
                return Some(found);
            }
        }
        None
    }

    /// What `this` is in a type's body.
    fn receiver_in(&self, owner: super::value::TypeRef) -> Value {
        let definition = self.definition(owner);
        match definition.kind {
            TypeKind::Extension(target) => self.value(owner.file, target),
            _ => Value::Generic(In { file: owner.file, id: definition.this }),
        }
    }

    /// A C# project's `global using`s. Its folder is that of the file that has them.
    fn global_usings(&self, user: FileId) -> Vec<Value> {
        let all = self.global_usings.get(&self.trail, (), || {
            let files = self.index.files_with(crate::Term::mentions(tenet_syntax::GLOBAL_USING));
            let each = files.flat_map(|file| {
                let facts = self.facts(file);
                let sites = facts
                    .sites
                    .iter()
                    .filter(|site| facts.name(site.name) == tenet_syntax::GLOBAL_USING);
                sites.map(move |site| In { file, id: site.target })
            });
            each.collect()
        });
        let applies = |using: &&In<ExprId>| {
            let folder = super::modules::folder_of(self.index.path(using.file))
                .trim_end_matches("Properties")
                .trim_end_matches('/');
            folder.is_empty()
                || self
                    .index
                    .path(user)
                    .strip_prefix(folder)
                    .is_some_and(|rest| rest.starts_with('/'))
        };
        let held = |using: &In<ExprId>| match self.value(using.file, using.id) {
            Value::Tuple(held) => held.first().cloned(),
            _ => None,
        };
        all.iter().filter(applies).filter_map(held).collect()
    }

    /// `of.name`, where `of` is an expression of `file`.
    pub(super) fn scoped_member(
        &self,
        file: FileId,
        of: ExprId,
        name: &str,
        space: Space,
    ) -> Meaning {
        let (value, rules) = (self.value(file, of), self.rules(file));
        let paths = match &value {
            Value::Module(Module::Namespace(paths)) => Some(paths.clone()),
            Value::Class(instance) if rules.family == Language::Ruby && space == Space::Type => {
                self.constants_of(instance)
            }
            _ => None,
        };
        let Some(paths) = paths else {
            let found = self.member(rules, &value, name, space).unwrap_or_default();
            let other = self.other_space(file, space).filter(|_| found.symbols.is_empty());
            let other = other.and_then(|space| self.member(rules, &value, name, space));
            return other.filter(|other| !other.symbols.is_empty()).unwrap_or(found);
        };
        let in_library = || {
            let is_library = |path: &String| {
                LIBRARY_ROOTS.iter().any(|root| format!("{path}.").starts_with(root))
            };
            let is_type = space == Space::Type || name.starts_with(char::is_uppercase);
            (is_type && paths.iter().any(is_library)).then(|| self.prelude_type(file, name))?
        };
        let found = paths.iter().find_map(|path| self.declared(file, path, name, space));
        found.or_else(in_library).unwrap_or_else(|| match space {
            Space::Value
                if self.is_missed(file, of)
                    || (self.is_stray(file, of) && !name.starts_with(char::is_uppercase)) =>
            {
                Meaning::default()
            }
            _ => inner_namespace(&paths, name).into(),
        })
    }

    /// The namespace that a Ruby class is for its constants.
    fn constants_of(&self, instance: &Value) -> Option<Rc<[String]>> {
        let Value::Instance(class, _) = instance else { return None };
        let facts = self.facts(class.file);
        let around = facts.blocks[self.definition(*class).members.index()].parent?;
        let BlockKind::Namespace(path) = facts.blocks[around.index()].kind else { return None };
        Some([facts.name(path).to_owned()].into())
    }

    /// Whether a path that nothing defines is written as variables are, and so may be one.
    fn is_stray(&self, file: FileId, mut path: ExprId) -> bool {
        let facts = self.facts(file);
        loop {
            match facts.expr(path) {
                Expr::Member(of, name, _) if !facts.name(name).starts_with(char::is_uppercase) => {
                    path = of
                }
                Expr::Name(_, name, Space::Field | Space::Value) => {
                    return !facts.name(name).starts_with(char::is_uppercase);
                }
                _ => return false,
            }
        }
    }

    /// Whether a type's name that led nowhere may be the project's all the same, through a build
    /// setting or a file that could not be parsed.
    fn is_missed(&self, file: FileId, id: ExprId) -> bool {
        let facts = self.facts(file);
        let Expr::Name(block, name, _) = facts.expr(id) else { return false };
        let name = facts.name(name);
        name.starts_with(char::is_uppercase)
            && self.is_unbound(file, block, name)
            && !self.definers(name, self.rules(file).family).is_empty()
    }

    /// An expression's value where a namespace cannot stand.
    pub(super) fn settled(&self, file: FileId, id: ExprId) -> Value {
        let value = self.value(file, id);
        if !self.rules(file).has_namespaces {
            return value;
        }
        value.map(|option| match option {
            Value::Module(_) if self.is_stray(file, id) || self.is_missed(file, id) => {
                Value::Unknown
            }
            Value::Module(_) => Value::Foreign,
            other => other.clone(),
        })
    }

    /// Whether nothing in a file binds the name that an expression looks up.
    pub(super) fn is_unbound(&self, file: FileId, block: BlockId, name: &str) -> bool {
        let facts = self.facts(file);
        let mut blocks = std::iter::successors(Some(block), |id| facts.blocks[id.index()].parent);
        blocks.all(|id| self.in_block(In { file, id }, name, Space::Value, LATER).is_none())
    }
}

fn inner_namespace(paths: &[String], name: &str) -> Value {
    let inner =
        |path: &String| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    Value::Module(Module::Namespace(paths.iter().take(MAX_PATHS).map(inner).collect()))
}
