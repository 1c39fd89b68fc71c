//! Rules that let a leader act on an outage by itself.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::{Transaction, View};
use tenet_state::{Action, EntryId, FiringStatus, Label, Outage, Provision, Reflex};

use super::remember::{Proposed, Providing};
use crate::deploying::plan::Plan;
use crate::deploying::{Ground, prometheus};
use crate::limit::Limit;
use crate::output::minute;
use crate::record::Texts;
use crate::views::summary;
use crate::{
    Access, Code, Context, Error, Operation, Page, Render, Style, Writing, ids, record, text,
};

const TIMEOUT: Limit = Limit {
    noun: "timeout in seconds",
    default: 60,
    range: 1..=Reflex::MAX_TIMEOUT_SECONDS as usize,
};
const WINDOW: Limit = Limit { noun: "window in seconds", default: 600, range: 1..=604_800 };

/// Propose a reflex: when a query gives any series, do one thing, once
///
/// It is an entry named `reflex/NAME`, in force from its ratification until `tenet knowledge retire`.
/// One with the same name takes its place.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet reflex propose hung-api --when 'up{job=\"api\"} == 0' --restart api-1
  tenet reflex propose full-disk --when 'disk_free_ratio < 0.05' --run ./ops/clear-cache --in production")]
pub struct Propose {
    /// Its name
    pub name: String,
    /// A PromQL query, which like an alert's gives nothing while all is well
    #[arg(long, value_name = "QUERY")]
    pub when: String,
    /// The instance to restart
    #[arg(long, value_name = "INSTANCE", required_unless_present = "run", conflicts_with_all = ["run", "timeout"])]
    pub restart: Option<String>,
    /// A shell command, for the leader to run among the files of the revision that is deployed
    #[arg(long, value_name = "COMMAND")]
    pub run: Option<String>,
    /// End the command after so long [default: 60]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<usize>,
    /// A second firing this soon after the last only raises a concern [default: 600]
    #[arg(long, value_name = "SECONDS")]
    pub window: Option<usize>,
    /// The environment [default: the only one]
    #[arg(long = "in", value_name = "ENVIRONMENT")]
    pub environment: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

/// List the reflexes that are in force, and the last firing of each
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet reflex list")]
pub struct List {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reflexes {
    pub reflexes: Vec<ReflexView>,
    /// The last of each reflex, and of each instance that the built-in one has restarted.
    pub firings: Vec<FiringView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReflexView {
    pub name: Label,
    pub entry: EntryId,
    pub environment: Label,
    /// Its query, its action and its window.
    pub rule: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FiringView {
    pub environment: Label,
    /// Null for the built-in reflex.
    pub entry: Option<EntryId>,
    pub instance: Option<Label>,
    pub status: FiringStatus,
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// How its action went, and the receipt of that.
    pub summary: Option<String>,
    pub receipt: Option<Digest>,
}

pub(crate) fn in_words(reflex: &Reflex, text: impl Fn(Digest) -> String) -> String {
    let action = match &reflex.action {
        Action::Restart { instance } => format!("restart {instance}"),
        Action::Run { command, timeout_seconds } => {
            format!("run `{}` for at most {timeout_seconds} s", text(*command))
        }
    };
    let (query, window) = (text(reflex.query), reflex.window_seconds);
    format!(
        "When `{query}` gives a series in {}, {action}, unless that was needed in the last {window} s.",
        reflex.environment
    )
}

impl Operation for Propose {
    type Answer = Proposed;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Proposed, Error> {
        let (name, ground) = (ids::label(&self.name)?, Ground::read(context)?);
        let [definition] = ground.chosen(self.environment.as_deref())?[..] else {
            return Err(Error::new(
                Code::Usage,
                "there are several environments",
                "Choose one with `--in`.",
            ));
        };
        let query = text::EXPRESSION.read(context, &self.when)?;
        let command =
            self.run.as_deref().map(|it| text::EXPRESSION.read(context, it)).transpose()?;
        let action = match &command {
            Some(command) => Action::Run {
                command: Digest::of(command),
                timeout_seconds: TIMEOUT.check(self.timeout)? as u32,
            },
            None => {
                let instance = ids::label(self.restart.as_deref().unwrap_or_default())?;
                let wanted = definition
                    .plan
                    .iter()
                    .map(|it| Plan::wanted(context.checkout(), &ground.tip, it))
                    .next()
                    .transpose()?;
                if !wanted.iter().flatten().any(|it| it.name == instance) {
                    let message = format!("`{}` has no instance `{instance}`", definition.name);
                    return Err(Error::new(
                        Code::Usage,
                        message,
                        "Name one of its plan, or give `--run`.",
                    ));
                }
                Action::Restart { instance }
            }
        };
        let (environment, window_seconds) =
            (definition.name.clone(), WINDOW.check(self.window)? as u32);
        prometheus::try_out(context, definition, &query)?;
        let reflex = Reflex {
            name: name.clone(),
            environment,
            query: Digest::of(&query),
            action,
            window_seconds,
        };
        let bodies = Vec::from_iter([query].into_iter().chain(command));
        let body =
            |digest| bodies.iter().find(|it| Digest::of(it) == digest).cloned().unwrap_or_default();
        let text = format!("Reflex `{name}`. {}", in_words(&reflex, body));
        let provide = |transaction: &mut Transaction| {
            bodies
                .iter()
                .try_for_each(|it| self.writing.file(transaction, "the reflex", it).map(drop))?;
            Ok(Provision::Reflex(reflex.clone()))
        };
        Providing { name: ids::label(&format!("reflex/{name}"))?, text, writing: &self.writing }
            .propose(context, provide)
    }
}

impl Operation for List {
    type Answer = Reflexes;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Reflexes, Error> {
        record::read(context, |view| {
            let (state, reflexes) = (view.state(), view.state().reflexes());
            let texts = Texts::read(view, reflexes.iter().flat_map(|it| it.1.receipts()))?;
            let mut outages =
                Vec::from_iter(state.environments().iter().flat_map(|it| state.outages(&it.name)));
            outages.retain(|it| {
                it.firing.entry.is_none_or(|entry| reflexes.iter().any(|it| it.0 == entry))
            });
            outages.sort_by_key(|it| std::cmp::Reverse(it.time));
            let reflexes = reflexes.into_iter().map(|(entry, it)| {
                let rule = in_words(&it, |it| texts.get_or_say_so(it));
                ReflexView { name: it.name, entry, environment: it.environment, rule }
            });
            let firings =
                outages.iter().map(|it| FiringView::new(view, it)).collect::<Result<_, _>>()?;
            Ok(Reflexes { reflexes: reflexes.collect(), firings })
        })
    }
}

impl FiringView {
    pub(super) fn new(view: &View, outage: &Outage) -> Result<Self, Error> {
        let (Outage { firing, time, status, output, .. }, texts) =
            (outage.clone(), Texts::read(view, outage.output)?);
        Ok(Self {
            environment: firing.environment,
            entry: firing.entry,
            instance: firing.restarts.map(|it| it.0),
            status,
            time,
            summary: output.map(|it| summary(&texts, it)),
            receipt: output,
        })
    }
}

impl Render for FiringView {
    fn render(&self, page: &mut Page) {
        let what = match (self.entry, &self.instance) {
            (None, Some(instance)) => format!("restart of {instance}"),
            (entry, _) => format!("reflex {}", entry.map(|it| it.short()).unwrap_or_default()),
        };
        let said = self.summary.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        page.line(format!(
            "{}  {}  {what}, {}{said}",
            minute(self.time),
            self.environment,
            self.status
        ));
    }
}

impl Render for Reflexes {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Label, "built in");
        page.line(format!(
            "  When an instance exits, restart it, unless that was needed in the last {} s.",
            Reflex::RESTART_WINDOW_SECONDS
        ));
        for ReflexView { name, entry, rule, .. } in &self.reflexes {
            page.styled(Style::Label, format!("{}  {name}", entry.short()));
            page.quote(rule);
        }
        page.gap();
        self.firings.iter().for_each(|firing| firing.render(page));
        self.firings.is_empty().then(|| page.line("None has fired."));
    }
}
