//! All the definitions of one `tenet.toml`, with the built-in ones that it does not hide.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::IgnoredAny;
use tenet_git::Checkout;
use tenet_graph::Lines;
use tenet_state::{Asks, CommitId, Label, MAX_DEPTH, MAX_WORKS, Work};
use toml::Spanned;

use super::definition::{Definition, File, Flaw, Part, Written};
use crate::changing::policy::{FILE, file_at, is_slip};
use crate::output::listed;
use crate::text::headline;
use crate::{Code, Context, Error};

const BASELINE: &[u8] = include_bytes!("baseline.toml");
const HINT: &str =
    "Mend it, and commit it. docs/workflows.md has the form of [[workflow]] and [[schedule]].";

type Version = (Label, u32);

pub(crate) struct Catalog {
    definitions: BTreeMap<Version, Definition>,
    own: BTreeSet<Label>,
    pub(crate) schedules: Vec<Written>,
}

/// What expanding a definition would make.
#[derive(Clone, Copy)]
struct Size {
    works: usize,
    depth: usize,
}

impl Catalog {
    pub(crate) fn at(checkout: &Checkout, commit: &CommitId) -> Result<Self, Error> {
        Self::parse(&file_at(checkout, commit)?).map_err(|error| Error {
            message: format!("in commit {}, {error}", commit.short()),
            ..error
        })
    }

    /// As the work tree has them, which is what their author wants to see.
    pub(crate) fn on_disk(context: &Context) -> Result<Self, Error> {
        match std::fs::read(context.checkout().root().join(FILE)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::new(
                Code::Io,
                format!("cannot read {FILE}: {error}"),
                "Check its permissions.",
            )),
            bytes => Self::parse(&bytes.unwrap_or_default()),
        }
    }

    fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let read = |bytes| {
            tenet_graph::parse_settings::<File>(bytes)
                .map_err(|it| Error::new(Code::BadFile, it, HINT))
        };
        let tables = tenet_graph::parse_settings::<BTreeMap<Spanned<String>, IgnoredAny>>(bytes)
            .unwrap_or_default();
        let slip = tables
            .keys()
            .flat_map(|key| ["workflow", "schedule"].map(|meant| (key, meant)))
            .find_map(|(key, meant)| {
                let (at, key) = (key.span().start, key.get_ref());
                is_slip(key, meant)
                    .then(|| (at, format!("it has `{key}`, and the table is called `{meant}`")))
            });
        let (file, baseline) = (read(bytes)?, read(BASELINE)?);
        slip.map_or_else(|| Self::of(file, baseline), Err).map_err(|(at, why)| {
            let line =
                Lines::of(&tenet_graph::decode(bytes).unwrap_or_default()).line_at(at as u32);
            Error::new(Code::BadFile, format!("{FILE}:{line}: {why}"), HINT)
        })
    }

    fn of(file: File, baseline: File) -> Result<Self, Flaw> {
        let own = BTreeSet::from_iter(file.workflow.iter().map(|it| it.get_ref().name.clone()));
        let built_in = baseline.workflow.into_iter().filter(|it| !own.contains(&it.get_ref().name));
        let (mut definitions, mut places) = (BTreeMap::new(), Vec::new());
        for spanned in file.workflow.into_iter().chain(built_in) {
            let (at, definition) = (spanned.span().start, spanned.into_inner());
            definition.check(at)?;
            let (name, version) = (definition.name.clone(), definition.version);
            if definitions.insert((name.clone(), version), definition).is_some() {
                return Err((at, format!("version {version} of `{name}` is defined twice")));
            }
            places.push((at, (name, version)));
        }
        let (mut catalog, mut sizes) =
            (Self { definitions, own, schedules: Vec::new() }, BTreeMap::new());
        // A built-in one that invokes a name which the file has taken is checked when it is bound.
        for (at, version) in places.iter().filter(|(_, (name, _))| catalog.own.contains(name)) {
            catalog.measure(&catalog.definitions[version], *at, &mut Vec::new(), &mut sizes)?;
        }
        for spanned in file.schedule {
            let (at, schedule) = (spanned.span().start, spanned.into_inner());
            schedule.cadence().map_err(|(place, why)| (place.unwrap_or(at), why))?;
            let inputs = schedule.inputs.keys().cloned().collect();
            let definition = catalog.find(&schedule.workflow).map_err(|it| (at, it.message))?;
            super::check_inputs(definition, &inputs).map_err(|it| (at, it.message))?;
            if catalog.schedules.iter().any(|other| other.name == schedule.name) {
                return Err((at, format!("schedule `{}` is written twice", schedule.name)));
            }
            catalog.schedules.push(schedule);
        }
        Ok(catalog)
    }

    /// Each definition is counted once, from the counts of those that it invokes. So a tree that
    /// would be enormous is refused without a node of it being made.
    fn measure(
        &self,
        definition: &Definition,
        at: usize,
        path: &mut Vec<Version>,
        sizes: &mut BTreeMap<Version, Size>,
    ) -> Result<Size, Flaw> {
        let (name, key) = (&definition.name, (definition.name.clone(), definition.version));
        let too_deep =
            |name: &Label| (at, format!("`{name}` nests more than {MAX_DEPTH} levels deep"));
        if let Some(size) = sizes.get(&key) {
            return Ok(*size);
        }
        if let Some(start) = path.iter().position(|it| *it == key) {
            let way = path[start..].iter().map(|it| it.0.as_str()).chain([name.as_str()]);
            return Err((
                at,
                format!("`{name}` invokes itself: {}", Vec::from_iter(way).join(" > ")),
            ));
        }
        if path.len() >= MAX_DEPTH {
            return Err(too_deep(&path[0].0));
        }
        path.push(key.clone());
        let mut size = Size { works: 0, depth: 1 };
        for member in definition.members() {
            let Part::Workflow(typed) = member.get_ref().part() else {
                size.works += 1;
                continue;
            };
            let at = if self.own.contains(name) { member.span().start } else { at };
            let inner = self.find(typed).map_err(|error| (at, error.message))?;
            if let Some(input) = inner.takes.difference(&definition.takes).next() {
                return Err((
                    at,
                    format!("`{}` takes `{input}`, so `{name}` must take it too", inner.name),
                ));
            }
            let Size { works, depth } = self.measure(inner, at, path, sizes)?;
            size = Size { works: size.works + works, depth: size.depth.max(depth + 1) };
        }
        path.pop();
        match size {
            Size { depth, .. } if depth > MAX_DEPTH => Err(too_deep(name)),
            Size { works, .. } if works > MAX_WORKS => Err((
                at,
                format!("`{name}` has {works} works in all, and the limit is {MAX_WORKS}"),
            )),
            size => Ok(*sizes.entry(key).or_insert(size)),
        }
    }

    /// As [`Self::find`], for one that is about to be expanded.
    pub(crate) fn root(&self, typed: &str) -> Result<&Definition, Error> {
        let definition = self.find(typed)?;
        let size = self.measure(definition, 0, &mut Vec::new(), &mut BTreeMap::new());
        size.map(|_| definition).map_err(|(_, why)| Error::new(Code::BadFile, why, HINT))
    }

    /// By `NAME` for the newest version, or by `NAME@VERSION`.
    pub(crate) fn find(&self, typed: &str) -> Result<&Definition, Error> {
        let (name, versions) = match typed.split_once('@') {
            Some((name, version)) => (name, version.trim().parse().ok().map(|it| (it, it))),
            None => (typed, Some((0, u32::MAX))),
        };
        let found = name.parse::<Label>().ok().zip(versions).and_then(|(name, (from, to))| {
            self.definitions.range((name.clone(), from)..=(name, to)).next_back()
        });
        found.map(|(_, definition)| definition).ok_or_else(|| {
            let names = BTreeSet::from_iter(self.definitions.keys().map(|(name, _)| name));
            let hint = format!(
                "These are defined: {}. A new one counts once it is committed.",
                listed(names.iter().take(30))
            );
            Error::new(
                Code::UnknownId,
                format!("there is no workflow `{}`", headline(typed, 70)),
                hint,
            )
        })
    }

    /// Each with whether it is built in.
    pub(crate) fn all(&self) -> impl Iterator<Item = (&Definition, bool)> {
        self.definitions.values().map(|it| (it, !self.own.contains(&it.name)))
    }

    pub(crate) fn has_command(&self, command: &str, work: &Work) -> bool {
        let mut members = self.definitions.values().flat_map(Definition::members);
        members.any(|member| {
            let member = member.get_ref();
            matches!(member.part(), Part::Work(Asks::Command, own) if own == command)
                && (member.effect(), member.attempts(), member.timeout_seconds())
                    == (work.effect, work.attempts, work.timeout_seconds)
        })
    }
}
