mod set;

use std::time::Instant;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Act, Allotment, AllowanceId, DataClass, Label, Micros, Position};

pub use self::set::{Set, Unset};
use crate::performing::backend::{Backend, Backends};
pub use crate::performing::backend::{Kind, Rule, Size};
use crate::performing::meter::{self, Meter, Source};
use crate::text::headline;
use crate::{
    Access, Code, Confining, Context, Error, Operation, Page, Render, Style, Writing, ids, record,
};

/// List this machine's models and the team's rules, and call none
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet models list")]
pub struct List {}

/// Ask each of this machine's models one short question. It is charged to the budget
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet models probe\n  tenet models probe quick")]
pub struct Probe {
    /// Only these sizes
    #[arg(ignore_case = true)]
    pub sizes: Vec<Size>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Models {
    pub models: Vec<ModelView>,
    pub rules: Vec<Rule>,
    /// Why the first probe that failed did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModelView {
    pub size: Size,
    pub via: String,
    pub name: Option<String>,
    /// The name of its secret.
    pub secret: Option<Label>,
    pub local: bool,
    /// Null unless it was probed.
    pub probe: Option<Probed>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Probed {
    /// The first line of what it said.
    pub reply: Option<String>,
    pub failure: Option<Error>,
    pub duration_ms: u64,
    pub cost_micros: Micros,
}

impl Models {
    fn of(backends: Backends, mut probe: impl FnMut(&Backend) -> Option<Probed>) -> Self {
        let models = Vec::from_iter(backends.all.values().map(|it| ModelView {
            size: it.size,
            via: it.via.to_string(),
            name: it.name.clone(),
            secret: it.secret.clone(),
            local: it.is_local,
            probe: probe(it),
        }));
        let error = models.iter().find_map(|it| it.probe.as_ref()?.failure.clone());
        Self { models, rules: backends.rules, error }
    }
}

impl Operation for List {
    type Answer = Models;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Models, Error> {
        Ok(Models::of(backends(context)?, |_| None))
    }
}

impl Operation for Probe {
    type Answer = Models;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Models, Error> {
        let backends = backends(context)?;
        if let Some(size) = self.sizes.iter().find(|size| !backends.all.contains_key(size)) {
            return Err(Error::new(
                Code::Usage,
                format!("no `{size}` model is set"),
                "`tenet models set` sets one.",
            ));
        }
        Ok(Models::of(backends, |backend| {
            (self.sizes.is_empty() || self.sizes.contains(&backend.size)).then(|| {
                let (began, mut cost_micros) = (Instant::now(), Micros::ZERO);
                let reply = probe(context, backend, &mut cost_micros);
                let duration_ms = began.elapsed().as_millis() as u64;
                Probed { reply: reply.clone().ok(), failure: reply.err(), duration_ms, cost_micros }
            })
        }))
    }

    fn finding(answer: &Models) -> Option<&Error> {
        answer.error.as_ref()
    }
}

/// Warns of a rule that can never fit.
fn backends(context: &Context) -> Result<Backends, Error> {
    let (backends, chart) = (
        Backends::read(context)?,
        record::read(context, |view| Ok(view.state().org().chart().clone())),
    );
    for named in backends.rules.iter().filter_map(|rule| rule.position.as_deref()) {
        if chart.as_ref().is_ok_and(|chart| chart.rank(&Position::named(named)).is_none()) {
            context.host.warn(&format!(
                "a [[model]] in tenet.toml is for `{named}`, and there is no such position"
            ));
        }
    }
    Ok(backends)
}

fn probe(context: &Context, backend: &Backend, cost: &mut Micros) -> Result<String, Error> {
    let source = Source::Backend(backend, None);
    let confining = source
        .harness()
        .map(|_| Confining::default().required(context))
        .transpose()?
        .unwrap_or_default();
    backend.key()?;
    let allowance = Writing::default().contest(context, |transaction| {
        let id = ids::of_request("probe", transaction)?;
        transaction.act(id, &Act::Allotment(Allotment { lead: None }))?;
        Ok(AllowanceId(id))
    })?;
    let meter = Meter {
        context,
        allowance,
        source,
        data: DataClass::Public,
        brief: (None, Vec::new()),
        confining: &confining,
    };
    let reply = meter.answer("Answer in one word.", "What is the capital of France?", &|| true);
    meter::close(context, allowance);
    *cost = record::read(context, |view| {
        Ok(view.state().allowance(allowance).map(|it| it.spent).unwrap_or_default())
    })?;
    let own = |error: Error| Error {
        hint: format!("`tenet models set {}` sets it anew.", backend.size),
        ..error
    };
    reply
        .map(|it| headline(it.trim(), 70))
        .map_err(|it| if it.code == Code::BadModel { own(it) } else { it })
}

impl Render for Models {
    fn render(&self, page: &mut Page) {
        for ModelView { size, via, name, local, probe, .. } in &self.models {
            let (name, local) = (
                String::from_iter(name.iter().map(|it| format!("{it} through "))),
                if *local { ", local" } else { "" },
            );
            page.styled(Style::Label, format!("{size}: {name}{via}{local}"));
            if let Some(Probed { reply, failure, duration_ms, cost_micros }) = probe {
                reply.iter().for_each(|it| {
                    page.line(format!(
                        "  It answered in {duration_ms} ms, for ${cost_micros}: {it}"
                    ))
                });
                failure.iter().for_each(|failure| failure.render(page));
            }
        }
        if self.models.is_empty() {
            page.line("No model is set on this machine. `tenet models set standard` sets one.");
        }
        page.section(
            "Rules, of which the first that fits counts",
            &self.rules,
            usize::MAX,
            |rule| {
                let work = rule.work.map_or_else(|| "any work".to_owned(), |it| it.to_string());
                format!(
                    "{work} for {}: {}",
                    rule.position.as_deref().unwrap_or("anyone"),
                    rule.size
                )
            },
        );
    }
}
