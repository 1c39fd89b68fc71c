use schemars::JsonSchema;
use serde::Serialize;
use tenet_hosts::{Gift, HOSTS, Host, Standing};

use super::{is_on_path, setup};
use crate::{Access, Context, Error, Operation, Page, Render, Style};

/// List the agent hosts, which are set up here, and what their hooks can give
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet hosts list")]
pub struct List {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hosts {
    pub hosts: Vec<HostView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HostView {
    pub name: &'static str,
    pub title: &'static str,
    /// Whether this repository or machine shows signs of it.
    pub seen: bool,
    /// Whole or in part.
    pub installed: bool,
    /// Empty unless it is installed.
    pub missing: Vec<String>,
    pub files: Vec<String>,
    /// What its hooks give.
    #[schemars(with = "Vec<String>")]
    pub hooks: Vec<Gift>,
    /// Why its files cannot be read.
    pub problem: Option<String>,
    #[serde(skip)]
    pub(crate) lacks_user_server: bool,
}

impl Operation for List {
    type Answer = Hosts;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Hosts, Error> {
        let mut setup = setup(context, true)?;
        let mut hosts = Vec::from(HOSTS.map(|host| {
            let standing = setup.standing(host);
            let problem = standing.as_ref().err().map(ToString::to_string);
            let Standing { is_installed, files, missing, lacks_user_server } =
                standing.unwrap_or_default();
            HostView {
                name: host.name,
                title: host.title,
                seen: is_seen(context, host),
                installed: is_installed,
                missing: if is_installed { missing } else { Vec::new() },
                files,
                hooks: host.gifts(),
                problem,
                lacks_user_server,
            }
        }));
        hosts.sort_by_key(|host| host.name);
        Ok(Hosts { hosts })
    }
}

pub(super) fn is_seen(context: &Context, host: &Host) -> bool {
    host.signs.iter().any(|sign| context.checkout().root().join(sign).exists())
        || host.programs.iter().any(|program| is_on_path(program))
}

impl Render for Hosts {
    fn render(&self, page: &mut Page) {
        let row = |[name, title, here, hooks]: [&str; 4]| {
            format!("{name:<13}{title:<17}{here:<12}{hooks}")
        };
        page.styled(Style::Heading, row(["Host", "", "Here", "Its hooks act at"]));
        for host in &self.hosts {
            let here = match host {
                HostView { problem: Some(_), .. } => "unreadable",
                HostView { installed: true, missing, .. } if missing.is_empty() => "installed",
                HostView { installed: true, .. } => "in part",
                HostView { seen: true, .. } => "seen",
                _ => "-",
            };
            let gifts = host.hooks.iter().map(|gift| match gift {
                Gift::Brief => "prompts",
                Gift::Files => "files",
                Gift::Compaction => "compaction",
                Gift::Subagents => "subagents",
                Gift::Stop => "stop",
            });
            let gifts = Some(Vec::from_iter(gifts).join(", ")).filter(|it| !it.is_empty());
            let hooks = gifts.as_deref().unwrap_or("none: use `tenet knowledge export`");
            page.line(row([host.name, host.title, here, hooks]));
        }
        let mut problems = Vec::from_iter(self.hosts.iter().filter_map(|it| it.problem.clone()));
        problems.sort();
        problems.dedup();
        page.gaps(&problems);
    }
}
