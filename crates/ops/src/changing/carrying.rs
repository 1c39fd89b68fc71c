//! A candidate between clones: its receipt, and what its reader must not take on trust.

use tenet_git::Checkout;
use tenet_record::MAX_RECEIPT_BYTES;
use tenet_replica::View;
use tenet_state::{Candidate, Change, CommitId, Land};

use super::footprint::{Classifier, touches};
use super::policy::{Gate, Policy};
use super::{contains, git, resolve, tip, tree_of};
use crate::deploying::plan_checks::Checked;
use crate::{Code, Context, Error};

pub(crate) fn pack(checkout: &Checkout, [base, commit]: [&CommitId; 2]) -> Result<Vec<u8>, Error> {
    let args = ["pack-objects", "-q", "--revs", "--thin", "--stdout"];
    let pack = checkout.run_with_input(&args, format!("{commit}\n^{base}\n").as_bytes())?;
    if pack.len() > MAX_RECEIPT_BYTES {
        let message = format!(
            "the change packs to {} bytes, and the limit is {MAX_RECEIPT_BYTES}",
            pack.len()
        );
        return Err(Error::new(
            Code::TooLarge,
            message,
            "Leave large files out, or split the task.",
        ));
    }
    Ok(pack)
}

/// Puts a candidate's commit among this clone's objects, if it is not there. No ref holds it, so
/// git may collect it, and its receipt then brings it back.
pub(crate) fn restore(context: &Context, view: &View, change: &Change) -> Result<(), Error> {
    let (checkout, Candidate { commit, base, pack, land, .. }) =
        (context.checkout(), &change.candidate);
    let is_here = |commit: &CommitId| resolve(checkout, commit.as_str()).map(|it| it.is_some());
    if view.state().is_redacted(*pack) && !view.state().has_landed(change) {
        let message = format!("candidate {} has been dropped", commit.short());
        return Err(Error::new(Code::Redacted, message, "Its review can be rejected, or revised."));
    }
    if is_here(commit)? {
        return Ok(());
    }
    let branch = view.state().task(change.task)?.admission.work.branch;
    if *land != Land::Local && !is_here(base)? {
        tip(context, &branch, *land)?;
    }
    if let Some(merge) = &change.merged
        && !is_here(merge)?
    {
        tip(context, &branch, Land::Forge)?;
    }
    if !is_here(base)? {
        let message =
            format!("this clone lacks commit {}, which the change is based on", base.short());
        let hint = format!("Have `{branch}` pushed from the worker's clone, and pull it here.");
        return Err(Error::new(Code::UnknownCommit, message, hint));
    }
    for body in view.receipts(&[*pack])?.values() {
        checkout.run_with_input(&["unpack-objects", "-q", "--strict"], body)?;
    }
    let message = format!("this clone lacks candidate {}", commit.short());
    let hint = "Run `tenet sync` here and in the worker's clone.";
    if is_here(commit)? { Ok(()) } else { Err(Error::new(Code::MissingReceipt, message, hint)) }
}

/// The record takes a worker's word for what a commit touches. This holds that against the commit.
pub(crate) fn verify(context: &Context, view: &View, change: &Change) -> Result<(), Error> {
    restore(context, view, change)?;
    let (checkout, candidate) = (context.checkout(), &change.candidate);
    let Candidate { commit, base, footprint: claimed, .. } = candidate;
    let policy = Policy::at(checkout, base)?;
    let real = Classifier::new(&policy, view)?.footprint(&touches(checkout, base, commit)?);
    let has_passed = |gate: &&Gate| match gate.check {
        Some(_) => candidate.awaits.contains(&gate.name),
        None => candidate.evidence.iter().any(|it| it.gate == gate.name),
    };
    let is_merged = |merge: &CommitId| {
        let branch = view.state().task(change.task)?.admission.work.branch;
        Ok::<_, Error>(
            contains(checkout, &tip(context, &branch, Land::Forge)?, merge)?
                && tree_of(checkout, merge)? == tree_of(checkout, commit)?,
        )
    };
    let flaw = if git(checkout, &["rev-parse", &format!("{commit}^@")])? != base.as_str() {
        "is not one commit on the base that its review names"
    } else if real.paths != claimed.paths || real.lines > claimed.lines {
        "touches more than its review says"
    } else if !real.classes.is_subset(&claimed.classes) {
        "is of a class that its review does not name"
    } else if let Some(merge) = &change.merged {
        if is_merged(merge)? {
            return Ok(());
        }
        "is not what its branch has merged"
    } else if policy.land != candidate.land || !policy.gates_for(&real.paths).iter().all(has_passed)
    {
        "did not meet the gates and the policy of its base"
    } else if Checked::of_change(
        checkout,
        [&policy, &Policy::at(checkout, commit)?],
        [base, commit],
    )?
    .is_some_and(|it| !it.findings.is_empty())
    {
        "breaks a check of a plan"
    } else {
        return Ok(());
    };
    let review = change.review.short();
    let hint = format!(
        "Reject it, or have it routed and tested again: `tenet change refresh {review} --again`."
    );
    Err(Error::new(Code::Refused, format!("candidate {} {flaw}", commit.short()), hint))
}
