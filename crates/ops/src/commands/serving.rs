//! What a server needs of a clone, besides the operations that it offers.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenet_git::{Checkout, GitError};
use tenet_record::Email;
use tenet_state::{Label, Land};

use crate::changing::landing::Lander;
use crate::changing::{self, ask};
use crate::local::Kept;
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

    /// Moves the branch that is checked out forward to the remote's.
    pub fn pull(&self) -> Result<(), Error> {
        let (checkout, _turn) = (self.checkout(), Lander::wait(self)?);
        let Some(branch) = ask(checkout, &["symbolic-ref", "-q", "--short", "HEAD"])? else {
            return Err(Error::new(Code::Git, "no branch is checked out", "Check one out."));
        };
        let tip = changing::tip(self, &branch, Land::Push)?;
        match checkout.run(&["merge", "-q", "--ff-only", "--no-autostash", tip.as_str()]) {
            Err(GitError::Failed { stderr, .. }) => {
                let message = format!("`{branch}` cannot follow the remote's: {stderr}");
                Err(Error::new(Code::Git, message, "Mend the server's clone by hand."))
            }
            merged => Ok(merged.map(drop)?),
        }
    }
}

/// The secret of this name, or else that of the variable. Absent for a public client.
pub fn client_secret(name: Option<&str>) -> Result<Option<String>, Error> {
    let named = name.map(|name| vault::value(&ids::label(name)?)).transpose()?;
    Ok(named.or(std::env::var(vault::CLIENT_SECRET_VARIABLE).ok().filter(|it| !it.is_empty())))
}
