//! Secrets belong to a person on a machine, so these commands need no repository.

use std::io::Read;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_state::Label;

use super::server::Machine;
use crate::output::minute;
pub use crate::vault::Store;
use crate::vault::{self, Secret};
use crate::{Caller, Code, Context, Error, Host, Page, Render, Settings};

const BYTES: std::ops::RangeInclusive<usize> = vault::MIN_BYTES..=16_384;

#[derive(Debug, clap::Args)]
pub struct Naming {
    /// Its name, such as `anthropic`
    pub name: String,
    /// Where to keep it [default: the system's keyring, or without one a file that only you can read]
    #[arg(long)]
    pub store: Option<Store>,
    /// Keep it on a provisioned server, over ssh. Alone, on the one that this clone last provisioned
    #[arg(long, value_name = "USER@HOST", num_args = 0..=1, default_missing_value = "", conflicts_with = "store")]
    pub server: Option<String>,
    /// A value that was given by mistake, which must not be echoed.
    #[arg(hide = true, allow_hyphen_values = true)]
    pub stray: Vec<String>,
}

/// Keep a new secret, which is read from standard input
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet secret set anthropic < key.txt\n  tenet secret set anthropic --server < key.txt"
)]
pub struct Set {
    #[command(flatten)]
    pub naming: Naming,
}

/// Replace the value of a secret, from standard input. Running workers use it from their next call
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet secret rotate anthropic < new-key.txt")]
pub struct Rotate {
    #[command(flatten)]
    pub naming: Naming,
}

/// List the names of your secrets. No command shows a value
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet secret list")]
pub struct List {}

/// Forget a secret
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet secret remove anthropic")]
pub struct Remove {
    /// Its name
    pub name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Secrets {
    pub secrets: Vec<SecretView>,
    /// The name of the one that was just removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed: Option<Label>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SecretView {
    pub name: Label,
    pub store: Store,
    /// One more with each rotation.
    pub version: u32,
    #[schemars(with = "String")]
    pub time: Timestamp,
}

impl Set {
    pub fn run(self, settings: &Settings, host: &dyn Host) -> Result<SecretView, Error> {
        self.naming.write(settings, host, false)
    }
}

impl Rotate {
    pub fn run(self, settings: &Settings, host: &dyn Host) -> Result<SecretView, Error> {
        self.naming.write(settings, host, true)
    }
}

impl List {
    pub fn run(self) -> Result<Secrets, Error> {
        let read = |name: Label| Ok(Secret::read(&name)?.map(|it| SecretView::new(name, &it)));
        let secrets = vault::names().into_iter().filter_map(|name| read(name).transpose());
        Ok(Secrets { secrets: secrets.collect::<Result<_, Error>>()?, removed: None })
    }
}

impl Remove {
    pub fn run(self, caller: &Caller) -> Result<Secrets, Error> {
        let name = self
            .name
            .parse()
            .map_err(|why| Error::new(Code::Usage, why, "`tenet secret list` shows them."))?;
        caller.check_person()?;
        Secret::read(&name)?.ok_or_else(|| unknown(&name))?.remove(&name)?;
        Ok(Secrets { removed: Some(name), ..List {}.run()? })
    }
}

fn unknown(name: &Label) -> Error {
    Error::new(
        Code::UnknownId,
        format!("there is no secret `{name}`"),
        "`tenet secret list` shows them.",
    )
}

impl Naming {
    fn write(
        &self,
        settings: &Settings,
        host: &dyn Host,
        is_rotation: bool,
    ) -> Result<SecretView, Error> {
        let usage = |message: &str| {
            Error::new(
                Code::Usage,
                message,
                "Give a name, and pipe the value in: `tenet secret set NAME < FILE`.",
            )
        };
        if !self.stray.is_empty() {
            return Err(usage(
                "a value is never taken from the arguments, which other programs can see",
            ));
        }
        let name: Label =
            self.name.parse().map_err(|why| usage(&format!("that cannot name a secret: {why}")))?;
        settings.caller.check_person()?;
        let reach = |typed| Machine::of(&Context::open(settings.clone(), host)?, Some(typed));
        let machine = self.server.as_deref().map(reach).transpose()?;
        let old = match (Secret::read(&name)?, is_rotation) {
            _ if machine.is_some() => None,
            (None, true) => return Err(unknown(&name)),
            (Some(_), false) => {
                let hint = format!("`tenet secret rotate {name}` replaces its value.");
                return Err(Error::new(
                    Code::NameTaken,
                    format!("there is a secret `{name}` already"),
                    hint,
                ));
            }
            (old, _) => old,
        };
        let mut bytes = Vec::new();
        let input = host.secret_input().ok_or_else(|| usage("there is no standard input"))?;
        let read = input.take(2 * *BYTES.end() as u64 + 8).read_to_end(&mut bytes);
        read.map_err(|error| {
            Error::new(
                Code::Io,
                format!("cannot read standard input: {error}"),
                "Pipe the value in.",
            )
        })?;
        let text = tenet_graph::decode(&bytes).unwrap_or_default().replace("\r\n", "\n");
        if !BYTES.contains(&text.trim().len()) {
            let message =
                format!("a secret is a text of {} to {} bytes", BYTES.start(), BYTES.end());
            return Err(Error { code: Code::BadText, ..usage(&message) });
        }
        if let Some(machine) = machine {
            let verb = if is_rotation { "rotate" } else { "set" };
            // A unit has no keyring to unlock.
            let printed = machine.tenet(
                &["secret", verb, name.as_str(), "--store", "file", "--json"],
                text.as_bytes(),
            )?;
            return serde_json::from_str(printed.lines.last().map_or("", String::as_str)).map_err(
                |_| {
                    Error::new(
                        Code::CannotRun,
                        "the server's answer was not understood",
                        "Provision it again.",
                    )
                },
            );
        }
        let store = self.store.or(old.as_ref().map(Secret::store));
        Ok(SecretView::new(name.clone(), &Secret::write(&name, text.trim(), store, old.as_ref())?))
    }
}

impl SecretView {
    fn new(name: Label, secret: &Secret) -> Self {
        Self { name, store: secret.store(), version: secret.version, time: secret.time }
    }
}

impl Render for SecretView {
    fn render(&self, page: &mut Page) {
        let store =
            if self.store == Store::File { "a file that only you can read" } else { "the keyring" };
        page.line(format!(
            "{}: version {} of {}, in {store}.",
            self.name,
            self.version,
            minute(self.time)
        ));
    }
}

impl Render for Secrets {
    fn render(&self, page: &mut Page) {
        if let Some(name) = &self.removed {
            return page.line(format!("Secret `{name}` is removed."));
        }
        self.secrets.iter().for_each(|secret| secret.render(page));
        if self.secrets.is_empty() {
            page.line("You have no secret. `tenet secret set NAME` reads one from standard input.");
        }
    }
}
