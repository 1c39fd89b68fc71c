use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_state::{Act, Label, Outcome, Reading, ReadingId};

use crate::limit::Limit;
use crate::output::minute;
use crate::record::{self, Texts};
use crate::{Access, Context, Error, Operation, Page, Render, ids, text};

const READINGS: Limit = Limit { noun: "count of readings", default: 50, range: 1..=10_000 };

/// List the readings, newest first
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Example:\n  tenet reading list checkout -n 10")]
pub struct List {
    /// Only this application's
    pub application: Option<String>,
    /// The most to show [default: 50]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Readings {
    pub readings: Vec<ReadingView>,
    /// Of all applications.
    pub total: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReadingView {
    pub application: Label,
    pub id: ReadingId,
    /// When it was recorded.
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// Whether it had a concern that counted.
    pub counted: bool,
    pub receipt: Digest,
    /// Null once it is redacted.
    pub json: Option<String>,
}

impl Operation for List {
    type Answer = Readings;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Readings, Error> {
        let (only, limit) =
            (self.application.as_deref().map(ids::label).transpose()?, READINGS.check(self.limit)?);
        record::read(context, |view| {
            let state = view.state();
            let all = state.readings().into_iter().rev().filter_map(|place| {
                let step = state.step(place)?;
                let Outcome::Accepted(Act::Reading(reading)) = step.outcome else { return None };
                Some((reading, step.envelope?.time))
            });
            let is_wanted =
                |it: &Reading| only.as_ref().is_none_or(|only| *only == it.reading.application);
            let shown = Vec::from_iter(all.filter(|(it, _)| is_wanted(it)).take(limit));
            let texts = Texts::read(view, shown.iter().map(|(it, _)| it.payload))?;
            let readings =
                shown.into_iter().map(|(Reading { reading, payload }, time)| ReadingView {
                    counted: state.has_counted(&reading),
                    application: reading.application,
                    id: reading.id,
                    time,
                    receipt: payload,
                    json: texts.get(payload),
                });
            Ok(Readings { readings: readings.collect(), total: state.tally().readings })
        })
    }
}

impl Render for Readings {
    fn render(&self, page: &mut Page) {
        for ReadingView { application, time, receipt, json, .. } in &self.readings {
            let json =
                json.as_deref().map_or("(redacted)".to_owned(), |it| text::headline(it, 100));
            page.line(format!("{}  {}  {application}  {json}", receipt.short(), minute(*time)));
        }
        self.readings.is_empty().then(|| page.line("There is no reading."));
    }
}
