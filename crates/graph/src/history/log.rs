//! Reads commits through git's plumbing, which heeds none of the settings that shape `git log`.

use std::process::Stdio;

use tenet_git::{Checkout, GitError};

use super::{Author, Change, ChangeKind, Commit, PathId};
use crate::words::{self, ShortTerm};

const MAX_SUBJECT_CHARS: usize = 200;
const MAX_MESSAGE_TERMS: usize = 48;
/// Opens a commit. Git ends every field with a NUL, and no status starts with this.
const MARK: char = '\u{1}';

/// Commits whose paths are numbered by their place in `paths`.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) commits: Vec<Commit>,
    pub(super) paths: Vec<String>,
}

/// What git prints. Before 2.45 it ignores `GIT_NO_LAZY_FETCH`, so it is also allowed no protocol.
pub(crate) fn offline(
    checkout: &Checkout,
    args: &[&str],
    input: &str,
) -> Result<Vec<u8>, GitError> {
    let mut command = checkout.command();
    command.env("GIT_ALLOW_PROTOCOL", "").stdout(Stdio::piped());
    Ok(tenet_git::finish(command, args, input.as_bytes())?.stdout)
}

/// The commit that a revision names, if it names one.
pub(crate) fn commit_id(checkout: &Checkout, revision: &str) -> Result<Option<String>, GitError> {
    let answer =
        offline(checkout, &["cat-file", "--batch-check"], &format!("{revision}^{{commit}}\n"))?;
    let answer = String::from_utf8_lossy(&answer);
    Ok(match answer.split(' ').collect::<Vec<_>>()[..] {
        [id, "commit", size] if size.trim_end().parse::<u64>().is_ok() => Some(id.to_owned()),
        _ => None,
    })
}

/// The ids of the newest commits behind `head`.
pub(super) fn list(checkout: &Checkout, head: &str, most: usize) -> Result<String, GitError> {
    let ids = offline(checkout, &["rev-list", &format!("--max-count={most}"), head, "--"], "")?;
    Ok(String::from_utf8_lossy(&ids).into_owned())
}

pub(super) fn read(checkout: &Checkout, ids: &[&str], is_partial: bool) -> Result<Batch, GitError> {
    let args = [
        "diff-tree",
        "--stdin",
        "--always",
        "--root",
        "-r",
        "-z",
        "--name-status",
        "--no-ext-diff",
        "--no-textconv",
        "--no-show-signature",
        "--ignore-submodules=none",
        "--encoding=UTF-8",
        "--format=%x01%H%x00%P%x00%an%x00%ae%x00%at%x00%s%x00%B",
        // A rename with the same content is found by ids alone, and so needs no blob.
        if is_partial { "-M100%" } else { "-M" },
        "-l1000",
    ];
    let output = offline(checkout, &args, &(ids.join("\n") + "\n"))?;
    parse(&String::from_utf8_lossy(&output)).ok_or_else(|| GitError::Failed {
        command: args[0].to_owned(),
        stderr: "its answer was not understood".to_owned(),
    })
}

/// The whole message of each commit, in the same order.
pub fn messages(checkout: &Checkout, ids: &[&str]) -> Result<Vec<String>, GitError> {
    let args = [
        "diff-tree",
        "--stdin",
        "--always",
        "--no-patch",
        "-z",
        "--no-show-signature",
        "--encoding=UTF-8",
        "--format=%B",
    ];
    let output = offline(checkout, &args, &(ids.join("\n") + "\n"))?;
    Ok(String::from_utf8_lossy(&output).split_terminator('\0').map(str::to_owned).collect())
}

fn terms(message: &str) -> Box<[ShortTerm]> {
    let mut found = Vec::new();
    for term in words::words(message).flat_map(|(_, word)| words::terms(word)) {
        if found.len() == MAX_MESSAGE_TERMS {
            break;
        }
        if !found.contains(&term.short()) {
            found.push(term.short());
        }
    }
    found.into()
}

fn parse(output: &str) -> Option<Batch> {
    let (mut batch, mut fields) = (Batch::default(), output.split_terminator('\0'));
    while let Some(field) = fields.next() {
        let field = field.trim_start_matches('\n');
        if let Some(id) = field.strip_prefix(MARK) {
            batch.commits.push(Commit {
                id: id.into(),
                parents: fields.next()?.split_whitespace().map(Box::from).collect(),
                author: Author { name: fields.next()?.into(), email: fields.next()?.into() },
                time_seconds: fields.next()?.parse().unwrap_or_default(),
                subject: fields.next()?.chars().take(MAX_SUBJECT_CHARS).collect(),
                terms: terms(fields.next()?),
                changes: Vec::new(),
            });
            continue;
        }
        let mut path = || {
            batch.paths.push(fields.next()?.to_owned());
            Some(PathId(batch.paths.len() as u32 - 1))
        };
        let kind = match field.chars().next()? {
            'A' => ChangeKind::Added,
            'D' => ChangeKind::Deleted,
            'R' => ChangeKind::Renamed { from: path()? },
            _ => ChangeKind::Modified,
        };
        let path = path()?;
        batch.commits.last_mut()?.changes.push(Change { kind, path, file: path });
    }
    Some(batch)
}
