//! What a worker is handed: a work tree, and a brief that is recorded.

use std::collections::BTreeSet;

use tenet_git::{Checkout, GitError};
use tenet_replica::View;
use tenet_state::{
    Act, AllowanceId, Asks, Attempt, AttemptStatus, Briefed, MAX_SCOPES, Position, Scope, Task,
};

use super::background::{earlier, for_the_lead, own_words};
use super::{Claimed, Held};
use crate::changing::policy::Policy;
use crate::changing::worktree::Worktrees;
use crate::changing::{candidate, carrying, git};
use crate::commands::brief::Brief;
use crate::commands::signal;
use crate::output::listed;
use crate::views::{MILLION, in_words};
use crate::{Context, Error, Operation, Page, Render, Style, record};

const MAX_PREDICTED: usize = 64;
const MAX_LETTERS: usize = 5;

pub(super) fn hand_over(context: &Context, held: &Held) -> Result<Claimed, Error> {
    let (task, attempt) = record::read(context, |view| held.find(view.state()))?;
    super::fitness::fetch_text(context, &task)?;
    let worktree = Worktrees::of(context)?.make(&attempt)?;
    _ = context.at(worktree.root())?.visit(|visit| {
        (visit.doing, visit.is_declared) = (Some(format!("task {}", task.id.short())), true);
        visit.hold(task.work().scopes.iter().filter(|it| **it != Scope::Root).cloned());
    });
    let brief = match &attempt.briefed {
        _ if task.work().asks == Asks::Command => record::text(context, task.work().text)?,
        Some(it) => record::text(context, it.text)?,
        None => brief(context, held, &task, &attempt, &worktree)?,
    };
    Ok(Claimed {
        task: task.id,
        asks: task.work().asks,
        attempt: attempt.id,
        number: task.attempts.iter().take_while(|it| it.id != attempt.id).count() + 1,
        lease: attempt.lease,
        until: attempt.until,
        worktree: worktree.root().to_owned(),
        is_repeat: attempt.briefed.is_some(),
        base: attempt.base,
        brief,
    })
}

fn brief(
    context: &Context,
    held: &Held,
    task: &Task,
    attempt: &Attempt,
    worktree: &Checkout,
) -> Result<String, Error> {
    let (work, text) = (task.work(), record::text(context, task.work().text)?);
    let signals = (work.asks == Asks::Survey).then(|| signal::List {}.run(context)).transpose()?;
    let scopes = record::read(context, |view| {
        let sources = signals.iter().flat_map(|_| view.state().signals()).map(|it| it.source);
        let sources = sources
            .filter(|source| work.scopes.iter().any(|own| own.covers(source)))
            .take(MAX_SCOPES);
        Ok(work
            .scopes
            .iter()
            .cloned()
            .chain(view.state().spender(task).as_ref().map(mandate))
            .chain(sources)
            .collect())
    })?;
    let (briefing, given) =
        Brief::of_work(&context.at(worktree.root())?, &text, scopes, task.admission.data)?;

    let mut asked = asked(context, task, attempt, &text)?;
    let (own, earlier) =
        record::read(context, |view| Ok((own_words(view)?, earlier(context, view, task)?)))?;
    let mut page = Page::default();
    if matches!(work.asks, Asks::Plan | Asks::Survey) {
        asked.append(earlier);
        asked.append(record::read(context, |view| Ok(for_the_lead(view, signals.as_ref())))?);
        for part in [own, briefing.page(), asked] {
            page.gap();
            page.append(part);
        }
    } else {
        [asked, own, earlier, record::read(context, |view| letters(view, task))?]
            .into_iter()
            .for_each(|part| page.append(part));
        let start = match take_over(context, task, attempt, worktree)? {
            None => record::read(context, |view| resume(context, view, task, worktree))?,
            taken => taken,
        };
        if let Some(start) = start {
            page.line(start);
        }
        page.gap();
        briefing.render(&mut page);
    }

    let (text, mut seen) = (page.to_string(), BTreeSet::new());
    let files = briefing.content.code.iter().map(|item| item.path.clone());
    let files: Vec<_> =
        files.filter(|path| seen.insert(path.clone())).take(MAX_PREDICTED).collect();
    // At the remote, so that it is kept though this clone never writes again.
    held.writing.contest(context, |transaction| {
        let briefed = Briefed {
            lease: attempt.lease,
            text: held.filer(context, transaction)?.screened(transaction, "the brief", &text)?,
            entries: briefing.entries(),
            files: files.clone(),
            confidence_ppm: given.confidence.map(|it| (it * MILLION) as u32),
            ranker: given.ranker.0,
        };
        Ok(transaction.act(task.id.0, &Act::Briefed(briefed))?)
    })?;
    Ok(text)
}

/// Those for the task, which the worker would otherwise never look for.
fn letters(view: &View, task: &Task) -> Result<Page, Error> {
    let (mut letters, mut page) = (view.state().letters(), Page::default());
    letters.retain(|it| {
        it.to == tenet_state::Addressee::Task(task.id)
            && it.status() != tenet_state::LetterStatus::Closed
    });
    letters.truncate(MAX_LETTERS);
    if !letters.is_empty() {
        page.styled(Style::Heading, "# Letters for this task, which nobody has ratified");
        crate::commands::inbox::Inbox::of(view, &letters)?
            .groups
            .iter()
            .flat_map(|it| &it.letters)
            .for_each(|it| it.render(&mut page));
    }
    Ok(page)
}

pub(crate) fn mandate(position: &Position) -> Scope {
    Scope::Node { family: Scope::POSITION.into(), name: position.to_string() }
}

fn asked(context: &Context, task: &Task, attempt: &Attempt, text: &str) -> Result<Page, Error> {
    let (work, mut page) = (task.work(), Page::default());
    page.styled(
        Style::Heading,
        format!(
            "# Task {}, attempt {} of {}",
            task.id.short(),
            task.attempts.len(),
            task.max_attempts()
        ),
    );
    page.quote(text);
    let scopes = listed(work.scopes.iter().map(|it| in_words(&it.to_string()).to_owned()));
    let only = if work.scopes.contains(&Scope::Root) {
        String::new()
    } else {
        format!("Edit files only in {scopes}. ")
    };
    page.line(match work.asks {
        Asks::Change => format!("{only}There is no need to commit. Do not rebase, merge or push."),
        Asks::Judgment => format!("Answer in words, about {scopes}. No edit is kept."),
        _ => format!("Keep to {scopes}."),
    });
    if work.asks == Asks::Change {
        for gate in Policy::at(context.checkout(), &attempt.base)?.gates {
            page.line(match gate.check {
                Some(check) => format!("Gate `{}` is check `{check}` on the forge.", gate.name),
                None => format!("Gate `{}` will run on a clean checkout: {}", gate.name, gate.run),
            });
        }
    }
    Ok(page)
}

/// Starts a model's work tree from what a model's attempt just before it left in this clone, which
/// has been paid for. Other workers can look there for themselves.
fn take_over(
    context: &Context,
    task: &Task,
    attempt: &Attempt,
    worktree: &Checkout,
) -> Result<Option<String>, Error> {
    let Some(last) = task.attempts.iter().rev().nth(1).filter(|it| it.reviews.is_empty()) else {
        return Ok(None);
    };
    let are_models = record::read(context, |view| {
        Ok([last, attempt].iter().all(|it| view.state().allowance(AllowanceId(it.id.0)).is_some()))
    })?;
    let worktrees = Worktrees::of(context)?;
    if !are_models
        || task.work().asks != Asks::Change
        || !worktrees.has_more(last.id, &last.base, false).unwrap_or(false)
    {
        return Ok(None);
    }
    let Ok(commit) = candidate::seal(&worktrees.open(last.id)?, &last.base, "Unfinished\n") else {
        return Ok(None);
    };
    if worktree.run(&["cherry-pick", "--no-commit", commit.as_str()]).is_err() {
        return Ok(worktree.run(&["reset", "-q", "--hard"]).map(|_| None)?);
    }
    let paths = git(worktree, &["diff", "--cached", "--name-only", "-z"])?;
    let paths = listed(paths.split_terminator('\0').take(MAX_PREDICTED));
    Ok(Some(format!("The work tree has what the last attempt left unfinished, in {paths}.")))
}

/// Starts the work tree from the last candidate that a signer sent back, and says so.
fn resume(
    context: &Context,
    view: &View,
    task: &Task,
    worktree: &Checkout,
) -> Result<Option<String>, Error> {
    let revised = task.attempts.iter().rfind(|attempt| attempt.status == AttemptStatus::Revised);
    let Some(review) = revised.and_then(|attempt| attempt.reviews.last()) else { return Ok(None) };
    let change = view.state().change(*review)?;
    if let Err(error) = carrying::restore(context, view, &change) {
        return Ok(Some(format!(
            "The change that was sent back is not in the work tree: {error}."
        )));
    }
    let picked = worktree.run(&["cherry-pick", "--no-commit", change.candidate.commit.as_str()]);
    let conflicts = git(worktree, &["diff", "--name-only", "--diff-filter=U", "-z"])?;
    let conflicts = listed(conflicts.split_terminator('\0'));
    Ok(Some(match picked {
        Err(GitError::Failed { .. }) if !conflicts.is_empty() => {
            format!(
                "The work tree has the change that was sent back. Resolve its conflicts in {conflicts}."
            )
        }
        picked => picked.map(|_| "The work tree has the change that was sent back.".to_owned())?,
    }))
}
