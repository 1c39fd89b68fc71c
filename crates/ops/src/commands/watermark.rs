use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_git::Ground;
use tenet_record::{Digest, RecordId};

use crate::{Access, Context, Error, Operation, Page, Render};

/// Say where the record stands. What was read holds for as long as the watermark is the same
#[derive(Debug, clap::Args)]
pub struct Ask {}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Watermark {
    /// Null while the repository has none.
    pub record: Option<RecordId>,
    /// Only whether two are equal means anything.
    pub watermark: String,
    pub events: usize,
    /// Those that the remote is not known to have.
    pub local_events: usize,
    pub pending_reviews: usize,
    #[serde(skip)]
    pub has_ledger: bool,
}

impl Operation for Ask {
    type Answer = Watermark;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Watermark, Error> {
        let read = || {
            context.whole_replica()?.view_of_any()?.ask(|view| {
                let (state, shared) = (view.state(), view.shared().events);
                let head = view.fold().head().map(|head| head.to_string()).unwrap_or_default();
                let rows = state.ledger().map(|it| it.rows.hash.to_string());
                let text = format!("{head} {shared}{}", rows.as_deref().unwrap_or_default());
                Ok(Watermark {
                    record: state.record(),
                    watermark: Digest::of(text).to_string()[..24].to_owned(),
                    events: state.events(),
                    local_events: state.events() - shared,
                    pending_reviews: state.tally().pending_reviews,
                    has_ledger: rows.is_some(),
                })
            })
        };
        // A ledger moves with no trace in the clone.
        context
            .checkout()
            .recall(Ground::Record, |it: &Watermark| !it.has_ledger, read)
            .map(Arc::unwrap_or_clone)
    }
}

impl Render for Watermark {
    fn render(&self, page: &mut Page) {
        page.line(&self.watermark);
    }
}
