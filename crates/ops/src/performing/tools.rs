//! What a model can do in its work tree, and nowhere else.

use std::fs;
use std::path::{Component, Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tenet_git::{Checkout, GitError};
use tenet_model::{Tool, ToolCall};
use tenet_state::{Asks, DataClass};

use super::Sitting;
use crate::changing::gates::Gauntlet;
use crate::changing::{ask, candidate};
use crate::commands::find::Find;
use crate::commands::task::Note;
use crate::text::headline;
use crate::vault::MASK;
use crate::{Code, Error, Fault, Operation, Render, Writing, record};

const MAX_LINES: usize = 400;
const MAX_FILE_BYTES: u64 = 4 << 20;

/// The doc comments are what the model is told. Paths are from the repository's root.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "tool", content = "with", rename_all = "snake_case")]
pub(super) enum Use {
    /// Read up to 400 lines of a file, or list a folder
    Read { path: String, from_line: Option<usize> },
    /// List the lines that match an extended regular expression
    Search { pattern: String, path: Option<String> },
    /// Find the symbols and files that are about some words
    Find { query: String },
    /// Say how far you are, for whoever takes this task over
    Note { text: String },
    /// Create a file, or replace all of it
    Write { path: String, content: String },
    /// Replace a text that occurs exactly once in a file
    Replace { path: String, old: String, new: String },
    /// Delete a file
    Delete { path: String },
    /// Run the checks and gates on your work so far
    Gates {},
}

const FOR_CHANGES: [&str; 4] = ["write", "replace", "delete", "gates"];

pub(super) fn offered(asks: Asks, data: DataClass) -> Vec<Tool> {
    let schema = schemars::schema_for!(Use);
    let tools =
        schema.get("oneOf").and_then(Value::as_array).into_iter().flatten().map(|variant| {
            let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
            let mut with = variant["properties"]["with"].clone();
            // Some servers refuse an object with no list of properties.
            with["properties"] = with.get("properties").cloned().unwrap_or_else(|| json!({}));
            Tool {
                name: word(&variant["properties"]["tool"]["const"]),
                description: word(&variant["description"]),
                schema: with.to_string(),
            }
        });
    tools
        .filter(|tool| asks == Asks::Change || !FOR_CHANGES.contains(&tool.name.as_str()))
        // A query can go to a hosted server for its embedding.
        .filter(|tool| tool.name != "find" || !data.is_protected())
        .collect()
}

impl Use {
    /// The error is for the model.
    pub(super) fn of(call: &ToolCall, offered: &[Tool]) -> Result<Self, String> {
        if offered.iter().all(|tool| tool.name != call.name) {
            return Err(format!("there is no tool `{}`", headline(&call.name, 40)));
        }
        let with = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
        let with: Value = serde_json::from_str(with).map_err(|_| "the arguments are not JSON")?;
        let with = if with.is_null() { json!({}) } else { with };
        serde_json::from_value(json!({ "tool": call.name, "with": with }))
            .map_err(|why| headline(&why.to_string(), 200))
    }

    /// What went wrong for a reason that the model can mend is an answer, and not an error.
    pub(super) fn run(
        self,
        sitting: &Sitting,
        worktree: &Checkout,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<String, Error> {
        let (context, inside) = (sitting.context, |path: &str| inside(worktree.root(), path));
        let done = |outcome: std::io::Result<String>| {
            Ok(outcome.unwrap_or_else(|why| format!("Error: {why}")))
        };
        let outcome = match self {
            Self::Read { path, from_line } => done(read(&inside(&path)?, from_line.unwrap_or(1))),
            Self::Write { path, content } => done(write(&inside(&path)?, &content)),
            Self::Replace { path, old, new } => done(replace(&inside(&path)?, &old, &new)),
            Self::Delete { path } => {
                done(fs::remove_file(inside(&path)?).map(|()| "Deleted.".into()))
            }
            Self::Search { pattern, path } => {
                let path = path.filter(|it| !it.is_empty()).unwrap_or_else(|| ".".into());
                inside(&path)?;
                let grep = [
                    "--literal-pathspecs",
                    "grep",
                    "--no-color",
                    "--no-column",
                    "-nIE",
                    "--untracked",
                    "-m",
                    "20",
                    "-e",
                    &pattern,
                    "--",
                    &path,
                ];
                match ask(worktree, &grep) {
                    Ok(found) => Ok(found.unwrap_or_else(|| "No line matches.".into())),
                    Err(GitError::Failed { stderr, .. }) => Ok(format!("Error: {stderr}")),
                    Err(_) => Ok("Error: the pattern cannot be searched for".into()),
                }
            }
            Self::Find { query } => {
                let find: Find =
                    serde_json::from_value(json!({ "query": query })).map_err(Error::internal)?;
                find.run(&context.at(worktree.root())?).map(|found| found.page().to_string())
            }
            Self::Note { text } => {
                let note = Note {
                    id: sitting.claimed.task.to_string(),
                    text,
                    writing: Writing::default(),
                };
                note.run(context).map(|_| "Noted.".into())
            }
            Self::Gates {} => gates(sitting, worktree, is_wanted),
        };
        outcome.or_else(|error| {
            if error.fault() == Fault::Environment {
                Err(error)
            } else {
                Ok(format!("Error: {error}"))
            }
        })
    }
}

/// A path that leads out of the tree or into `.git`, by any link, ends the attempt.
fn inside(root: &Path, typed: &str) -> Result<PathBuf, Error> {
    let is_plain = |path: &Path| {
        path.components().all(|it| {
            matches!(it, Component::CurDir)
                || matches!(it, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"))
        })
    };
    let path = root.join(typed);
    let nearest = path
        .ancestors()
        .find(|it| it.symlink_metadata().is_ok())
        .and_then(|it| it.canonicalize().ok());
    let stays = nearest.is_some_and(|it| it.strip_prefix(root).is_ok_and(is_plain));
    if stays && is_plain(Path::new(typed)) && !typed.contains(char::is_control) {
        return Ok(path);
    }
    let message =
        format!("the model asked for `{}`, which is outside its work tree", headline(typed, 100));
    Err(Error::new(Code::ModelFailed, message, "Nothing there was read or written."))
}

fn text_of(path: &Path) -> std::io::Result<String> {
    let is_small = fs::metadata(path)?.len() <= MAX_FILE_BYTES;
    if is_small { fs::read_to_string(path) } else { Err(std::io::ErrorKind::FileTooLarge.into()) }
}

fn read(path: &Path, from_line: usize) -> std::io::Result<String> {
    let text = if path.is_dir() {
        let names = fs::read_dir(path)?.flatten().filter(|it| it.file_name() != ".git");
        let names = names.map(|it| {
            format!("{}{}\n", it.file_name().display(), if it.path().is_dir() { "/" } else { "" })
        });
        String::from_iter(std::collections::BTreeSet::from_iter(names))
    } else {
        text_of(path)?
    };
    let (skipped, all) = (from_line.saturating_sub(1), text.lines().count());
    let lines = text
        .lines()
        .zip(1..)
        .skip(skipped)
        .take(MAX_LINES)
        .map(|(line, number)| format!("{number}\t{line}\n"));
    let rest = (all.saturating_sub(skipped) > MAX_LINES || all <= skipped)
        .then(|| format!("(It has {all} lines.)"));
    Ok(lines.chain(rest).collect())
}

fn write(path: &Path, content: &str) -> std::io::Result<String> {
    let masks = |text: &str| text.matches(MASK).count();
    if masks(content) > masks(&text_of(path).unwrap_or_default()) {
        return Ok(format!(
            "Error: `{MASK}` stands for a text that you were not shown. Use `replace` on the parts around it"
        ));
    }
    path.parent().map(fs::create_dir_all).transpose()?;
    fs::write(path, content).map(|()| "Written.".into())
}

/// `read` shows no carriage returns, so a model cannot know of them.
fn replace(path: &Path, old: &str, new: &str) -> std::io::Result<String> {
    let text = text_of(path)?;
    let ends = |it: &str| {
        if text.contains("\r\n") {
            it.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            it.to_owned()
        }
    };
    let (old, new) = if old.contains('\n') && text.contains(old) {
        (old.to_owned(), new.to_owned())
    } else {
        (ends(old), ends(new))
    };
    match text.matches(&old).count() {
        1 => write(path, &text.replacen(&old, &new, 1)),
        count => Ok(format!("Error: `old` occurs {count} times, and must occur once")),
    }
}

fn gates(
    sitting: &Sitting,
    worktree: &Checkout,
    is_wanted: &dyn Fn() -> bool,
) -> Result<String, Error> {
    let (context, base) = (sitting.context, &sitting.claimed.base);
    let (task, _) = record::read(context, |view| sitting.held.find(view.state()))?;
    let (commit, sandbox) =
        (candidate::seal(worktree, base, "A trial\n")?, sitting.confining.sandbox(context)?);
    let gauntlet = Gauntlet {
        context,
        task: &task,
        screen: Some(&sitting.held.writing),
        sandbox: sandbox.as_ref(),
        is_wanted,
    };
    gauntlet
        .run([base, &commit])?
        .map(|_| "All have passed.".into())
        .map_err(|failed| failed.error(String::new()))
}
