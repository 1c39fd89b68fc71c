use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, Email};
use tenet_state::Owner;
use tenet_team::{Database, Login, LoginName, Role};

use crate::commands::org::email;
use crate::services::LEDGER;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style, ids, text};

/// Make a login for this record's schema, whose URL is shown once
///
/// It needs the admin's login. One that has the name already is replaced, which rotates it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet ledger login add bob --for bob@example.com
  tenet ledger login add hub --role server
  tenet ledger login add acme-workers --owner acme")]
pub struct AddLogin {
    /// Lower-case letters, digits, `-` and `_`
    pub name: String,
    /// `reader`, `writer`, or `server`, which also projects
    #[arg(long, default_value = "writer")]
    pub role: String,
    /// Let it write only in this person's name
    #[arg(long = "for", value_name = "EMAIL")]
    pub person: Option<String>,
    /// Let it write only for this owner's members. `-` is the record's own team
    #[arg(long, conflicts_with = "person")]
    pub owner: Option<String>,
}

/// List the logins of this record's schema
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet ledger login list")]
pub struct ListLogins {}

/// End a login at once, also for its open connections
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet ledger login revoke bob")]
pub struct RevokeLogin {
    /// Its name
    pub name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LoginView {
    pub name: LoginName,
    pub role: Role,
    /// The only person in whose name it writes.
    pub person: Option<Email>,
    /// Whether it writes only for the members of `owner`.
    pub bound: bool,
    pub owner: Owner,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct IssuedLogin {
    #[serde(flatten)]
    pub login: LoginView,
    /// With its password.
    pub url: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Logins {
    pub logins: Vec<LoginView>,
}

pub(crate) fn login_name(typed: &str) -> Result<LoginName, Error> {
    typed
        .trim()
        .to_lowercase()
        .parse()
        .map_err(|why| Error::new(Code::Usage, why, "Choose another."))
}

pub(crate) fn role(typed: &str) -> Result<Role, Error> {
    let hint = "Give `reader`, `writer` or `server`.";
    match text::word(typed, "role").map_err(|error| Error { hint: hint.to_owned(), ..error })? {
        Role::Admin => {
            Err(Error::new(Code::Usage, "only the server's operator makes an admin", hint))
        }
        role => Ok(role),
    }
}

impl Operation for AddLogin {
    type Answer = IssuedLogin;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<IssuedLogin, Error> {
        let (org, email) = (context.org()?, self.person.as_deref().map(email).transpose()?);
        let owner =
            self.owner.as_deref().filter(|it| it.trim() != "-").map(ids::label).transpose()?;
        if let Some(unknown) = owner.as_ref().filter(|it| !org.owners().contains(it)) {
            return Err(ids::unknown("owner", unknown.as_str(), "`tenet owner list` shows them."));
        }
        let login = Login {
            name: login_name(&self.name)?,
            role: role(&self.role)?,
            person: email.and_then(|email| Some((org.person_id(&email)?, email))),
            is_bound: self.owner.is_some(),
            owner: Owner(owner),
        };
        if login.role == Role::Server && (login.is_bound || login.person.is_some()) {
            let message = "a server projects who belongs to whom, so it cannot be bound";
            return Err(Error::new(Code::Usage, message, "Give it the role `writer`."));
        }
        let url = context.database()?.add_login(&login, &Digest::random()?.to_string())?;
        Ok(IssuedLogin { login: LoginView::new(login), url })
    }
}

impl Operation for ListLogins {
    type Answer = Logins;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Logins, Error> {
        Logins::of(&*context.database()?)
    }
}

impl Operation for RevokeLogin {
    type Answer = Logins;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Logins, Error> {
        let (name, database) = (login_name(&self.name)?, context.database()?);
        if database.logins()?.iter().all(|it| it.name != name) {
            return Err(ids::unknown("login", &self.name, "`tenet ledger login list` shows them."));
        }
        database.revoke_login(&name)?;
        Logins::of(&database)
    }
}

impl Logins {
    fn of(database: &Database) -> Result<Self, Error> {
        Ok(Self { logins: database.logins()?.into_iter().map(LoginView::new).collect() })
    }
}

impl LoginView {
    fn new(Login { name, role, person, is_bound, owner }: Login) -> Self {
        let person = person.map(|(_, email)| email);
        Self { name, role, person, bound: is_bound, owner }
    }
}

impl Render for LoginView {
    fn render(&self, page: &mut Page) {
        let limit = match &self.person {
            Some(email) => format!(", only for {email}"),
            None if self.bound => format!(", only for members of {}", self.owner),
            None => String::new(),
        };
        page.line(format!("{}  {}{limit}", self.name, self.role));
    }
}

impl Render for IssuedLogin {
    fn render(&self, page: &mut Page) {
        self.login.render(page);
        page.line(&self.url);
        page.styled(Style::Aside, format!("It is not shown again. {}", LEDGER.how_to_set()));
    }
}

impl Render for Logins {
    fn render(&self, page: &mut Page) {
        self.logins.iter().for_each(|login| login.render(page));
        self.logins.is_empty().then(|| page.line("There is no login but the admin's."));
    }
}
