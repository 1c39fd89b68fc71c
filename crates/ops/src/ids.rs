//! Ids as people type them: in either case, and cut to any unique start.

use std::collections::BTreeSet;

use tenet_record::Digest;
use tenet_replica::Transaction;
use tenet_state::{
    Act, AttemptId, Change, Entry, EntryId, Label, Outcome, Review, ReviewId, State, Task, TaskId,
};

use crate::text::headline;
use crate::{Code, Error};

const MIN_DIGITS: usize = 4;

/// The one of `ids` that starts with `typed`, if there is one.
pub(crate) fn complete(
    typed: &str,
    ids: impl IntoIterator<Item = Digest>,
) -> Result<Option<Digest>, Error> {
    look_up(typed, |start| ids.into_iter().filter(|id| id.starts_with(start)).collect())
}

/// As [`complete`], where `starting_with` finds the ids for some hex digits.
pub(crate) fn look_up(
    typed: &str,
    starting_with: impl FnOnce(&str) -> Vec<Digest>,
) -> Result<Option<Digest>, Error> {
    let start = typed.trim().to_ascii_lowercase();
    if start.len() < MIN_DIGITS || !start.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let message = format!("`{}` is not an id", headline(typed, 70));
        let hint = format!("Give at least the first {MIN_DIGITS} hex digits of one.");
        return Err(Error::new(Code::UnknownId, message, hint));
    }
    let found = BTreeSet::from_iter(starting_with(&start));
    if found.len() > 1 {
        let ids: Vec<_> = found.iter().take(8).map(Digest::to_string).collect();
        let message = format!("{} ids start with `{start}`", found.len());
        let hint = format!("Give more digits:\n{}", ids.join("\n"));
        return Err(Error::new(Code::AmbiguousId, message, hint));
    }
    Ok(found.first().copied())
}

/// An entry's id is never taken for its review's: the review that is pending for an entry may ask
/// something other than what the person read.
pub(crate) fn review(state: &State, typed: &str) -> Result<Review, Error> {
    find_review(state, typed)?.ok_or_else(|| {
        let hint = match find_entry(state, typed) {
            Ok(Some(entry)) => {
                let last = entry.reviews.last().unwrap_or(&entry.proposed_in);
                format!("That is an entry. Its review is {}.", last.short())
            }
            _ => match task(state, typed).ok().and_then(|task| task.review()) {
                Some(review) => format!("That is a task. Its review is {}.", review.short()),
                None => "`tenet review list` shows the pending ones, and `tenet sync` gets those of other clones.".to_owned(),
            },
        };
        unknown("review", typed, hint)
    })
}

/// By its id, or by its name.
pub(crate) fn entry(state: &State, typed: &str) -> Result<Entry, Error> {
    if let Ok(name) = typed.parse::<Label>() {
        let proposed = || {
            let pending = state.pending_reviews().into_iter();
            let mut entries = pending.filter_map(|review| state.entry(review.entry()?));
            entries.rfind(|entry| entry.name.as_ref() == Some(&name))
        };
        return state.named(&name).or_else(proposed).ok_or_else(|| {
            let hint =
                format!("Give a name, or at least the first {MIN_DIGITS} hex digits of an id.");
            Error::new(Code::UnknownId, format!("no entry is named `{name}`"), hint)
        });
    }
    find_entry(state, typed)?.ok_or_else(|| {
        let hint = match find_review(state, typed).ok().flatten().and_then(|it| it.entry()) {
            Some(entry) => format!("That is a review. Its entry is {}.", entry.short()),
            _ => "`tenet knowledge list --all` shows them all.".to_owned(),
        };
        unknown("entry", typed, hint)
    })
}

/// The entry that the next act supersedes. By the time of a retry its name may have passed on.
pub(crate) fn superseded(transaction: &Transaction, typed: &str) -> Result<EntryId, Error> {
    let named = entry(transaction.state()?, typed)?;
    match transaction.earlier().map(|step| step.outcome) {
        Some(Outcome::Accepted(Act::Proposal(then))) if then.entry() == named.id => {
            Ok(then.supersedes.unwrap_or(named.id))
        }
        _ => Ok(named.id),
    }
}

/// By its own id, or by that of one of its attempts or reviews.
pub(crate) fn task(state: &State, typed: &str) -> Result<Task, Error> {
    let all = |start: &str| {
        let reviews = state.review_ids(start).into_iter().map(ReviewId);
        let attempts = state.attempt_ids(start).into_iter().map(AttemptId);
        let others = (reviews.filter_map(|id| state.review(id)?.task()))
            .chain(attempts.filter_map(|id| Some(state.task_of(id)?.id)));
        others.map(|id| id.0).chain(state.task_ids(start)).collect()
    };
    let id = look_up(typed, all)?.ok_or_else(|| {
        let hint = match look_up(typed, |start| state.execution_ids(start)) {
            Ok(Some(id)) => {
                format!("That is a workflow. `tenet workflow show {}` has its tasks.", id.short())
            }
            _ => "`tenet task list --all` shows them, and `tenet sync` gets those of other clones."
                .to_owned(),
        };
        unknown("task", typed, hint)
    })?;
    Ok(state.task(TaskId(id))?)
}

/// A task or an execution.
pub(crate) fn member(state: &State, typed: &str) -> Result<TaskId, Error> {
    let own = look_up(typed, |start| [state.execution_ids(start), state.task_ids(start)].concat())?;
    own.map_or_else(|| Ok(task(state, typed)?.id), |id| Ok(TaskId(id)))
}

/// An id for what a request makes, so that a retry names the same thing.
pub(crate) fn of_request(noun: &str, transaction: &Transaction) -> Result<Digest, Error> {
    let (person, request) = (transaction.person()?, transaction.request());
    let agent = request.agent.as_ref().map_or("", |name| name.as_str());
    Ok(Digest::of(format!("tenet {noun}\n{person}\n{agent}\n{}", request.id)))
}

/// By the id of its review, or by that of its task for the newest.
pub(crate) fn change(state: &State, typed: &str) -> Result<Change, Error> {
    if let Some(review) = find_review(state, typed)? {
        return Ok(state.change(review.id)?);
    }
    let task = task(state, typed)?;
    let newest = task.attempts.iter().flat_map(|attempt| &attempt.reviews).next_back();
    let message = format!("no change has been submitted for task {}", task.id.short());
    let none = || Error::new(Code::Refused, message, "`tenet work next` gives it to a worker.");
    Ok(state.change(*newest.ok_or_else(none)?)?)
}

/// The name of an entry, a group or a family, as it was typed.
pub(crate) fn label(typed: &str) -> Result<Label, Error> {
    crate::vault::screen("the name", typed.as_bytes())?;
    typed.parse().map_err(|why| {
        let message = format!("`{}` cannot be a name: {why}", headline(typed, 70));
        Error::new(Code::Usage, message, "One such as `mail/retries` does.")
    })
}

pub(crate) fn unknown(noun: &str, typed: &str, hint: impl Into<String>) -> Error {
    let message = format!("no {noun} has an id that starts with `{}`", headline(typed, 70));
    Error::new(Code::UnknownId, message, hint)
}

fn find_review(state: &State, typed: &str) -> Result<Option<Review>, Error> {
    let id = look_up(typed, |start| state.review_ids(start))?;
    Ok(id.and_then(|id| state.review(ReviewId(id))))
}

fn find_entry(state: &State, typed: &str) -> Result<Option<Entry>, Error> {
    let id = look_up(typed, |start| state.entry_ids(start))?;
    Ok(id.and_then(|id| state.entry(EntryId(id))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_must_be_long_enough_and_unique() {
        let ids = ["abcd1", "abcd2"].map(|start| format!("{start:0<64}").parse().unwrap());
        assert_eq!(complete(" ABCD2\r\n", ids), Ok(Some(ids[1])));
        assert_eq!(complete("abcd3", ids), Ok(None));
        assert_eq!(complete(&"a".repeat(65), ids), Ok(None));
        assert_eq!(complete("abcd", ids).unwrap_err().code, Code::AmbiguousId);
        assert_eq!(complete("abc", ids).unwrap_err().code, Code::UnknownId);
    }
}
