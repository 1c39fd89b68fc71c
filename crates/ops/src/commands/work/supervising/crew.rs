//! The performers that one loop has, and which of them takes which task.

use std::path::Path;
use std::time::Duration;

use tenet_model::Tape;
use tenet_replica::View;
use tenet_state::{AllowanceId, Asks, CommitId, DataClass, Effect, Position, Task};

use super::Loop;
use crate::commands::work::run::{Outcome, TRIES, TTL_SECONDS};
use crate::commands::work::{Claimed, Held, Next, Terms};
use crate::performing::backend::{Backends, Kind, Via};
use crate::performing::command::{self, Program};
use crate::performing::lead::{self, Case, Decided};
use crate::performing::meter::{self, Meter, Source};
use crate::performing::{Sitting, conversation, harness};
use crate::{Code, Confining, Context, Error, Writing, record};

/// A lease holds until someone ends it, and nobody can while the remote is out of reach.
const PATIENCE: Duration = Duration::from_secs(15 * 60);

pub(super) struct Crew {
    pub(super) next: Next,
    pub(super) has_lead: bool,
    program: Option<Program>,
    effect: Effect,
    backends: Backends,
    tape: Option<Tape>,
    tries: usize,
    for_commands: Confining,
    for_models: Confining,
}

impl Crew {
    /// All that is wrong with this machine is found here, before it costs an attempt.
    pub(super) fn muster(context: &Context, asked: &Loop) -> Result<Self, Error> {
        let program = (!asked.command.is_empty())
            .then(|| Program::find(context, &asked.command, asked.timeout));
        let (program, mut backends) = (program.transpose()?, Backends::read(context)?);
        let tape = match (&asked.record, &asked.replay) {
            (Some(folder), _) => Some(Tape::recording(&context.typed_path(folder))?),
            (_, Some(folder)) => Some(Tape::replaying(&context.typed_path(folder))?),
            _ => None,
        };
        if asked.replay.is_some() || (program.is_some() && !asked.lead) {
            backends.all.clear();
        }
        for backend in backends.all.values() {
            backend.key()?;
            if let Via::Harness(harness) = backend.via {
                command::check_exists(Path::new(harness.program()))?;
                tape.iter().for_each(|_| {
                    context.host.warn(&format!("a tape does not hold what {harness} does"))
                });
            }
        }
        asked.confining.sandbox(context)?;
        let has_models = !backends.all.is_empty() || asked.replay.is_some();
        if !backends.all.is_empty()
            && record::read(context, |view| Ok(view.state().org().chart().budget.is_none()))?
        {
            context
                .host
                .warn("no budget limits what models cost. `tenet budget set` asks for one.");
        }
        let (mut taking, effect) = (asked.taking.clone(), asked.taking.effect()?);
        taking.ttl = taking.ttl.or(Some(TTL_SECONDS));
        Ok(Self {
            next: Next { taking, writing: Writing::default() },
            has_lead: asked.lead,
            program,
            effect,
            backends,
            tape,
            tries: TRIES.check(asked.tries.or((effect == Effect::Uncertain).then_some(1)))?,
            for_commands: asked.confining.clone(),
            for_models: if has_models {
                asked.confining.required(context)?
            } else {
                Confining::default()
            },
        })
    }

    pub(super) fn name(&self) -> String {
        self.program.as_ref().map_or_else(|| "worker".to_owned(), Program::name)
    }

    fn source(
        &self,
        position: Option<&Position>,
        work: Kind,
        data: DataClass,
    ) -> Option<Source<'_>> {
        match self.tape.as_ref().filter(|tape| tape.is_replaying()) {
            Some(tape) => (!data.is_protected()).then_some(Source::Replay(tape)),
            None => self
                .backends
                .choose(position, work, data)
                .map(|it| Source::Backend(it, self.tape.as_ref())),
        }
    }

    fn source_for(&self, view: &View, task: &Task) -> Result<Source<'_>, Error> {
        let work = match task.work().asks {
            Asks::Change => Kind::Edit,
            Asks::Plan => Kind::Plan,
            Asks::Survey => Kind::Survey,
            _ => Kind::Judge,
        };
        let (data, position) = (task.admission.data, view.state().spender(task));
        let local = if data.is_protected() { " local" } else { "" };
        let none = || {
            Error::new(
                Code::Refused,
                format!(
                    "no{local} model is set for its size, so it waits for people, another worker, or `tenet models set`"
                ),
                "",
            )
        };
        self.source(position.as_ref(), work, data).ok_or_else(none)
    }

    /// Whether one of them takes a task, as the lead or else as a worker.
    pub(super) fn terms(
        &self,
        context: &Context,
        view: &View,
        (task, base): (&Task, &CommitId),
        is_resting: bool,
    ) -> Result<Terms, Error> {
        let plain = |effect| Terms { effect, metered: false };
        match task.work().asks {
            Asks::Command => {
                let origin = view
                    .state()
                    .origin_of(task)
                    .ok_or_else(|| Error::internal("a command has no workflow"))?;
                let script =
                    record::Texts::read(view, [task.work().text])?.get_or_say_so(task.work().text);
                command::inputs(context, view, &origin)?;
                command::vouched(context, &origin, base, (&script, task.work()))
                    .map(|()| plain(Effect::Free))
            }
            _ if is_resting => {
                Err(Error::new(Code::Refused, "its performer has just failed, and gets a rest", ""))
            }
            Asks::Change | Asks::Judgment if self.program.is_some() => Ok(plain(self.effect)),
            _ => self.source_for(view, task).map(|_| Terms { effect: Effect::Free, metered: true }),
        }
    }

    pub(super) fn attempt(&self, context: &Context, claimed: &Claimed) -> Outcome {
        let is_a_models = match claimed.asks {
            Asks::Command => false,
            Asks::Change | Asks::Judgment => self.program.is_none(),
            _ => true,
        };
        let (held, confining) =
            (Held::of(claimed.attempt, claimed.lease, Writing::default()), &self.for_commands);
        let confining = if is_a_models { &self.for_models } else { confining };
        let sitting =
            Sitting { context, claimed, held, tries: self.tries, confining, patience: PATIENCE };
        let submitted = record::read(context, |view| Ok(view.state().task(claimed.task)?))
            .and_then(|task| {
                if !is_a_models {
                    let program = self.program.as_ref().filter(|_| claimed.asks != Asks::Command);
                    return program.map_or_else(
                        || command::work(&sitting, &task),
                        |it| it.work(&sitting, self.effect),
                    );
                }
                let meter = Meter::of(
                    &sitting,
                    record::read(context, |view| self.source_for(view, &task))?,
                )?;
                match (claimed.asks, meter.source.harness()) {
                    (Asks::Plan | Asks::Survey, _) => lead::work(&sitting, &meter, &task),
                    (_, Some(_)) => harness::work(&sitting, &meter),
                    (_, None) => conversation::work(&sitting, &meter),
                }
            });
        let outcome = Outcome::of(&sitting, submitted);
        if is_a_models {
            meter::close(context, AllowanceId(claimed.attempt.0));
        }
        outcome
    }

    pub(super) fn can_decide(&self, case: &Case) -> bool {
        self.source(Some(&case.lead), Kind::Review, DataClass::Internal).is_some()
    }

    pub(super) fn decide(&self, context: &Context, case: &Case) -> Option<Decided> {
        case.decide(
            context,
            self.source(Some(&case.lead), Kind::Review, DataClass::Internal)?,
            &self.for_models,
        )
    }
}
