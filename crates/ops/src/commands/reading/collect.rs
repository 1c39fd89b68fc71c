use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_team::Bus;

use super::Recorded;
use crate::output::counted;
use crate::services::BUS;
use crate::{Access, Code, Context, Error, Fault, Operation, Page, Render, ids};

/// With nothing for this long, the stream counts as empty.
const QUIET: Duration = Duration::from_secs(1);

/// Record the readings that wait on the bus, and make its stream if there is none
///
/// It needs an account with the role `server`. `tenet serve` does this by itself.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet reading collect")]
pub struct Collect {}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Collected {
    pub recorded: usize,
    /// Those that had been recorded before.
    pub repeated: usize,
    /// Those that can never be, and are off the bus.
    pub dropped: usize,
}

impl Operation for Collect {
    type Answer = Collected;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Collected, Error> {
        let none =
            || Error::new(Code::BadSetting, "this clone has no account on a bus", BUS.how_to_set());
        let bus = context.services.bus(context.record_id()?)?.ok_or_else(none)?;
        collect(context, &bus, &|is_quiet| is_quiet)
    }
}

impl Context<'_> {
    /// Records readings as they come, until the host stops, and for at most so many readings or
    /// quiet seconds. False at once if there is no bus, or its account is not a server's.
    pub fn keep_collecting(&self, rounds: usize) -> Result<bool, Error> {
        let Some(bus) = self.services.bus(self.record_id()?)?.filter(|bus| bus.takes_readings())
        else {
            return Ok(false);
        };
        let left = std::cell::Cell::new(rounds);
        let is_over = |_| self.host.stops() > 0 || left.replace(left.get().saturating_sub(1)) == 0;
        collect(self, &bus, &is_over).map(|_| true)
    }
}

/// Each is acknowledged only after it is recorded, so a crash between the two sends it again.
fn collect(
    context: &Context,
    bus: &Bus,
    is_over: &dyn Fn(bool) -> bool,
) -> Result<Collected, Error> {
    let (intake, mut collected) = (bus.intake()?, Collected::default());
    loop {
        let delivery = intake.next(QUIET)?;
        let is_quiet = delivery.is_none();
        if let Some(delivery) = delivery {
            match record(context, delivery.application(), delivery.payload()) {
                Ok(recorded) => {
                    *if recorded.written {
                        &mut collected.recorded
                    } else {
                        &mut collected.repeated
                    } += 1;
                    if recorded.uncounted.is_some() || recorded.proposal.is_some() {
                        context.host.tell(recorded.page().to_string().trim_end());
                    }
                }
                Err(error) if is_the_readings_fault(&error) => {
                    collected.dropped += 1;
                    context.host.warn(&format!(
                        "a reading of `{}` is dropped: {error}",
                        delivery.application()
                    ));
                }
                Err(error) => {
                    delivery.put_back();
                    return Err(error);
                }
            }
            delivery.acknowledge()?;
        }
        if is_over(is_quiet) {
            return Ok(collected);
        }
    }
}

fn record(context: &Context, application: &str, body: &[u8]) -> Result<Recorded, Error> {
    let application = ids::label(application)?;
    let is_attached = || Ok::<_, Error>(context.org()?.applications().contains_key(&application));
    // The board may have approved it a moment ago, in another clone.
    if !is_attached()? && crate::commands::sync::has_remote(context)? {
        crate::record::pull(context)?;
    }
    if !is_attached()? {
        return Err(Error::new(Code::UnknownId, "no such application is attached", ""));
    }
    super::record(context, application, body)
}

/// A refusal of the server's own login or key must not cost a reading.
fn is_the_readings_fault(error: &Error) -> bool {
    error.fault() == Fault::Input
        || matches!(error.code, Code::Secret | Code::RequestUsed | Code::Redacted)
}

impl Render for Collected {
    fn render(&self, page: &mut Page) {
        let Self { recorded, repeated, dropped } = *self;
        page.line(format!(
            "Recorded {}. {repeated} came again, and {dropped} could not be taken.",
            counted(recorded, "reading")
        ));
    }
}
