use std::collections::BTreeMap;

use tenet_state::{Ceiling, Currency, Funds, Motion, Position, Reform};

use crate::commands::org::{Asked, Asking};
use crate::{Access, Code, Context, Error, Operation, expiry, ids, text};

/// Propose a money grant for a position, in place of any that it has
///
/// A payment must also fit the grant of each position above it, short of the board.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet spend grant ops --limit EUR=100/500 --limit USD=50/200 --per week --to hetzner --to github"
)]
pub struct Grant {
    /// The position
    pub position: String,
    /// A currency, the most for one payment, and the most for a window
    #[arg(long, value_name = "CURRENCY=EACH/WINDOW", required = true)]
    pub limit: Vec<String>,
    /// `day` or `week`, in UTC. A week starts on Monday
    #[arg(long, value_name = "WINDOW", default_value = "week")]
    pub per: String,
    /// Who may be paid
    #[arg(long, value_name = "COUNTERPARTY", required = true)]
    pub to: Vec<String>,
    /// The last day that it holds, as 2027-03-31
    #[arg(long, value_name = "DATE")]
    pub expires: Option<String>,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to end the money grant of a position. What is reserved can still be settled
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet spend revoke ops")]
pub struct Revoke {
    /// The position
    pub position: String,
    #[command(flatten)]
    pub asking: Asking,
}

fn ceiling(typed: &str) -> Option<(Currency, Ceiling)> {
    let (currency, amounts) = typed.split_once('=')?;
    let (each, window) = amounts.split_once('/').unwrap_or((amounts, amounts));
    Some((
        currency.parse().ok()?,
        Ceiling { each: each.parse().ok()?, window: window.parse().ok()? },
    ))
}

fn ask(
    context: &Context,
    asking: &Asking,
    position: &str,
    funds: Option<Funds>,
) -> Result<Asked, Error> {
    let reform = Reform::Fund { position: Position::named(position), funds };
    asking.ask(context, &[], |_| Ok(vec![Motion::Reform(reform.clone())]))
}

impl Operation for Grant {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let mut ceilings = BTreeMap::new();
        for typed in &self.limit {
            if ceiling(typed).is_none_or(|(currency, it)| ceilings.insert(currency, it).is_some()) {
                let message = format!(
                    "`{}` is not a limit of a currency of its own",
                    text::headline(typed, 70)
                );
                return Err(Error::new(
                    Code::Usage,
                    message,
                    "EUR=100/500 allows 100 at once, and 500 in a window.",
                ));
            }
        }
        let funds = Funds {
            ceilings,
            window: text::word(&self.per, "window")?,
            counterparties: self.to.iter().map(|it| ids::label(it)).collect::<Result<_, _>>()?,
            expires: self.expires.as_deref().map(expiry::read).transpose()?.flatten(),
        };
        ask(context, &self.asking, &self.position, Some(funds))
    }
}

impl Operation for Revoke {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        ask(context, &self.asking, &self.position, None)
    }
}
