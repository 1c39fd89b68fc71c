//! From a commit to a candidate: its scopes, the ratified checks, and the gates of its base.

use std::time::{Duration, Instant};

use tenet_git::Checkout;
use tenet_graph::Diff;
use tenet_graph::history::Snapshot;
use tenet_replica::Transaction;
use tenet_runner::{Job, Sandbox};
use tenet_state::{Candidate, CommitId, Evidence, Footprint, Land, Refusal, Task, covers_path};

use super::footprint::{Classifier, touches};
use super::policy::{self, CHECKS, Gate, Policy};
use super::{ask, candidate, carrying};
use crate::checking::Outcome;
use crate::commands::check::{BASELINE, Check};
use crate::deploying::plan_checks::{self, Checked};
use crate::filing::Filer;
use crate::output::{counted, listed};
use crate::{Access, Code, Context, Error, Page, Render, Writing, record, vault};

/// How much of a gate's output goes back to the worker at once.
const TAIL_LINES: usize = 60;
const MAX_STRAYS: usize = 20;
const TAIL_LINE_CHARS: usize = 300;

pub(crate) struct Gauntlet<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) task: &'a Task,
    /// Absent for a change that has been screened for credentials before.
    pub(crate) screen: Option<&'a Writing>,
    pub(crate) sandbox: Option<&'a Sandbox>,
    pub(crate) is_wanted: &'a dyn Fn() -> bool,
}

/// A commit that passed, with what is yet to be filed.
pub(crate) struct Passed {
    base: CommitId,
    commit: CommitId,
    pack: Vec<u8>,
    pub(crate) footprint: Footprint,
    land: Land,
    runs: Vec<Run>,
    awaits: Vec<String>,
}

pub(crate) struct Run {
    pub(crate) gate: String,
    /// It starts with what ran, on which commit, and how that ended.
    pub(crate) output: String,
    duration: Duration,
    failure: Option<String>,
}

impl Gauntlet<'_> {
    /// The inner error is the first gate that failed.
    pub(crate) fn run(
        &self,
        ends @ [base, commit]: [&CommitId; 2],
    ) -> Result<Result<Passed, Run>, Error> {
        let (checkout, scopes) = (self.context.checkout(), &self.task.work().scopes);
        let (policy, touches) = (Policy::at(checkout, base)?, touches(checkout, base, commit)?);
        let covers = covers_path(scopes);
        let strays: Vec<_> = touches.iter().map(|it| &it.path).filter(|it| !covers(it)).collect();
        match &strays[..] {
            _ if touches.is_empty() => return Err(Refusal::EmptyChange.into()),
            [] => {}
            [only] => return Err(Refusal::OutOfScope((*only).clone()).into()),
            all => {
                let (some, count) = (listed(all.iter().take(MAX_STRAYS)), all.len());
                return Err(Refusal::OutOfScope(format!(
                    "each of {count} files, among them {some},"
                ))
                .into());
            }
        }
        let footprint = record::read(self.context, |view| {
            Ok(Classifier::new(&policy, view)?.footprint(&touches))
        })?;
        let (pack, snapshot) = (carrying::pack(checkout, ends)?, Snapshot::of(checkout)?);
        self.screen.map(|writing| candidate::screen(checkout, writing, ends)).transpose()?;
        candidate::check_links(
            checkout,
            snapshot.check_out(commit.as_str())?.root(),
            ends,
            scopes,
        )?;

        let mut runs = Vec::from_iter(self.checks(snapshot.move_to(commit.as_str())?, ends)?);
        runs.extend(self.plans(&policy, ends)?);
        runs.sort_by_key(|run| run.failure.is_some());
        match self.context.check_access(Access::Read) {
            Ok(()) => snapshot.copy_refs(checkout)?,
            Err(_) => snapshot.keep_only([base.as_str(), commit.as_str()])?,
        }
        let (awaits, gates): (Vec<_>, Vec<_>) =
            policy.gates_for(&footprint.paths).into_iter().partition(|it| it.check.is_some());
        let (awaits, mut gates) =
            (awaits.iter().map(|it| it.name.clone()).collect(), gates.into_iter());
        while runs.iter().all(|run| run.failure.is_none())
            && let Some(gate) = gates.next()
        {
            // A gate finds what those before it built, and none of their edits.
            runs.push(self.gate(gate, snapshot.check_out(commit.as_str())?, commit)?);
        }
        if let Some(failed) = runs.pop_if(|run| run.failure.is_some()) {
            return Ok(Err(failed));
        }
        let (base, commit) = (base.clone(), commit.clone());
        Ok(Ok(Passed { base, commit, pack, footprint, land: policy.land, runs, awaits }))
    }

    /// Absent if the team has ratified none.
    fn checks(
        &self,
        there: &Checkout,
        [base, commit]: [&CommitId; 2],
    ) -> Result<Option<Run>, Error> {
        let began = Instant::now();
        take_settings(there, base)?;
        let diff = Diff::read(self.context.checkout(), Some(&format!("{base}..{commit}")))?;
        let Outcome { checks, findings, gaps } = Check::brought(self.context, there, &diff)?;
        let mut page = Page::default();
        findings.iter().for_each(|finding| finding.render(&mut page));
        page.gaps(&gaps);
        let ran = format!("{} on {commit}", counted(checks, "ratified check"));
        Ok((checks > 0).then(|| Run::found(CHECKS, &ran, findings.len(), &page.to_string(), began)))
    }

    /// Absent if there is no plan for nodes. Settings that cannot be read fail in its place, since
    /// no change could follow them to mend them.
    fn plans(
        &self,
        policy: &Policy,
        ends @ [_, commit]: [&CommitId; 2],
    ) -> Result<Option<Run>, Error> {
        let began = Instant::now();
        let own = match Policy::parse(&super::policy::file_at(self.context.checkout(), commit)?) {
            Ok(own) => own,
            Err(output) => {
                let (gate, failure) = ("settings".to_owned(), Some(format!("found that {output}")));
                return Ok(Some(Run { gate, output, duration: began.elapsed(), failure }));
            }
        };
        Ok(Checked::of_change(self.context.checkout(), [policy, &own], ends)?.map(
            |Checked { checks, findings }| {
                let ran = format!("{} of plans on {commit}", counted(checks, "check"));
                Run::found(plan_checks::GATE, &ran, findings.len(), &findings.join("\n"), began)
            },
        ))
    }

    fn gate(&self, gate: &Gate, there: &Checkout, commit: &CommitId) -> Result<Run, Error> {
        let job = Job {
            variables: vec![
                ("TENET_AGENT".into(), "gate".into()),
                ("TENET_TASK".into(), self.task.id.to_string()),
            ],
            withheld: vault::variables(),
            limit: Some(Duration::from_secs(gate.timeout_seconds)),
            sandbox: self.sandbox,
            ..Job::shell(&gate.run, there.root())
        };
        let ran = job.run(&mut || (self.is_wanted)())?;
        Ok(Run {
            gate: gate.name.clone(),
            output: format!(
                "`{}` on {commit} {}.\n{}",
                gate.run,
                ran.ending,
                vault::scrub(&ran.output.text())
            ),
            duration: ran.duration,
            failure: (!ran.ending.is_success()).then(|| ran.ending.to_string()),
        })
    }
}

/// Gives a snapshot the settings of the base, so that a candidate cannot hide its files from the
/// index or add to the baseline.
pub(crate) fn take_settings(there: &Checkout, base: &CommitId) -> Result<(), Error> {
    for name in [policy::FILE, BASELINE] {
        match ask(there, &["rev-parse", "-q", "--verify", &format!("{base}:{name}")])? {
            Some(_) => there.run(&["checkout", "-q", base.as_str(), "--", name])?,
            None => there.run(&["rm", "-qrf", "--ignore-unmatch", "--", name])?,
        };
    }
    Ok(())
}

impl Passed {
    pub(crate) fn file(
        &self,
        filer: &Filer,
        transaction: &mut Transaction,
    ) -> Result<Candidate, Error> {
        let mut evidence = Vec::new();
        for Run { gate, output, duration, .. } in &self.runs {
            let output = filer.screened(transaction, "the gate's output", output)?;
            let duration_ms = duration.as_millis().try_into().unwrap_or(u32::MAX);
            evidence.push(Evidence { gate: gate.clone(), output, duration_ms });
        }
        Ok(Candidate {
            commit: self.commit.clone(),
            base: self.base.clone(),
            pack: transaction.file(&self.pack)?,
            footprint: self.footprint.clone(),
            land: self.land,
            evidence,
            awaits: self.awaits.clone(),
        })
    }
}

impl Run {
    /// That of a gate of Tenet's own, which any finding fails.
    fn found(gate: &str, ran: &str, findings: usize, details: &str, began: Instant) -> Self {
        let found = counted(findings, "finding");
        Self {
            gate: gate.to_owned(),
            output: format!("{ran}: {found}.\n{details}"),
            duration: began.elapsed(),
            failure: (findings > 0).then(|| format!("has {found}")),
        }
    }

    pub(crate) fn error(&self, hint: String) -> Error {
        let (gate, failure) = (&self.gate, self.failure.as_deref().unwrap_or_default());
        let output = self.output.split_once('\n').map_or("", |(_, printed)| printed);
        let colon = if output.trim().is_empty() { "" } else { ":\n" };
        Error::new(
            Code::GateFailed,
            format!("gate `{gate}` {failure}{colon}{}", tail(output)),
            hint,
        )
    }
}

/// The last lines of what a command printed.
pub(crate) fn tail(output: &str) -> String {
    let lines: Vec<_> = output.trim_end().lines().collect();
    let last = lines[lines.len().saturating_sub(TAIL_LINES)..].iter();
    Vec::from_iter(last.map(|line| crate::text::headline(line, TAIL_LINE_CHARS))).join("\n")
}
