use serde::Serialize;

use crate::{Context, Error, Render};

pub trait Operation: Sized {
    type Answer: Serialize + Render;
    const ACCESS: Access;

    /// The operation's own work. Front ends call [`Context::perform`], which checks access first.
    fn run(self, context: &Context) -> Result<Self::Answer, Error>;
}

/// What an operation does, and so who may call it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Writes no event. Open to all.
    Read,
    /// Writes events that bind nobody. Open to people and agents.
    Write,
    /// Gives a verdict. Open to people only.
    Decide,
}
