use serde::Serialize;
use tenet_record::{Email, RecordId};
use tenet_state::Position;

use crate::record::no_record;
use crate::transaction::transact;
use crate::{Access, Context, Error, Operation, Page, Render, Style};

/// Start this repository's record, and take its board
///
/// The record lives in git's refs, so no file of yours changes. Running this again changes nothing.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet init")]
pub struct Init {
    /// An id for this request, which makes a retry harmless
    #[arg(long, value_name = "ID")]
    pub request: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Started {
    pub id: RecordId,
    #[serde(rename = "ref")]
    pub ref_name: String,
    /// False when the record was there already.
    pub written: bool,
    pub board: Vec<Email>,
}

impl Operation for Init {
    type Answer = Started;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Started, Error> {
        transact(context, self.request.as_deref(), |transaction| {
            if !transaction.record.exists() {
                transaction.create()?;
            }
            let state = transaction.record.state();
            Ok(Started {
                id: state.record().ok_or_else(no_record)?,
                ref_name: transaction.record.log.ref_name().to_owned(),
                written: transaction.wrote(),
                board: state.holders(&Position::board()).map(|p| p.email.clone()).collect(),
            })
        })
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
        } else {
            page.line(format!("Record {id} is at {place} already. {board}"));
        }
    }
}
