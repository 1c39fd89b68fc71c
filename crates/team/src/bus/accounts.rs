//! The part of a NATS server's configuration that says who may use which subjects. JSON is a form
//! of that configuration, so the server includes the file as it is.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenet_record::RecordId;
use tenet_state::Label;

use super::{BusError, Subjects, inbox};
use crate::{LoginName, Role};

/// A drawn password needs no stretching, and every command that announces pays for it.
const COST: u32 = 4;
/// With no users at all, the server would let everyone in.
const NOBODY: &str = "tenet-nobody";

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accounts {
    authorization: Users,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Users {
    users: Vec<User>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct User {
    user: String,
    password: String,
    permissions: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    Role(Role, LoginName),
    Application(Label),
}

pub struct Account {
    pub user: String,
    pub holder: Holder,
}

impl Holder {
    pub fn name(&self) -> String {
        match self {
            Self::Role(_, name) => name.to_string(),
            Self::Application(name) => name.to_string(),
        }
    }

    fn user(&self, subjects: &Subjects) -> String {
        match self {
            Self::Role(role, name) => format!("{}-{role}-{name}", subjects.0),
            Self::Application(name) => format!("{}-app-{name}", subjects.0),
        }
    }

    pub(super) fn of(subjects: &Subjects, user: &str) -> Option<Self> {
        match user.strip_prefix(&subjects.0)?.strip_prefix('-')?.split_once('-')? {
            ("app", name) => name.parse().ok().map(Self::Application),
            (role, name) => {
                Some(Self::Role(serde_json::from_value(role.into()).ok()?, name.parse().ok()?))
            }
        }
    }

    fn permissions(&self, subjects: &Subjects) -> Value {
        let (written, stream) = (subjects.written(), subjects.stream());
        let (publish, subscribe) = match self {
            Self::Application(name) => {
                (vec![subjects.application(name.as_str())], vec!["_INBOX.>".into()])
            }
            Self::Role(Role::Reader, _) => (Vec::new(), vec![written]),
            Self::Role(Role::Writer, _) => (vec![written.clone()], vec![written]),
            Self::Role(Role::Server | Role::Admin, _) => {
                let of_stream =
                    ["INFO", "CREATE"].map(|it| format!("$JS.API.STREAM.{it}.{stream}"));
                let of_consumer = ["INFO", "CREATE", "DURABLE.CREATE", "MSG.NEXT"]
                    .map(|it| format!("$JS.API.CONSUMER.{it}.{stream}.>"));
                let own = [written.clone(), format!("$JS.ACK.{stream}.>")];
                let replies = format!("{}.>", inbox(&self.user(subjects)));
                ([&own[..], &of_stream, &of_consumer].concat(), vec![written, replies])
            }
        };
        json!({ "publish": only(publish), "subscribe": only(subscribe) })
    }
}

/// To the server, an empty list of what is allowed means everything.
fn only(subjects: Vec<String>) -> Value {
    if subjects.is_empty() { json!({ "deny": [">"] }) } else { json!({ "allow": subjects }) }
}

impl Accounts {
    pub fn parse(text: &str) -> Result<Self, BusError> {
        let unlike = |error: serde_json::Error| {
            BusError::Accounts(format!("is not one that Tenet wrote, at line {}", error.line()))
        };
        if text.trim().is_empty() {
            Ok(Self::default())
        } else {
            serde_json::from_str(text).map_err(unlike)
        }
    }

    /// `filler` is a drawn password that nobody is told.
    pub fn to_text(mut self, filler: &str) -> Result<String, BusError> {
        if self.authorization.users.iter().all(|it| it.user != NOBODY) {
            let permissions = json!({ "publish": only(Vec::new()), "subscribe": only(Vec::new()) });
            self.push(NOBODY.to_owned(), filler, permissions)?;
        }
        let text = serde_json::to_string_pretty(&self);
        text.map(|text| text + "\n").map_err(|error| BusError::Accounts(error.to_string()))
    }

    pub fn of(&self, record: RecordId) -> Vec<Account> {
        let subjects = Subjects::of(record);
        let account = |it: &User| {
            Some(Account { holder: Holder::of(&subjects, &it.user)?, user: it.user.clone() })
        };
        self.authorization.users.iter().filter_map(account).collect()
    }

    /// It takes the place of one with that name, and gives its user.
    pub fn add(
        &mut self,
        record: RecordId,
        holder: &Holder,
        password: &str,
    ) -> Result<String, BusError> {
        let subjects = Subjects::of(record);
        self.revoke(record, &holder.name());
        self.push(holder.user(&subjects), password, holder.permissions(&subjects))?;
        Ok(holder.user(&subjects))
    }

    /// False if there was none.
    pub fn revoke(&mut self, record: RecordId, name: &str) -> bool {
        let (subjects, users) = (Subjects::of(record), &mut self.authorization.users);
        let before = users.len();
        users.retain(|it| Holder::of(&subjects, &it.user).is_none_or(|it| it.name() != name));
        users.len() < before
    }

    fn push(&mut self, user: String, password: &str, permissions: Value) -> Result<(), BusError> {
        let hash = bcrypt::hash_with_result(password, COST)
            .map_err(|it| BusError::Accounts(it.to_string()))?;
        let password = hash.format_for_version(bcrypt::Version::TwoA);
        self.authorization.users.push(User { user, password, permissions });
        Ok(())
    }
}
