mod copies;
mod disclosures;
mod open;
mod orders;
mod show;

use std::io::Read;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, MAX_RECEIPT_BYTES};
use tenet_replica::View;
use tenet_state::{Act, Filing};

pub use self::disclosures::{Disclose, Disclosures, EndDisclosure, ListDisclosures};
pub use self::open::{Open, Opened};
pub use self::orders::{Hold, Ordered, Redact, Release};
pub use self::show::{List, Listed, OrderView, ReceiptView, Show, Shown};
use crate::output::counted;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Writing, ids};

/// Keep a file's bytes in the record, under their SHA-256
///
/// Its name is not kept. Filing a body again mends a receipt that is missing.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet receipt file audit.txt\n  make test | tenet receipt file -"
)]
pub struct File {
    /// A file of at most 8 MiB, or `-` for standard input
    pub path: PathBuf,
    /// `customer` or `confidential` keeps it out of git: sealed in the ledger's database, or else withheld in this clone
    #[arg(long, value_name = "CLASS", default_value = "internal")]
    pub data: String,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Filed {
    pub digest: Digest,
    pub bytes: usize,
    /// Where its bytes are. If not in git, `digest` is that of a notice which stands for them.
    pub kept: Keeping,
    /// False when it was there already.
    pub written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Keeping {
    Git,
    Sealed,
    Withheld,
}

impl Operation for File {
    type Answer = Filed;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Filed, Error> {
        let body = read_file(context, &self.path, MAX_RECEIPT_BYTES)?;
        let data = crate::text::data_class(&self.data)?;
        self.writing.screen("the file", &body)?;
        self.writing.transact(context, |transaction| {
            let filer = self.writing.about(context, data);
            let (digest, kept) =
                match data.is_protected().then(|| filer.protect(transaction, &body)).transpose()? {
                    Some((digest, true)) => (digest, Keeping::Sealed),
                    Some((digest, false)) => (digest, Keeping::Withheld),
                    None => (transaction.file(&body)?, Keeping::Git),
                };
            let is_filed = transaction.state()?.receipt(digest).is_some_and(|it| it.is_filed);
            if !is_filed || transaction.view.receipts(&[digest])?.is_empty() {
                transaction.act(digest, &Act::Filing(Filing {}))?;
            }
            Ok(Filed { digest, bytes: body.len(), kept, written: transaction.wrote() })
        })
    }
}

impl Render for Filed {
    fn render(&self, page: &mut Page) {
        let verb = if self.written { "Filed" } else { "Already filed" };
        page.line(format!("{verb} {} as receipt {}", counted(self.bytes, "byte"), self.digest));
        match self.kept {
            Keeping::Git => {}
            Keeping::Sealed => page.line("It is sealed. Reading it takes a disclosure: tenet disclosure give"),
            Keeping::Withheld => page.line(
                "It is withheld: only this clone has its bytes. Sealing needs a ledger and its key.",
            ),
        }
    }
}

/// The bytes of a typed path, which for `-` are those of standard input.
pub(crate) fn read_file(
    context: &Context,
    typed: &Path,
    limit_bytes: usize,
) -> Result<Vec<u8>, Error> {
    let input = if typed == Path::new("-") { context.host.input() } else { None };
    let open =
        || std::fs::File::open(context.typed_path(typed)).map(|it| Box::new(it) as Box<dyn Read>);
    let mut bytes = Vec::new();
    let read = input.map_or_else(open, Ok);
    read.and_then(|input| input.take(limit_bytes as u64 + 1).read_to_end(&mut bytes)).map_err(
        |why| {
            let message = format!("cannot read {}: {why}", typed.display());
            Error::new(
                Code::BadFile,
                message,
                "Give the path of a file, or `-` for standard input.",
            )
        },
    )?;
    if bytes.len() > limit_bytes {
        let message =
            format!("{} has over {} MiB, which is the limit", typed.display(), limit_bytes >> 20);
        return Err(Error::new(Code::TooLarge, message, "Split it into smaller files."));
    }
    Ok(bytes)
}

/// A body that only a refused event names is on a shelf, and unknown to the state.
pub(crate) fn find(view: &View, typed: &str) -> Result<Digest, Error> {
    let digest = match ids::look_up(typed, |start| view.state().receipt_digests(start))? {
        None => ids::complete(typed, view.shelved()?)?,
        known => known,
    };
    digest.ok_or_else(|| {
        let hint = match ids::entry(view.state(), typed) {
            Ok(entry) => format!("That is an entry. Its text is {}.", entry.proposal.text.short()),
            Err(_) => {
                "`tenet receipt list --all` shows them. `tenet sync` may bring it.".to_owned()
            }
        };
        ids::unknown("receipt", typed, hint)
    })
}
