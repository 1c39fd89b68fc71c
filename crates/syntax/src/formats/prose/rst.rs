//! reStructuredText, with Sphinx's roles and directives.

use super::{Heading, code_span, hyperlink, sections};
use crate::Space;
use crate::builder::Builder;
use crate::formats::link::{MAX_NAME_BYTES, is_dotted, offset_in, python_files};

/// Plain text has underlined titles too, so it takes markup as well to tell.
pub(crate) fn is_plainly_rst(text: &str) -> bool {
    let is_markup = |line: &str| {
        line.strip_prefix(".. ").is_some_and(|rest| rest.contains("::") || rest.starts_with('_'))
            || line.contains(":`")
            || (line.matches("``").count() >= 2 && !line.contains("```"))
    };
    let mut pairs = text.lines().zip(text.lines().skip(1));
    pairs.any(|(title, under)| is_underlined(title, under)) && text.lines().any(is_markup)
}

pub(crate) fn read(b: &mut Builder) {
    let source = b.source;
    let lines: Vec<_> = source.lines().map(str::trim_end).collect();
    let mut reader = Reader { b, module: "", class: "" };
    // The directive, or the `::`, whose indented body is being read.
    let mut body: Option<(&str, usize)> = None;
    for line in lines.iter().filter(|line| !line.is_empty()) {
        let text = line.trim_start();
        let (indent, offset) = (line.len() - text.len(), offset_in(source, text));
        body = body.filter(|&(_, outer)| indent > outer);
        let directive = text.strip_prefix(".. ").and_then(|rest| rest.split_once("::"));
        match (body, directive) {
            (Some(("toctree", _)), _) => reader.page(target_of(text), offset),
            (Some(_), _) => {}
            (None, Some((name, argument))) => {
                let is_verbatim = matches!(name, "code" | "code-block" | "sourcecode" | "toctree");
                body = is_verbatim.then_some((name, indent));
                reader.directive(name, argument.trim(), offset);
            }
            (None, None) => {
                body = text.ends_with("::").then_some(("", indent));
                reader.inline(text, offset);
            }
        }
    }
    sections(b, &headings(source, &lines));
}

/// A title's level is the place of its style among the styles in order of first use.
fn headings(source: &str, lines: &[&str]) -> Vec<Heading> {
    let (mut styles, mut headings) = (Vec::new(), Vec::new());
    for (place, pair) in lines.windows(2).enumerate() {
        let (title, under) = (pair[0], pair[1]);
        if !is_underlined(title, under) {
            continue;
        }
        let above = |steps| place.checked_sub(steps).map_or("", |place| lines[place]);
        // A rule right under other text belongs to that text.
        let has_overline = above(1) == under && (above(2).is_empty() || is_rule(above(2)));
        let opens_block = above(1).is_empty() || is_rule(above(1)) || above(1).starts_with(".. ");
        if !has_overline && (!opens_block || title.starts_with([' ', '\t'])) {
            continue;
        }
        let style = (under.as_bytes()[0], has_overline);
        let level = styles.iter().position(|&known| known == style).unwrap_or_else(|| {
            styles.push(style);
            styles.len() - 1
        });
        headings.push(Heading {
            level,
            title: without_markup(title),
            start: offset_in(source, if has_overline { above(1) } else { title }),
            title_offset: offset_in(source, title),
        });
    }
    headings
}

fn is_rule(line: &str) -> bool {
    let first = line.bytes().next().filter(u8::is_ascii_punctuation);
    line.len() >= 2 && first.is_some_and(|first| line.bytes().all(|byte| byte == first))
}

fn is_underlined(title: &str, under: &str) -> bool {
    let (title, under) = (title.trim(), under.trim_end());
    is_rule(under)
        && !title.is_empty()
        && !is_rule(title)
        && under.len() >= title.chars().take(4).count()
}

fn without_markup(title: &str) -> String {
    fn label(piece: &str) -> &str {
        let labelled = piece.split_once(" <").filter(|_| piece.ends_with('>'));
        labelled.map_or_else(|| split_role(piece).0, |(label, _)| label)
    }
    if title.contains('`') { title.split('`').map(label).collect() } else { title.to_owned() }
}

/// The text before the `:role:` or `:domain:role:` that ends it, and that role's own name.
fn split_role(text: &str) -> (&str, &str) {
    let before = text.trim_end_matches(|c: char| c.is_ascii_lowercase() || c == ':' || c == '-');
    let role = text[before.len()..].strip_prefix(':').and_then(|role| role.strip_suffix(':'));
    role.map_or((text, ""), |role| (before, role.rsplit(':').next().unwrap_or_default()))
}

/// The `target` of `label <target>`.
fn target_of(text: &str) -> &str {
    text.strip_suffix('>').and_then(|text| text.rsplit_once('<')).map_or(text, |(_, target)| target)
}

struct Reader<'b, 's> {
    b: &'b mut Builder<'s>,
    /// Where Sphinx looks for a name that is not written in full.
    module: &'s str,
    class: &'s str,
}

impl<'s> Reader<'_, 's> {
    fn directive(&mut self, name: &str, argument: &'s str, offset: u32) {
        let name = name.rsplit(':').next().unwrap_or_default().trim_start_matches("auto");
        let written = argument.split('(').next().unwrap_or_default().trim();
        if written.len() > MAX_NAME_BYTES {
            return;
        }
        match name {
            "currentmodule" => (self.module, self.class) = (written, ""),
            "module" => {
                (self.module, self.class) = (written, "");
                self.role("mod", written, offset);
            }
            "class" | "exception" => {
                self.class = "";
                self.role("class", written, offset);
                self.class = written;
            }
            "function" | "decorator" | "data" => self.role("func", written, offset),
            "method" | "classmethod" | "staticmethod" | "attribute" | "property" => {
                self.role("meth", written, offset)
            }
            "include" | "literalinclude" | "image" | "figure" => {
                hyperlink(self.b, argument, offset)
            }
            _ => self.inline(argument, offset),
        }
    }

    fn inline(&mut self, mut rest: &str, offset: u32) {
        while let Some((before, after)) = rest.split_once('`') {
            let (mark, after) = after.strip_prefix('`').map_or(("`", after), |after| ("``", after));
            let Some((inner, after)) = after.split_once(mark) else { return };
            match split_role(before).1 {
                _ if mark == "``" => code_span(self.b, inner, offset),
                "" if after.starts_with('_') && inner.ends_with('>') => {
                    hyperlink(self.b, target_of(inner), offset)
                }
                role => self.role(role, target_of(inner), offset),
            }
            rest = after;
        }
    }

    fn role(&mut self, role: &str, target: &str, offset: u32) {
        let dotted = target.trim_start_matches(['~', '.']).trim_end_matches("()");
        let space = match role {
            "doc" => return self.page(target, offset),
            "download" => return hyperlink(self.b, target, offset),
            "file" | "source" | "code" => return code_span(self.b, target, offset),
            _ if dotted.len() > MAX_NAME_BYTES || !is_dotted(dotted) => return,
            "mod" => return self.b.link_file(&python_files("", dotted), offset),
            "class" | "exc" => Space::Type,
            "func" | "meth" | "attr" | "data" | "const" | "obj" => Space::Value,
            _ => return,
        };
        let (qualifier, name) = dotted.rsplit_once('.').unwrap_or(("", dotted));
        let is_member = qualifier.is_empty() && matches!(role, "meth" | "attr");
        let owner = if is_member { self.class } else { qualifier };
        let in_module = format!("{}.{owner}", self.module);
        let mut qualifiers = vec![in_module.trim_matches('.'), owner];
        qualifiers.dedup();
        // A name that starts at the top of the module's own package is written in full.
        if qualifier.split('.').next() == self.module.split('.').next() && !is_member {
            qualifiers = vec![qualifier];
        }
        self.b.link_code(&qualifiers, name, space, offset);
    }

    fn page(&mut self, name: &str, offset: u32) {
        if !name.contains(':') {
            let start = if name.starts_with('/') { "" } else { "./" };
            let paths = [".rst", ".txt", ".md", ""].map(|ending| format!("{start}{name}{ending}"));
            self.b.link_file(&paths, offset);
        }
    }
}
