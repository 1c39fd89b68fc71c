//! The names that a template uses. Its expressions are short and come in dialects, so they are
//! read as chains of names, and not parsed.

use heck::ToUpperCamelCase;
use rustc_hash::FxHashSet;

use super::DEFAULT;
use super::markup::{Markup, Use};
use crate::builder::Builder;
use crate::formats::link::offset_in;
use crate::{Binding, BlockId, BlockKind, ExprId, Format, Space};

const KEYWORDS: &str = "as async await else false function if in instanceof new null of return \
    then this true typeof undefined void";

pub(super) fn read(b: &mut Builder, markup: &Markup, format: Format) {
    let in_script =
        b.facts.bindings.iter().filter(|it| [BlockId::FILE, b.block].contains(&it.block));
    let mut known: FxHashSet<_> = in_script.map(|it| b.facts.name(it.name).to_owned()).collect();
    // Under `components`, even a tag of one word in lower case can be a component.
    let is_member =
        |it: &&Binding| matches!(b.facts.blocks[it.block.index()].kind, BlockKind::Members(_));
    let members = b.facts.bindings.iter().filter(is_member).map(|it| b.facts.name(it.name));
    let registered: FxHashSet<_> =
        members.filter(|&it| known.contains(it)).map(String::from).collect();
    for each in &markup.uses {
        match *each {
            Use::Pattern(names) => {
                for name in chains(names).into_iter().filter(|name| known.insert((*name).into())) {
                    b.define(b.block, name, Space::Value, ExprId::UNKNOWN, None);
                }
            }
            Use::Tag(tag) if tag.starts_with(char::is_uppercase) || tag.contains(['-', '.']) => {
                // Vue lets `<price-tag>` stand for `PriceTag`.
                let name = if tag.contains('-') { &tag.to_upper_camel_case() } else { tag };
                let offset = offset_in(b.source, tag);
                if format == Format::Vue && known.insert(root(name).to_owned()) {
                    import_unseen(b, root(name), offset);
                }
                if known.contains(root(name)) {
                    chain(b, name, offset, true);
                }
            }
            Use::Tag(tag) if registered.contains(&tag.to_upper_camel_case()) => {
                chain(b, &tag.to_upper_camel_case(), offset_in(b.source, tag), true)
            }
            Use::Tag(_) => {}
            Use::Expression(code) | Use::Handler(code) => {
                for written in chains(code) {
                    let after =
                        code[offset_in(code, written) as usize + written.len()..].trim_start();
                    let is_handler = matches!(each, Use::Handler(_)) && written == code.trim();
                    let is_call = is_handler || after.trim_start_matches("?.").starts_with('(');
                    // Svelte reads a store as `$name`.
                    let store = written.strip_prefix('$').filter(|rest| known.contains(root(rest)));
                    let name = store.unwrap_or(written);
                    if is_call || known.contains(root(name)) {
                        chain(b, name, offset_in(b.source, written), is_call);
                    }
                }
            }
        }
    }
}

/// A component that the script does not name is registered globally, or imported by the build.
fn import_unseen(b: &mut Builder, name: &str, offset: u32) {
    let specifier = format!("{}{name}", Format::UNSEEN_COMPONENT);
    let module = b.module(&specifier);
    let component = b.member(module, DEFAULT, Space::Value);
    b.import(&specifier, module, offset);
    b.import(DEFAULT, component, offset);
    b.define(b.block, name, Space::Value, component, None);
}

fn root(chain: &str) -> &str {
    chain.split(['.', '?']).next().unwrap_or(chain)
}

fn chain(b: &mut Builder, written: &str, offset: u32, is_call: bool) {
    let mut names = written.split(['.', '?']).filter(|name| !name.is_empty());
    let mut target = if written.starts_with('.') {
        ExprId::UNKNOWN
    } else {
        b.lookup(names.next().unwrap_or_default(), Space::Value)
    };
    for name in names {
        b.reference(target, offset);
        target = b.member(target, name, Space::Value);
    }
    if is_call {
        b.call(target, &[ExprId::UNKNOWN], offset);
    } else {
        b.reference(target, offset);
    }
}

/// Each `a.b?.c` outside strings. One that follows a call or an index starts with its dot.
fn chains(code: &str) -> Vec<&str> {
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let (mut found, mut rest, mut in_templates) = (Vec::new(), code, 0);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            '"' | '\'' => after.split_once(first).map_or("", |(_, rest)| rest),
            '`' | '}' if first == '`' || in_templates > 0 => {
                let hole = after
                    .match_indices(['`', '$'])
                    .find(|&(at, mark)| mark == "`" || after[at..].starts_with("${"));
                let Some((end, mark)) = hole else { break };
                in_templates += i32::from(mark == "$") - i32::from(first == '}');
                &after[end + 1..]
            }
            '.' if after.starts_with("..") => &after[2..],
            _ if is_name(first) || first == '.' => {
                let is_end = |&(at, c): &(usize, char)| {
                    !is_name(c) && c != '.' && !rest[at..].starts_with("?.")
                };
                let end = rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at);
                let (chain, after) = rest.split_at(end);
                let before = code[..offset_in(code, chain) as usize].trim_end();
                let is_key = after.starts_with(':') && before.ends_with(['{', ',']);
                if !is_key && !first.is_numeric() && !KEYWORDS.split(' ').any(|word| word == chain)
                {
                    found.push(chain);
                }
                after
            }
            _ => after,
        };
    }
    found
}
