use tenet_state::{Act, Deploy, Launch, Phase, Recall, Recalling};

use super::deploy::Deployed;
use crate::changing::landing::Lander;
use crate::deploying::{Course, Definition, Ground, Operator, Turn};
use crate::{Access, Context, Error, Operation, Writing, ids, text};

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
        let (operator, ground) = (Operator::person(context)?, Ground::read(context)?);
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

    /// Where nothing has been kept since the change, or with it.
    fn go_back(&self, definition: &Definition, deployed: &mut Deployed) -> Result<(), Error> {
        let (operator, context, task) = (self.operator, self.operator.context, self.recall.task);
        let Some(last) = self.last(definition)?.filter(|it| it.launch.changes.contains(&task))
        else {
            return Ok(());
        };
        let ended = if last.phase.is_open() {
            let turn = operator.cut_short(&last)?;
            operator.resume(&turn, Some(self.why))?
        } else if last.phase == Phase::Kept
            && last.launch.changes == [task]
            && let Some(previous) = &last.launch.previous
        {
            let (turn, ground) = (Turn::or_refuse(context, &definition.name)?, self.ground);
            let touches = operator.read(|state| {
                Course { checkout: context.checkout(), state, ground, definition }.touches(previous)
            })?;
            let (settings, plan) = (ground.settings.clone(), definition.plan.clone());
            let launch = Launch { settings, plan, touches, pins: false, ..last.launch };
            Some(operator.deploy(
                (&turn, ground),
                &launch,
                (&Writing::default(), Some(self.why)),
            )?)
        } else {
            None
        };
        ended.iter().try_for_each(|it| deployed.add(context, it))
    }

    /// Where it still runs, among later changes.
    fn go_on(&self, definition: &Definition, deployed: &mut Deployed) -> Result<(), Error> {
        let (operator, context, ground) = (self.operator, self.operator.context, self.ground);
        let Some(last) = self.last(definition)?.filter(|it| it.phase != Phase::Stuck) else {
            return Ok(());
        };
        let launch = operator.read(|state| {
            let course = Course { checkout: context.checkout(), state, ground, definition };
            let recall = Vec::from_iter(state.recall(self.recall.task));
            let revert = recall.first().and_then(|it| it.revert.as_ref());
            let has_it = !course.unreverted(last.aim(), &recall)?.is_empty();
            let revert = revert.filter(|_| has_it).map(|it| course.launch(it)).transpose()?;
            // A revert also ships all that landed before it, which this one may not be ready for.
            if let Some(launch) = revert.as_ref().filter(|it| {
                !it.changes.is_empty() && (definition.manual || definition.after.is_some())
            }) {
                let (name, revert) = (&definition.name, launch.revision.short());
                let message =
                    format!("`{name}` still runs the change, and its revert would ship others too");
                return Err(Error::new(
                    crate::Code::Refused,
                    message,
                    format!(
                        "Choose a revision: `tenet deploy {revert} --to {name}`, or an older one."
                    ),
                ));
            }
            Ok(revert)
        })?;
        let Some(launch) = launch else { return Ok(()) };
        let turn = Turn::or_refuse(context, &definition.name)?;
        deployed
            .add(context, &operator.deploy((&turn, ground), &launch, (&Writing::default(), None))?)
    }
}
