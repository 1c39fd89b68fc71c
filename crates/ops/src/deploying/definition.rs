//! The `[[environment]]` tables of `tenet.toml`.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Deserialize;
use tenet_http::Url;
use tenet_state::{Label, Owner};

use crate::changing::policy::{FILE, MAX_TIMEOUT_SECONDS, named_by};

const MAX_ENVIRONMENTS: usize = 16;
const MAX_PROBES: usize = 16;

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Definition {
    #[serde(deserialize_with = "plain")]
    pub(crate) name: Label,
    pub(crate) deploy: Option<String>,
    /// Without one, `deploy` runs on the earlier revision.
    pub(crate) rollback: Option<String>,
    /// The path of a plan for nodes, in place of the commands.
    pub(crate) plan: Option<String>,
    #[serde(default)]
    pub(crate) health: Vec<Probe>,
    pub(crate) prometheus: Option<String>,
    window_seconds: Option<u64>,
    grace_seconds: Option<u64>,
    every_seconds: Option<u64>,
    timeout_seconds: Option<u64>,
    /// How many rounds of the window may fail.
    #[serde(default = "one")]
    pub(crate) tolerance: u8,
    /// Whether only a person deploys to it.
    #[serde(default)]
    pub(crate) manual: bool,
    /// The environment that must have kept a change first.
    pub(crate) after: Option<Label>,
    owner: Option<Label>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probe {
    pub(crate) run: Option<String>,
    pub(crate) http: Option<String>,
    pub(crate) query: Option<String>,
    pub(crate) min: Option<f64>,
    pub(crate) max: Option<f64>,
}

fn one() -> u8 {
    1
}

/// A name that also serves for a folder and in a variable.
pub(crate) fn plain_name(typed: &str) -> Result<Label, String> {
    let name = typed.parse::<Label>().ok().filter(|it| !it.as_str().contains(['/', '.']));
    name.ok_or_else(|| {
        format!(
            "`{}` is no name: one has up to 64 letters, digits, `-` and `_`, and is not four or \
             more hex digits alone",
            crate::text::headline(typed, 70)
        )
    })
}

pub(super) fn plain<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Label, D::Error> {
    plain_name(&String::deserialize(from)?).map_err(serde::de::Error::custom)
}

impl Definition {
    /// Checks them, and gives each plan its path from the root.
    pub(crate) fn check_all(all: &mut [Self]) -> Result<(), String> {
        if all.len() > MAX_ENVIRONMENTS {
            return Err(format!("{FILE} has more than {MAX_ENVIRONMENTS} environments"));
        }
        let mut earlier = BTreeSet::new();
        for it in all {
            let flaw =
                it.flaw(&earlier).map(|why| format!("environment `{}` of {FILE} {why}", it.name));
            flaw.map_or(Ok(()), Err)?;
            it.plan = it.plan.as_deref().and_then(tenet_graph::normalize);
            earlier.insert(it.name.clone());
        }
        Ok(())
    }

    fn flaw(&self, earlier: &BTreeSet<Label>) -> Option<String> {
        let commands = [&self.deploy, &self.rollback];
        let times =
            [self.window_seconds, self.grace_seconds, self.every_seconds, self.timeout_seconds];
        let is_outside =
            |path: &String| tenet_graph::normalize(path).is_none_or(|it| it.is_empty());
        let flaw = if earlier.contains(&self.name) {
            "is there twice"
        } else if self.deploy.is_some() == self.plan.is_some() {
            "needs either `deploy` or `plan`"
        } else if self.plan.is_some() && self.rollback.is_some() {
            "has a `plan`, whose nodes need no `rollback`"
        } else if commands.into_iter().flatten().any(|it| it.trim().is_empty()) {
            "has an empty command"
        } else if self.plan.as_ref().is_some_and(is_outside) {
            "needs a file of the repository as its `plan`"
        } else if times.into_iter().flatten().any(|it| !(1..=MAX_TIMEOUT_SECONDS).contains(&it)) {
            return Some(format!("needs each time to be from 1 to {MAX_TIMEOUT_SECONDS} seconds"));
        } else if self.window_seconds.is_some() && !self.is_watched() {
            "has a window, and no `health` to watch in it"
        } else if self.health.len() > MAX_PROBES {
            return Some(format!("has more than {MAX_PROBES} probes of `health`"));
        } else if self.after.as_ref().is_some_and(|it| !earlier.contains(it)) {
            "comes `after` one that is not defined above it"
        } else if self.prometheus.as_ref().is_some_and(|it| Url::join(it, "").is_none()) {
            "needs an http or https address as its `prometheus`"
        } else {
            self.health.iter().find_map(Probe::flaw)?
        };
        Some(flaw.to_owned())
    }

    /// If not, the exit code of its command is all that shows its health.
    pub(crate) fn is_watched(&self) -> bool {
        self.plan.is_some() || !self.health.is_empty()
    }

    pub(crate) fn window(&self) -> Duration {
        Duration::from_secs(self.window_seconds.unwrap_or(300))
    }

    /// How long it may take to become healthy.
    pub(crate) fn grace(&self) -> Duration {
        Duration::from_secs(self.grace_seconds.unwrap_or(60))
    }

    pub(crate) fn every(&self) -> Duration {
        Duration::from_secs(self.every_seconds.unwrap_or(10))
    }

    /// For a command, and for the answer of the nodes.
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unwrap_or(600))
    }

    pub(crate) fn owner(&self) -> Owner {
        Owner(self.owner.clone())
    }

    /// A test of whether a change to a file could change how it is deployed or judged.
    pub(crate) fn is_made_of(&self) -> impl Fn(&str) -> bool + '_ {
        let commands = [&self.deploy, &self.rollback].into_iter();
        let commands = commands.chain(self.health.iter().map(|it| &it.run)).flatten();
        let tests = Vec::from_iter(commands.map(|it| named_by(it)));
        move |path| self.plan.as_deref() == Some(path) || tests.iter().any(|names| names(path))
    }
}

impl Probe {
    fn flaw(&self) -> Option<&'static str> {
        let kinds = Vec::from_iter([&self.run, &self.http, &self.query].into_iter().flatten());
        let is_bounded = self.min.or(self.max).is_some();
        if !matches!(kinds[..], [only] if !only.trim().is_empty()) {
            Some("needs just one of `run`, `http` and `query` in each probe of `health`")
        } else if is_bounded != self.query.is_some() {
            Some("needs a `min` or a `max` with each `query`, and with nothing else")
        } else if self.min.zip(self.max).is_some_and(|(min, max)| min > max) {
            Some("has a `min` above its `max`")
        } else if self.http.as_ref().is_some_and(|it| Url::parse(it).is_none()) {
            Some("needs an http or https address in `http`")
        } else {
            None
        }
    }
}
