//! The instances of one environment on one node.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tenet_record::Digest;
use tenet_runner::Service;
use tenet_state::{Act, CommitId, FiringStatus, Instance, Label, Roster};

use super::Orders;
use super::builder::{Builder, Progress, Unbuilt};
use super::workshop::{Workshop, rotate, tail};
use crate::deploying::plan::{Plan, Wanted};
use crate::deploying::{ending, have};
use crate::local::Kept;
use crate::{Code, Error, Writing, metrics};

/// So that one which cannot start at all is not first reported as up.
const SETTLING: Duration = Duration::from_millis(500);

pub(super) struct Station<'a> {
    workshop: &'a Workshop<'a>,
    builder: &'a Builder<'a>,
    environment: Label,
    /// The turn whose orders it has carried out, and the last that it has answered since.
    aimed: u64,
    turn: u64,
    unbuilt: Option<Unbuilt>,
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
    Lacks(Box<Wanted>),
    Unbuilt(Unbuilt),
}

impl<'a> Station<'a> {
    pub(super) fn new(workshop: &'a Workshop, builder: &'a Builder, orders: &Orders) -> Self {
        let (environment, turn) =
            (orders.environment.name.clone(), orders.roster.as_ref().map_or(0, |it| it.turn));
        let is_involved = orders
            .roster
            .as_ref()
            .is_some_and(|it| !it.instances.is_empty() || it.unbuilt.is_some());
        Self {
            workshop,
            builder,
            environment,
            aimed: 0,
            turn,
            unbuilt: None,
            running: BTreeMap::new(),
            is_involved,
            reported: None,
        }
    }

    /// True if it has got further, so that the node should look at all its orders again at once.
    pub(super) fn follow(&mut self, orders: &Orders) -> Result<bool, Error> {
        let Orders { environment, last, outages, .. } = orders;
        self.notice_exits();
        let is_new = self.aimed != environment.aimed;
        if is_new {
            let aim = (last.aim().clone(), last.plan().cloned());
            let prepared = self.prepare(&aim);
            if self.aimed == 0
                && self.running.is_empty()
                && !matches!(prepared, Ok(Prepared::Ready(_)))
            {
                self.start_last_good()?;
            }
            if !matches!(prepared, Ok(Prepared::Lacks(_))) {
                self.builder.abandon(&self.environment);
            }
            self.unbuilt = match prepared? {
                Prepared::Lacks(next) => {
                    match self.builder.build((&self.environment, &aim.0), &next)? {
                        Progress::Going => return Ok(false),
                        Progress::Built => return Ok(true),
                        Progress::Failed(why) => Some(why),
                    }
                }
                Prepared::Unbuilt(why) => Some(why),
                Prepared::Ready(wanted) => self.take_up(&aim, wanted).map(|()| None)?,
            };
            if let Some(Unbuilt { why, .. }) = &self.unbuilt {
                self.workshop.context.host.warn(why.lines().next().unwrap_or_default());
            }
            self.is_involved |= self.unbuilt.is_some()
                || last.launch.touches.iter().any(|it| it.node == self.workshop.node);
            (self.aimed, self.reported) = (environment.aimed, None);
            if !self.is_involved && aim.1.is_some() {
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
        self.replace(&asked.iter().map(|it| it.0.clone()).collect(), again).map(|()| is_new)
    }

    /// Nothing is stopped until all has built.
    fn prepare(&self, (commit, plan): &(CommitId, Option<String>)) -> Result<Prepared, Error> {
        let (workshop, checkout) = (self.workshop, self.workshop.context.checkout());
        let Some(path) = plan else { return Ok(Prepared::Ready(Vec::new())) };
        have(checkout, commit)?;
        let unbuilt = |error: Error, is_unready| match error.code {
            Code::BadSetting => Ok(Prepared::Unbuilt(Unbuilt {
                why: format!("{error}. {}", error.hint),
                is_unready,
            })),
            _ => Err(error),
        };
        let mut wanted = match Plan::wanted(checkout, commit, path) {
            Ok(all) => all,
            Err(error) => return unbuilt(error, false),
        };
        wanted.retain(|it| it.node == workshop.node);
        let mut starting = wanted.iter().filter(|it| !self.runs(it));
        if let Some(error) = starting.find_map(|it| workshop.variables(&self.environment, it).err())
        {
            return unbuilt(error, true);
        }
        let next = wanted.iter().find(|it| !self.builder.is_built(it)).cloned();
        Ok(next.map_or(Prepared::Ready(wanted), |it| Prepared::Lacks(it.into())))
    }

    fn runs(&self, wanted: &Wanted) -> bool {
        self.running
            .get(&wanted.name)
            .is_some_and(|it| it.wanted.spec == wanted.spec && it.process.is_ok())
    }

    /// For a node that starts before the latest revision can be run.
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
        let stays =
            BTreeSet::from_iter(wanted.extract_if(.., |it| self.runs(it)).map(|it| it.name));
        let going = self.running.keys().filter(|it| !stays.contains(*it)).cloned().collect();
        self.running.values_mut().for_each(|it| it.revision = aim.0.clone());
        self.replace(&going, wanted.into_iter().map(|it| (it, aim.0.clone())).collect())?;
        self.builder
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
            let log = self.workshop.log(&self.environment, name);
            rotate(&log);
            if let Some(end) = running.process.as_mut().ok().and_then(Service::ending) {
                let said = ending(&format!("instance {name}"), end, &tail(&log));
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
                unbuilt: file(self.unbuilt.as_ref().map(|it| &it.why))?,
                unready: self.unbuilt.as_ref().is_some_and(|it| it.is_unready),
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
