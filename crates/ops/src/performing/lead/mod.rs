//! A model in the position of a lead. It plans asks, reads the signals, and decides changes inside
//! its grant. What it cannot do is left for people.

mod reviewing;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tenet_state::{Act, Answer, Asks, Class, Proposal, Scope, Sequel, Task};

pub(crate) use self::reviewing::{Case, Decided};
use super::Sitting;
use super::conversation::failed;
use super::meter::Meter;
use crate::commands::remember::propose;
use crate::commands::task::Planning;
use crate::commands::work::Submitted;
use crate::scopes::Resolver;
use crate::{Error, policy, record, text};

const FOR_A_PLAN: &str = r#"You lead a software team. Read its purpose, charter and ratified knowledge first. Then plan the ask: choose the workflow that fits it. `edit` makes one change to the code, `judge` answers in words, and `person` is for what only a person can do. Reply with one JSON object and nothing else:
{"workflow": "edit", "at": ["the folders or files that it may touch, tests included"], "to": "a position, or null", "assignee": "for `person`, an email, or null", "obligation": "for `person`, the name of an acceptance practice, or null", "reasons": "why, in a sentence or two"}"#;
const FOR_A_SURVEY: &str = r#"You lead a software team. Read its purpose, charter and ratified knowledge first, and then the signals. Propose the one practice that would help most, if the signals call for one that the team lacks. If all is well, propose none. Reply with one JSON object and nothing else:
{"proposal": {"text": "the practice, in a sentence or two", "at": "the folder or file that it is for, or ."} or null, "reasons": "why, in a sentence or two"}"#;
/// A model may not start one that runs commands.
const CHOICES: [&str; 3] = ["edit", "judge", "person"];

#[derive(Deserialize)]
struct Plan {
    workflow: String,
    at: Option<Vec<String>>,
    to: Option<String>,
    assignee: Option<String>,
    obligation: Option<String>,
    reasons: String,
}

#[derive(Deserialize)]
struct Survey {
    proposal: Option<Practice>,
    reasons: String,
}

#[derive(Deserialize)]
struct Practice {
    text: String,
    at: String,
}

/// Does a plan or a survey.
pub(crate) fn work(sitting: &Sitting, meter: &Meter, task: &Task) -> Result<Submitted, Error> {
    let (context, held, is_plan) = (sitting.context, &sitting.held, task.work().asks == Asks::Plan);
    let system = if is_plan { FOR_A_PLAN } else { FOR_A_SURVEY };
    let reply =
        held.during(context, |is_wanted| meter.answer(system, &sitting.claimed.brief, is_wanted))?;
    if is_plan {
        plan(sitting, task, object(&reply)?)
    } else {
        survey(sitting, task, object(&reply)?)
    }?;
    record::read(context, |view| Submitted::of(view.state(), held))
}

/// The JSON object in a reply, whatever words or fences are around it.
fn object<T: DeserializeOwned>(reply: &str) -> Result<T, Error> {
    let start = reply.find('{').ok_or_else(|| failed("gave no JSON object"))?;
    let first = serde_json::Deserializer::from_str(&reply[start..]).into_iter().next();
    first
        .and_then(Result::ok)
        .ok_or_else(|| failed("gave a JSON object that is not in the form that it was asked for"))
}

fn reasons(said: &str) -> Result<String, Error> {
    text::REASON.cleaned(said)?.ok_or_else(|| failed("gave no reasons"))
}

fn scopes(sitting: &Sitting, task: &Task, typed: &[String]) -> Result<Vec<Scope>, Error> {
    let there = sitting.context.at(&sitting.claimed.worktree)?;
    let scopes = there.with_index(|index| {
        typed
            .iter()
            .map(|it| Resolver::new(&there, index).future(it))
            .collect::<Result<Vec<_>, _>>()
    })?;
    match scopes.iter().find(|scope| task.work().scopes.iter().all(|own| !own.covers(scope))) {
        Some(stray) => Err(failed(&format!("chose `{stray}`, which is outside the task's scopes"))),
        None => Ok(Vec::from_iter(std::collections::BTreeSet::from_iter(scopes))),
    }
}

fn plan(sitting: &Sitting, task: &Task, plan: Plan) -> Result<(), Error> {
    if !CHOICES.contains(&plan.workflow.as_str()) {
        return Err(failed(&format!(
            "chose `{}`, which is not one of its choices",
            text::headline(&plan.workflow, 40)
        )));
    }
    let Sitting { context, held, claimed, .. } = sitting;
    let (scopes, because) =
        (scopes(sitting, task, &plan.at.unwrap_or_default())?, Some(reasons(&plan.reasons)?));
    let Plan { workflow, to, assignee, obligation, .. } = plan;
    let planning = Planning { workflow, scopes, to, assignee, obligation, because };
    held.writing.contest(context, |transaction| match transaction.resume_all().is_empty() {
        true => {
            planning.write((context, &held.writing), transaction, (task, held.lease), &claimed.base)
        }
        false => Ok(()),
    })
}

fn survey(sitting: &Sitting, task: &Task, survey: Survey) -> Result<(), Error> {
    let (Sitting { context, held, .. }, why) = (sitting, reasons(&survey.reasons)?);
    let practice = survey.proposal.map(|Practice { text, at }| {
        let text = text::ENTRY.cleaned(&text)?.ok_or_else(|| failed("proposed an empty text"))?;
        Ok::<_, Error>((text, scopes(sitting, task, &[at])?.remove(0)))
    });
    let practice = practice.transpose()?;
    held.writing.contest(context, |transaction| {
        // An earlier try may have got its proposal into git, and not its answer into the ledger.
        let is_running = transaction.state()?.task(task.id)?.running().is_some();
        if !is_running && !transaction.resume_all().is_empty() {
            return Ok(());
        }
        let (text, mut sequel) = (held.writing.file(transaction, "the reasons", &why)?, None);
        if let Some((words, scope)) = &practice {
            policy::check_queue(context, transaction, 1)?;
            let (digest, terms) = (
                held.writing.file(transaction, "the text", words)?,
                transaction.state()?.terms(Class::Knowledge),
            );
            let proposal =
                Proposal { because: Some(text), ..Proposal::new(digest, scope.clone(), terms) };
            sequel =
                Some(Sequel::Review(propose(context, transaction, &proposal, words)?.0.review));
        }
        Ok(transaction
            .act(task.id.0, &Act::Answer(Answer { lease: held.lease, text, sequel }))
            .map(drop)?)
    })
}
