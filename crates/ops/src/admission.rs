//! Whom a server's request is from, and what they may do in one repository.

use std::sync::Arc;

use tenet_git::Ground;
use tenet_record::{AgentName, Email};
use tenet_replica::Presence;
use tenet_state::{Account, Known, Org};

use crate::commands::token::{Permit, Token};
use crate::{Access, Caller, Code, Context, Error, Writing, record};

/// What a request has shown to the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Credential {
    /// The token that the server printed to whoever started it.
    Launch,
    /// The account that an identity provider has confirmed.
    SignIn(Account),
    /// The secret of a scoped token.
    Token(String),
}

/// How the caller has reached this clone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Entrance {
    /// As the user of this machine, whom git names.
    #[default]
    Own,
    /// As that user, by a token that a browser or a script may have been given.
    Launch,
    /// As someone who sees nothing that the clone keeps private.
    Guest(Email, Option<Account>),
    Token(Token),
}

impl Context<'_> {
    /// The same place, for whoever has shown this credential. A token names its own agent.
    pub fn admit(mut self, credential: &Credential, agent: Option<&str>) -> Result<Self, Error> {
        let caller = agent.map_or(Caller::Person, |name| Caller::Agent(AgentName::nearest(name)));
        (self.settings.entrance, self.settings.caller) = match credential {
            Credential::Launch => (Entrance::Launch, caller),
            Credential::SignIn(account) => {
                (Entrance::Guest(self.linked(account)?, Some(account.clone())), caller)
            }
            Credential::Token(secret) => {
                let token = Token::shown(&self, secret)?;
                let caller = Caller::Agent(token.name.clone());
                (Entrance::Token(token), caller)
            }
        };
        Ok(self)
    }

    pub(crate) fn org(&self) -> Result<Arc<Org>, Error> {
        let read = || {
            record::existing(self.replica()?.view_of_any()?)?
                .ask(|view| Ok(view.state().org().clone()))
        };
        self.checkout().recall(Ground::Record, |_| true, read)
    }

    /// The person that an account may act as today.
    pub(crate) fn linked(&self, account: &Account) -> Result<Email, Error> {
        let person = self
            .org()
            .map(|org| org.accounts().get(account).and_then(|id| org.person(*id)).cloned());
        match person {
            Ok(Some(person)) if person.successor.is_none() => Ok(person.email),
            Err(error) if error.code != Code::NoRecord => Err(error),
            _ => Err(Error::new(
                Code::NotLinked,
                format!("{account} is linked to no person who is active here"),
                "`tenet org link` asks the board for that.",
            )),
        }
    }

    /// The same place, for what a server does or has checked by itself.
    pub(crate) fn vouching(&self, email: Email, caller: Caller) -> Self {
        let entrance = Entrance::Guest(email, None);
        Self::of(
            self.checkout().clone(),
            crate::Settings { entrance, caller, ..self.settings.clone() },
            self.host,
        )
    }

    /// As the agent `server` of the person whom git names here.
    pub fn as_server(&self) -> Result<Self, Error> {
        let email = crate::caller::git_identity(self.checkout())?;
        Ok(self.vouching(email, Caller::Agent(AgentName::nearest("server"))))
    }

    pub fn is_guest(&self) -> bool {
        matches!(self.settings.entrance, Entrance::Guest(..) | Entrance::Token(_))
    }

    /// For what is this machine's, and not the team's.
    pub fn check_own(&self) -> Result<(), Error> {
        let message = "only the user of the server's machine can do this";
        let refusal = || Error::new(Code::NotPermitted, message, "Do it in a clone of your own.");
        if self.is_guest() { Err(refusal()) } else { Ok(()) }
    }

    pub(crate) fn presence(&self) -> Presence {
        match (&self.settings.entrance, &self.settings.caller) {
            (Entrance::Own, _) | (Entrance::Launch, Caller::Agent(_)) => Presence::Own,
            (Entrance::Launch, Caller::Person) => Presence::Claimed,
            (Entrance::Guest(..) | Entrance::Token(_), _) => Presence::Vouched,
        }
    }

    pub fn check_access(&self, access: Access) -> Result<(), Error> {
        if access != Access::Read && self.settings.read_only {
            let hint = "Tell the person you work for what you would have written.";
            return Err(Error::new(Code::ReadOnly, "this server is read-only", hint));
        }
        match (&self.settings.entrance, access) {
            (_, Access::Decide) => self.check_person().and_then(|()| self.check_vouched()),
            (Entrance::Token(token), Access::Read) => token.check(Permit::Read),
            (Entrance::Token(token), Access::Write) => token.check(Permit::Write),
            (Entrance::Token(token), Access::Work) => token.check(Permit::Work),
            (Entrance::Token(token), Access::Report) => token.check(Permit::Readings),
            _ => Ok(()),
        }
    }

    /// A sign-in must not be recorded as if nobody had checked it.
    fn check_vouched(&self) -> Result<(), Error> {
        if !matches!(self.settings.entrance, Entrance::Guest(_, Some(_)))
            || Writing::default().transact(self, |it| Ok(it.known()))? == Known::SignedIn
        {
            return Ok(());
        }
        let hint = "Have its operator run `tenet trust enrol --use server --key FILE` in its \
            clone, and the board approve that.";
        Err(Error::new(Code::Unsigned, "this server has no enrolled key to sign for you", hint))
    }
}
