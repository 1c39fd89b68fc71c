use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;
use tenet_git::Checkout;
use tenet_graph::Diff;
use tenet_state::Scope;

use crate::bounds::Bounds;
use crate::limit::Limit;
use crate::local::presence::{MINUTES, Visit};
use crate::output::{counted, some};
use crate::text::{self, headline};
use crate::writing::now;
use crate::{Access, Context, Error, Operation, Page, Render, Style};

const SECONDS: Limit =
    Limit { noun: "count of seconds", default: MINUTES as usize * 60, range: 1..=86_400 };
pub(crate) const DOING_CHARS: usize = 80;

/// Show who is at work in this repository's work trees, and on what
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet presence list")]
pub struct List {}

/// Say what you are at work on. It blocks nobody, and ends by itself
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet presence set \"Reworking retries\" --at src/mail --ttl 3600"
)]
pub struct Set {
    /// What you are doing
    pub text: String,
    /// The code that it is about
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    /// For how long it holds [default: 900]
    #[arg(long, value_name = "SECONDS")]
    pub ttl: Option<usize>,
}

/// Say that you are no longer at work here
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet presence leave")]
pub struct Leave {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Present {
    /// The last seen first.
    pub present: Vec<Visitor>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Visitor {
    /// Its `scopes` are all that it is on.
    #[serde(flatten)]
    pub who: Neighbour,
    /// Whom git names in that work tree.
    pub email: Option<String>,
    pub is_you: bool,
    /// The files of that work tree that differ from its `HEAD`.
    pub uncommitted: Vec<String>,
    #[schemars(with = "String")]
    pub until: Timestamp,
}

/// Someone who is at work on some code.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Colleague")]
pub struct Neighbour {
    /// Null for a person.
    pub agent: Option<String>,
    pub worktree: String,
    pub doing: Option<String>,
    pub scopes: Vec<String>,
    #[schemars(with = "String")]
    pub seen: Timestamp,
}

impl Operation for List {
    type Answer = Present;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Present, Error> {
        context.check_own()?;
        let mut trees = BTreeMap::new();
        let visitor = |(visit, is_you): (Visit, bool)| {
            let (email, uncommitted) = trees
                .entry(visit.worktree.clone())
                .or_insert_with(|| survey(&visit).unwrap_or_default())
                .clone();
            Visitor {
                who: Neighbour::new(&visit, visit.holds.iter().rev().chain(&visit.reads)),
                email,
                is_you,
                uncommitted,
                until: visit.until,
            }
        };
        Ok(Present { present: context.visits().into_iter().map(visitor).collect() })
    }
}

fn survey(visit: &Visit) -> Option<(Option<String>, Vec<String>)> {
    let checkout = Checkout::discover(&visit.worktree).ok()?;
    let files = Diff::read(&checkout, None).map(|it| it.files).unwrap_or_default();
    Some((
        crate::caller::git_identity(&checkout).ok().map(|it| it.to_string()),
        files.into_iter().map(|it| it.path).collect(),
    ))
}

impl Operation for Set {
    type Answer = Present;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Present, Error> {
        let (doing, seconds) = (text::COMMENT.read(context, &self.text)?, SECONDS.check(self.ttl)?);
        let scopes =
            context.with_index(|index| Ok(Bounds::named(context, index, &self.at)?.scopes))?;
        let written = context.visit(|visit| {
            (visit.doing, visit.is_declared, visit.holds) =
                (Some(headline(&doing, DOING_CHARS)), true, Vec::new());
            visit.hold(scopes.into_iter().filter(|_| !self.at.is_empty()));
            visit.until = visit.seen + SignedDuration::from_secs(seconds as i64);
        });
        written.map_err(|error| crate::local::failed("write", &context.cache_folder(), error))?;
        List {}.run(context)
    }
}

impl Operation for Leave {
    type Answer = Present;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Present, Error> {
        context.leave();
        List {}.run(context)
    }
}

impl Context<'_> {
    pub(crate) fn others(&self) -> Vec<Neighbour> {
        let others = self.visits().into_iter().filter(|it| !it.1 && !self.is_guest());
        others.map(|(it, _)| Neighbour::new(&it, it.holds.iter().rev().chain(&it.reads))).collect()
    }

    /// The others who are on any of this code.
    pub(crate) fn neighbours(&self, code: &[Scope]) -> Vec<Neighbour> {
        let neighbour = |(visit, _): (Visit, bool)| {
            // In one work tree, an agent's hooks, tools and commands come under several names, and a
            // person's look at the code is part of their agent's work.
            let is_elsewhere = visit.worktree != self.checkout().root();
            let is_alike = visit.session.is_some() == self.settings.session.is_some();
            let are_agents =
                visit.session.is_some() || (visit.agent.is_some() && self.agent_name().is_some());
            let is_other = is_elsewhere || is_alike || (visit.is_declared && visit.agent.is_none());
            let reads = visit.reads.iter().filter(|_| is_elsewhere || are_agents);
            let meets = |it: &&Scope| code.iter().any(|own| it.covers(own) || own.covers(it));
            let found = Neighbour::new(&visit, visit.holds.iter().rev().chain(reads).filter(meets));
            (is_other && !found.scopes.is_empty()).then_some(found)
        };
        self.visits()
            .into_iter()
            .filter(|it| !it.1 && !self.is_guest())
            .filter_map(neighbour)
            .collect()
    }
}

impl Neighbour {
    fn new<'a>(visit: &Visit, scopes: impl Iterator<Item = &'a Scope>) -> Self {
        let mut seen = std::collections::BTreeSet::new();
        let scopes = scopes.filter(|it| seen.insert(*it)).map(Scope::to_string).collect();
        let agent =
            visit.agent.clone().or(visit.session.map(|it| format!("session-{}", it.short())));
        Self {
            agent,
            worktree: visit.worktree.display().to_string(),
            doing: visit.doing.clone(),
            scopes,
            seen: visit.seen,
        }
    }

    pub(crate) fn line(&self) -> String {
        let who =
            self.agent.as_ref().map_or_else(|| "A person".to_owned(), |it| format!("Agent {it}"));
        let on = if self.scopes.is_empty() {
            String::new()
        } else {
            format!(" on {}", some(&self.scopes, 2))
        };
        let doing = self.doing.as_ref().map(|it| format!(", saying {it:?}")).unwrap_or_default();
        let minutes = now().duration_since(self.seen).as_mins().max(0) as usize;
        let when = if minutes == 0 {
            "just now".to_owned()
        } else {
            format!("{} ago", counted(minutes, "minute"))
        };
        format!("{who} was{on} in {} {when}{doing}", self.worktree)
    }
}

impl Render for Present {
    fn render(&self, page: &mut Page) {
        for Visitor { who, email, is_you, uncommitted, .. } in &self.present {
            page.styled(
                Style::Label,
                format!("{}{}", who.line(), if *is_you { " (you)" } else { "" }),
            );
            let files =
                if uncommitted.is_empty() { "nothing".to_owned() } else { some(uncommitted, 3) };
            page.styled(
                Style::Aside,
                format!(
                    "  {}; uncommitted there: {files}",
                    email.as_deref().unwrap_or("git names nobody")
                ),
            );
        }
        if self.present.is_empty() {
            page.line(format!("Nobody has been at work here in the last {MINUTES} minutes."));
        }
    }
}
