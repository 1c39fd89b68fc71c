use tenet_state::{Account, Motion};

use super::{Asked, Asking, email};
use crate::forging::Link as ForgeLink;
use crate::{Access, Context, Error, Operation};

/// Propose that whoever signs in as an account acts as a person
///
/// An account is an issuer's subject, and never an email. The page that refuses a sign-in shows
/// both, and can ask this too.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet org link bob@example.com --issuer https://accounts.google.com --subject 1049218
  tenet org link bob@example.com --forge bob")]
pub struct Link {
    /// The person's email, as their git has it
    pub email: String,
    #[command(flatten)]
    pub account: Naming,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to detach an account from its person, which also ends its sessions and tokens
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org unlink --issuer https://github.com --subject 583231")]
pub struct Unlink {
    #[command(flatten)]
    pub account: Naming,
    #[command(flatten)]
    pub asking: Asking,
}

#[derive(Debug, clap::Args)]
pub struct Naming {
    /// The provider's `iss`, exactly
    #[arg(long, value_name = "URL", required_unless_present = "forge", requires = "subject")]
    pub issuer: Option<String>,
    /// The account's `sub`, exactly
    #[arg(long, requires = "issuer")]
    pub subject: Option<String>,
    /// A login on this clone's forge, whose lasting number is looked up
    #[arg(long, value_name = "LOGIN", conflicts_with_all = ["issuer", "subject"])]
    pub forge: Option<String>,
}

impl Naming {
    fn account(self, context: &Context) -> Result<Account, Error> {
        let Some(login) = self.forge else {
            let [issuer, subject] = [self.issuer, self.subject].map(Option::unwrap_or_default);
            return Ok(Account { issuer: issuer.trim().into(), subject: subject.trim().into() });
        };
        let link = ForgeLink::required(context)?;
        Ok(link.account(&link.connect()?.user(login.trim().trim_start_matches('@'))?))
    }
}

impl Operation for Link {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let link =
            Motion::Link { email: email(&self.email)?, account: self.account.account(context)? };
        self.asking.ask(context, &[], |_| Ok(vec![link.clone()]))
    }
}

impl Operation for Unlink {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let unlink = Motion::Unlink { account: self.account.account(context)? };
        self.asking.ask(context, &[], |_| Ok(vec![unlink.clone()]))
    }
}
