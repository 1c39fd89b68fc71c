use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tenet_analysis::runtime::{Observation, Report, Tally};
use tenet_graph::observed::Call;
use tenet_graph::{Confidence, EdgeKind, Index, SymbolRef};

use super::study::{Study, rounded};
use super::{Analysis, Detail, Extent, Name};
use crate::changing::resolve;
use crate::output::{counted, listed, some};
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation};

const RUNS_FILE: &str = "observed-runs-1";
const MAX_FILE_BYTES: usize = 256 << 20;
const MAX_SOURCES: usize = 64;
const MAX_REVISIONS: usize = 64;

/// Lay traces and coverage over the graph, to show what really ran
///
/// What is read is kept in this clone, until its code changes. Each call that a trace shows is then an
/// edge for every command. With no file, this reports what is kept.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  tenet analyze runtime traces.json lcov.info
  tenet analyze runtime lcov.info --revision v1.4
  tenet analyze runtime --at src/mail")]
pub struct Runtime {
    /// Traces in OTLP's JSON, or LCOV coverage. One replaces what was read from the same path
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The commit that ran [default: what a trace says, or else the work tree]
    #[arg(long, value_name = "COMMIT", requires = "files")]
    pub revision: Option<String>,
    /// Report only on these scopes
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    /// First drop all that was read before
    #[arg(long)]
    pub forget: bool,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Runtime {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        if self.forget || !self.files.is_empty() {
            context.check_own()?;
            context.check_access(Access::Write)?;
            self.import(context)?;
        }
        self.extent.study(context, Name::Runtime, &self.at, |study| {
            let observations = kept(study.index)?;
            if observations.is_empty() {
                return Ok("No trace and no coverage is kept. Give `tenet analyze runtime` a file of either.".into());
            }
            Ok(report(study, &observations))
        })
    }
}

impl Runtime {
    /// Every file is read before any is kept.
    fn import(&self, context: &Context) -> Result<(), Error> {
        let reports =
            self.files.iter().map(|it| read(context, it)).collect::<Result<Vec<_>, _>>()?;
        let named = match &self.revision {
            Some(given) => BTreeSet::from([given.as_str()]),
            None => reports.iter().flat_map(|it| it.1.revisions()).collect(),
        };
        if named.len() > MAX_REVISIONS {
            return Err(Error::new(
                Code::TooLarge,
                format!("the traces are of over {MAX_REVISIONS} revisions"),
                "Give those of one release.",
            ));
        }
        let commit = |name: &str| {
            let message = format!(
                "revision `{}` is not in this clone, so its lines cannot be placed",
                headline(name, 70)
            );
            let hint = "Run `git fetch`, or name a commit with the same code with `--revision`.";
            resolve(context.checkout(), name)?
                .map(|it| it.to_string())
                .ok_or_else(|| Error::new(Code::UnknownCommit, message, hint))
        };
        let commits = named
            .into_iter()
            .map(|it| Ok((it, commit(it)?)))
            .collect::<Result<BTreeMap<_, _>, Error>>()?;
        let _turn = crate::local::lock(&crate::local::folder(context))?;
        context.with_index(|index| {
            let (mut observations, mut calls) = if self.forget {
                Default::default()
            } else {
                (kept(index)?, index.observed_calls().to_vec())
            };
            for (source, report) in &reports {
                let (seen, new) = report.lay(context.checkout(), index, source, |said| {
                    commits.get(self.revision.as_deref().or(said)?).cloned()
                });
                observations.retain(|it: &Observation| it.source != *source);
                calls.retain(|it: &Call| it.source != *source);
                observations.push(seen);
                calls.extend(new);
            }
            if observations.len() > MAX_SOURCES {
                return Err(Error::new(
                    Code::TooLarge,
                    format!("at most {MAX_SOURCES} files are kept"),
                    "Start again with `--forget`.",
                ));
            }
            let written = index
                .write_beside(RUNS_FILE, &observations)
                .and_then(|()| index.keep_observed_calls(calls));
            written.map_err(|error| crate::local::failed("write", &context.cache_folder(), error))
        })
    }
}

/// With its name: its path, from the root if it is inside.
fn read(context: &Context, typed: &Path) -> Result<(String, Report), Error> {
    let path = context.typed_path(typed);
    let hint =
        "Give LCOV, or OTLP as JSON, as the collector's file exporter writes it. Nothing was kept.";
    let bad = |why: String| {
        Error::new(Code::BadFile, format!("cannot read {}: {why}", typed.display()), hint)
    };
    let bytes = crate::commands::receipt::read_file(context, typed, MAX_FILE_BYTES)?;
    let text = tenet_graph::decode(&bytes)
        .ok_or_else(|| bad("it is binary, as protobuf and archives are".into()))?;
    let real = path.canonicalize().unwrap_or(path);
    let name = real.strip_prefix(context.checkout().root()).unwrap_or(&real).display().to_string();
    Ok((name, Report::read(&text).map_err(|it| bad(it.to_string()))?))
}

fn kept(index: &Index) -> Result<Vec<Observation>, Error> {
    let damaged = |error| {
        Error::new(
            Code::Io,
            format!("what was kept of earlier runs cannot be read: {error}"),
            "Read their files again, with `--forget`.",
        )
    };
    Ok(index.read_beside(RUNS_FILE).map_err(damaged)?.unwrap_or_default())
}

fn report(study: &mut Study, observations: &[Observation]) -> String {
    let (index, network) = (study.index, study.wide_network());
    let is_asked = |study: &Study, it: SymbolRef| {
        study.files.binary_search(&it.file).is_ok()
            && study.bounds.covers(index, it.into())
            && (study.with_tests || !study.is_test(it.into()))
    };
    let calls = index.observed_calls().iter().filter_map(|it| Some((it, it.edge(index)?)));
    let calls = calls.filter(|(_, edge)| {
        [edge.from, edge.to].iter().filter_map(|it| it.symbol()).any(|it| is_asked(study, it))
    });
    let is_stated = |edge: &tenet_graph::Edge| {
        network.leaving(edge.from).iter().any(|it| {
            it.site.is_some()
                && it.kind == EdgeKind::Call
                && it.confidence == Confidence::Sure
                && (it.to == edge.to || network.constructor(it.to) == Some(edge.to))
        })
    };
    let mut calls = Vec::from_iter(calls.map(|(call, edge)| (!is_stated(&edge), call, edge)));
    calls.sort_by_key(|it| Reverse((it.0, it.1.count)));
    for (is_new, Call { count, source, .. }, edge) in &calls {
        let message = format!(
            "called {} {}, in {source}",
            crate::Spot::of(index, edge.to).scope(),
            counted(*count as usize, "time")
        );
        let note =
            if *is_new { "was called, perhaps through code with no span" } else { "was called" };
        let witness = vec![study.witness(edge.to, crate::Spot::of(index, edge.to).line, note)];
        study.add(
            Detail::Observed { count: *count, source: source.clone(), is_new: *is_new },
            study.spot(edge.from),
            message,
            witness,
        );
    }
    let mut functions = BTreeMap::<SymbolRef, (Tally, Vec<String>)>::new();
    for Observation { source, functions: seen, parts, strangers, misfits, commits, is_coverage } in
        observations
    {
        let current = Vec::from_iter(
            seen.iter().filter_map(|(it, tally)| Some((it.unchanged(index)?, tally))),
        );
        for (symbol, tally) in current.iter().filter(|it| is_asked(study, it.0)) {
            let (all, sources) = functions.entry(*symbol).or_default();
            // Two files can tell of the same run.
            *all = Tally {
                runs: all.runs.max(tally.runs),
                failures: all.failures.max(tally.failures),
                nanoseconds: all.nanoseconds.max(tally.nanoseconds),
            };
            sources.push(source.clone());
        }
        let (noun, of) = (
            if *is_coverage { "file" } else { "span" },
            commits.first().map(|it| format!(", of commit {it:.10},")).unwrap_or_default(),
        );
        let gaps = [
            (seen.len() > current.len()).then(|| format!("{source}{of} tells of {} that changed since, left out here.", counted(seen.len() - current.len(), "function"))),
            (!misfits.is_empty()).then(|| format!("{source} seems to be of another revision, which `--revision` can name. Left out: {}.", some(misfits, 3))),
            (!strangers.is_empty()).then(|| format!("{source} has {}. No code here answers to {}.", counted(*parts, noun), some(strangers.iter().map(|it| headline(it, 60)), 3))),
        ];
        study.gaps.extend(gaps.into_iter().flatten());
    }
    let (mut ran, idle): (Vec<_>, Vec<_>) = functions.into_iter().partition(|it| it.1.0.runs > 0);
    ran.sort_by_key(|(_, (it, _))| Reverse((it.failures, it.nanoseconds, it.runs)));
    for (symbol, (Tally { runs, failures, nanoseconds }, sources)) in ran.iter().cloned() {
        let milliseconds = rounded(nanoseconds as f64 / 1e6);
        let timed = if nanoseconds > 0 {
            format!(
                ", for {milliseconds} ms in all, and failed {}",
                counted(failures as usize, "time")
            )
        } else {
            String::new()
        };
        let message =
            format!("at least {}{timed}, in {}", counted(runs as usize, "time"), listed(&sources));
        study.add(
            Detail::Ran { runs, failures, milliseconds, sources },
            study.spot(symbol),
            message,
            Vec::new(),
        );
    }
    let users = |it: SymbolRef| {
        Vec::from_iter(
            network
                .reaching(it.into())
                .filter(|it| it.kind == EdgeKind::Call && it.confidence == Confidence::Sure),
        )
    };
    let mut idle = Vec::from_iter(
        idle.into_iter().map(|(symbol, (_, sources))| (symbol, users(symbol), sources)),
    );
    idle.sort_by_key(|it| {
        Reverse((it.1.len(), index.symbol(it.0).last_line - index.symbol(it.0).line))
    });
    for (symbol, users, sources) in &idle {
        let message = format!(
            "never ran in {}, and is called from {}",
            listed(sources),
            counted(users.len(), "place")
        );
        study.add(
            Detail::NeverRan { users: users.len(), sources: sources.clone() },
            study.spot(*symbol),
            message,
            study.way(users.first().copied()),
        );
    }
    study.gaps.push("Only coverage can show that a function did not run. In a trace, code with no span may lie between a caller and its callee.".into());
    let (new, sources) =
        (calls.iter().filter(|it| it.0).count(), some(observations.iter().map(|it| &it.source), 3));
    format!(
        "By {sources}, {} ran and {} did not. Traces show {}, {new} of them new edges.",
        counted(ran.len(), "function"),
        idle.len(),
        counted(calls.len(), "call")
    )
}
