//! What is said to a model and what it says back, in no maker's format.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    pub system: String,
    pub turns: Vec<Turn>,
    pub tools: Vec<Tool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    User(String),
    Model(Reply),
    Results(Vec<ToolResult>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema, as text.
    pub schema: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON, as text.
    pub arguments: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    /// That of the call.
    pub id: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// With the cached ones.
    pub input: u64,
    pub output: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// `None` if the server did not count them.
    pub tokens: Option<Tokens>,
    /// Whether the token limit or a filter stopped it.
    pub is_cut: bool,
}

impl Prompt {
    /// The title and the text of the system prompt, of the tools, and of each turn.
    pub(crate) fn parts(&self) -> Vec<(String, String)> {
        let mut parts = vec![
            ("system".to_owned(), self.system.clone()),
            ("tools".to_owned(), paragraphs(&self.tools)),
        ];
        for (number, turn) in (1..).zip(&self.turns) {
            let (speaker, text) = match turn {
                Turn::User(text) => ("user", text.clone()),
                Turn::Model(reply) => ("model", reply.to_string()),
                Turn::Results(results) => ("results", paragraphs(results)),
            };
            parts.push((format!("turn {number} ({speaker})"), text));
        }
        parts
    }
}

impl Display for Prompt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let parts = self.parts().into_iter().filter(|(_, text)| !text.is_empty());
        f.write_str(&paragraphs(parts.map(|(title, text)| format!("=== {title} ===\n{text}"))))
    }
}

impl Display for Reply {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text = (!self.text.is_empty()).then(|| self.text.clone());
        let calls = self.calls.iter().map(ToString::to_string);
        let cut = self.is_cut.then(|| "[cut short]".to_owned());
        f.write_str(&paragraphs(text.into_iter().chain(calls).chain(cut)))
    }
}

impl Display for Tool {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}\n{}", self.name, self.description, self.schema)
    }
}

impl Display for ToolCall {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "[call {}] {} {}", self.id, self.name, self.arguments)
    }
}

impl Display for ToolResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "[result of {}]\n{}", self.id, self.text)
    }
}

fn paragraphs(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join("\n\n")
}
