//! Putting marks into variables, fields and what outlasts the function.

use tenet_graph::{Language, SymbolKind};
use tenet_syntax::routine::{Assigning, Step};

use super::Store;
use super::mark::{Marks, Passage};
use super::walk::Walk;
use crate::symbols::owner;

impl<'a> Walk<'a> {
    pub(super) fn assign(&mut self, target: &'a Step, how: Assigning, marks: Marks) {
        let marks = match target.last_word() {
            Some(word) => {
                self.sink_by_assignment(target, word, &marks);
                let hop = self.hop(word.line, Passage::Assigned, &target.path().join("."));
                Marks::of(marks.0.iter().map(|it| it.then(hop.clone())))
            }
            None => marks,
        };
        let is_inner = self.place.symbol.is_some() && how == Assigning::Declares;
        if let Step::Name(word) = target
            && is_inner
            && !self.routine.outer_names.contains(&word.text)
        {
            self.declared.insert(&word.text);
        }
        if let Some(store) = self.store(target).filter(|_| self.is_own) {
            self.found.stored.extend(marks.0.iter().map(|it| (store.clone(), it.clone())));
        }
        match target {
            Step::Name(word) => {
                let mut all = self
                    .variables
                    .as_mut()
                    .and_then(|it| it.remove(&*word.text))
                    .filter(|_| how == Assigning::Adds)
                    .unwrap_or_default();
                all.join(marks.0);
                self.set(&word.text, all);
            }
            Step::Member(of, word) => {
                let marks = marks.within(Some(&word.text));
                if let Step::Name(object) = &**of {
                    if self.routine.receiver.as_ref() == Some(&object.text) {
                        self.found.summary.receiver.join(marks.0.clone());
                    }
                    let known = self
                        .variables
                        .as_mut()
                        .and_then(|it| it.get_mut(&*object.text))
                        .filter(|_| how != Assigning::Adds);
                    known.into_iter().for_each(|it| {
                        it.0.retain(|mark| mark.field.as_deref() != Some(&word.text))
                    });
                }
                self.add_to(of, marks);
            }
            Step::Index(of, key) => self.add_to(
                of,
                marks.within(if let Step::Constant(name) = &**key { Some(name) } else { None }),
            ),
            _ => {}
        }
    }

    /// For what is put into a value, which keeps all that it held.
    pub(super) fn add_to(&mut self, value: &'a Step, marks: Marks) {
        match value {
            _ if marks.0.is_empty() => {}
            Step::Name(word) => {
                _ = self
                    .variables
                    .as_mut()
                    .map(|it| it.entry(&word.text).or_default().join(marks.0))
            }
            _ => self.assign(value, Assigning::Adds, marks),
        }
    }

    pub(super) fn set(&mut self, name: &'a str, marks: Marks) {
        if let Some(variables) = &mut self.variables {
            _ = if marks.0.is_empty() {
                variables.remove(name)
            } else {
                variables.insert(name, marks)
            };
        }
    }

    /// The variable of a module, or the field of its own object, that a step names.
    pub(super) fn store(&self, named: &Step) -> Option<Store> {
        let (word, file) = (named.last_word()?, self.place.file);
        match named {
            Step::Member(of, _) if matches!(&**of, Step::Name(it) if self.routine.receiver.as_ref() == Some(&it.text)) => {
                Some(Store::Field(file, owner(self.index, self.place)?.into(), (*word.text).into()))
            }
            Step::Name(_) if self.declared.contains(&*word.text) => None,
            _ => self.linked.variable(self.index, word).map(Store::Variable).or_else(|| {
                let is_python_or_top =
                    self.index.language(file) == Language::Python || self.place.symbol.is_none();
                let own = self.index.defining(&word.text).find(|it| {
                    is_python_or_top && it.file == file && matches!(named, Step::Name(_))
                })?;
                (self.index.symbol(own).kind == SymbolKind::Variable)
                    .then_some(Store::Variable(own.into()))
            }),
        }
    }
}
