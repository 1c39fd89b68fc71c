use std::collections::BTreeSet;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{EventId, GitRemote, RecordError, RecordId};
use tenet_replica::{Remedy, ReplicaError, SyncOptions, Synced, View};
use tenet_state::{EntryId, Home, Outcome, Position, Step};

use crate::contest::{check_place, pause};
use crate::local::clone::ThisClone;
use crate::local::teamless;
use crate::output::counted;
use crate::views::EventView;
use crate::{
    Access, Code, Context, Error, Operation, Page, Render, Style, Writing, projecting, record,
};

const ARRIVALS_SHOWN: usize = 10;
/// For a remote that is only asked in passing.
const PATIENCE: Duration = Duration::from_secs(5);

/// Exchange the record with the remote
///
/// It fetches, puts this clone's events after the remote's, and pushes, all through your own git.
/// No file or branch of yours changes. The remote is `origin`, or git config `tenet.remote`.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet sync\n  tenet sync --pull")]
pub struct Sync {
    /// Only fetch, as in CI or without push rights
    #[arg(long)]
    pub pull: bool,
    /// Give up this clone's record for the remote's, and propose its entries there
    #[arg(long, group = "remedy")]
    pub join: bool,
    /// Put back the events that the remote has lost, in their order
    #[arg(long, group = "remedy", conflicts_with = "pull")]
    pub restore: bool,
    /// Accept the remote's order of events, after a teammate has restored it
    #[arg(long, group = "remedy")]
    pub follow: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Exchange {
    pub id: RecordId,
    pub remote: String,
    /// Where the remote keeps the chain.
    #[serde(rename = "ref")]
    pub ref_name: String,
    pub came: usize,
    /// The newest of those.
    pub arrivals: Vec<EventView>,
    pub went: usize,
    /// Those that the remote still lacks.
    pub local: usize,
    /// The events that were moved, and do not count in the new order.
    pub refused: Vec<EventView>,
    /// Shared events that went back to the remote.
    pub restored: usize,
    /// Entries of the record that this clone gave up, which are now proposed in the team's.
    pub carried: Vec<EntryId>,
    /// Redacted receipts that this clone still held.
    pub erased: usize,
    pub gaps: Vec<String>,
}

impl Operation for Sync {
    type Answer = Exchange;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Exchange, Error> {
        let remedies = [
            (self.join, Remedy::Join),
            (self.restore, Remedy::Restore),
            (self.follow, Remedy::Follow),
        ];
        let remedy = remedies.into_iter().find(|(is_asked, _)| *is_asked).map(|(_, it)| it);
        if remedy.is_some() {
            context.check_person()?;
        }
        let remote = GitRemote::configured(context.checkout())?.for_sync()?;
        if !self.restore {
            check_place(&remote)?;
        }
        if !self.pull {
            ThisClone::note_offer(context)?;
        }
        let replica = context.replica()?;
        let is_first = !replica.view_of_any()?.exists();
        let options = SyncOptions { may_push: !self.pull, remedy, pause: &pause };
        let sync = || {
            let synced = replica.sync(&remote, &options);
            // Even a sync that failed may have fetched a redaction.
            let followed = record::follow_redactions(context);
            let synced = synced.map_err(Error::from).map_err(|error| match error.code {
                Code::Network | Code::PushRefused | Code::Busy => {
                    error.prefaced("Your events are safe in this clone.")
                }
                _ => error,
            });
            synced.and_then(|synced| followed.map(|()| synced))
        };
        let mut synced = sync()
            .inspect_err(|it| _ = (it.code == Code::NoRecord).then(|| teamless::note(context)))?;
        let (mut carried, mut gaps) = (Vec::new(), Vec::new());
        if self.join {
            carried = carry_over(context, &mut gaps)?;
            let again = sync()?;
            synced.came.extend(again.came);
            (synced.local, synced.moved) = (again.local, again.moved);
        }
        gaps.extend(remote.other_chain().map(|other| {
            format!(
                "The remote also has a record at {other}, which this sync and its redactions did \
                 not reach. Once every clone uses {}, delete that ref and its receipts.",
                remote.ref_name()
            )
        }));
        context.store.tidy();
        let (name, ref_name) = (remote.name().to_owned(), remote.ref_name());
        drop(remote);
        if !self.pull {
            gaps.extend(tell_services(context, &synced)?);
        }
        let mut view = record::existing(context.whole_replica()?.view()?)?;
        // Without the ledger's rows, a verdict on a change looks like one on nothing.
        if let Some(lag) = view.lag() {
            gaps.push(format!("Tasks, changes and spend were not read: {lag}."));
        }
        view.ask_as_is(|view| {
            let mut exchange = Exchange::new(view, (&name, &ref_name), &synced)?;
            exchange.carried.clone_from(&carried);
            exchange.gaps = [self::gaps(view, is_first), gaps.clone()].concat();
            Ok(exchange)
        })
    }
}

/// What the ledger, the projection and the bus need to hear of. The sync stands without them.
fn tell_services(context: &Context, synced: &Synced) -> Result<Option<String>, Error> {
    let record = context.record_id()?;
    let projected = context.whole_replica()?.anchor().map_err(Error::from).and_then(|()| {
        let database = context.services.database(record)?;
        database.map(|it| projecting::follow(context, &it)).transpose()
    });
    if !synced.local.is_empty() || synced.restored > 0 {
        context.announce(record, Home::Git, BTreeSet::new());
    }
    Ok(projected.err().map(|error| format!("The projection was not updated: {error}.")))
}

/// Absent if the remote does not say. With no remote, it has none.
pub(super) fn remote_has_record(context: &Context) -> Result<Option<bool>, Error> {
    match GitRemote::configured(context.checkout()) {
        Err(RecordError::NoRemote(_)) => Ok(Some(false)),
        remote => Ok(remote?
            .has_record(PATIENCE)
            .inspect(|it| _ = (!it).then(|| teamless::note(context)))),
    }
}

pub(crate) fn has_remote(context: &Context) -> Result<bool, Error> {
    match GitRemote::configured(context.checkout()) {
        Err(RecordError::NoRemote(_)) => Ok(false),
        remote => Ok(remote.map(|_| true)?),
    }
}

fn carry_over(context: &Context, gaps: &mut Vec<String>) -> Result<Vec<EntryId>, Error> {
    let carried = Writing::default()
        .with_request(context, &[], |replica, request| Ok(replica.carry_over(request)?));
    let carried = carried.map_err(|error| Error {
        message: format!("this clone has joined, but its entries are not proposed yet: {error}"),
        hint: format!("{}\nThen run `tenet sync --join` again.", error.hint),
        ..error
    })?;
    let refused = carried.refused.iter();
    gaps.extend(
        refused.map(|(entry, why)| format!("Entry {} stays behind: {why}.", entry.short())),
    );
    gaps.extend(carried.held.iter().map(|digest| {
        format!("The hold on receipt {} stays behind. Ask the board for one.", digest.short())
    }));
    Ok(carried.proposed)
}

fn gaps(view: &View, is_first: bool) -> Vec<String> {
    let (state, mut gaps) = (view.state(), Vec::new());
    if is_first {
        let board = state.org().holders(&Position::board());
        let board: Vec<_> = board.iter().map(|email| email.as_str()).collect();
        gaps.push(format!(
            "The board is {}. A first fetch cannot tell if the remote has lost its newest events.",
            board.join(", ")
        ));
    }
    if let (flawed @ 1.., None) = (state.tally().flawed_events, view.lag()) {
        let events = counted(flawed, "forged or misplaced event");
        gaps.push(format!("The record has {events}. `tenet verify` says more."));
    }
    gaps
}

impl Exchange {
    fn new(view: &View, (remote, ref_name): (&str, &str), synced: &Synced) -> Result<Self, Error> {
        let (state, shared) = (view.state(), view.shared().events);
        let steps = |ids: &BTreeSet<EventId>| {
            let mut steps: Vec<_> =
                ids.iter().filter_map(|id| state.steps_of(*id).last()).collect();
            steps.sort_by_key(|step| step.place);
            steps
        };
        let (came, mut refused) = (steps(&synced.came), steps(&synced.moved));
        let went = steps(&synced.local).iter().filter(|step| step.place < shared).count();
        refused.retain(|step: &Step| {
            matches!(step.outcome, Outcome::Refused(_)) && !view.cannot_judge(step)
        });
        Ok(Self {
            id: state.record().ok_or(ReplicaError::NoRecord)?,
            remote: remote.to_owned(),
            ref_name: ref_name.to_owned(),
            came: came.len(),
            arrivals: EventView::all(view, &came[came.len().saturating_sub(ARRIVALS_SHOWN)..])?,
            went,
            local: state.events().saturating_sub(shared),
            refused: EventView::all(view, &refused)?,
            restored: synced.restored,
            carried: Vec::new(),
            erased: synced.erased,
            gaps: Vec::new(),
        })
    }
}

impl Render for Exchange {
    fn render(&self, page: &mut Page) {
        let (id, remote, came) = (self.id.short(), &self.remote, counted(self.came, "event"));
        page.line(match (self.came, self.went, self.local + self.restored) {
            (0, 0, 0) => format!("Record {id} is in step with {remote}."),
            (_, went, _) => format!("Record {id}: {came} came from {remote}, and {went} went."),
        });
        if self.came > self.arrivals.len() {
            page.styled(Style::Aside, "  … (`tenet log` has the earlier ones)");
        }
        self.arrivals.iter().for_each(|event| page.line(format!("  {}", event.headline())));
        let remarks = [
            (self.restored, "event", "went back to the remote"),
            (self.carried.len(), "entry", "from this clone's former record went to review"),
            (self.erased, "redacted receipt", "left this clone"),
            (self.local, "event", "stayed local"),
        ];
        for (count, noun, what) in remarks.into_iter().filter(|(count, ..)| *count > 0) {
            page.line(format!("{} {what}.", counted(count, noun)));
        }
        page.section("Refused in the new order", &self.refused, 50, EventView::headline);
        page.gaps(&self.gaps);
    }
}
