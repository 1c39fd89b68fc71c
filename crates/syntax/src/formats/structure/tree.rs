//! JSON, TOML and YAML as one kind of tree, which knows where each value stands.

use std::rc::Rc;

use jsonc_parser::ast as json;
use jsonc_parser::common::Ranged;
use toml::Spanned;
use toml::de::DeValue;

use crate::builder::Builder;
use crate::{Span, SymbolKind};

/// Cheap to clone, so that a YAML alias shares what it names.
#[derive(Clone, Default)]
pub(super) struct Node {
    pub(super) span: Span,
    pub(super) value: Value,
}

#[derive(Clone, Default)]
pub(super) enum Value {
    #[default]
    Other,
    Text(Rc<str>),
    List(Rc<[Node]>),
    /// Keys and their values.
    Map(Rc<[(Node, Node)]>),
}

impl Node {
    /// Empty for what is not text.
    pub(super) fn text(&self) -> &str {
        if let Value::Text(text) = &self.value { text } else { "" }
    }

    pub(super) fn entries(&self) -> &[(Self, Self)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// A list's items. Anything else is a list of itself.
    pub(super) fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// The value at keys that are joined by dots.
    pub(super) fn get(&self, keys: &str) -> Option<&Self> {
        keys.split('.').try_fold(self, |node, wanted| {
            node.entries().iter().find(|(key, _)| key.text() == wanted).map(|(_, value)| value)
        })
    }

    pub(super) fn items_at(&self, keys: &str) -> &[Self] {
        self.get(keys).map_or(&[], Self::items)
    }

    pub(super) fn entries_at(&self, keys: &str) -> &[(Self, Self)] {
        self.get(keys).map_or(&[], Self::entries)
    }

    /// Itself if it is text, or else the value at `key`. Settings often have both forms.
    pub(super) fn short_for(&self, key: &str) -> Option<&Self> {
        if self.text().is_empty() { self.get(key) } else { Some(self) }
    }

    /// Visits every text in it, at any depth, with the nearest key above it.
    pub(super) fn each_text<'n>(&'n self, key: &'n str, visit: &mut impl FnMut(&'n str, &'n Self)) {
        match &self.value {
            Value::Other => {}
            Value::Text(_) => visit(key, self),
            Value::List(items) => items.iter().for_each(|item| item.each_text(key, visit)),
            Value::Map(map) => map.iter().for_each(|(key, it)| it.each_text(key.text(), visit)),
        }
    }

    pub(super) fn of_json(b: &mut Builder) -> Self {
        match jsonc_parser::parse_to_ast(b.source, &Default::default(), &Default::default()) {
            Ok(parsed) => parsed.value.as_ref().map(Self::from_json).unwrap_or_default(),
            Err(why) => {
                b.syntax_error(why.range().start as u32);
                Self::default()
            }
        }
    }

    fn from_json(node: &json::Value) -> Self {
        let span = |of: &dyn Ranged| Span::new(of.start() as u32, of.end() as u32);
        let entry = |it: &json::ObjectProp| {
            let key = Self { span: span(&it.name), value: Value::Text(it.name.as_str().into()) };
            (key, Self::from_json(&it.value))
        };
        let value = match node {
            json::Value::StringLit(it) => Value::Text(it.value.as_ref().into()),
            json::Value::Array(it) => {
                Value::List(it.elements.iter().map(Self::from_json).collect())
            }
            json::Value::Object(it) => Value::Map(it.properties.iter().map(entry).collect()),
            _ => Value::Other,
        };
        Self { span: span(node), value }
    }

    pub(super) fn of_toml(b: &mut Builder) -> Self {
        let (table, errors) = toml::de::DeTable::parse_recoverable(b.source);
        if let Some(why) = errors.first() {
            b.syntax_error(why.span().unwrap_or_default().start as u32);
        }
        Self::from_toml(&Spanned::new(table.span(), DeValue::Table(table.into_inner())))
    }

    fn from_toml(node: &Spanned<DeValue>) -> Self {
        let span = |of: std::ops::Range<usize>| Span::new(of.start as u32, of.end as u32);
        let value = match node.get_ref() {
            DeValue::String(text) => Value::Text(text.as_ref().into()),
            DeValue::Array(items) => Value::List(items.iter().map(Self::from_toml).collect()),
            DeValue::Table(table) => {
                let entries = table.iter().map(|(key, value)| {
                    let text = Value::Text(key.get_ref().as_ref().into());
                    (Self { span: span(key.span()), value: text }, Self::from_toml(value))
                });
                Value::Map(entries.collect())
            }
            _ => Value::Other,
        };
        Self { span: span(node.span()), value }
    }
}

impl Builder<'_> {
    /// Makes a node of a map's entry, to which the links that follow belong.
    pub(super) fn open_entry(&mut self, kind: SymbolKind, name: &str, (key, value): &(Node, Node)) {
        let span = Span::new(key.span.start, value.span.end.max(key.span.end));
        self.within = None;
        self.within = self.node(kind, name, span.start, span);
    }

    /// Links to the file that a text names. `folder` ends in a slash.
    pub(super) fn link_path(&mut self, folder: &str, path: &Node) {
        if !path.text().is_empty() {
            self.link_file(&[format!("{folder}{}", path.text())], path.span.start);
        }
    }
}
