//! The branch that is deployed from, and the environments that it defines.

use serde::{Deserialize, Serialize};
use tenet_git::Checkout;
use tenet_record::GitRemote;
use tenet_state::{CommitId, Label, Land};

use super::Definition;
use crate::changing::policy::Policy;
use crate::changing::{self, ask, resolve};
use crate::local::Kept;
use crate::output::listed;
use crate::{Code, Context, Error, ids};

pub(crate) struct Ground {
    pub(crate) branch: String,
    land: Land,
    pub(crate) tip: CommitId,
    /// The commit that the definitions are from. Never a revision's own, unless that is the tip.
    pub(crate) settings: CommitId,
    pub(crate) environments: Vec<Definition>,
}

/// The last that this clone's server could read.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Worked {
    last: Option<(String, Land, CommitId)>,
}

impl Kept for Worked {
    const NAME: &'static str = "settings.json";
}

impl Ground {
    pub(crate) fn read(context: &Context) -> Result<Self, Error> {
        let checkout = context.checkout();
        let hint = "Check the branch out, or set `branch` under [change] in tenet.toml.";
        let none =
            || Error::new(Code::UnknownCommit, "no branch with a commit is checked out", hint);
        let own = Policy::at(checkout, &resolve(checkout, "HEAD")?.ok_or_else(none)?)?;
        let current = ask(checkout, &["symbolic-ref", "-q", "--short", "HEAD"])?;
        let branch = own.branch.or(current).ok_or_else(none)?;
        let tip = changing::tip(context, &branch, own.land)?;
        let environments = Policy::at(checkout, &tip)?.environments;
        Ok(Self { branch, land: own.land, settings: tip.clone(), tip, environments })
    }

    /// For a server, which goes on by the last settings that worked, with the reason if it does.
    pub(super) fn lasting(context: &Context) -> Result<(Self, Option<Error>), Error> {
        let kept = Worked::read(context)?;
        match (Self::read(context), kept.last) {
            (Ok(ground), old) => {
                let last = Some((ground.branch.clone(), ground.land, ground.settings.clone()));
                (last != old)
                    .then(|| Worked::replace(context, || Ok((Worked { last }, ()))))
                    .transpose()?;
                Ok((ground, None))
            }
            (Err(error), Some((branch, land, settings))) if error.code == Code::BadSetting => {
                let environments = Policy::at(context.checkout(), &settings)?.environments;
                let hint = format!("Those of {} hold until it is mended.", settings.short());
                let tip = changing::tip(context, &branch, land)?;
                Ok((
                    Self { branch, land, tip, settings, environments },
                    Some(Error { hint, ..error }),
                ))
            }
            (Err(error), _) => Err(error),
        }
    }

    pub(crate) fn find(&self, name: &Label) -> Option<&Definition> {
        self.environments.iter().find(|it| it.name == *name)
    }

    /// The one of that name, or all.
    pub(crate) fn chosen(&self, typed: Option<&str>) -> Result<Vec<&Definition>, Error> {
        let names = listed(self.environments.iter().map(|it| &it.name));
        match typed.map(ids::label).transpose()? {
            _ if self.environments.is_empty() => Err(Error::new(
                Code::Usage,
                format!("tenet.toml on `{}` defines no environment", self.branch),
                "Commit an [[environment]] with a `name` and a `deploy` command. docs/deploys.md has more.",
            )),
            None => Ok(self.environments.iter().collect()),
            Some(name) => self.find(&name).map(|it| vec![it]).ok_or_else(|| {
                Error::new(
                    Code::Usage,
                    format!("there is no environment `{name}`"),
                    format!("Give one of {names}."),
                )
            }),
        }
    }
}

/// Fetches a commit that the record names, if this clone lacks it.
pub(crate) fn have(checkout: &Checkout, commit: &CommitId) -> Result<(), Error> {
    if resolve(checkout, commit.as_str())?.is_some() {
        return Ok(());
    }
    GitRemote::configured(checkout).and_then(|it| it.have(commit.as_str())).map_err(|error| {
        let message =
            format!("this clone lacks commit {}, and cannot fetch it: {error}", commit.short());
        Error::new(Code::NotFetched, message, "Push it from the clone that has it.")
    })
}
