//! Firing reflexes. A firing is recorded before its action, and an action is never repeated.

use std::time::{Duration, Instant};

use tenet_record::Digest;
use tenet_runner::Job;
use tenet_state::{
    Act, Action, Clearing, Deploy, EntryId, Firing, FiringStatus, Label, Outage, Reaction, Reflex,
    Roster, Scope,
};

use super::plan::Plan;
use super::{Definition, Operator, Seat, concern, prometheus};
use crate::record::Texts;
use crate::writing::now;
use crate::{Code, Error, metrics, record};

const POLL: Duration = Duration::from_secs(1);
/// The most that a node may take over a restart.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Responder<'a> {
    pub(crate) operator: &'a Operator<'a>,
    pub(crate) seat: &'a Seat,
    pub(crate) definition: &'a Definition,
    /// The environment's, which has ended.
    pub(crate) last: &'a Deploy,
}

impl Responder<'_> {
    /// A query that cannot be asked neither fires nor clears, and the others go on.
    pub(super) fn round(&self) -> Result<(), Error> {
        let name = &self.definition.name;
        for outage in self.operator.read(|state| Ok(state.outages(name)))? {
            match (outage.status, &outage.firing.restarts) {
                (FiringStatus::Acting, Some(target)) => {
                    self.settle(&outage, self.await_restart(target)?)?
                }
                (FiringStatus::Acting, None) => {
                    self.settle(
                        &outage,
                        Err("its server stopped, so it may or may not have been done".into()),
                    )?;
                }
                _ => {}
            }
        }
        for dead in
            self.rosters()?.iter().flat_map(|it| &it.instances).filter(|it| it.exit.is_some())
        {
            self.restart(&dead.name)?;
        }
        let reflexes = self.operator.read(|state| Ok(state.reflexes()))?;
        let outcomes = reflexes
            .iter()
            .filter(|it| it.1.environment == *name)
            .map(|(entry, it)| self.ask(*entry, it));
        Vec::from_iter(outcomes).into_iter().collect()
    }

    /// The built-in reflex. Absent if it has fired for that start of the instance.
    pub(crate) fn restart(&self, instance: &Label) -> Result<Option<Outage>, Error> {
        let found =
            self.rosters()?.iter().find_map(|it| it.instance(instance).cloned()).ok_or_else(
                || {
                    let message = format!("no node is known to have instance `{instance}`");
                    Error::new(Code::UnknownId, message, "`tenet fleet` shows them.")
                },
            )?;
        let why = found.exit.map(|it| record::text(self.operator.context, it)).transpose()?;
        let target = (found.name, found.start);
        self.fire((None, Some(target.clone())), &why.unwrap_or_default(), || {
            self.await_restart(&target)
        })
    }

    fn ask(&self, entry: EntryId, reflex: &Reflex) -> Result<(), Error> {
        let query = self.text(reflex.query)?;
        let series = prometheus::series(self.operator.context, self.definition, &query)
            .map_err(|it| Error { message: format!("reflex `{}`: {it}", reflex.name), ..it })?;
        let Some((labels, value)) = series.first() else { return self.clear(entry) };
        let why = format!("`{query}` gave {value} for {labels}");
        let fired = match &reflex.action {
            Action::Run { command, timeout_seconds } => {
                let command = self.text(*command)?;
                self.fire((Some(entry), None), &why, || self.run(&command, *timeout_seconds))
            }
            Action::Restart { instance } => {
                let rosters = self.rosters()?;
                let target = rosters
                    .iter()
                    .find_map(|it| Some((instance.clone(), it.instance(instance)?.start)));
                self.fire((Some(entry), target.clone()), &why, || match &target {
                    Some(target) => self.await_restart(target),
                    None => Ok(Err(format!("no node is known to have instance `{instance}`"))),
                })
            }
        };
        fired.map(drop)
    }

    fn firing(&self, (entry, restarts): (Option<EntryId>, Option<(Label, Digest)>)) -> Firing {
        Firing {
            environment: self.definition.name.clone(),
            entry,
            restarts,
            token: self.operator.token,
        }
    }

    fn outage(&self, firing: &Firing) -> Result<Option<Outage>, Error> {
        self.operator.read(|state| Ok(state.outage(&firing.environment, firing.id())))
    }

    fn fire(
        &self,
        about: (Option<EntryId>, Option<(Label, Digest)>),
        why: &str,
        act: impl FnOnce() -> Result<Result<String, String>, Error>,
    ) -> Result<Option<Outage>, Error> {
        let (operator, firing) = (self.operator, self.firing(about));
        if operator.read(|state| Ok(firing.is_repeat(state)))? {
            return Ok(None);
        }
        let (name, source) = self.subject(&firing)?;
        operator.write(|transaction| {
            transaction.act(firing.id(), &Act::Firing(firing.clone()))?;
            let outage = transaction.state()?.outage(&firing.environment, firing.id());
            if outage.is_some_and(|it| it.status == FiringStatus::Withheld) {
                let evidence = operator.file(transaction, why)?;
                transaction.act(evidence, &Act::Filing(tenet_state::Filing {}))?;
                let said =
                    format!("{name} was needed twice within its window in {}", firing.environment);
                operator.raise(transaction, (&source, 4), &said, (why, evidence));
            }
            Ok(())
        })?;
        let outage =
            self.outage(&firing)?.ok_or_else(|| Error::internal("a firing left no outage"))?;
        if outage.status == FiringStatus::Withheld {
            metrics::note_firing(&firing.environment, outage.status);
            operator.context.host.warn(&format!(
                "{}: {name} is withheld: it was needed twice within its window",
                firing.environment
            ));
            return Ok(Some(outage));
        }
        operator.context.host.tell(&format!("{}: {name} has fired", firing.environment));
        self.settle(&outage, act()?)?;
        self.outage(&firing)
    }

    fn settle(&self, outage: &Outage, outcome: Result<String, String>) -> Result<(), Error> {
        let (operator, firing, failed) = (self.operator, &outage.firing, outcome.is_err());
        let (Ok(said) | Err(said), (name, source)) = (outcome, self.subject(firing)?);
        operator.write(|transaction| {
            // A person and a leader may both have waited for one restart.
            if transaction.state()?.outage(&firing.environment, firing.id()).as_ref()
                != Some(outage)
            {
                return Ok(());
            }
            let (environment, output) =
                (firing.environment.clone(), operator.file(transaction, &said)?);
            let reaction = Reaction {
                environment,
                firing: outage.event,
                failed,
                output,
                token: operator.token,
            };
            transaction.act(firing.id(), &Act::Reaction(reaction))?;
            let failure = format!("{name} failed in {}", firing.environment);
            failed.then(|| operator.raise(transaction, (&source, 4), &failure, (&said, output)));
            Ok(())
        })?;
        metrics::note_firing(
            &firing.environment,
            if failed { FiringStatus::Failed } else { FiringStatus::Done },
        );
        Ok(())
    }

    fn clear(&self, entry: EntryId) -> Result<(), Error> {
        let firing = self.firing((Some(entry), None));
        let Some(outage) = self.outage(&firing)?.filter(|it| !it.is_cleared) else { return Ok(()) };
        let clearing = Clearing {
            environment: firing.environment.clone(),
            firing: outage.event,
            token: firing.token,
        };
        self.operator
            .write(|it| Ok(it.act(firing.id(), &Act::Clearing(clearing.clone())).map(drop)?))
    }

    /// The node does it, once it has seen the firing.
    fn await_restart(
        &self,
        (name, start): &(Label, Digest),
    ) -> Result<Result<String, String>, Error> {
        let (began, patience) = (Instant::now(), PATIENCE.min(self.definition.timeout()));
        while began.elapsed() < patience {
            match self
                .rosters()?
                .iter()
                .find_map(|it| it.instance(name))
                .filter(|it| it.start != *start)
                .map(|it| it.exit)
            {
                Some(Some(exit)) => return Ok(Err(record::text(self.operator.context, exit)?)),
                Some(None) => return Ok(Ok(format!("Instance {name} is up."))),
                None => self.operator.pause(POLL)?,
            }
        }
        Ok(Err(format!(
            "the node of instance {name} did not restart it in {} s",
            patience.as_secs()
        )))
    }

    fn run(&self, command: &str, timeout_seconds: u32) -> Result<Result<String, String>, Error> {
        let files = self.seat.lay_out(self.operator.context, self.last.aim())?;
        let limit = Some(Duration::from_secs(timeout_seconds.into()));
        let job = Job { limit, ..Job::shell(command, files.root()) };
        let (ending, said) = self.operator.run(self.last, command, job)?;
        Ok(if ending.is_success() { Ok(said) } else { Err(said) })
    }

    /// What to call a firing, and where a concern about it comes from.
    fn subject(&self, firing: &Firing) -> Result<(String, Scope), Error> {
        let reflexes = self.operator.read(|state| Ok(state.reflexes()))?;
        let instance = firing.restarts.as_ref().map(|it| &it.0);
        let name = match (reflexes.iter().find(|it| Some(it.0) == firing.entry), instance) {
            (Some((_, reflex)), _) => format!("Reflex `{}`", reflex.name),
            (None, Some(instance)) => format!("A restart of instance {instance}"),
            (None, None) => "A retired reflex".to_owned(),
        };
        let (checkout, aim) = (self.operator.context.checkout(), self.last.aim());
        let wanted = self
            .last
            .plan()
            .into_iter()
            .flat_map(|path| Plan::wanted(checkout, aim, path))
            .flatten();
        let folder = wanted
            .filter(|it| Some(&it.name) == instance)
            .find_map(|it| it.service.at.first().cloned());
        let file = folder.and_then(|at| {
            let args = [
                "--literal-pathspecs",
                "ls-tree",
                "-r",
                "-z",
                "--name-only",
                aim.as_str(),
                "--",
                &at,
            ];
            let files = crate::changing::git(checkout, &args).ok()?;
            Some(concern::source_among(&Vec::from_iter(
                files.split_terminator('\0').map(str::to_owned),
            )))
        });
        Ok((name, file.unwrap_or_else(concern::of_settings)))
    }

    /// Those that still say what runs.
    fn rosters(&self) -> Result<Vec<Roster>, Error> {
        self.operator.read(|state| Ok(state.live_rosters(&self.definition.name, now())))
    }

    /// A notice of a redaction must not be taken for a query or a command.
    fn text(&self, receipt: Digest) -> Result<String, Error> {
        let text = record::read(self.operator.context, |view| {
            Ok(Texts::read(view, [receipt])?.get(receipt))
        })?;
        let message = format!("receipt {} of a reflex is redacted or missing", receipt.short());
        text.ok_or_else(|| {
            Error::new(Code::MissingReceipt, message, "Retire that reflex, or sync.")
        })
    }
}
