//! A second, much smaller account of who may decide. It takes the events that the fold accepted,
//! and knows from the simulation, not from their signatures, which keys really signed each.

use std::collections::{BTreeMap, BTreeSet};

use tenet_record::{Digest, EventId, KeyId, PersonId};
use tenet_state::*;

use super::budget_model::BudgetModel;
use super::flow_model::FlowModel;
use super::work_model::WorkModel;

#[derive(Default)]
struct Model {
    work: WorkModel,
    flows: FlowModel,
    budget: BudgetModel,
    board: BTreeSet<PersonId>,
    keys: BTreeMap<KeyId, (PersonId, KeyUse)>,
    requires_signatures: bool,
    open: BTreeMap<Digest, Act>,
    ratified: BTreeSet<Digest>,
    held: BTreeSet<Digest>,
    redacted: BTreeSet<Digest>,
}

/// `signed` has the keys that signed under each request id. It gives the commits that landed.
pub(super) fn check(state: &State, signed: &BTreeMap<String, BTreeSet<KeyId>>) -> Vec<CommitId> {
    let (mut model, mut requests, mut seen) = (Model::default(), BTreeSet::new(), BTreeSet::new());
    for step in (0..state.events()).map(|place| state.step(place).unwrap()) {
        let is_first = seen.insert(step.id);
        let Outcome::Accepted(act) = &step.outcome else { continue };
        let Envelope { author, request, entity, time, .. } = step.envelope.unwrap();
        let Author { person, agent } = author.unwrap();
        assert!(requests.insert(request.clone()), "request {request} is two acts");
        let keys = signed.get(request.as_str().split('#').next().unwrap()).into_iter().flatten();
        let uses = keys.filter_map(|key| model.keys.get(key).filter(|it| it.0 == person));
        let uses: Vec<_> = uses.map(|(_, used_by)| *used_by).collect();
        let is_person =
            agent.is_none() && (!model.requires_signatures || uses.contains(&KeyUse::Person));
        let is_board = is_person && model.board.contains(&person);
        let entity = entity.unwrap_or(step.id.0);
        let is_right = match act {
            Act::Created(_) => model.board.insert(person),
            Act::Proposal(_)
            | Act::Retirement(_)
            | Act::Revision(_)
            | Act::Members(_)
            | Act::Family(_)
            | Act::Raising(_)
            | Act::Filing(_) => {
                model.open.insert(step.id.0, act.clone());
                let is_signed = uses.iter().any(|it| *it != KeyUse::Recovery);
                let is_free = act.receipts(entity).iter().all(|it| !model.redacted.contains(it));
                is_free && (is_signed || !model.requires_signatures)
            }
            Act::Motions(_) => model.open.insert(step.id.0, act.clone()).is_none(),
            Act::Verdict(verdict) if !model.work.is_review(entity) => {
                let asked = model.open.remove(&entity).expect("a review has one verdict");
                if verdict.decision == Decision::Approve {
                    model.approve(state, entity, asked);
                }
                is_board && (is_first || was_refused_for_signatures(state, step.id))
            }
            Act::Recovery(Recovery { key }) => {
                model.keys.retain(|_, it| it.0 != person || it.1 == KeyUse::Recovery);
                model.keys.insert(key.clone(), (person, KeyUse::Person));
                uses.contains(&KeyUse::Recovery)
            }
            Act::Hold(_) => is_board && model.held.insert(entity),
            Act::Release(_) => is_board && model.held.remove(&entity),
            Act::Redaction(_) => {
                model.ratified.remove(&entity);
                is_person && !model.held.contains(&entity) && model.redacted.insert(entity)
            }
            Act::Dismissal(_) | Act::Joined(_) => true,
            Act::Call(call) => {
                let overrun = model.budget.spend(entity, call.cost);
                if let Some((task, _)) =
                    overrun.filter(|(task, lease)| model.work.end(*task, *lease))
                {
                    model.flows.end_attempt(task);
                }
                true
            }
            Act::Closure(_) => model.budget.close(entity),
            Act::Exhaustion(_) => model.budget.tell(time),
            _ => {
                let task = model.work.task(entity);
                model.budget.allows(step.id, task, act, time)
                    && model.flows.allows(task, act)
                    && model.work.allows(step.id, entity, act, (Author { person, agent }, is_board))
            }
        };
        assert!(is_right, "event {} at {} must not count: {act:?}", step.id.short(), step.place);
        assert!(!model.board.is_empty(), "the board is empty");
    }
    let ratified = state.ratified().into_iter().map(|entry| entry.proposal.text);
    assert_eq!(ratified.collect::<BTreeSet<_>>(), model.ratified, "other entries are ratified");
    model.flows.check(state);
    model.budget.check(state);
    model.work.landed
}

/// Such an event may come again, and count once its key is in force.
fn was_refused_for_signatures(state: &State, event: EventId) -> bool {
    let first = state.steps_of(event).next().unwrap();
    matches!(first.outcome, Outcome::Refused(why) if why.contains("sign"))
}

impl Model {
    fn approve(&mut self, state: &State, review: Digest, asked: Act) {
        let text = state.review(ReviewId(review)).unwrap().digest;
        let mut motions = Vec::new();
        match asked {
            Act::Proposal(proposal) => {
                if let Some(old) = proposal.supersedes.and_then(|id| state.entry(id)) {
                    assert!(
                        self.ratified.remove(&old.proposal.text),
                        "a version has one successor"
                    );
                }
                self.ratified.insert(proposal.text);
            }
            Act::Revision(_) => {
                assert!(self.ratified.contains(&text), "it revises what is retired")
            }
            Act::Motions(asked) => motions = asked.motions,
            _ => _ = self.ratified.remove(&text),
        }
        for motion in motions {
            match motion {
                Motion::Seat { email, .. } => {
                    _ = self.board.insert(state.org().person_id(&email).unwrap())
                }
                Motion::Vacate { person, .. } => _ = self.board.remove(&person),
                Motion::Enrol { person, key, used_by } => {
                    _ = self.keys.insert(key, (person, used_by))
                }
                Motion::Revoke { key } => _ = self.keys.remove(&key),
                Motion::RequireSignatures { .. } => self.requires_signatures = true,
                Motion::Reform(Reform::Budget { budget }) => self.budget.budget = budget,
                other => panic!("nobody proposes {other:?}"),
            }
        }
    }
}
