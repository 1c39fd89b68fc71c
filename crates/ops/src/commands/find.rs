use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_graph::{Index, Place};
use tenet_search::{Advice, Found, Hit, Query, Request};
use tenet_state::Scope;

use crate::aids::Aids;
use crate::bounds::Bounds;
use crate::limit::Limit;
use crate::text::headline;
use crate::{Access, Context, Error, Operation, Page, Render, Style, text};

const LIMIT: Limit = Limit { noun: "limit", default: 10, range: 1..=1_000 };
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
    #[schemars(description = "")]
    pub query: String,
    /// Keep to these paths or globs
    ///
    /// Or to `language:NAME`
    #[arg(long, value_name = "SCOPE")]
    #[serde(default)]
    pub at: Vec<String>,
    /// Give only the best hit of each file
    #[arg(long)]
    #[serde(default)]
    pub files: bool,
    /// The most hits to give [default: 10]
    #[arg(long, short = 'n', value_name = "N")]
    #[schemars(description = "")]
    pub limit: Option<usize>,
    /// Say why each hit is there
    #[arg(long)]
    #[serde(default)]
    #[schemars(description = "")]
    pub explain: bool,
    /// Use only what every clone has: no feedback, calibration or embeddings
    #[arg(long)]
    #[serde(skip)]
    pub shared: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hits {
    pub advice: Advice,
    pub hits: Vec<HitView>,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HitView {
    pub path: String,
    /// Null for text outside every symbol.
    pub symbol: Option<String>,
    pub kind: Option<&'static str>,
    pub line: u32,
    /// The start of a symbol's signature, or of the line that matched.
    pub preview: String,
    /// Empty unless an explanation was asked for.
    pub why: Vec<String>,
}

impl Operation for Find {
    type Answer = Hits;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Hits, Error> {
        let (text, limit) = (text::QUERY.read(context, &self.query)?, LIMIT.check(self.limit)?);
        Aids::with_index(context, &text, self.shared, |index, aids| {
            let (query, bounds) =
                (Query::read(index, &text), Bounds::new(context, index, &self.at)?);
            let (found, gaps) = search(index, aids, &query, &bounds, limit, self.files);
            let why = |hit| if self.explain { found.why(&query, hit) } else { Vec::new() };
            let hits = found.hits.iter().map(|hit| HitView::new(index, hit, why(hit))).collect();
            Ok(Hits { advice: found.advice, hits, gaps })
        })
    }
}

/// With the gaps: what it did not look at, or looked for and could not find.
pub(super) fn search<'i>(
    index: &'i Index,
    aids: &Aids,
    query: &Query,
    bounds: &Bounds,
    limit: usize,
    one_per_file: bool,
) -> (Found<'i>, Vec<String>) {
    let (touches, covers) =
        (|file| bounds.touches(file), |place: Place| bounds.covers(index, place));
    let within = tenet_search::Within { touches: &touches, covers: &covers };
    let within = (!bounds.scopes.contains(&Scope::Root)).then_some(within);
    let (similar, unembedded) = aids.similar(index);
    let request = Request { query, limit, one_per_file, within, aids: aids.for_search(&similar) };
    let found = tenet_search::find(index, &request);
    let unread = found.unread.iter().filter_map(|&file| {
        Some(format!("{} is named, and was not read: {}.", index.path(file), index.skip(file)?))
    });
    let mut gaps: Vec<_> = unread.take(MAX_UNMATCHED).chain(bounds.unread(index)).collect();
    gaps.extend(
        of_words(query, &found).into_iter().chain(aids.gaps.iter().cloned()).chain(unembedded),
    );
    (found, gaps)
}

fn of_words(query: &Query, found: &Found) -> Vec<String> {
    let mut gaps = Vec::new();
    if query.is_empty() {
        gaps.push("There is no word to search by, and punctuation is not indexed.".to_owned());
    }
    if query.is_truncated() {
        gaps.push("The text is long, so only its start, its end and its errors count.".to_owned());
    }
    if !query.corrections().is_empty() {
        let each = query.corrections().iter().map(|it| format!("{} as {}", it.written, it.read_as));
        gaps.push(format!("Also read: {}.", each.collect::<Vec<_>>().join(", ")));
    }
    let missing = query.missing_paths().take(MAX_UNMATCHED);
    gaps.extend(missing.map(|path| format!("There is no file {}.", headline(path, 120))));
    if !found.unmatched.is_empty() {
        let words = found.unmatched.iter().take(MAX_UNMATCHED).map(|word| headline(word, 40));
        let more = if found.unmatched.len() > MAX_UNMATCHED { ", and more" } else { "" };
        gaps.push(format!("No file has: {}{more}.", words.collect::<Vec<_>>().join(", ")));
    }
    gaps
}

impl HitView {
    fn new(index: &Index, hit: &Hit, why: Vec<String>) -> Self {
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
            why,
        }
    }
}

impl Render for Hits {
    fn render(&self, page: &mut Page) {
        if !self.hits.is_empty() {
            page.styled(Style::Aside, format!("Advice: {}", advice_in_words(self.advice)));
        }
        for hit in &self.hits {
            page.styled(
                Style::Label,
                label(&hit.path, hit.line, hit.kind.zip(hit.symbol.as_deref())),
            );
            if !hit.preview.is_empty() {
                page.line(format!("    {}", hit.preview));
            }
            render_why(page, &hit.why);
        }
        if self.hits.is_empty() {
            page.line("Nothing matches.");
        } else if !self.gaps.is_empty() {
            page.gap();
        }
        self.gaps.iter().for_each(|gap| page.styled(Style::Aside, gap));
    }
}

pub(super) fn advice_in_words(advice: Advice) -> &'static str {
    match advice {
        Advice::Act => "act. The first file is very likely the place.",
        Advice::Reverify => "reverify. Read the code before relying on it.",
        Advice::Abstain => "abstain. Too little matches.",
        Advice::Unprovable => "unprovable. What it depends on could not be read.",
    }
}

pub(super) fn render_why(page: &mut Page, why: &[String]) {
    if !why.is_empty() {
        page.styled(Style::Aside, format!("    why: {}", why.join("; ")));
    }
}

/// `path:line`, which editors open and `show` takes, and then the symbol's kind and name.
pub(super) fn label(path: &str, line: u32, symbol: Option<(&str, &str)>) -> String {
    match symbol {
        Some((kind, name)) => format!("{path}:{line}  {kind} {name}"),
        None => format!("{path}:{line}"),
    }
}
