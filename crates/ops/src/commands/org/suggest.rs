use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::Index;
use tenet_state::{ChangeClass, Label, Org, Position, Rank, Scope, covers_path};

use super::batch::{Batch, Opening, Step};
use super::codeowners;
use super::survey::{Survey, dotted};
use crate::changing::classes::by_name;
use crate::output::listed;
use crate::{Access, Context, Error, Operation, Page, Render};

/// Write a batch with the positions and contracts that the chart lacks
///
/// They come from CODEOWNERS, packages, contracts, CI jobs and deployments. What the chart has, or
/// has closed, is left out. Add holders, and give it to `tenet org apply`.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet org suggest > org.toml\n  tenet org suggest | tenet org apply - --dry-run"
)]
pub struct Suggest {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Suggested {
    /// For `tenet org apply`. Each step has its reason in a comment.
    pub batch: String,
    pub steps: usize,
    pub gaps: Vec<String>,
}

struct Draft<'a> {
    org: &'a Org,
    gaps: Vec<String>,
    /// Each with its reason.
    steps: Vec<(String, Step)>,
    /// The reviewers of the chart and of the steps so far.
    reviewers: Vec<(Position, Scope)>,
}

impl Operation for Suggest {
    type Answer = Suggested;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Suggested, Error> {
        let org = context.replica()?.view()?.ask(|it| Ok::<_, Error>(it.state().org().clone()))?;
        let Draft { steps, gaps, .. } = context.with_index(|index| Ok(Draft::of(index, &org)))?;
        let table = |(reason, step): &(String, Step)| {
            let table =
                toml::to_string(&Batch { step: vec![step.clone()] }).map_err(Error::internal)?;
            Ok(format!("# {}\n{table}", crate::printable(reason)))
        };
        let tables = steps.iter().map(table).collect::<Result<Vec<_>, Error>>()?;
        Ok(Suggested { batch: tables.join("\n"), steps: steps.len(), gaps })
    }
}

impl<'a> Draft<'a> {
    fn of(index: &Index, org: &'a Org) -> Self {
        let posts =
            org.chart().posts.iter().filter(|(_, post)| post.placing.rank == Rank::Reviewer);
        let reviewers =
            posts.flat_map(|(name, it)| it.scopes.iter().map(|it| (name.clone(), it.clone())));
        let (mut draft, survey) = (
            Self { org, gaps: Vec::new(), steps: Vec::new(), reviewers: reviewers.collect() },
            Survey::of(index),
        );
        let rules = codeowners::read(index, &mut draft.gaps);
        for rule in &rules {
            let (handles, emails): (Vec<_>, Vec<_>) =
                rule.owners.iter().cloned().partition(|it| it.starts_with('@'));
            let seat = if handles.is_empty() { "" } else { ". Give their emails as `holders`" };
            let reason = format!("CODEOWNERS names {}{seat}", listed(&rule.owners));
            draft.seat(&rule.scopes, &emails, &reason);
            draft.want(&rule.name(&rules), rule.scopes.clone(), emails, reason);
        }
        for (folder, name) in &survey.packages.0 {
            let short = name.rsplit('/').next().unwrap_or(name);
            draft.want(
                short,
                vec![scope_of(&dotted(folder))],
                Vec::new(),
                format!("Package {name}"),
            );
        }
        for service in &survey.services {
            let scopes = service.folder.iter().map(|it| scope_of(it)).collect();
            draft.want(&service.name, scopes, Vec::new(), format!("Service {}", service.name));
        }
        for (class, name, reason) in [
            (ChangeClass::Gates, "ci", "CI jobs"),
            (ChangeClass::Deployment, "deployment", "Deployments"),
        ] {
            let paths = index.paths().filter(|&(file, _)| !index.is_test(file)).map(|it| it.1);
            let paths = paths.filter(|path| by_name(path) == class);
            // A folder that holds only such files stands for those to come.
            let scopes = paths.map(|path| match tenet_graph::folder_of(path) {
                "" => Scope::File { path: path.to_owned() },
                folder
                    if index.paths_from(&format!("{folder}/")).all(|it| by_name(it.1) == class) =>
                {
                    scope_of(folder)
                }
                _ => Scope::File { path: path.to_owned() },
            });
            draft.want(
                name,
                Vec::from_iter(BTreeSet::from_iter(scopes)),
                Vec::new(),
                reason.to_owned(),
            );
        }
        for file in &survey.contracts {
            draft.contract(&file.path, file.provider.as_deref(), &file.consumers);
        }
        draft
    }

    /// Seats those who do not hold the position that has these scopes already.
    fn seat(&mut self, scopes: &[Scope], emails: &[String], reason: &str) {
        let known = self
            .reviewers
            .iter()
            .find(|(name, own)| scopes.contains(own) && self.org.chart().posts.contains_key(name));
        let Some((position, _)) = known else { return };
        let person = |typed: &str| self.org.person_id(&typed.parse().ok()?);
        let is_new =
            |typed: &&String| person(typed).is_some_and(|it| !self.org.holds(it, position));
        let holders: Vec<_> = emails.iter().filter(is_new).cloned().collect();
        if !holders.is_empty() {
            self.steps
                .push((reason.to_owned(), Step::Fill { position: position.to_string(), holders }));
        }
    }

    /// Has `NAME/reviewer` review those of the scopes that have no reviewer of their own.
    fn want(&mut self, name: &str, mut scopes: Vec<Scope>, holders: Vec<String>, reason: String) {
        let (position, chart) =
            (Position::named(&format!("{}/reviewer", slug(name))), self.org.chart());
        scopes.retain(|scope| self.reviewers.iter().all(|(_, own)| own != scope));
        if scopes.is_empty() || chart.closed.contains_key(&position) {
            return;
        }
        self.reviewers.extend(scopes.iter().map(|scope| (position.clone(), scope.clone())));
        let (name, new) = (position.to_string(), scopes.iter().map(ToString::to_string));
        for (_, step) in &mut self.steps {
            if let Step::Open(Opening { position, scopes, .. }) | Step::Assign { position, scopes } =
                step
                && *position == name
            {
                return scopes.extend(new);
            }
        }
        self.steps.push((
            reason,
            match chart.posts.get(&position) {
                Some(post) => Step::Assign {
                    position: name,
                    scopes: post.scopes.iter().map(ToString::to_string).chain(new).collect(),
                },
                None => Step::Open(Opening {
                    position: name,
                    scopes: new.collect(),
                    holders,
                    ..Opening::default()
                }),
            },
        ));
    }

    fn contract(&mut self, path: &str, provider: Option<&str>, consumers: &BTreeSet<String>) {
        let file = Scope::File { path: path.to_owned() };
        if provider.is_none() {
            self.want(
                "contracts",
                vec![file.clone()],
                Vec::new(),
                "Contracts outside every package".into(),
            );
        }
        let Some(provider) = self.reviewer(&provider.map_or(file, scope_of)) else { return };
        let known = self.org.chart().contracts.iter().find(|(_, it)| covers_path(&it.scopes)(path));
        let contract = known.map_or_else(|| slug(path), |(name, _)| name.to_string());
        if self.org.chart().withdrawn.iter().any(|name| name.as_str() == contract) {
            return;
        }
        if known.is_none() {
            let (contract, position, scopes) =
                (contract.clone(), provider.to_string(), vec![path.to_owned()]);
            self.steps
                .push((format!("Contract {path}"), Step::Expose { contract, position, scopes }));
        }
        for folder in consumers {
            let is_new = |it: &Position| {
                *it != provider && known.is_none_or(|known| !known.1.consumers.contains(it))
            };
            let consumer = self.reviewer(&scope_of(folder)).filter(is_new);
            let step = consumer
                .map(|it| Step::Depend { contract: contract.clone(), position: it.to_string() });
            self.steps.extend(
                step.map(|step| (format!("{folder} depends on what provides {path}"), step)),
            );
        }
    }

    /// The nearest.
    fn reviewer(&self, scope: &Scope) -> Option<Position> {
        let around = self.reviewers.iter().filter(|(_, own)| own.covers(scope));
        around.max_by_key(|(_, own)| own.anchor().len()).map(|(name, _)| name.clone())
    }
}

fn scope_of(folder: &str) -> Scope {
    if folder == "." { Scope::Root } else { Scope::Folder { path: folder.to_owned() } }
}

/// The end of a text, in the letters that a name may have.
fn slug(text: &str) -> String {
    let plain = text
        .to_ascii_lowercase()
        .replace(|c: char| !c.is_ascii_alphanumeric() && !"_./".contains(c), "-");
    let end =
        plain[plain.len().saturating_sub(48)..].trim_matches(|c: char| !c.is_ascii_alphanumeric());
    if end.parse::<Label>().is_ok() { end.to_owned() } else { format!("part-{end}") }
}

impl Render for Suggested {
    fn render(&self, page: &mut Page) {
        self.gaps.iter().for_each(|gap| page.line(format!("# {gap}")));
        page.gap();
        self.batch.lines().for_each(|line| page.line(line));
        if self.steps == 0 {
            page.line("# The chart has all that the work tree suggests.");
        }
    }
}
