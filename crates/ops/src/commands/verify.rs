use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{EventId, RecordId};
use tenet_state::Trust;

use crate::output::counted;
use crate::{Access, Code, Context, Error, Operation, Page, Render};

const PROBLEMS_SHOWN: usize = 20;

/// Check the chain, ids, signatures and receipts, and name the first bad event
///
/// It reads everything from the first event, and trusts no cache. An event that only lost a race is
/// not bad. It exits 1 if one is.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet verify")]
pub struct Verify {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Verified {
    pub id: RecordId,
    pub trust: Trust,
    pub events: usize,
    pub local_events: usize,
    pub signed_events: usize,
    pub refused_events: usize,
    pub receipts: usize,
    pub redacted_receipts: usize,
    /// In the order of the chain.
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Problem {
    pub event: EventId,
    /// Its place in the chain, from 1.
    pub number: usize,
    pub why: String,
}

impl Operation for Verify {
    type Answer = Verified;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Verified, Error> {
        let found = context.whole_replica()?.verify()?;
        let problems = found.problems.into_iter();
        let problems =
            problems.map(|it| Problem { event: it.event, number: it.place + 1, why: it.why });
        let problems: Vec<_> = problems.collect();
        let error = problems.first().map(|Problem { event, number, why }| {
            let id = event.short();
            let hint = format!(
                "`tenet log {id}` shows it, and `tenet sync` may mend a receipt. Once the board has \
                 looked into it: `tenet dismiss {id} --why TEXT`."
            );
            let message = format!("the first bad event is {id}, number {number}: {why}");
            Error::new(Code::BadEvent, message, hint)
        });
        Ok(Verified {
            id: found.record,
            trust: found.trust,
            events: found.events,
            local_events: found.local_events,
            signed_events: found.signed_events,
            refused_events: found.refused_events,
            receipts: found.receipts,
            redacted_receipts: found.redacted_receipts,
            problems,
            error,
        })
    }

    fn finding(answer: &Verified) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Render for Verified {
    fn render(&self, page: &mut Page) {
        let Self { signed_events, refused_events, local_events, redacted_receipts, .. } = self;
        page.line(format!(
            "Checked record {}: {} ({signed_events} signed, {refused_events} refused, \
             {local_events} local) and {} ({redacted_receipts} more redacted).",
            self.id.short(),
            counted(self.events, "event"),
            counted(self.receipts, "receipt"),
        ));
        page.line(format!("Trust is {}.", super::trust::in_words(self.trust)));
        let Some(error) = &self.error else { return page.line("Nothing is wrong.") };
        let line = |it: &Problem| format!("{}  number {}: {}", it.event.short(), it.number, it.why);
        page.section("Problems", &self.problems, PROBLEMS_SHOWN, line);
        page.gap();
        error.render(page);
    }
}
