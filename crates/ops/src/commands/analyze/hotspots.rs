use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tenet_analysis::hotspots::{Changed, Past};
use tenet_graph::Place;
use tenet_graph::history::{Author, MAX_COMPANION_FILES};

use super::detail::Knower;
use super::study::rounded;
use super::{Analysis, Detail, Extent, Name};
use crate::commands::history::blind_spots;
use crate::limit::Limit;
use crate::output::{counted, some};
use crate::text::headline;
use crate::{Access, Context, Error, Operation};

const DAYS: Limit = Limit { noun: "count of days", default: 730, range: 1..=36_500 };

/// Find where churn, complexity and past fixes meet, where change is speeding up, and who knows that code
#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet analyze hotspots\n  tenet analyze hotspots src/mail --days 180"
)]
pub struct Hotspots {
    /// Keep to these folders, files or globs
    #[arg(value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// How far to look back from the newest commit [default: 730]
    #[arg(long, value_name = "N")]
    pub days: Option<usize>,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Hotspots {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        let (days, history) = (DAYS.check(self.days)?, context.history()?);
        let people = history.authors(context.checkout())?;
        self.extent.study(context, Name::Hotspots, &self.scopes, |study| {
            let past = Past::of(study.index, &history, &study.files, days as i64);
            let top = |it: &Changed| Place { file: it.file, symbol: None };
            for changed in past.files.iter().filter(|it| it.heat > 0.0) {
                let (commits, fixes, branches, authors) = (changed.commits.len(), changed.fixes.len(), changed.branches, knowers(changed, &people));
                let message = format!("{}, {fixes} of them fixes, and {branches} branches. {}", counted(commits, "commit"), known_by(&authors));
                let knot = changed.knot.map(|(it, count)| study.witness(it.into(), study.index.symbol(it).line, format!("has {count} of the branches")));
                let fix = changed.fixes.first().map(|it| study.witness(top(changed), 1, format!("last fixed in {:.8}: {}", it.id, headline(&it.subject, 60))));
                study.add(Detail::Hotspot { commits, fixes, branches, authors }, study.spot(top(changed)), message, knot.into_iter().chain(fix).collect());
            }
            let (hot, mut surges) = (study.findings.len(), Vec::from_iter(past.files.iter().filter_map(|it| Some((it.surge()?, it)))));
            surges.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, changed) in &surges {
                let (recent_commits, expected_commits) = (changed.recent_commits, rounded(changed.expected_commits.unwrap_or_default()));
                let (authors, days) = (knowers(changed, &people), counted(past.recent_days as usize, "day"));
                let message = format!("{recent_commits} commits in the last {days}, where its earlier pace gives {expected_commits:.1}. {}", known_by(&authors));
                study.add(Detail::Speeding { recent_commits, expected_commits, authors }, study.spot(top(changed)), message, Vec::new());
            }
            study.gaps.extend(blind_spots(history.limits()));
            study.gaps.push(format!(
                "A fix is known by its commit's subject. Commits by bots, or of over {MAX_COMPANION_FILES} files, do not count. A hotspot has at least three commits and five branches."
            ));
            let (commits, hot) = (counted(past.commits.len(), "commit"), counted(hot, "hotspot"));
            Ok(format!("{hot} in {commits} of the last {days} days of history. Change is speeding up in {}.", counted(surges.len(), "file")))
        })
    }
}

/// Those with the most commits first.
fn knowers(changed: &Changed, people: &FxHashMap<&Author, Author>) -> Vec<Knower> {
    // One person often has several addresses, and no mailmap to say so.
    let mut all = BTreeMap::new();
    for Author { name, email } in changed.commits.iter().map(|it| &people[&it.author]) {
        all.entry(name.to_lowercase())
            .or_insert_with(|| Knower {
                name: name.to_string(),
                email: email.to_string(),
                commits: 0,
            })
            .commits += 1;
    }
    let mut all = Vec::from_iter(all.into_values());
    all.sort_by_key(|it| Reverse(it.commits));
    all
}

fn known_by(authors: &[Knower]) -> String {
    match authors {
        [only] => format!("Only {} knows it", only.name),
        _ => format!(
            "Known by {}",
            some(authors.iter().map(|it| format!("{} ({})", it.name, it.commits)), 2)
        ),
    }
}
