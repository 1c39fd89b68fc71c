//! Exports are read by programs and can be huge, so they are bytes and not a [`crate::Page`].

mod data;
mod drawing;
mod record;
mod spool;

use clap::{Args, Subcommand};
use tenet_graph::{Confidence, Edge, Index, Options};

use self::drawing::{Drawing, Notation};
pub(super) use self::record::{Body, Heading};
pub use self::spool::Exported;
use crate::bounds::Bounds;
use crate::{Context, Error};

#[derive(Debug, Subcommand)]
pub enum Export {
    /// Every resolved call, as one line of JSON
    ///
    /// The fields are site_path, site_line, site_symbol, name (as written), def_path, def_line,
    /// def_symbol and confidence. A call with several possible targets has a line for each.
    #[command(after_help = "Examples:\n  tenet export calls > calls.jsonl")]
    Calls(Selection),
    /// Every file, symbol and edge, as one JSON value
    ///
    /// `nodes` have id, path, symbol, kind and line. `edges` have from, to, kind, confidence and
    /// line. `unresolved` has the from and line of each call that has no edge for lack of a type.
    #[command(after_help = "Examples:\n  tenet export json --sure | jq '.edges | length'")]
    Json(Selection),
    /// A drawing for Graphviz
    #[command(after_help = "Examples:\n  tenet export dot --by folder | dot -Tsvg > code.svg")]
    Dot(Drawing),
    /// A drawing for Mermaid, which Markdown viewers show
    #[command(after_help = "Examples:\n  tenet export mermaid --at src/mail --by symbol")]
    Mermaid(Drawing),
    /// Every event and receipt of the record, as JSON Lines
    ///
    /// The events come first, in order, each with what became of it. Private notes are left out.
    #[command(after_help = "Examples:\n  tenet export record > record.jsonl")]
    Record,
    /// This clone's local proposals, as a file for someone with push rights to `tenet import`
    #[command(after_help = "Examples:\n  tenet sync --pull\n  tenet export proposals > mine.jsonl")]
    Proposals,
}

#[derive(Debug, Args)]
pub struct Selection {
    /// Keep to these scopes: a folder, a file, `FILE::Outer.inner`, a glob or `language:NAME`
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    /// Leave out the edges that are only possible
    #[arg(long)]
    pub sure: bool,
}

impl Export {
    /// Whether what it writes is JSON already.
    pub fn is_json(&self) -> bool {
        !matches!(self, Self::Dot(_) | Self::Mermaid(_))
    }

    pub fn prepare(&self, context: &Context) -> Result<Exported, Error> {
        match self {
            Self::Calls(selection) => selection.export(context, |index, options, bounds| {
                data::calls(index, options, bounds, selection)
            }),
            Self::Json(selection) => selection.export(context, |index, options, bounds| {
                data::graph(index, options, bounds, selection)
            }),
            Self::Dot(drawing) => drawing.selection.export(context, |index, options, bounds| {
                drawing.draw(index, options, bounds, Notation::Dot)
            }),
            Self::Mermaid(drawing) => {
                drawing.selection.export(context, |index, options, bounds| {
                    drawing.draw(index, options, bounds, Notation::Mermaid)
                })
            }
            Self::Record => crate::record::read_any(context, record::whole),
            Self::Proposals => crate::record::read(context, record::proposals),
        }
    }
}

impl Selection {
    fn admits(&self, edge: &Edge) -> bool {
        !self.sure || edge.confidence == Confidence::Sure
    }

    fn export(
        &self,
        context: &Context,
        write: impl Fn(&Index, &Options, &Bounds) -> Result<Exported, Error>,
    ) -> Result<Exported, Error> {
        let (exported, unread) = context.read_index(false, |index, options| {
            let bounds = Bounds::new(context, index, &self.at)?;
            Ok((write(index, options, &bounds)?, bounds.unread(index)))
        })?;
        unread.iter().for_each(|unread| context.host.warn(unread));
        Ok(exported)
    }
}
