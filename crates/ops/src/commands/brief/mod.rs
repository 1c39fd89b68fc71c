//! A brief is bounded first (`code`, then `knowledge`), then ranked, then cut to its budget
//! (`pack`).

mod answer;
mod code;
mod compose;
mod excerpt;
mod followup;
mod knowledge;
mod pack;
mod related;
pub(crate) mod unasked;

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;
use tenet_state::{DataClass, Scope};

pub use self::answer::{Briefing, CodeItem, Content, Known, Neighbour, Relation, Test};
use self::compose::Before;
use crate::local::briefs::Given;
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
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[command(after_help = "Examples:
  tenet brief \"make Mailer.send survive a timeout\"
  tenet brief \"add a refund\" --at src/billing --budget 1000
  tenet brief - --explain < issue.txt
  tenet brief \"and where is it retried\" --after 3f9a01bc

A task of `-` is read from standard input. No set-up is needed.")]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// The task or question, in plain words, with any names that you know
    #[arg(allow_hyphen_values = true)]
    pub task: String,
    /// Keep to these paths, globs or `FILE::Outer.inner`
    ///
    /// Or to `language:NAME`
    #[arg(long, value_name = "SCOPE")]
    #[serde(default)]
    pub at: Vec<String>,
    /// In tokens [default: 2400]
    ///
    /// The most text to give. A token is four bytes
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
    /// An earlier brief's id. Only what it lacked is given
    #[arg(long, value_name = "BRIEF")]
    pub after: Option<String>,
    /// Say why each item is there
    #[arg(long)]
    #[serde(default)]
    #[schemars(description = "")]
    pub explain: bool,
    /// Use only what every clone has
    ///
    /// No notes, personal entries, feedback, calibration, embeddings or presence
    #[arg(long)]
    #[serde(default)]
    pub shared: bool,
    /// A task's, in place of `at`. They need not exist.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) scopes: Vec<Scope>,
}

impl Operation for Brief {
    type Answer = Briefing;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Briefing, Error> {
        let (task, room) = (text::TASK.read(context, &self.task)?, self.room(context)?);
        let earlier = self.after.as_deref().map(|id| Given::named(context, id)).transpose()?;
        let (briefing, given) =
            self.compose(context, &task, room, earlier.as_ref().map(Before::Brief))?;
        briefing.note_as_given(context, Some(&given));
        Ok(briefing)
    }
}

impl Brief {
    /// The one that is recorded for a worker.
    pub(crate) fn of_work(
        context: &Context,
        text: &str,
        scopes: Vec<Scope>,
        data: DataClass,
    ) -> Result<(Briefing, Given), Error> {
        let brief = Self { shared: true, scopes, ..Self::default() };
        let (briefing, given) = brief.compose(context, text, brief.room(context)?, None)?;
        // What is kept for feedback has the task's words.
        briefing.note_as_given(context, Some(&given).filter(|_| !data.is_protected()));
        Ok((briefing, given))
    }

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
        Ok(context.settings.room.map_or(room_of(tokens), |most| room_of(tokens).min(most)))
    }
}

fn room_of(tokens: usize) -> Size {
    // A small budget is spent on bytes long before it is on lines.
    Size { bytes: tokens * BYTES_PER_TOKEN, lines: (tokens / TOKENS_PER_LINE).max(100) }
}
