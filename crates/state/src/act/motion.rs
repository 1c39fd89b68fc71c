//! Changes of the chart, seats, emails, keys and trust, which all go through review.

use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email, KeyId, PersonId, RecordError, id_of};

use super::Occasion;
use super::practice::{Adoption, Turnover};
use crate::{
    Account, Class, Connection, EntryId, KeyUse, Label, MAX_SCOPES, Org, Owner, Position, Reform,
    Refusal, ReviewId, ReviewStatus, Scope, State, Subject, Terms, Trust,
};

const MAX_MOTIONS: usize = 256;

/// Opens one review of several motions, which are carried together or not at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Motions {
    pub motions: Vec<Motion>,
    /// The receipt of the proposer's reason.
    pub because: Option<Digest>,
    pub review: Terms,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Motion {
    Seat {
        position: Position,
        email: Email,
    },
    Vacate {
        position: Position,
        person: PersonId,
    },
    /// Retires a person. Their jobs go to the successor, with each seat below the board that
    /// would be left vacant.
    Succeed {
        person: PersonId,
        successor: Email,
    },
    AddEmail {
        person: PersonId,
        email: Email,
    },
    RemoveEmail {
        email: Email,
    },
    Enrol {
        person: PersonId,
        key: KeyId,
        used_by: KeyUse,
    },
    Revoke {
        key: KeyId,
    },
    /// Lets whoever signs in as an account act as a person, through a server.
    Link {
        account: Account,
        email: Email,
    },
    Unlink {
        account: Account,
    },
    /// Until now anyone could enrol a key in another's name. So it names the board and the keys
    /// that its reviewer saw, by [`Org::board_digest`].
    RequireSignatures {
        board: Digest,
    },
    AllowUnsigned {},
    /// Changes nothing, and fails unless the chart and its seats are as the proposer saw them.
    Ground {
        chart: Option<Digest>,
    },
    Reform(Reform),
    Adopt(Adoption),
    Retire {
        entry: EntryId,
    },
    /// Makes a person a member of this owner, and of no other.
    Member {
        email: Email,
        owner: Owner,
    },
    /// Lets an application report, and raise concerns from inside these scopes.
    Attach {
        application: Label,
        scopes: Vec<Scope>,
    },
    Detach {
        application: Label,
    },
    Connect {
        name: Label,
        connection: Connection,
    },
}

impl Motions {
    /// The event's entity, and what a verdict must name.
    pub fn digest(motions: &[Motion]) -> Result<Digest, RecordError> {
        id_of(&motions)
    }

    /// Whether they enrol a key for this person, and at most revoke others of theirs.
    pub(super) fn are_about_own_keys(&self, state: &State, own: PersonId) -> bool {
        let is_own = |motion: &Motion| match motion {
            Motion::Enrol { person, .. } => *person == own,
            Motion::Revoke { key } => state.org().key_use(own, key).is_some(),
            _ => false,
        };
        let enrols = self.motions.iter().any(|motion| matches!(motion, Motion::Enrol { .. }));
        enrols && self.motions.iter().all(is_own)
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        if !(1..=MAX_MOTIONS).contains(&self.motions.len()) {
            return Err(Refusal::Malformed(format!("a review has 1 to {MAX_MOTIONS} motions")));
        }
        if Self::digest(&self.motions).ok() != Some(occasion.entity) {
            return Err(Refusal::WrongEntity);
        }
        for motion in &self.motions {
            if let Motion::Enrol { key, .. } = motion
                && occasion.signers.iter().all(|signed| signed.key != *key)
            {
                return Err(Refusal::KeyUnproven(key.clone()));
            }
        }
        state.check_terms(&self.review, Class::Org)?;
        let earlier = state.review_of_motions(occasion.entity);
        if let Some(pending) = earlier.filter(|review| review.status == ReviewStatus::Pending) {
            return Err(Refusal::UnderReview(pending.id));
        }
        state.org().after(&self.motions)?;
        Turnover::of(&self.motions, state, ReviewId(occasion.event.0))?;
        let subject = (Subject::Org(self.motions.clone()), occasion.entity);
        occasion.open_review(state, subject, self.because, (&self.review, None));
        Ok(())
    }
}

impl Org {
    /// Motions are tried when they are proposed, and again when they are approved.
    pub fn after(&self, motions: &[Motion]) -> Result<Self, Refusal> {
        let mut org = self.clone();
        motions.iter().try_for_each(|motion| motion.apply(&mut org))?;
        let board = Position::board();
        if org.holders(&board).is_empty() {
            return Err(Refusal::LastHolder);
        }
        let mut keys =
            org.keys.values().filter(|it| !it.is_revoked && it.used_by == KeyUse::Person);
        if org.trust == Trust::Signed && !keys.any(|key| org.holds(key.person, &board)) {
            return Err(Refusal::NoBoardKey);
        }
        org.check_owners()?;
        if org.chart.allows_own_changes && org.seated() > 1 {
            if !self.chart.allows_own_changes {
                return Err(Refusal::NotAlone);
            }
            org.chart.allows_own_changes = false;
        }
        if (&org.chart, &org.holders) != (&self.chart, &self.holders) {
            org.chart.ground = id_of(&(self.chart.ground, motions)).ok();
        }
        Ok(org)
    }
}

impl Motion {
    pub fn receipt(&self) -> Option<Digest> {
        match self {
            Self::Reform(reform) => reform.receipt(),
            Self::Adopt(adoption) => Some(adoption.text),
            Self::Connect { connection, .. } => Some(connection.purpose),
            _ => None,
        }
    }

    /// Its own rules alone. [`Org::after`] adds those of a whole list.
    pub fn apply(&self, org: &mut Org) -> Result<(), Refusal> {
        let changes = |is_change: bool, so: String| match is_change {
            true => Ok(()),
            false => Err(Refusal::NoChange(so)),
        };
        let name = |org: &Org, id: &PersonId| {
            org.person(*id).map(|person| person.email.clone()).ok_or(Refusal::UnknownPerson)
        };
        match self {
            Self::Ground { chart } if *chart != org.chart.ground => Err(Refusal::GroundMoved),
            Self::Ground { .. } | Self::Adopt(_) | Self::Retire { .. } => Ok(()),
            Self::Reform(reform) => changes(reform.apply(org)?, "the chart is so".to_owned()),
            Self::Seat { position, .. } | Self::Vacate { position, .. }
                if !org.holders.contains_key(position) =>
            {
                Err(Refusal::UnknownPosition(position.clone()))
            }
            Self::Seat { position, email } => {
                let person = org.person_id(email).ok_or(Refusal::UnknownPerson)?;
                org.join(person, email);
                changes(org.seat(person, position), format!("{email} holds `{position}`"))
            }
            Self::Vacate { position, person } => {
                let so = format!("{} does not hold `{position}`", name(org, person)?);
                changes(org.holders.get_mut(position).is_some_and(|it| it.remove(person)), so)
            }
            Self::Succeed { person, successor } => {
                org.check_active(&name(org, person)?)?;
                org.retire(*person, successor)
            }
            Self::AddEmail { person, email } => {
                let so = format!("{email} is an email of {}", name(org, person)?);
                match org.emails.insert(email.clone(), *person) {
                    Some(owner) if owner == *person => changes(false, so),
                    Some(owner) if !is_bare(org, owner) => Err(Refusal::EmailTaken(email.clone())),
                    _ => Ok(()),
                }
            }
            Self::RemoveEmail { email } => match org.emails.remove(email) {
                Some(owner) if name(org, &owner)? == *email => {
                    Err(Refusal::FirstEmail(email.clone()))
                }
                owner => changes(owner.is_some(), format!("{email} is nobody's email")),
            },
            Self::Enrol { person, key, used_by } => {
                name(org, person)?;
                org.enrol(key, *person, *used_by)
            }
            Self::Revoke { key } => {
                let enrolled = org.keys.get_mut(key).filter(|key| !key.is_revoked);
                enrolled.ok_or_else(|| Refusal::UnknownKey(key.clone()))?.is_revoked = true;
                Ok(())
            }
            Self::Link { account, email } => {
                account.check()?;
                let person = org.person_id(email).ok_or(Refusal::UnknownPerson)?;
                org.join(person, email);
                match org.accounts.insert(account.clone(), person) {
                    Some(other) if other != person => Err(Refusal::Forbidden(format!(
                        "{account} is linked to {}",
                        name(org, &other)?
                    ))),
                    old => changes(old.is_none(), format!("{account} is linked to {email}")),
                }
            }
            Self::Unlink { account } => {
                changes(org.accounts.remove(account).is_some(), format!("{account} is not linked"))
            }
            Self::Member { email, owner } => {
                let person = org.person_id(email).ok_or(Refusal::UnknownPerson)?;
                org.join(person, email);
                let old = org.members.remove(&person);
                org.members.extend(owner.0.clone().map(|name| (person, name)));
                changes(old != owner.0, format!("{email} is a member of {owner}"))
            }
            Self::Attach { application, scopes } => {
                if application.as_str().contains(['/', '.']) || scopes.len() > MAX_SCOPES {
                    return Err(Refusal::Malformed(format!(
                        "an application has no `/` or `.` in its name, and at most {MAX_SCOPES} scopes"
                    )));
                }
                scopes.iter().try_for_each(Scope::validate)?;
                let old = org.applications.insert(application.clone(), scopes.clone());
                changes(old.as_ref() != Some(scopes), format!("`{application}` is attached so"))
            }
            Self::Detach { application } => changes(
                org.applications.remove(application).is_some(),
                format!("`{application}` is not attached"),
            ),
            Self::Connect { name, connection } => org.connect(name, connection),
            Self::RequireSignatures { board } => {
                let old = std::mem::replace(&mut org.trust, Trust::Signed);
                changes(old != Trust::Signed, "signatures are required".to_owned())?;
                if *board == org.board_digest() { Ok(()) } else { Err(Refusal::BoardMoved) }
            }
            Self::AllowUnsigned {} => {
                let old = std::mem::replace(&mut org.trust, Trust::Local);
                changes(old != Trust::Local, "signatures are not required".to_owned())
            }
        }
    }
}

/// One who wrote under a new address before it was attached is a person of their own, with nothing
/// to lose.
fn is_bare(org: &Org, person: PersonId) -> bool {
    org.emails(person).next().is_none()
        && !org.members.contains_key(&person)
        && org.positions().all(|position| !org.holds(person, position))
        && org.accounts.values().all(|linked| *linked != person)
        && org.keys.keys().all(|key| org.key_use(person, key).is_none())
}
