use std::process::Stdio;

use tenet_git::{Checkout, GitError};
use tenet_record::{AgentName, Email};
use tenet_state::Refusal;

use crate::{Code, Context, Entrance, Error};

/// Names the agent that is calling. The value `none` says that a person is.
const AGENT_VARIABLE: &str = "TENET_AGENT";

/// What hosts set for the commands that their agents run. An editor's marks on a person's own
/// terminal, such as `CURSOR_TRACE_ID`, do not belong here.
const HOST_VARIABLES: [(&str, &str); 9] = [
    ("CLAUDECODE", "claude-code"),
    ("CODEX_THREAD_ID", "codex"),
    ("CODEX_SANDBOX", "codex"),
    ("CURSOR_AGENT", "cursor"),
    ("GEMINI_CLI", "gemini-cli"),
    ("ANTIGRAVITY_AGENT", "antigravity"),
    ("COPILOT_CLI", "copilot-cli"),
    ("OPENCODE", "opencode"),
    ("CLINE_ACTIVE", "cline"),
];

/// Who is asking: the person that git names, or an agent on their behalf.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    Person,
    Agent(AgentName),
}

impl Caller {
    /// The caller of a command, by the marks in its environment.
    pub fn from_environment() -> Self {
        if let Some(name) = variable(AGENT_VARIABLE) {
            return named(&name);
        }
        let host = HOST_VARIABLES.iter().find(|(mark, _)| variable(mark).is_some());
        let name = host.map(|(_, name)| (*name).to_owned()).or_else(|| variable("AI_AGENT"));
        name.map_or(Self::Person, |name| Self::Agent(AgentName::nearest(&name)))
    }

    /// The caller of a tool, which is an agent whatever its environment says.
    pub fn from_client(client: &str) -> Self {
        match variable(AGENT_VARIABLE).map(|name| named(&name)) {
            Some(agent @ Self::Agent(_)) => agent,
            _ => Self::Agent(AgentName::nearest(client)),
        }
    }

    pub(crate) fn check_person(&self) -> Result<(), Error> {
        let Self::Agent(name) = self else { return Ok(()) };
        let message = format!("only a person can decide, and this is agent {name}");
        Err(Error { message, ..Refusal::AgentVerdict.into() })
    }

    pub(crate) fn agent(&self) -> Option<AgentName> {
        match self {
            Self::Person => None,
            Self::Agent(name) => Some(name.clone()),
        }
    }
}

fn named(name: &str) -> Caller {
    if name.trim().eq_ignore_ascii_case("none") {
        Caller::Person
    } else {
        Caller::Agent(AgentName::nearest(name))
    }
}

fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

/// The email of the person who is asking, or for whom an agent is.
pub(crate) fn identity(context: &Context) -> Result<Email, Error> {
    match &context.settings.entrance {
        Entrance::Own | Entrance::Launch => git_identity(context.checkout()),
        Entrance::Guest(email, _) => Ok(email.clone()),
        Entrance::Token(token) => Ok(token.email.clone()),
    }
}

/// The email that git would put on a commit here, unless it would have to guess.
pub(crate) fn git_identity(checkout: &Checkout) -> Result<Email, Error> {
    let unknown = |why: String| {
        let hint = "Set it with `git config --global user.email you@example.com`.";
        Error::new(Code::NoIdentity, why, hint)
    };
    let mut command = checkout.command();
    // The record has no use for a name, and git would refuse to answer without one.
    command.args(["-c", "user.useConfigOnly=true"]).env("GIT_AUTHOR_NAME", "nobody");
    command.env_remove("GIT_AUTHOR_DATE").stdout(Stdio::piped());
    let ident = match tenet_git::finish(command, &["var", "GIT_AUTHOR_IDENT"], b"") {
        Err(GitError::Failed { .. }) => {
            return Err(unknown(
                "git has no email for you, and the record names who writes".into(),
            ));
        }
        other => other?.stdout,
    };
    let ident = String::from_utf8_lossy(&ident);
    let email = ident.split(['<', '>']).nth(1).unwrap_or_default();
    email.parse().map_err(|why| unknown(format!("git's email for you is `{email}`, but {why}")))
}
