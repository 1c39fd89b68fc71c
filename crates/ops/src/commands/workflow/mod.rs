mod listing;
mod tree;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Act, Label, Position, TaskId};

pub use self::listing::{List, Workflows};
pub use self::tree::{Node, Tree};
use crate::commands::org::email;
use crate::commands::task;
use crate::performing::builtin;
use crate::workflows::{ASK, Catalog, Order};
use crate::{
    Access, Aim, Code, Context, Error, Operation, Page, Render, Writing, changing, ids, record,
    text,
};

/// What a workflow takes.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Inputs {
    /// An input that the workflow takes
    #[arg(long, value_name = "NAME=VALUE")]
    pub input: Vec<String>,
}

/// Start a workflow, as its branch defines it now
///
/// The whole tree is bound at once, so no later edit of a definition reaches it. `tenet work loop`
/// carries it on, in any clone.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet workflow run deliver \"Retry a send once before alerting\" --at src/mail
  tenet workflow run release --input version=2.4.0")]
pub struct Run {
    /// Its name, or `NAME@VERSION` [default version: the newest]
    pub name: String,
    /// Its input `ask`, or `-` to read that from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub aim: Aim,
    /// Keep its works for the holders of a position, unless they name their own
    #[arg(long, value_name = "POSITION")]
    pub to: Option<String>,
    /// Whose its jobs are, unless they name someone [default: yours]
    #[arg(long, value_name = "EMAIL")]
    pub assignee: Option<String>,
    /// What its jobs discharge, unless they say
    #[arg(long, value_name = "NAME")]
    pub obligation: Option<String>,
    /// A higher one is claimed first
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    pub priority: i16,
    /// `public`, `internal`, or for protected work `customer` or `confidential`
    #[arg(long, value_name = "CLASS", default_value = "internal")]
    pub data: String,
    #[command(flatten)]
    pub writing: Writing,
}

/// Draw the tree of an execution with its state, or that of a definition
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet workflow show 7a01\n  tenet workflow show deliver")]
pub struct Show {
    /// The id of an execution or a task, or the name of a definition
    pub id: String,
}

/// Cancel an execution, and all that is open under it
///
/// Its workers are fenced, and its changes can no longer land. Nothing that was done is undone.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet workflow cancel 7a01 --because \"The release is off\"")]
pub struct Cancel {
    /// The id of an execution at any depth, or of a task
    pub id: String,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Started {
    #[serde(flatten)]
    pub tree: Tree,
    /// False when an earlier try of the request had done it.
    pub written: bool,
}

impl Inputs {
    pub(crate) fn read(
        &self,
        context: &Context,
        ask: Option<&str>,
    ) -> Result<BTreeMap<Label, String>, Error> {
        let usage = |message| {
            Error::new(Code::Usage, message, "Give each input once, as `--input NAME=VALUE`.")
        };
        let pairs = self.input.iter().map(|typed| {
            typed
                .split_once('=')
                .ok_or_else(|| usage(format!("`{}` has no `=`", text::headline(typed, 70))))
        });
        let mut inputs = BTreeMap::new();
        for pair in ask.map(|text| Ok((ASK, text))).into_iter().chain(pairs) {
            let (name, value) = pair?;
            if inputs.insert(ids::label(name)?, text::WORK.read(context, value)?).is_some() {
                return Err(usage(format!("`{name}` is given twice")));
            }
        }
        Ok(inputs)
    }
}

impl Operation for Run {
    type Answer = Started;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Started, Error> {
        let order = Order {
            inputs: self.inputs.read(context, self.text.as_deref())?,
            scopes: self.aim.scopes(context)?,
            branch: self.aim.branch(context)?,
            to: self.to.as_deref().map(Position::named),
            assignee: self.assignee.as_deref().map(email).transpose()?,
            obligation: self.obligation.as_deref().map(ids::label).transpose()?,
            priority: self.priority,
            data: text::data_class(&self.data)?,
        };
        let commit = changing::base(context, &order.branch)?;
        let (id, written) = self.writing.transact(context, |transaction| {
            let id = TaskId(ids::of_request("workflow", transaction)?);
            let start = order.bind((context, &self.writing), transaction, &self.name, &commit)?;
            transaction.act(id.0, &Act::Start(start))?;
            Ok((id, transaction.wrote()))
        })?;
        if let Err(error) = builtin::advance(context) {
            context.host.warn(&format!("its first steps wait for `tenet tick`: {error}"));
        }
        Ok(Started { tree: record::read(context, |view| Tree::of(context, view, id))?, written })
    }
}

impl Operation for Show {
    type Answer = Tree;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Tree, Error> {
        let name = self.id.split('@').next().unwrap_or_default();
        if name.parse::<Label>().is_ok() {
            let catalog = Catalog::on_disk(context)?;
            return Tree::of_definition(&catalog, catalog.root(&self.id)?);
        }
        record::read(context, |view| Tree::of(context, view, ids::member(view.state(), &self.id)?))
    }
}

impl Operation for Cancel {
    type Answer = Tree;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Tree, Error> {
        let Self { id, because, writing } = self;
        let id = task::Cancel { id, because, writing }.run(context)?.id;
        record::read(context, |view| Tree::of(context, view, id))
    }
}

impl Render for Started {
    fn render(&self, page: &mut Page) {
        self.tree.render(page);
    }
}
