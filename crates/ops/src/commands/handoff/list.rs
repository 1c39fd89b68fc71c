use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, Email, RecordId};
use tenet_replica::View;
use tenet_state::{DataClass, Handoff, HandoffId, HandoffStatus, Label, Parcel, TaskId};

use crate::output::listed;
use crate::record::{self, Texts};
use crate::{Access, Context, Error, Operation, Page, Render, Style};

/// List the connections, and the hand-offs that wait for an answer
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Example:\n  tenet handoff list --all")]
pub struct List {
    /// Include those that are answered or ended
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Handoffs {
    pub connections: Vec<ConnectionView>,
    /// Oldest first.
    pub handoffs: Vec<HandoffView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ConnectionView {
    pub name: Label,
    pub record: RecordId,
    pub url: String,
    pub purpose: String,
    pub classes: BTreeSet<DataClass>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HandoffView {
    /// The same in both records.
    pub id: HandoffId,
    pub outgoing: bool,
    pub connection: Label,
    pub status: HandoffStatus,
    pub data: DataClass,
    /// As the sending record has them.
    pub sender: Email,
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// This record's: the one that was sent, or that accepting made.
    pub task: Option<TaskId>,
    /// The digest that crossed, if it is not a task.
    pub receipt: Option<Digest>,
    pub text: Option<String>,
    pub note: Option<String>,
}

impl Operation for List {
    type Answer = Handoffs;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Handoffs, Error> {
        record::read(context, |view| {
            let (all, mut handoffs) = (view.state().org().connections(), view.state().handoffs());
            handoffs.retain(|it| self.all || it.status == HandoffStatus::Pending);
            let texts = Texts::read(view, all.values().map(|it| it.purpose))?;
            let connections = all.iter().map(|(name, it)| ConnectionView {
                name: name.clone(),
                record: it.record,
                url: it.url.clone(),
                purpose: texts.get_or_say_so(it.purpose),
                classes: it.classes.clone(),
            });
            Ok(Handoffs {
                connections: connections.collect(),
                handoffs: HandoffView::all(view, &handoffs)?,
            })
        })
    }
}

impl HandoffView {
    pub(crate) fn all(view: &View, handoffs: &[Handoff]) -> Result<Vec<Self>, Error> {
        let texts =
            Texts::read(view, handoffs.iter().flat_map(|it| it.text.into_iter().chain(it.note)))?;
        let one = |it: &Handoff| {
            let (task, receipt) = match it.parcel {
                Parcel::Task { id, .. } if it.is_outgoing => (Some(id), None),
                Parcel::Task { .. } => {
                    ((it.status == HandoffStatus::Accepted).then(|| it.id.task()), None)
                }
                Parcel::Receipt { digest } => (None, Some(digest)),
            };
            Self {
                id: it.id,
                outgoing: it.is_outgoing,
                connection: it.connection.clone(),
                status: it.status,
                data: it.data,
                sender: it.sender.clone(),
                time: it.time,
                task,
                receipt,
                text: it.text.map(|it| texts.get_or_say_so(it)),
                note: it.note.map(|it| texts.get_or_say_so(it)),
            }
        };
        Ok(handoffs.iter().map(one).collect())
    }
}

impl Render for HandoffView {
    fn render(&self, page: &mut Page) {
        let Self { connection, status, data, sender, .. } = self;
        let (id, way) = (self.id.short(), if self.outgoing { "to" } else { "from" });
        page.styled(
            Style::Label,
            format!("Hand-off {id} {way} `{connection}` ({status}), {data} data, sent by {sender}"),
        );
        self.task.iter().for_each(|it| page.line(format!("  It is task {} here.", it.short())));
        self.receipt.iter().for_each(|it| page.line(format!("  Receipt {it}")));
        self.text.iter().for_each(|text| page.quote(text));
        if let Some(note) = &self.note {
            page.line("  Note:");
            page.quote(note);
        }
        if !self.outgoing && *status == HandoffStatus::Pending {
            page.styled(Style::Aside, format!("  Answer it: tenet handoff accept|decline {id}"));
        }
    }
}

impl Render for Handoffs {
    fn render(&self, page: &mut Page) {
        for ConnectionView { name, record, url, purpose, classes } in &self.connections {
            let (record, classes) = (record.short(), listed(classes));
            page.styled(
                Style::Label,
                format!("Connection `{name}` to record {record} at {url}, for {classes} data"),
            );
            page.quote(purpose);
        }
        self.connections
            .is_empty()
            .then(|| page.line("There is no connection. `tenet connect` asks for one."));
        self.handoffs.iter().for_each(|handoff| handoff.render(page));
    }
}
