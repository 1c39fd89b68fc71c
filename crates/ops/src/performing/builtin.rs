//! Work that only writes to the record. Its claim, its acts and its answer are one write, so it
//! happens once or not at all.

use tenet_replica::Transaction;
use tenet_state::{
    About, Act, Answer, Asks, Claim, Class, CommitId, Effect, Offer, Proposal, Remark, Scope,
    Sequel, SignalKind, Surrender, Task, TaskId,
};

use crate::commands::remember::propose;
use crate::commands::signal::Raiser;
use crate::commands::work::until;
use crate::freshness::Tree;
use crate::pins::Pins;
use crate::{Code, Context, Error, Fault, Writing, changing, policy, record};

const SEVERITY: u8 = 3;

/// Claims a task for the length of one write, and gives the lease.
pub(crate) fn seize(
    transaction: &mut Transaction,
    task: &Task,
    base: &CommitId,
) -> Result<u64, Error> {
    let offer = Offer { can: task.work().needs.clone(), data: [task.admission.data].into() };
    let claim = Claim {
        base: base.clone(),
        until: until(transaction, 60),
        offer,
        effect: Effect::Free,
        metered: false,
        lease: Some(task.next_lease()),
    };
    transaction.act(task.id.0, &Act::Claim(claim))?;
    Ok(transaction.state()?.task(task.id)?.attempts.len() as u64)
}

/// Does every proposal and concern that is ready, and those that are ready after them.
pub(crate) fn advance(context: &Context) -> Result<Vec<TaskId>, Error> {
    let (mut tried, mut done) = (Vec::new(), Vec::new());
    let next = |tried: &[TaskId]| {
        record::read(context, |view| {
            let is_own = |asks| matches!(asks, Asks::Ratification | Asks::Concern);
            Ok(view.state().ready_tasks(is_own).find(|it| !tried.contains(&it.id)))
        })
    };
    while let Some(task) = next(&tried)? {
        tried.push(task.id);
        match perform(context, &task) {
            Ok(()) => done.push(task.id),
            Err(error) if error.fault() == Fault::Environment => return Err(error),
            // Another process was quicker, or it is another's to do.
            Err(error) if error.code == Code::Refused => {}
            Err(error) => context.host.warn(&format!("task {} waits: {error}", task.id.short())),
        }
    }
    Ok(done)
}

fn perform(context: &Context, task: &Task) -> Result<(), Error> {
    let (work, writing) = (task.work(), Writing::default());
    let text =
        record::read(context, |view| Ok(record::Texts::read(view, [work.text])?.get(work.text)))?;
    let text = text.ok_or_else(|| Error::new(Code::Redacted, "this clone lacks its text", ""))?;
    let (base, scope) =
        (changing::base(context, &work.branch)?, work.scopes.first().unwrap_or(&Scope::Root));
    let is_concern = work.asks == Asks::Concern;
    let pinned = if is_concern { Vec::from_iter(scope.parent()) } else { work.scopes.clone() };
    let pins = Tree::read(context, |tree| {
        Ok(Pins::take(context, tree, pinned.iter().filter_map(|it| tree.symbol(it))))
    })?;
    writing.contest(context, |transaction| {
        if !transaction.resume_all().is_empty() {
            return Ok(());
        }
        let lease = seize(transaction, task, &base)?;
        let outcome = if is_concern {
            let raiser = Raiser {
                writing: &writing,
                kind: SignalKind::Concern,
                source: scope,
                said: &text,
                severity: SEVERITY,
                pins: &pins,
                reading: None,
            };
            raiser.raise(context, transaction).map(|raised| raised.proposal.map(|it| it.review))
        } else {
            policy::check_queue(context, transaction, 1)?;
            pins.file(&writing, transaction)?;
            let plain = Proposal::new(
                work.text,
                scope.clone(),
                transaction.state()?.terms(Class::Knowledge),
            );
            let proposal =
                Proposal { also: work.scopes[1..].to_vec(), pins: pins.pins.clone(), ..plain };
            propose(context, transaction, &proposal, &text)
                .map(|(proposed, _)| Some(proposed.review))
        };
        let acts = match outcome {
            Err(error) if error.fault() == Fault::Environment => return Err(error),
            Err(error) => {
                let text = transaction.file(error.message.as_bytes())?;
                vec![
                    Act::Remark(Remark { lease, about: About::Stop {}, text }),
                    Act::Surrender(Surrender { lease, failed: true, unstarted: false }),
                ]
            }
            Ok(review) => {
                let text = transaction.file(
                    if is_concern { "It is raised." } else { "It is ratified." }.as_bytes(),
                )?;
                vec![Act::Answer(Answer { lease, text, sequel: review.map(Sequel::Review) })]
            }
        };
        acts.iter().try_for_each(|act| Ok(transaction.act(task.id.0, act).map(drop)?))
    })
}
