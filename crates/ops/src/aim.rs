//! Where work is to be done, as every command that asks for some takes it.

use std::collections::BTreeSet;

use tenet_state::{Land, MAX_SCOPES, Scope};

use crate::changing::policy::{self, Policy};
use crate::changing::{ask, git, resolve};
use crate::scopes::Resolver;
use crate::{Code, Context, Error};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Aim {
    /// Keep the work to these folders, files or globs [default: the whole repository]
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    /// Also allow a file or a folder that does not exist yet
    #[arg(long, value_name = "PATH")]
    pub new: Vec<String>,
    /// Where it starts from and lands [default: `[change] branch`, or the current one]
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
}

impl Aim {
    pub(crate) fn scopes(&self, context: &Context) -> Result<Vec<Scope>, Error> {
        if self.at.is_empty() && self.new.is_empty() {
            return Ok(vec![Scope::Root]);
        }
        let scopes = context.with_index(|index| {
            let resolver = Resolver::new(context, index);
            let new = self.new.iter().map(|typed| resolver.future(typed));
            resolver
                .scopes(&self.at)?
                .into_iter()
                .map(Ok)
                .chain(new)
                .collect::<Result<BTreeSet<_>, _>>()
        });
        let scopes = scopes.map_err(|error| match error.code {
            Code::UnknownScope if !error.hint.starts_with("Did you") => Error {
                hint: "`--at` takes what exists, and `--new` a path that is yet to be made.".into(),
                ..error
            },
            _ => error,
        })?;
        let hint = "Give a folder or a glob that holds the files, such as `**/*.py`.";
        match scopes.iter().find(|scope| matches!(scope, Scope::Node { .. })) {
            Some(node) => Err(Error::new(Code::BadScope, format!("`{node}` names no paths"), hint)),
            None if scopes.len() > MAX_SCOPES => Err(Error::new(
                Code::TooLarge,
                format!("a task has at most {MAX_SCOPES} scopes"),
                hint,
            )),
            None => Ok(Vec::from_iter(scopes)),
        }
    }

    pub(crate) fn branch(&self, context: &Context) -> Result<String, Error> {
        let checkout = context.checkout();
        let Some(head) = resolve(checkout, "HEAD")? else {
            return Err(Error::new(
                Code::UnknownCommit,
                "nothing is committed yet",
                "A task starts from a commit.",
            ));
        };
        let committed = Policy::at(checkout, &head)?;
        committed.warn_of_idle_scopes(context, &head)?;
        let on_disk = std::fs::read(checkout.root().join(policy::FILE)).unwrap_or_default();
        let workflows = |bytes: &[u8]| {
            tenet_graph::parse_settings::<toml::Table>(bytes).ok()?.remove("workflow")
        };
        if Policy::parse(&on_disk).as_ref() != Ok(&committed)
            || workflows(&on_disk) != workflows(&policy::file_at(checkout, &head)?)
        {
            context
                .host
                .warn("gates, workflows and [change] count only once tenet.toml is committed");
        }
        let current = ask(checkout, &["symbolic-ref", "-q", "HEAD"])?;
        let current = current.and_then(|it| Some(it.strip_prefix("refs/heads/")?.to_owned()));
        let hint = "Name one with `--branch`, or set `branch` under [change] in tenet.toml.";
        let Some(branch) = self.branch.clone().or(committed.branch.clone()).or(current) else {
            return Err(Error::new(Code::Usage, "no branch is checked out", hint));
        };
        let [local, remote] = ["heads", "remotes/*"].map(|place| format!("refs/{place}/{branch}"));
        let is_valid = ask(checkout, &["check-ref-format", &local])?.is_some();
        let found = git(checkout, &["for-each-ref", "--format=%(refname)", &local, &remote])?;
        if !is_valid || !found.lines().any(|name| name.ends_with(&format!("/{branch}"))) {
            return Err(Error::new(
                Code::UnknownCommit,
                format!("there is no branch `{branch}`"),
                hint,
            ));
        }
        if committed.land != Land::Local && !found.contains("refs/remotes/") {
            context
                .host
                .warn(&format!("work starts from the remote's `{branch}`, so push that first"));
        }
        Ok(branch)
    }
}
