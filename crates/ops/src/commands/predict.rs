use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::history::History;
use tenet_graph::{Diff, FileStatus, Index};
use tenet_search::{Advice, Edits, Thresholds};

use super::history::blind_spots;
use crate::aids::calibration;
use crate::bounds::Bounds;
use crate::limit::Limit;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style};

const LIMIT: Limit = Limit { noun: "limit", default: 10, range: 1..=1_000 };
/// A file that follows more seldom than this does not usually change too.
const MIN_CHANCE: f32 = 0.1;

/// Say what else usually changes with some code, from the history
///
/// Recent commits count for more. After `tenet calibrate`, the advice says whether the first file
/// can be relied on.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet predict src/mail/send.py
  tenet predict --diff
  tenet predict --diff main...HEAD")]
pub struct Predict {
    /// What changes: a file, a folder, a glob, or a symbol, which stands for its file
    #[arg(value_name = "SCOPE", required_unless_present = "diff", conflicts_with = "diff")]
    pub scopes: Vec<String>,
    /// Take the change from git: `A`, `A..B`, `A...B` or `A^!`. Alone, all that is not committed
    #[arg(long, value_name = "RANGE", num_args = 0..=1, default_missing_value = "")]
    pub diff: Option<String>,
    /// The most files to give [default: 10]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Predicted {
    pub advice: Advice,
    /// The likeliest first.
    pub predictions: Vec<Prediction>,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Prediction {
    pub path: String,
    pub chance_percent: u8,
    /// Of the files that were asked about, the one that it follows most closely.
    pub with: String,
    /// The commits that changed both.
    pub together: usize,
    /// The commits that changed `with`.
    pub of: usize,
}

impl Operation for Predict {
    type Answer = Predicted;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Predicted, Error> {
        let limit = LIMIT.check(self.limit)?;
        if self.scopes.is_empty() == self.diff.is_none() {
            let hint = "Name the code that changes, or a range of commits.";
            return Err(Error::new(Code::Usage, "either scopes or a diff must be given", hint));
        }
        let diff = self.diff.as_deref().map(|range| Diff::read(context.checkout(), Some(range)));
        let (diff, history, mut gaps) = (diff.transpose()?, context.history()?, Vec::new());
        let thresholds = calibration(context, &mut gaps).map(|it| it.thresholds(&it.predictions));
        gaps.extend(blind_spots(history.limits()));
        context.with_index(|index| {
            let paths = match &diff {
                Some(diff) => changed(diff),
                None => {
                    let bounds = Bounds::named(context, index, &self.scopes)?;
                    index.paths().filter(|(file, _)| bounds.touches(*file)).map(|it| it.1).collect()
                }
            };
            let mut answer = predict(index, &history, &paths, thresholds.unwrap_or_default());
            answer.predictions.truncate(limit);
            answer.gaps.extend(gaps.iter().cloned());
            Ok(answer)
        })
    }
}

/// The history knows a renamed file by its old path until the rename is committed.
fn changed(diff: &Diff) -> BTreeSet<&str> {
    let old = diff.files.iter().filter_map(|file| match &file.status {
        FileStatus::Renamed { from } => Some(from.as_str()),
        _ => None,
    });
    diff.files.iter().map(|file| file.path.as_str()).chain(old).collect()
}

fn predict(
    index: &Index,
    history: &History,
    paths: &BTreeSet<&str>,
    thresholds: Thresholds,
) -> Predicted {
    let (edits, asked): (_, Vec<_>) =
        (Edits::of(history), paths.iter().filter_map(|it| history.path_id(it)).collect());
    let mut found = edits.predict(&asked, |file| index.file(history.path(file)).is_some());
    found.retain(|it| it.chance >= MIN_CHANCE);
    let (advice, gap) = match found.first() {
        Some(first) => (thresholds.advise(first.chance), None),
        None if paths.is_empty() => (Advice::Abstain, Some("Nothing has changed.")),
        None if edits.know(&asked) => {
            (Advice::Abstain, Some("No other file usually changes with this."))
        }
        None => (
            Advice::Unprovable,
            Some("No commit has changed this, apart from sweeps of many files."),
        ),
    };
    let predictions = found.iter().map(|it| Prediction {
        path: history.path(it.file).to_owned(),
        chance_percent: (100.0 * it.chance) as u8,
        with: history.path(it.with).to_owned(),
        together: it.together,
        of: it.of,
    });
    Predicted {
        advice,
        predictions: predictions.collect(),
        gaps: gap.map(str::to_owned).into_iter().collect(),
    }
}

impl Render for Predicted {
    fn render(&self, page: &mut Page) {
        let meaning = match self.advice {
            Advice::Act => "act. The first file very likely changes too.",
            Advice::Reverify => "reverify. Check whether these must change too.",
            Advice::Abstain => "abstain.",
            Advice::Unprovable => "unprovable.",
        };
        page.styled(Style::Aside, format!("Advice: {meaning}"));
        for Prediction { path, chance_percent, with, together, of } in &self.predictions {
            page.line(format!(
                "{chance_percent:>3}%  {path}  in {together} of {of} commits to {with}"
            ));
        }
        page.gaps(&self.gaps);
    }
}
