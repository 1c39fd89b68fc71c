//! A balanced cut in two, by the moves of Fiduccia and Mattheyses from several starts.

use super::Module;

/// Of an equal share, each side has at least this many percent.
const LEAST_PERCENT: u64 = 60;
const MAX_PASSES: usize = 12;
const MAX_STARTS: usize = 24;
/// In units looked at for one pass from every start.
const MAX_WORK: usize = 8_000_000;

struct Cut {
    sizes: Vec<u64>,
    /// By unit, its neighbours with the weight of each link.
    weights: Vec<Vec<(usize, i64)>>,
    least: u64,
}

/// `wanted` is into how many groups these units are to go in the end.
pub(super) fn in_two(module: &Module, units: &[usize], wanted: usize) -> ([Vec<usize>; 2], bool) {
    let sizes = Vec::from_iter(units.iter().map(|&it| u64::from(module.units[it].lines)));
    let (whole, largest) = (sizes.iter().sum::<u64>(), sizes.iter().copied().max().unwrap_or(0));
    let least = (whole * LEAST_PERCENT / 100 / wanted as u64).min(whole - largest).max(1);
    let mut weights = vec![Vec::new(); units.len()];
    let own = |unit: usize| units.binary_search(&unit).ok();
    let links = module
        .links
        .keys()
        .filter_map(|&(from, to)| Some((own(from)?, own(to)?, units.len() as i64)));
    // Among equal cuts, what stands together in the source stays together.
    for (one, other, weight) in links.chain((1..units.len()).map(|it| (it - 1, it, 1))) {
        weights[one].push((other, weight));
        weights[other].push((one, weight));
    }
    let cut = Cut { sizes, weights, least };
    let starts = (MAX_WORK / units.len().pow(2)).clamp(2, MAX_STARTS).min(units.len());
    let tries = (0..starts).map(|start| cut.refine(start * units.len() / starts));
    let (_, sides, is_settled) = tries.min_by_key(|it| it.0).unwrap_or_default();
    let side =
        |wanted| units.iter().zip(&sides).filter(|it| *it.1 == wanted).map(|it| *it.0).collect();
    ([side(false), side(true)], is_settled)
}

impl Cut {
    /// The cost of the best cut that grows from one unit, its sides, and whether no pass improves it.
    fn refine(&self, seed: usize) -> ((u64, i64), Vec<bool>, bool) {
        let mut sides = Vec::from_iter((0..self.sizes.len()).map(|it| it == seed));
        let mut cost = self.pass(&mut sides, true);
        for _ in 0..MAX_PASSES {
            let before = cost;
            cost = self.pass(&mut sides, false);
            if cost >= before {
                return (cost, sides, true);
            }
        }
        (cost, sides, false)
    }

    /// Moves every unit once, the most gainful first, and keeps the best state on the way. A state's
    /// cost is how far it is out of balance, and then the weight that it cuts.
    fn pass(&self, sides: &mut Vec<bool>, only_grows: bool) -> (u64, i64) {
        let units = 0..sides.len();
        let pull = |it: usize| {
            self.weights[it]
                .iter()
                .map(|&(other, weight)| if sides[other] == sides[it] { -weight } else { weight })
                .sum()
        };
        let mut gains: Vec<i64> = units.clone().map(pull).collect();
        let crossing = |it: usize| {
            self.weights[it].iter().filter(|link| !sides[link.0]).map(|link| link.1).sum::<i64>()
        };
        let mut weight: i64 = units.clone().filter(|&it| sides[it]).map(crossing).sum();
        let whole: u64 = self.sizes.iter().sum();
        let mut size: u64 = units.clone().filter(|&it| sides[it]).map(|it| self.sizes[it]).sum();
        let lack = |size: u64| self.least.saturating_sub(size.min(whole - size));
        let mut is_moved = if only_grows { sides.clone() } else { vec![false; sides.len()] };
        let (mut best, mut now) = ((lack(size), weight), sides.clone());
        loop {
            let after =
                |it: usize| if now[it] { size - self.sizes[it] } else { size + self.sizes[it] };
            let may_move = |&it: &usize| {
                !is_moved[it] && (only_grows || lack(after(it)) <= lack(size).max(self.least / 2))
            };
            let Some(unit) = units.clone().filter(may_move).max_by_key(|&it| gains[it]) else {
                return best;
            };
            (size, weight) = (after(unit), weight - gains[unit]);
            (now[unit], is_moved[unit]) = (!now[unit], true);
            for &(other, link) in &self.weights[unit] {
                gains[other] += if now[other] == now[unit] { -2 * link } else { 2 * link };
            }
            if (lack(size), weight) < best {
                best = (lack(size), weight);
                sides.clone_from(&now);
            }
        }
    }
}
