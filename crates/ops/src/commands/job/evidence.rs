use std::path::PathBuf;

use tenet_record::MAX_RECEIPT_BYTES;
use tenet_replica::Transaction;
use tenet_state::{Act, Exhibit, Filing, Task, TaskId};

use crate::commands::receipt::read_file;
use crate::filing::Filer;
use crate::{Code, Context, Error, Writing, ids, text};

/// What is offered as evidence. The record grades it.
#[derive(Debug, clap::Args)]
pub struct Evidence {
    /// The id of a task or a receipt that shows it. Any other words count only as your own
    #[arg(long, value_name = "ID")]
    pub evidence: Vec<String>,
    /// A document that shows it, which is filed as a receipt
    #[arg(long, value_name = "PATH")]
    pub evidence_file: Vec<PathBuf>,
}

impl Evidence {
    pub(super) fn read(&self, context: &Context) -> Result<Vec<Vec<u8>>, Error> {
        let read = |path: &PathBuf| match read_file(context, path, MAX_RECEIPT_BYTES)? {
            bytes if bytes.is_empty() => Err(Error::new(
                Code::BadFile,
                format!("{} is empty", path.display()),
                "Give the document itself.",
            )),
            bytes => Ok(bytes),
        };
        self.evidence_file.iter().map(read).collect()
    }

    pub(super) fn file(
        &self,
        transaction: &mut Transaction,
        (writing, filer): (&Writing, &Filer),
        job: &Task,
        files: &[Vec<u8>],
    ) -> Result<Vec<Exhibit>, Error> {
        if job.admission.data.is_protected() && !files.is_empty() {
            let hint = "File a copy with nothing protected in it by `tenet receipt file`, and give that receipt.";
            return Err(Error::new(
                Code::Refused,
                "the documents of a protected job do not go into git",
                hint,
            ));
        }
        let mut exhibits = Vec::new();
        for body in files {
            let digest = writing.file(transaction, "the evidence", body)?;
            transaction.act(digest, &Act::Filing(Filing {}))?;
            exhibits.push(Exhibit::Receipt(digest));
        }
        for typed in &self.evidence {
            let state = transaction.state()?;
            let is_id =
                typed.trim().len() >= 4 && typed.trim().bytes().all(|it| it.is_ascii_hexdigit());
            let all = |start: &str| [state.task_ids(start), state.receipt_digests(start)].concat();
            exhibits.push(match is_id.then(|| ids::look_up(typed, all)).transpose()?.flatten() {
                Some(id) if state.task(TaskId(id)).is_ok() => Exhibit::Task(TaskId(id)),
                Some(digest) => Exhibit::Receipt(digest),
                None => Exhibit::Words(filer.file(
                    transaction,
                    "the evidence",
                    &text::REASON.read(filer.context, typed)?,
                )?),
            });
        }
        Ok(exhibits)
    }
}
