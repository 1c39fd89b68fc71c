//! The instances of one environment on one node.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tenet_record::Digest;
use tenet_runner::Service;
use tenet_state::{Act, CommitId, FiringStatus, Instance, Label, Roster};

use super::Orders;
use super::workshop::Workshop;
use crate::deploying::plan::{Plan, Wanted};
use crate::deploying::{ending, have};
use crate::local::Kept;
use crate::{Code, Error, Writing, metrics};

/// So that one which cannot start at all is not first reported as up.
const SETTLING: Duration = Duration::from_millis(500);

pub(super) struct Station<'a> {
    workshop: &'a Workshop<'a>,
    environment: Label,
    /// The turn whose orders it has carried out, and the last that it has answered since.
    aimed: u64,
    turn: u64,
    unbuilt: Option<String>,
    running: BTreeMap<Label, Running>,
    /// Whether the record expects to hear from it.
    is_involved: bool,
    /// When it last reported, unless something has changed since.
    reported: Option<Instant>,
}

struct Running {
    wanted: Wanted,
    revision: CommitId,
    start: Digest,
    /// Or how it ended.
    process: Result<Service, String>,
}

/// By node and environment, the revision and the plan that last built.
#[derive(Default, Serialize, Deserialize)]
struct LastGood {
    nodes: BTreeMap<Label, BTreeMap<Label, (CommitId, Option<String>)>>,
}

impl Kept for LastGood {
    const NAME: &'static str = "nodes.json";
}

enum Prepared {
    Ready(Vec<Wanted>),
    /// It took time, in which the orders may have changed.
    Built,
    Unbuilt(String),
}

impl<'a> Station<'a> {
    pub(super) fn new(workshop: &'a Workshop, orders: &Orders) -> Self {
        let (environment, turn) =
            (orders.environment.name.clone(), orders.roster.as_ref().map_or(0, |it| it.turn));
        let is_involved = orders
            .roster
            .as_ref()
            .is_some_and(|it| !it.instances.is_empty() || it.unbuilt.is_some());
        Self {
            workshop,
            environment,
            aimed: 0,
            turn,
            unbuilt: None,
            running: BTreeMap::new(),
            is_involved,
            reported: None,
        }
    }

    /// True if it has only built, and should be asked again at once.
    pub(super) fn follow(&mut self, orders: &Orders) -> Result<bool, Error> {
        let Orders { environment, last, outages, .. } = orders;
        self.notice_exits();
        if self.aimed != environment.aimed {
            let aim = (last.aim().clone(), last.launch.plan.clone());
            let prepared = self.prepare(&aim);
            if self.aimed == 0
                && self.running.is_empty()
                && !matches!(prepared, Ok(Prepared::Ready(_) | Prepared::Built))
            {
                self.start_last_good()?;
            }
            self.unbuilt = match prepared? {
                Prepared::Built => return Ok(true),
                Prepared::Unbuilt(why) => Some(why),
                Prepared::Ready(wanted) => self.take_up(&aim, wanted).map(|()| None)?,
            };
            self.unbuilt.iter().for_each(|why| {
                self.workshop.context.host.warn(why.lines().next().unwrap_or_default())
            });
            self.is_involved |= self.unbuilt.is_some()
                || last.launch.touches.iter().any(|it| it.node == self.workshop.node);
            (self.aimed, self.reported) = (environment.aimed, None);
            if !self.is_involved && last.launch.plan.is_some() {
                self.tell(&format!("the plan gives node {} nothing to run", self.workshop.node));
            }
        }
        if std::mem::replace(&mut self.turn, environment.turn) != environment.turn {
            self.reported = None;
        }
        let asked = outages
            .iter()
            .filter(|it| it.status == FiringStatus::Acting)
            .filter_map(|it| it.firing.restarts.as_ref());
        let asked =
            Vec::from_iter(asked.filter(|(name, start)| {
                self.running.get(name).is_some_and(|it| it.start == *start)
            }));
        let again = asked
            .iter()
            .map(|(name, _)| {
                (self.running[name].wanted.clone(), self.running[name].revision.clone())
            })
            .collect();
        self.replace(&asked.iter().map(|it| it.0.clone()).collect(), again).map(|()| false)
    }

    /// Nothing is stopped until all has built.
    fn prepare(&self, (commit, plan): &(CommitId, Option<String>)) -> Result<Prepared, Error> {
        let (workshop, checkout) = (self.workshop, self.workshop.context.checkout());
        let Some(path) = plan else { return Ok(Prepared::Ready(Vec::new())) };
        have(checkout, commit)?;
        let wanted = Plan::wanted(checkout, commit, path).and_then(|mut all| {
            all.retain(|it| it.node == workshop.node);
            all.iter()
                .try_for_each(|it| workshop.variables(&self.environment, it).map(drop))
                .map(|()| all)
        });
        let wanted = match wanted {
            Err(error) if error.code == Code::BadSetting => {
                return Ok(Prepared::Unbuilt(format!("{error}. {}", error.hint)));
            }
            wanted => wanted?,
        };
        match wanted.iter().find(|it| !workshop.is_built(it)) {
            Some(next) => Ok(workshop
                .build(commit, next)?
                .map_or_else(Prepared::Unbuilt, |()| Prepared::Built)),
            None => Ok(Prepared::Ready(wanted)),
        }
    }

    /// For a node that starts while the latest revision cannot be had.
    fn start_last_good(&mut self) -> Result<(), Error> {
        let mut kept = LastGood::read(self.workshop.context)?
            .nodes
            .remove(&self.workshop.node)
            .unwrap_or_default();
        let Some(aim) = kept.remove(&self.environment) else { return Ok(()) };
        match self.prepare(&aim)? {
            Prepared::Ready(wanted) => self.take_up(&aim, wanted),
            _ => Ok(()),
        }
    }

    fn take_up(
        &mut self,
        aim: &(CommitId, Option<String>),
        mut wanted: Vec<Wanted>,
    ) -> Result<(), Error> {
        let (context, node) = (self.workshop.context, &self.workshop.node);
        let mut stays = BTreeSet::new();
        wanted.retain(|new| match self.running.get_mut(&new.name) {
            Some(old) if old.wanted.spec == new.spec && old.process.is_ok() => {
                old.revision = aim.0.clone();
                !stays.insert(new.name.clone())
            }
            _ => true,
        });
        let going = self.running.keys().filter(|it| !stays.contains(*it)).cloned().collect();
        self.replace(&going, wanted.into_iter().map(|it| (it, aim.0.clone())).collect())?;
        self.workshop
            .tidy(&self.environment, self.running.values().map(|it| it.wanted.content).collect());
        LastGood::replace(context, || {
            let mut kept = LastGood::read(context)?;
            kept.nodes
                .entry(node.clone())
                .or_default()
                .insert(self.environment.clone(), aim.clone());
            Ok((kept, ()))
        })
    }

    /// The old ones end first, since the new may need their ports.
    fn replace(
        &mut self,
        going: &BTreeSet<Label>,
        coming: Vec<(Wanted, CommitId)>,
    ) -> Result<(), Error> {
        if going.is_empty() && coming.is_empty() {
            return Ok(());
        }
        let old = going.iter().filter_map(|name| self.running.remove(name)?.process.ok());
        Service::stop_all(old.collect(), self.workshop.grace);
        going.iter().for_each(|name| metrics::note_instance(&self.environment, name, None));
        (self.reported, self.is_involved) = (None, true);
        for (wanted, revision) in coming {
            let (name, start) = (wanted.name.clone(), Digest::random()?);
            let process = self.workshop.start(&self.environment, &wanted);
            let process =
                process.map_err(|error| format!("instance {name} could not be started: {error}"));
            self.tell(
                process
                    .as_ref()
                    .err()
                    .unwrap_or(&format!("started {name} from {}", revision.short())),
            );
            metrics::note_instance(&self.environment, &name, Some(process.is_ok()));
            self.running.insert(name, Running { wanted, revision, start, process });
        }
        std::thread::sleep(SETTLING);
        self.notice_exits();
        Ok(())
    }

    /// Whether any has exited since the last call.
    pub(super) fn notice_exits(&mut self) -> bool {
        let mut news = Vec::new();
        for (name, running) in &mut self.running {
            self.workshop.rotate(&self.environment, name);
            if let Some(end) = running.process.as_mut().ok().and_then(Service::ending) {
                let said = ending(
                    &format!("instance {name}"),
                    end,
                    &self.workshop.tail(&self.environment, name),
                );
                metrics::note_instance(&self.environment, name, Some(false));
                news.extend(said.lines().next().map(str::to_owned));
                (running.process, self.reported) = (Err(said), None);
            }
        }
        news.iter().for_each(|it| self.tell(it));
        !news.is_empty()
    }

    pub(super) fn stop(&mut self) {
        self.notice_exits();
        let alive = self.running.values_mut().filter(|it| it.process.is_ok());
        let stopped =
            alive.filter_map(|it| std::mem::replace(&mut it.process, Err(String::new())).ok());
        Service::stop_all(stopped.collect(), self.workshop.grace);
        self.reported = None;
    }

    /// Whether it wrote. That is to this clone, so a remote that is down loses no report.
    pub(super) fn report(&mut self, heartbeat: Duration, stopped: bool) -> Result<bool, Error> {
        let has_begun = self.aimed > 0 || !self.running.is_empty();
        if !self.is_involved
            || !has_begun
            || self.reported.is_some_and(|it| it.elapsed() < heartbeat)
        {
            return Ok(false);
        }
        let (context, writing) = (self.workshop.context, Writing::default());
        writing.transact(context, |transaction| {
            let until =
                transaction.request().time.saturating_add(2 * heartbeat + Duration::from_secs(10));
            let filer = writing.about(context, Default::default());
            let mut file = |text: Option<&String>| {
                text.filter(|it| !it.is_empty())
                    .map(|it| filer.screened(transaction, "its output", it))
                    .transpose()
            };
            let mut instances = Vec::new();
            for (name, Running { wanted, revision, start, process }) in &self.running {
                let exit = file(process.as_ref().err())?;
                instances.push(Instance {
                    name: name.clone(),
                    spec: wanted.spec,
                    revision: revision.clone(),
                    start: *start,
                    exit,
                });
            }
            let roster = Roster {
                environment: self.environment.clone(),
                node: self.workshop.node.clone(),
                turn: self.turn,
                until: until.map_err(Error::internal)?,
                unbuilt: file(self.unbuilt.as_ref())?,
                stopped,
                instances,
            };
            Ok(transaction.act(roster.id(), &Act::Roster(roster)).map(drop)?)
        })?;
        self.reported = Some(Instant::now());
        self.is_involved =
            !self.running.is_empty() || self.unbuilt.is_some() || self.turn == self.aimed;
        Ok(true)
    }

    fn tell(&self, news: &str) {
        self.workshop.context.host.tell(&format!("{}: {news}", self.environment));
    }
}
