//! What lets a service or an agent call this clone's server. The clone keeps only digests.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{AgentName, Digest, Email};
use tenet_state::Account;

use crate::admission::Entrance;
use crate::caller::identity;
use crate::local::Kept;
use crate::output::{listed, minute};
use crate::workflows::seconds_of;
use crate::writing::now;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style};

const PREFIX: &str = "tenet_";
const MAX_TOKENS: usize = 1_000;

/// Make a token for a service or an agent, which is shown once
///
/// It acts as an agent of yours on this clone's server, so it can never give a verdict.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet token create dashboard --scope read
  tenet token create builder --scope work --expires 12h")]
pub struct Create {
    /// The agent's name in the record
    pub name: String,
    /// What it may do
    #[arg(long, required = true, value_delimiter = ',', ignore_case = true)]
    pub scope: Vec<Permit>,
    /// How long it lasts, such as `12h`, and at most 366 days
    #[arg(long, value_name = "INTERVAL", default_value = "30d")]
    pub expires: String,
}

/// List the tokens. One who has signed in sees their own, unless they hold the board
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet token list")]
pub struct List {}

/// End a token at once
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet token revoke builder")]
pub struct Revoke {
    /// Its name
    pub name: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Permit {
    /// Read the code and the record
    Read,
    /// Propose, raise concerns, and create tasks
    Write,
    /// Claim tasks and hand them in, which shows only their briefs and their code
    Work,
    /// Post the readings of the application that has the token's name
    Readings,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Token {
    pub name: AgentName,
    /// The person that it acts for.
    pub email: Email,
    pub scopes: BTreeSet<Permit>,
    #[schemars(with = "String")]
    pub expires: Timestamp,
    /// The sign-in that made it, and that it does not outlast.
    pub account: Option<Account>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Issued {
    #[serde(flatten)]
    pub about: Token,
    /// For the header `Authorization: Bearer`.
    pub token: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Tokens {
    pub tokens: Vec<Token>,
    /// The name of the one that was just revoked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revoked: Option<AgentName>,
}

#[derive(Default, Serialize, Deserialize)]
struct Ring {
    tokens: Vec<(Digest, Token)>,
}

impl Kept for Ring {
    const NAME: &'static str = "tokens.json";
}

impl Token {
    pub(crate) fn shown(context: &Context, secret: &str) -> Result<Self, Error> {
        let refusal =
            |why: String| Error::new(Code::BadToken, why, "`tenet token create` makes one.");
        let (digest, ring) = (Digest::of(secret), Ring::read(context)?);
        let Some((_, token)) = ring.tokens.into_iter().find(|(own, _)| *own == digest) else {
            return Err(refusal("that is no token of this repository, or it is revoked".into()));
        };
        if token.expires <= now() {
            return Err(refusal(format!("the token expired at {}", minute(token.expires))));
        }
        let (org, account) = (context.org()?, token.account.as_ref());
        let person = org.person_id(&token.email).filter(|it| !org.has_retired(*it));
        let is_active =
            person.is_some() && account.is_none_or(|it| org.accounts().get(it) == person.as_ref());
        let gone = || refusal("the person whose token it is has no access any more".into());
        if is_active { Ok(token) } else { Err(gone()) }
    }

    pub(crate) fn check(&self, permit: Permit) -> Result<(), Error> {
        let message = format!("this token lacks the scope `{permit}`");
        let lack = || Error::new(Code::NotPermitted, message, "Make one that has it.");
        if self.scopes.contains(&permit) { Ok(()) } else { Err(lack()) }
    }
}

impl Operation for Create {
    type Answer = Issued;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Issued, Error> {
        context.org()?;
        let usage = |why: String| Error::new(Code::Usage, why, "See `tenet token create --help`.");
        let seconds = seconds_of(&self.expires).map_err(usage)?;
        if self.name.trim().eq_ignore_ascii_case("server") {
            return Err(usage("`server` is the name that the server itself writes under".into()));
        }
        let about = Token {
            name: AgentName::try_from(self.name.trim().to_owned())
                .map_err(|it| usage(it.to_string()))?,
            email: identity(context)?,
            scopes: self.scope.into_iter().collect(),
            expires: now() + SignedDuration::from_secs(seconds.into()),
            account: match &context.settings.entrance {
                Entrance::Guest(_, account) => account.clone(),
                _ => None,
            },
        };
        let token = format!("{PREFIX}{}", Digest::random()?);
        Ring::replace(context, || {
            let mut ring = Ring::read(context)?;
            ring.tokens.retain(|(_, other)| other.expires > now());
            if ring.tokens.iter().any(|(_, other)| other.name == about.name) {
                let message = format!("there is a token `{}`", about.name);
                return Err(Error::new(
                    Code::NameTaken,
                    message,
                    "Revoke it, or choose another name.",
                ));
            }
            if ring.tokens.len() >= MAX_TOKENS {
                let message = format!("there are {MAX_TOKENS} tokens, which is the limit");
                return Err(Error::new(Code::Refused, message, "Revoke some."));
            }
            ring.tokens.push((Digest::of(&token), about.clone()));
            Ok((ring, ()))
        })?;
        Ok(Issued { about, token })
    }
}

impl Operation for List {
    type Answer = Tokens;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Tokens, Error> {
        let tokens = Ring::read(context)?.tokens.into_iter().map(|(_, token)| token);
        if !context.is_guest() {
            return Ok(Tokens { tokens: tokens.collect(), revoked: None });
        }
        context.check_person()?;
        let (email, org) = (identity(context)?, context.org()?);
        let is_board = org.person_id(&email).is_some_and(|person| org.check_board(person).is_ok());
        Ok(Tokens {
            tokens: tokens.filter(|it| is_board || it.email == email).collect(),
            revoked: None,
        })
    }
}

impl Operation for Revoke {
    type Answer = Tokens;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Tokens, Error> {
        let is_it = |token: &Token| token.name.as_str() == self.name.trim();
        let Some(token) = List {}.run(context)?.tokens.into_iter().find(is_it) else {
            return Err(Error::new(
                Code::UnknownId,
                format!("you have no token `{}`", crate::text::headline(&self.name, 70)),
                "`tenet token list` shows them.",
            ));
        };
        Ring::replace(context, || {
            let mut ring = Ring::read(context)?;
            ring.tokens.retain(|(_, token)| !is_it(token));
            Ok((ring, ()))
        })?;
        Ok(Tokens { revoked: Some(token.name), ..List {}.run(context)? })
    }
}

impl std::fmt::Display for Permit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Render for Token {
    fn render(&self, page: &mut Page) {
        let (name, scopes, until) = (&self.name, listed(&self.scopes), minute(self.expires));
        let ends = if self.expires <= now() { "expired" } else { "until" };
        page.line(format!("{name}  {scopes}, for {}, {ends} {until}", self.email));
    }
}

impl Render for Issued {
    fn render(&self, page: &mut Page) {
        self.about.render(page);
        page.line(&self.token);
        page.styled(Style::Aside, "Keep it now, since Tenet keeps only its digest.");
    }
}

impl Render for Tokens {
    fn render(&self, page: &mut Page) {
        if let Some(name) = &self.revoked {
            return page.line(format!("Token `{name}` is revoked."));
        }
        self.tokens.iter().for_each(|token| token.render(page));
        self.tokens.is_empty().then(|| page.line("There is no token."));
    }
}
