//! What an accepted event did, in a few words.

use tenet_record::Digest;
use tenet_state::{About, Act, Decision, Fate, State, TaskId};

use super::MotionView;
use crate::output::{counted, minute};

pub(super) fn of(state: &State, act: &Act, id: Option<Digest>) -> String {
    let entity = &id.map(|id| id.short()).unwrap_or_default();
    let schedule = || {
        id.and_then(|id| state.schedule_of(id))
            .map_or_else(|| entity.clone(), |it| format!("`{}`", it.timetable.name))
    };
    match act {
        Act::Created(_) => "started the record, and took the board".to_owned(),
        Act::Joined(_) => format!("joined as person {entity}"),
        Act::Proposal(it) => format!("proposed entry {entity}, a {} at {}", it.kind, it.scope),
        Act::Retirement(_) => format!("proposed to retire entry {entity}"),
        Act::Revision(it) => {
            format!("proposed to {}", super::alteration::in_words(&it.change, entity))
        }
        Act::Members(it) => format!("listed {} for a family", counted(it.members.len(), "entry")),
        Act::Family(it) => match &it.version {
            Some(version) => format!("proposed version {version} of library {}", it.name),
            None => format!("proposed family {}", it.name),
        },
        Act::Raising(it) => format!("raised a {} from {}", it.kind, it.source),
        Act::Posting(it) => format!("left letter {entity} for {}", it.to),
        Act::Response(it) => match it.stance {
            tenet_state::Stance::PicksUp => format!("replied to letter {entity}"),
            tenet_state::Stance::Closes => format!("closed letter {entity}"),
            tenet_state::Stance::Reopens => format!("opened letter {entity} again"),
        },
        Act::Motions(it) => {
            format!(
                "proposed to {}",
                MotionView::in_brief(&MotionView::summaries(state, &it.motions))
            )
        }
        Act::Verdict(it) => match it.decision {
            Decision::Approve => format!("approved review {entity} ({})", it.known),
            Decision::Revise => format!("sent back the change of review {entity} ({})", it.known),
            Decision::Reject => format!("rejected review {entity} ({})", it.known),
        },
        Act::Recovery(it) => format!("replaced their keys by {}, with a recovery key", it.key),
        Act::Filing(_) => format!("filed receipt {entity}"),
        Act::Hold(_) => format!("put receipt {entity} under a hold"),
        Act::Release(_) => format!("released receipt {entity} from its hold"),
        Act::Redaction(_) => format!("redacted receipt {entity}"),
        Act::Dismissal(_) => format!("dismissed event {entity}"),
        Act::Admission(it) => format!("created task {entity}, which asks for a {}", it.work.asks),
        Act::Cancellation(_) => format!(
            "cancelled {} {entity}",
            if id.and_then(|id| state.execution(TaskId(id))).is_some() {
                "execution"
            } else {
                "task"
            }
        ),
        Act::Claim(it) => format!("claimed task {entity} until {}", minute(it.until)),
        Act::Briefed(it) => {
            format!("was briefed for task {entity}, with receipt {}", it.text.short())
        }
        Act::Renewal(it) => format!("renewed lease {} until {}", it.lease, minute(it.until)),
        Act::Remark(it) => match &it.about {
            About::Gate { name } => format!("failed gate `{name}` of task {entity}"),
            About::Friction {} => format!("said what got in the way of task {entity}"),
            About::Output {} => format!("filed what the command of task {entity} printed"),
            About::Stop {} => format!("said why work on task {entity} stopped"),
        },
        Act::Surrender(_) => format!("gave back task {entity}"),
        Act::Expiry(it) => format!("ended lease {} on task {entity}, which had run out", it.lease),
        Act::Answer(_) => format!("answered task {entity}"),
        Act::Submission(it) => {
            format!("submitted {} for task {entity}", it.candidate.commit.short())
        }
        Act::Refresh(it) => {
            format!("refreshed the change of task {entity} as {}", it.candidate.commit.short())
        }
        Act::Reservation(it) if it.clone.is_some() => format!("began to land task {entity}"),
        Act::Reservation(_) => format!("left off landing task {entity}"),
        Act::Landing(it) => format!("landed {} for task {entity}", it.commit.short()),
        Act::Publication(it) => format!("showed review {} as {}", it.review.short(), it.url),
        Act::Merge(it) => {
            let rest =
                if it.departure.is_some() { ", which needs a review of its own" } else { "" };
            format!("found task {entity} merged as {}{rest}", it.commit.short())
        }
        Act::Conclusion(_) => format!("closed the pull request of task {entity}"),
        Act::Passing(it) => format!(
            "found that {} passed gate `{}` on the forge",
            it.commit.short(),
            it.evidence.gate
        ),
        Act::Fault(_) => format!("found fault with the change of task {entity}"),
        Act::Noting(_) => format!("noted how far task {entity} has come"),
        Act::Resolution(it) => format!(
            "found that the effect of task {entity} {}",
            if it.failed { "failed" } else { "took place" }
        ),
        Act::Start(it) => {
            format!("started {}@{} as execution {entity}", it.workflow.name, it.workflow.version)
        }
        Act::Closing(it) if it.failed => format!("gave up job {entity}"),
        Act::Closing(it) => {
            format!("closed job {entity}{}", if it.excepted { ", under an exception" } else { "" })
        }
        Act::Reassignment(it) => format!("gave job {entity} to {}", it.to),
        Act::Exception(_) => format!("authorized an exception for job {entity}"),
        Act::Reporting(_) => format!("reported an outside party's decision for job {entity}"),
        Act::Declaration(it) => format!("declared schedule `{}`", it.timetable.name),
        Act::Switching(it) => format!("made schedule {} {}", schedule(), it.to),
        Act::Occurrence(it) => {
            let missed = it
                .missed
                .map(|it| format!(", after {} missed from {} to {}", it.count, it.first, it.last));
            let fate = match &it.fate {
                Fate::Started(_) => "started",
                Fate::Skipped {} => "skipped",
                Fate::Refused { .. } => "could not start",
            };
            format!("{fate} schedule {} for {}{}", schedule(), it.at, missed.unwrap_or_default())
        }
        Act::Allotment(_) => format!("took allowance {entity}"),
        Act::Closure(_) => format!("closed allowance {entity}"),
        Act::Call(it) => format!("called {} for ${}, from allowance {entity}", it.model, it.cost),
        Act::Exhaustion(_) => "told the board that the budget for models is spent".to_owned(),
        Act::Ruling(it) => format!("decided to {} review {entity}, as `{}`", it.decision, it.lead),
        Act::Earmark(it) => format!(
            "reserved {} {} of `{}` for {} as payment {entity}",
            it.amount, it.currency, it.position, it.counterparty
        ),
        Act::Settlement(it) => format!("settled payment {entity} at {}", it.amount),
        Act::Compensation(it) => format!("took {} back on payment {entity}", it.amount),
        Act::Cutover(it) => format!("adopted a ledger, with {}", counted(it.rows.count, "row")),
        Act::Abandonment(it) => {
            format!("abandoned the ledger at {}", counted(it.rows.count, "row"))
        }
        Act::Reading(it) => {
            format!("recorded reading `{}` of `{}`", it.reading.id, it.reading.application)
        }
        Act::Disclosure(it) => match it.receipt {
            Some(receipt) => format!("disclosed receipt {} to {}", receipt.short(), it.reader),
            None => format!("disclosed all {} data to {}", it.data, it.reader),
        },
        Act::Withdrawal(_) => format!("ended disclosure {entity}"),
        Act::Opening(it) => {
            format!("opened receipt {entity}, under disclosure {}", it.disclosure.short())
        }
        Act::Election(it) => format!("began to lead {}, with token {}", it.owner, it.token),
        Act::Deposal(it) => format!("took the lease from the leader of {}", it.owner),
        Act::Beginning(it) => {
            let verb = if it.recalled.is_some() { "roll back" } else { "deploy" };
            format!(
                "began to {verb} {} in {}, as {entity}",
                it.launch.revision.short(),
                it.launch.environment
            )
        }
        Act::Advance(it) => format!("took deploy {entity} to `{}`", it.to),
        Act::Takeover(_) => format!("took over deploy {entity}"),
        Act::Recalling(_) => format!("rolled back the change of task {entity}"),
        Act::Reversal(it) => {
            format!("found the change of task {entity} undone by {}", it.commit.short())
        }
        Act::Roster(it) if it.stopped => format!("stopped node {} in {}", it.node, it.environment),
        Act::Roster(it) => {
            let (up, all) =
                (it.instances.iter().filter(|it| it.exit.is_none()).count(), it.instances.len());
            format!(
                "has {up} of {} up on node {} in {}",
                counted(all, "instance"),
                it.node,
                it.environment
            )
        }
        Act::Firing(it) => match (it.entry, &it.restarts) {
            (None, Some((instance, _))) => {
                format!("called for a restart of {instance} in {}", it.environment)
            }
            (entry, _) => format!(
                "fired reflex {} in {}",
                entry.map(|it| it.short()).unwrap_or_default(),
                it.environment
            ),
        },
        Act::Reaction(it) => format!(
            "found that firing {} {}",
            it.firing.short(),
            if it.failed { "failed" } else { "was carried out" }
        ),
        Act::Clearing(it) => format!("found the outage of firing {} over", it.firing.short()),
        Act::Consent(it) => format!("{} task {entity} for their owner", verdict(it.accepted)),
        Act::Disconnection(it) => format!("closed connection `{}`", it.connection),
        Act::Dispatch(it) => format!("sent hand-off {entity} to `{}`", it.connection),
        Act::Arrival(it) => format!("admitted hand-off {entity} from `{}`", it.connection),
        Act::Reply(it) => format!("{} hand-off {entity}", verdict(it.accepted)),
        Act::Delivery(it) => format!("heard that hand-off {entity} is {}", verdict(it.accepted)),
    }
}

fn verdict(is_accepted: bool) -> &'static str {
    if is_accepted { "accepted" } else { "declined" }
}
