//! Who is in a record, what they hold, and how they are known.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email, KeyId, PersonId, RecordId, Signed};

use crate::entry::display_as_word;
use crate::{Account, Chart, Connection, Label, Position, Refusal, Scope};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Org {
    pub(crate) record: Option<RecordId>,
    pub(crate) people: BTreeMap<PersonId, Person>,
    pub(crate) emails: BTreeMap<Email, PersonId>,
    pub(crate) holders: BTreeMap<Position, BTreeSet<PersonId>>,
    pub(crate) keys: BTreeMap<KeyId, Key>,
    pub(crate) accounts: BTreeMap<Account, PersonId>,
    pub(crate) trust: Trust,
    pub(crate) chart: Chart,
    /// The owner of each person who is not of the record's own team.
    pub(crate) members: BTreeMap<PersonId, Label>,
    /// The scopes that each may raise concerns from.
    pub(crate) applications: BTreeMap<Label, Vec<Scope>>,
    pub(crate) connections: BTreeMap<Label, Connection>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub id: PersonId,
    /// Their first.
    pub email: Email,
    pub(crate) was_seated: bool,
    /// Whom they left their work to, if they have retired.
    pub successor: Option<Email>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    pub person: PersonId,
    pub used_by: KeyUse,
    pub is_revoked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum KeyUse {
    /// Signs anything that its person may do.
    Person,
    /// Signs only what an agent may do, so it can be left where agents reach it.
    Agent,
    /// Signs only the replacement of its person's other keys.
    Recovery,
    /// Signs for whoever has a linked account. For its own person it is otherwise an agent's key.
    Server,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    /// A person is whoever an event says.
    #[default]
    Local,
    Signed,
}

display_as_word!(KeyUse, Trust);

impl Org {
    pub fn trust(&self) -> Trust {
        self.trust
    }

    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    pub fn person(&self, id: PersonId) -> Option<&Person> {
        self.people.get(&id)
    }

    pub fn people(&self) -> impl Iterator<Item = &Person> {
        self.people.values()
    }

    /// The id that an email has, or would have on joining.
    pub fn person_id(&self, email: &Email) -> Option<PersonId> {
        self.emails.get(email).copied().or(Some(PersonId::of(self.record?, email)))
    }

    pub fn emails(&self, person: PersonId) -> impl Iterator<Item = &Email> {
        self.emails.iter().filter(move |(_, owner)| **owner == person).map(|(email, _)| email)
    }

    pub fn positions(&self) -> impl Iterator<Item = &Position> {
        self.holders.keys()
    }

    /// Their first emails, in order.
    pub fn holders(&self, position: &Position) -> Vec<Email> {
        let holders = self.holders.get(position).into_iter().flatten();
        let emails = holders.filter_map(|id| Some(self.person(*id)?.email.clone()));
        Vec::from_iter(emails.collect::<BTreeSet<_>>())
    }

    pub fn holds(&self, person: PersonId, position: &Position) -> bool {
        self.holders.get(position).is_some_and(|holders| holders.contains(&person))
    }

    pub fn is_held(&self, position: &Position) -> bool {
        self.holders.get(position).is_some_and(|holders| !holders.is_empty())
    }

    /// How many people hold a position.
    pub fn seated(&self) -> usize {
        self.holders.values().flatten().collect::<BTreeSet<_>>().len()
    }

    /// With those that were revoked.
    pub fn keys(&self) -> &BTreeMap<KeyId, Key> {
        &self.keys
    }

    /// What a key may sign for this person now.
    pub fn key_use(&self, person: PersonId, key: &KeyId) -> Option<KeyUse> {
        let key = self.keys.get(key).filter(|key| key.person == person && !key.is_revoked)?;
        Some(key.used_by)
    }

    pub fn accounts(&self) -> &BTreeMap<Account, PersonId> {
        &self.accounts
    }

    pub fn applications(&self) -> &BTreeMap<Label, Vec<Scope>> {
        &self.applications
    }

    pub fn connections(&self) -> &BTreeMap<Label, Connection> {
        &self.connections
    }

    /// What a server's key may sign for this person now. One owner's does not sign for another's.
    pub fn server_use(&self, person: PersonId, key: &KeyId) -> Option<KeyUse> {
        let key = self.keys.get(key).filter(|it| it.used_by == KeyUse::Server && !it.is_revoked)?;
        match self.accounts.values().any(|linked| *linked == person) {
            _ if self.owner_of(key.person) != self.owner_of(person) => None,
            true => Some(KeyUse::Server),
            false => (key.person == person).then_some(KeyUse::Agent),
        }
    }

    /// Stands for who holds the board, and with which keys.
    pub fn board_digest(&self) -> Digest {
        let mut text = String::from("tenet board");
        for person in self.holders.get(&Position::board()).into_iter().flatten() {
            text += &format!("\n{person}");
            for key in self.keys.keys() {
                text.extend(self.key_use(*person, key).map(|used_by| format!(" {used_by}:{key}")));
            }
        }
        // A server signs for the board too, by their accounts.
        for (id, key) in self.keys.iter().filter(|(_, key)| key.used_by == KeyUse::Server) {
            text.extend((!key.is_revoked).then(|| format!("\nserver:{id}")));
        }
        for (Account { issuer, subject }, person) in &self.accounts {
            let is_board = self.holds(*person, &Position::board());
            text.extend(is_board.then(|| format!("\n{person}\t{issuer}\t{subject}")));
        }
        Digest::of(text)
    }

    /// The most that these signatures let their event do in a person's name.
    pub(crate) fn proof(&self, person: PersonId, signers: &[Signed]) -> Option<KeyUse> {
        let uses = signers.iter().filter_map(|signed| {
            match self.server_use(person, &signed.key).or(self.key_use(person, &signed.key))? {
                KeyUse::Recovery => None,
                _ if signed.is_untouched => Some(KeyUse::Agent),
                used_by => Some(used_by),
            }
        });
        uses.min_by_key(|used_by| (*used_by != KeyUse::Person, *used_by != KeyUse::Server))
    }

    pub fn check_board(&self, person: PersonId) -> Result<(), Refusal> {
        let board = Position::board();
        if self.holds(person, &board) {
            return Ok(());
        }
        Err(Refusal::NotBoard { holders: self.holders(&board) })
    }

    /// One person may join from two clones, and their email may have passed to another since.
    pub(crate) fn join(&mut self, id: PersonId, email: &Email) {
        self.people.entry(id).or_insert(Person {
            id,
            email: email.clone(),
            was_seated: false,
            successor: None,
        });
        self.emails.entry(email.clone()).or_insert(id);
    }

    pub fn has_retired(&self, person: PersonId) -> bool {
        self.person(person).is_some_and(|it| it.successor.is_some())
    }

    /// The first in a line of successors who has not retired. A successor had not when they were
    /// named, so the line has an end, unless an email has changed hands since.
    pub fn heir(&self, email: &Email) -> Email {
        let next = |email: &Email| self.person(self.person_id(email)?)?.successor.clone();
        let line = std::iter::successors(Some(email.clone()), next).take(self.people.len() + 1);
        line.last().unwrap_or_else(|| email.clone())
    }

    pub(crate) fn check_active(&self, email: &Email) -> Result<(), Refusal> {
        let has_retired = self.person_id(email).is_some_and(|it| self.has_retired(it));
        if has_retired { Err(Refusal::Retired(email.to_string())) } else { Ok(()) }
    }

    pub(crate) fn retire(&mut self, person: PersonId, successor: &Email) -> Result<(), Refusal> {
        self.check_active(successor)?;
        let heir = self.person_id(successor).filter(|heir| *heir != person);
        let heir =
            heir.ok_or_else(|| Refusal::Forbidden("nobody is their own successor".to_owned()))?;
        self.join(heir, successor);
        for position in Vec::from_iter(self.holders.keys().cloned()) {
            let holders = self.holders.entry(position.clone()).or_default();
            if holders.remove(&person) && holders.is_empty() && !position.is_board() {
                self.seat(heir, &position);
            }
        }
        self.people.entry(person).and_modify(|it| it.successor = Some(successor.clone()));
        Ok(())
    }

    /// False if they held it already. One who had retired is back.
    pub(crate) fn seat(&mut self, person: PersonId, position: &Position) -> bool {
        self.people
            .entry(person)
            .and_modify(|person| (person.was_seated, person.successor) = (true, None));
        self.holders.entry(position.clone()).or_default().insert(person)
    }

    pub(crate) fn enrol(
        &mut self,
        id: &KeyId,
        person: PersonId,
        used_by: KeyUse,
    ) -> Result<(), Refusal> {
        if self.keys.contains_key(id) {
            return Err(Refusal::KeyUsed(id.clone()));
        }
        self.keys.insert(id.clone(), Key { person, used_by, is_revoked: false });
        Ok(())
    }
}
