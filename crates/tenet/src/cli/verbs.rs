//! What each command that is a noun can be told to do.

use clap::Subcommand;
use tenet_ops::commands::{
    budget, change, effect, embeddings, forge, hosts, job, knowledge, models, note, org, personal,
    receipt, review, schedule, scip, secret, signal, spend, task, token, trust, work, workflow,
};

#[derive(Debug, Subcommand)]
pub(super) enum Review {
    List(review::List),
    Show(review::Show),
    Approve(review::Approve),
    Reject(review::Reject),
    Revise(review::Revise),
    Edit(review::Edit),
}

#[derive(Debug, Subcommand)]
pub(super) enum Knowledge {
    List(knowledge::List),
    Show(knowledge::Show),
    Search(knowledge::Search),
    Stale(knowledge::Stale),
    Reaffirm(knowledge::Reaffirm),
    Amend(knowledge::Amend),
    Retire(knowledge::Retire),
    Bind(knowledge::Bind),
    Unbind(knowledge::Unbind),
    Link(knowledge::Link),
    Unlink(knowledge::Unlink),
    Usage(knowledge::Usage),
    Import(knowledge::Import),
    Export(knowledge::Export),
}

#[derive(Debug, Subcommand)]
pub(super) enum Hosts {
    List(hosts::List),
    Install(hosts::Install),
    Uninstall(hosts::Uninstall),
}

#[derive(Debug, Subcommand)]
pub(super) enum Note {
    List(note::List),
    Forget(note::Forget),
    Propose(note::Propose),
    Promote(personal::Promote),
}

#[derive(Debug, Subcommand)]
pub(super) enum Personal {
    List(personal::List),
    Forget(personal::Forget),
}

#[derive(Debug, Subcommand)]
pub(super) enum Concern {
    Raise(signal::RaiseConcern),
}

#[derive(Debug, Subcommand)]
pub(super) enum Pressure {
    Raise(signal::RaisePressure),
}

#[derive(Debug, Subcommand)]
pub(super) enum Task {
    Create(task::Create),
    List(task::List),
    Show(task::Show),
    Cancel(task::Cancel),
    Note(task::Note),
    Plan(task::Plan),
    Answer(task::Answer),
}

#[derive(Debug, Subcommand)]
pub(super) enum Work {
    Next(work::Next),
    Submit(work::Submit),
    Renew(work::Renew),
    Release(work::Release),
    Friction(work::Friction),
    Run(work::Run),
    Loop(crate::metered::Metered<work::Loop>),
    Clean(work::Clean),
}

#[derive(Debug, Subcommand)]
pub(super) enum Change {
    List(change::List),
    Refresh(change::Refresh),
    Land(change::Land),
    Drop(change::Drop),
    Fault(change::Fault),
}

#[derive(Debug, Subcommand)]
pub(super) enum Pack {
    List(org::packs::List),
    Apply(org::packs::Apply),
    Upgrade(org::packs::Upgrade),
    Retire(org::packs::Retire),
    Trust(org::packs::Trust),
}

#[derive(Debug, Subcommand)]
pub(super) enum Org {
    Show(org::Show),
    Processes(org::Processes),
    Suggest(org::Suggest),
    Apply(org::Apply),
    Open(org::Open),
    Grant(org::Grant),
    Revoke(org::Revoke),
    /// Apply, upgrade and retire ready-made batches
    ///
    /// Alone, this lists them.
    #[command(after_help = "Examples:\n  tenet org pack\n  tenet org pack apply solo")]
    Pack {
        #[command(subcommand)]
        command: Option<Pack>,
    },
    Seat(org::Seat),
    Vacate(org::Vacate),
    Retire(org::Retire),
    Link(org::Link),
    Unlink(org::Unlink),
    AddEmail(org::AddEmail),
    RemoveEmail(org::RemoveEmail),
}

#[derive(Debug, Subcommand)]
pub(super) enum Trust {
    Show(trust::Show),
    #[command(alias = "enroll")]
    Enrol(trust::Enrol),
    Rotate(trust::Rotate),
    Revoke(trust::Revoke),
    Recover(trust::Recover),
    RequireSignatures(trust::RequireSignatures),
    AllowUnsigned(trust::AllowUnsigned),
}

#[derive(Debug, Subcommand)]
pub(super) enum Receipt {
    File(receipt::File),
    List(receipt::List),
    Show(receipt::Show),
    Open(receipt::Open),
    Hold(receipt::Hold),
    Release(receipt::Release),
    Redact(receipt::Redact),
}

#[derive(Debug, Subcommand)]
pub(super) enum Scip {
    Import(scip::Import),
    Status(scip::Status),
    Forget(scip::Forget),
}

#[derive(Debug, Subcommand)]
pub(super) enum Embeddings {
    Fetch(embeddings::Fetch),
    Index(embeddings::Index),
    Search(embeddings::Search),
    Status(embeddings::Status),
    Forget(embeddings::Forget),
}

#[derive(Debug, Subcommand)]
pub(super) enum Workflow {
    List(workflow::List),
    Show(workflow::Show),
    Run(workflow::Run),
    Cancel(workflow::Cancel),
}

#[derive(Debug, Subcommand)]
pub(super) enum Job {
    List(job::List),
    Done(job::Done),
    Fail(job::Fail),
    Reassign(job::Reassign),
    Except(job::Except),
    Report(job::Report),
    Practice(job::Practice),
}

#[derive(Debug, Subcommand)]
pub(super) enum Effect {
    List(effect::List),
    Resolve(effect::Resolve),
}

#[derive(Debug, Subcommand)]
pub(super) enum Schedule {
    List(schedule::List),
    Declare(Box<schedule::Declare>),
    Pause(schedule::Pause),
    Resume(schedule::Resume),
    Withdraw(schedule::Withdraw),
}

#[derive(Debug, Subcommand)]
pub(super) enum Models {
    Probe(models::Probe),
    List(models::List),
    Set(models::Set),
    Unset(models::Unset),
}

#[derive(Debug, Subcommand)]
pub(super) enum Budget {
    Show(budget::Show),
    Set(budget::Set),
    Lift(budget::Lift),
    Release(budget::Release),
}

#[derive(Debug, Subcommand)]
pub(super) enum Spend {
    List(spend::List),
    Reserve(spend::Reserve),
    Settle(spend::Settle),
    Compensate(spend::Compensate),
    Grant(spend::Grant),
    Revoke(spend::Revoke),
}

#[derive(Debug, Subcommand)]
pub(super) enum Secret {
    List(secret::List),
    Set(secret::Set),
    Rotate(secret::Rotate),
    Remove(secret::Remove),
}

#[derive(Debug, Subcommand)]
pub(super) enum Token {
    List(token::List),
    Create(token::Create),
    Revoke(token::Revoke),
}

#[derive(Debug, Subcommand)]
pub(super) enum Forge {
    Show(forge::Show),
    Set(forge::Set),
    Unset(forge::Unset),
    Sync(forge::Sync),
    Comment(forge::Comment),
}
