use std::collections::HashMap;

use tenet_graph::{Boundary, Edge, FileId, Index, Options, Uses};

use super::{Finding, FindingKind, Outcome, Rule, Step};
use crate::Spot;
use crate::output::counted;

pub(super) fn find(
    index: &Index,
    options: &Options,
    rules: &[&Rule],
    is_wanted: &(dyn Fn(FileId) -> bool + Sync),
    outcome: &mut Outcome,
) {
    let is_transitive = |rule: &Rule| rule.kind == FindingKind::ForbidReach;
    let uses = Uses::of(index, options, |file| {
        rules.iter().any(|it| is_transitive(it) || (it.inside.touches(file) && is_wanted(file)))
    });
    let mut sources = HashMap::new();
    for (rule, target) in rules.iter().filter_map(|rule| Some((rule, rule.target.as_ref()?))) {
        let crossings = uses.crossing(&Boundary {
            is_inside: &|place| rule.inside.covers(index, place),
            is_forbidden: &|place| target.covers(index, place),
            is_transitive: is_transitive(rule),
        });
        for way in crossings.ways.iter().filter(|way| way.iter().any(|it| is_wanted(it.from.file)))
        {
            let step = |edge: &Edge| Step {
                spot: Spot::new(index, edge.from, edge.line),
                kind: edge.kind,
                to: Spot::of(index, edge.to),
            };
            let Edge { from, line, .. } = way[0];
            let source = sources.entry(from.file).or_insert_with(|| index.source(from.file));
            let code = source.lines().nth(line as usize - 1).unwrap_or_default();
            let finding = rule.finding(Spot::new(index, from, line), code);
            outcome.findings.push(Finding { witness: way.iter().map(step).collect(), ..finding });
        }
        let id = rule.entry.short();
        outcome.gaps.extend(rule.inside.unread(index).map(|gap| format!("Entry {id}: {gap}")));
        outcome.gaps.extend((!crossings.doubtful.is_empty()).then(|| {
            let lines = counted(crossings.doubtful.len(), "line");
            format!("Entry {id}: {lines} may use {}. Only sure edges are findings.", rule.what)
        }));
    }
}
