//! Finds the scripts of a component, and the code in its template.

use crate::formats::link::offset_in;
use crate::{Format, Span};

#[derive(Default)]
pub(super) struct Markup<'s> {
    pub(super) scripts: Vec<Span>,
    pub(super) script_language: &'s str,
    /// The longest stretch that is neither script nor style.
    pub(super) template: Span,
    pub(super) uses: Vec<Use<'s>>,
}

/// Each holds a slice of the source.
#[derive(Clone, Copy)]
pub(super) enum Use<'s> {
    Tag(&'s str),
    Expression(&'s str),
    /// An expression that is called, if it is only a name.
    Handler(&'s str),
    /// The names that a loop or a slot declares.
    Pattern(&'s str),
}

pub(super) fn scan(source: &str, format: Format) -> Markup<'_> {
    let mut scanner =
        Scanner { source, rest: source, format, found: Markup::default(), stretch: 0 };
    while let Some(start) = scanner.rest.find(['<', '{']) {
        scanner.rest = &scanner.rest[start..];
        if scanner.eat("<!--") {
            scanner.through("-->");
        } else if scanner.eat("<") {
            scanner.tag();
        } else if format == Format::Svelte {
            let code = scanner.braces();
            scanner.svelte_block(code);
        } else if scanner.eat("{{") {
            let code = scanner.through("}}");
            scanner.found.uses.push(Use::Expression(code));
        } else {
            scanner.eat("{");
        }
    }
    scanner.end_stretch(source.len() as u32);
    scanner.found
}

struct Scanner<'s> {
    source: &'s str,
    rest: &'s str,
    format: Format,
    found: Markup<'s>,
    /// Where the last script or style ended.
    stretch: u32,
}

impl<'s> Scanner<'s> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, bytes: Option<usize>) -> &'s str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes.unwrap_or(self.rest.len()));
        taken
    }

    fn through(&mut self, end: &str) -> &'s str {
        let taken = self.take(self.rest.find(end));
        self.eat(end);
        taken
    }

    fn word(&mut self, ends: &str) -> &'s str {
        self.take(self.rest.find(|c: char| c.is_whitespace() || ends.contains(c)))
    }

    /// What stands between the brace that is next and its match.
    fn braces(&mut self) -> &'s str {
        self.eat("{");
        let mut depth = 1;
        let inner = self.take(self.rest.bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        }));
        self.eat("}");
        inner
    }

    fn end_stretch(&mut self, end: u32) {
        let text = Span::new(self.stretch, end).of(self.source).trim();
        if text.len() > self.found.template.of(self.source).len() {
            let start = offset_in(self.source, text);
            self.found.template = Span::new(start, start + text.len() as u32);
        }
    }

    fn tag(&mut self) {
        if !self.rest.starts_with(char::is_alphabetic) {
            return;
        }
        let (start, name) = (offset_in(self.source, self.rest) - 1, self.word("/>"));
        self.found.uses.push(Use::Tag(name));
        let (mut language, mut is_data) = (None, false);
        let is_closed = loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.eat("/>") {
                break true;
            } else if self.eat(">") {
                break false;
            }
            match self.attribute() {
                ("lang", value) => language = Some(value),
                ("type", value) => is_data = value.contains("json"),
                _ => {}
            }
        };
        if is_closed || !matches!(name, "script" | "style") {
            return;
        }
        self.end_stretch(start);
        let body = self.through(&format!("</{name}"));
        self.through(">");
        self.stretch = offset_in(self.source, self.rest);
        if name == "script" && !is_data {
            let start = offset_in(self.source, body);
            self.found.scripts.push(Span::new(start, start + body.len() as u32));
            self.found.script_language = language.unwrap_or(self.found.script_language);
        }
    }

    fn attribute(&mut self) -> (&'s str, &'s str) {
        let is_svelte = self.format == Format::Svelte;
        let name = self.word(if is_svelte { "=/>{" } else { "=/>" });
        let has_value = self.eat("=");
        let (value, is_code) = if is_svelte && self.rest.starts_with('{') {
            (self.braces(), true)
        } else if !has_value {
            self.eat(if name.is_empty() { "/" } else { "" });
            (&name[..0], false)
        } else if let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) {
            (self.through(quote), false)
        } else {
            (self.word(">"), false)
        };
        if is_svelte {
            self.svelte_attribute(name, value, is_code)
        } else {
            self.vue_attribute(name, value)
        }
        (name, value)
    }

    fn vue_attribute(&mut self, name: &str, value: &'s str) {
        let uses = &mut self.found.uses;
        if name.starts_with('@') || name.starts_with("v-on:") {
            uses.push(Use::Handler(value));
        } else if name.starts_with('#') || name.starts_with("v-slot") {
            uses.push(Use::Pattern(value));
        } else if name == "v-for"
            && let Some((names, list)) = value.split_once(" in ").or(value.split_once(" of "))
        {
            uses.extend([Use::Pattern(names), Use::Expression(list)]);
        } else if name.starts_with(':') || name.starts_with("v-") {
            uses.push(Use::Expression(value));
        }
    }

    fn svelte_attribute(&mut self, name: &'s str, value: &'s str, is_code: bool) {
        let uses = &mut self.found.uses;
        if let Some(("use" | "transition" | "in" | "out" | "animate", action)) =
            name.split_once(':')
        {
            uses.push(Use::Handler(action.split('|').next().unwrap_or(action)));
        }
        let code = if name.starts_with("on") { Use::Handler } else { Use::Expression };
        if is_code {
            uses.push(code(value));
        } else {
            let quoted = value.split('{').skip(1).filter_map(|rest| rest.split('}').next());
            uses.extend(quoted.map(code));
        }
    }

    fn svelte_block(&mut self, code: &'s str) {
        let uses = &mut self.found.uses;
        if !code.starts_with(['#', ':', '@', '/']) {
            return uses.push(Use::Expression(code));
        }
        match code.split_once(char::is_whitespace) {
            Some(("#each", rest)) if let Some((list, names)) = rest.split_once(" as ") => {
                let names = names.split('(').next().unwrap_or(names);
                uses.extend([Use::Expression(list), Use::Pattern(names)]);
            }
            Some(("@const", rest)) if let Some((names, value)) = rest.split_once('=') => {
                uses.extend([Use::Pattern(names), Use::Expression(value)]);
            }
            Some((":then" | ":catch" | "#snippet", names)) => uses.push(Use::Pattern(names)),
            Some((_, rest)) => uses.push(Use::Expression(rest)),
            None => {}
        }
    }
}
