mod ties;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_graph::{Index, SymbolRef};

pub use self::ties::{Neighbour, Ties};
use super::find::label;
use crate::{Access, Context, Error, Operation, Page, Render, Size, Style, naming};

/// Show a symbol's source, what uses it and what it uses
///
/// If several symbols have the name, it lists them to choose from.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[command(after_help = "Examples:
  tenet show deliver
  tenet show src/mail/send.py::Mailer.send
  tenet show src/mail/send.py:12")]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// A name, `Outer.inner`, `FILE::Outer.inner`, or `FILE:LINE` for the symbol at that line
    pub symbol: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shown {
    pub path: String,
    pub symbol: String,
    pub kind: &'static str,
    /// The line of its name.
    pub line: u32,
    /// Where `source` starts, which may be at a comment or a decorator.
    pub first_line: u32,
    pub last_line: u32,
    pub signature: String,
    pub doc: String,
    pub source: String,
    #[serde(flatten)]
    pub ties: Ties,
    #[serde(skip)]
    room: Option<Size>,
}

impl Operation for Show {
    type Answer = Shown;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Shown, Error> {
        context.with_index(|index| {
            let symbol = naming::symbol(context, index, &self.symbol)?;
            Ok(Shown::new(index, symbol, context.settings.room))
        })
    }
}

impl Shown {
    fn new(index: &Index, found: SymbolRef, room: Option<Size>) -> Self {
        let (symbol, text) = (index.symbol(found), index.source(found.file));
        let lines = (1..=symbol.last_line).zip(text.lines());
        let lines = lines.filter(|(number, _)| *number >= symbol.first_line).map(|(_, line)| line);
        Self {
            path: index.path(found.file).to_owned(),
            symbol: index.name(found).to_owned(),
            kind: symbol.kind.name(),
            line: symbol.line,
            first_line: symbol.first_line,
            last_line: symbol.last_line,
            signature: symbol.signature_in(&text),
            doc: symbol.doc_in(&text),
            source: lines.collect::<Vec<_>>().join("\n"),
            ties: Ties::of(index, found),
            room,
        }
    }
}

impl Render for Shown {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Label, label(&self.path, self.line, Some((self.kind, &self.symbol))));
        let mut calls = Page::default();
        calls.line("");
        self.ties.render(&mut calls);

        (self.first_line..)
            .zip(self.source.lines())
            .for_each(|(n, line)| page.source_line(n, line));
        // The source can be read from its file, and the calls cannot, so it is what gives way.
        if let Some(room) = self.room {
            page.clip(room.less(calls.size()), "read the file for the rest");
        }
        page.append(calls);
    }
}
