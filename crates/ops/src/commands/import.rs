use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Line};
use tenet_replica::Transaction;
use tenet_state::{Act, Outcome, Step};

use super::export::{Body, Heading};
use super::receipt::read_file;
use crate::output::counted;
use crate::views::EventView;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style, Writing, record};

const MAX_FILE_BYTES: usize = 64 << 20;

/// Add the proposals that someone wrote with `tenet export proposals`
///
/// They keep their authors and signatures, and wait for review like any others. A file with a
/// verdict or a forged event in it is refused whole. Importing it again adds nothing.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet import carol.jsonl")]
pub struct Import {
    /// A file of at most 64 MiB, or `-` for standard input
    pub path: PathBuf,
    /// Write a text even if it seems to hold a credential
    #[arg(long)]
    pub allow_secret: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Imported {
    /// With those that the record's order refuses.
    pub events: Vec<EventView>,
    /// How many the record had already.
    pub known: usize,
}

/// The lines of the file, by their numbers.
#[derive(Default)]
struct Parcel {
    events: Vec<(usize, Line)>,
    bodies: Vec<(usize, Vec<u8>)>,
}

#[derive(Deserialize)]
struct ReceiptLine {
    receipt: Option<Digest>,
    #[serde(flatten)]
    body: Body,
}

impl Operation for Import {
    type Answer = Imported;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Imported, Error> {
        let bytes = read_file(context, &self.path, MAX_FILE_BYTES)?;
        let (heading, parcel) = self.parse(&encoding_rs::UTF_8.decode(&bytes).0)?;
        let writing = Writing { request: None, allow_secret: self.allow_secret };
        let steps = writing.transact(context, |transaction| {
            if transaction.state()?.record() != Some(heading.record) {
                let message = format!("these are proposals for record {}", heading.record.short());
                let hint =
                    "Their author can run `tenet sync --pull --join`, and export them again.";
                return Err(Error::new(Code::OtherRecord, message, hint));
            }
            let mut filed = Vec::new();
            for (number, body) in &parcel.bodies {
                filed.push(writing.file(
                    transaction,
                    &format!("the receipt at line {number}"),
                    body,
                )?);
            }
            let mut steps = Vec::new();
            for (number, line) in &parcel.events {
                steps.extend(self.admit(transaction, *number, line, &filed)?);
            }
            Ok(steps)
        })?;
        let events = record::read(context, |view| EventView::all(view, &steps))?;
        Ok(Imported { events, known: parcel.events.len() - steps.len() })
    }
}

impl Import {
    fn parse(&self, text: &str) -> Result<(Heading, Parcel), Error> {
        let lines = (1..).zip(text.split('\n').map(str::trim));
        let mut lines = lines.filter(|(_, line)| !line.is_empty());
        let (number, first) = lines.next().unwrap_or((1, ""));
        let heading: Heading = serde_json::from_str(first)
            .map_err(|_| self.bad(number, "it does not begin as a file of proposals does"))?;
        if heading.proposals > 1 {
            let message = format!("{} is from a newer release of Tenet", self.path.display());
            return Err(Error::new(Code::Upgrade, message, "Upgrade Tenet."));
        }
        let mut parcel = Parcel::default();
        for (number, line) in lines {
            let read =
                serde_json::from_str(line).map_err(|_| self.bad(number, "it is not whole JSON"))?;
            let ReceiptLine { receipt: Some(digest), body } = read else {
                parcel.events.extend(Line::split(line.as_bytes()).map(|line| (number, line)));
                continue;
            };
            match body.into_bytes() {
                Some(body) if Digest::of(&body) != digest => {
                    return Err(self.bad(number, "the receipt does not match its digest"));
                }
                body => parcel.bodies.extend(body.map(|body| (number, body))),
            }
        }
        Ok((heading, parcel))
    }

    /// Absent if the record has the line's event.
    fn admit(
        &self,
        transaction: &mut Transaction,
        number: usize,
        line: &Line,
        filed: &[Digest],
    ) -> Result<Option<Step>, Error> {
        let event = line.decode().map_err(|why| self.bad(number, &why.to_string()))?;
        let receipts = match Act::decode(&event.kind, event.body.get()) {
            Ok(Some(act)) if !act.is_decision() => event.entity.map(|it| act.receipts(it)),
            _ => return Err(self.bad(number, "only proposals can travel in a file")),
        };
        if transaction.state()?.steps_of(line.id()).any(|step| step.flaw.is_none()) {
            return Ok(None);
        }
        transaction.admit(line)?;
        let step = transaction.state()?.steps_of(line.id()).last();
        match &step {
            Some(Step { flaw: Some(flaw), .. }) => {
                let hint = "Nothing was imported. Run `tenet sync`, and try again.";
                Err(Error { code: Code::Refused, hint: hint.into(), ..self.bad(number, flaw) })
            }
            Some(Step { outcome: Outcome::Accepted(_), .. })
                if receipts.iter().flatten().any(|digest| !filed.contains(digest)) =>
            {
                Err(self.bad(number, "the file lacks a receipt of this event"))
            }
            _ => Ok(step),
        }
    }

    fn bad(&self, number: usize, why: &str) -> Error {
        let hint = "Nothing was imported. Ask for the file that `tenet export proposals` writes, unedited.";
        Error::new(Code::BadFile, format!("{}:{number}: {why}", self.path.display()), hint)
    }
}

impl Render for Imported {
    fn render(&self, page: &mut Page) {
        let (events, known) = (counted(self.events.len(), "event"), self.known);
        page.line(format!("Imported {events}. The record had {known} already."));
        self.events.iter().for_each(|event| page.line(format!("  {}", event.headline())));
        if !self.events.is_empty() {
            page.styled(Style::Aside, "`tenet review` decides them, and `tenet sync` shares them.");
        }
    }
}
