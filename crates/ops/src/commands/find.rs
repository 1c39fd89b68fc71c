use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_graph::{Index, Place};
use tenet_search::{Advice, Found, Hit, MAX_TERMS, Query, Request};
use tenet_state::Scope;

use crate::output::counted;
use crate::scopes::{Resolver, place, symbol_scope};
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style, text};

const DEFAULT_LIMIT: usize = 10;
const MAX_LIMIT: usize = 1_000;
const PREVIEW_CHARS: usize = 140;
const MAX_UNMATCHED: usize = 5;

/// Search the code by names, paths, docs and text, best match first
///
/// Identifiers are split into words, so `rotate token` finds `rotateToken`.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[command(after_help = "Examples:
  tenet find \"retry timeout\"
  tenet find Mailer --at src --limit 3
  tenet find - --files < issue.txt

A query of `-` is read from standard input.")]
#[serde(deny_unknown_fields)]
pub struct Find {
    /// Words or names to look for
    #[arg(allow_hyphen_values = true)]
    pub query: String,
    /// Keep to these scopes: a folder, a file, a glob or `language:NAME`
    #[arg(long, value_name = "SCOPE")]
    #[serde(default)]
    pub at: Vec<String>,
    /// Give only the best hit of each file
    #[arg(long)]
    #[serde(default)]
    pub files: bool,
    /// The most hits to give [default: 10]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Hits {
    pub advice: Advice,
    pub hits: Vec<HitView>,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct HitView {
    pub path: String,
    /// Null for text outside every symbol.
    pub symbol: Option<String>,
    pub kind: Option<&'static str>,
    pub line: u32,
    /// The start of a symbol's signature, or of the line that matched.
    pub preview: String,
}

impl Operation for Find {
    type Answer = Hits;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Hits, Error> {
        let query = Query::parse(&text::QUERY.read(context, &self.query)?);
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        if !(1..=MAX_LIMIT).contains(&limit) {
            let message = format!("a limit of {limit} hits is out of range");
            return Err(Error::new(Code::Usage, message, format!("Give from 1 to {MAX_LIMIT}.")));
        }
        context.with_index(|index| {
            let scopes = Resolver::new(context, index).bounds(&self.at)?;
            let found = search(index, &query, &scopes, limit, self.files);
            Ok(Hits {
                advice: found.advice,
                hits: found.hits.iter().map(|hit| HitView::new(index, hit)).collect(),
                gaps: blind_spots(index, &query, &scopes, &found),
            })
        })
    }
}

pub(super) fn search(
    index: &Index,
    query: &Query,
    scopes: &[Scope],
    limit: usize,
    one_per_file: bool,
) -> Found {
    let tests: Vec<_> = scopes.iter().map(|scope| (scope, scope.coverage())).collect();
    let within = |hit: Place| {
        let path = index.path(hit.file);
        let file = place(Scope::File { path: path.to_owned() });
        tests.iter().any(|(scope, covers)| match (scope, hit.symbol()) {
            // A symbol's name costs a read of its file's facts, so ask only where it matters.
            (Scope::Symbol { path: bound, .. }, Some(symbol)) if bound == path => {
                covers(&symbol_scope(index, symbol).into())
            }
            _ => covers(&file),
        })
    };
    let within = (!scopes.contains(&Scope::Root)).then_some(&within as &dyn Fn(Place) -> bool);
    tenet_search::find(index, &Request { query, limit, one_per_file, within })
}

/// What a search did not look at, or looked for and could not find.
pub(super) fn blind_spots(
    index: &Index,
    query: &Query,
    scopes: &[Scope],
    found: &Found,
) -> Vec<String> {
    let mut gaps = Vec::new();
    let tests: Vec<_> = scopes.iter().map(Scope::coverage).collect();
    let unread = index.paths().filter(|&(file, path)| {
        index.skip(file).is_some_and(|skip| skip.hides_text())
            && tests.iter().any(|covers| covers(&place(Scope::File { path: path.to_owned() })))
    });
    match unread.count() {
        0 => {}
        count => gaps.push(format!(
            "{} could not be searched. `tenet index` says why.",
            counted(count, "file")
        )),
    }
    if query.is_empty() {
        gaps.push("There is no word to search by, and punctuation is not indexed.".to_owned());
    }
    if query.is_truncated() {
        gaps.push(format!("Only the first {MAX_TERMS} distinct words were searched for."));
    }
    if !found.unmatched.is_empty() {
        let words = found.unmatched.iter().take(MAX_UNMATCHED).map(|word| headline(word, 40));
        let more = if found.unmatched.len() > MAX_UNMATCHED { ", and more" } else { "" };
        gaps.push(format!("No file has: {}{more}.", words.collect::<Vec<_>>().join(", ")));
    }
    gaps
}

impl HitView {
    fn new(index: &Index, hit: &Hit) -> Self {
        let (symbol, source) = (hit.place.symbol(), index.source(hit.place.file));
        let preview = match symbol {
            Some(symbol) => index.symbol(symbol).signature_in(&source),
            None => (1..)
                .zip(source.lines())
                .find(|(n, _)| *n == hit.line)
                .unwrap_or_default()
                .1
                .to_owned(),
        };
        Self {
            path: index.path(hit.place.file).to_owned(),
            symbol: symbol.map(|it| index.name(it).to_owned()),
            kind: symbol.map(|it| index.symbol(it).kind.name()),
            line: hit.line,
            preview: headline(preview.trim(), PREVIEW_CHARS),
        }
    }
}

impl Render for Hits {
    fn render(&self, page: &mut Page) {
        if self.advice == Advice::Abstain && !self.hits.is_empty() {
            page.styled(Style::Aside, "Advice: abstain. Little of the query matches these.");
        }
        for hit in &self.hits {
            page.styled(
                Style::Label,
                label(&hit.path, hit.line, hit.kind.zip(hit.symbol.as_deref())),
            );
            if !hit.preview.is_empty() {
                page.line(format!("    {}", hit.preview));
            }
        }
        if self.hits.is_empty() {
            page.line("Nothing matches.");
        } else if !self.gaps.is_empty() {
            page.gap();
        }
        self.gaps.iter().for_each(|gap| page.styled(Style::Aside, gap));
    }
}

/// `path:line`, which editors open and `show` takes, and then the symbol's kind and name.
pub(super) fn label(path: &str, line: u32, symbol: Option<(&str, &str)>) -> String {
    match symbol {
        Some((kind, name)) => format!("{path}:{line}  {kind} {name}"),
        None => format!("{path}:{line}"),
    }
}
