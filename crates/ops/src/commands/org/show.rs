use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Email, KeyId, PersonId};
use tenet_state::{EntryKind, Org, Person, Position};

use super::plan::of_position;
use crate::output::counted;
use crate::record::Texts;
use crate::views::{ContractView, PositionView, chart};
use crate::{Access, Context, Error, Operation, Page, Render, record};

/// Draw the chart of positions, and show the people in the record
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org show")]
pub struct Show {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct People {
    pub purpose: Option<String>,
    pub charter: Option<String>,
    /// The board first.
    pub positions: Vec<PositionView>,
    /// The ratified mandates, by position.
    pub mandates: BTreeMap<Position, Vec<String>>,
    pub contracts: Vec<ContractView>,
    /// Whether the one seated person may approve changes that they wrote.
    pub allows_own_changes: bool,
    #[serde(skip)]
    drawing: String,
    /// Those with a position first.
    pub people: Vec<PersonView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PersonView {
    pub id: PersonId,
    /// Their first.
    pub email: Email,
    pub other_emails: Vec<Email>,
    pub positions: Vec<Position>,
    /// Those in force.
    pub keys: Vec<KeyId>,
    /// Null unless they have retired.
    pub successor: Option<Email>,
    /// Those that they sign in with, or review with on a forge.
    pub accounts: Vec<tenet_state::Account>,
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
            let (own, mut mandates) = (org.chart(), view.state().ratified());
            mandates.retain(|entry| entry.proposal.kind == EntryKind::Mandate);
            let digests = mandates.iter().map(|it| it.proposal.text);
            let texts = Texts::read(view, digests.chain(own.purpose).chain(own.charter))?;
            let of = |position: &Position| {
                let its = mandates.iter().filter(|it| it.scopes.contains(&of_position(position)));
                (
                    position.clone(),
                    Vec::from_iter(its.map(|it| texts.get_or_say_so(it.proposal.text))),
                )
            };
            Ok(People {
                purpose: own.purpose.map(|text| texts.get_or_say_so(text)),
                charter: own.charter.map(|text| texts.get_or_say_so(text)),
                positions: PositionView::all(org),
                mandates: org.positions().map(of).filter(|(_, its)| !its.is_empty()).collect(),
                contracts: ContractView::all(org),
                allows_own_changes: own.allows_own_changes,
                drawing: chart::drawing(org),
                people,
            })
        })
    }
}

impl PersonView {
    fn new(org: &Org, Person { id, email, successor, .. }: &Person) -> Self {
        Self {
            id: *id,
            successor: successor.clone(),
            accounts: org
                .accounts()
                .iter()
                .filter(|it| it.1 == id)
                .map(|it| it.0.clone())
                .collect(),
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
        self.drawing.lines().for_each(|line| page.line(line));
        let own = [("Purpose", &self.purpose), ("Charter", &self.charter)].into_iter();
        let own = own.filter_map(|(label, text)| Some((label.to_owned(), text.as_ref()?)));
        let mandates = self.mandates.iter().flat_map(|(position, texts)| {
            texts.iter().map(move |text| (format!("Mandate of `{position}`"), text))
        });
        for (label, text) in own.chain(mandates) {
            page.gap();
            page.line(format!("{label}:"));
            page.quote(text);
        }
        page.gap();
        for PersonView { id, email, other_emails, positions, keys, successor, accounts } in
            &self.people
        {
            let facts = (positions.iter().map(|position| format!("holds `{position}`")))
                .chain(successor.iter().map(|it| format!("retired, succeeded by {it}")))
                .chain(other_emails.iter().map(|other| format!("also {other}")))
                .chain(accounts.iter().map(|account| format!("account {account}")))
                .chain((!keys.is_empty()).then(|| counted(keys.len(), "key")));
            let line = format!("{}  {email}  {}", id.short(), Vec::from_iter(facts).join(", "));
            page.line(line.trim_end());
        }
    }
}
