//! The record, and the knowledge in it.

use tenet_state::{KeyUse, Trust};

use super::Topic;
use crate::commands::knowledge::Stale;
use crate::commands::status::Status;
use crate::commands::{check, sync};
use crate::output::counted;
use crate::{Context, Error, Operation, caller, keys, record};

pub(super) fn record(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    let status = Status {}.run(context)?;
    let Some(record) = status.record else {
        match status.unfetched {
            true => topic.problem("the team has one, and this clone lacks it", "Run `tenet sync`."),
            false => topic.ok("there is none, so briefs have only code. `tenet init` starts one"),
        }
        return Ok(());
    };
    topic.ok(format!("{}, with {}", record.id.short(), counted(record.events, "event")));
    if record.flawed_events > 0 {
        let message = format!("{} forged or out of place", counted(record.flawed_events, "event"));
        topic.problem(message, "`tenet verify` names them.");
    }
    if record.carried_events > 0 {
        let events = counted(record.carried_events, "event");
        topic.warning(format!("{events} of kinds that this build does not know"), "Upgrade Tenet.");
    }
    if record.local_events > 0 && sync::has_remote(context)? {
        let message = format!("{} not yet shared", counted(record.local_events, "event"));
        topic.warning(message, "Run `tenet sync`.");
    }
    if record.pending_reviews > 0 {
        let message = format!("{} pending", counted(record.pending_reviews, "review"));
        topic.warning(message, "A person decides with `tenet review`.");
    }
    Ok(())
}

pub(super) fn keys(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    let org = record::read(context, |view| Ok(view.state().org().clone()))?;
    let person = caller::identity(context).ok().and_then(|email| org.person_id(&email));
    let is_own = |key: &keys::Key| {
        let used_by = person.and_then(|person| org.key_use(person, tenet_record::Signer::key(key)));
        matches!(used_by, Some(KeyUse::Person | KeyUse::Agent | KeyUse::Server))
    };
    if keys::configured(context)?.iter().any(is_own) {
        topic.ok("this clone signs with an enrolled key");
    } else if org.trust() == Trust::Signed {
        topic.problem(
            "the team requires signatures, and this clone has no enrolled key",
            "Run `tenet trust enrol --key FILE`, and have the board approve it.",
        );
    }
    Ok(())
}

pub(super) fn knowledge(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    match Stale::default().run(context)?.entries.len() {
        0 => topic.ok("no entry is stale"),
        stale => {
            let message = format!("{} stale", counted(stale, "entry"));
            topic.warning(message, "Go through them with `tenet knowledge stale`.");
        }
    }
    Ok(())
}

pub(super) fn checks(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    // With no record this fails as the other topics do, where `check` would call it a fault.
    record::read(context, |_| Ok(()))?;
    let checked = check::Check::default().run(context)?;
    match (checked.checks, checked.findings.len()) {
        (0, _) => {}
        (checks, 0) => topic.ok(format!("{}, and no finding", counted(checks, "check"))),
        (_, findings) => topic.warning(counted(findings, "finding"), "Run `tenet check`."),
    }
    for gap in checked.gaps {
        topic.warning(gap, "Mend the file, or amend or retire the entry.");
    }
    Ok(())
}
