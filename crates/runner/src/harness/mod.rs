//! Each harness has a file, with how it is started and what its events mean.

mod claude_code;
mod codex;
mod gemini_cli;
mod opencode;

use std::ffi::OsString;
use std::str::FromStr;
use std::{fmt, io};

use serde_json::Value;

use crate::report::{Account, Reader};
use crate::{Errand, Job, Report};

/// A coding agent's own program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harness {
    ClaudeCode,
    Codex,
    GeminiCli,
    OpenCode,
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a harness: use claude-code, codex, gemini-cli or opencode")]
pub struct UnknownHarness(String);

impl Harness {
    pub const ALL: [Self; 4] = [Self::ClaudeCode, Self::Codex, Self::GeminiCli, Self::OpenCode];

    pub fn program(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini",
            Self::OpenCode => "opencode",
        }
    }

    /// What an errand would report, had the harness printed this and exited well.
    pub fn read(self, output: &str) -> Report {
        let mut reader = Reader::new(self, None);
        reader.push(output.as_bytes());
        reader.finish(None, "")
    }

    pub(crate) fn prepare(self, errand: &Errand, job: &mut Job) -> io::Result<()> {
        match self {
            Self::ClaudeCode => claude_code::prepare(errand, job),
            Self::Codex => codex::prepare(errand, job),
            Self::GeminiCli => gemini_cli::prepare(errand, job)?,
            Self::OpenCode => opencode::prepare(errand, job)?,
        }
        job.pass(errand.model.iter().map(|model| format!("--model={model}")));
        Ok(())
    }

    pub(crate) fn hear(self, event: &Value, account: &mut Account) {
        let hear = match self {
            Self::ClaudeCode => claude_code::hear,
            Self::Codex => codex::hear,
            Self::GeminiCli => gemini_cli::hear,
            Self::OpenCode => opencode::hear,
        };
        hear(event["type"].as_str().unwrap_or_default(), event, account);
    }
}

impl fmt::Display for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini-cli",
            Self::OpenCode => "opencode",
        })
    }
}

impl FromStr for Harness {
    type Err = UnknownHarness;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|harness| harness.to_string() == name);
        found.ok_or_else(|| UnknownHarness(name.into()))
    }
}

impl Job<'_> {
    fn pass(&mut self, args: impl IntoIterator<Item: Into<OsString>>) {
        self.args.extend(args.into_iter().map(Into::into));
    }

    pub(crate) fn set(&mut self, name: &str, value: impl ToString) {
        self.variables.push((name.into(), value.to_string()));
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(Into::into)
}

fn sum(counts: &[&Value]) -> u64 {
    counts.iter().filter_map(|count| count.as_u64()).fold(0, u64::saturating_add)
}
