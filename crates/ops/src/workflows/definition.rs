//! Workflows and schedules as people write them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use tenet_state::{
    Asks, DEFAULT_ATTEMPTS, Effect, Label, MAX_ATTEMPTS, MAX_INPUTS, MAX_MEMBERS, MAX_SCOPES,
    MAX_STEPS, Scope,
};
use toml::Spanned;

use crate::changing::policy::{MAX_TIMEOUT_SECONDS, is_slip, scopes};
use crate::commands::org::email;

const DEFAULT_TIMEOUT_SECONDS: u32 = 3_600;

/// Where in its file something is wrong, and what.
pub(super) type Flaw = (usize, String);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct File {
    pub(super) workflow: Vec<Spanned<Definition>>,
    pub(super) schedule: Vec<Spanned<Written>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Definition {
    pub(crate) name: Label,
    pub(crate) version: u32,
    pub(crate) title: Option<String>,
    #[serde(default)]
    pub(crate) takes: BTreeSet<Label>,
    #[serde(default, rename = "step")]
    pub(crate) steps: Vec<Spanned<BTreeMap<Label, Spanned<Member>>>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Member {
    edit: Option<String>,
    judge: Option<String>,
    command: Option<String>,
    person: Option<String>,
    plan: Option<String>,
    survey: Option<String>,
    ratify: Option<String>,
    concern: Option<String>,
    /// A name, which can end in `@` and a version.
    workflow: Option<String>,
    #[serde(default, deserialize_with = "scopes")]
    pub(super) at: Vec<Scope>,
    pub(super) to: Option<String>,
    #[serde(default)]
    pub(super) needs: BTreeSet<Label>,
    attempts: Option<u32>,
    effect: Option<Effect>,
    timeout_seconds: Option<u32>,
    pub(super) assignee: Option<String>,
    pub(super) obligation: Option<Label>,
}

#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Work(Asks, &'a str),
    Workflow(&'a str),
}

/// A `[[schedule]]`. It does nothing until someone declares it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Written {
    pub(crate) name: Label,
    pub(crate) workflow: String,
    pub(crate) convener: String,
    pub(crate) every: Option<Spanned<String>>,
    pub(crate) cron: Option<Spanned<String>>,
    pub(crate) zone: Option<Spanned<String>>,
    #[serde(default)]
    pub(crate) overlap: bool,
    #[serde(default)]
    pub(crate) inputs: BTreeMap<Label, String>,
    #[serde(default, deserialize_with = "scopes")]
    pub(crate) at: Vec<Scope>,
}

impl Definition {
    pub(super) fn members(&self) -> impl Iterator<Item = &Spanned<Member>> {
        self.steps.iter().flat_map(|step| step.get_ref().values())
    }

    /// All that does not depend on another definition.
    pub(super) fn check(&self, at: usize) -> Result<(), Flaw> {
        let name = &self.name;
        if !(1..=MAX_STEPS).contains(&self.steps.len()) {
            return Err((
                at,
                format!("`{name}` has {} steps, and needs 1 to {MAX_STEPS}", self.steps.len()),
            ));
        }
        if self.takes.len() > MAX_INPUTS {
            return Err((at, format!("`{name}` takes more than {MAX_INPUTS} inputs")));
        }
        if BTreeSet::from_iter(self.takes.iter().map(variable)).len() < self.takes.len() {
            return Err((at, format!("two inputs of `{name}` differ only in their punctuation")));
        }
        for step in &self.steps {
            let count = step.get_ref().len();
            if !(1..=MAX_MEMBERS).contains(&count) {
                let why =
                    format!("a step of `{name}` has {count} members, and needs 1 to {MAX_MEMBERS}");
                return Err((step.span().start, why));
            }
            for (key, member) in step.get_ref() {
                let flaw = member.get_ref().flaw(&self.takes);
                flaw.map_or(Ok(()), |why| {
                    Err((member.span().start, format!("`{key}` of `{name}` {why}")))
                })?;
            }
        }
        Ok(())
    }
}

impl Member {
    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let works = [
            (Asks::Change, &self.edit),
            (Asks::Judgment, &self.judge),
            (Asks::Command, &self.command),
            (Asks::Job, &self.person),
            (Asks::Plan, &self.plan),
            (Asks::Survey, &self.survey),
            (Asks::Ratification, &self.ratify),
            (Asks::Concern, &self.concern),
        ];
        let works =
            works.into_iter().filter_map(|(asks, text)| Some(Part::Work(asks, text.as_deref()?)));
        works.chain(self.workflow.as_deref().map(Part::Workflow))
    }

    /// It has exactly one, once its definition is checked.
    pub(crate) fn part(&self) -> Part<'_> {
        self.parts().next().unwrap_or(Part::Workflow(""))
    }

    /// A command is uncertain unless it says otherwise.
    pub(super) fn effect(&self) -> Option<Effect> {
        self.command.as_ref().map(|_| self.effect.unwrap_or(Effect::Uncertain))
    }

    pub(super) fn attempts(&self) -> u8 {
        let is_once = [&self.person, &self.ratify, &self.concern].iter().any(|it| it.is_some())
            || self.effect() == Some(Effect::Uncertain);
        self.attempts.map_or(if is_once { 1 } else { DEFAULT_ATTEMPTS }, |it| it as u8)
    }

    pub(super) fn timeout_seconds(&self) -> Option<u32> {
        self.command.as_ref().map(|_| self.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS))
    }

    fn flaw(&self, takes: &BTreeSet<Label>) -> Option<String> {
        let (asks, text) = match self.parts().collect::<Vec<_>>()[..] {
            [Part::Work(asks, text)] => (Some(asks), text),
            [Part::Workflow(name)] => (None, name),
            _ => {
                let kinds = "`edit`, `judge`, `command`, `person`, `workflow`, `plan`, `survey`, `ratify` and `concern`";
                return Some(format!("needs exactly one of {kinds}"));
            }
        };
        let (is_command, is_job) = (asks == Some(Asks::Command), asks == Some(Asks::Job));
        let is_claimed = asks.is_some() && !is_job;
        let options = [
            ("effect", self.effect.is_some(), is_command),
            ("timeout_seconds", self.timeout_seconds.is_some(), is_command),
            ("assignee", self.assignee.is_some(), is_job),
            ("obligation", self.obligation.is_some(), is_job),
            ("attempts", self.attempts.is_some(), is_claimed),
            ("needs", !self.needs.is_empty(), is_claimed),
            ("to", self.to.is_some(), !is_job),
        ];
        let is_spliced = |input: &&Label| {
            is_command
                && text
                    .match_indices(&format!("{{{input}}}"))
                    .any(|(at, _)| !text[..at].ends_with('$'))
        };
        Some(if text.trim().is_empty() {
            "is empty".to_owned()
        } else if let Some((option, ..)) =
            options.iter().find(|(_, is_given, fits)| *is_given && !fits)
        {
            format!("has `{option}`, which its kind does not take")
        } else if self.attempts.is_some_and(|it| !(1..=MAX_ATTEMPTS.into()).contains(&it)) {
            format!("needs 1 to {MAX_ATTEMPTS} attempts")
        } else if self
            .timeout_seconds
            .is_some_and(|it| !(1..=MAX_TIMEOUT_SECONDS).contains(&it.into()))
        {
            format!("needs a `timeout_seconds` from 1 to {MAX_TIMEOUT_SECONDS}")
        } else if let Some(bad) =
            self.assignee.as_deref().filter(|it| !it.contains('{')).and_then(|it| email(it).err())
        {
            format!("has an assignee, and {bad}")
        } else if let Some((typed, meant)) = slip(text, takes).filter(|_| !is_command) {
            format!("has {{{typed}}}, and the input is called `{meant}`")
        } else if self.at.len() > MAX_SCOPES {
            format!("has more than {MAX_SCOPES} scopes")
        } else {
            let input = takes.iter().find(is_spliced)?;
            format!(
                "has {{{input}}} in a command, which gets that input as \"${}\"",
                variable(input)
            )
        })
    }
}

/// A word in braces that is no input, and nearly one.
fn slip<'a>(text: &'a str, takes: &'a BTreeSet<Label>) -> Option<(&'a str, &'a Label)> {
    let words = text.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0));
    let mut others = words.filter(|word| {
        (3..=65).contains(&word.len()) && takes.iter().all(|it| it.as_str() != *word)
    });
    others.find_map(|word| Some((word, takes.iter().find(|it| is_slip(word, it.as_str()))?)))
}

/// The variable in which a command finds an input.
pub(crate) fn variable(input: &Label) -> String {
    format!("TENET_INPUT_{}", input.as_str().to_ascii_uppercase().replace(['-', '.', '/'], "_"))
}
