mod keys;
mod recover;
mod show;

use tenet_state::{Motion, Trust};

pub use self::keys::{Enrol, Revoke, Rotate, Use};
pub use self::recover::{Recover, Recovered};
pub use self::show::{KeyView, Keys, Show};
use super::org::{Asked, Asking};
use crate::{Access, Context, Error, Operation};

/// Propose that every reader refuse events that no enrolled key signed
///
/// The holder of the board who approves it needs a key. Earlier events stand. Those without a key
/// can still read, and ask to enrol one.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trust require-signatures")]
pub struct RequireSignatures {
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to go back to local trust
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trust allow-unsigned")]
pub struct AllowUnsigned {
    #[command(flatten)]
    pub asking: Asking,
}

impl Operation for RequireSignatures {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        self.asking.ask(context, &[], |transaction| {
            Ok(vec![Motion::RequireSignatures { board: transaction.state()?.org().board_digest() }])
        })
    }
}

impl Operation for AllowUnsigned {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        self.asking.ask(context, &[], |_| Ok(vec![Motion::AllowUnsigned {}]))
    }
}

pub(super) fn in_words(trust: Trust) -> &'static str {
    match trust {
        Trust::Local => "local: a person is whoever git's user.email says",
        Trust::Signed => "signed: an event counts only with an enrolled key's signature",
    }
}
