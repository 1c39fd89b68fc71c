//! Who may use the record's subjects in NATS.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, RecordId};
use tenet_state::Refusal;
use tenet_team::{Account, Accounts, Bus, Holder, Role};

use super::ledger::{login_name, role};
use crate::local::failed;
use crate::{Access, Context, Error, Operation, Page, Render, Style, ids};

const RELOAD: &str = "It counts once NATS has read the file again: `nats-server --signal reload`. `tenet dev` does that itself.";

/// Make an account on the bus for a role or an application, whose password is shown once
///
/// One that has the name already is replaced, which rotates it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet bus add hub --role server --file accounts.conf
  tenet bus add checkout --application --file accounts.conf")]
pub struct Add {
    /// Lower-case letters, digits, `-` and `_`
    pub name: String,
    /// `reader` listens, `writer` also announces, and `server` also takes readings
    #[arg(long, default_value = "writer")]
    pub role: String,
    /// It is that of the attached application with this name, which can only publish its readings
    #[arg(long, conflicts_with = "role")]
    pub application: bool,
    #[command(flatten)]
    pub file: AccountsFile,
}

/// Take an account off the bus
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet bus revoke checkout --file accounts.conf")]
pub struct Revoke {
    /// Its name
    pub name: String,
    #[command(flatten)]
    pub file: AccountsFile,
}

/// List this record's accounts on the bus
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet bus list --file accounts.conf")]
pub struct List {
    #[command(flatten)]
    pub file: AccountsFile,
}

#[derive(Debug, clap::Args)]
pub struct AccountsFile {
    /// The file of accounts that the NATS server includes
    #[arg(long, value_name = "FILE")]
    pub file: PathBuf,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AccountView {
    pub name: String,
    pub user: String,
    /// Null for an application.
    pub role: Option<Role>,
    /// Where an application publishes.
    pub subject: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct IssuedAccount {
    #[serde(flatten)]
    pub account: AccountView,
    pub password: String,
    /// Null unless this clone has an account of its own, which tells where the bus is.
    pub url: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BusAccounts {
    pub accounts: Vec<AccountView>,
    #[serde(skip)]
    has_changed: bool,
}

fn read(path: &Path) -> Result<Accounts, Error> {
    let text = fs::read_to_string(path).map_err(|error| failed("read", path, error))?;
    Ok(Accounts::parse(text.trim_start_matches('\u{feff}'))?)
}

/// Makes the file if there is none. It holds only hashes, and NATS may run as another user.
pub(crate) fn edit<T>(
    path: &Path,
    change: impl FnOnce(&mut Accounts) -> Result<T, Error>,
) -> Result<T, Error> {
    let (folder, unwritten) = (path.parent().unwrap_or(path), |error| failed("write", path, error));
    let _turn = fs::File::open(folder).and_then(|it| it.lock().map(|()| it)).map_err(unwritten)?;
    let mut accounts = if path.exists() { read(path)? } else { Accounts::default() };
    let answer = change(&mut accounts)?;
    let text = accounts.to_text(&Digest::random()?.to_string())?;
    let write = || -> io::Result<()> {
        let mode = path.metadata().map_or(fs::Permissions::from_mode(0o644), |it| it.permissions());
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.as_file().set_permissions(mode)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(unwritten).map(|()| answer)
}

impl Operation for Add {
    type Answer = IssuedAccount;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<IssuedAccount, Error> {
        let (record, password) = (context.record_id()?, Digest::random()?.to_string());
        let holder = match self.application.then(|| ids::label(&self.name)).transpose()? {
            Some(name) if context.org()?.applications().contains_key(&name) => {
                Holder::Application(name)
            }
            Some(name) => return Err(Refusal::UnknownApplication(name).into()),
            None => Holder::Role(role(&self.role)?, login_name(&self.name)?),
        };
        let bus = context.services.bus(record)?;
        let user = edit(&context.typed_path(&self.file.file), |it| {
            Ok(it.add(record, &holder, &password)?)
        })?;
        let url = bus.map(|bus| bus.url_of(&user, &password));
        Ok(IssuedAccount {
            account: AccountView::new(record, Account { user, holder }),
            password,
            url,
        })
    }
}

impl Operation for Revoke {
    type Answer = BusAccounts;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<BusAccounts, Error> {
        let record = context.record_id()?;
        edit(&context.typed_path(&self.file.file), |accounts| {
            match accounts.revoke(record, &self.name.trim().to_lowercase()) {
                true => Ok(BusAccounts { has_changed: true, ..BusAccounts::of(record, accounts) }),
                false => Err(ids::unknown("account", &self.name, "`tenet bus list` shows them.")),
            }
        })
    }
}

impl Operation for List {
    type Answer = BusAccounts;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<BusAccounts, Error> {
        Ok(BusAccounts::of(context.record_id()?, &read(&context.typed_path(&self.file.file))?))
    }
}

impl BusAccounts {
    fn of(record: RecordId, accounts: &Accounts) -> Self {
        let accounts = accounts.of(record).into_iter().map(|it| AccountView::new(record, it));
        Self { accounts: accounts.collect(), has_changed: false }
    }
}

impl AccountView {
    fn new(record: RecordId, Account { user, holder }: Account) -> Self {
        let (role, subject) = match &holder {
            Holder::Role(role, _) => (Some(*role), None),
            Holder::Application(name) => (None, Some(Bus::subject_of(record, name))),
        };
        Self { name: holder.name(), user, role, subject }
    }
}

impl Render for AccountView {
    fn render(&self, page: &mut Page) {
        let what = self
            .role
            .map(|it| it.to_string())
            .or(self.subject.as_ref().map(|it| format!("publishes to {it}")));
        page.line(format!("{}  {}", self.name, what.unwrap_or_default()));
    }
}

impl Render for IssuedAccount {
    fn render(&self, page: &mut Page) {
        self.account.render(page);
        let unplaced = || format!("nats://{}:{}@HOST:4222", self.account.user, self.password);
        page.line(self.url.clone().unwrap_or_else(unplaced));
        page.styled(Style::Aside, format!("It is not shown again. {RELOAD}"));
    }
}

impl Render for BusAccounts {
    fn render(&self, page: &mut Page) {
        self.has_changed.then(|| page.line(format!("Revoked. {RELOAD}")));
        self.accounts.iter().for_each(|account| account.render(page));
        self.accounts.is_empty().then(|| page.line("The record has no account in that file."));
    }
}
