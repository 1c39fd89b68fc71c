//! A softmax over each task's files, fitted by Newton's method so that the right files get the
//! most of it.

use tenet_search::{Family, Signal};

use crate::tasks::Task;

const COUNT: usize = Signal::COUNT;
/// The ridge that keeps the weights of rare signals small.
const RIDGE: f64 = 2.0;
const MAX_ROUNDS: usize = 40;
const SETTLED: f64 = 0.005;

pub(crate) type Weights = [f64; COUNT];

pub(crate) struct Outcome {
    /// Of the best right file, from 1.
    pub(crate) rank: usize,
    /// Absent if no right file has anything for it.
    pub(crate) loss: Option<f64>,
}

fn chances(task: &Task, weights: &Weights) -> Vec<f64> {
    let score = |values: [f32; COUNT]| {
        values.iter().zip(weights).map(|(&it, weight)| f64::from(it) * weight).sum::<f64>()
    };
    let odds: Vec<_> = task.files.iter().map(|(values, _)| score(values.0).exp()).collect();
    let all: f64 = odds.iter().sum();
    odds.into_iter().map(|odds| odds / all).collect()
}

pub(crate) fn outcome(task: &Task, weights: &Weights) -> Outcome {
    let chances = chances(task, weights);
    let right =
        task.files.iter().zip(&chances).filter(|((_, is_right), _)| *is_right).map(|(_, it)| *it);
    match right.clone().reduce(f64::max) {
        Some(best) => Outcome {
            rank: 1 + chances.iter().filter(|&&chance| chance > best).count(),
            loss: Some(-right.sum::<f64>().ln()),
        },
        None => Outcome { rank: usize::MAX, loss: None },
    }
}

pub(crate) fn fit(tasks: &[&Task], without: Option<Family>, start: Weights) -> Weights {
    let is_used = Signal::ALL.map(|signal| f64::from(Some(signal.family()) != without));
    let mut weights: Weights = std::array::from_fn(|at| is_used[at] * start[at]);
    for _ in 0..MAX_ROUNDS {
        let mut slope = weights.map(|weight| RIDGE * weight);
        let mut curve: [Weights; COUNT] =
            std::array::from_fn(|row| std::array::from_fn(|at| RIDGE * f64::from(at == row)));
        tasks.iter().for_each(|task| add(task, &weights, &is_used, &mut slope, &mut curve));
        let step = solve(curve, slope);
        let longest = step.iter().fold(0.0, |most, it| it.abs().max(most));
        weights.iter_mut().zip(step).for_each(|(weight, step)| *weight -= step / longest.max(1.0));
        if longest < SETTLED {
            break;
        }
    }
    weights
}

/// Adds a task's gradient, and the covariance of its signals, which bounds its Hessian.
fn add(
    task: &Task,
    weights: &Weights,
    is_used: &Weights,
    slope: &mut Weights,
    curve: &mut [Weights; COUNT],
) {
    let chances = chances(task, weights);
    let files = || task.files.iter().zip(&chances);
    let right: f64 = files().filter(|((_, is_right), _)| *is_right).map(|(_, chance)| chance).sum();
    if right == 0.0 {
        return;
    }
    let mut mean = [0.0; COUNT];
    for ((values, is_right), chance) in files() {
        let miss = chance - if *is_right { chance / right } else { 0.0 };
        for at in 0..COUNT {
            let value = is_used[at] * f64::from(values.0[at]);
            mean[at] += chance * value;
            slope[at] += task.count * miss * value;
        }
    }
    for ((values, _), chance) in files().filter(|(_, chance)| **chance > 1e-3) {
        let offset: Weights =
            std::array::from_fn(|at| is_used[at] * f64::from(values.0[at]) - mean[at]);
        for (row, own) in curve.iter_mut().zip(offset) {
            row.iter_mut()
                .zip(offset)
                .for_each(|(cell, other)| *cell += task.count * chance * own * other);
        }
    }
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivots.
fn solve(mut matrix: [Weights; COUNT], mut vector: Weights) -> Weights {
    for at in 0..COUNT {
        let (pivot, value) = (matrix[at], vector[at]);
        for row in (0..COUNT).filter(|&row| row != at) {
            let factor = matrix[row][at] / pivot[at];
            matrix[row].iter_mut().zip(pivot).for_each(|(cell, own)| *cell -= factor * own);
            vector[row] -= factor * value;
        }
    }
    std::array::from_fn(|at| vector[at] / matrix[at][at])
}
