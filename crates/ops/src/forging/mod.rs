//! Changes as pull requests. `round` keeps each in step with its task, `hearing` takes in what
//! was said and checked there, `merging` records a merge, and `telling` words what goes back.

mod hearing;
mod merging;
mod round;
pub(crate) mod telling;

use std::time::Duration;

use tenet_forge::{Forge, ForgeError, Kind, Place, User};
use tenet_state::{Account, Label};

pub(crate) use self::round::round;
pub use self::round::{Exchanged, PullView};
use crate::changing::ask;
use crate::{Code, Context, Error, ids, text, vault};

pub(crate) const SECTION: &str = "tenet.forge";
pub(crate) const TOKEN_VARIABLE: &str = "TENET_FORGE_TOKEN";
/// A longer limit ends the round, and the next one keeps to it.
const PATIENCE: Duration = Duration::from_secs(5);

/// This clone's forge. It is in git config, so that no tracked file can send its token anywhere.
pub(crate) struct Link {
    pub(crate) place: Place,
    pub(crate) secret: Option<Label>,
}

impl Link {
    pub(crate) fn read(context: &Context) -> Result<Option<Self>, Error> {
        let get = |key| ask(context.checkout(), &["config", "--get", &format!("{SECTION}.{key}")]);
        let Some(url) = get("url")? else { return Ok(None) };
        let kind: Kind = text::word(&get("kind")?.unwrap_or_default(), "kind of forge")?;
        let secret = get("secret")?.as_deref().map(ids::label).transpose()?;
        Ok(Some(Self { place: Place::parse(kind, &url)?, secret }))
    }

    pub(crate) fn required(context: &Context) -> Result<Self, Error> {
        let none =
            || Error::new(Code::Refused, "this clone has no forge", "`tenet forge set` names one.");
        Self::read(context)?.ok_or_else(none)
    }

    pub(crate) fn token(&self) -> Result<String, Error> {
        let hint = format!("Set {TOKEN_VARIABLE}, or give `tenet forge set` a `--secret`.");
        let none = |_| Error::new(Code::BadSetting, "there is no token for the forge", hint);
        let token = self
            .secret
            .as_ref()
            .map_or_else(|| std::env::var(TOKEN_VARIABLE).map_err(none), vault::value)?;
        Ok(token.trim().to_owned())
    }

    pub(crate) fn connect(&self) -> Result<Box<dyn Forge>, Error> {
        Ok(self.place.connect(&self.token()?, PATIENCE)?)
    }

    pub(crate) fn account(&self, user: &User) -> Account {
        Account { issuer: self.place.site.clone(), subject: user.id.to_string() }
    }
}

impl From<ForgeError> for Error {
    fn from(error: ForgeError) -> Self {
        let (code, hint) = match &error {
            ForgeError::BadPlace(_) => (Code::Usage, "See `tenet forge set --help`."),
            ForgeError::Limited { .. } => (Code::ForgeDown, "Nothing is lost. Try again then."),
            ForgeError::Refused { status: 401, .. } => {
                (Code::ForgeDown, "Give it a token that it takes.")
            }
            _ if error.is_outage() => {
                (Code::ForgeDown, "Nothing is lost. Try again when it is back.")
            }
            _ => (
                Code::ForgeRefused,
                "Check the address, and that the token may read and write there.",
            ),
        };
        Self::new(code, error, hint)
    }
}
