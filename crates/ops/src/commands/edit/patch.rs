//! A unified diff, applied by git to copies of the files that it names.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use tenet_git::GitError;

use super::MAX_FILES;
use super::files::{self, Change, Content};
use crate::local::failed;
use crate::{Code, Context, Error};

pub(super) fn apply(context: &Context, patch: &str) -> Result<Vec<Change>, Error> {
    let root = context.checkout().root();
    let scratch =
        tempfile::tempdir().map_err(|error| failed("write", &std::env::temp_dir(), error))?;
    let patch = tidied(patch);
    let git = |args: &[&str]| {
        let mut command = context.checkout().command();
        // With no repository, git takes no setting and no attribute of the user's.
        command
            .arg("-C")
            .arg(scratch.path())
            .env("GIT_DIR", scratch.path().join(".git"))
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        command.env("GIT_CONFIG_NOSYSTEM", "1").stdout(Stdio::piped());
        match tenet_git::finish(
            command,
            &[&["apply", "--whitespace=nowarn"], args].concat(),
            patch.as_bytes(),
        ) {
            Err(GitError::Failed { stderr, .. }) => {
                let message = format!(
                    "the patch does not apply: {}",
                    stderr.replace("error: ", "").lines().collect::<Vec<_>>().join("; ")
                );
                Err(Error::new(
                    Code::BadFile,
                    message,
                    "Give a unified diff against the files as they are now, with paths from the root.",
                ))
            }
            done => Ok(String::from_utf8_lossy(&done?.stdout).into_owned()),
        }
    };
    let starts = |start: &str| {
        patch
            .lines()
            .any(|it| it.starts_with(start) || it.starts_with(&start.replace(" a/", " \"a/")))
    };
    let has_prefixes =
        ["--- a/", "+++ b/", "diff --git a/"].into_iter().any(starts) || has_two_roots(&patch);
    let strip = if has_prefixes { "-p1" } else { "-p0" };
    // A model often miscounts the lines of a hunk, or ends one with no context.
    let options = [strip, "--recount", "--unidiff-zero"];
    // It lists the newer name of a renamed file, and in reverse the older.
    let listed = git(&[&options[..], &["--numstat", "-z"]].concat())?
        + &git(&[&options[..], &["--numstat", "-z", "-R"]].concat())?;
    let paths = BTreeSet::from_iter(
        listed
            .split('\0')
            .filter_map(|it| it.splitn(3, '\t').nth(2))
            .map(|it| it.trim_start_matches("./")),
    );
    if paths.len() > MAX_FILES {
        return Err(Error::new(
            Code::TooLarge,
            format!("the patch has over {MAX_FILES} files"),
            "Split it.",
        ));
    }
    let mut olds = Vec::new();
    for path in paths {
        let old = files::read(root, path)?;
        if let Some(old) = &old {
            let copy = scratch.path().join(path);
            lay(&copy, &old.plain(path)?, old.is_executable)
                .map_err(|error| failed("write", &copy, error))?;
        }
        olds.push((path, old));
    }
    git(&options)?;
    let renames =
        Vec::from_iter(patch.lines().zip(patch.lines().skip(1)).filter_map(|(from, to)| {
            Some((to.strip_prefix("rename to ")?, from.strip_prefix("rename from ")?))
        }));
    let change = |(path, old): &(&str, Option<Content>)| {
        let earlier = renames
            .iter()
            .find(|it| it.0 == *path)
            .and_then(|(_, from)| olds.iter().find(|it| it.0 == *from)?.1.as_ref());
        let new = files::read(scratch.path(), path)?.map(|made| match old.as_ref().or(earlier) {
            Some(old) => old.with_lines(&made.bytes).executable(made.is_executable),
            None => Content { mode: None, ..made },
        });
        Ok(Change { path: (*path).to_owned(), old: old.clone(), new })
    };
    olds.iter().map(change).collect()
}

/// Whether it names one file in two folders, as `diff -ru old new` does.
fn has_two_roots(patch: &str) -> bool {
    let names = patch.lines().zip(patch.lines().skip(1)).filter_map(|(line, next)| {
        match (line.strip_prefix("--- "), next.strip_prefix("+++ ")) {
            (Some(old), Some(new)) => old.split('\t').next().zip(new.split('\t').next()),
            _ => line.strip_prefix("diff --git ")?.split_once(' '),
        }
    });
    let is_renamed = |old: &str| patch.contains(&format!("\nrename from {old}\n"));
    names.take(2).any(|(old, new)| {
        let steps = old.split_once('/').zip(new.split_once('/'));
        steps.is_some_and(|(old, new)| old.0 != new.0 && old.1 == new.1) && !is_renamed(old)
    })
}

/// Git counts a hunk's lines up to the next that starts with `diff`. So each file gets such a line,
/// and a mail loses its signature.
fn tidied(patch: &str) -> String {
    let patch = patch
        .rsplit_once("\n-- \n")
        .filter(|_| patch.starts_with("From "))
        .map_or(patch, |it| it.0);
    let (lines, mut tidy) =
        (Vec::from_iter(patch.trim_end_matches('\n').lines()), Vec::<String>::new());
    let mut is_new_file = false;
    for ((place, line), written) in lines.iter().enumerate().zip(patch.split('\n')) {
        let opens = matches!(lines[place..], [old, new, hunk, ..] if old.starts_with("--- ") && new.starts_with("+++ ") && hunk.starts_with("@@ "));
        while (opens || line.starts_with("diff ")) && tidy.pop_if(|it| it.is_empty()).is_some() {}
        if opens && tidy.last().is_some_and(|it| it.starts_with([' ', '+', '-', '\\'])) {
            tidy.push("diff -u".into());
        }
        // Where the header has `\r\n` too, that is only how the patch was saved.
        is_new_file = if opens { written == "--- /dev/null" } else { is_new_file };
        // The copies have no byte order mark, and no `\r` at a line's end.
        tidy.push(if is_new_file && line.starts_with('+') {
            written.to_owned()
        } else if line.get(1..4) == Some("\u{feff}") {
            line.replacen('\u{feff}', "", 1)
        } else {
            (*line).to_owned()
        });
    }
    tidy.join("\n") + "\n"
}

fn lay(path: &Path, bytes: &[u8], is_executable: bool) -> std::io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    fs::write(path, bytes)?;
    fs::set_permissions(path, fs::Permissions::from_mode(if is_executable { 0o755 } else { 0o644 }))
}
