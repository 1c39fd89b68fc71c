//! What running applications report.

mod collect;
mod list;
mod payload;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::{Transaction, View};
use tenet_state::{Act, Label, Outcome, Reading, ReadingId, ReadingName, Scope, SignalKind};
use tenet_team::MAX_READING_BYTES;

pub use self::collect::Collect;
pub use self::list::List;
use self::payload::{Concern, Payload};
use super::receipt::read_file;
use super::remember::Proposed;
use super::signal::{Raiser, resolve_source};
use crate::pins::Pins;
use crate::record::Texts;
use crate::{Access, Code, Context, Entrance, Error, Fault, Operation, Page, Render, Writing, ids};

/// Record one reading of an application, once for its id
///
/// A reading is a JSON object with an `id`, and acts on nothing. If it has a `concern` with a `source`
/// and a `text`, that counts as `tenet concern raise` would, inside the application's own scopes.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  echo '{\"id\": \"p95-0412\", \"ms\": 840}' | tenet reading record checkout -"
)]
pub struct Record {
    /// An application that is attached
    pub application: String,
    /// A file of at most 64 KiB, or `-` for standard input
    pub path: PathBuf,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Recorded {
    pub application: Label,
    pub id: ReadingId,
    /// False when it had been recorded before.
    pub written: bool,
    /// Whether its concern counts.
    pub counted: bool,
    /// Why it does not, if it has one.
    pub uncounted: Option<String>,
    /// The one that its concern completed.
    pub proposal: Option<Proposed>,
}

impl Operation for Record {
    type Answer = Recorded;
    const ACCESS: Access = Access::Report;

    fn run(self, context: &Context) -> Result<Recorded, Error> {
        let application = ids::label(&self.application)?;
        if let Entrance::Token(token) = &context.settings.entrance
            && ids::label(token.name.as_str()).ok().as_ref() != Some(&application)
        {
            let message = format!("this token is not that of application `{application}`");
            return Err(Error::new(
                Code::NotPermitted,
                message,
                "Give the token the application's name.",
            ));
        }
        let body = read_file(context, &self.path, MAX_READING_BYTES);
        let body =
            body.map_err(|it| if it.code == Code::TooLarge { payload::too_large() } else { it })?;
        record(context, application, &body)
    }
}

impl Record {
    /// For a request whose body is the reading, and whose token names the application.
    pub fn of_token(context: &Context) -> Result<Self, Error> {
        let Entrance::Token(token) = &context.settings.entrance else {
            let hint = "Make one with `tenet token create APPLICATION --scope readings`.";
            return Err(Error::new(
                Code::NotPermitted,
                "a reading needs its application's token",
                hint,
            ));
        };
        Ok(Self { application: token.name.to_string(), path: "-".into() })
    }
}

fn record(context: &Context, application: Label, body: &[u8]) -> Result<Recorded, Error> {
    let (Payload { id, json, concern }, writing) = (Payload::parse(body)?, Writing::default());
    let hint = "Nothing was written. Leave the credential out.".to_owned();
    writing.screen("the reading", json.as_bytes()).map_err(|error| Error { hint, ..error })?;
    let name = ReadingName { application, id };
    let concern = match concern.map(|it| it.and_then(|it| place(context, it))) {
        Some(Err(error)) if error.fault() == Fault::Environment => return Err(error),
        concern => concern,
    };
    writing.contest(context, |transaction| {
        transaction.resume_all();
        let (state, ReadingName { application, id }) = (transaction.state()?, name.clone());
        let (written, counted) = (!state.has_reading(&name), state.has_counted(&name));
        let mut recorded =
            Recorded { application, id, written, counted, uncounted: None, proposal: None };
        if written {
            state.scopes_of(&name.application).map(drop)?
        } else {
            check_same(&transaction.view, &name, &json)?
        }
        match concern
            .as_ref()
            .filter(|_| !recorded.counted)
            .map(|it| count(context, transaction, &name, it))
        {
            Some(Ok(proposal)) => (recorded.counted, recorded.proposal) = (true, proposal),
            Some(Err(error)) if error.fault() == Fault::Environment || transaction.wrote() => {
                return Err(error);
            }
            Some(Err(error)) => recorded.uncounted = Some(error.message),
            None => {}
        }
        if written {
            let payload = transaction.file(json.as_bytes())?;
            transaction
                .act(name.entity(), &Act::Reading(Reading { reading: name.clone(), payload }))?;
        }
        Ok(recorded)
    })
}

/// One that is redacted cannot be told from any other.
fn check_same(view: &View, name: &ReadingName, json: &str) -> Result<(), Error> {
    let steps =
        view.state().places_about(name.entity()).into_iter().filter_map(|it| view.state().step(it));
    let first = Vec::from_iter(steps.filter_map(|step| match step.outcome {
        Outcome::Accepted(Act::Reading(reading)) => Some(reading.payload),
        _ => None,
    }));
    let texts = Texts::read(view, first.iter().copied())?;
    if first.iter().filter_map(|it| texts.get(*it)).all(|first| payload::is_same(&first, json)) {
        return Ok(());
    }
    let message = format!("`{}` has sent another reading as `{}`", name.application, name.id);
    Err(Error::new(Code::RequestUsed, message, "Give each its own id."))
}

type Placed = (Concern, Scope, Pins);

fn place(context: &Context, concern: Concern) -> Result<Placed, Error> {
    // An application's paths start at the root, wherever the command runs.
    let (source, pins) = resolve_source(&context.at(context.checkout().root())?, &concern.source)?;
    Ok((concern, source, pins))
}

fn count(
    context: &Context,
    transaction: &mut Transaction,
    name: &ReadingName,
    placed: &Result<Placed, Error>,
) -> Result<Option<Proposed>, Error> {
    let (Concern { text, severity, .. }, source, pins) = placed.as_ref().map_err(Clone::clone)?;
    let (writing, kind) = (&Writing::default(), SignalKind::Concern);
    let raiser = Raiser {
        writing,
        kind,
        source,
        said: text,
        severity: *severity,
        pins,
        reading: Some(name),
    };
    Ok(raiser.raise(context, transaction)?.proposal)
}

impl Render for Recorded {
    fn render(&self, page: &mut Page) {
        let verb = if self.written { "Recorded" } else { "Already recorded" };
        page.line(format!("{verb} reading `{}` of `{}`.", self.id, self.application));
        self.counted.then(|| page.line("Its concern is counted."));
        self.uncounted
            .iter()
            .for_each(|why| page.line(format!("Its concern is not counted: {why}.")));
        self.proposal.iter().for_each(|proposed| proposed.render(page));
    }
}
