//! A brief is bounded first (`code`, then `knowledge`), then ranked, then cut to its budget
//! (`pack`).

mod answer;
mod code;
mod excerpt;
mod followup;
mod knowledge;
mod pack;
mod related;

use std::ops::RangeInclusive;
use std::panic::resume_unwind;

use schemars::JsonSchema;
use serde::Deserialize;
use tenet_record::Digest;
use tenet_search::{Query, Ranker};

pub use self::answer::{Briefing, CodeItem, Content, Known, Neighbour, Relation, Test};
use self::code::Wish;
use self::pack::Material;
use super::find::search;
use crate::aids::{Aids, or_gap};
use crate::bounds::Bounds;
use crate::local::briefs::Given;
use crate::scopes::place;
use crate::{Access, Code, Context, Error, Operation, Size, Spot, text};

/// Under the 10,000 characters and 256 lines at which agent hosts cut a text.
const DEFAULT_BUDGET_TOKENS: usize = 2_400;
const BUDGET_TOKENS: RangeInclusive<usize> = 100..=100_000;
/// What is kept of a task, to list feedback by.
const TASK_CHARS: usize = 100;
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
  tenet brief - --explain < issue.txt
  tenet brief \"and where is it retried\" --after 3f9a01bc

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
    /// An earlier brief's id. Only what it lacked is given
    #[arg(long, value_name = "BRIEF")]
    pub after: Option<String>,
    /// Say why each item is there
    #[arg(long)]
    #[serde(default)]
    pub explain: bool,
    /// Use only what every clone has: no notes, feedback, calibration or embeddings
    #[arg(long)]
    #[serde(default)]
    pub shared: bool,
}

impl Operation for Brief {
    type Answer = Briefing;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Briefing, Error> {
        let (task, room) = (text::TASK.read(context, &self.task)?, self.room(context)?);
        let earlier = self.after.as_deref().map(|id| Given::named(context, id)).transpose()?;
        let (briefing, given) = std::thread::scope(|threads| {
            // Git reads the record while the index comes up to date and ranks.
            let mut reading = Some(threads.spawn(|| Ok::<_, Error>(context.replica()?.view()?)));
            let mut record = None;
            Aids::with_index(context, &task, self.shared, |index, aids| {
                let query = Query::read(index, &task);
                let handed = &earlier.as_ref().map(|it| it.handed.clone()).unwrap_or_default();
                let wish = Wish { task: &task, query: &query, room, handed, explain: self.explain };
                let bounds = Bounds::new(context, index, &self.at)?;
                let (found, mut gaps) = search(index, aids, &query, &bounds, wish.hits(), false);
                let code = code::choose(index, &found, &wish);
                if let Some(reading) = reading.take() {
                    record = Some(reading.join().unwrap_or_else(|panic| resume_unwind(panic)));
                }
                let record = record.as_mut().expect("it was just read").as_mut();
                let record = record.map_err(|error| error.clone())?;
                let places =
                    bounds.scopes.into_iter().map(place).chain(code.places.iter().cloned());
                let places = Vec::from_iter(places);
                let entries = record
                    .ask(|view| knowledge::covering(context, index, view, &places, &wish, aids))?;
                let notes = match self.shared {
                    true => Ok(Vec::new()),
                    false => knowledge::notes(context, index, &places, &wish, &entries),
                };
                let notes = or_gap(notes, "The file of notes", &mut gaps).unwrap_or_default();
                let (neighbours, tests) = related::of(index, &found, &code.hits);
                let judged = code
                    .hits
                    .iter()
                    .map(|hit| Spot::of(index, hit.place))
                    .map(|it| (it.path, it.symbol));
                let (judged, advice) = (judged.collect(), found.advice);
                let task_digest = Digest::of(&task);
                let mut material =
                    Material { advice, task_digest, code, entries, notes, neighbours, tests, gaps };
                if let Some(earlier) = &earlier {
                    followup::keep_new(&mut material, earlier);
                }
                if !record.exists() && earlier.is_none() {
                    let gap = "This clone has no record, so no team knowledge is included. \
                        If the team has one, `tenet sync` gets it.";
                    material.gaps.push(gap.to_owned());
                }
                let briefing = material.pack(room)?;
                let given = Given {
                    digest: briefing.digest,
                    task: text::headline(&task, TASK_CHARS),
                    ranker: Ranker::current(),
                    confidence: found.is_own_choice.then_some(found.confidence),
                    gist: found.gist,
                    code: judged,
                    handed: followup::handed(&briefing.content, handed.clone()),
                };
                Ok((briefing, given))
            })
        })?;
        if let Err(error) = given.save(context) {
            context.host.warn(&format!("`learn` and `--after` will not know this brief: {error}"));
        }
        Ok(briefing)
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
