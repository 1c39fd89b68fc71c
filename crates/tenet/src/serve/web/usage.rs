use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use maud::{Markup, html};
use serde_json::json;
use tenet_ops::Error;
use tenet_ops::commands::budget::{self, BalanceView};
use tenet_ops::commands::usage::{Share, Usage};
use tenet_state::Micros;

use super::parts::{empty, heading, headline, section, time};
use super::{Scene, Sheet};

const SPANS: [i32; 3] = [7, 30, 90];
const MAX_BARS: usize = 8;

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let span = scene
        .parameter("days")
        .and_then(|it| it.parse().ok())
        .filter(|it| SPANS.contains(it))
        .unwrap_or(30);
    let today = jiff::tz::TimeZone::UTC.to_datetime(Timestamp::now()).date();
    let days = Vec::from_iter((0..span).rev().map(|back| today.saturating_sub(back.days())));
    let used = scene.ask::<Usage>(json!({ "since": days[0].to_string() }))?;
    let (total, budget) = (used.total, scene.ask::<budget::Show>(json!({}))?.budget);
    let body = html! {
        (heading("Usage", "What models have cost, and how the tasks ended that each entry was briefed in."))
        nav.tabs aria-label="Span" { @for days in SPANS {
            a href=(scene.href(format!("usage?days={days}"))) aria-current=[(days == span).then_some("true")] { (days) " days" }
        } }
        @if let Some(budget) = &budget { (balance(budget)) }
        @if total.calls == 0 {
            (empty("No model was called in this time", html! { p { code { "tenet models set" } " gives workers a model, and " code { "tenet budget set" } " limits what it costs." } }))
        } @else {
            dl.figures {
                @for (label, figure) in [("Cost", dollars(total.cost_micros)), ("Calls", total.calls.to_string()), ("Tokens in", total.input_tokens.to_string()), ("Tokens out", total.output_tokens.to_string())] {
                    div.card { dt { (label) } dd { (figure) } }
                }
            }
            section.card { h2 { "Cost by day" } (columns(&days, &used.days)) }
            div.columns {
                (bars("By model", &used.models, |name| html! { (name) }))
                (bars("By position", &used.positions, |it| html! { @match it { Some(it) => (it), None => "no position" } }))
                (bars("By task", &used.tasks, |it| html! { @match it { Some(id) => (scene.link("tasks", id)), None => "no task" } }))
            }
        }
        (section("Entries that were briefed", &used.entries, |it| html! { li { div.grow {
            a.title href=(scene.href(format!("knowledge/{}", it.id))) { (headline(&it.text)) }
            div.meta { span { (it.done) " done" } span { (it.failed) " failed" } span { (it.cancelled) " cancelled" } span { (it.open) " open" } }
        } } }))
    };
    Ok(Sheet { title: "Usage".into(), body })
}

fn dollars(amount: Micros) -> String {
    let digits = if (1..10_000).contains(&amount.get()) { 4 } else { 2 };
    format!("${:.digits$}", amount.get() as f64 / 1e6)
}

fn balance(budget: &BalanceView) -> Markup {
    html! { section.card {
        h2 { "The budget of the " (budget.window) }
        progress.whole value=(budget.spent_micros.get()) max=(budget.limit_micros.get().max(1)) aria-label="Spent" {}
        p.meta {
            strong { (dollars(budget.spent_micros)) " of " (dollars(budget.limit_micros)) }
            span { (dollars(budget.held_micros)) " held" } span { "starts anew " (time(budget.until)) }
        }
    } }
}

fn columns(days: &[Date], shares: &[Share<String>]) -> Markup {
    let cost = |day: &Date| {
        shares
            .iter()
            .find(|it| it.of == day.to_string())
            .map(|it| it.sum.cost_micros)
            .unwrap_or_default()
    };
    let (most, slot) = (days.iter().map(cost).max().unwrap_or_default(), 100.0 / days.len() as f64);
    html! {
        p.muted { "The highest is " (dollars(most)) "." }
        svg.plot width="100%" height="160" role="img" aria-label="Cost by day" {
            @for level in ["0.5%", "50%", "99.5%"] { line x1="0" x2="100%" y1=(level) y2=(level) {} }
            @for (number, day) in days.iter().enumerate() {
                @let height = 99.0 * cost(day).get() as f64 / most.get().max(1) as f64;
                rect x=(format!("{:.2}%", slot * (number as f64 + 0.15))) width=(format!("{:.2}%", slot * 0.7))
                    y=(format!("{:.2}%", 99.5 - height)) height=(format!("{height:.2}%")) rx="2" { title { (day) ": " (dollars(cost(day))) } }
            }
        }
        div.axis { @for day in [days.first(), days.get(days.len() / 2), days.last()].into_iter().flatten() { span { (day.strftime("%b %-d")) } } }
    }
}

fn bars<K>(title: &str, shares: &[Share<K>], name: impl Fn(&K) -> Markup) -> Markup {
    let most = shares.iter().map(|it| it.sum.cost_micros.get()).max().unwrap_or_default().max(1);
    html! { section.card {
        h2 { (title) }
        ul.plain { @for share in shares.iter().take(MAX_BARS) { li {
            div.axis { span { (name(&share.of)) } span { (dollars(share.sum.cost_micros)) } }
            progress.whole value=(share.sum.cost_micros.get()) max=(most) aria-hidden="true" {}
        } } }
        @if shares.len() > MAX_BARS { p.muted { "and " (shares.len() - MAX_BARS) " more" } }
    } }
}
