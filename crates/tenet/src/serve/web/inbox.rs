//! What waits on the reader, and the list of all reviews.

use std::collections::BTreeSet;

use maud::{Markup, html};
use serde_json::json;
use tenet_ops::commands::{board, review};
use tenet_ops::views::{MotionView, ReviewView};
use tenet_ops::{Error, Render};
use tenet_state::{Question, ReviewStatus};

use super::parts::{self, badge, empty, heading, listed, section, time};
use super::{Scene, Sheet};

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let waiting = scene.ask::<board::Board>(json!({}))?;
    let count = waiting.reviews.len()
        + waiting.to_land.len()
        + waiting.unsignable.len()
        + waiting.tasks.len()
        + waiting.handoffs.len()
        + waiting.schedules.len()
        + waiting.environments.len()
        + waiting.unreverted.len();
    let about = match waiting.positions.is_empty() {
        true => "You hold no position, so you can propose and read, and others decide.".to_owned(),
        false => format!("What you can decide or do, as {}.", listed(&waiting.positions)),
    };
    let body = html! {
        (heading("Waiting on you", &about))
        @for trouble in &waiting.environments { (parts::failure(trouble)) }
        (section("Yet to be reverted", &waiting.unreverted, |it| html! { li { (parts::lines(&it.page())) } }))
        @if let Some(budget) = &waiting.budget { div.note.warn { (parts::lines(&budget.page())) } }
        @if !waiting.reviews.is_empty() {
            (verdicts(scene, &waiting.reviews, true))
        }
        (section("To sign", &waiting.reviews, |review| scene.review(review, scene.can_write())))
        (section("Approved, and not yet landed", &waiting.to_land, |review| scene.review(review, false)))
        (section("Yours, which nobody else can sign yet", &waiting.unsignable, |review| scene.review(review, false)))
        (section("Tasks for you and your positions", &waiting.tasks, |task| scene.task(task)))
        (section("Hand-offs from other teams", &waiting.handoffs, |it| html! { li { (parts::lines(&it.page())) } }))
        (section("Schedules in trouble", &waiting.schedules, |it| html! { li { (parts::lines(&it.page())) } }))
        @if count == 0 {
            (empty("Nothing waits on you", html! {
                p { "Proposals from agents and changes from workers come here as soon as they need your verdict." }
                div.actions {
                    a.button href=(scene.href("brief")) { "Try a brief" }
                    a.button href=(scene.href("tasks")) { "Create a task" }
                    a.button href=(scene.href("knowledge")) { "Propose knowledge" }
                }
            }))
        }
        @if waiting.others > 0 { p.muted { a href=(scene.href("reviews")) { (waiting.others) " more" } " waiting on others." } }
        @if !waiting.vacant.is_empty() { p.muted { "Nobody holds " a href=(scene.href("org")) { (listed(&waiting.vacant)) } "." } }
    };
    Ok(Sheet { title: "Inbox".into(), body })
}

pub(super) fn reviews(scene: &Scene) -> Result<Sheet, Error> {
    let is_all = scene.parameter("all").is_some();
    let all = scene.ask::<review::List>(json!({ "all": is_all }))?.reviews;
    let (pending, mut decided): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| it.status == ReviewStatus::Pending);
    decided.reverse();
    let body = html! {
        (heading("Reviews", "Each is a question about one exact text or commit, whoever must answer it."))
        @if pending.is_empty() {
            (empty("No review is pending", html! { p { "An agent opens one with the " code { "remember" } " tool, and a worker by submitting a change." } }))
        } @else { (verdicts(scene, &pending, true)) }
        (section("Pending", &pending, |review| scene.review(review, scene.can_write())))
        (section("Decided", &decided, |review| scene.review(review, false)))
        @if !is_all { p { a href=(scene.href("reviews?all=1")) { "Show the decided ones too" } } }
    };
    Ok(Sheet { title: "Reviews".into(), body })
}

pub(super) fn no_record(scene: &Scene) -> Sheet {
    let body = html! {
        (heading("This repository has no record yet", "The record holds a team's knowledge, reviews and tasks, in the repository's own git."))
        (empty("Briefs and the map work without one", html! {
            p { "If your team has a record, the server fetches it from the remote. Otherwise start one, and you hold its board." }
            form.actions data-route="init" data-done="The record is started." {
                @if scene.is_launched() && scene.can_write() { button.primary { "Start a record" } }
                a.button href=(scene.href("brief")) { "Try a brief" }
                a.button href=(scene.href("map")) { "Open the map" }
                (parts::outcome())
            }
        }))
    };
    Sheet { title: "No record".into(), body }
}

/// The buttons for what is selected, or for the page's one review.
pub(super) fn verdicts(scene: &Scene, reviews: &[ReviewView], is_a_list: bool) -> Markup {
    let button = |verdict, class, label, key| {
        html! {
            button class=(class) type="button" data-verdict=(verdict) aria-keyshortcuts=(key) { (label) " " kbd aria-hidden="true" { (key) } }
        }
    };
    html! { @if scene.can_write() { div.verdicts {
        @if is_a_list { label.check { input #all type="checkbox"; span #selected { "Select all" } } }
        @if reviews.iter().any(|it| it.status == ReviewStatus::Pending || it.candidate.as_ref().is_some_and(|it| !it.unsigned.is_empty())) {
            (button("approve", "primary", "Approve", "a"))
        }
        @if reviews.iter().any(|it| it.candidate.is_some()) { (button("revise", "", "Send back", "s")) }
        (button("reject", "danger", "Reject", "r"))
    } } }
}

/// What a review asks, in a line.
pub(super) fn title(review: &ReviewView) -> String {
    let entry = review
        .entry
        .as_ref()
        .map(|it| it.text.as_deref().unwrap_or("An entry whose text is not here"));
    parts::headline(&match (&review.candidate, &review.family, review.motions.as_slice()) {
        (Some(candidate), ..) => candidate.text.clone(),
        (_, Some(family), _) => {
            format!("Ratify {} entries of {}", family.entries.len(), family.name)
        }
        (.., [only]) => motion(only),
        (.., [first, rest @ ..]) => format!("{}, and {} more", motion(first), rest.len()),
        _ => entry.unwrap_or_default().to_owned(),
    })
}

pub(super) fn motion(motion: &MotionView) -> String {
    parts::sentence(&motion.summary.replace('`', ""))
}

pub(super) fn question(review: &ReviewView) -> String {
    match (review.question, &review.entry) {
        (Question::Ratify, Some(entry)) => entry.kind.to_string(),
        (Question::Org, _) => "organization".into(),
        (question, _) => question.to_string(),
    }
}

impl Scene<'_> {
    pub(super) fn review(&self, review: &ReviewView, is_open: bool) -> Markup {
        let (id, title) = (review.id, title(review));
        let text = review
            .entry
            .as_ref()
            .and_then(|entry| entry.text.as_ref())
            .filter(|text| **text != title);
        html! { li id={ "review-" (id) } data-review=[is_open.then_some(id)] data-title=(title) tabindex=[is_open.then_some("-1")] {
            @if is_open { input type="checkbox" aria-label={ "Select: " (title) }; }
            div.grow {
                a.title href=(self.href(format!("reviews/{id}"))) { (title) }
                @if let Some(text) = text { (parts::words(text)) }
                @if let Some(change) = &review.change { p.muted { (change.summary) } }
                @if let Some(why) = &review.obstacle { p.problem { "It cannot be approved: " (why) "." } }
                div.meta {
                    (badge(question(review)))
                    @if review.status != ReviewStatus::Pending { (badge(review.status)) }
                    @if let Some(entry) = &review.entry {
                        (self.scope(&entry.scope))
                        @if !entry.checks.is_empty() { (badge("with a check")) }
                        @if entry.provides.is_some() { (badge("with a provision")) }
                    }
                    @if review.supersedes.is_some() { (badge("supersedes")) }
                    @for likeness in BTreeSet::from_iter(review.resembles.iter().map(super::review::likeness)) { (badge(likeness)) }
                    @if let Some(candidate) = &review.candidate {
                        span { (super::change::size(candidate)) }
                        @if review.status == ReviewStatus::Pending { span { "waits for " (listed(&candidate.unsigned)) } }
                    }
                    span { "from " (review.author) }
                    (time(review.time))
                }
            }
        } }
    }
}
