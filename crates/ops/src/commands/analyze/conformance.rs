use tenet_analysis::conformance::{Judgment, Rule, Standing, judge};
use tenet_analysis::parts;
use tenet_graph::history::Snapshot;
use tenet_graph::{FileId, Index, Options, Place, Uses, is_test_code};

use super::declared::{self, Ban, Declared, Target};
use super::study::Study;
use super::{Analysis, Detail, Extent, Name};
use crate::bounds::Bounds;
use crate::changing::git;
use crate::limit::Limit;
use crate::output::{counted, listed, some};
use crate::{Access, Context, Error, Operation, Spot};

const POINTS: Limit = Limit { noun: "count of commits", default: 6, range: 2..=50 };
const MAX_WITNESSES: usize = 100;

/// Hold the code against the declared architecture
///
/// That is the `[[part]]` tables of tenet.toml, and the ratified checks that keep one scope out of
/// another. Each part is conforming, eroding, unproven, undeclared or missing.
#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet analyze conformance\n  tenet analyze conformance --trend"
)]
pub struct Conformance {
    /// Report only the parts that have code in these folders, files or globs
    #[arg(value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// Also hold so many past commits against today's rules, evenly spread. Alone, 6
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "6")]
    pub trend: Option<usize>,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Conformance {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        let points = self.trend.map(|it| POINTS.check(Some(it))).transpose()?;
        self.extent.study(context, Name::Conformance, &self.scopes, |study| {
            let (index, parts) = (study.index, declared::read(context, study.index, &mut study.gaps)?);
            let judged = judge_all(index, study.options, &parts, self.extent.tests);
            let is_asked = |files: &[FileId]| self.scopes.is_empty() || files.iter().any(|&it| study.bounds.touches(it));
            let asked = Vec::from_iter(judged.iter().map(|it| is_asked(&it.0)));
            for (part, (files, judgment)) in parts.iter().zip(&judged).zip(&asked).filter(|it| *it.1).map(|it| it.0) {
                add_part(study, part, files, judgment);
            }
            let held = rustc_hash::FxHashSet::from_iter(judged.iter().flat_map(|it| it.0.iter().copied()));
            for mut part in parts::of(index, &study.files, None) {
                part.files.retain(|it| !held.contains(it));
                let Some(&file) = part.files.first() else { continue };
                let (files, witness) = (part.files.len(), vec![study.witness(Place { file, symbol: None }, 1, "is in no part")]);
                let message = format!("{}: {}", part.scope, counted(files, "file"));
                study.add(Detail::Part { part: part.scope, standing: Standing::Undeclared, files, breaches: 0 }, None, message, witness);
            }
            let standing = |detail: &Detail| if let Detail::Part { standing, .. } = detail { Some(*standing) } else { None };
            study.findings.sort_by_key(|it| standing(&it.detail));
            let counts = study.findings.chunk_by(|a, b| standing(&a.detail) == standing(&b.detail));
            let summary = listed(counts.map(|it| format!("{} {}", it.len(), it[0].detail.heading().rsplit(' ').next().unwrap_or_default().to_lowercase())));
            if parts.is_empty() {
                return Ok("No architecture is declared. Write [[part]] tables in tenet.toml, or run `tenet analyze layers --propose`.".into());
            }
            study.gaps.push("An import by a computed name, a call through a callback, and a member of a value whose type is unknown are not seen.".into());
            let trend = match points {
                Some(points) => add_trend(context, study, (&parts, &asked), points, self.extent.tests)?,
                None => " `--trend` shows how that came about.".to_owned(),
            };
            Ok(format!("Parts: {}.{trend}", if summary.is_empty() { "none here" } else { &summary }))
        })
    }
}

/// Each part's files, and how it stands.
fn judge_all(
    index: &Index,
    options: &Options,
    parts: &[Declared],
    with_tests: bool,
) -> Vec<(Vec<FileId>, Judgment)> {
    let bounds = Vec::from_iter(parts.iter().map(|it| Bounds::of(index, it.scopes.clone())));
    // Of nested parts of tenet.toml, the inner one holds a file.
    let sizes = Vec::from_iter(bounds.iter().map(|it| it.files(index).len()));
    let holder = |file| {
        (0..parts.len())
            .filter(|&it| parts[it].line.is_some() && bounds[it].touches(file))
            .min_by_key(|&it| sizes[it])
    };
    let holders = &Vec::from_iter(index.paths().map(|(file, _)| holder(file)));
    let is_transitive = parts.iter().flat_map(|it| &it.bans).any(|it| it.is_transitive);
    let uses = Uses::of(index, options, |file| {
        is_transitive
            || parts.iter().zip(&bounds).any(|(part, it)| !part.bans.is_empty() && it.touches(file))
    });
    let judged = |(own, part): (usize, &Declared)| {
        let holds = |file: FileId| {
            bounds[own].touches(file) && (part.line.is_none() || holders[file.index()] == Some(own))
        };
        // A ratified check judges tests too, and must be seen to fail where `tenet check` fails.
        let counts = |place: Place| {
            with_tests
                || part.line.is_none()
                || !(is_test_code(index.path(place.file), index.facts(place.file), place.symbol)
                    || tenet_graph::is_aside(index.path(place.file)))
        };
        let is_inside =
            |place: Place| holds(place.file) && bounds[own].covers(index, place) && counts(place);
        let rule = |Ban { target, is_transitive, .. }: &Ban| {
            let is_forbidden: Box<dyn Fn(Place) -> bool> = match target {
                Target::Parts(others) => {
                    let others = others.clone();
                    Box::new(move |place| {
                        holders[place.file.index()].is_some_and(|it| others.contains(&it))
                    })
                }
                Target::Scopes(scopes) => {
                    let target = Bounds::of(index, scopes.clone());
                    Box::new(move |place| target.covers(index, place))
                }
            };
            Rule { is_forbidden, is_transitive: *is_transitive }
        };
        let files = Vec::from_iter(index.paths().map(|it| it.0).filter(|&it| holds(it)));
        let judgment =
            judge(index, &uses, &files, &is_inside, &Vec::from_iter(part.bans.iter().map(rule)));
        (files, judgment)
    };
    parts.iter().enumerate().map(judged).collect()
}

fn add_part(study: &mut Study, part: &Declared, files: &[FileId], judgment: &Judgment) {
    let Judgment { standing, breaches, doubts, unread } = judgment;
    let why = match standing {
        Standing::Eroding => {
            let origins = std::collections::BTreeSet::from_iter(
                breaches.iter().map(|it| &part.bans[it.0].origin),
            );
            format!("{} against {}", counted(breaches.len(), "line"), some(origins, 3))
        }
        Standing::Missing => "nothing is there".to_owned(),
        Standing::Unproven if !doubts.is_empty() => {
            format!("{} may use what it must not", counted(doubts.len(), "line"))
        }
        Standing::Unproven if !unread.is_empty() => {
            format!("{} could not be read in full", counted(unread.len(), "file"))
        }
        Standing::Unproven => "it holds no code that Tenet reads".to_owned(),
        _ if part.bans.is_empty() => {
            format!("{}, which may use anything", counted(files.len(), "file"))
        }
        _ => counted(files.len(), "file"),
    };
    let absent = if part.absent.is_empty() {
        String::new()
    } else {
        format!(" (not found: {})", listed(&part.absent))
    };
    let mut witness =
        study.way(breaches.iter().flat_map(|it| &it.1).chain(doubts).take(MAX_WITNESSES));
    witness.extend(
        unread
            .iter()
            .take(3)
            .map(|&file| study.witness(Place { file, symbol: None }, 1, "was not read in full")),
    );
    let detail = Detail::Part {
        part: part.name.clone(),
        standing: *standing,
        files: files.len(),
        breaches: breaches.len(),
    };
    let spot = part.line.map(|line| Spot { path: "tenet.toml".into(), symbol: None, line });
    study.add(detail, spot, format!("{}: {why}{absent}", part.name), witness);
}

/// Gives a sentence on where it is going.
fn add_trend(
    context: &Context,
    study: &mut Study,
    (parts, asked): (&[Declared], &[bool]),
    points: usize,
    with_tests: bool,
) -> Result<String, Error> {
    let checkout = context.checkout();
    let most = format!("--max-count={}", tenet_graph::history::MAX_COMMITS);
    let log = git(
        checkout,
        &[
            "rev-list",
            "--first-parent",
            &most,
            "--no-commit-header",
            "--format=%H %cs",
            "--ignore-missing",
            "HEAD",
            "--",
        ],
    )?;
    let commits = Vec::from_iter(log.lines().filter_map(|it| it.split_once(' ')));
    let points = points.min(commits.len());
    let (snapshot, mut counts) = (Snapshot::of(checkout)?, Vec::new());
    for (commit, date) in
        (0..points).map(|it| commits[it * (commits.len() - 1) / (points - 1).max(1)])
    {
        let (eroding, breaches) =
            context.index_of(snapshot.move_to(commit)?, |index, options| {
                let judged = judge_all(index, options, parts, with_tests);
                let counts =
                    judged.iter().zip(asked).filter(|it| *it.1).map(|it| it.0.1.breaches.len());
                Ok((counts.clone().filter(|it| *it > 0).count(), counts.sum::<usize>()))
            })?;
        let message = format!(
            "{date} {commit:.10}: {} against the rules, in {}",
            counted(breaches, "line"),
            counted(eroding, "part")
        );
        study.add(
            Detail::Trend { commit: commit.to_owned(), date: date.to_owned(), eroding, breaches },
            None,
            message,
            Vec::new(),
        );
        counts.push((breaches, date));
    }
    study.gaps.push(
        "The trend takes today's paths. Code that was elsewhere then counts for no part.".into(),
    );
    Ok(match counts[..] {
        [(now, _), .., (then, since)] => {
            format!(" Lines against the rules went from {then} on {since} to {now} at HEAD.")
        }
        _ => " There are too few commits for a trend.".to_owned(),
    })
}
