//! What one event does to a session, and what the model is told.

use tenet_hosts::{Call, Moment};

use super::session::{Agent, Session};
use super::touched;
use crate::commands::brief::unasked::{Cue, unasked};
use crate::local::briefs::Handed;
use crate::policy::HookPolicy;
use crate::{Context, Error, Page, Size};

/// Some hosts cut a text at 256 lines.
const MAX_LINES: usize = 240;
/// A part that would have less room waits for the next event.
const LEAST: Size = Size { bytes: 1_500, lines: 30 };
/// With no task to rank them by, the first few entries are enough.
const START: Size = Size { bytes: 4_000, lines: 100 };
/// A pasted log is searched by its start.
const MAX_TASK_BYTES: usize = 64 << 10;

const QUESTION: &str = "From Tenet, once in this session: if this work taught something lasting \
    that the code does not show, `tenet remember \"TEXT\" --at PATH` proposes it to the team. \
    Most work teaches nothing of the kind, and then no reply is needed.";

pub(super) fn take(context: &Context, call: &Call, session: &mut Session) -> Option<Page> {
    let subagent = call.subagent.as_deref();
    match call.moment {
        Moment::Start if call.is_cleared() => *session = Session::default(),
        Moment::Start | Moment::Subagent | Moment::Other => {}
        Moment::Prompt => {
            // Some hosts hand the question at a stop back as a prompt.
            if let Some(task) = call.task().filter(|task| !task.ends_with(QUESTION)) {
                session.agent(subagent).owe(&task[..task.floor_char_boundary(MAX_TASK_BYTES)]);
            }
        }
        Moment::Tool => {
            let tool = call.tool();
            let files = touched::files(context, &tool);
            session.has_edited |= tool.is_edit && !files.is_empty();
            session.has_told |= tool.is_remember;
            context.note_editing(if tool.is_edit { &files } else { &[] });
            session.agent(subagent).touch(files);
        }
        Moment::Compaction => *session.agent(subagent) = session.agent(subagent).afresh(),
        Moment::Stop => return ask(context, call, session),
        Moment::End => {
            context.leave();
            session.end();
        }
    }
    let room = Size { bytes: call.room_bytes()?, lines: MAX_LINES };
    let (agent, mut page) = (session.agent(subagent), Page::default());
    if let Err(error) = pay(context, agent, room, &mut page) {
        context.host.warn(&error.message);
        // Silence would read as "the team knows nothing about this".
        if agent.handed.0.insert(Handed::fingerprint(&[&error.message])) {
            page.gap();
            page.line("From Tenet: the team's knowledge could not be read, so some may apply.");
            page.quote(&format!("{}\n{}", error.message, error.hint));
            page.clip(room, "`tenet doctor` says more");
        }
    }
    (page.size().lines > 0).then_some(page)
}

/// Gives what the agent is owed, the most pressing first, as far as the room goes.
fn pay(context: &Context, agent: &mut Agent, room: Size, page: &mut Page) -> Result<(), Error> {
    let left = |page: &Page| {
        Some(room.less(page.size()).less(Size { bytes: 1, lines: 1 })).filter(|it| LEAST.fits(*it))
    };
    let give = |page: &mut Page, handed: &mut Handed, cue, room| {
        let Some(part) = unasked(context, cue, handed, room)? else { return Ok(false) };
        page.gap();
        page.append(part);
        Ok::<_, Error>(true)
    };
    let tasks = std::mem::take(&mut agent.owed_tasks);
    let files = std::mem::take(&mut agent.owed_files);
    for task in &tasks {
        let Some(room) = left(page) else { break };
        let share = match tasks.last() == Some(task) {
            false => room.percent(40),
            true if files.is_empty() => room,
            true => room.percent(70),
        };
        if give(page, &mut agent.handed, Cue::Task(task), share)? || agent.task.is_none() {
            agent.task = Some(task.clone());
        }
        // A brief has the entries for the whole repository, and in a better order.
        agent.has_begun = true;
    }
    if !files.is_empty() {
        match left(page) {
            Some(room) => {
                let is_first = !std::mem::replace(&mut agent.has_begun, true);
                let cue = if is_first { Cue::FirstFiles(&files) } else { Cue::Files(&files) };
                give(page, &mut agent.handed, cue, room)?;
            }
            None => agent.owed_files.clone_from(&files),
        }
    }
    if let Some(room) = left(page).filter(|_| !agent.has_begun) {
        agent.has_begun = true;
        give(page, &mut agent.handed, Cue::Start, room.min(START))?;
    }
    Ok(())
}

/// Only work that changed files is asked about, and only where there is a record to propose to.
fn ask(context: &Context, call: &Call, session: &mut Session) -> Option<Page> {
    let is_due = session.has_edited && !session.has_told && call.subagent.is_none();
    let is_wanted = || -> Result<bool, Error> {
        Ok(HookPolicy::read(context)?.ask_at_stop && context.replica()?.view()?.exists())
    };
    if !is_due || call.is_held_back() {
        return None;
    }
    is_wanted().inspect_err(|error| context.host.warn(&error.message)).ok().filter(|it| *it)?;
    session.has_told = true;
    let mut page = Page::default();
    page.line(QUESTION);
    Some(page)
}
