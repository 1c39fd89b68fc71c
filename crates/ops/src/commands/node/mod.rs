//! `tenet node`: one machine's part of every plan. It does what the record says, and says what it did.

mod builder;
mod station;
mod workshop;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tenet_state::{Deploy, Environment, Home, Label, Outage, Roster};

use self::builder::Builder;
use self::station::Station;
use self::workshop::Workshop;
use crate::deploying::plain_name;
use crate::limit::Limit;
use crate::{Code, Context, Error, Troubles, record};

const POLL: Limit = Limit { noun: "pause in seconds", default: 10, range: 1..=3_600 };
const HEARTBEAT: Limit = Limit { noun: "heartbeat in seconds", default: 900, range: 1..=86_400 };
const GRACE: Limit = Limit { noun: "grace in seconds", default: 10, range: 0..=3_600 };
const BEAT: Duration = Duration::from_millis(50);

/// Run the instances that the plan gives to this machine, until you stop it
///
/// It follows the latest deploy, builds each content once, and restarts only the instances that
/// differ. It decides nothing: an instance that exits is reported, and stays down until a reflex, a
/// deploy or a person restarts it. Its instances end when it does.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet node north --metrics 127.0.0.1:7421")]
pub struct Node {
    /// Its name in the plan
    pub name: String,
    /// Ask the remote this often. The bus, if there is one, tells it sooner [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub poll: Option<usize>,
    /// Report this often though nothing has changed. After twice that, what it runs is unknown [default: 900]
    #[arg(long, value_name = "SECONDS")]
    pub heartbeat: Option<usize>,
    /// How long an instance has after SIGTERM [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub grace: Option<usize>,
    /// Let builds and instances also write to this folder
    #[arg(long, value_name = "DIR")]
    pub writable: Vec<PathBuf>,
    /// Give builds this variable too, besides those that say where tools and proxies are
    #[arg(long, value_name = "NAME")]
    pub pass: Vec<String>,
}

/// What the record says of one environment.
struct Orders {
    environment: Environment,
    last: Deploy,
    outages: Vec<Outage>,
    /// This node's last.
    roster: Option<Roster>,
}

impl Node {
    pub fn run(self, context: &Context) -> Result<(), Error> {
        let name = plain_name(&self.name)
            .map_err(|why| Error::new(Code::Usage, why, "Give the node's name in the plan."))?;
        let seconds =
            |limit: Limit, given| limit.check(given).map(|it| Duration::from_secs(it as u64));
        let (poll, heartbeat) = (seconds(POLL, self.poll)?, seconds(HEARTBEAT, self.heartbeat)?);
        let context = &context.as_agent(&format!("node-{name}"))?;
        context.identity()?;
        if !context.replica()?.view_of_any()?.exists() {
            record::pull(context)?;
        }
        let workshop = Workshop::open(context, name, &self, seconds(GRACE, self.grace)?)?;
        let builder = Builder::new(&workshop, &self.pass);
        let has_news = Arc::new(AtomicBool::new(false));
        let told = has_news.clone();
        let _listener =
            context.listen(move |news| _ = told.fetch_or(news.store == Home::Git, Relaxed))?;
        let (mut stations, mut troubles) = (BTreeMap::new(), Troubles::default());
        context.host.stops();
        context.host.tell(&format!("Node {} follows the record.", workshop.node));
        while context.host.stops() == 0 {
            troubles.note(context.host, "", "sync", record::share(context));
            let (mut is_busy, mut outcome) = (false, Ok(()));
            for orders in orders(context, &workshop.node)
                .inspect_err(|it| outcome = Err(it.clone()))
                .unwrap_or_default()
            {
                let station = match stations.entry(orders.environment.name.clone()) {
                    Entry::Vacant(place) => {
                        place.insert(Station::new(&workshop, &builder, &orders))
                    }
                    Entry::Occupied(place) => place.into_mut(),
                };
                let followed = station.follow(&orders).map(|it| is_busy |= it);
                outcome = outcome
                    .and(followed)
                    .and(station.report(heartbeat, false).map(|it| is_busy |= it));
            }
            // A build's end would otherwise wake it at once, for as long as the failure lasts.
            let minds_builds = outcome.is_ok();
            troubles.note(context.host, "", "instances", outcome);
            let began = Instant::now();
            while !is_busy && began.elapsed() < poll && context.host.stops() == 0 {
                std::thread::sleep(BEAT);
                let exits = stations.values_mut().map(Station::notice_exits);
                is_busy = exits.fold(has_news.swap(false, Relaxed), |any, it| any | it);
                is_busy |= builder.has_news() && minds_builds;
            }
        }
        stations.values_mut().for_each(Station::stop);
        stations.values_mut().try_for_each(|it| it.report(heartbeat, true).map(drop))?;
        record::share(context)
    }
}

/// A ledger has none of this, so a node needs no login to one.
fn orders(context: &Context, node: &Label) -> Result<Vec<Orders>, Error> {
    record::existing(context.replica()?.view()?)?.ask(|view| {
        let state = view.state();
        let orders = state.environments().into_iter().map(|environment| {
            let mut rosters = state.rosters(&environment.name).into_iter().map(|it| it.0);
            let (last, outages) =
                (state.deploy(environment.last)?, state.outages(&environment.name));
            Ok(Orders { roster: rosters.find(|it| it.node == *node), environment, last, outages })
        });
        orders.collect()
    })
}
