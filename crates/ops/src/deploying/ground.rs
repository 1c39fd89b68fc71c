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
use crate::{Code, Context, Error, ids, record};

pub(crate) struct Ground {
    pub(crate) branch: String,
    pub(super) land: Land,
    pub(crate) tip: CommitId,
    /// The commit that the definitions are from. Never a revision's own, unless that is the tip.
    pub(crate) settings: CommitId,
    pub(crate) environments: Vec<Definition>,
}

/// The last that this clone's server could read.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Worked {
    /// The branch, and the commit of the settings.
    last: Option<(String, CommitId)>,
}

impl Kept for Worked {
    const NAME: &'static str = "settings.json";
}

impl Ground {
    /// Whatever is checked out has no say, since a branch under review could name any command.
    pub(crate) fn read(context: &Context) -> Result<Self, Error> {
        let read = |branch: String| {
            let tip = changing::base(context, &branch)?;
            let Policy { land, environments, branch: named, .. } =
                Policy::at(context.checkout(), &tip)?;
            Ok::<_, Error>((Self { branch, land, settings: tip.clone(), tip, environments }, named))
        };
        match read(default_branch(context.checkout())?)? {
            (ground, Some(named)) if named != ground.branch => Ok(read(named)?.0),
            (ground, _) => Ok(ground),
        }
    }

    /// For a server, which goes on by the last settings that worked, with the reason if it does.
    pub(super) fn lasting(context: &Context) -> Result<(Self, Option<Error>), Error> {
        let kept = Worked::read(context)?;
        match (Self::read(context), kept.last) {
            (Ok(ground), old) => {
                let last = Some((ground.branch.clone(), ground.settings.clone()));
                (last != old)
                    .then(|| Worked::replace(context, || Ok((Worked { last }, ()))))
                    .transpose()?;
                Ok((ground, None))
            }
            (Err(error), Some((branch, settings))) if error.code == Code::BadSetting => {
                let hint = format!("Those of {} hold until it is mended.", settings.short());
                Ok((Self::earlier(context, settings, Some(branch))?, Some(Error { hint, ..error })))
            }
            (Err(error), _) => Err(error),
        }
    }

    /// For a rollback, which cannot wait for the settings to be mended.
    pub(crate) fn in_haste(context: &Context) -> Result<Self, Error> {
        let error = match Self::read(context) {
            Err(error) if error.code == Code::BadSetting => error,
            ground => return ground,
        };
        let last = record::read(context, |view| {
            let lasts =
                view.state().environments().into_iter().flat_map(|it| view.state().deploy(it.last));
            Ok(lasts.max_by_key(|it| it.time))
        })?;
        let Some(settings) = last.map(|it| it.launch.settings) else { return Err(error) };
        have(context.checkout(), &settings)?;
        context.host.warn(&format!("{error}. The settings of the last deploy hold."));
        Self::earlier(context, settings, None)
    }

    /// Today's tip of the branch, under the settings of an earlier commit.
    fn earlier(
        context: &Context,
        settings: CommitId,
        known: Option<String>,
    ) -> Result<Self, Error> {
        let Policy { land, environments, branch, .. } = Policy::at(context.checkout(), &settings)?;
        let branch = known.or(branch).map_or_else(|| default_branch(context.checkout()), Ok)?;
        let tip = changing::tip(context, &branch, land)?;
        Ok(Self { branch, land, tip, settings, environments })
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

/// The remote's, as a clone knows it, or else one of the usual names, or else the current one.
fn default_branch(checkout: &Checkout) -> Result<String, Error> {
    let remote = GitRemote::configured(checkout).map(|it| format!("refs/remotes/{}/", it.name()));
    let theirs = remote.ok().and_then(|folder| {
        let head = ask(checkout, &["symbolic-ref", "-q", &format!("{folder}HEAD")]).ok()??;
        head.strip_prefix(&folder).map(str::to_owned)
    });
    let exists =
        |name: &&str| resolve(checkout, &format!("refs/heads/{name}")).is_ok_and(|it| it.is_some());
    let usual = || ["main", "master"].into_iter().find(exists).map(str::to_owned);
    let current = || ask(checkout, &["symbolic-ref", "-q", "--short", "HEAD"]).ok()?;
    theirs.or_else(usual).or_else(current).ok_or_else(|| {
        let hint = "Check it out, or run `git remote set-head origin --auto`.";
        Error::new(Code::UnknownCommit, "the default branch is not known", hint)
    })
}
