//! Seven commands as one tool, because every tool's schema takes room in an agent's context.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{grep, history, impact, map, outline, predict, trace};
use crate::{Access, Code, Context, Error, Operation, Page, Render};

/// Ask the code graph
///
/// impact: what a change to `at`, or the `diff`, reaches, and which tests to run. trace: a chain of
/// calls from `at` to `to`. outline: the symbols in `at`. grep: lines that hold `pattern`, with
/// their symbols. map: the most important code. history: churn and authors. predict: what else
/// usually changes with `at` or the `diff`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    command: Command,
    /// Paths, globs or `FILE::Outer.inner`
    #[serde(default)]
    at: Vec<String>,
    /// A git range, or `HEAD` for uncommitted changes
    diff: Option<String>,
    to: Option<String>,
    pattern: Option<String>,
    /// Else `pattern` is literal
    #[serde(default)]
    regex: bool,
    /// Levels to follow
    depth: Option<usize>,
    /// Items a list; for map, tokens
    limit: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Command {
    Impact,
    Trace,
    Outline,
    Grep,
    Map,
    History,
    Predict,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Answer {
    Impact(impact::Reach),
    Trace(trace::Traced),
    Outline(outline::Outlined),
    Grep(grep::Matched),
    Map(map::Mapped),
    History(history::Past),
    Predict(predict::Predicted),
}

impl Operation for Question {
    type Answer = Answer;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Answer, Error> {
        let Self { command, at: scopes, diff, to, pattern, regex, depth, limit } = self;
        let misfit =
            |message: String| Error::new(Code::Usage, message, "Follow the tool's description.");
        let needs = |what: &str| misfit(format!("this command needs {what}"));
        let owners = [
            ("diff", diff.is_some() && command != Command::Predict, Command::Impact),
            ("to", to.is_some(), Command::Trace),
            ("pattern", pattern.is_some(), Command::Grep),
        ];
        if let Some((name, ..)) =
            owners.iter().find(|(_, is_given, owner)| *is_given && *owner != command)
        {
            return Err(misfit(format!("this command does not take `{name}`")));
        }
        Ok(match command {
            Command::Impact => {
                Answer::Impact(impact::Impact { scopes, diff, depth, limit }.run(context)?)
            }
            Command::Trace => {
                let [from] = scopes.try_into().map_err(|_| needs("one scope in `at`"))?;
                Answer::Trace(
                    trace::Trace { from, to: to.ok_or_else(|| needs("`to`"))? }.run(context)?,
                )
            }
            Command::Outline if scopes.is_empty() => return Err(needs("`at`")),
            Command::Outline => {
                Answer::Outline(outline::Outline { scopes, depth, limit }.run(context)?)
            }
            Command::Grep => {
                let pattern = pattern.ok_or_else(|| needs("`pattern`"))?;
                let grep =
                    grep::Grep { pattern, at: scopes, regex, limit, ..grep::Grep::default() };
                Answer::Grep(grep.run(context)?)
            }
            Command::Map => Answer::Map(map::Map { scopes, budget: limit }.run(context)?),
            Command::History => Answer::History(history::History { scopes, limit }.run(context)?),
            Command::Predict => {
                Answer::Predict(predict::Predict { scopes, diff, limit }.run(context)?)
            }
        })
    }
}

impl Render for Answer {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Impact(answer) => answer.render(page),
            Self::Trace(answer) => answer.render(page),
            Self::Outline(answer) => answer.render(page),
            Self::Grep(answer) => answer.render(page),
            Self::Map(answer) => answer.render(page),
            Self::History(answer) => answer.render(page),
            Self::Predict(answer) => answer.render(page),
        }
    }
}
