//! What a server needs of a clone, besides the operations that it offers.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenet_git::{Checkout, GitError};
use tenet_record::Email;
use tenet_state::{CommitId, Label, Land};

use crate::changing::landing::Lander;
use crate::changing::policy::{self, Policy};
use crate::changing::{self, ask};
use crate::local::Kept;
use crate::workflows::Catalog;
use crate::{Code, Context, Error, Host, Settings, ids, vault};

/// The repositories that were added to the server of this clone, by name.
#[derive(Default, Serialize, Deserialize)]
struct Added {
    repositories: BTreeMap<Label, PathBuf>,
}

impl Kept for Added {
    const NAME: &'static str = "served.json";
}

/// A clone that is asked again and again. It keeps its index for as long as nothing changes.
pub struct Warm {
    checkout: Checkout,
    /// The device and the inode of its `.git`.
    mark: Option<(u64, u64)>,
}

impl Warm {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let checkout = Checkout::discover(Checkout::discover(folder)?.root())?;
        Ok(Self { mark: Self::mark(&checkout), checkout: checkout.watched() })
    }

    fn mark(checkout: &Checkout) -> Option<(u64, u64)> {
        checkout.root().join(".git").metadata().ok().map(|it| (it.dev(), it.ino()))
    }

    pub fn root(&self) -> &Path {
        self.checkout.root()
    }

    /// Absent once the folder holds another repository, or none: git would then take it for a part
    /// of the one around it.
    pub fn context<'a>(&self, settings: Settings, host: &'a dyn Host) -> Option<Context<'a>> {
        let settings = Settings { folder: self.root().to_owned(), ..settings };
        (Self::mark(&self.checkout) == self.mark)
            .then(|| Context::of(self.checkout.clone(), settings, host))
    }
}

impl Context<'_> {
    /// The email of the person who is asking.
    pub fn identity(&self) -> Result<Email, Error> {
        crate::caller::identity(self)
    }

    pub fn added_repositories(&self) -> Result<BTreeMap<Label, PathBuf>, Error> {
        Ok(Added::read(self)?.repositories)
    }

    /// With no folder, it is forgotten.
    pub fn keep_repository(&self, name: &Label, folder: Option<&Path>) -> Result<(), Error> {
        Added::replace(self, || {
            let mut added = Added::read(self)?;
            added.repositories.remove(name);
            added.repositories.extend(folder.map(|it| (name.clone(), it.to_owned())));
            Ok((added, ()))
        })
    }

    /// Moves the branch that is checked out forward to the remote's, unless its settings would
    /// break what works here.
    pub fn pull(&self) -> Result<(), Error> {
        let (checkout, _turn) = (self.checkout(), Lander::wait(self)?);
        let Some(branch) = ask(checkout, &["symbolic-ref", "-q", "--short", "HEAD"])? else {
            return Err(Error::new(Code::Git, "no branch is checked out", "Check one out."));
        };
        let tip = changing::tip(self, &branch, Land::Push)?;
        if let Some(head) = changing::resolve(checkout, "HEAD")?.filter(|it| *it != tip)
            && let Err(error) = check_settings(checkout, &tip)
            && check_settings(checkout, &head).is_ok()
        {
            return Err(Error {
                hint: format!("This server stays at {} until that is mended.", head.short()),
                ..error
            });
        }
        match checkout.run(&["merge", "-q", "--ff-only", "--no-autostash", tip.as_str()]) {
            Err(GitError::Failed { stderr, .. }) => {
                let message = format!("`{branch}` cannot follow the remote's: {stderr}");
                Err(Error::new(Code::Git, message, "Mend the server's clone by hand."))
            }
            merged => Ok(merged.map(drop)?),
        }
    }
}

/// Reads every table of a commit's `tenet.toml` that a server needs.
fn check_settings(checkout: &Checkout, commit: &CommitId) -> Result<(), Error> {
    Policy::at(checkout, commit)?;
    Catalog::at(checkout, commit)?;
    let folder = tempfile::tempdir().map_err(Error::internal)?;
    let file = folder.path().join(policy::FILE);
    std::fs::write(&file, policy::file_at(checkout, commit)?)
        .map_err(|it| crate::local::failed("write", &file, it))?;
    let root = folder.path();
    let read = crate::record::pinned(root)
        .and(crate::policy::Policy::under(root))
        .and(check_index_settings(root));
    read.map_err(|error| Error {
        message: format!("in commit {}, {error}", commit.short()),
        ..error
    })
}

fn check_index_settings(root: &Path) -> Result<(), Error> {
    tenet_graph::check_settings(root)
        .map_err(|error| Error::new(Code::BadSetting, error, "Mend it."))
}

/// The secret of this name, or else that of the variable. Absent for a public client.
pub fn client_secret(name: Option<&str>) -> Result<Option<String>, Error> {
    let named = name.map(|name| vault::value(&ids::label(name)?)).transpose()?;
    Ok(named.or(std::env::var(vault::CLIENT_SECRET_VARIABLE).ok().filter(|it| !it.is_empty())))
}
