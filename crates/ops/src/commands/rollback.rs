use tenet_state::{Act, Deploy, Launch, Phase, Recall, Recalling, State};

use super::deploy::Deployed;
use crate::changing::landing::Lander;
use crate::deploying::{Course, Definition, Ground, Operator, Order, Seat, have};
use crate::{Access, Code, Context, Error, Operation, Writing, ids, text};

/// Take a landed change out of every environment, and revert it. Only a person on the board can
///
/// Its task has then failed, it counts against the grant that approved it, and a concern is raised.
/// An environment that got it last goes back to the revision before. One that has kept later changes
/// gets the revert deployed. Run it again to finish one that was cut off.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet rollback 3f9a --why \"It doubled the alerts\"")]
pub struct Rollback {
    /// The id of its review or its task
    pub change: String,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub why: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

impl Operation for Rollback {
    type Answer = Deployed;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Deployed, Error> {
        let why = text::REASON.read_optional(context, self.why.as_deref())?;
        let why = why.unwrap_or_else(|| "no reason was given".to_owned());
        let (operator, ground) = (Operator::person(context)?, Ground::in_haste(context)?);
        let (recall, mut deployed) = (self.record(&operator, &why)?, Deployed::default());
        deployed.recall(&operator, recall.task)?;
        // What is quick comes first, and one environment's trouble does not keep the change in the rest.
        let each =
            |deployed: &mut Deployed,
             take: &dyn Fn(&Definition, &mut Deployed) -> Result<(), Error>| {
                let outcomes =
                    Vec::from_iter(ground.environments.iter().map(|it| take(it, deployed)));
                outcomes.into_iter().collect::<Result<(), Error>>()
            };
        let taking = Taking { operator: &operator, ground: &ground, recall: &recall, why: &why };
        let back = each(&mut deployed, &|it, deployed| taking.go_back(it, deployed));
        let on = deployed
            .revert(&operator)
            .and_then(|()| each(&mut deployed, &|it, deployed| taking.go_on(it, deployed)));
        deployed.end(&operator, back.and(on))
    }

    fn finding(answer: &Deployed) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Rollback {
    fn record(&self, operator: &Operator, why: &str) -> Result<Recall, Error> {
        let write = || {
            self.writing.contest(operator.context, |transaction| {
                transaction.resume_all();
                let change = ids::change(transaction.state()?, &self.change)?;
                if transaction.state()?.recall(change.task).is_none() {
                    let receipt = self.writing.file(transaction, "the reason", why)?;
                    transaction.act(change.task.0, &Act::Recalling(Recalling { why: receipt }))?;
                    let (name, source) =
                        operator.subject(transaction.state()?, Some(change.task), change.commit());
                    operator.raise(
                        transaction,
                        (&source, 4),
                        &format!("{name} was rolled back by hand"),
                        (why, receipt),
                    );
                }
                transaction
                    .state()?
                    .recall(change.task)
                    .ok_or_else(|| Error::internal("a recall left nothing"))
            })
        };
        Lander::before_a_fault(operator.context, write)
    }
}

struct Taking<'a> {
    operator: &'a Operator<'a>,
    ground: &'a Ground,
    recall: &'a Recall,
    why: &'a str,
}

impl Taking<'_> {
    fn last(&self, definition: &Definition) -> Result<Option<Deploy>, Error> {
        self.operator.read(|state| Ok(state.deploys(&definition.name).next()))
    }

    fn course<'s>(&'s self, state: &'s State, definition: &'s Definition) -> Course<'s> {
        Course {
            checkout: self.operator.context.checkout(),
            state,
            ground: self.ground,
            definition,
        }
    }

    /// Where nothing has been kept since the change, or with it.
    fn go_back(&self, definition: &Definition, deployed: &mut Deployed) -> Result<(), Error> {
        let (operator, task) = (self.operator, self.recall.task);
        let Some(last) = self.last(definition)?.filter(|it| it.launch.changes.contains(&task))
        else {
            return Ok(());
        };
        let ended = if last.phase.is_open() {
            let ended =
                operator.cut_short(&last).and_then(|it| operator.resume(&it, Some(self.why)));
            ended.map_err(|error| match error.code {
                Code::Deploying => Error {
                    hint: "Whoever drives that rolls it back once its command has ended."
                        .to_owned(),
                    ..error
                },
                _ => error,
            })?
        } else if let Some(launch) =
            operator.read(|state| self.way_back(&self.course(state, definition), &last))?
        {
            let seat = Seat::or_refuse(operator.context, &definition.name)?;
            Some(operator.deploy(&seat, self.ground, &launch, Order::Back(self.why))?)
        } else {
            None
        };
        ended.iter().try_for_each(|it| deployed.add(operator.context, it))
    }

    /// Absent if going back would lose another change, or bring back one that was rolled back.
    fn way_back(&self, course: &Course, last: &Deploy) -> Result<Option<Launch>, Error> {
        let is_alone = last.phase == Phase::Kept && last.launch.suspect == Some(self.recall.task);
        let Some(previous) = last.launch.previous.as_ref().filter(|_| is_alone) else {
            return Ok(None);
        };
        have(course.checkout, previous)?;
        let touches = course.touches(previous, last.launch.previous_plan.as_deref())?;
        let launch = Launch {
            settings: self.ground.settings.clone(),
            touches,
            pins: false,
            ..last.launch.clone()
        };
        Ok(course.unreverted(previous)?.is_empty().then_some(launch))
    }

    /// Where it still runs, among later commits.
    fn go_on(&self, definition: &Definition, deployed: &mut Deployed) -> Result<(), Error> {
        let operator = self.operator;
        let Some(last) = self.last(definition)?.filter(|it| it.phase != Phase::Stuck) else {
            return Ok(());
        };
        let Some(launch) =
            operator.read(|state| self.way_on(&self.course(state, definition), &last))?
        else {
            return Ok(());
        };
        let seat = Seat::or_refuse(operator.context, &definition.name)?;
        if let Some(cut_off) = operator.resume(&seat, None)? {
            drop(seat);
            deployed.add(operator.context, &cut_off)?;
            return self.go_on(definition, deployed);
        }
        let deploy =
            operator.deploy(&seat, self.ground, &launch, Order::Named(&Writing::default()))?;
        deployed.add(operator.context, &deploy)
    }

    /// A revert also ships all that landed before it, which the environment may not be ready for.
    fn way_on(&self, course: &Course, last: &Deploy) -> Result<Option<Launch>, Error> {
        have(course.checkout, last.aim())?;
        let running = course.unreverted(last.aim())?;
        let own = running.iter().find(|it| it.task == self.recall.task);
        let Some(revert) = own.and_then(|it| it.revert.as_ref()) else { return Ok(None) };
        let (launch, Definition { name, manual, after, .. }) =
            (course.launch(revert)?, course.definition);
        let why = if course.unreverted(revert)?.iter().any(|it| !running.contains(it)) {
            "another that was rolled back"
        } else if !launch.changes.is_empty() && (*manual || after.is_some()) {
            "other changes too"
        } else {
            return Ok(Some(launch));
        };
        let message = format!("`{name}` still runs the change, and its revert would ship {why}");
        Err(Error::new(
            Code::Refused,
            message,
            format!("Choose a revision for `tenet deploy REVISION --to {name}`."),
        ))
    }
}
