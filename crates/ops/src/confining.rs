use std::path::{Path, PathBuf};

use tenet_git::Checkout;
use tenet_runner::Sandbox;

use crate::changing::policy::Policy;
use crate::changing::{ask, git};
use crate::{Access, Context, Error, keys, local};
use tenet_state::CommitId;

const UNCONFINED: &str = "tenet.allowUnconfined";

/// What every command that runs a worker's code takes.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Confining {
    /// Let what it runs write only to its own folder and see no key or secret, with bubblewrap
    #[arg(long)]
    pub confine: bool,
    /// Where it is confined, also let it write to this folder
    #[arg(long, value_name = "PATH")]
    pub writable: Vec<PathBuf>,
}

impl Confining {
    /// It fails if confinement is asked for, and this machine cannot give it.
    pub(crate) fn sandbox(&self, context: &Context) -> Result<Option<Sandbox>, Error> {
        if !self.confine {
            return Ok(None);
        }
        let checkout = context.checkout();
        let sandbox = Sandbox {
            writable: self.writable.iter().map(|path| context.typed_path(path)).collect(),
            readable: vec![checkout.root().into(), checkout.common_dir().into()],
            hidden: private_paths(context)?,
        };
        sandbox.check(checkout.root())?;
        Ok(Some(sandbox))
    }

    /// A guest's code must not run with all that the server may do.
    pub(crate) fn for_gates(
        &self,
        context: &Context,
        base: &CommitId,
    ) -> Result<Option<Sandbox>, Error> {
        let runs_any = || {
            Policy::at(context.checkout(), base)
                .map(|it| it.gates.iter().any(|it| it.check.is_none()))
        };
        if !context.is_guest() || !runs_any()? {
            return self.sandbox(context);
        }
        let own = Self { confine: false, writable: context.settings.writable.clone() };
        let Some(sandbox) = own.required(context)?.sandbox(context)? else { return Ok(None) };
        let mut sandbox = without_repositories(context, sandbox)?;
        // A snapshot borrows them, and the record is among them.
        let objects = context.checkout().common_dir().join("objects");
        sandbox.readable.extend(context.check_access(Access::Read).ok().map(|()| objects));
        Ok(Some(sandbox))
    }

    /// For a model's work, which is confined unless this machine cannot and its user allows that.
    pub(crate) fn required(&self, context: &Context) -> Result<Self, Error> {
        let confined = Self { confine: true, ..self.clone() };
        let Err(error) = confined.sandbox(context) else { return Ok(confined) };
        let allowed = git(
            context.checkout(),
            &["config", "--type=bool", "--default=false", "--get", UNCONFINED],
        )?;
        if self.confine || allowed != "true" {
            let hint = format!(
                "{} To let the code of models, guests and instances run without it, run `git config {UNCONFINED} true`.",
                error.hint
            );
            return Err(Error { hint, ..error });
        }
        context.host.warn(&format!(
            "the code of models, guests and instances runs unconfined, as {UNCONFINED} allows"
        ));
        Ok(Self::default())
    }
}

/// Hides this clone, those that its server holds, and their caches.
pub(crate) fn without_repositories(
    context: &Context,
    mut sandbox: Sandbox,
) -> Result<Sandbox, Error> {
    let others = context.settings.served.iter().flat_map(|root| Checkout::discover(root));
    for checkout in others.chain([context.checkout().clone()]) {
        sandbox.hidden.extend(repository_paths(&checkout)?);
    }
    sandbox.hidden.extend(context.settings.cache_dir.clone());
    // The private `/tmp` would cover a program that is installed under the real one.
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_hidden = |folder: &PathBuf| sandbox.hidden.iter().any(|it| folder.starts_with(it));
    let folders = std::env::split_paths(&path)
        .filter(|it| it.starts_with("/tmp") && it != Path::new("/tmp") && !is_hidden(it));
    sandbox.readable = folders.collect();
    Ok(sandbox)
}

/// Every work tree, the git directory, and each remote that is on this machine.
fn repository_paths(checkout: &Checkout) -> Result<Vec<PathBuf>, Error> {
    let trees = git(checkout, &["worktree", "list", "--porcelain", "-z"])?;
    let trees =
        trees.split('\0').filter_map(|line| line.strip_prefix("worktree ")).map(PathBuf::from);
    let urls = ask(checkout, &["config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$"])?
        .unwrap_or_default();
    let urls = urls.split('\0').filter_map(|setting| Some(setting.split_once('\n')?.1));
    let remotes = urls.map(|url| checkout.root().join(url.strip_prefix("file://").unwrap_or(url)));
    Ok(trees.chain(remotes).chain([checkout.root().into(), checkout.common_dir().into()]).collect())
}

/// Keys, secrets, protected texts, and the sockets that would hand them out.
fn private_paths(context: &Context) -> Result<Vec<PathBuf>, Error> {
    let in_home = [
        ".ssh",
        ".gnupg",
        ".git-credentials",
        ".config/git/credentials",
        ".config/gh",
        ".netrc",
        ".local/share/keyrings",
    ];
    let in_home =
        std::env::home_dir().into_iter().flat_map(|home| in_home.map(|name| home.join(name)));
    let sockets = ["SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"].into_iter().filter_map(std::env::var_os);
    let own = local::home()
        .into_iter()
        .chain([local::folder(context), crate::commands::dev::folder(context)]);
    Ok(keys::paths(context)?
        .into_iter()
        .chain(in_home)
        .chain(sockets.map(PathBuf::from))
        .chain(own)
        .collect())
}
