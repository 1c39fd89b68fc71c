//! Which server leads, and the machine that it runs on.

mod provision;
mod remote;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Act, Deposal, Home, Leader, Owner};

pub use self::provision::{Provision, Provisioned};
pub(super) use self::remote::Machine;
pub use self::remote::{Logs, Printed, Start, Stop};
use crate::leading::lease::{Desk, Lease};
use crate::local::clone::ThisClone;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Writing, record};

/// A holder renews its lease under our hands now and then.
const MAX_TRIES: usize = 5;

/// Show which server holds each owner's lease. It asks the remote or the ledger
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet server status")]
pub struct Status {}

/// Have this clone's server be the next to lead your owner
///
/// It leads once the last one's lease has run out, so that the two never act at once.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet server claim --force")]
pub struct Claim {
    /// Take the lease from a server that is still renewing it
    #[arg(long)]
    pub force: bool,
}

/// Take the lease from the server that leads your owner, and let any other go first
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet server release")]
pub struct Release {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Leaders {
    pub leaders: Vec<LeaderView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LeaderView {
    /// Null for the record's own team.
    pub owner: Owner,
    pub store: Home,
    /// The fencing token. Zero until a first election.
    pub token: u64,
    /// The machine of the server that has the lease. Null if none has.
    pub host: Option<String>,
    /// Whether that is this clone's server.
    pub here: bool,
    /// Whether it was renewed within its length, by this machine's clock.
    pub live: bool,
    /// Whether this clone's server goes first when it is free.
    pub claimed: bool,
    pub seconds: u32,
    #[schemars(with = "Option<String>")]
    pub renewed: Option<Timestamp>,
}

impl Operation for Status {
    type Answer = Leaders;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Leaders, Error> {
        let named = Vec::from_iter(context.org()?.owners().into_iter().cloned().map(Some));
        let owners =
            [None].into_iter().chain(named).map(|it| LeaderView::of(context, Some(Owner(it))));
        Ok(Leaders { leaders: owners.collect::<Result<_, _>>()? })
    }
}

impl Operation for Claim {
    type Answer = LeaderView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<LeaderView, Error> {
        let own = ThisClone::id(context)?;
        depose(context, |lease| match &lease.holder {
            Some(holder) if lease.seems_live() && holder.clone == own => Ok(None),
            Some(holder) if lease.seems_live() && !self.force => {
                let message =
                    format!("the server on {} leads, and is renewing its lease", holder.host);
                Err(Error::new(Code::Refused, message, "`--force` takes it away."))
            }
            _ => Ok(Some((Some(own), None))),
        })
    }
}

impl Operation for Release {
    type Answer = LeaderView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<LeaderView, Error> {
        depose(context, |lease| {
            let is_taken = lease.holder.is_some() || lease.favours.is_some();
            Ok(is_taken.then(|| (None, lease.holder.as_ref().map(|it| it.clone))))
        })
    }
}

type Order = (Option<tenet_record::Digest>, Option<tenet_record::Digest>);

/// `choose` gives the clone to favour and the one to shun, unless nothing is to change.
fn depose(
    context: &Context,
    choose: impl Fn(&Lease) -> Result<Option<Order>, Error>,
) -> Result<LeaderView, Error> {
    for _ in 0..MAX_TRIES {
        let (desk, email) = (Desk::open(context, None)?, context.identity()?);
        let (old, owner) = (desk.lease(), &desk.owner);
        record::read(context, |view| {
            let person = view
                .state()
                .org()
                .person_id(&email)
                .ok_or(tenet_replica::ReplicaError::NoRecord)?;
            Ok(view.state().check_deposer(owner, person)?)
        })?;
        let Some((favours, shuns)) = choose(&old)? else { return LeaderView::of(context, None) };
        let (is_held, is_quiet) = (old.holder.is_some(), old.is_quiet);
        let mut lease = old.vacated(is_quiet);
        (lease.token, lease.favours, lease.shuns) =
            (lease.token + u64::from(is_held), favours, shuns);
        let deposal = Act::Deposal(Deposal { owner: owner.clone(), token: lease.token });
        if !desk.replace(lease)? {
            continue;
        }
        if is_held && desk.elected.is_some() {
            Writing::default().contest(context, |it| Ok(it.act(Leader::id(owner), &deposal)?))?;
        }
        return LeaderView::of(context, None);
    }
    Err(Error::new(Code::Busy, "the lease keeps changing", "Try again."))
}

impl LeaderView {
    fn of(context: &Context, owner: Option<Owner>) -> Result<Self, Error> {
        let (desk, own) = (Desk::open(context, owner)?, ThisClone::known_id(context)?);
        let lease = desk.lease();
        Ok(Self {
            store: desk.home(),
            owner: desk.owner,
            token: lease.token,
            here: own.is_some() && lease.holder.as_ref().map(|it| it.clone) == own,
            live: lease.seems_live(),
            claimed: own.is_some() && lease.favours == own,
            seconds: lease.seconds,
            renewed: lease.holder.as_ref().map(|_| lease.time),
            host: lease.holder.map(|it| it.host),
        })
    }
}

impl Render for LeaderView {
    fn render(&self, page: &mut Page) {
        let (owner, token, store) =
            (&self.owner, self.token, if self.store == Home::Git { "git" } else { "the ledger" });
        let Some((host, time)) = self.host.as_ref().zip(self.renewed) else {
            let next = if self.claimed {
                "This clone's goes first, under"
            } else {
                "To stand for it, run"
            };
            return page.line(format!("No server leads {owner}. {next} `tenet serve --elect`."));
        };
        let (whose, age) = (
            if self.here { "This clone's" } else { "The" },
            crate::writing::now().duration_since(time).as_secs(),
        );
        let verb = if self.live { "leads" } else { "has stopped leading" };
        page.line(format!("{whose} server on {host} {verb} {owner}, with token {token}."));
        page.line(format!(
            "  Its lease of {} s is in {store}, and was renewed {} s ago.",
            self.seconds,
            age.max(0)
        ));
    }
}

impl Render for Leaders {
    fn render(&self, page: &mut Page) {
        self.leaders.iter().for_each(|leader| leader.render(page));
    }
}
