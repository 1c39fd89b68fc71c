use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{Facts, SymbolId, SymbolRef};

use crate::bounds::Bounds;
use crate::limit::Limit;
use crate::output::counted;
use crate::text::headline;
use crate::{Access, Context, Error, Operation, Page, Render, Size, Style};

const LIMIT: Limit = Limit { noun: "limit", default: 300, range: 1..=100_000 };
const DEPTH: Limit = Limit { noun: "depth", default: 100, range: 1..=100 };
const SIGNATURE_CHARS: usize = 160;

/// List what files define, with lines and signatures and without bodies
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet outline src/mail/send.py
  tenet outline src/mail --depth 1
  tenet outline Mailer")]
pub struct Outline {
    /// A folder, a file, a symbol, a glob or `language:NAME`
    #[arg(required = true, value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// How many levels of nesting to list [default: all]
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// The most symbols to give [default: 300]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Outlined {
    /// In order of path and line.
    pub symbols: Vec<Definition>,
    /// How many there are, also beyond the limit.
    pub total: usize,
    pub gaps: Vec<String>,
    #[serde(skip)]
    room: Option<Size>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Definition {
    pub path: String,
    pub symbol: String,
    pub kind: &'static str,
    /// The line of its name.
    pub line: u32,
    pub first_line: u32,
    pub last_line: u32,
    /// 1 for one that no other listed symbol holds.
    pub depth: usize,
    pub signature: String,
}

impl Operation for Outline {
    type Answer = Outlined;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Outlined, Error> {
        let (limit, max_depth) = (LIMIT.check(self.limit)?, DEPTH.check(self.depth)?);
        context.with_index(|index| {
            let bounds = Bounds::named(context, index, &self.scopes)?;
            let (mut symbols, mut total, mut gaps) = (Vec::new(), 0, Vec::new());
            for file in bounds.files(index) {
                let (path, facts) = (index.path(file), index.load_facts(file));
                let is_inside =
                    |&symbol: &SymbolId| bounds.covers(index, SymbolRef { file, symbol }.into());
                let depth = |id| {
                    std::iter::successors(Some(id), |&id| facts.symbol(id).parent)
                        .take_while(is_inside)
                        .count()
                };
                let listed = facts.symbol_ids().map(|id| (id, depth(id)));
                let listed: Vec<_> =
                    listed.filter(|(_, depth)| (1..=max_depth).contains(depth)).collect();
                total += listed.len();
                if symbols.len() < limit {
                    let source = index.source(file);
                    let listed = listed.into_iter().take(limit - symbols.len());
                    symbols.extend(
                        listed.map(|(id, depth)| Definition::new(path, &facts, &source, id, depth)),
                    );
                    gaps.extend(
                        facts.problem.map(|why| format!("{path} is only partly read: {why}.")),
                    );
                }
            }
            gaps.truncate(10);
            gaps.extend(bounds.unread(index));
            Ok(Outlined { symbols, total, gaps, room: context.settings.room })
        })
    }
}

impl Definition {
    pub(super) fn new(path: &str, facts: &Facts, source: &str, id: SymbolId, depth: usize) -> Self {
        let symbol = facts.symbol(id);
        Self {
            path: path.to_owned(),
            symbol: facts.name(symbol.qualified).to_owned(),
            kind: symbol.kind.name(),
            line: symbol.line,
            first_line: symbol.first_line,
            last_line: symbol.last_line,
            depth,
            signature: headline(&symbol.signature_in(source), SIGNATURE_CHARS),
        }
    }

    /// Its signature, with its owner where the nesting does not show that, as for a Rust method.
    pub(super) fn caption(&self) -> String {
        match self.symbol.rsplit_once('.') {
            _ if self.signature.is_empty() => format!("{} {}", self.kind, self.symbol),
            Some((owner, _)) if self.depth == 1 && !self.signature.contains(owner) => {
                format!("{owner}: {}", self.signature)
            }
            _ => self.signature.clone(),
        }
    }
}

impl Render for Outlined {
    fn render(&self, page: &mut Page) {
        page.append(Page::fitting(self.room, self.symbols.len(), |limit| {
            let (mut page, symbols) = (Page::default(), &self.symbols[..limit]);
            for file in symbols.chunk_by(|a, b| a.path == b.path) {
                page.styled(Style::Label, &file[0].path);
                for it in file {
                    let lines = match it.last_line == it.first_line {
                        true => it.line.to_string(),
                        false => format!("{}-{}", it.first_line, it.last_line),
                    };
                    page.line(format!("{lines:>11}{:1$}{2}", "", 2 * it.depth, it.caption()));
                }
            }
            match self.total - symbols.len() {
                0 if symbols.is_empty() => page.line("No symbol is defined there."),
                0 => {}
                more => page.gaps(&[format!(
                    "{} left out. Narrow the scope, lower the depth or raise the limit.",
                    counted(more, "symbol")
                )]),
            }
            page.gaps(&self.gaps);
            page
        }));
    }
}
