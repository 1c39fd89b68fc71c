//! An order of the parts in a cycle in which few uses point upwards. The best one is NP-hard to find.

use rustc_hash::FxHashMap;

use crate::parts::Dependencies;

/// Counted in places tried, so that it gives up at the same point on every machine.
const MAX_WORK: usize = 50_000_000;

/// Moves one part at a time to its best place. Gives whether no such move is left.
pub(super) fn lowest_first(members: &mut Vec<usize>, dependencies: &Dependencies) -> bool {
    members.sort_unstable();
    // By part, how many more lines of it use each other part than the other way round.
    let mut pulls = FxHashMap::from_iter(
        members.iter().map(|&part| (part, FxHashMap::<usize, i64>::default())),
    );
    for &from in members.iter() {
        for (&(_, to), used) in dependencies.range((from, 0)..(from + 1, 0)) {
            if members.binary_search(&to).is_ok() {
                *pulls.entry(from).or_default().entry(to).or_default() += used.lines as i64;
                *pulls.entry(to).or_default().entry(from).or_default() -= used.lines as i64;
            }
        }
    }
    *members = depth_first(members, &pulls);
    let (mut work, mut is_settled) = (0, false);
    while !std::mem::replace(&mut is_settled, true) {
        for part in members.clone() {
            work += members.len();
            if work > MAX_WORK {
                return false;
            }
            let was = members.iter().position(|&it| it == part).unwrap_or_default();
            members.remove(was);
            let own = &pulls[&part];
            let mut costs = vec![0];
            costs.extend(members.iter().scan(0, |cost, other| {
                *cost -= own.get(other).unwrap_or(&0);
                Some(*cost)
            }));
            let best = (0..costs.len()).min_by_key(|&it| (costs[it], it != was)).unwrap_or(was);
            members.insert(best, part);
            is_settled &= best == was;
        }
    }
    true
}

/// Each after what it mainly uses. Single moves alone could not straighten a long chain.
fn depth_first(members: &[usize], pulls: &FxHashMap<usize, FxHashMap<usize, i64>>) -> Vec<usize> {
    let mut starts = members.to_vec();
    starts.sort_by_cached_key(|part| pulls[part].values().sum::<i64>());
    let (mut order, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    let mut pending = Vec::from_iter(starts.into_iter().map(|part| (part, false)));
    while let Some((part, is_done)) = pending.pop() {
        if is_done {
            order.push(part);
        } else if seen.insert(part) {
            let mut used = Vec::from_iter(
                pulls[&part].iter().filter(|it| *it.1 > 0).map(|(&other, &pull)| (pull, other)),
            );
            used.sort_unstable();
            pending.push((part, true));
            pending.extend(used.into_iter().map(|(_, other)| (other, false)));
        }
    }
    order
}
