//! Spreading activation over any graph.

use std::collections::{BTreeMap, BinaryHeap};

/// A weaker node passes nothing on.
pub(super) const FLOOR: f32 = 0.15;

/// For each node that is reached, the strength that each other node passed to it.
///
/// The strongest waiting node goes next, and ties go by the node, so the order of the seeds makes no
/// difference. A node that a stronger signal reaches later waits again with that strength.
/// `onward` gives a node's targets, each with the share of its strength that they get.
pub(super) fn activate<N: Ord + Copy>(
    seeds: &[(N, f32)],
    most_steps: usize,
    mut onward: impl FnMut(N) -> Vec<(N, f32)>,
) -> BTreeMap<N, Vec<(N, f32)>> {
    let mut strengths: BTreeMap<_, _> = seeds.iter().copied().collect();
    // Floats that are not negative are in the order of their bits.
    let mut waiting: BinaryHeap<_> = seeds.iter().map(|(node, it)| (it.to_bits(), *node)).collect();
    let (mut reached, mut steps) = (BTreeMap::<N, Vec<(N, f32)>>::new(), 0);
    while let Some((bits, from)) = waiting.pop().filter(|_| steps < most_steps) {
        let strength = f32::from_bits(bits);
        if strengths.get(&from).is_some_and(|&known| known > strength) {
            continue;
        }
        steps += 1;
        for (to, share) in onward(from) {
            let passed = strength * share;
            reached.entry(to).or_default().push((from, passed));
            if passed >= FLOOR && strengths.get(&to).is_none_or(|&known| known < passed) {
                strengths.insert(to, passed);
                waiting.push((passed.to_bits(), to));
            }
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    fn onward(node: char) -> Vec<(char, f32)> {
        match node {
            'a' => vec![('b', 1.0), ('c', 0.25)],
            'b' => vec![('c', 1.0), ('a', 1.0)],
            'c' => vec![('d', 0.5)],
            _ => Vec::new(),
        }
    }

    #[test]
    fn a_stronger_late_signal_is_the_one_that_goes_on() {
        let reached = activate(&[('c', 0.2), ('a', 1.0)], 100, onward);
        assert_eq!(reached[&'c'], [('a', 0.25), ('b', 1.0)]);
        assert_eq!(reached[&'d'], [('c', 0.5)]);
        assert_eq!(reached, activate(&[('a', 1.0), ('c', 0.2)], 100, onward));
    }

    #[test]
    fn it_stops_after_its_steps() {
        assert_eq!(Vec::from_iter(activate(&[('a', 1.0)], 1, onward).into_keys()), ['b', 'c']);
    }
}
