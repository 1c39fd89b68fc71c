//! The exports that are pictures. One arrow stands for all the edges between two boxes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use clap::{Args, ValueEnum};
use tenet_graph::{Confidence, EdgeKind, Graph, Index, Options, Place};

use super::Selection;
use super::spool::{Exported, Spool};
use crate::bounds::Bounds;
use crate::{Code, Error, printable};

#[derive(Debug, Args)]
pub struct Drawing {
    #[command(flatten)]
    pub selection: Selection,
    /// What a box stands for
    #[arg(long, value_enum, default_value_t = Grain::File)]
    pub by: Grain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Grain {
    Symbol,
    File,
    Folder,
}

#[derive(Clone, Copy)]
pub(super) enum Notation {
    Dot,
    Mermaid,
}

/// A path, and a symbol in it.
type Node<'a> = (&'a str, Option<String>);

/// How many edges an arrow stands for, and the best confidence among them.
type Arrows<'a> = BTreeMap<(Node<'a>, Node<'a>), (usize, Confidence)>;

impl Drawing {
    pub(super) fn draw(
        &self,
        index: &Index,
        options: &Options,
        bounds: &Bounds,
        notation: Notation,
    ) -> Result<Exported, Error> {
        let (arrows, limit) = (Mutex::new(Arrows::new()), notation.max_arrows());
        Graph::map_files(index, options, |graph, _, found| {
            let mut arrows = arrows.lock().unwrap_or_else(PoisonError::into_inner);
            for edge in found.edges {
                // A test edge repeats a call.
                let is_wanted = edge.kind != EdgeKind::Tests
                    && self.selection.admits(&edge)
                    && bounds.covers(index, edge.from)
                    && bounds.covers(index, edge.to);
                if !is_wanted || arrows.len() > limit {
                    continue;
                }
                let (from, to) =
                    (self.node(index, graph, edge.from), self.node(index, graph, edge.to));
                if from != to {
                    let arrow = arrows.entry((from, to)).or_insert((0, edge.confidence));
                    *arrow = (arrow.0 + 1, arrow.1.min(edge.confidence));
                }
            }
        });
        let arrows = arrows.into_inner().unwrap_or_else(PoisonError::into_inner);
        if arrows.len() > limit {
            let hint = "Draw less with `--at SCOPE`, `--by folder` or `--sure`. \
                        `tenet export json` has no limit.";
            let message = format!("the drawing has more than {limit} arrows");
            return Err(Error::new(Code::TooLarge, message, hint));
        }
        let spool = Spool::new();
        let piece = spool.add(&notation.write(&arrows))?;
        Ok(spool.finish(vec![piece]))
    }

    fn node<'a>(&self, index: &'a Index, graph: &Graph, place: Place) -> Node<'a> {
        let path = index.path(place.file);
        match self.by {
            Grain::Symbol => {
                (path, super::data::name(graph.facts(place.file), place).map(str::to_owned))
            }
            Grain::File => (path, None),
            Grain::Folder => (path.rsplit_once('/').map_or(".", |(folder, _)| folder), None),
        }
    }
}

impl Notation {
    fn max_arrows(self) -> usize {
        match self {
            Self::Dot => 100_000,
            // Mermaid's own `maxEdges`, which a diagram cannot raise.
            Self::Mermaid => 500,
        }
    }

    fn write(self, arrows: &Arrows) -> String {
        let nodes: BTreeSet<_> = arrows.keys().flat_map(|(from, to)| [from, to]).collect();
        let numbers: BTreeMap<_, _> = nodes.into_iter().zip(0..).collect();
        let (opening, closing) = match self {
            Self::Dot => ("digraph code {\n  rankdir=LR;\n  node [shape=box];\n", "}\n"),
            Self::Mermaid => ("flowchart LR\n", ""),
        };
        let mut text = opening.to_owned();
        for ((path, symbol), number) in &numbers {
            let lines: Vec<_> = symbol.as_deref().into_iter().chain([*path]).collect();
            let lines: Vec<_> = lines.into_iter().map(|line| self.escape(line)).collect();
            text += &match self {
                Self::Dot => format!("  n{number} [label=\"{}\"];\n", lines.join("\\n")),
                Self::Mermaid => format!("  n{number}[\"{}\"]\n", lines.join("<br>")),
            };
        }
        for ((from, to), (count, confidence)) in arrows {
            let (from, to) = (numbers[from], numbers[to]);
            text += &match (self, confidence) {
                (Self::Dot, Confidence::Sure) => format!("  n{from} -> n{to} [label={count}];\n"),
                (Self::Dot, _) => format!("  n{from} -> n{to} [label={count}, style=dashed];\n"),
                (Self::Mermaid, Confidence::Sure) => format!("  n{from} -->|{count}| n{to}\n"),
                (Self::Mermaid, _) => format!("  n{from} -.->|{count}| n{to}\n"),
            };
        }
        text + closing
    }

    fn escape(self, label: &str) -> String {
        let label = printable(label);
        let escaped = label.chars().map(|c| match (self, c) {
            (Self::Dot, '"' | '\\') => format!("\\{c}"),
            (Self::Dot, '&') => "&amp;".to_owned(),
            // Mermaid reads a label as Markdown and as HTML.
            (Self::Mermaid, '"' | '#' | '&' | '<' | '>' | '`' | '*' | '_' | '\\') => {
                format!("#{};", u32::from(c))
            }
            _ => c.to_string(),
        });
        escaped.collect()
    }
}
