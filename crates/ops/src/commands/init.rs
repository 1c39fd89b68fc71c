use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, Email, RECORD_REF, RecordId};
use tenet_replica::ReplicaError;
use tenet_state::Position;

use super::sync::{self, Sync};
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style, Writing};

/// Start this repository's record, and take its board
///
/// The record lives in git's refs, so no file of yours changes. If the remote has a record
/// already, this fetches it. Running this again changes nothing.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet init")]
pub struct Init {
    /// An id for this request, which makes a retry harmless
    #[arg(long, value_name = "ID")]
    pub request: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Started {
    pub id: RecordId,
    #[serde(rename = "ref")]
    pub ref_name: String,
    /// False when the record was there already.
    pub written: bool,
    /// Whether it came from the remote just now.
    pub fetched: bool,
    pub board: Vec<Email>,
}

impl Operation for Init {
    type Answer = Started;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Started, Error> {
        let is_new = !context.replica()?.view()?.exists();
        let fetched = is_new && fetch_the_teams(context)?;
        let writing = Writing { request: self.request, ..Writing::default() };
        writing.transact(context, |transaction| {
            if !transaction.view.exists() {
                transaction.create(Digest::random()?)?;
            }
            let state = transaction.state()?;
            Ok(Started {
                id: state.record().ok_or(ReplicaError::NoRecord)?,
                ref_name: RECORD_REF.to_owned(),
                written: transaction.wrote(),
                fetched,
                board: state.org().holders(&Position::board()),
            })
        })
    }
}

/// False if there is none to fetch, as far as can be told.
fn fetch_the_teams(context: &Context) -> Result<bool, Error> {
    match (sync::remote_has_record(context)?, context.replica()?.pinned) {
        (Some(true), _) => Sync { pull: true, ..Sync::default() }.run(context).map(|_| true),
        (_, Some(pinned)) => Err(Error::new(
            Code::OtherRecord,
            format!("tenet.toml pins record {}, and a new one cannot be that", pinned.short()),
            "Get it with `tenet sync`. To start afresh, take `id` out of the [record] table.",
        )),
        (Some(false), None) => Ok(false),
        (None, None) => {
            context.host.warn(
                "the remote did not say whether it has a record. If it has, \
                 `tenet sync --join` will make the two one.",
            );
            Ok(false)
        }
    }
}

impl Render for Started {
    fn render(&self, page: &mut Page) {
        let (id, place) = (self.id.short(), &self.ref_name);
        let board: Vec<_> = self.board.iter().map(Email::to_string).collect();
        let board = format!("The board is {}.", board.join(", "));
        if self.written {
            page.line(format!("Started record {id} at {place}. {board}"));
            page.styled(
                Style::Aside,
                "Propose the first entry: tenet remember \"TEXT\" --at SCOPE",
            );
        } else if self.fetched {
            page.line(format!("The remote has record {id} already, so that was fetched. {board}"));
        } else {
            page.line(format!("Record {id} is at {place} already. {board}"));
        }
    }
}
