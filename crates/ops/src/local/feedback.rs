use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;
use tenet_search::{Lesson, Ranker, Trial};

use super::Kept;
use crate::commands::learn::Verdict;

/// Past this many, the oldest is forgotten.
pub(crate) const MAX_REMARKS: usize = 500;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Feedback {
    /// Oldest first.
    pub(crate) remarks: Vec<Remark>,
}

impl Kept for Feedback {
    const NAME: &'static str = "feedback.json";
}

/// One `tenet learn`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Remark {
    pub(crate) brief: Digest,
    /// The start of the brief's task.
    pub(crate) task: String,
    pub(crate) time: Timestamp,
    pub(crate) verdict: Verdict,
    pub(crate) scopes: Vec<String>,
    pub(crate) lesson: Lesson,
    pub(crate) ranker: Ranker,
    /// Absent if it does not say whether the brief's first file was right.
    pub(crate) trial: Option<Trial>,
}

impl Feedback {
    /// The last word on each brief of this ranker.
    pub(crate) fn trials(&self) -> Vec<Trial> {
        let current = Ranker::current();
        let remarks = self.remarks.iter().filter(|remark| remark.ranker == current);
        let by_brief: std::collections::BTreeMap<_, _> =
            remarks.filter_map(|remark| Some((remark.brief, remark.trial?))).collect();
        by_brief.into_values().collect()
    }
}
