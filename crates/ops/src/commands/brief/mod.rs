//! A brief is bounded first (`code`, then `knowledge`), then ranked, then cut to its budget
//! (`pack`).

mod answer;
mod code;
mod excerpt;
mod knowledge;
mod pack;

use std::cell::LazyCell;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;
use tenet_search::Query;

pub use self::answer::{Briefing, CodeItem, Note};
use self::pack::Material;
use crate::record::Record;
use crate::scopes::{Resolver, place};
use crate::{Access, Code, Context, Error, Operation, Size, text};

/// Under the 10,000 characters and 256 lines at which agent hosts cut a text.
const DEFAULT_BUDGET_TOKENS: usize = 2_400;
const BUDGET_TOKENS: RangeInclusive<usize> = 100..=100_000;
const BYTES_PER_TOKEN: usize = 4;
const TOKENS_PER_LINE: usize = 10;

/// Get what a task needs: the team's ratified knowledge, then the code that matters
///
/// Use it before searching. The code comes with path, line and source, and the brief says what it
/// left out.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[command(after_help = "Examples:
  tenet brief \"make Mailer.send survive a timeout\"
  tenet brief \"add a refund\" --at src/billing --budget 1000
  tenet brief - < issue.txt

A task of `-` is read from standard input. No set-up is needed.")]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// The task or question, in plain words, with any names that you know
    #[arg(allow_hyphen_values = true)]
    pub task: String,
    /// Keep to these scopes: a folder, a file, `FILE::Outer.inner`, a glob or `language:NAME`
    #[arg(long, value_name = "SCOPE")]
    #[serde(default)]
    pub at: Vec<String>,
    /// The most text to give, in tokens of four bytes [default: 2400]
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
}

impl Operation for Brief {
    type Answer = Briefing;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Briefing, Error> {
        let task = text::TASK.read(context, &self.task)?;
        let room = self.room(context)?;
        let query = Query::parse(&task);
        std::thread::scope(|threads| {
            // Git reads the record while the index comes up to date and ranks.
            let reading = threads.spawn(|| Record::read_if_any(context));
            let record = LazyCell::new(|| {
                reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            context.with_index(|index| {
                let scopes = Resolver::new(context, index).bounds(&self.at)?;
                let code = code::choose(index, &query, &task, &scopes, room);
                let record = (*record).as_ref().map_err(Error::clone)?;
                let mut places: Vec<_> = scopes.into_iter().map(place).collect();
                places.extend(code.candidates.iter().flat_map(|it| it.places.iter().cloned()));
                let entries = knowledge::covering(context, index, record, &places, &query)?;
                Material { code, entries, has_record: record.exists() }.pack(room)
            })
        })
    }
}

impl Brief {
    fn room(&self, context: &Context) -> Result<Size, Error> {
        let tokens = self.budget.unwrap_or(DEFAULT_BUDGET_TOKENS);
        if !BUDGET_TOKENS.contains(&tokens) {
            let hint = format!("Give from {} to {}.", BUDGET_TOKENS.start(), BUDGET_TOKENS.end());
            return Err(Error::new(
                Code::Usage,
                format!("a budget of {tokens} tokens is out of range"),
                hint,
            ));
        }
        // A small budget is spent on bytes long before it is on lines.
        let lines = (tokens / TOKENS_PER_LINE).max(100);
        let room = Size { bytes: tokens * BYTES_PER_TOKEN, lines };
        Ok(context.settings.room.map_or(room, |most| room.min(most)))
    }
}
