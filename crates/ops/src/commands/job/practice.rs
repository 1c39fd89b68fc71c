use tenet_state::{Acceptance, Position, Provision, State};

use crate::commands::remember::{Proposed, Providing};
use crate::{Access, Code, Context, Error, Operation, Writing, ids, text};

/// Propose the practice that says when the jobs of an obligation are done
///
/// A job keeps the practice that was in force when it was handed out.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet job practice contract \"A contract is done when its signed copy is filed\" --evidence filed"
)]
pub struct Practice {
    /// The obligation. The entry is named `acceptance/` and this
    pub obligation: String,
    /// The practice in words, or `-` to read it from standard input
    pub text: String,
    /// Demand evidence that is at least `asserted`, `filed` or `verified`
    #[arg(long, value_name = "GRADE")]
    pub evidence: Option<String>,
    /// Whose holders may authorize an exception [default: the board]
    #[arg(long, value_name = "POSITION")]
    pub exceptions_by: Vec<String>,
    /// Let the reported decision of an outside party close such a job
    #[arg(long)]
    pub reported: bool,
    #[command(flatten)]
    pub writing: Writing,
}

impl Operation for Practice {
    type Answer = Proposed;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Proposed, Error> {
        let name = State::acceptance_name(&ids::label(&self.obligation)?);
        let name = name.ok_or_else(|| {
            Error::new(Code::Usage, "the obligation's name is too long", "Give at most 53 letters.")
        })?;
        let terms = Acceptance {
            evidence: self
                .evidence
                .as_deref()
                .map(|it| text::word(it, "grade of evidence"))
                .transpose()?,
            exceptions_by: self.exceptions_by.iter().map(|it| Position::named(it)).collect(),
            reported: self.reported,
        };
        let providing = Providing {
            name,
            text: text::ENTRY.read(context, &self.text)?,
            writing: &self.writing,
        };
        providing.propose(context, |_| Ok(Provision::Acceptance(terms.clone())))
    }
}
