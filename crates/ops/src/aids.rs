//! All that helps a search beyond the index. A search answers without any of it, and says so.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tenet_embed::TextKey;
use tenet_graph::history::History;
use tenet_graph::{Index, Place};
use tenet_search::{Lesson, Query, Thresholds};

use crate::local::Kept;
use crate::local::calibration::{Calibration, Calibrations};
use crate::local::feedback::Feedback;
use crate::similar::Similar;
use crate::{Context, Error};

const SIMILAR_SYMBOLS: usize = 100;

pub(crate) struct Aids {
    pub(crate) history: Option<Arc<History>>,
    lessons: Vec<Lesson>,
    thresholds: Thresholds,
    pub(crate) similar: Option<Similar>,
    pub(crate) gaps: Vec<String>,
}

impl Aids {
    /// Runs `search` on the index. The aids are read while the index comes up to date. With
    /// `is_shared`, nothing of this clone's own is used.
    pub(crate) fn with_index<T>(
        context: &Context,
        task: &str,
        is_shared: bool,
        mut search: impl FnMut(&Index, &Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let is_awaited = AtomicBool::new(false);
        std::thread::scope(|threads| {
            let reading = threads.spawn(|| Self::read(context, task, is_shared, &is_awaited));
            let aids = std::cell::LazyCell::new(|| {
                is_awaited.store(true, Relaxed);
                reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            context.with_index(|index| search(index, &aids))
        })
    }

    fn read(context: &Context, task: &str, is_shared: bool, is_awaited: &AtomicBool) -> Self {
        let mut gaps = Vec::new();
        // There is one progress bar, and the index has it first.
        let history = context.history_if(|| is_awaited.load(Relaxed));
        let history = or_gap(history, "The history", &mut gaps);
        if is_shared {
            return Self {
                history,
                lessons: Vec::new(),
                thresholds: Thresholds::default(),
                similar: None,
                gaps,
            };
        }
        let feedback = or_gap(Feedback::read(context), "Feedback", &mut gaps).unwrap_or_default();
        let calibration = calibration(context, &mut gaps);
        let thresholds = calibration.map(|it| it.thresholds(&it.searches_with(&feedback)));
        let lessons = feedback.remarks.into_iter().map(|remark| remark.lesson).collect();
        let similar = Similar::open(context, &Query::essence(task));
        let similar = similar.map_err(|gap| gaps.push(gap)).ok().flatten();
        Self { history, lessons, thresholds: thresholds.unwrap_or_default(), similar, gaps }
    }

    /// The symbols nearest to the task in meaning, and a gap if some have no vector.
    pub(crate) fn similar(&self, index: &Index) -> (Vec<(Place, f32)>, Option<String>) {
        self.similar.as_ref().map(|it| it.places(index, SIMILAR_SYMBOLS)).unwrap_or_default()
    }

    /// Each text's cosine with the task. Empty without embeddings.
    pub(crate) fn likeness(&self, texts: &[&str]) -> Vec<Option<f32>> {
        self.similar.as_ref().map(|it| it.texts(texts)).unwrap_or_default()
    }

    /// As [`Self::likeness`], for the texts that have a vector already.
    pub(crate) fn known_likeness(&self, keys: impl Iterator<Item = TextKey>) -> Vec<Option<f32>> {
        self.similar.as_ref().map(|it| it.known(keys)).unwrap_or_default()
    }

    pub(crate) fn for_search<'a>(&'a self, similar: &'a [(Place, f32)]) -> tenet_search::Aids<'a> {
        let Self { history, lessons, thresholds, .. } = self;
        tenet_search::Aids {
            history: history.as_deref(),
            lessons,
            similar,
            thresholds: *thresholds,
        }
    }
}

/// The calibration, if there is one that holds.
pub(crate) fn calibration(context: &Context, gaps: &mut Vec<String>) -> Option<Calibration> {
    let calibration = or_gap(Calibrations::read(context), "The calibration", gaps)?.last?;
    if !calibration.is_current() {
        gaps.push("The calibration is of another release. Run `tenet calibrate` again.".to_owned());
    }
    Some(calibration).filter(Calibration::is_current)
}

pub(crate) fn or_gap<T>(read: Result<T, Error>, what: &str, gaps: &mut Vec<String>) -> Option<T> {
    read.map_err(|error| gaps.push(format!("{what} was not used: {error}."))).ok()
}
