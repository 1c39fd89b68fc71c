use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_state::{Act, EntryId, Receipt, Redaction, Refusal};

use super::copies;
use crate::{Access, Context, Error, Operation, Page, Render, Style, Writing, record, text};

#[derive(Debug, clap::Args)]
pub struct Order {
    /// The receipt's digest, or a unique start of it
    pub digest: String,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub why: String,
    #[command(flatten)]
    pub writing: Writing,
}

/// Block the redaction of a receipt. Only a person who holds the board can
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet receipt hold 9d1a --why \"Evidence for the audit\"")]
pub struct Hold {
    #[command(flatten)]
    pub order: Order,
}

/// End the hold on a receipt. Only a person who holds the board can
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet receipt release 9d1a --why \"The audit is closed\"")]
pub struct Release {
    #[command(flatten)]
    pub order: Order,
}

/// Erase a receipt's body here, and in each clone and the remote as they sync
///
/// The body can never be filed again, and an entry with it as its text is retired. The board can
/// redact any receipt that is not held. Others can redact their own, unless it was ratified.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet receipt redact 9d1a --why \"It has a customer's address\""
)]
pub struct Redact {
    #[command(flatten)]
    pub order: Order,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Ordered {
    pub digest: Digest,
    pub held: bool,
    pub redacted: bool,
    /// The entries that its redaction retired.
    pub retired: Vec<EntryId>,
    /// False when it was so already.
    pub written: bool,
}

impl Operation for Hold {
    type Answer = Ordered;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Ordered, Error> {
        self.order.give(context, |receipt, why| {
            receipt
                .is_none_or(|it| it.hold.is_none())
                .then_some(Act::Hold(tenet_state::Hold { why }))
        })
    }
}

impl Operation for Release {
    type Answer = Ordered;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Ordered, Error> {
        self.order.give(context, |receipt, why| {
            Some(Act::Release(tenet_state::Release { hold: receipt?.hold?.event, why }))
        })
    }
}

impl Operation for Redact {
    type Answer = Ordered;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Ordered, Error> {
        let briefs =
            record::read(context, |view| copies::of(view, super::find(view, &self.order.digest)?))?;
        let ordered = self.order.give(context, |receipt, why| {
            receipt
                .is_none_or(|it| it.redaction.is_none())
                .then_some(Act::Redaction(Redaction { why }))
        })?;
        if !briefs.is_empty() {
            copies::redact(context, &briefs, ordered.digest)?;
        }
        record::erase_redacted(context)?;
        record::follow_redactions(context).map(|()| ordered)
    }
}

impl Order {
    /// `act` gives nothing when the receipt is as it should be.
    fn give(
        &self,
        context: &Context,
        act: impl Fn(Option<Receipt>, Digest) -> Option<Act>,
    ) -> Result<Ordered, Error> {
        let why = text::REASON.read(context, &self.why)?;
        self.writing.transact(context, |transaction| {
            transaction.state()?;
            let digest = super::find(&transaction.view, &self.digest)?;
            let why = self.writing.file(transaction, "the reason", &why)?;
            if let Some(act) = act(transaction.state()?.receipt(digest), why) {
                transaction.act(digest, &act)?;
            }
            let receipt =
                transaction.state()?.receipt(digest).ok_or(Refusal::UnknownReceipt(digest))?;
            let (held, redacted) = (receipt.hold.is_some(), receipt.redaction.is_some());
            let retired = if redacted { receipt.entries } else { Vec::new() };
            Ok(Ordered { digest, held, redacted, retired, written: transaction.wrote() })
        })
    }
}

impl Render for Ordered {
    fn render(&self, page: &mut Page) {
        let state = match (self.redacted, self.held) {
            (true, _) => "redacted",
            (_, true) => "under a hold",
            _ => "under no hold",
        };
        let already = if self.written { "" } else { " Nothing was written." };
        page.line(format!("Receipt {} is {state}.{already}", self.digest.short()));
        self.retired
            .iter()
            .for_each(|entry| page.line(format!("Entry {} is retired.", entry.short())));
        if self.redacted {
            for line in [
                "`tenet sync` takes it off the remote, and off each clone that syncs after.",
                "Git deletes the bytes when it next prunes; `git gc --prune=now` does so at once.",
                "A copy cannot be recalled, and its digest confirms a right guess. Change any secret.",
            ] {
                page.styled(Style::Aside, line);
            }
        }
    }
}
