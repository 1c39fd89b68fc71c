use std::path::{Path, PathBuf};

use tenet_record::{KeyId, Signer};
use tenet_state::{KeyUse, Motion, Org};

use crate::commands::org::{Asked, Asking};
use crate::keys::Key;
use crate::text::headline;
use crate::{Access, Code, Context, Entrance, Error, Operation};

const MIN_FINGERPRINT_DIGITS: usize = 6;

/// Propose an SSH key of yours, and sign with it in this clone from now on
///
/// In another clone of yours, run it again to sign with the same key there.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet trust enrol --key ~/.ssh/id_ed25519
  tenet trust enrol --key ~/.ssh/yubikey.pub
  tenet trust enrol --key ~/.ssh/for_agents --use agent
  tenet trust enrol --key /media/safe/recovery --use recovery")]
pub struct Enrol {
    /// A private key, or the public half of one that ssh-agent holds
    #[arg(long, value_name = "FILE")]
    pub key: PathBuf,
    /// What the key may sign
    #[arg(long = "use", value_name = "USE", default_value = "person")]
    pub used_by: Use,
    #[command(flatten)]
    pub asking: Asking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Use {
    /// Anything that you may do
    Person,
    /// Proposals, and never a verdict
    Agent,
    /// Only `tenet trust recover`. The clone does not keep its path
    Recovery,
    /// What people do who have signed in to this clone's server, or reviewed on its forge
    Server,
}

/// Propose to replace a key of yours by a new one, in one review
///
/// The old key signs until the review is approved.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trust rotate --key ~/.ssh/new_key")]
pub struct Rotate {
    /// The new key
    #[arg(long, value_name = "FILE")]
    pub key: PathBuf,
    /// The key to revoke, by its fingerprint or file [default: your only key of use `person`]
    #[arg(long, value_name = "KEY")]
    pub old: Option<String>,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to revoke a key, yours or another's
///
/// What it signed before the revocation stands.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trust revoke SHA256:q3Zk1o --because \"Laptop stolen\"")]
pub struct Revoke {
    /// Its fingerprint, a unique start of that, or its file
    #[arg(allow_hyphen_values = true)]
    pub key: String,
    #[command(flatten)]
    pub asking: Asking,
}

impl Operation for Enrol {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let key = Key::typed(context, &self.key)?;
        let used_by = match self.used_by {
            Use::Person => KeyUse::Person,
            Use::Agent => KeyUse::Agent,
            Use::Recovery => KeyUse::Recovery,
            Use::Server => KeyUse::Server,
        };
        let asked = self.asking.ask(context, &[&key], |transaction| {
            let (person, key) = (transaction.person()?, key.key().clone());
            Ok(vec![Motion::Enrol { person, key, used_by }])
        })?;
        if used_by != KeyUse::Recovery {
            key.keep(context)?;
        }
        Ok(asked)
    }
}

impl Operation for Rotate {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let key = Key::typed(context, &self.key)?;
        let is_recovery = std::cell::Cell::new(false);
        let asked = self.asking.ask(context, &[&key], |transaction| {
            let (org, person) = (transaction.state()?.org(), transaction.person()?);
            let own =
                org.keys().keys().filter(|it| org.key_use(person, it) == Some(KeyUse::Person));
            let old = match (&self.old, &own.collect::<Vec<_>>()[..]) {
                (Some(typed), _) => enrolled(context, org, typed)?,
                (None, [only]) => (*only).clone(),
                (None, own) => {
                    let message = format!("you have {} keys of use `person` in force", own.len());
                    let hint = "Name the one to replace with `--old`, or use `tenet trust enrol`.";
                    return Err(Error::new(Code::Usage, message, hint));
                }
            };
            let used_by = org.key_use(person, &old).ok_or_else(|| {
                let message = format!("key {old} is not in force for you");
                Error::new(Code::BadKey, message, "`tenet trust` shows whose each key is.")
            })?;
            is_recovery.set(used_by == KeyUse::Recovery);
            let key = key.key().clone();
            Ok(vec![Motion::Enrol { person, key, used_by }, Motion::Revoke { key: old }])
        })?;
        if !is_recovery.get() {
            key.keep(context)?;
        }
        Ok(asked)
    }
}

impl Operation for Revoke {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        self.asking.ask(context, &[], |transaction| {
            Ok(vec![Motion::Revoke {
                key: enrolled(context, transaction.state()?.org(), &self.key)?,
            }])
        })
    }
}

fn enrolled(context: &Context, org: &Org, typed: &str) -> Result<KeyId, Error> {
    if context.settings.entrance == Entrance::Own && context.typed_path(Path::new(typed)).is_file()
    {
        return Ok(Key::typed(context, Path::new(typed))?.key().clone());
    }
    let digits = typed.trim().trim_start_matches("SHA256:");
    let start = format!("SHA256:{digits}");
    match org.keys().keys().filter(|key| key.as_str().starts_with(&start)).collect::<Vec<_>>()[..] {
        [key] if digits.len() >= MIN_FINGERPRINT_DIGITS => Ok(key.clone()),
        _ => Err(Error::new(
            Code::UnknownId,
            format!("`{}` is no file, and does not name one enrolled key", headline(typed, 70)),
            format!(
                "Give at least {MIN_FINGERPRINT_DIGITS} digits of a key that `tenet trust` shows."
            ),
        )),
    }
}
