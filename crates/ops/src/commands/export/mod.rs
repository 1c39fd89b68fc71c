//! Exports are read by programs and can be huge, so they are bytes and not a [`crate::Page`].

mod data;
mod drawing;
mod spool;

use clap::{Args, Subcommand};
use tenet_graph::{Confidence, Edge};

use self::drawing::{Drawing, Notation};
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

impl Selection {
    fn admits(&self, edge: &Edge) -> bool {
        !self.sure || edge.confidence == Confidence::Sure
    }
}

impl Export {
    /// Whether what it writes is JSON already.
    pub fn is_json(&self) -> bool {
        matches!(self, Self::Calls(_) | Self::Json(_))
    }

    pub fn prepare(&self, context: &Context) -> Result<Exported, Error> {
        let selection = match self {
            Self::Calls(selection) | Self::Json(selection) => selection,
            Self::Dot(drawing) | Self::Mermaid(drawing) => &drawing.selection,
        };
        let (exported, unread) = context.read_index(false, |index, options| {
            let bounds = Bounds::new(context, index, &selection.at)?;
            let exported = match self {
                Self::Calls(_) => data::calls(index, options, &bounds, selection),
                Self::Json(_) => data::graph(index, options, &bounds, selection),
                Self::Dot(drawing) => drawing.draw(index, options, &bounds, Notation::Dot),
                Self::Mermaid(drawing) => drawing.draw(index, options, &bounds, Notation::Mermaid),
            };
            Ok((exported?, bounds.unread(index)))
        })?;
        unread.iter().for_each(|unread| context.host.warn(unread));
        Ok(exported)
    }
}
