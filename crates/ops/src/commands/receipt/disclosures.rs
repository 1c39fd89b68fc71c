use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, Email};
use tenet_state::{Act, DataClass, Disclosure, Withdrawal};

use crate::commands::org::email;
use crate::record::{self, Texts};
use crate::{
    Access, Code, Context, Error, Operation, Page, Render, Style, Writing, ids, projecting,
    sealing, text,
};

/// Let a person read a sealed receipt, or all of a class, for a purpose
///
/// Only the board can. It also lets that person's workers read the sealed texts of their tasks.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet disclosure give bob@example.com --receipt 9d1a --purpose \"Answer ticket 4411\"
  tenet disclosure give bob@example.com --data customer --purpose \"Support rota\"")]
pub struct Disclose {
    /// The reader's email
    pub reader: String,
    /// The one receipt
    #[arg(long, value_name = "DIGEST", required_unless_present = "data")]
    pub receipt: Option<String>,
    /// Every receipt of this class: `customer` or `confidential`
    #[arg(long, value_name = "CLASS", conflicts_with = "receipt")]
    pub data: Option<String>,
    /// What they may use it for. Everyone in the record reads this
    #[arg(long, value_name = "TEXT")]
    pub purpose: String,
    #[command(flatten)]
    pub writing: Writing,
}

/// End a disclosure
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet disclosure end 41c7")]
pub struct EndDisclosure {
    /// Its id, or a unique start of it
    pub id: String,
    #[command(flatten)]
    pub writing: Writing,
}

/// List the disclosures that are in force. `tenet log DIGEST` shows who has read a receipt
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet disclosure list")]
pub struct ListDisclosures {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Disclosures {
    /// Those that are in force.
    pub disclosures: Vec<DisclosureView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DisclosureView {
    pub id: Digest,
    pub reader: Email,
    pub data: DataClass,
    /// Null if it is of the whole class.
    pub receipt: Option<Digest>,
    pub purpose: String,
}

impl Operation for Disclose {
    type Answer = Disclosures;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Disclosures, Error> {
        let (reader, purpose) = (email(&self.reader)?, text::REASON.read(context, &self.purpose)?);
        let (receipt, data) = match &self.receipt {
            None => (None, text::data_class(self.data.as_deref().unwrap_or_default())?),
            Some(typed) => record::read(context, |view| {
                let digest = super::find(view, typed)?;
                let message = format!("receipt {} is not sealed", digest.short());
                let plain = || Error::new(Code::Refused, message, "It needs no disclosure.");
                Ok((Some(digest), sealing::class(view, digest)?.ok_or_else(plain)?))
            })?,
        };
        self.writing.contest(context, |transaction| {
            let purpose = self.writing.file(transaction, "the purpose", &purpose)?;
            let disclosure = Disclosure { reader: reader.clone(), data, receipt, purpose };
            Ok(transaction.act(disclosure.id(), &Act::Disclosure(disclosure))?)
        })?;
        Disclosures::after_change(context)
    }
}

impl Operation for EndDisclosure {
    type Answer = Disclosures;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Disclosures, Error> {
        self.writing.contest(context, |transaction| {
            if transaction.resume("disclosure.ended", None)?.is_none() {
                let all = transaction.state()?.disclosures();
                let id = ids::complete(&self.id, all.iter().map(Disclosure::id))?;
                let hint = "`tenet disclosure list` shows those in force.";
                let id = id.ok_or_else(|| ids::unknown("disclosure", &self.id, hint))?;
                transaction.act(id, &Act::Withdrawal(Withdrawal {}))?;
            }
            Ok(())
        })?;
        Disclosures::after_change(context)
    }
}

impl Operation for ListDisclosures {
    type Answer = Disclosures;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Disclosures, Error> {
        record::read(context, |view| {
            let all = view.state().disclosures();
            let texts = Texts::read(view, all.iter().map(|it| it.purpose))?;
            let one = |it: Disclosure| DisclosureView {
                id: it.id(),
                purpose: texts.get_or_say_so(it.purpose),
                reader: it.reader,
                data: it.data,
                receipt: it.receipt,
            };
            Ok(Disclosures { disclosures: all.into_iter().map(one).collect() })
        })
    }
}

impl Disclosures {
    fn after_change(context: &Context) -> Result<Self, Error> {
        if !context.database().and_then(|it| projecting::follow(context, &it)).unwrap_or(false) {
            context.host.warn("the database goes by this once a server has projected it");
        }
        ListDisclosures {}.run(context)
    }
}

impl Render for Disclosures {
    fn render(&self, page: &mut Page) {
        for DisclosureView { id, reader, data, receipt, purpose } in &self.disclosures {
            let what =
                receipt.map_or(format!("all {data} data"), |it| format!("receipt {}", it.short()));
            page.styled(Style::Label, format!("{}  {reader} may read {what}, for:", id.short()));
            page.quote(purpose);
        }
        self.disclosures.is_empty().then(|| page.line("No disclosure is in force."));
    }
}
