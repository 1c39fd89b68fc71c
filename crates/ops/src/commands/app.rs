//! The running applications that may report to the record.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Label, Motion};
use tenet_team::Bus;

use super::org::{Asked, Asking};
use crate::output::listed;
use crate::scopes::Resolver;
use crate::{Access, Context, Error, Operation, Page, Render, ids};

/// Propose to let an application report, and to count its concerns from some scopes
///
/// For one that is attached, it replaces the scopes.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet app attach checkout --at src/checkout")]
pub struct Attach {
    /// Letters, digits, `-` and `_`
    pub name: String,
    /// A folder, a file or a symbol that is its own
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to take no more readings from an application
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet app detach checkout")]
pub struct Detach {
    /// Its name
    pub name: String,
    #[command(flatten)]
    pub asking: Asking,
}

/// List the applications that are attached
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet app list")]
pub struct List {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Applications {
    pub applications: Vec<Application>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Application {
    pub name: Label,
    /// Its concerns count from inside these.
    pub scopes: Vec<String>,
    /// Where it publishes on NATS.
    pub subject: String,
}

impl Operation for Attach {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let application = ids::label(&self.name)?;
        let scopes = context.with_index(|index| Resolver::new(context, index).scopes(&self.at))?;
        let attach = Motion::Attach { application, scopes };
        self.asking.ask(context, &[], |_| Ok(vec![attach.clone()]))
    }
}

impl Operation for Detach {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let detach = Motion::Detach { application: ids::label(&self.name)? };
        self.asking.ask(context, &[], |_| Ok(vec![detach.clone()]))
    }
}

impl Operation for List {
    type Answer = Applications;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Applications, Error> {
        let (record, org) = (context.record_id()?, context.org()?);
        let applications = org.applications().iter().map(|(name, scopes)| Application {
            name: name.clone(),
            scopes: scopes.iter().map(ToString::to_string).collect(),
            subject: Bus::subject_of(record, name),
        });
        Ok(Applications { applications: applications.collect() })
    }
}

impl Render for Applications {
    fn render(&self, page: &mut Page) {
        for Application { name, scopes, subject } in &self.applications {
            let scopes = if scopes.is_empty() { "nowhere".to_owned() } else { listed(scopes) };
            page.line(format!("{name}  publishes to {subject}, with concerns from {scopes}"));
        }
        self.applications
            .is_empty()
            .then(|| page.line("No application is attached. `tenet app attach` asks for one."));
    }
}
