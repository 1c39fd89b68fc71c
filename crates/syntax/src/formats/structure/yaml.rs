//! The first document of a YAML file, as a tree.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser};

use super::tree::{Node, Value};
use crate::builder::Builder;
use crate::{Problem, Span};

const MAX_DEPTH: usize = 128;
/// How much the aliases may stand for, were they written out. Readers walk through each one.
const MAX_ALIASED_BYTES: usize = 4 << 20;

/// A node, with how large and how deep it is with its aliases written out.
#[derive(Clone, Default)]
struct Measured {
    node: Node,
    bytes: usize,
    depth: usize,
}

#[derive(Default)]
struct Open {
    start: u32,
    anchor: usize,
    is_map: bool,
    children: Vec<Measured>,
}

/// Up to the first error, or the place where a limit is passed.
pub(super) fn parse(b: &mut Builder) -> Node {
    let source = b.source;
    // The parser counts characters.
    let offsets: Vec<_> = source.char_indices().map(|(offset, _)| offset as u32).collect();
    let offset = |index: usize| offsets.get(index).copied().unwrap_or(source.len() as u32);

    let (mut open, mut anchors) = (Vec::<Open>::new(), FxHashMap::<_, Measured>::default());
    let mut aliased_bytes = 0;
    for event in Parser::new_from_str(source) {
        let Ok((event, at)) = event.map_err(|why| b.syntax_error(offset(why.marker().index())))
        else {
            break;
        };
        let written = Span::new(offset(at.start.index()), offset(at.end.index()));
        let span =
            Span::new(written.start, written.start + written.of(source).trim_end().len() as u32);
        let (done, anchor) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                if open.len() >= MAX_DEPTH {
                    b.problem_at(span.start, |line| Problem::PastLimit { line });
                    break;
                }
                let is_map = matches!(event, Event::MappingStart(..));
                open.push(Open { start: span.start, anchor, is_map, children: Vec::new() });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let closed = open.pop().unwrap_or_default();
                let anchor = closed.anchor;
                (closed.close(span), anchor)
            }
            Event::Scalar(text, _, anchor, _) => {
                let node = Node { span, value: Value::Text(text.as_ref().into()) };
                (Measured { node, bytes: text.len() + 1, depth: 0 }, anchor)
            }
            Event::Alias(anchor) => {
                let mut named = anchors.get(&anchor).cloned().unwrap_or_default();
                aliased_bytes += named.bytes;
                if aliased_bytes > MAX_ALIASED_BYTES || open.len() + named.depth > MAX_DEPTH {
                    b.problem_at(span.start, |line| Problem::PastLimit { line });
                    break;
                }
                named.node.span = span;
                (named, 0)
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, done.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(done),
            None => return done.node,
        }
    }
    let unfinished = open.into_iter().rev().fold(None, |inner, mut outer: Open| {
        outer.children.extend(inner);
        Some(outer.close(Span::default()))
    });
    unfinished.unwrap_or_default().node
}

impl Open {
    /// `mark` is the closing bracket, and is empty in block style.
    fn close(self, mark: Span) -> Measured {
        let spans = self.children.iter().map(|child| child.node.span).chain([mark]);
        let end = spans.filter(|span| !span.is_empty()).map(|span| span.end).max();
        let span = Span::new(self.start, end.unwrap_or(self.start));
        let bytes = 1 + self.children.iter().map(|child| child.bytes).sum::<usize>();
        let depth = 1 + self.children.iter().map(|child| child.depth).max().unwrap_or_default();
        let mut nodes = self.children.into_iter().map(|child| child.node);
        let value = if self.is_map {
            let entries = std::iter::from_fn(|| nodes.next().zip(nodes.next()));
            // A lookup takes the first entry of a key, so a map's own win over the merged ones.
            let (merges, own): (Vec<_>, Vec<_>) = entries.partition(|(key, _)| key.text() == "<<");
            let merged = merges.iter().flat_map(|(_, maps)| maps.items()).flat_map(Node::entries);
            Value::Map(own.into_iter().chain(merged.cloned()).collect())
        } else {
            Value::List(nodes.collect())
        };
        Measured { node: Node { span, value }, bytes, depth }
    }
}
