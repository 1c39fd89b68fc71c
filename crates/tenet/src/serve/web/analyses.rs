//! The analyses on the map: a row to choose one from, and its findings.

use maud::{Markup, html};
use tenet_ops::commands::analyze::{Analysis, Name, Question};
use tenet_ops::{Error, Spot, counted};

use super::{Scene, parts};

const BUDGET_TOKENS: usize = 20_000;
const PAST_COMMITS: usize = 6;

/// Each with whether it needs a part of the code to start from.
const ALL: [(Name, &str, bool); 11] = [
    (Name::Layers, "layers", false),
    (Name::Conformance, "conformance", false),
    (Name::Hotspots, "hotspots", false),
    (Name::Twins, "twins", false),
    (Name::Unused, "unused", false),
    (Name::Taint, "taint", false),
    (Name::Flow, "flow", false),
    (Name::Runtime, "runtime", false),
    (Name::Risk, "risk", true),
    (Name::Without, "without", true),
    (Name::Split, "split", false),
];

/// Absent if none is chosen.
pub(super) fn chosen(scene: &Scene, scope: &str) -> Option<Result<Analysis, Error>> {
    let &(name, ..) = ALL.iter().find(|it| Some(it.1) == scene.parameter("analysis"))?;
    let at = Vec::from_iter((scope != "." || name == Name::Split).then(|| scope.to_owned()));
    let trend =
        (name == Name::Conformance && scene.parameter("trend").is_some()).then_some(PAST_COMMITS);
    Some(scene.context.perform(Question {
        budget: Some(BUDGET_TOKENS),
        trend,
        ..Question::about(name, at)
    }))
}

pub(super) fn choices(scene: &Scene, scope: &str) -> Markup {
    html! { nav.choices aria-label="Analyses" {
        @for (_, name, _) in ALL.iter().filter(|it| !it.2 || scope != ".") {
            @let is_chosen = scene.parameter("analysis") == Some(name);
            a.button.primary[is_chosen] aria-current=[is_chosen.then_some("true")]
                href=(scene.href_with("map", &[("at", scope), ("analysis", if is_chosen { "" } else { name })])) { (name) }
        }
    } }
}

/// How many findings lie in a part of the map.
pub(super) fn count_in(analysis: &Analysis, part: &str) -> usize {
    let is_inside = |spot: &Spot| {
        spot.scope()
            .strip_prefix(part)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '.']))
    };
    let spots = analysis.findings.iter().filter_map(|it| {
        it.spot
            .as_ref()
            .filter(|it| it.path != "tenet.toml")
            .or(it.witness.first().map(|it| &it.spot))
    });
    spots.filter(|it| is_inside(it)).count()
}

pub(super) fn findings(scene: &Scene, scope: &str, analysis: &Analysis) -> Markup {
    html! {
        p { strong { (analysis.summary) } }
        @if analysis.analysis == Name::Conformance && scene.parameter("trend").is_none() {
            p { a href=(scene.href_with("map", &[("at", scope), ("analysis", "conformance"), ("trend", "true")])) { "Show the trend over history" } }
        }
        @for (heading, total, findings) in analysis.sections() { section {
            h2 { (heading) " " span.count { (total) } }
            ul.findings { @for finding in findings { li {
                @if let Some(spot) = &finding.spot { (scene.spot(spot)) " " }
                (finding.message)
                @if !finding.witness.is_empty() { ul {
                    @for step in &finding.witness { li { (scene.spot(&step.spot)) " " span.muted { (step.note) } } }
                } }
            } } }
        } }
        @if analysis.left_out > 0 { p.muted { (counted(analysis.left_out, "more finding")) ". Zoom in to see them." } }
        (parts::gaps(&analysis.gaps))
    }
}
