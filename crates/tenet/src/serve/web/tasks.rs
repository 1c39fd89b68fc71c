use maud::{Markup, html};
use serde_json::json;
use tenet_ops::commands::task;
use tenet_ops::views::{AttemptView, TaskView};
use tenet_ops::{Error, Render};
use tenet_state::{Asks, AttemptStatus, TaskState};

use super::parts::{self, badge, drawer, empty, heading, headline, section, time, words};
use super::{Scene, Sheet};

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let is_all = scene.parameter("all").is_some();
    let mut tasks = scene.ask::<task::List>(json!({ "all": is_all }))?.tasks;
    tasks.sort_by_key(|task| std::cmp::Reverse(task.time));
    let groups: [(&str, &[TaskState]); 5] = [
        ("In review", &[TaskState::Review]),
        ("Running", &[TaskState::Running]),
        ("Ready for a worker", &[TaskState::Ready]),
        ("Waiting for other tasks", &[TaskState::Waiting]),
        ("Ended", &[TaskState::Done, TaskState::Failed, TaskState::Cancelled]),
    ];
    let body = html! {
        (heading("Tasks", "Ask for a change or an answer. A worker takes it, with a brief."))
        @if scene.can_write() { (drawer("create", "Create a task", tasks.is_empty(), creating(scene))) }
        @for (title, states) in groups {
            (section(title, &Vec::from_iter(tasks.iter().filter(|it| states.contains(&it.state))), |task| scene.task(task)))
        }
        @if tasks.is_empty() { (empty("No task is open", html! {
            p { "Workers take tasks under " code { "tenet work loop" } " or " code { "tenet serve --workers" } ", and agents with the " code { "work" } " tool." }
        })) }
        @if !is_all { p { a href=(scene.href("tasks?all=1")) { "Show the ended ones too" } } }
    };
    Ok(Sheet { title: "Tasks".into(), body })
}

fn creating(scene: &Scene) -> Markup {
    html! { form.stack data-route="task/create" data-then=(scene.href("tasks/{id}")) {
        label { "What should be done?" textarea name="text" rows="3" required {} }
        div.fields {
            label { "Keep to " span.muted { "(optional)" } input name="at" data-list placeholder="src/mail, tests"; }
            label { "New files " span.muted { "(optional)" } input name="new" data-list placeholder="docs/mail.md"; }
            label { "For a position " span.muted { "(optional)" } input name="to"; }
            label { "For a person " span.muted { "(optional)" } input name="assignee" type="email" placeholder="bob@example.com"; }
        }
        label.check { input type="checkbox" name="judgment"; "Ask for an answer in words, and no change" }
        (parts::outcome())
        div { button.primary { "Create" } }
    } }
}

pub(super) fn task(scene: &Scene, id: &str) -> Result<Sheet, Error> {
    let task = scene.ask::<task::Show>(json!({ "id": id }))?;
    let title = headline(&task.text);
    let body = html! {
        header.heading {
            p.kicker { "Task " (task.id.short()) }
            h1 { (title) }
            div.meta { (badge(task.state)) (badge(task.asks)) span { "from " (task.author) } (time(task.time)) }
        }
        @if task.text.trim() != title { div.card { (words(&task.text)) } }
        div.card { dl.facts {
            dt { "Where" } dd { @for scope in &task.scopes { (scene.scope(scope)) " " } "on " (task.branch) }
            @if let Some(to) = &task.to { dt { "For" } dd { (to) } }
            @if let Some(review) = task.review { dt { "Review" } dd { (scene.link("reviews", review)) } }
            @if let Some(commit) = &task.commit { dt { "Landed as" } dd { code { (commit.short()) } } }
            @if let Some(root) = task.workflow { dt { "Workflow" } dd { (scene.link("workflows", root)) } }
            @if let Some(root) = task.planned { dt { "Led to" } dd { (scene.link("workflows", root)) } }
            @if !task.after.is_empty() { dt { "After" } dd { @for other in &task.after { (scene.link("workflows", other)) " " } } }
            dt { "Data" } dd { (task.data) }
        } }
        @for (title, text) in [("Answer", &task.answer), ("Why it ended", &task.because)] {
            @if let Some(text) = text { section { h2 { (title) } div.card { (words(text)) } } }
        }
        @if let Some(job) = &task.job { section { h2 { "The job" } div.card { (parts::lines(&job.page())) } } }
        @if scene.can_write() { (acting(&task)) }
        (section("Attempts", &task.attempts, |it| attempt(scene, it)))
        (section("Notes", &task.notes, |note| html! { li { div.grow { (words(&note.text)) div.meta { span { (note.author) } (time(note.time)) } } } }))
        p { a href=(scene.href_with("history", &[("id", &task.id.to_string())])) { "Its history" } }
    };
    Ok(Sheet { title, body })
}

fn acting(task: &TaskView) -> Markup {
    let id = html! { input type="hidden" name="id" value=(task.id); };
    let is_open = !matches!(task.state, TaskState::Done | TaskState::Failed | TaskState::Cancelled);
    html! {
        @if task.asks == Asks::Job && task.state == TaskState::Running { (drawer("done", "Close the job", true, html! {
            form.stack data-route="job/done" data-done="The job is done." {
                (id)
                div.fields {
                    label { "Note " span.muted { "(optional)" } input name="note"; }
                    label { "Evidence " span.muted { "(words, or an id)" } input name="evidence"; }
                }
                (parts::outcome())
                div { button.primary { "It is done" } }
            }
        })) }
        @if is_open && task.attempts.last().is_some_and(|it| it.status == AttemptStatus::Unknown) { (drawer("resolve", "Say what became of its effect", true, html! {
            form.stack data-route="effect/resolve" data-done="It is resolved." {
                (id)
                div.fields {
                    label { "Outcome" select name="outcome" { option value="ok" { "It took place" } option value="failed" { "It did not" } } }
                    label { "How you know " span.muted { "(optional)" } input name="because"; }
                }
                (parts::outcome())
                div { button.primary { "Resolve" } }
            }
        })) }
        @if is_open { (cancelling("task/cancel", id)) }
    }
}

pub(super) fn cancelling(route: &str, id: Markup) -> Markup {
    drawer(
        "cancel",
        "Cancel it",
        false,
        html! { form.stack data-route=(route) data-done="It is cancelled." {
            (id)
            label { "Why " span.muted { "(optional)" } input name="because"; }
            (parts::outcome())
            div { button.danger { "Cancel it" } }
        } },
    )
}

fn attempt(scene: &Scene, attempt: &AttemptView) -> Markup {
    html! { li { div.grow {
        div.meta {
            strong { "Attempt " (attempt.number) } (badge(attempt.status)) span { (attempt.worker) } (time(attempt.time))
            @for review in &attempt.reviews { span { "review " (scene.link("reviews", review)) } }
        }
        @for (number, remark) in attempt.remarks.iter().enumerate() { details id={ "remark-" (attempt.number) "-" (number) } {
            summary { (remark.about) @if let Some(gate) = &remark.gate { " " (gate) } ": " span.muted { (headline(&remark.text)) } }
            pre.output tabindex="0" { (remark.text) }
        } }
    } } }
}

impl Scene<'_> {
    pub(super) fn task(&self, task: &TaskView) -> Markup {
        html! { li { div.grow {
            a.title href=(self.href(format!("tasks/{}", task.id))) { (headline(&task.text)) }
            div.meta {
                (badge(task.state)) span { (task.asks) }
                @if let Some(remark) = task.remark() { span { (remark) } }
                @for scope in task.scopes.iter().filter(|it| *it != ".") { (self.scope(scope)) }
                span { (task.author) } (time(task.time))
            }
        } } }
    }
}
