use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Org, Position, Scope};

use super::survey::{ContractFile, Service, Survey};
use crate::output::listed;
use crate::views::ContractView;
use crate::{Access, Context, Error, Operation, Page, Render, Style};

/// Show the services, and the contracts between them
///
/// Services come from compose files, and the files of contracts from OpenAPI documents and schemas.
/// Beside them are the contracts that the board has ratified, which route changes.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org processes")]
pub struct Processes {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Landscape {
    pub services: Vec<ServiceView>,
    /// Those that the work tree has.
    pub found: Vec<ContractFile>,
    /// Those of the chart.
    pub contracts: Vec<ContractView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ServiceView {
    #[serde(flatten)]
    pub service: Service,
    /// The files of the contracts that it provides.
    pub serves: Vec<String>,
    pub consumes: Vec<String>,
    /// Those whose scopes cover its folder.
    pub positions: Vec<Position>,
}

impl Operation for Processes {
    type Answer = Landscape;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Landscape, Error> {
        let org: Org =
            context.replica()?.view()?.ask(|it| Ok::<_, Error>(it.state().org().clone()))?;
        let Survey { services, contracts: found, .. } =
            context.with_index(|it| Ok(Survey::of(it)))?;
        let view = |service: Service| {
            let files = |is_its: &dyn Fn(&ContractFile, &String) -> bool| {
                let its = found
                    .iter()
                    .filter(|it| service.folder.as_ref().is_some_and(|own| is_its(it, own)));
                its.map(|it| it.path.clone()).collect()
            };
            let home = service
                .folder
                .clone()
                .map(|path| if path == "." { Scope::Root } else { Scope::Folder { path } });
            let covers = |scope: &Scope| home.as_ref().is_some_and(|home| scope.covers(home));
            let posts = org.chart().posts.iter().filter(|(_, post)| post.scopes.iter().any(covers));
            ServiceView {
                serves: files(&|it, own| it.provider.as_ref() == Some(own)),
                consumes: files(&|it, own| it.consumers.contains(own)),
                positions: posts.map(|(name, _)| name.clone()).collect(),
                service,
            }
        };
        let services = services.into_iter().map(view).collect();
        Ok(Landscape { services, found, contracts: ContractView::all(&org) })
    }
}

impl Render for Landscape {
    fn render(&self, page: &mut Page) {
        for ServiceView { service, serves, consumes, positions } in &self.services {
            page.styled(
                Style::Label,
                format!("{}  {}:{}", service.name, service.path, service.line),
            );
            let facts = [
                ("is built from", listed(&service.folder)),
                ("depends on", listed(&service.depends_on)),
                ("serves", listed(serves)),
                ("consumes", listed(consumes)),
                ("is in the scope of", listed(positions)),
            ];
            facts
                .iter()
                .filter(|it| !it.1.is_empty())
                .for_each(|(verb, what)| page.line(format!("  {verb} {what}")));
        }
        if self.services.is_empty() {
            page.line("No compose file declares a service.");
        }
        page.section("Contracts in the work tree", &self.found, 100, |it| {
            let consumers = if it.consumers.is_empty() {
                "no known part".into()
            } else {
                listed(&it.consumers)
            };
            format!(
                "{}: from {} to {consumers}",
                it.path,
                it.provider.as_deref().unwrap_or("no known part")
            )
        });
        page.section("Ratified contracts", &self.contracts, 100, ContractView::line);
    }
}
