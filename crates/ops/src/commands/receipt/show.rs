use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, EventId};
use tenet_replica::View;
use tenet_state::{EntryId, Order, Receipt, Refusal};

use crate::commands::export::Body;
use crate::output::minute;
use crate::record::{self, Texts};
use crate::views::AuthorView;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style};

/// Show a receipt's body
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet receipt show 9d1a\n  tenet receipt show 9d1a --raw > audit.pdf"
)]
pub struct Show {
    /// Its digest, or a unique start of it
    pub digest: String,
    /// Print its exact bytes and nothing else
    #[arg(long)]
    pub raw: bool,
}

/// List the receipts that were filed, held or redacted
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet receipt list")]
pub struct List {
    /// Include texts, reasons, comments and pinned source
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shown {
    #[serde(flatten)]
    pub receipt: ReceiptView,
    pub bytes: usize,
    #[serde(flatten)]
    content: Body,
    #[serde(skip)]
    pub body: Vec<u8>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    pub receipts: Vec<ReceiptView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReceiptView {
    pub digest: Digest,
    /// The first that named it. Null if none that counts does.
    pub event: Option<EventId>,
    /// Those whose text it is.
    pub entries: Vec<EntryId>,
    pub hold: Option<OrderView>,
    pub redaction: Option<OrderView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OrderView {
    pub author: AuthorView,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub why: String,
}

impl Operation for Show {
    type Answer = Shown;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Shown, Error> {
        record::read(context, |view| {
            let digest = super::find(view, &self.digest)?;
            let receipt =
                ReceiptView::all(view, [(digest, view.state().receipt(digest))])?.remove(0);
            if let Some(OrderView { author, time, .. }) = &receipt.redaction {
                let (digest, error) = (digest.short(), Error::from(Refusal::Redacted(digest)));
                let message = format!("{author} redacted receipt {digest} on {}", minute(*time));
                return Err(Error { message, ..error });
            }
            let body = view.receipts(&[digest])?.remove(&digest).ok_or_else(|| {
                let message = format!("this clone lacks receipt {}", digest.short());
                let hint = "Run `tenet sync` here and in a clone that has it, or file it again.";
                Error::new(Code::MissingReceipt, message, hint)
            })?;
            Ok(Shown { receipt, bytes: body.len(), content: Body::of(&body), body })
        })
    }
}

impl Operation for List {
    type Answer = Listed;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Listed, Error> {
        record::read(context, |view| {
            let mut receipts = view.state().receipts();
            receipts.retain(|it| {
                self.all || it.is_filed || it.hold.is_some() || it.redaction.is_some()
            });
            let receipts = receipts.into_iter().map(|receipt| (receipt.digest, Some(receipt)));
            Ok(Listed { receipts: ReceiptView::all(view, receipts)? })
        })
    }
}

impl ReceiptView {
    fn all(
        view: &View,
        receipts: impl IntoIterator<Item = (Digest, Option<Receipt>)>,
    ) -> Result<Vec<Self>, Error> {
        let receipts = Vec::from_iter(receipts);
        let known = receipts.iter().filter_map(|(_, receipt)| receipt.as_ref());
        let orders = known.flat_map(|it| it.hold.iter().chain(&it.redaction));
        let texts = Texts::read(view, orders.map(|order| order.why))?;
        let order = |order: Order| OrderView {
            author: AuthorView::of_person(view.state(), order.person),
            time: order.time,
            why: texts.get_or_say_so(order.why),
        };
        let views = receipts.into_iter().map(|(digest, receipt)| match receipt {
            None => Self { digest, event: None, entries: Vec::new(), hold: None, redaction: None },
            Some(Receipt { event, entries, hold, redaction, .. }) => {
                let (hold, redaction) = (hold.map(order), redaction.map(order));
                Self { digest, event: Some(event), entries, hold, redaction }
            }
        });
        Ok(views.collect())
    }
}

impl Render for ReceiptView {
    fn render(&self, page: &mut Page) {
        let origin =
            self.event.map(|it| format!("  from event {}", it.short())).unwrap_or_default();
        page.styled(Style::Label, format!("{}{origin}", self.digest));
        self.entries
            .iter()
            .for_each(|it| page.line(format!("  The text of entry {}.", it.short())));
        for (verb, order) in [("Held", &self.hold), ("Redacted", &self.redaction)] {
            if let Some(OrderView { author, time, why }) = order {
                page.line(format!("  {verb} by {author} on {}:", minute(*time)));
                page.quote(why);
            }
        }
    }
}

impl Render for Shown {
    fn render(&self, page: &mut Page) {
        self.receipt.render(page);
        page.gap();
        self.content.render(page, self.bytes);
    }
}

impl Render for Listed {
    fn render(&self, page: &mut Page) {
        self.receipts.iter().for_each(|receipt| receipt.render(page));
        if self.receipts.is_empty() {
            page.line("No receipt was filed. `--all` lists those that came with other events.");
        }
    }
}
