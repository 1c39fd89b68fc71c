//! Exploring and its trails as one tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::trail::{
    Back, Branch, Compare, Compared, List, Resume, Save, SavedTrails, Show, Walked,
};
use super::{Explore, Explored};
use crate::{Access, Code, Context, Error, Operation, Page, Render};

/// Get ranked next steps from a symbol, or from the number of a step
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Move {
    symbol: Option<String>,
    /// calls, imports, types, data or history
    lens: Option<String>,
    note: Option<String>,
    /// show, new, back, branch N, list, or save, resume or compare NAME
    trail: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Moved {
    Explored(Explored),
    Walked(Walked),
    Compared(Compared),
    Saved(SavedTrails),
}

impl Operation for Move {
    type Answer = Moved;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Moved, Error> {
        let Self { symbol, lens, note, trail } = self;
        let (trail, own) = (trail.unwrap_or_default(), |it: &&str| (*it).to_owned());
        let words = Vec::from_iter(trail.split_whitespace());
        let misfit = || {
            Error::new(
                Code::Usage,
                "`trail` does not fit the other arguments, or is no command",
                "Follow the tool's description.",
            )
        };
        let number = |it: &str| it.parse().map_err(|_| misfit());
        Ok(match &words[..] {
            [] | ["new"] => Moved::Explored(
                Explore { symbol, lens, note, new: !words.is_empty(), limit: None }.run(context)?,
            ),
            _ if symbol.is_some() || note.is_some() => return Err(misfit()),
            ["show", name @ ..] => {
                Moved::Walked(Show { name: name.first().map(own) }.run(context)?)
            }
            ["back", stops @ ..] => {
                Moved::Walked(Back { stops: number(stops.first().unwrap_or(&"1"))? }.run(context)?)
            }
            ["branch", stop] => Moved::Walked(Branch { stop: number(stop)? }.run(context)?),
            ["resume", name] => Moved::Walked(Resume { name: own(name) }.run(context)?),
            ["compare", first, second @ ..] => Moved::Compared(
                Compare { first: own(first), second: second.first().map(own) }.run(context)?,
            ),
            ["save", name] => {
                Moved::Saved(context.perform(Save { name: own(name), force: false })?)
            }
            ["list"] => Moved::Saved(List {}.run(context)?),
            _ => return Err(misfit()),
        })
    }
}

impl Render for Moved {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Explored(answer) => answer.render(page),
            Self::Walked(answer) => answer.render(page),
            Self::Compared(answer) => answer.render(page),
            Self::Saved(answer) => answer.render(page),
        }
    }
}
