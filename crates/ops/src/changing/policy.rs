//! The `[change]`, `[[gate]]` and `[[environment]]` tables of `tenet.toml`, as one commit has them.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer};
use tenet_git::Checkout;
use tenet_state::{CommitId, Land, Scope, covers_path};

use super::classes::read_by;
use super::{ask, git};
use crate::deploying::Definition;
use crate::{Code, Context, Error};

pub(crate) const FILE: &str = "tenet.toml";
/// The name under which the ratified checks are a gate.
pub(crate) const CHECKS: &str = "checks";
const KEYS: &str = "[change] takes `land`, `branch`, `policy` and `deployment`. Each [[gate]] takes `name`, \
    `run` or `check`, `timeout_seconds`, `at` and `files`. docs/deploys.md has the keys of an [[environment]].";
const MAX_GATES: usize = 32;
pub(crate) const MAX_TIMEOUT_SECONDS: u64 = 86_400;

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Policy {
    pub(crate) land: Land,
    /// Where tasks go unless they name a branch.
    pub(crate) branch: Option<String>,
    /// More files of those classes.
    #[serde(deserialize_with = "scopes")]
    pub(crate) policy: Vec<Scope>,
    #[serde(deserialize_with = "scopes")]
    pub(crate) deployment: Vec<Scope>,
    #[serde(skip)]
    pub(crate) gates: Vec<Gate>,
    #[serde(skip)]
    pub(crate) environments: Vec<Definition>,
}

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Gate {
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) run: String,
    /// The name of a check on the forge, in place of `run`.
    pub(crate) check: Option<String>,
    #[serde(default = "ten_minutes")]
    pub(crate) timeout_seconds: u64,
    /// It counts only for a change that touches these. None means every change.
    #[serde(default, deserialize_with = "scopes")]
    at: Vec<Scope>,
    /// What it is made of, besides the files that `run` names.
    #[serde(default, deserialize_with = "scopes")]
    files: Vec<Scope>,
}

fn ten_minutes() -> u64 {
    600
}

/// No work tree is at hand to say what a path is, and a folder's scope covers a file of its name.
pub(crate) fn scopes<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Scope>, D::Error> {
    let scope = |typed: String| {
        let scope = match tenet_graph::normalize(&typed) {
            Some(path) if path.is_empty() => Scope::Root,
            Some(pattern) if pattern.contains(['*', '?', '[', '{']) => Scope::Glob { pattern },
            path => Scope::Folder { path: path.unwrap_or(typed) },
        };
        scope.validate().map(|()| scope).map_err(serde::de::Error::custom)
    };
    Vec::deserialize(from)?.into_iter().map(scope).collect()
}

/// Whether a word is all but surely a mistyping of another.
pub(crate) fn is_slip(typed: &str, meant: &str) -> bool {
    typed != meant && strsim::osa_distance(&typed.to_lowercase(), meant) <= 1
}

/// Empty if the commit has none.
pub(crate) fn file_at(checkout: &Checkout, commit: &CommitId) -> Result<Vec<u8>, Error> {
    let blob = ask(checkout, &["rev-parse", "-q", "--verify", &format!("{commit}:{FILE}")])?;
    Ok(blob.map(|blob| checkout.run(&["cat-file", "blob", &blob])).transpose()?.unwrap_or_default())
}

impl Policy {
    pub(crate) fn at(checkout: &Checkout, commit: &CommitId) -> Result<Self, Error> {
        Self::parse(&file_at(checkout, commit)?).map_err(|why| {
            let hint = format!("Mend it in a commit on that branch. {KEYS}");
            Error::new(Code::BadSetting, format!("in commit {}, {why}", commit.short()), hint)
        })
    }

    pub(crate) fn on_disk(context: &Context) -> Result<Self, Error> {
        let path = context.checkout().root().join(FILE);
        let bytes = std::fs::read(&path).map_err(|it| crate::local::failed("read", &path, it))?;
        Self::parse(&bytes).map_err(|why| Error::new(Code::BadSetting, why, KEYS))
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            change: Policy,
            #[serde(default)]
            gate: Vec<Gate>,
            #[serde(default)]
            environment: Vec<Definition>,
        }
        let File { change, gate: gates, environment: mut environments } =
            tenet_graph::parse_settings(bytes).map_err(|it| it.to_string())?;
        let all: toml::Table = tenet_graph::parse_settings(bytes).map_err(|it| it.to_string())?;
        // Other unknown tables may be a newer release's, but these would turn the gates off.
        for (key, meant) in
            all.keys().flat_map(|key| [(key, "gate"), (key, "change"), (key, "environment")])
        {
            if is_slip(key, meant) {
                return Err(format!("{FILE} has `{key}`, and the table is called `{meant}`"));
            }
        }
        if gates.len() > MAX_GATES {
            return Err(format!("{FILE} has more than {MAX_GATES} gates"));
        }
        let mut names = BTreeSet::from([CHECKS]);
        for Gate { name, run, check, timeout_seconds, .. } in &gates {
            let flaw = if !(1..=64).contains(&name.trim().len()) || !names.insert(name) {
                format!("needs a name of its own, of 1 to 64 bytes, other than `{CHECKS}`")
            } else if run.trim().is_empty()
                && check.as_deref().is_none_or(|it| it.trim().is_empty())
            {
                "runs nothing".to_owned()
            } else if !run.is_empty() && check.is_some() {
                "has both `run` and `check`".to_owned()
            } else if !(1..=MAX_TIMEOUT_SECONDS).contains(timeout_seconds) {
                format!("needs a `timeout_seconds` from 1 to {MAX_TIMEOUT_SECONDS}")
            } else {
                continue;
            };
            return Err(format!("gate `{name}` of {FILE} {flaw}"));
        }
        Definition::check_all(&mut environments)?;
        Ok(Self { gates, environments, ..change })
    }

    /// The paths of the plans for nodes.
    pub(crate) fn plans(&self) -> BTreeSet<&str> {
        self.environments.iter().filter_map(|it| it.plan.as_deref()).collect()
    }

    /// Warns of each scope that matches no file of the commit, since a typo there turns a guard off.
    pub(crate) fn warn_of_idle_scopes(
        &self,
        context: &Context,
        commit: &CommitId,
    ) -> Result<(), Error> {
        let of_gates = self.gates.iter().flat_map(|gate| gate.at.iter().chain(&gate.files));
        let scopes: Vec<_> = of_gates.chain(&self.policy).chain(&self.deployment).collect();
        if scopes.is_empty() {
            return Ok(());
        }
        let paths =
            git(context.checkout(), &["ls-tree", "-r", "-z", "--name-only", commit.as_str()])?;
        for scope in scopes {
            if !paths.split_terminator('\0').any(covers_path(std::slice::from_ref(scope))) {
                context.host.warn(&format!(
                    "`{scope}` in {FILE} matches no file. `**/` matches at any depth."
                ));
            }
        }
        Ok(())
    }

    /// The gates that count for a change of these paths. Each counts for a change of itself.
    pub(crate) fn gates_for(&self, paths: &[String]) -> Vec<&Gate> {
        let counts = |gate: &&Gate| {
            let (covers, is_part) = (covers_path(&gate.at), gate.is_made_of());
            gate.at.is_empty() || paths.iter().any(|path| covers(path) || is_part(path))
        };
        self.gates.iter().filter(counts).collect()
    }
}

impl Gate {
    /// A test of whether a change to a file could change what the gate asks.
    pub(crate) fn is_made_of(&self) -> impl Fn(&str) -> bool + '_ {
        let (covers, names) = (covers_path(&self.files), named_by(&self.run));
        move |path| covers(path) || names(path)
    }
}

/// A test of whether a shell command names a file, or a program that reads it.
pub(crate) fn named_by(command: &str) -> impl Fn(&str) -> bool + use<> {
    let words = command.split(|c: char| c.is_whitespace() || ";&|<>()=\"'`".contains(c));
    let named: BTreeSet<_> = words.filter_map(tenet_graph::normalize).collect();
    // The command may change its folder first, so a word can stand for the end of a path.
    move |path| {
        let ends = std::iter::successors(Some(path), |it| Some(it.split_once('/')?.1));
        let mut ends =
            ends.filter(|end| *end == path || end.contains(['/', '.']) || end.ends_with("file"));
        ends.any(|end| named.iter().any(|it| it == end || read_by(it).contains(&end)))
    }
}
