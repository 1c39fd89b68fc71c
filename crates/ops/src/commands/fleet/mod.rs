//! What runs where, and how it came there.

mod show;
mod trouble;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{DeployId, FiringStatus};

pub use self::show::{EnvironmentView, Fleet, InstanceStatus, InstanceView, Show};
pub(crate) use self::trouble::trouble_in;
use super::reflex::FiringView;
use crate::changing::policy::Policy;
use crate::changing::resolve;
use crate::deploying::plan_checks::Checked;
use crate::deploying::{Ground, Operator, Responder, Seat};
use crate::limit::Limit;
use crate::output::counted;
use crate::views::DeployView;
use crate::{Access, Code, Context, Error, Operation, Page, Render, ids, record};

const DEPLOYS: Limit = Limit { noun: "limit", default: 10, range: 1..=1_000 };

/// List the last deploys, with what was seen in each phase
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet fleet history\n  tenet fleet history 7c1e")]
pub struct History {
    /// The name of an environment, or the id of one deploy
    pub of: Option<String>,
    /// How many [default: 10]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

/// Hold the plans of a commit against their checks, as the gate `fleet` does
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet fleet check")]
pub struct Check {
    /// The commit
    #[arg(default_value = "HEAD")]
    pub revision: String,
}

/// Have its node restart an instance. Only a person on the board can
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet fleet restart api-1")]
pub struct Restart {
    /// Its name in the plan
    pub instance: String,
    /// The environment, if several have one of that name
    #[arg(long = "in", value_name = "ENVIRONMENT")]
    pub environment: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Deploys {
    /// Newest first.
    pub deploys: Vec<DeployView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlansChecked {
    pub plans: Vec<String>,
    pub checks: usize,
    pub findings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Restarted {
    #[serde(flatten)]
    pub firing: FiringView,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Operation for History {
    type Answer = Deploys;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Deploys, Error> {
        let limit = DEPLOYS.check(self.limit)?;
        record::read(context, |view| {
            let (state, mut names) = (
                view.state(),
                Vec::from_iter(view.state().environments().into_iter().map(|it| it.name)),
            );
            let mut deploys = Vec::new();
            if let Some(typed) = &self.of {
                names.retain(|it| it.as_str().eq_ignore_ascii_case(typed.trim()));
                if names.is_empty() {
                    let id = ids::look_up(typed, |start| state.deploy_ids(start)).ok().flatten();
                    let message = format!(
                        "`{}` is no deploy, and no environment that has had one",
                        crate::text::headline(typed, 70)
                    );
                    let id = id.ok_or_else(|| {
                        Error::new(Code::UnknownId, message, "`tenet fleet history` lists them.")
                    })?;
                    deploys.push(state.deploy(DeployId(id))?);
                }
            }
            deploys.extend(names.iter().flat_map(|it| state.deploys(it).take(limit)));
            deploys.sort_by_key(|it| std::cmp::Reverse(it.time));
            let deploys = deploys.iter().take(limit).map(|it| DeployView::new(view, it));
            Ok(Deploys { deploys: deploys.collect::<Result<_, _>>()? })
        })
    }
}

impl Operation for Check {
    type Answer = PlansChecked;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<PlansChecked, Error> {
        let checkout = context.checkout();
        let unknown = || {
            Error::new(
                Code::UnknownCommit,
                "that names no commit",
                "Give a commit, a branch or a tag.",
            )
        };
        let commit = resolve(checkout, self.revision.trim())?.ok_or_else(unknown)?;
        let policy = Policy::at(checkout, &commit)?;
        let Checked { checks, findings } = Checked::of(checkout, &commit, &policy.plans())?;
        let message = format!("the plans have {}", counted(findings.len(), "finding"));
        let error = (!findings.is_empty())
            .then(|| Error::new(Code::Found, message, "Mend them, and commit."));
        Ok(PlansChecked {
            plans: policy.plans().into_iter().map(str::to_owned).collect(),
            checks,
            findings,
            error,
        })
    }

    fn finding(answer: &PlansChecked) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Operation for Restart {
    type Answer = Restarted;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Restarted, Error> {
        let (instance, operator, ground) =
            (ids::label(&self.instance)?, Operator::person(context)?, Ground::read(context)?);
        let chosen = ground.chosen(self.environment.as_deref())?;
        let found = operator.read(|state| {
            let has_it = chosen.iter().filter(|it| {
                state.rosters(&it.name).iter().any(|it| it.0.instance(&instance).is_some())
            });
            Ok(Vec::from_iter(has_it.filter_map(|it| Some((*it, state.deploys(&it.name).next()?)))))
        })?;
        let [(definition, last)] = &found[..] else {
            let message = match found.len() {
                0 => format!("no node is known to have instance `{instance}`"),
                several => format!("instance `{instance}` is in {several} environments"),
            };
            return Err(Error::new(
                Code::UnknownId,
                message,
                "`tenet fleet` shows them, and `--in` chooses one.",
            ));
        };
        let seat = Seat::or_refuse(context, &definition.name)?;
        let outage =
            Responder { operator: &operator, seat: &seat, definition, last }.restart(&instance)?;
        let outage = outage.ok_or_else(|| Error::internal("a person's restart was held back"))?;
        let firing = record::read(context, |view| FiringView::new(view, &outage))?;
        let hint = "`tenet fleet` shows how it stands.";
        let error = (firing.status == FiringStatus::Failed)
            .then(|| Error::new(Code::WorkerFailed, "it did not come up", hint));
        Ok(Restarted { firing, error })
    }

    fn finding(answer: &Restarted) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Render for Deploys {
    fn render(&self, page: &mut Page) {
        self.deploys.iter().for_each(|deploy| deploy.render(page));
        self.deploys.is_empty().then(|| page.line("Nothing has been deployed."));
    }
}

impl Render for PlansChecked {
    fn render(&self, page: &mut Page) {
        self.findings.iter().for_each(|finding| page.line(finding));
        let [plans, checks, findings] =
            [(self.plans.len(), "plan"), (self.checks, "check"), (self.findings.len(), "finding")];
        page.line(format!(
            "{}.",
            crate::listed([plans, checks, findings].map(|it| counted(it.0, it.1)))
        ));
    }
}

impl Render for Restarted {
    fn render(&self, page: &mut Page) {
        self.firing.render(page);
        self.error.iter().for_each(|error| error.render(page));
    }
}
