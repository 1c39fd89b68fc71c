//! The files that a change touched, against those that its brief predicted.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_search::{MIN_TRIALS, Ranker, Trial};
use tenet_state::{Briefed, Change, End, State};

use crate::output::{counted, listed};
use crate::{Page, Render, Style};

pub(crate) const MILLION: f32 = 1e6;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Debrief {
    /// Predicted and touched.
    pub foreseen: Vec<String>,
    /// Touched, and not predicted. No brief can name a new file, so those are not among them.
    pub missed: Vec<String>,
    /// Predicted, and not touched.
    pub unused: Vec<String>,
    #[serde(skip)]
    briefed: Briefed,
}

/// The debriefs of all changes that have landed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Debriefs {
    pub count: usize,
    /// The share of predicted files that were touched. Null below 30 debriefs.
    pub scope_precision: Option<f64>,
    /// The share of touched files that were not predicted. Null below 30 debriefs.
    pub miss_rate: Option<f64>,
    /// For calibration. Empty below 30 debriefs.
    #[serde(skip)]
    pub(crate) trials: Vec<Trial>,
}

impl Debrief {
    pub(crate) fn of(state: &State, change: &Change) -> Option<Self> {
        let mut attempts = state.task(change.task).ok()?.attempts.into_iter();
        let briefed = attempts.find(|attempt| attempt.reviews.contains(&change.review))?.briefed?;
        let (paths, added) = (&change.candidate.footprint.paths, &change.candidate.footprint.added);
        let is_missed = |path: &&String| !briefed.files.contains(path) && !added.contains(path);
        let (foreseen, unused) = briefed.files.iter().cloned().partition(|it| paths.contains(it));
        Some(Self {
            foreseen,
            unused,
            missed: paths.iter().filter(is_missed).cloned().collect(),
            briefed,
        })
    }

    fn trial(&self) -> Option<Trial> {
        let Briefed { files, confidence_ppm, ranker, .. } = &self.briefed;
        let has_a_right_one = |count| files.iter().take(count).any(|it| self.foreseen.contains(it));
        let confidence = confidence_ppm.filter(|_| Ranker(*ranker) == Ranker::current())?;
        let (is_right, is_useful) = (has_a_right_one(1), has_a_right_one(5));
        Some(Trial { confidence: confidence as f32 / MILLION, is_right, is_useful })
    }
}

impl Debriefs {
    pub(crate) fn of(state: &State) -> Self {
        let landed = state.tasks().into_iter().filter_map(|task| match task.end {
            Some(End::Landed(review)) => Debrief::of(state, &state.change(review).ok()?),
            _ => None,
        });
        // A change of new files alone says nothing about its brief.
        let all: Vec<_> = landed.filter(|it| it.foreseen.len() + it.missed.len() > 0).collect();
        let counted = if all.len() < MIN_TRIALS { &[] } else { &all[..] };
        let sum = |files: fn(&Debrief) -> usize| counted.iter().map(files).sum::<usize>() as f64;
        let (foreseen, missed) = (sum(|it| it.foreseen.len()), sum(|it| it.missed.len()));
        let share = |part: f64, all: f64| (all > 0.0).then(|| part / all);
        Self {
            count: all.len(),
            scope_precision: share(foreseen, foreseen + sum(|it| it.unused.len())),
            miss_rate: share(missed, foreseen + missed),
            trials: counted.iter().filter_map(Debrief::trial).collect(),
        }
    }
}

impl Render for Debrief {
    fn render(&self, page: &mut Page) {
        page.gap();
        page.styled(Style::Heading, "Against its brief:");
        let lists = [
            ("Foreseen", &self.foreseen),
            ("Not foreseen", &self.missed),
            ("Not needed", &self.unused),
        ];
        for (label, files) in lists {
            let files = if files.is_empty() { "none".to_owned() } else { listed(files) };
            page.line(format!("  {label}: {files}"));
        }
    }
}

impl Render for Debriefs {
    fn render(&self, page: &mut Page) {
        let percent =
            |share: Option<f64>| share.map_or("unknown".into(), |it| format!("{:.0}%", 100.0 * it));
        let (count, precision) = (counted(self.count, "debrief"), percent(self.scope_precision));
        page.line(match self.miss_rate {
            None => format!("{count} so far. Scope precision and miss rate take {MIN_TRIALS}."),
            rate => format!(
                "Over {count}, scope precision is {precision}, and the miss rate {}.",
                percent(rate)
            ),
        });
    }
}
