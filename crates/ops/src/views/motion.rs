use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_state::{KeyUse, Known, Motion, Position, Review, ReviewStatus, State};

use super::AuthorView;
use crate::output::listed;
use crate::record::Texts;
use crate::{Error, Page, Render, Style};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MotionView {
    pub summary: String,
    /// The purpose, charter or entry that it is about.
    pub text: Option<String>,
    /// What a reviewer should check outside Tenet, while the review is pending.
    pub cautions: Vec<String>,
}

impl MotionView {
    /// Without the ground of a batch, which changes nothing.
    pub(crate) fn all(
        view: &View,
        review: Option<&Review>,
        motions: &[Motion],
    ) -> Result<Vec<Self>, Error> {
        let (state, review) =
            (view.state(), review.filter(|it| it.status == ReviewStatus::Pending));
        let words = |motion: &Motion| match motion {
            Motion::Retire { entry } => state.entry(*entry).map(|entry| entry.proposal.text),
            _ => motion.receipt(),
        };
        let texts = Texts::read(view, motions.iter().filter_map(words))?;
        let shown = motions.iter().filter(|motion| !matches!(motion, Motion::Ground { .. }));
        Ok(Vec::from_iter(shown.map(|motion| Self {
            summary: Self::summary(state, motion),
            text: words(motion).map(|digest| texts.get_or_say_so(digest)),
            cautions: review.map(|review| cautions(state, review, motion)).unwrap_or_default(),
        })))
    }

    pub(crate) fn summaries(state: &State, motions: &[Motion]) -> Vec<String> {
        let shown = motions.iter().filter(|motion| !matches!(motion, Motion::Ground { .. }));
        shown.map(|motion| Self::summary(state, motion)).collect()
    }

    /// For one line.
    pub(crate) fn in_brief(summaries: &[String]) -> String {
        match summaries {
            [first, rest @ ..] if rest.len() > 2 => format!("{first}, and {} more", rest.len()),
            few => few.join(", and "),
        }
    }

    fn summary(state: &State, motion: &Motion) -> String {
        let name = |person: &_| AuthorView::of_person(state, *person);
        match motion {
            Motion::Seat { position, email } => format!("seat {email} on `{position}`"),
            Motion::Vacate { position, person } => {
                format!("take {} off `{position}`", name(person))
            }
            Motion::Succeed { person, successor } => format!(
                "retire {}, and give {successor} their jobs and the seats below the board that they alone hold",
                name(person)
            ),
            Motion::AddEmail { person, email } => format!("let {email} act as {}", name(person)),
            Motion::RemoveEmail { email } => format!("detach {email} from its person"),
            Motion::Enrol { person, key, used_by } => {
                format!("enrol {used_by} key {key} for {}", name(person))
            }
            Motion::Revoke { key } => match state.org().keys().get(key) {
                Some(it) => format!("revoke {} key {key} of {}", it.used_by, name(&it.person)),
                None => format!("revoke key {key}"),
            },
            Motion::Link { account, email } => {
                format!("let whoever signs in as {account} act as {email}")
            }
            Motion::Unlink { account } => format!("detach {account} from its person"),
            Motion::RequireSignatures { .. } => "require a signature on every event".to_owned(),
            Motion::AllowUnsigned {} => "stop requiring signatures".to_owned(),
            Motion::Ground { .. } => "start from the chart as it was".to_owned(),
            Motion::Reform(reform) => super::reform::in_words(reform),
            Motion::Adopt(it) => {
                format!("ratify a {} for {}", it.kind, super::in_words(&it.scope.to_string()))
            }
            Motion::Retire { entry } => format!("retire entry {}", entry.short()),
            Motion::Member { email, owner } => format!("make {email} a member of {owner}"),
            Motion::Attach { application, scopes } if scopes.is_empty() => {
                format!("attach application `{application}`, whose concerns count nowhere")
            }
            Motion::Attach { application, scopes } => {
                format!("attach application `{application}`, with concerns from {}", listed(scopes))
            }
            Motion::Detach { application } => format!("detach application `{application}`"),
            Motion::Connect { name, connection } => format!(
                "connect to record {} at {} as `{name}`, for {} data",
                connection.record.short(),
                connection.url,
                listed(&connection.classes)
            ),
        }
    }
}

fn cautions(state: &State, review: &Review, motion: &Motion) -> Vec<String> {
    let org = state.org();
    match motion {
        Motion::Link { email, .. } => {
            vec![format!(
                "Anyone can ask this in another's name. Have {email} confirm the account."
            )]
        }
        Motion::Connect { connection, .. } => vec![format!(
            "Have the other team confirm that their record is {}. Whoever can push to this record's remote can write in their name.",
            connection.record
        )],
        Motion::Enrol { used_by: KeyUse::Server, .. } => {
            vec![
                "Whoever holds this key can give verdicts for everyone with a linked account."
                    .into(),
            ]
        }
        Motion::Enrol { person, .. }
            if review.known != Known::Signed || review.author.person != *person =>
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
                let accounts = org.accounts().iter().filter(|(_, it)| **it == person.id);
                let accounts =
                    String::from_iter(accounts.map(|(it, _)| format!(", and account {it}")));
                format!("{} holds the board, with {keys}{accounts}.", person.email)
            });
            let servers =
                org.keys().iter().filter(|(_, it)| it.used_by == KeyUse::Server && !it.is_revoked);
            keys.chain(servers.map(|(key, _)| format!("Server key {key} signs for every account.")))
                .collect()
        }
        _ => Vec::new(),
    }
}

impl Render for MotionView {
    fn render(&self, page: &mut Page) {
        page.line(format!("  - {}", self.summary));
        self.text.iter().for_each(|text| page.quote(text));
        self.cautions.iter().for_each(|it| page.styled(Style::Aside, format!("    {it}")));
    }
}
