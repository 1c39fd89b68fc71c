use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Entry, Proposal};

use super::in_words;
use crate::output::counted;
use crate::{Page, Render, Style};

/// What an entry has, and the proposal that supersedes it lacks.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Dropped(Vec<String>);

impl Dropped {
    pub(crate) fn by(proposal: &Proposal, older: &Entry) -> Self {
        let checks =
            older.proposal.checks.iter().filter(|it| !proposal.checks.contains(it)).count();
        let scopes = proposal.scopes();
        let lost = older.scopes.iter().filter(|old| !scopes.iter().any(|new| new.covers(old)));
        // An amendment has the scopes to which the old ones were followed.
        let lost = lost.filter(|_| scopes.len() < older.scopes.len());
        let others = [
            (checks > 0).then(|| counted(checks, "check")),
            (older.proposal.always && !proposal.always).then(|| "`always`".to_owned()),
            older.expires.filter(|_| proposal.expires.is_none()).map(|_| "the expiry".to_owned()),
        ];
        let lost = lost.map(|scope| format!("the scope {}", in_words(&scope.to_string())));
        Self(others.into_iter().flatten().chain(lost).collect())
    }
}

impl Render for Dropped {
    fn render(&self, page: &mut Page) {
        if !self.0.is_empty() {
            let (dropped, remedy) =
                (self.0.join(", "), "`tenet knowledge amend` keeps all but the text.");
            page.styled(
                Style::Error,
                format!("  It drops from the old version: {dropped}. {remedy}"),
            );
        }
    }
}
