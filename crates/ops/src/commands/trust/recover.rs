use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{KeyId, Signer};
use tenet_state::{Act, KeyUse, Recovery};

use crate::keys::Key;
use crate::{Access, Context, Error, Operation, Page, Render, Writing};

/// Replace all your signing keys by a new one, with your recovery key and no review
///
/// It is for a key that is lost or stolen. Run `tenet sync` before and after it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  tenet trust recover --recovery-key /media/safe/recovery --key ~/.ssh/new_key")]
pub struct Recover {
    /// The key that was enrolled with `--use recovery`
    #[arg(long, value_name = "FILE")]
    pub recovery_key: PathBuf,
    /// The new key
    #[arg(long, value_name = "FILE")]
    pub key: PathBuf,
    /// An id for this request, which makes a retry harmless
    #[arg(long, value_name = "ID")]
    pub request: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Recovered {
    pub key: KeyId,
    pub revoked: Vec<KeyId>,
    /// False when an earlier try of the request had done it.
    pub written: bool,
}

impl Operation for Recover {
    type Answer = Recovered;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Recovered, Error> {
        let [recovery, new] = [&self.recovery_key, &self.key].map(|path| Key::typed(context, path));
        let (recovery, new) = (recovery?, new?);
        let writing = Writing { request: self.request, ..Writing::default() };
        let recovered = writing.transact_with(context, &[&recovery, &new], |transaction| {
            let (org, person, key) = (transaction.state()?.org(), transaction.person()?, new.key());
            let signs =
                |it: &&KeyId| org.key_use(person, it).is_some_and(|it| it != KeyUse::Recovery);
            let revoked =
                org.keys().keys().filter(signs).filter(|it| *it != key).cloned().collect();
            transaction.act(person.0, &Act::Recovery(Recovery { key: key.clone() }))?;
            Ok(Recovered { key: key.clone(), revoked, written: transaction.wrote() })
        })?;
        new.keep(context).map(|()| recovered)
    }
}

impl Render for Recovered {
    fn render(&self, page: &mut Page) {
        page.line(format!("You now sign with {}. `tenet sync` tells the team.", self.key));
        self.revoked.iter().for_each(|key| page.line(format!("Revoked {key}.")));
    }
}
