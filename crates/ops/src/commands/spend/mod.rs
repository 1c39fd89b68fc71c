//! Money that positions spend, apart from the budget for models. Tenet records it, and pays nobody.

mod grant;
mod view;

use tenet_replica::Transaction;
use tenet_state::{Act, Compensation, Currency, Earmark, Micros, Position, Settlement, SpendId};

pub use self::grant::{Grant, Revoke};
pub use self::view::{List, Purses, SpendView};
use crate::{Access, Context, Error, Operation, Writing, ids, record, text};

/// Reserve an amount from a position's money grant, before you pay it
///
/// It counts only once the remote has taken it, so two spenders never share one remainder.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet spend reserve 49.90 EUR --as ops --to hetzner --because \"A second runner\""
)]
pub struct Reserve {
    /// How much
    pub amount: Micros,
    /// In which currency
    pub currency: Currency,
    /// The position that pays, which you hold
    #[arg(long = "as", value_name = "POSITION")]
    pub position: String,
    /// Who is paid
    #[arg(long, value_name = "COUNTERPARTY")]
    pub to: String,
    /// What it is for, or `-` to read that from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: String,
    #[command(flatten)]
    pub writing: Writing,
}

/// Say what was really paid, once. With 0 the reservation is given back
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet spend settle 41c7 47.00")]
pub struct Settle {
    /// The payment's id
    pub id: String,
    /// How much
    pub amount: Micros,
    #[command(flatten)]
    pub writing: Writing,
}

/// Say that money came back. The holders of a position above the spender can, and the board
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet spend compensate 41c7 10 --because \"Credit note 1182\"")]
pub struct Compensate {
    /// The payment's id
    pub id: String,
    /// How much
    pub amount: Micros,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: String,
    #[command(flatten)]
    pub writing: Writing,
}

fn write(
    context: &Context,
    writing: &Writing,
    typed: Option<&str>,
    act: impl Fn(&mut Transaction) -> Result<Act, Error>,
) -> Result<SpendView, Error> {
    let id = writing.contest(context, |transaction| {
        let id = match typed {
            None => ids::of_request("spend", transaction)?,
            Some(typed) => ids::look_up(typed, |start| transaction.view.state().spend_ids(start))?
                .ok_or_else(|| ids::unknown("payment", typed, "`tenet spend` shows them."))?,
        };
        let act = act(transaction)?;
        transaction.act(id, &act)?;
        Ok(SpendId(id))
    })?;
    record::read(context, |view| Ok(SpendView::all(view, &[view.state().spend(id)?])?.remove(0)))
}

impl Operation for Reserve {
    type Answer = SpendView;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<SpendView, Error> {
        let (counterparty, why) =
            (ids::label(&self.to)?, text::REASON.read(context, &self.because)?);
        write(context, &self.writing, None, |transaction| {
            Ok(Act::Earmark(Earmark {
                position: Position::named(&self.position),
                amount: self.amount,
                currency: self.currency.clone(),
                counterparty: counterparty.clone(),
                text: self.writing.file(transaction, "the reason", &why)?,
            }))
        })
    }
}

impl Operation for Settle {
    type Answer = SpendView;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<SpendView, Error> {
        write(context, &self.writing, Some(&self.id), |_| {
            Ok(Act::Settlement(Settlement { amount: self.amount }))
        })
    }
}

impl Operation for Compensate {
    type Answer = SpendView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<SpendView, Error> {
        let why = text::REASON.read(context, &self.because)?;
        write(context, &self.writing, Some(&self.id), |transaction| {
            let why = self.writing.file(transaction, "the reason", &why)?;
            Ok(Act::Compensation(Compensation { amount: self.amount, why }))
        })
    }
}
