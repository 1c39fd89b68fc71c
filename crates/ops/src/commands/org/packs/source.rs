//! Where a pack comes from, and the batch that it is with its parameters.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use tenet_state::{CommitId, Label, Refusal};

use crate::changing::{commit_id, git};
use crate::commands::org::batch::{MAX_FILE_BYTES, Step, parse};
use crate::output::listed;
use crate::{Code, Context, Error, record};

const FILE: &str = "tenet-pack.toml";
const BUILT_IN: [&str; 5] = [
    include_str!("solo.toml"),
    include_str!("team.toml"),
    include_str!("small-changes.toml"),
    include_str!("honest-tests.toml"),
    include_str!("careful-dependencies.toml"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Source {
    pub(super) name: Label,
    pub(super) version: String,
    pub(super) summary: String,
    #[serde(default)]
    pub(super) parameters: BTreeMap<String, Parameter>,
    #[serde(default)]
    step: Vec<toml::Value>,
    #[serde(skip)]
    pub(super) url: Option<String>,
    #[serde(skip)]
    pub(super) rev: Option<String>,
    #[serde(skip)]
    pub(super) commit: Option<CommitId>,
}

#[derive(Clone, Debug, Deserialize, serde::Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    pub about: String,
    /// Null for one that must be given.
    pub default: Option<String>,
}

impl Source {
    pub(super) fn built_in() -> Result<Vec<Self>, Error> {
        BUILT_IN.iter().map(|text| parse("a built-in pack", text.as_bytes())).collect()
    }

    pub(super) fn named(
        context: &Context,
        typed: &str,
        revision: Option<&str>,
    ) -> Result<Self, Error> {
        let (mut all, typed) = (Self::built_in()?, typed.trim());
        if let Some(found) = all.iter().position(|it| it.name.as_str().eq_ignore_ascii_case(typed))
        {
            let usage = Error::new(Code::Usage, "a built-in pack has no `--rev`", "Leave it out.");
            return if revision.is_some() { Err(usage) } else { Ok(all.swap_remove(found)) };
        }
        if !typed.contains(['/', ':']) {
            let hint =
                format!("Give a git URL, or one of {}.", listed(all.iter().map(|it| &it.name)));
            return Err(Error::new(
                Code::UnknownId,
                format!("no built-in pack is called `{typed}`"),
                hint,
            ));
        }
        match record::read(context, |view| {
            Ok(view.state().org().chart().pack_sources.contains(typed))
        })? {
            true => {
                let fetched = Self::fetch(context, typed, revision.unwrap_or("HEAD"))?;
                Ok(Self { rev: revision.map(str::to_owned), ..fetched })
            }
            false => Err(Refusal::UntrustedSource(typed.to_owned()).into()),
        }
    }

    /// Into a repository of its own, where nothing is checked out or run.
    fn fetch(context: &Context, url: &str, revision: &str) -> Result<Self, Error> {
        let folder = tempfile::tempdir().map_err(tenet_graph::history::SnapshotError::from)?;
        let (checkout, folder) = (context.checkout(), &folder.path().to_string_lossy());
        checkout.run(&["init", "-q", "--bare", "--template=", folder])?;
        let there = |args: &[&str]| git(checkout, &[&["--git-dir", folder], args].concat());
        there(&["fetch", "-q", "--depth=1", "--no-tags", "--", url, revision]).map_err(
            |error| {
                let why = if let tenet_git::GitError::Failed { stderr, .. } = error {
                    stderr
                } else {
                    error.to_string()
                };
                Error::new(
                    Code::Network,
                    format!("cannot fetch {url}: {why}"),
                    "Check the URL and `--rev`.",
                )
            },
        )?;
        let name = format!("FETCH_HEAD:{FILE}");
        let size = there(&["cat-file", "-s", &name]).ok().and_then(|it| it.parse::<usize>().ok());
        if size.is_none_or(|size| size > MAX_FILE_BYTES) {
            let message = format!("{url} has no {FILE} of at most 1 MiB at its root");
            return Err(Error::new(Code::BadFile, message, "Check the URL and `--rev`."));
        }
        let source =
            parse(FILE, &checkout.run(&["--git-dir", folder, "cat-file", "blob", &name])?)?;
        let commit = commit_id(there(&["rev-parse", "FETCH_HEAD^{commit}"])?)?;
        Ok(Self { url: Some(url.to_owned()), commit: Some(commit), ..source })
    }

    /// Values go into the texts of the parsed file, so none can add a step or a field.
    pub(super) fn steps(&self, given: &BTreeMap<String, String>) -> Result<Vec<Step>, Error> {
        let (name, all) = (&self.name, listed(self.parameters.keys()));
        let all = if all.is_empty() { "none" } else { &all };
        let usage = |message| {
            Error::new(
                Code::Usage,
                message,
                format!("Its parameters, for `--set NAME=VALUE`: {all}."),
            )
        };
        if let Some(unknown) = given.keys().find(|key| !self.parameters.contains_key(*key)) {
            return Err(usage(format!("pack {name} has no parameter `{unknown}`")));
        }
        let mut values = BTreeMap::new();
        for (key, Parameter { about, default }) in &self.parameters {
            let value = given.get(key).or(default.as_ref());
            values.insert(
                key.as_str(),
                value.ok_or_else(|| usage(format!("pack {name} needs `{key}`: {about}")))?.as_str(),
            );
        }
        let step = |(mut step, number): (toml::Value, usize)| {
            let bad = |why: &str| {
                let message = format!("step {number} of pack {name}: {}", why.trim());
                Error::new(Code::BadFile, message, "Tell the pack's authors.")
            };
            fill(&mut step, &values).map_err(|key| bad(&format!("it has no parameter `{key}`")))?;
            step.try_into().map_err(|error: toml::de::Error| bad(error.message()))
        };
        self.step.iter().cloned().zip(1..).map(step).collect()
    }
}

/// The error is the name of a parameter that is not declared.
fn fill(value: &mut toml::Value, values: &BTreeMap<&str, &str>) -> Result<(), String> {
    match value {
        toml::Value::Array(items) => items.iter_mut().try_for_each(|item| fill(item, values))?,
        toml::Value::Table(fields) => {
            for (name, field) in fields {
                fill(field, values)?;
                // A parameter is a text, and these two are numbers.
                let number = field.as_str().filter(|_| name == "files" || name == "lines");
                if let Some(number) = number.and_then(|it| it.parse().ok()) {
                    *field = toml::Value::Integer(number);
                }
            }
        }
        toml::Value::String(text) => {
            let mut parts = text.split("{{");
            let first = parts.next().unwrap_or_default().to_owned();
            *text = parts.try_fold(first, |done, part| match part.split_once("}}") {
                Some((key, rest)) => Ok(done + values.get(key.trim()).ok_or(key)? + rest),
                None => Ok::<_, &str>(done + "{{" + part),
            })?;
        }
        _ => {}
    }
    Ok(())
}
