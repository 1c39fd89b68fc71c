//! A change, in its review.

use maud::{Markup, html};
use serde_json::json;
use tenet_ops::commands::receipt;
use tenet_ops::views::{
    CandidateView, Detail, EvidenceView, ReviewView, Semantic, Since, SymbolChange,
};
use tenet_ops::{Render, Spot, counted};
use tenet_state::{Land, ReviewStatus, TaskState};

use super::parts::{self, badge, listed, section, words};
use super::{Scene, code};

const MAX_OUTPUT_LINES: usize = 300;
const MAX_SPOTS: usize = 30;

pub(super) fn is_open(review: &ReviewView, candidate: &CandidateView) -> bool {
    candidate.task_state == TaskState::Review
        && matches!(review.status, ReviewStatus::Pending | ReviewStatus::Approved)
}

pub(super) fn size(candidate: &CandidateView) -> String {
    format!(
        "{}, {}",
        counted(candidate.route.paths.len(), "file"),
        counted(candidate.route.lines as usize, "line")
    )
}

pub(super) fn sections(scene: &Scene, review: &ReviewView, candidate: &CandidateView) -> Markup {
    let (none, is_open) = (Detail::default(), is_open(review, candidate));
    let detail = candidate.detail.as_deref().unwrap_or(&none);
    html! {
        @if let Some(why) = &detail.obstacle { p.note.bad { "It cannot be approved: " (why) } }
        @if let (Some(merge), false) = (&candidate.merged, candidate.landed) {
            p.note.warn { "The forge has merged this as " code { (merge.short()) } ", and it is not what was approved. Its task is done only once this is." }
        }
        @if candidate.text.trim() != parts::headline(&candidate.text) { section { h2 { "What was asked" } div.card { (words(&candidate.text)) } } }
        div.columns {
            section.card { h2 { "Signers" } ul.plain { @for signer in &candidate.route.signers { li {
                (badge(if candidate.unsigned.contains(&signer.position) { "waiting" } else { "approved" }))
                " " strong { (signer.position) } " " span.muted { (listed(&signer.holders)) }
                @for reason in &signer.because { div.muted { (reason) } }
            } } } }
            section.card { h2 { "Evidence" } ul.plain {
                @for evidence in &candidate.evidence { li { (gate(scene, evidence)) } }
                @for name in &candidate.awaits { li { (badge("waiting")) " " strong { (name) } " " span.muted { "on the forge" } } }
                @if candidate.evidence.is_empty() && candidate.awaits.is_empty() {
                    li.problem { "No gate counts for this change, so nothing has tested it." }
                }
            } }
            section.card { h2 { "Candidate" } dl.facts {
                dt { "Task" } dd { (scene.link("tasks", candidate.task)) " " (badge(candidate.task_state)) }
                dt { "Commit" } dd { code { (candidate.commit.short()) } " on " code { (candidate.base.short()) } }
                dt { "Branch" } dd { (candidate.branch) span.muted { " (" (candidate.land) ")" } @if candidate.landed { " " (badge("landed")) } }
                dt { "Size" } dd { (size(candidate)) ", " (listed(&candidate.route.classes)) }
                @if let Some(url) = &candidate.pull { dt { "Forge" } dd { a href=(url) rel="noreferrer" { "Pull request" } } }
                @if let Some(old) = candidate.replaces { dt { "Replaces" } dd { (scene.link("reviews", old)) } }
            }
                @if is_open && scene.can_write() && candidate.merged.is_none() { (upkeep(scene, review, candidate)) }
            }
        }
        @if let Some(said) = &candidate.lead_said { section { h2 { "The lead has read it, and left it to people" } div.card { (words(said)) } } }
        @if let Some(since) = &detail.since { div.note { (self::since(scene, since)) } }
        @if let Some(semantic) = &detail.semantic { (meaning(scene, semantic)) }
        @if let Some(diff) = &detail.diff { section { h2 { "Diff" } (code::diff(diff)) } }
        @if let Some(semantic) = &detail.semantic { (surroundings(scene, semantic)) }
        @if let Some(debrief) = &detail.debrief { div.muted { (parts::lines(&debrief.page())) } }
        (parts::gaps(&detail.gaps))
    }
}

fn since(scene: &Scene, Since { review, commits, overlap, diff }: &Since) -> Markup {
    html! {
        p {
            "Since you approved " (scene.link("reviews", review)) " the base has gained " (counted(*commits, "commit")) ", in "
            @if overlap.is_empty() { "none of its files" } @else { (listed(overlap)) } ". "
            @if diff.is_empty() { "The change itself is the same." } @else { "The change differs so, as a diff of its diffs:" }
        }
        @if !diff.is_empty() { (code::plain_diff(diff)) }
    }
}

fn gate(scene: &Scene, evidence: &EvidenceView) -> Markup {
    let output = scene.ask::<receipt::Show>(json!({ "digest": evidence.output }));
    let output = output
        .map_or_else(|error| error.message, |it| String::from_utf8_lossy(&it.body).into_owned());
    let lines = Vec::from_iter(output.lines());
    let cut = lines.len().saturating_sub(MAX_OUTPUT_LINES);
    html! { details id={ "gate-" (evidence.gate) } {
        summary {
            (badge("passed")) " " strong { (evidence.gate) }
            @if evidence.duration_ms >= 100 { " " span.muted { (format!("{:.1} s", f64::from(evidence.duration_ms) / 1000.0)) } }
        }
        pre.output tabindex="0" { @if cut > 0 { "(" (cut) " earlier lines)\n" } (lines[cut..].join("\n")) }
    } }
}

fn upkeep(scene: &Scene, review: &ReviewView, candidate: &CandidateView) -> Markup {
    let is_due = candidate.unsigned.is_empty()
        && candidate.awaits.is_empty()
        && (candidate.land != Land::Forge || candidate.pull.is_none());
    html! { form.actions.upkeep data-route="change/refresh" data-then=(scene.href("reviews/{review}")) data-done="The change is on the tip of its branch." {
        input type="hidden" name="id" value=(review.id);
        button { "Refresh onto " (candidate.branch) }
        @if is_due { button data-route="change/land" data-done="Done." { "Land it" } }
        (parts::outcome())
    } }
}

fn meaning(scene: &Scene, semantic: &Semantic) -> Markup {
    let (tests, code): (Vec<_>, Vec<_>) =
        semantic.symbols.iter().partition(|it| it.is_test && it.before.is_some());
    html! {
        (section("Symbols that it changes", &code, |it| symbol(it)))
        (section("Tests that it changes or removes", &tests, |it| symbol(it)))
        (section("Dependencies", &semantic.dependencies, |it| html! { li { div.grow {
            (badge(if it.is_new { "added" } else { "removed" })) " " code { (it.from) } " uses " code { (it.to) }
            " " span.muted.path { (it.witness.path) ":" (it.witness.line) }
        } } }))
        (section("Seems to use what it removes", &semantic.dangling, |spot| html! { li { div.grow { (scene.spot(spot)) } } }))
        (section("Entries that it makes stale", &semantic.stale, |entry| scene.entry(entry)))
    }
}

fn symbol(change: &SymbolChange) -> Markup {
    let word = match (&change.before, &change.after) {
        (None, _) => "added",
        (_, None) => "removed",
        _ => "changed",
    };
    html! { li { div.grow {
        (badge(word)) " " strong.path { (change.symbol) } " " span.muted.path { (change.path) }
        @if change.before != change.after {
            @if let Some(before) = &change.before { div.signature { del { (before) } } }
            @if let Some(after) = &change.after { div.signature { ins { (after) } } }
        }
    } } }
}

fn surroundings(scene: &Scene, semantic: &Semantic) -> Markup {
    let others =
        semantic.entries.iter().filter(|it| semantic.stale.iter().all(|stale| stale.id != it.id));
    html! {
        (section("Ratified entries that cover it", &Vec::from_iter(others), |entry| scene.entry(entry)))
        div.columns { (spots(scene, "What it surely reaches", &semantic.reached)) (spots(scene, "Tests that reach it", &semantic.tests)) }
    }
}

pub(super) fn spots(scene: &Scene, title: &str, spots: &[Spot]) -> Markup {
    html! { @if !spots.is_empty() { section.card {
        h2 { (title) " " span.count { (spots.len()) } }
        ul.plain { @for spot in spots.iter().take(MAX_SPOTS) { li { (scene.spot(spot)) } } }
        @if spots.len() > MAX_SPOTS { p.muted { "and " (spots.len() - MAX_SPOTS) " more" } }
    } } }
}
