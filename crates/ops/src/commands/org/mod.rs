mod accounts;
mod apply;
mod asking;
mod batch;
mod codeowners;
pub mod packs;
mod plan;
mod processes;
mod show;
mod suggest;
mod survey;

use tenet_record::{Email, PersonId};
use tenet_state::{Motion, Position, State};

pub use self::accounts::{Link, Naming, Unlink};
pub use self::apply::{Apply, Grant, Open, Planned, Planning, Revoke};
pub use self::asking::{Asked, Asking};
pub use self::processes::{Landscape, Processes};
pub use self::show::{People, PersonView, Show};
pub use self::suggest::{Suggest, Suggested};
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation};

/// Propose to seat a person on a position
///
/// Any one holder can sign for a position. The person need not have used Tenet yet.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org seat board bob@example.com")]
pub struct Seat {
    /// The position, such as `board`
    pub position: String,
    /// The person's email, as their git has it
    pub email: String,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to take a person off a position
///
/// Their earlier verdicts stand. The last holder of the board cannot leave it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org vacate board bob@example.com")]
pub struct Vacate {
    /// The position, such as `board`
    pub position: String,
    /// Any email of the person
    pub email: String,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to retire a person, and give their work to a successor
///
/// The successor gets their jobs, and each seat below the board that would be left vacant. The
/// person can write no more, until they are seated again.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet org retire bob@example.com --successor carol@example.com"
)]
pub struct Retire {
    /// Any email of the person
    pub email: String,
    /// Who takes over
    #[arg(long, value_name = "EMAIL")]
    pub successor: String,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to attach another email to a person
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org add-email bob@example.com bob@new.example")]
pub struct AddEmail {
    /// An email that the person has
    pub person: String,
    /// The one to add
    pub email: String,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to detach an email, other than a person's first
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org remove-email bob@old.example")]
pub struct RemoveEmail {
    /// The one to detach
    pub email: String,
    #[command(flatten)]
    pub asking: Asking,
}

impl Operation for Seat {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let seat =
            Motion::Seat { position: Position::named(&self.position), email: email(&self.email)? };
        self.asking.ask(context, &[], |_| Ok(vec![seat.clone()]))
    }
}

impl Operation for Vacate {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        self.asking.ask(context, &[], |transaction| {
            let person = person(transaction.state()?, &self.email)?;
            Ok(vec![Motion::Vacate { position: Position::named(&self.position), person }])
        })
    }
}

impl Operation for Retire {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        self.asking.ask(context, &[], |transaction| {
            let person = person(transaction.state()?, &self.email)?;
            Ok(vec![Motion::Succeed { person, successor: email(&self.successor)? }])
        })
    }
}

impl Operation for AddEmail {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        self.asking.ask(context, &[], |transaction| {
            let person = person(transaction.state()?, &self.person)?;
            Ok(vec![Motion::AddEmail { person, email: email(&self.email)? }])
        })
    }
}

impl Operation for RemoveEmail {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        self.asking
            .ask(context, &[], |_| Ok(vec![Motion::RemoveEmail { email: email(&self.email)? }]))
    }
}

pub(crate) fn email(typed: &str) -> Result<Email, Error> {
    let bad = |why: String| {
        let message = format!("`{}` is not an email: {why}", headline(typed, 70));
        Error::new(Code::Usage, message, "Give the address alone, as `git config user.email` does.")
    };
    // Git strips these from an address, so one that has them could never act.
    if typed.contains(['<', '>']) || !typed.contains('@') {
        return Err(bad("it must have `@`, and no `<` or `>`".to_owned()));
    }
    typed.parse().map_err(|why: tenet_record::InvalidName| bad(why.to_string()))
}

fn person(state: &State, typed: &str) -> Result<PersonId, Error> {
    let id = typed.parse().ok().and_then(|email| state.org().person_id(&email));
    id.filter(|id| state.org().person(*id).is_some()).ok_or_else(|| {
        let message = format!("nobody in the record has the email `{}`", headline(typed, 70));
        Error::new(Code::UnknownId, message, "`tenet org` shows the people.")
    })
}
