use serde::Serialize;
use tenet_record::{Email, KeyId, PersonId};
use tenet_state::{Org, Person, Position};

use crate::output::counted;
use crate::{Access, Context, Error, Operation, Page, Render, record};

/// Show the people in the record, with their emails and positions
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org show")]
pub struct Show {}

#[derive(Debug, Serialize)]
pub struct People {
    /// Those with a position first.
    pub people: Vec<PersonView>,
}

#[derive(Debug, Serialize)]
pub struct PersonView {
    pub id: PersonId,
    /// Their first.
    pub email: Email,
    pub other_emails: Vec<Email>,
    pub positions: Vec<Position>,
    /// Those in force.
    pub keys: Vec<KeyId>,
}

impl Operation for Show {
    type Answer = People;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<People, Error> {
        record::read(context, |view| {
            let org = view.state().org();
            // One with no email left has become part of another person.
            let people = org.people().filter(|person| org.emails(person.id).next().is_some());
            let mut people: Vec<_> = people.map(|person| PersonView::new(org, person)).collect();
            people.sort_by_key(|person| (person.positions.is_empty(), person.email.clone()));
            Ok(People { people })
        })
    }
}

impl PersonView {
    fn new(org: &Org, Person { id, email, .. }: &Person) -> Self {
        Self {
            id: *id,
            email: email.clone(),
            other_emails: org.emails(*id).filter(|other| *other != email).cloned().collect(),
            positions: org.positions().filter(|it| org.holds(*id, it)).cloned().collect(),
            keys: org
                .keys()
                .keys()
                .filter(|key| org.key_use(*id, key).is_some())
                .cloned()
                .collect(),
        }
    }
}

impl Render for People {
    fn render(&self, page: &mut Page) {
        for PersonView { id, email, other_emails, positions, keys } in &self.people {
            let facts = (positions.iter().map(|position| format!("holds `{position}`")))
                .chain(other_emails.iter().map(|other| format!("also {other}")))
                .chain((!keys.is_empty()).then(|| counted(keys.len(), "key")));
            let line = format!("{}  {email}  {}", id.short(), Vec::from_iter(facts).join(", "));
            page.line(line.trim_end());
        }
    }
}
