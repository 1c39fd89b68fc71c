//! One review.

use maud::{Markup, html};
use serde_json::json;
use tenet_ops::commands::{knowledge, review};
use tenet_ops::views::{Likeness, MotionView, Resemblance, ReviewView};
use tenet_ops::{Error, Render};
use tenet_state::{Decision, EntryStatus, Question, ReviewStatus};

use super::parts::{self, badge, listed, section, time, words};
use super::{Scene, Sheet, change, code, inbox};

const MAX_NEIGHBOURS: usize = 12;

pub(super) fn page(scene: &Scene, id: &str) -> Result<Sheet, Error> {
    let review = scene.ask::<review::Show>(json!({ "id": id }))?;
    let title = inbox::title(&review);
    // A change can be stopped until it lands.
    let is_open = review.status == ReviewStatus::Pending
        || review.candidate.as_ref().is_some_and(|it| change::is_open(&review, it));
    let asks = match review.question {
        Question::Ratify => "Should this bind the team?",
        Question::Retire => "Should this stop binding the team?",
        Question::Revise => "Should this entry be revised?",
        Question::Family => "Should all of these bind the team?",
        Question::Org => "Should the organization change so?",
        Question::Change => "Should this change land?",
    };
    let body = html! {
        header.heading #subject data-review=[is_open.then_some(review.id)] data-title=(title) {
            p.kicker { "Review " (review.id.short()) " · " (asks) }
            h1 { (title) }
            div.meta {
                (badge(review.status)) (badge(inbox::question(&review)))
                span { "from " (review.author) " (" (review.known) ")" } (time(review.time))
            }
        }
        @if is_open { (inbox::verdicts(scene, std::slice::from_ref(&review), false)) }
        @if let Some(why) = &review.obstacle { p.note.bad { "It cannot be approved: " (why) "." } }
        @if let Some(because) = &review.because { section { h2 { "Why" } div.card { (words(because)) } } }
        @match &review.candidate {
            Some(candidate) => (change::sections(scene, &review, candidate)),
            None => (proposal(scene, &review)?),
        }
        (course(&review))
    };
    Ok(Sheet { title, body })
}

fn proposal(scene: &Scene, review: &ReviewView) -> Result<Markup, Error> {
    let at = review
        .entry
        .as_ref()
        .map(|entry| scene.ask::<knowledge::List>(json!({ "at": entry.scope })));
    // Its scope may be gone, which the entry's own badge says.
    let mut neighbours = at.and_then(Result::ok).map(|it| it.entries).unwrap_or_default();
    let own = review.entry.as_ref().map(|entry| entry.id);
    neighbours.retain(|it| Some(it.id) != own && it.status == EntryStatus::Ratified);
    neighbours.sort_by_key(|it| std::cmp::Reverse(it.scope.len()));
    neighbours.truncate(MAX_NEIGHBOURS);
    let drops = review.drops.page();
    Ok(html! {
        @if let Some(entry) = &review.entry { section { h2 { "The entry" } ul.rows { (scene.entry(entry)) } } }
        @if let Some(change) = &review.change { section {
            h2 { "The revision" }
            p { (change.summary) }
            @if let Some(other) = &change.other { ul.rows { (scene.entry(other)) } }
            @for drift in &change.drift { (parts::lines(&drift.page())) }
        } }
        (section("It would retire", review.supersedes.as_slice(), |entry| scene.entry(entry)))
        @if drops.size().lines > 0 { div.note.warn { (parts::lines(&drops)) } }
        @if let Some(family) = &review.family {
            (section("It would ratify", &family.entries, |entry| scene.entry(entry)))
            (section("It would retire", &family.retires, |entry| scene.entry(entry)))
        }
        (section("Motions", &review.motions, motion))
        @if let Some(diff) = &review.chart_diff { section { h2 { "The chart, before and after" } (code::plain_diff(diff)) } }
        @if !review.cited.is_empty() { section {
            h2 { "The code that it cites" }
            @for cited in &review.cited {
                (code::listing(scene.scope(&format!("{}::{}", cited.path, cited.symbol)), &cited.path, &cited.source, &[]))
            }
        } }
        @if let Some(trial) = &review.matches { section { h2 { "What its checks find today" } div.card { (parts::lines(&trial.page())) } } }
        (section("Entries that resemble it", &review.resembles, |other| html! { li { div.grow {
            (words(&other.text))
            div.meta { (scene.link("knowledge", other.id)) (badge(likeness(other))) (badge(other.status)) (scene.scope(&other.scope)) }
        } } }))
        (section("Ratified in the same place", &neighbours, |entry| scene.entry(entry)))
        @if review.status == ReviewStatus::Pending { p.muted { "It is for " (listed(&review.signers)) " to sign." } }
    })
}

pub(super) fn likeness(other: &Resemblance) -> &'static str {
    if other.relation == Likeness::Conflict { "conflict" } else { "near duplicate" }
}

fn motion(motion: &MotionView) -> Markup {
    html! { li { div.grow {
        p.words { (inbox::motion(motion)) }
        @if let Some(text) = &motion.text { blockquote { (words(text)) } }
        @for caution in &motion.cautions { p.note.warn { (caution) } }
    } } }
}

fn course(review: &ReviewView) -> Markup {
    section("Verdicts", &review.verdicts, |verdict| {
        html! { li { div.grow {
            div.meta {
                (badge(match verdict.decision {
                    Decision::Approve => "approved",
                    Decision::Reject => "rejected",
                    Decision::Revise => "revised",
                }))
                strong { (verdict.author) } (badge(verdict.known)) (time(verdict.time))
            }
            @if let Some(comment) = &verdict.comment { (words(comment)) }
        } } }
    })
}
