use tenet_state::{Act, Response, Stance};

use super::{Posted, letter};
use crate::{Access, Context, Error, Operation, Writing, text};

/// Reply to a letter, which picks it up
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet inbox reply 7c2e \"I am on it\"\n  tenet inbox reply 7c2e \"It is back\" --reopen"
)]
pub struct Reply {
    /// The letter's id
    pub id: String,
    /// What to say, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// Make it open again, after it was picked up or closed
    #[arg(long)]
    pub reopen: bool,
    #[command(flatten)]
    pub writing: Writing,
}

/// Close a letter, with a last reply
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet inbox close 7c2e \"Mended in 41d9\"")]
pub struct Close {
    /// The letter's id
    pub id: String,
    /// Why, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

impl Operation for Reply {
    type Answer = Posted;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Posted, Error> {
        let stance = if self.reopen { Stance::Reopens } else { Stance::PicksUp };
        respond(
            context,
            &self.writing,
            &self.id,
            stance,
            Some(text::COMMENT.read(context, &self.text)?),
        )
    }
}

impl Operation for Close {
    type Answer = Posted;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Posted, Error> {
        respond(
            context,
            &self.writing,
            &self.id,
            Stance::Closes,
            text::COMMENT.read_optional(context, self.text.as_deref())?,
        )
    }
}

fn respond(
    context: &Context,
    writing: &Writing,
    typed: &str,
    stance: Stance,
    said: Option<String>,
) -> Result<Posted, Error> {
    writing.transact(context, |transaction| {
        let id = letter(transaction.state()?, typed)?.id;
        let text = writing.file_optional(transaction, "the reply", said.as_deref())?;
        match transaction.act(id.0, &Act::Response(Response { stance, text, became: None })) {
            Err(tenet_replica::ReplicaError::Refused(tenet_state::Refusal::NoChange(why))) => {
                return Err(Error::new(
                    crate::Code::Refused,
                    why,
                    "`tenet inbox show` has its replies.",
                ));
            }
            done => done?,
        };
        Posted::new(transaction, id)
    })
}
