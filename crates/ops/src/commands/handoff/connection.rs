use tenet_record::RecordId;
use tenet_state::{Act, Connection, Disconnection, Motion};

use super::list::{Handoffs, List};
use crate::commands::org::{Asked, Asking};
use crate::{Access, Code, Context, Error, Operation, Writing, ids, text};

/// Propose a connection to another team's record
///
/// Another holder of the board than you approves it. The other team must connect back, and each side
/// needs the right to push one ref to the other's remote. The same name again changes its terms.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  tenet connect payments git@example.com:payments/api.git --record 4f0c…9a \\
    --purpose \"Bugs that we find in their client\" --classes public,internal")]
pub struct Connect {
    /// What this record calls it
    pub name: String,
    /// Their git remote
    pub url: String,
    /// Their record's whole id, as their `tenet status --json` gives it
    #[arg(long, value_name = "ID")]
    pub record: String,
    /// What it is for
    #[arg(long, value_name = "TEXT")]
    pub purpose: String,
    /// The classes of data that it carries, in both directions
    #[arg(long, value_name = "CLASS", required = true, value_delimiter = ',')]
    pub classes: Vec<String>,
    #[command(flatten)]
    pub asking: Asking,
}

/// End a connection at once. The tasks that wait on it are this record's again
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet disconnect payments --why \"The contract has ended\"")]
pub struct Disconnect {
    /// Its name
    pub name: String,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub why: String,
    #[command(flatten)]
    pub writing: Writing,
}

impl Operation for Connect {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let (name, purpose) = (ids::label(&self.name)?, text::REASON.read(context, &self.purpose)?);
        let hint = "Ask the other team for `record.id` of `tenet status --json`.";
        let record = self.record.trim().to_lowercase().parse().map(RecordId);
        let record = record.map_err(|_| {
            Error::new(Code::Usage, "a record's id has 64 hexadecimal digits", hint)
        })?;
        let classes =
            self.classes.iter().map(|it| text::data_class(it)).collect::<Result<Vec<_>, _>>()?;
        let url = self.url.trim();
        Connection::check_url(url)
            .map_err(|why| Error::new(Code::Usage, why, "Give it as `git clone` takes it."))?;
        context.host.tell("Another holder of the board than you must approve a connection.");
        self.asking.ask(context, &[], |transaction| {
            let purpose = self.asking.writing.file(transaction, "the purpose", &purpose)?;
            let classes = classes.iter().copied().collect();
            let connection = Connection { record, url: url.to_owned(), purpose, classes };
            Ok(vec![Motion::Connect { name: name.clone(), connection }])
        })
    }
}

impl Operation for Disconnect {
    type Answer = Handoffs;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Handoffs, Error> {
        let (name, why) = (ids::label(&self.name)?, text::REASON.read(context, &self.why)?);
        // What they have accepted by now is theirs, and must not come back as well.
        if let Ok(connection) = context.org()?.connection(&name) {
            super::exchange::receive(context, &name, connection, false).ok();
        }
        let closed = self.writing.contest(context, |transaction| {
            if transaction.resume("connection.closed", None)?.is_some() {
                return Ok(None);
            }
            let connection = transaction.state()?.org().connection(&name)?.clone();
            let why = self.writing.file(transaction, "the reason", &why)?;
            let act = Act::Disconnection(Disconnection { connection: name.clone(), why });
            Ok(transaction.act(connection.record.0, &act).map(|_| Some(connection))?)
        })?;
        if let Some(Err(error)) =
            closed.map(|connection| super::exchange::send(context, &connection))
        {
            context.host.warn(&format!(
                "tell the other team yourself, since no message reached them: {error}"
            ));
        }
        List { all: false }.run(context)
    }
}
