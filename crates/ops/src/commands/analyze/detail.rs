//! The kinds of finding, each with its figures.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_analysis::conformance::Standing;
use tenet_analysis::taint::Harm;
use tenet_analysis::twins::Kinship;
use tenet_graph::Confidence;
use tenet_state::{EntryId, ReviewId};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[schemars(rename = "AnalysisDetail")]
pub enum Detail {
    /// The lowest is 1. At 0 are the parts that neither use nor are used.
    Layer {
        level: usize,
        parts: Vec<String>,
    },
    Cycle {
        parts: Vec<String>,
    },
    /// A dependency that closes a cycle.
    Upward {
        from: String,
        to: String,
        lines: usize,
        lines_back: usize,
    },
    Cluster {
        files: Vec<String>,
        inner_links: usize,
        outer_links: usize,
    },
    Bridge {
        links: usize,
        all_links: usize,
    },
    Proposal {
        part: String,
        entry: EntryId,
        review: ReviewId,
        forbids: Vec<String>,
    },
    Part {
        part: String,
        standing: Standing,
        files: usize,
        breaches: usize,
    },
    Trend {
        commit: String,
        date: String,
        eroding: usize,
        breaches: usize,
    },
    Hotspot {
        commits: usize,
        fixes: usize,
        branches: usize,
        authors: Vec<Knower>,
    },
    Speeding {
        recent_commits: usize,
        expected_commits: f64,
        authors: Vec<Knower>,
    },
    Exposed {
        chance: f64,
        is_tested: bool,
    },
    Twins {
        kinship: Kinship,
        likeness: f64,
        tokens: usize,
    },
    Forgotten {
        kinship: Kinship,
        likeness: f64,
    },
    Unused {
        confidence: Confidence,
        lines: u32,
    },
    Taint {
        harm: Harm,
        is_local: bool,
        confidence: Confidence,
    },
    Shared {
        state: String,
        is_locked: bool,
    },
    Strand {
        is_many: bool,
    },
    Runs {
        depth: usize,
        confidence: Confidence,
    },
    Breaks {
        confidence: Confidence,
        uses: usize,
    },
    FallsBack,
    Follows {
        depth: usize,
    },
    Test,
    Mention,
    Stale {
        entry: EntryId,
    },
    Orphan,
    Group {
        members: Vec<String>,
        lines: u32,
    },
    Cut {
        from: String,
        to: String,
    },
    /// `is_new` if the source shows no sure call.
    Observed {
        count: u64,
        source: String,
        is_new: bool,
    },
    Ran {
        runs: u64,
        failures: u64,
        milliseconds: f64,
        sources: Vec<String>,
    },
    NeverRan {
        users: usize,
        sources: Vec<String>,
    },
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Knower {
    pub name: String,
    pub email: String,
    pub commits: usize,
}

impl Detail {
    pub(super) fn heading(&self) -> &'static str {
        match self {
            Self::Layer { level: 0, .. } => "In no layer",
            Self::Layer { .. } => "Layers, from the top",
            Self::Cycle { .. } => "Cycles",
            Self::Upward { .. } => "Uses that close a cycle",
            Self::Cluster { .. } => "Clusters",
            Self::Bridge { .. } => "Bridges",
            Self::Proposal { .. } => "Proposed checks",
            Self::Part { standing: Standing::Eroding, .. } => "Eroding",
            Self::Part { standing: Standing::Missing, .. } => "Declared, and missing",
            Self::Part { standing: Standing::Unproven, .. } => "Unproven",
            Self::Part { standing: Standing::Undeclared, .. } => "Undeclared",
            Self::Part { standing: Standing::Conforming, .. } => "Conforming",
            Self::Trend { .. } => "Under today's rules, the newest first",
            Self::Hotspot { .. } => "Hotspots",
            Self::Speeding { .. } => "Changing faster than before",
            Self::Exposed { .. } => "Exposed",
            Self::Twins { .. } => "Twins",
            Self::Forgotten { .. } => "Twins that the change left behind",
            Self::Unused { confidence: Confidence::Sure, .. } => "Unused",
            Self::Unused { .. } => "Unused, unless by code outside the repository",
            Self::Taint { .. } => "Input that reaches a sink",
            Self::Shared { is_locked: false, .. } => "Shared with no lock",
            Self::Shared { .. } => "Shared under a lock",
            Self::Strand { .. } => "Where concurrent work starts",
            Self::Runs { .. } => "What runs",
            Self::Breaks { confidence: Confidence::Sure, .. } => "Breaks",
            Self::Breaks { .. } => "May break",
            Self::FallsBack => "Falls back on a base",
            Self::Follows { .. } => "Runs what breaks",
            Self::Test => "Tests that break",
            Self::Mention => "Documents and settings that name it",
            Self::Stale { .. } => "Entries that go stale",
            Self::Orphan => "Left with no user",
            Self::Group { .. } => "Groups",
            Self::Cut { .. } => "Uses that are cut",
            Self::Observed { is_new: true, .. } => "Calls that only a trace shows",
            Self::Observed { .. } => "Calls that a trace confirms",
            Self::Ran { .. } => "Ran",
            Self::NeverRan { .. } => "Never ran",
        }
    }
}
