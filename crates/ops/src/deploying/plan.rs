//! The tracked file that says which services there are, and which node runs each instance.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tenet_git::Checkout;
use tenet_record::Digest;
use tenet_state::{CommitId, Label, MAX_INSTANCES};

use super::definition::plain;
use super::plan_checks::Check;
use crate::changing::ask;
use crate::{Code, Error};

const MAX_CHECKS: usize = 256;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Plan {
    #[serde(rename = "service")]
    pub(super) services: Vec<Service>,
    #[serde(rename = "instance")]
    pub(super) instances: Vec<Placement>,
    #[serde(rename = "check")]
    pub(super) checks: Vec<Check>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Service {
    #[serde(deserialize_with = "plain")]
    pub(crate) name: Label,
    /// The files and folders that it is built from. It sees no others.
    pub(crate) at: Vec<String>,
    pub(crate) build: Option<String>,
    pub(crate) run: String,
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// By variable, the names of the node's secrets, without their `app/`.
    #[serde(default)]
    pub(crate) secrets: BTreeMap<String, Label>,
    #[serde(default)]
    pub(super) calls: BTreeSet<Label>,
    #[serde(default)]
    pub(super) publishes: BTreeSet<String>,
    #[serde(default)]
    pub(super) subscribes: BTreeSet<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Placement {
    #[serde(deserialize_with = "plain")]
    name: Label,
    #[serde(deserialize_with = "plain")]
    service: Label,
    #[serde(deserialize_with = "plain")]
    node: Label,
    /// Where the services that call it find it.
    address: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

/// One instance as a revision wants it.
#[derive(Clone)]
pub(crate) struct Wanted {
    pub(crate) name: Label,
    pub(crate) node: Label,
    pub(crate) service: Service,
    pub(crate) variables: BTreeMap<String, String>,
    /// Of the service's files and its build command.
    pub(crate) content: Digest,
    /// Of all that a change of which restarts it.
    pub(crate) spec: Digest,
}

pub(super) fn malformed(path: &str, commit: &CommitId, why: impl std::fmt::Display) -> Error {
    let message = format!("in commit {}, {path} {why}", commit.short());
    Error::new(Code::BadSetting, message, "Mend the plan. docs/deploys.md has its form.")
}

fn digest_of(parts: &impl Serialize) -> Result<Digest, Error> {
    Ok(tenet_record::id_of(parts)?)
}

impl Plan {
    /// Absent if the commit has no such file.
    pub(crate) fn at(
        checkout: &Checkout,
        commit: &CommitId,
        path: &str,
    ) -> Result<Option<Self>, Error> {
        let blob = ask(checkout, &["rev-parse", "-q", "--verify", &format!("{commit}:{path}")])?;
        let Some(blob) = blob else { return Ok(None) };
        let parsed = tenet_graph::parse_settings(&checkout.run(&["cat-file", "blob", &blob])?);
        let mut plan: Self = parsed.map_err(|error| {
            let line = error.line.map(|line| format!(" at line {line}")).unwrap_or_default();
            malformed(path, commit, format!("is not understood{line}: {}", error.why))
        })?;
        plan.check().map_err(|why| malformed(path, commit, why))?;
        Ok(Some(plan))
    }

    pub(crate) fn service(&self, name: &Label) -> Option<&Service> {
        self.services.iter().find(|it| it.name == *name)
    }

    fn check(&mut self) -> Result<(), String> {
        if self.services.len().max(self.instances.len()) > MAX_INSTANCES
            || self.checks.len() > MAX_CHECKS
        {
            return Err(format!(
                "has over {MAX_INSTANCES} services or instances, or over {MAX_CHECKS} checks"
            ));
        }
        let (mut services, mut instances) = (BTreeSet::new(), BTreeSet::new());
        for Service { name, at, run, .. } in &mut self.services {
            let paths = at.iter().map(|it| tenet_graph::normalize(it)).collect::<Option<Vec<_>>>();
            *at = paths.filter(|it| !it.is_empty() && !run.trim().is_empty()).ok_or_else(|| {
                format!("needs a `run`, and paths of the repository as `at`, for service `{name}`")
            })?;
            if !services.insert(name.clone()) {
                return Err(format!("has service `{name}` twice"));
            }
        }
        if let Some(twice) = self.instances.iter().find(|it| !instances.insert(&it.name)) {
            return Err(format!("has instance `{}` twice", twice.name));
        }
        let mut named = (self.services.iter().flat_map(|it| &it.calls))
            .chain(self.instances.iter().map(|it| &it.service))
            .chain(self.checks.iter().flat_map(Check::services));
        if let Some(unknown) = named.find(|it| !services.contains(it)) {
            return Err(format!("names `{unknown}`, and has no such service"));
        }
        let mut variables =
            (self.services.iter().flat_map(|it| it.env.keys().chain(it.secrets.keys())))
                .chain(self.instances.iter().flat_map(|it| it.env.keys()));
        let is_plain = |it: &str| it.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        match variables.find(|it| it.is_empty() || !is_plain(it) || it.starts_with("TENET_")) {
            Some(name) => Err(format!("cannot set a variable `{name}`")),
            None => self.checks.iter().try_for_each(Check::check),
        }
    }

    /// Empty if the commit has no such file.
    pub(crate) fn wanted(
        checkout: &Checkout,
        commit: &CommitId,
        path: &str,
    ) -> Result<Vec<Wanted>, Error> {
        let plan = Self::at(checkout, commit, path)?.unwrap_or_default();
        let mut all = Vec::new();
        for service in &plan.services {
            let id = |at: &String| {
                let found =
                    ask(checkout, &["rev-parse", "-q", "--verify", &format!("{commit}:{at}")])?;
                let lacks = || format!("builds `{}` from {at}, which is not there", service.name);
                found.ok_or_else(|| malformed(path, commit, lacks()))
            };
            let ids = service.at.iter().map(id).collect::<Result<Vec<_>, Error>>()?;
            let content = digest_of(&(&service.at, ids, &service.build))?;
            for placement in plan.instances.iter().filter(|it| it.service == service.name) {
                let variables = plan.variables(service, placement);
                let spec = digest_of(&(
                    content,
                    &service.name,
                    &service.run,
                    &service.secrets,
                    &variables,
                ))?;
                let (name, node) = (placement.name.clone(), placement.node.clone());
                all.push(Wanted { name, node, service: service.clone(), variables, content, spec });
            }
        }
        Ok(all)
    }

    /// An instance is told the addresses of just those services that the plan has it call.
    fn variables(&self, service: &Service, placement: &Placement) -> BTreeMap<String, String> {
        let callees = service.calls.iter().map(|callee| {
            let instances = self.instances.iter().filter(|it| it.service == *callee);
            let addresses = Vec::from_iter(instances.filter_map(|it| it.address.as_deref()));
            let name = callee.as_str().to_uppercase().replace('-', "_");
            (format!("TENET_ADDRESS_{name}"), addresses.join(","))
        });
        let own = placement.address.clone().map(|it| ("TENET_ADDRESS".to_owned(), it));
        service
            .env
            .clone()
            .into_iter()
            .chain(placement.env.clone())
            .chain(callees)
            .chain(own)
            .collect()
    }
}
