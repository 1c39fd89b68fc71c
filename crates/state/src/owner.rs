//! The organizations that share one record. An owner counts once it has a member.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::PersonId;

use crate::{Label, Org, Position, Refusal, State, Task};

/// With no name it is the team that keeps the record, to which everyone else belongs.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Owner(pub Option<Label>);

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(name) => write!(f, "`{name}`"),
            None => f.write_str("the record's own team"),
        }
    }
}

impl Org {
    /// Those that have a member.
    pub fn owners(&self) -> BTreeSet<&Label> {
        self.members.values().collect()
    }

    pub fn owner_of(&self, person: PersonId) -> Owner {
        Owner(self.members.get(&person).cloned())
    }

    /// Absent for the board, which is everyone's.
    pub fn owner_at(&self, position: &Position) -> Option<Owner> {
        let name = self.chart.posts.get(position)?.placing.owner.clone();
        Some(Owner(name.filter(|name| self.members.values().any(|it| it == name))))
    }

    pub(crate) fn check_owners(&self) -> Result<(), Refusal> {
        for (position, holders) in self.holders.iter().filter(|_| !self.members.is_empty()) {
            let Some(owner) = self.owner_at(position) else { continue };
            let stranger = holders.iter().find(|it| self.owner_of(**it) != owner);
            if let Some(person) = stranger.and_then(|it| self.person(*it)) {
                return Err(Refusal::Misplaced(format!(
                    "`{position}` belongs to {owner}, and {} would hold it as a member of {}",
                    person.email,
                    self.owner_of(person.id)
                )));
            }
        }
        Ok(())
    }
}

impl State {
    /// Whose members may work on it.
    pub fn owner_of(&self, task: &Task) -> Owner {
        let org = self.org();
        if org.members.is_empty() {
            return Owner::default();
        }
        let assignee = task.job.as_ref().and_then(|job| org.person_id(&job.assignee));
        let of_position = || org.owner_at(&self.position_of(task)?);
        assignee.map(|it| org.owner_of(it)).or_else(of_position).unwrap_or_else(|| self.asker(task))
    }

    /// The owner that has yet to accept it, if another asked for it.
    pub fn offered_to(&self, task: &Task) -> Option<Owner> {
        let is_open = task.end.is_none() && !task.is_out() && !self.org().members.is_empty();
        let owner = is_open.then(|| self.owner_of(task))?;
        (owner != self.asker(task) && task.accepted_by.as_ref() != Some(&owner)).then_some(owner)
    }

    /// Whoever happened to tick did not ask for the work of a schedule.
    fn asker(&self, task: &Task) -> Owner {
        match self.origin_of(task).and_then(|origin| origin.schedule) {
            Some((_, convener)) => self.org().owner_at(&convener).unwrap_or_default(),
            None => self.org().owner_of(task.author.person),
        }
    }
}
