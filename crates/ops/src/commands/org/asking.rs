use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::{ReplicaError, Transaction};
use tenet_state::{Act, Class, Motion, Motions, Refusal, ReviewId, ReviewStatus, State};

use crate::keys::Key;
use crate::views::MotionView;
use crate::{Context, Error, Page, Render, Writing, text};

/// What every command that proposes motions takes.
#[derive(Debug, clap::Args)]
pub struct Asking {
    /// The reason, for the reviewer, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Asked {
    pub review: ReviewId,
    pub review_status: ReviewStatus,
    pub motions: Vec<String>,
    /// False when the same had been asked already.
    pub written: bool,
}

impl Asking {
    pub(crate) fn ask(
        &self,
        context: &Context,
        cosigners: &[&Key],
        motions: impl Fn(&mut Transaction) -> Result<Vec<Motion>, Error>,
    ) -> Result<Asked, Error> {
        let because = text::REASON.read_optional(context, self.because.as_deref())?;
        self.writing.transact_with(context, cosigners, |transaction| {
            let motions = motions(transaction)?;
            let digest = Motions::digest(&motions)?;
            let act = Act::Motions(Motions {
                motions: motions.clone(),
                because: self.writing.file_optional(
                    transaction,
                    "the reason",
                    because.as_deref(),
                )?,
                review: transaction.state()?.terms(Class::Org),
            });
            let approved = transaction.state()?.review_of_motions(digest);
            let approved = approved.filter(|review| review.status == ReviewStatus::Approved);
            let review = match (transaction.act(digest, &act), approved) {
                (Err(ReplicaError::Refused(Refusal::UnderReview(pending))), _) => pending,
                (Err(ReplicaError::Refused(why)), Some(approved))
                    if is_so_already(&why, transaction.state()?) =>
                {
                    approved.id
                }
                (opened, _) => ReviewId(opened?.0),
            };
            let state = transaction.state()?;
            Ok(Asked {
                review,
                review_status: state.review(review).ok_or(Refusal::UnknownReview(review))?.status,
                motions: MotionView::summaries(state, &motions),
                written: transaction.wrote(),
            })
        })
    }
}

fn is_so_already(refusal: &Refusal, state: &State) -> bool {
    match refusal {
        Refusal::KeyUsed(key) => state.org().keys().get(key).is_some_and(|key| !key.is_revoked),
        Refusal::NoChange(_) | Refusal::UnknownKey(_) => true,
        _ => false,
    }
}

impl Render for Asked {
    fn render(&self, page: &mut Page) {
        let (review, motions) = (self.review.short(), self.motions.join(", and "));
        if self.written {
            page.line(format!("Proposed to {motions}. It takes effect once the board approves:"));
            page.line(format!("  tenet review approve {review}"));
        } else {
            let status = self.review_status;
            page.line(format!("Review {review} asked to {motions} already, and is {status}."));
        }
    }
}
