use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Error, Render};

pub trait Operation: Sized {
    type Answer: Serialize + JsonSchema + Render;
    const ACCESS: Access;

    /// The operation's own work. Front ends call [`Context::perform`], which checks access first.
    fn run(self, context: &Context) -> Result<Self::Answer, Error>;

    /// For a check, what it found. Its answer is given all the same.
    fn finding(_answer: &Self::Answer) -> Option<&Error> {
        None
    }
}

/// What an operation does, and so who may call it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Writes no event. Open to all.
    Read,
    /// Writes events that bind nobody. Open to people and agents.
    Write,
    /// Claims a task, or acts on its attempt. A token can be open to this alone.
    Work,
    /// Records what an application says. A token can be open to this alone.
    Report,
    /// Binds the team, as a verdict or a redaction does. Open to people only.
    Decide,
}
