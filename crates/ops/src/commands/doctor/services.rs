//! The database and the bus, for a clone that has or needs them.

use super::Topic;
use crate::commands::ledger::Status;
use crate::{Context, Error, Operation, sealing};

pub(super) fn ledger(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    let status = Status {}.run(context)?;
    status.error.map_or(Ok(()), Err)?;
    if let Some(database) = status.database {
        topic.ok(format!("{} answers, with the role {}", database.place, database.role));
    }
    for gap in status.gaps {
        topic.warning(gap, "`tenet ledger status` says more.");
    }
    match context.services.seal_key()?.filter(|_| status.adopted.is_some()) {
        Some(key) => sealing::check_key(&*context.database()?, &key),
        None => Ok(()),
    }
}

pub(super) fn bus(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    if let Some(bus) = context.services.bus(context.record_id()?)? {
        bus.check()?;
        topic.ok(format!("{} answers", bus.place()));
    }
    Ok(())
}
