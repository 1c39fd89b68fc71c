use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{CommitId, Environment, Label, Phase, Roster, TaskId, Touch};

use super::trouble::{recalled_in, trouble};
use crate::changing::policy::Policy;
use crate::changing::resolve;
use crate::output::minute;
use crate::record::Texts;
use crate::views::{DeployView, RecallView, summary};
use crate::writing::now;
use crate::{Access, Context, Error, Operation, Page, Render, Style, record};

/// Show what runs in each environment and on each node, as of this clone's last sync
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet fleet show")]
pub struct Show {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Fleet {
    pub environments: Vec<EnvironmentView>,
    /// The changes that were rolled back, and wait for their revert.
    pub unreverted: Vec<RecallView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct EnvironmentView {
    pub name: Label,
    /// Null if that is unknown.
    pub runs: Option<CommitId>,
    /// Null until the first.
    pub deploy: Option<DeployView>,
    pub instances: Vec<InstanceView>,
    /// Why a node has not taken up what it was last told to run.
    pub gaps: Vec<String>,
    /// The tasks that were rolled back, whose changes it still runs.
    pub recalled: Vec<TaskId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct InstanceView {
    pub name: Label,
    pub node: Label,
    pub status: InstanceStatus,
    /// As its node last reported.
    pub revision: Option<CommitId>,
    #[schemars(with = "Option<String>")]
    pub reported: Option<Timestamp>,
    /// How it exited, and the receipt of the last that it printed.
    pub exit: Option<String>,
    pub receipt: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum InstanceStatus {
    Up,
    Exited,
    /// Its node has shut down.
    Stopped,
    /// Its node has not answered the last deploy, or has been silent for too long.
    Unknown,
}

impl Operation for Show {
    type Answer = Fleet;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Fleet, Error> {
        let head = resolve(context.checkout(), "HEAD")?;
        // What runs must be shown also while the settings are broken.
        let policy = head.map(|it| Policy::at(context.checkout(), &it)).transpose();
        let defined = policy
            .inspect_err(|it| context.host.warn(&it.message))
            .ok()
            .flatten()
            .unwrap_or_default();
        record::read_most(context, |view| {
            let (state, mut environments) = (view.state(), Vec::new());
            for environment in state.environments() {
                environments.push(EnvironmentView::new(context, view, environment)?);
            }
            let new =
                defined.environments.iter().filter(|it| state.environment(&it.name).is_none());
            environments.extend(new.map(|it| {
                let (runs, deploy, instances, gaps, recalled) = Default::default();
                EnvironmentView { name: it.name.clone(), runs, deploy, instances, gaps, recalled }
            }));
            let unreverted = state.unreverted().into_iter();
            Ok(Fleet { environments, unreverted: unreverted.map(RecallView::from).collect() })
        })
    }
}

impl EnvironmentView {
    pub(crate) fn new(
        context: &Context,
        view: &View,
        environment: Environment,
    ) -> Result<Self, Error> {
        let (deploy, rosters) =
            (view.state().deploy(environment.last)?, view.state().rosters(&environment.name));
        let exits = rosters
            .iter()
            .flat_map(|(it, _)| it.instances.iter().filter_map(|it| it.exit).chain(it.unbuilt));
        let (texts, mut instances, mut gaps) = (Texts::read(view, exits)?, Vec::new(), Vec::new());
        for (roster, time) in &rosters {
            let node = &roster.node;
            gaps.extend(roster.unbuilt.map(|it| {
                format!("Node {node}: {} (receipt {})", summary(&texts, it), it.short())
            }));
            for instance in &roster.instances {
                let is_touched =
                    deploy.launch.touches.iter().any(|it| it.instance == instance.name);
                let status = match instance.exit {
                    _ if roster.stopped => InstanceStatus::Stopped,
                    _ if roster.until <= now()
                        || (is_touched && roster.turn < environment.aimed) =>
                    {
                        InstanceStatus::Unknown
                    }
                    Some(_) => InstanceStatus::Exited,
                    None => InstanceStatus::Up,
                };
                instances.push(InstanceView {
                    name: instance.name.clone(),
                    node: node.clone(),
                    status,
                    revision: Some(instance.revision.clone()),
                    reported: Some(*time),
                    exit: instance.exit.map(|it| summary(&texts, it)),
                    receipt: instance.exit,
                });
            }
        }
        for Touch { node, instance } in &deploy.launch.touches {
            let roster = rosters.iter().find(|it| it.0.node == *node);
            let is_behind =
                |it: &Roster| it.turn < environment.aimed && it.instance(instance).is_none();
            if roster.map_or(deploy.phase != Phase::RolledBack, |it| is_behind(&it.0)) {
                let (name, node, status) =
                    (instance.clone(), node.clone(), InstanceStatus::Unknown);
                instances.push(InstanceView {
                    name,
                    node,
                    status,
                    revision: None,
                    reported: None,
                    exit: None,
                    receipt: None,
                });
            }
        }
        instances.sort_by(|a, b| (&a.node, &a.name).cmp(&(&b.node, &b.name)));
        let recalled = recalled_in(context, view, &deploy)?;
        let deploy = DeployView::new(view, &deploy)?;
        Ok(Self {
            name: environment.name,
            runs: deploy.runs.clone(),
            deploy: Some(deploy),
            instances,
            gaps,
            recalled,
        })
    }

    /// What a person must see to, if anything.
    pub fn trouble(&self) -> Option<Error> {
        trouble(&self.name, self.deploy.as_ref()?, &self.recalled)
    }
}

impl std::fmt::Display for InstanceStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Render for EnvironmentView {
    fn render(&self, page: &mut Page) {
        let (name, Some(deploy)) = (&self.name, &self.deploy) else {
            return page
                .styled(Style::Heading, format!("{}: nothing has been deployed", self.name));
        };
        page.styled(
            Style::Heading,
            match &self.runs {
                Some(revision) => format!("{name} runs {}", revision.short()),
                None => format!("{name}: what runs is unknown"),
            },
        );
        page.line(format!("  {}", deploy.line()));
        let width = |of: fn(&InstanceView) -> &Label| {
            self.instances.iter().map(|it| of(it).as_str().len()).max().unwrap_or(0)
        };
        let (nodes, names) = (width(|it| &it.node), width(|it| &it.name));
        for it in &self.instances {
            let (node, name, status) = (it.node.as_str(), it.name.as_str(), it.status.to_string());
            let last =
                it.revision.as_ref().zip(it.reported).map(|(revision, time)| {
                    format!("{}  as of {}", revision.short(), minute(time))
                });
            page.line(format!(
                "  {node:<nodes$}  {name:<names$}  {status:<7}  {}",
                last.unwrap_or_else(|| "never reported".to_owned())
            ));
            for (exit, receipt) in it.exit.iter().zip(it.receipt) {
                page.styled(Style::Aside, format!("    {exit} (receipt {})", receipt.short()));
            }
        }
        self.gaps.iter().for_each(|gap| page.line(format!("  {gap}")));
        match self.trouble() {
            Some(trouble) => trouble.render_waiting(page),
            None if deploy.held => {
                page.line("  A person chose this revision, and it stays until one names another.")
            }
            None => {}
        }
    }
}

impl Render for Fleet {
    fn render(&self, page: &mut Page) {
        for environment in &self.environments {
            page.gap();
            environment.render(page);
        }
        if self.environments.is_empty() {
            page.line("There is no environment. An [[environment]] in tenet.toml defines one, once it is committed.");
        }
        self.unreverted.iter().for_each(|recall| recall.render(page));
    }
}
