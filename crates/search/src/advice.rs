//! How far an answer can be trusted, and the thresholds that decide it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// With fewer trials than this, no threshold is set.
pub const MIN_TRIALS: usize = 30;
/// How many standard errors below its measured rate `act` is taken to be: 90%, one-sided.
const CAUTION: f64 = 1.28;
/// The share of useful answers that `abstain` may throw away.
const LOST: f64 = 0.02;
/// And only if it spares the reader so many useless ones for each.
const USELESS_PER_LOST: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    /// In this repository, answers as confident as this had a right file first often enough.
    Act,
    /// Read the code before relying on it.
    Reverify,
    /// Nothing matched, or too little did.
    Abstain,
    /// Something that the answer depends on could not be read.
    Unprovable,
}

/// An answer whose truth is known.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub confidence: f32,
    /// Its first file was right.
    pub is_right: bool,
    /// One of its first five was.
    pub is_useful: bool,
}

/// Confidences, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Thresholds {
    /// From here on. Absent if no threshold reaches the level.
    pub act: Option<f32>,
    /// Below this.
    pub abstain: f32,
}

impl Thresholds {
    /// Split conformal prediction: the ranker was fitted on other data, and `trials` are the
    /// calibration set. `level` is the share of `act` answers that must be right.
    pub fn conformal(trials: &[Trial], level: f64) -> Self {
        if trials.len() < MIN_TRIALS {
            return Self::default();
        }
        let mut trials = trials.to_vec();
        trials.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        Self { act: act(&trials, level), abstain: abstain(&trials) }
    }

    pub fn advise(self, confidence: f32) -> Advice {
        match self.act {
            Some(act) if confidence >= act => Advice::Act,
            _ if confidence < self.abstain => Advice::Abstain,
            _ => Advice::Reverify,
        }
    }
}

/// The lowest confidence from which the trials reach the level, though the next one be wrong, and
/// though they were luckier than later answers will be.
fn act(trials: &[Trial], level: f64) -> Option<f32> {
    let (mut all, mut right, mut lowest) = (0.0, 0.0, None);
    for equals in trials.chunk_by(|a, b| a.confidence == b.confidence) {
        all += equals.len() as f64;
        right += equals.iter().filter(|trial| trial.is_right).count() as f64;
        let holds = (right / (all + 1.0)).min(wilson_floor(right, all)) >= level;
        // A wrong answer at the edge would only ride on the right ones above it.
        if holds && equals.iter().any(|trial| trial.is_right) && equals[0].confidence > 0.0 {
            lowest = Some(equals[0].confidence);
        }
    }
    lowest
}

/// The lower end of Wilson's interval for a rate.
fn wilson_floor(right: f64, all: f64) -> f64 {
    let spread = CAUTION * (right * (all - right) / all + CAUTION.powi(2) / 4.0).sqrt();
    (right + CAUTION.powi(2) / 2.0 - spread) / (all + CAUTION.powi(2))
}

/// The conformal quantile of the useful trials, lowered until it is worth what it loses.
fn abstain(trials: &[Trial]) -> f32 {
    let useful: Vec<_> = trials.iter().rev().filter(|trial| trial.is_useful).collect();
    let rank = (LOST * (useful.len() + 1) as f64) as usize;
    let is_worth_it = |(lost, trial): &(usize, &&Trial)| {
        let useless = trials.iter().filter(|it| !it.is_useful && it.confidence < trial.confidence);
        useless.count() >= USELESS_PER_LOST * (lost + 1)
    };
    let candidates = useful.iter().enumerate().take(rank);
    candidates.rev().find(is_worth_it).map_or(0.0, |(_, trial)| trial.confidence)
}
