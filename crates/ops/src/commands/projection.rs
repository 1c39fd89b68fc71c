//! The copy of the shared record in PostgreSQL, for queries.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_team::{Database, Role, Table};

use crate::output::{counted, listed};
use crate::projecting::{self, Depth};
use crate::{Access, Context, Error, Operation, Page, Render};

/// Show what the projection holds, and whether it is behind
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet projection status")]
pub struct Status {}

/// Bring the projection up to what this clone knows to be shared
///
/// It needs a login with the role `server`. `tenet serve` does this by itself.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet projection update")]
pub struct Update {}

/// Write every row of the projection anew from git, also if it is ahead of this clone
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet sync && tenet projection rebuild")]
pub struct Rebuild {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Projected {
    /// How many lines of the chain it is of.
    pub lines: usize,
    /// The commit that its structure is of.
    pub commit: Option<String>,
    /// Whether this clone has shared events or commits that it lacks.
    pub behind: bool,
    /// By table.
    pub rows: BTreeMap<Table, usize>,
    /// The rows and vectors that this command wrote or took away.
    pub changed: usize,
    pub gaps: Vec<String>,
}

impl Operation for Status {
    type Answer = Projected;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Projected, Error> {
        Projected::of(context, &*context.database()?, 0)
    }
}

impl Operation for Update {
    type Answer = Projected;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Projected, Error> {
        Projected::after(context, Depth::All)
    }
}

impl Operation for Rebuild {
    type Answer = Projected;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Projected, Error> {
        Projected::after(context, Depth::Anew)
    }
}

impl Context<'_> {
    /// As [`Update`], if this clone has a database and may.
    pub fn project(&self) -> Result<(), Error> {
        if let Some(database) = self.services.database(self.record_id()?)?
            && database.role()? >= Role::Server
        {
            projecting::update(self, &database, Depth::All)?;
            projecting::embed(self, &database)?;
        }
        Ok(())
    }
}

impl Projected {
    fn after(context: &Context, depth: Depth) -> Result<Self, Error> {
        let database = context.database()?;
        let changed = projecting::update(context, &database, depth)?;
        Self::of(context, &database, changed + projecting::embed(context, &database)?)
    }

    pub(crate) fn of(
        context: &Context,
        database: &Database,
        changed: usize,
    ) -> Result<Self, Error> {
        let stamp = database.stamp()?;
        let own = projecting::of_shared(context, |it| {
            Ok((it.state().chain(), it.fold().has(stamp.chain)))
        })?;
        let (chain, has_its_lines) = own.unwrap_or((Default::default(), stamp.chain.count == 0));
        let mut gaps = Vec::from_iter(match chain.count.checked_sub(stamp.chain.count) {
            None => None,
            Some(_) if !has_its_lines => Some(
                "The projection is of another order of events. Run `tenet projection rebuild`."
                    .to_owned(),
            ),
            Some(0) => None,
            Some(lacks) => Some(format!(
                "The projection is behind by {}. A server updates it, or `tenet projection update`.",
                counted(lacks, "event")
            )),
        });
        if let Some((commit, commits)) = projecting::shared_commit(context)?
            && projecting::is_newer(&commit, commits, &stamp)
        {
            gaps.push(format!("The projection's structure is behind commit {}.", commit.short()));
        }
        let behind = !gaps.is_empty();
        if chain.count < stamp.chain.count {
            gaps.push("The projection is ahead of this clone. Run `tenet sync`.".to_owned());
        }
        Ok(Self {
            lines: stamp.chain.count,
            commit: stamp.commit,
            behind,
            rows: database.counts()?,
            changed,
            gaps,
        })
    }
}

impl Render for Projected {
    fn render(&self, page: &mut Page) {
        if self.changed > 0 {
            page.line(format!("{} came or went.", counted(self.changed, "row")));
        }
        let commit =
            self.commit.as_ref().map(|it| format!(", and of commit {it:.8}")).unwrap_or_default();
        page.line(format!("The projection is of {} in git{commit}.", counted(self.lines, "event")));
        page.line(format!(
            "Rows: {}.",
            listed(self.rows.iter().map(|(it, rows)| format!("{} {rows}", it.name())))
        ));
        page.gaps(&self.gaps);
    }
}
