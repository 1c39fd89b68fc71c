mod baseline;
mod docs;
mod fresh;
mod sarif;
mod superseded;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_git::Checkout;
use tenet_graph::history::Snapshot;
use tenet_graph::{Diff, Index, Options};
use tenet_replica::View;

use self::baseline::Baseline;
pub(crate) use self::baseline::FILE as BASELINE;
use crate::bounds::Bounds;
use crate::checking::{self, Finding, Outcome};
use crate::freshness::Tree;
use crate::output::counted;
use crate::scopes::Resolver;
use crate::writing::today;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style, record};

const MAX_SHOWN: usize = 200;

/// Hold the code against the checks that the team has ratified
///
/// It exits 1 if it finds something, and 3 if this clone lacks the record. `tenet remember
/// --forbid`, `--forbid-import` and `--forbid-reach` propose checks.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  tenet check
  tenet check --diff origin/main...HEAD --sarif > tenet.sarif
  tenet check --docs
  tenet check --update-baseline")]
pub struct Check {
    /// Report only what is in these files, folders or globs, or leads through them
    #[arg(value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// Report only what this change brings: `A`, `A..B`, `A...B` or `A^!`. Alone, all that is not committed
    #[arg(long, value_name = "RANGE", num_args = 0..=1, default_missing_value = "")]
    pub diff: Option<String>,
    /// Check Markdown instead: dead paths, symbols and links, and superseded statements
    #[arg(long)]
    pub docs: bool,
    /// Print SARIF 2.1.0
    #[arg(long)]
    pub sarif: bool,
    /// The file of old findings that are held [default: tenet-baseline.json at the root]
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write today's findings to the baseline, so that only new ones fail
    #[arg(long, conflicts_with_all = ["scopes", "diff", "no_baseline"])]
    pub update_baseline: bool,
    /// Report the held findings too
    #[arg(long, conflicts_with = "baseline")]
    pub no_baseline: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Checked {
    /// How many were run. Under `--docs`, how many files were read.
    pub checks: usize,
    pub findings: Vec<Finding>,
    /// How many more the baseline holds.
    pub held: usize,
    /// How many that it holds are no longer found. Zero unless everything was checked.
    pub mended: usize,
    pub gaps: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    #[serde(skip)]
    is_of_docs: bool,
}

impl Operation for Check {
    type Answer = Checked;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Checked, Error> {
        if self.update_baseline {
            context.check_person()?;
        }
        let mut view = context.replica()?.view()?;
        if !self.docs && !view.exists() {
            let hint = "`tenet sync --pull` fetches the team's. `tenet init` starts one.";
            let message = "this clone has no record, so nothing was checked";
            return Err(Error::new(Code::NotFetched, message, hint));
        }
        let mut baseline = Baseline::read(context, &self)?;
        let diff = self.diff.as_deref().map(|range| Diff::read(context.checkout(), Some(range)));
        let diff = diff.transpose()?;
        let find = |index: &Index, options: &Options| {
            view.ask(|view| self.find(context, view, index, options, diff.as_ref()))
        };
        let outcome = match diff.as_ref().filter(|diff| diff.ends_elsewhere).and_then(Diff::end) {
            None => context.read_index(false, find)?,
            Some(commit) => {
                context.index_of(Snapshot::of(context.checkout())?.move_to(commit)?, find)?
            }
        };
        let Outcome { checks, mut findings, gaps } = outcome;
        if self.update_baseline {
            baseline.update(self.docs, &findings)?;
        }
        let (held, left) = baseline.hold(self.docs, &mut findings);
        let mended = if self.scopes.is_empty() && diff.is_none() { left } else { 0 };
        let error = (!findings.is_empty()).then(|| {
            let hint = "Mend each. A person can hold old ones with `--update-baseline`.";
            Error::new(Code::Found, counted(findings.len(), "finding"), hint)
        });
        Ok(Checked { checks, findings, held, mended, gaps, error, is_of_docs: self.docs })
    }

    fn finding(answer: &Checked) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Check {
    /// What the ratified checks find that `diff` brings to a snapshot, less what its baseline holds.
    pub(crate) fn brought(
        context: &Context,
        snapshot: &Checkout,
        diff: &Diff,
    ) -> Result<Outcome, Error> {
        let baseline = Some(snapshot.root().join(baseline::FILE)).filter(|path| path.exists());
        let check = Self { no_baseline: baseline.is_none(), baseline, ..Self::default() };
        let mut outcome = record::read(context, |view| {
            if view.state().ratified().iter().all(|entry| entry.proposal.checks.is_empty()) {
                return Ok(Outcome::default());
            }
            context.index_of(snapshot, |index, it| check.find(context, view, index, it, Some(diff)))
        })?;
        Baseline::read(context, &check)?.hold(false, &mut outcome.findings);
        Ok(outcome)
    }

    /// As [`Self::brought`], for an index that has an edit laid over the work tree.
    pub(crate) fn in_edit(
        context: &Context,
        index: &Index,
        options: &Options,
        diff: &Diff,
    ) -> Result<Outcome, Error> {
        let check = Self::default();
        let mut outcome = context
            .replica()?
            .view()?
            .ask(|view| check.find(context, view, index, options, Some(diff)))?;
        Baseline::read(context, &check)?.hold(false, &mut outcome.findings);
        Ok(outcome)
    }

    fn find(
        &self,
        context: &Context,
        view: &View,
        index: &Index,
        options: &Options,
        diff: Option<&Diff>,
    ) -> Result<Outcome, Error> {
        // A pre-commit hook names more files than a search may.
        let resolver = Resolver::new(context, index);
        let scopes = self.scopes.iter().map(|typed| resolver.scope(typed));
        let scopes = scopes.collect::<Result<Vec<_>, _>>()?;
        let bounds = if scopes.is_empty() { resolver.bounds(&[])? } else { scopes };
        let bounds = Bounds::of(index, bounds);
        if self.docs {
            let mut outcome = docs::audit(context, index, &bounds)?;
            diff.iter().for_each(|diff| fresh::in_docs(index, diff, &mut outcome.findings));
            return Ok(outcome);
        }
        let mut entries = view.state().ratified();
        entries.retain(|entry| !entry.proposal.checks.is_empty());
        let (expired, entries): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.is_expired(today()));
        let mut outcome = Tree::open(context, index, None, |tree| {
            checking::run(tree, view, &entries, options, &|file| bounds.touches(file))
        })?;
        let expired = expired.iter().map(|it| it.id.short());
        outcome.gaps.extend(expired.map(|id| format!("Entry {id} has expired, and was not run.")));
        diff.iter().for_each(|diff| fresh::in_code(index, diff, &entries, &mut outcome.findings));
        Ok(outcome)
    }
}

impl Render for Checked {
    fn render(&self, page: &mut Page) {
        self.findings.iter().take(MAX_SHOWN).for_each(|finding| finding.render(page));
        if let more @ 1.. = self.findings.len().saturating_sub(MAX_SHOWN) {
            page.styled(Style::Aside, format!("and {more} more; `--json` has all"));
        }
        page.gaps(&self.gaps);
        page.gap();
        let found = match self.findings.len() {
            0 => "No finding".to_owned(),
            count => counted(count, "finding"),
        };
        let of = match (self.is_of_docs, self.checks) {
            (true, files) => format!(" in {}", counted(files, "Markdown file")),
            (false, 0) => ": the team has ratified no check".to_owned(),
            (false, checks) => format!(" from {}", counted(checks, "check")),
        };
        let held = (self.held > 0).then(|| format!(" The baseline holds {} more.", self.held));
        page.line(format!("{found}{of}.{}", held.unwrap_or_default()));
        if self.mended > 0 {
            let mended = counted(self.mended, "held finding");
            page.styled(Style::Aside, format!("Mended: {mended}. `--update-baseline` lets go."));
        }
    }
}
