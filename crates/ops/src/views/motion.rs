use serde::Serialize;
use tenet_state::{Known, Motion, Position, Review, ReviewStatus, State};

use super::AuthorView;
use crate::{Page, Render, Style};

#[derive(Clone, Debug, Serialize)]
pub struct MotionView {
    pub summary: String,
    /// What a reviewer should check outside Tenet, while the review is pending.
    pub cautions: Vec<String>,
}

impl MotionView {
    pub(super) fn all(state: &State, review: &Review, motions: &[Motion]) -> Vec<Self> {
        let view = |motion| Self {
            summary: Self::summary(state, motion),
            cautions: match review.status {
                ReviewStatus::Pending => cautions(state, review, motion),
                _ => Vec::new(),
            },
        };
        motions.iter().map(view).collect()
    }

    pub(crate) fn summary(state: &State, motion: &Motion) -> String {
        let name = |person: &_| AuthorView::of_person(state, *person);
        match motion {
            Motion::Seat { position, email } => format!("seat {email} on `{position}`"),
            Motion::Vacate { position, person } => {
                format!("take {} off `{position}`", name(person))
            }
            Motion::AddEmail { person, email } => format!("let {email} act as {}", name(person)),
            Motion::RemoveEmail { email } => format!("detach {email} from its person"),
            Motion::Enrol { person, key, used_by } => {
                format!("enrol {used_by} key {key} for {}", name(person))
            }
            Motion::Revoke { key } => match state.org().keys().get(key) {
                Some(it) => format!("revoke {} key {key} of {}", it.used_by, name(&it.person)),
                None => format!("revoke key {key}"),
            },
            Motion::RequireSignatures { .. } => "require a signature on every event".to_owned(),
            Motion::AllowUnsigned {} => "stop requiring signatures".to_owned(),
        }
    }
}

fn cautions(state: &State, review: &Review, motion: &Motion) -> Vec<String> {
    let org = state.org();
    match motion {
        Motion::Enrol { person, .. }
            if review.known == Known::Claimed || review.author.person != *person =>
        {
            vec!["Anyone can ask this in another's name. Have them confirm the fingerprint.".into()]
        }
        Motion::RequireSignatures { board } if *board != org.board_digest() => {
            vec!["The board or its keys have changed since, so this can only be rejected.".into()]
        }
        Motion::RequireSignatures { .. } => {
            let holders = org.people().filter(|person| org.holds(person.id, &Position::board()));
            let keys = holders.map(|person| {
                let key = |key| Some(format!("{} key {key}", org.key_use(person.id, key)?));
                let keys: Vec<_> = org.keys().keys().filter_map(key).collect();
                let keys = if keys.is_empty() { "no key".to_owned() } else { keys.join(", ") };
                format!("{} holds the board, with {keys}.", person.email)
            });
            keys.collect()
        }
        _ => Vec::new(),
    }
}

impl Render for MotionView {
    fn render(&self, page: &mut Page) {
        page.line(format!("  - {}", self.summary));
        self.cautions.iter().for_each(|it| page.styled(Style::Aside, format!("    {it}")));
    }
}
