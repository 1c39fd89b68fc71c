use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::grep::{Line, grep};

use crate::bounds::Bounds;
use crate::limit::Limit;
use crate::output::counted;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Size, Spot, Style};

const LIMIT: Limit = Limit { noun: "limit", default: 100, range: 1..=100_000 };
const MAX_PATTERN_BYTES: usize = 4_000;
/// Of a longer line, only this much around the match is given.
const MAX_LINE_BYTES: usize = 240;

/// Find the lines that hold a text, each with the symbol that it is in
///
/// It searches all that is indexed, untracked files and the text of documents included.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  tenet grep 'retry_count ='
  tenet grep --regex 'fn \\w+_timeout' --at language:rust
  tenet grep --glob --word 'get_*_id' --at src/mail/send.py::Mailer")]
pub struct Grep {
    /// The text, taken literally unless an option says otherwise. A match lies within one line
    #[arg(allow_hyphen_values = true)]
    pub pattern: String,
    /// Keep to these scopes: a folder, a file, `FILE::Outer.inner`, a glob or `language:NAME`
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    /// Read the pattern as a regular expression, in the syntax of ripgrep
    #[arg(long, short = 'E', conflicts_with = "glob")]
    pub regex: bool,
    /// Read `*` as any text and `?` as any character, which with --word stay inside a word
    #[arg(long)]
    pub glob: bool,
    /// Ignore letter case
    #[arg(long, short)]
    pub ignore_case: bool,
    /// Ignore letter case, unless the pattern has a capital
    #[arg(long, short = 'S')]
    pub smart_case: bool,
    /// Match only whole words
    #[arg(long, short)]
    pub word: bool,
    /// The most lines to give [default: 100]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Matched {
    pub hits: Vec<MatchedLine>,
    /// How many lines match, also beyond the limit.
    pub total: usize,
    /// How many files those are in.
    pub files: usize,
    pub gaps: Vec<String>,
    #[serde(skip)]
    room: Option<Size>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MatchedLine {
    #[serde(flatten)]
    pub spot: Spot,
    pub text: String,
}

impl Operation for Grep {
    type Answer = Matched;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Matched, Error> {
        let (pattern, limit) = (self.compile()?, LIMIT.check(self.limit)?);
        context.with_index(|index| {
            let bounds = &Bounds::new(context, index, &self.at)?;
            let within =
                |file| (!bounds.covers_all_of(file)).then_some(|place| bounds.covers(index, place));
            let found = grep(index, &bounds.files(index), within, &pattern, limit);
            let hits = found.lines.iter().map(|line| MatchedLine {
                spot: Spot::new(index, line.place, line.number),
                text: excerpt(line),
            });
            let mut gaps = Vec::from_iter(bounds.unread(index));
            let is_literal = !self.regex && !self.glob;
            if found.files.is_empty() && is_literal && self.pattern.contains(['|', '*', '\\', '^'])
            {
                gaps.push("The pattern was taken literally, and not as a regex.".to_owned());
            }
            Ok(Matched {
                hits: hits.collect(),
                total: found.files.iter().map(|(_, count)| count).sum(),
                files: found.files.len(),
                gaps,
                room: context.settings.room,
            })
        })
    }
}

impl Grep {
    fn compile(&self) -> Result<Regex, Error> {
        if !(1..=MAX_PATTERN_BYTES).contains(&self.pattern.len()) || self.pattern.contains('\n') {
            let hint = format!("Give one line, of 1 to {MAX_PATTERN_BYTES} bytes.");
            return Err(Error::new(Code::BadPattern, "the pattern is empty or too long", hint));
        }
        let any = if self.word { r"\w" } else { "." };
        let plain = self.pattern.chars().map(|c| match c {
            '*' if self.glob => format!("{any}*"),
            '?' if self.glob => any.to_owned(),
            _ => regex::escape(&c.to_string()),
        });
        let pattern = if self.regex { self.pattern.clone() } else { plain.collect() };
        let ignore_case = self.ignore_case || (self.smart_case && !self.has_capital());
        let build = |pattern: &str| {
            let built =
                RegexBuilder::new(pattern).multi_line(true).case_insensitive(ignore_case).build();
            let hint = "Mend it, or search for the text itself by leaving out the regex option.";
            built.map_err(|error| Error::new(Code::BadPattern, error, hint))
        };
        // Alone first, so that an error shows the pattern as it was typed.
        let alone = build(&pattern)?;
        if self.word {
            build(&format!(r"\b{{start-half}}(?:{pattern})\b{{end-half}}"))
        } else {
            Ok(alone)
        }
    }

    /// The `W` of `\W` is no letter to look for.
    fn has_capital(&self) -> bool {
        let before = [' '].into_iter().chain(self.pattern.chars());
        self.pattern
            .chars()
            .zip(before)
            .any(|(c, before)| c.is_uppercase() && !(self.regex && before == '\\'))
    }
}

fn excerpt(Line { text, start_byte, .. }: &Line) -> String {
    if text.len() <= MAX_LINE_BYTES {
        return text.clone();
    }
    let start = text.floor_char_boundary(start_byte.saturating_sub(MAX_LINE_BYTES / 4));
    let end = text.floor_char_boundary(start + MAX_LINE_BYTES);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &text[start..end], mark(end < text.len()))
}

impl Render for Matched {
    fn render(&self, page: &mut Page) {
        page.append(Page::fitting(self.room, self.hits.len(), |limit| {
            let (mut page, hits) = (Page::default(), &self.hits[..limit]);
            for run in hits
                .chunk_by(|a, b| (&a.spot.path, &a.spot.symbol) == (&b.spot.path, &b.spot.symbol))
            {
                page.styled(Style::Label, run[0].spot.scope());
                run.iter().for_each(|hit| page.source_line(hit.spot.line, hit.text.trim_start()));
            }
            let all = format!("{} in {}", counted(self.total, "line"), counted(self.files, "file"));
            page.gap();
            page.line(match self.total - hits.len() {
                0 if hits.is_empty() => "Nothing matches.".to_owned(),
                0 => format!("{all}."),
                more => format!(
                    "{all}, of which {more} left out. Narrow the search, or raise the limit."
                ),
            });
            page.gaps(&self.gaps);
            page
        }));
    }
}
