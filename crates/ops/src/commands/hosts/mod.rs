//! Setting agent hosts up to use Tenet.

mod edits;
mod list;

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_hosts::{Found, HOSTS, Host, Plan, Setup, SetupError};

pub use self::edits::{Edit, Edits};
pub use self::list::{HostView, Hosts, List};
use crate::local::Kept;
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style};

#[derive(Debug, clap::Args)]
pub struct Choice {
    /// Hosts as `tenet hosts list` names them
    #[arg(value_name = "HOST")]
    pub hosts: Vec<String>,
    /// Show the changes, and make none
    #[arg(long)]
    pub dry_run: bool,
    /// Also edit the file in your home, for a host that reads its servers only there
    #[arg(long)]
    pub user: bool,
}

/// Give hosts the MCP server, the hooks and a few lines of instructions
///
/// It edits the hosts' own files in this work tree, and keeps your settings and comments. If one
/// file cannot be edited, none is. With no host, it takes those that this repository or machine
/// shows signs of. Commit the files to set the whole team up.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet hosts install claude
  tenet hosts install codex cursor --dry-run")]
pub struct Install {
    #[command(flatten)]
    pub choice: Choice,
}

/// Take out what `hosts install` put in, and nothing else
///
/// With no host, it takes all that are installed.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet hosts uninstall claude")]
pub struct Uninstall {
    #[command(flatten)]
    pub choice: Choice,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SetUp {
    pub hosts: Vec<&'static str>,
    #[serde(flatten)]
    pub edits: Edits,
    /// What is left for the user to do.
    pub next: Vec<String>,
}

impl Operation for Install {
    type Answer = SetUp;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<SetUp, Error> {
        let Choice { dry_run, user, .. } = self.choice;
        let mut hosts = self.choice.named()?;
        if hosts.is_empty() {
            hosts.extend(HOSTS.iter().filter(|host| list::is_seen(context, host)));
        }
        if hosts.is_empty() {
            let message = "no host was named, and none is seen here";
            return Err(Error::new(Code::Usage, message, choices()));
        }
        let edits = edit(context, user, dry_run, |setup| setup.install(&hosts))?;
        let mut next = Vec::new();
        for Host { name, title, trust, .. } in &hosts {
            next.push(format!("{title}: {trust}"));
            let file = Host::named(name).and_then(Host::user_file).filter(|_| !user);
            next.extend(file.map(|file| {
                format!("{title} reads servers only from {file}. `--user` adds ours there.")
            }));
        }
        if !is_on_path("tenet") {
            next.push("Put `tenet` on PATH, where the hosts look for it.".to_owned());
        }
        Ok(SetUp { hosts: hosts.iter().map(|host| host.name).collect(), edits, next })
    }
}

impl Operation for Uninstall {
    type Answer = SetUp;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<SetUp, Error> {
        let Choice { dry_run, user, .. } = self.choice;
        let mut hosts = self.choice.named()?;
        if hosts.is_empty() {
            hosts = setup(context, user)?.installed()?;
        }
        let edits = edit(context, user, dry_run, |setup| setup.uninstall(&hosts))?;
        let files = hosts.iter().filter(|_| !user).filter_map(|host| host.user_file());
        let next = files.map(|file| format!("If {file} has our server, `--user` takes it out."));
        Ok(SetUp { hosts: hosts.iter().map(|it| it.name).collect(), edits, next: next.collect() })
    }
}

impl Choice {
    /// `Claude Code` and `claude-code` do for `claude`.
    fn named(&self) -> Result<Vec<&'static Host>, Error> {
        let plain = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
        let mut hosts = Vec::new();
        for typed in self.hosts.iter().flat_map(|typed| typed.split(',')) {
            let is_it = |host: &&Host| [host.name, host.title].map(plain).contains(&plain(typed));
            let host = HOSTS.iter().copied().find(is_it).ok_or_else(|| {
                let message = format!("there is no host `{}`", headline(typed, 70));
                Error::new(Code::Usage, message, choices())
            })?;
            hosts.extend((!hosts.contains(&host)).then_some(host));
        }
        Ok(hosts)
    }
}

fn choices() -> String {
    let mut names = HOSTS.map(|host| host.name);
    names.sort_unstable();
    format!("The hosts are {}.", names.join(", "))
}

/// By work tree.
#[derive(Default, Serialize, Deserialize)]
struct Finds {
    found: BTreeMap<String, Found>,
}

impl Kept for Finds {
    const NAME: &'static str = "hosts.json";
}

pub(crate) fn setup(context: &Context, with_home: bool) -> Result<Setup, Error> {
    let root = context.checkout().root();
    let home = std::env::var_os("HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let found = Finds::read(context)?.found.remove(&*root.to_string_lossy()).unwrap_or_default();
    Ok(Setup::new(root, home.as_deref().filter(|_| with_home), found))
}

/// Works out a plan, and makes its changes unless it is a dry run.
pub(crate) fn edit(
    context: &Context,
    with_home: bool,
    is_dry_run: bool,
    plan: impl FnOnce(Setup) -> Result<Plan, SetupError>,
) -> Result<Edits, Error> {
    if is_dry_run {
        return Ok(Edits::new(&plan(setup(context, with_home)?)?, true));
    }
    Finds::replace(context, || {
        let (mut finds, plan) = (Finds::read(context)?, plan(setup(context, with_home)?)?);
        finds.found.insert(context.checkout().root().to_string_lossy().into(), plan.apply()?);
        Ok((finds, Edits::new(&plan, false)))
    })
}

pub(crate) fn is_on_path(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&path).any(|folder| folder.join(&file).is_file())
}

impl Render for SetUp {
    fn render(&self, page: &mut Page) {
        self.edits.render(page);
        if !self.next.is_empty() {
            page.gap();
        }
        self.next.iter().for_each(|step| page.styled(Style::Aside, step));
    }
}
