//! Whether a clone with no record may be missing a team's, as far as it knows without asking.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::Context;

/// After this the remote may have got one.
const BELIEVED: Duration = Duration::from_secs(30 * 86_400);

fn mark(context: &Context) -> PathBuf {
    context.cache_folder().join("teamless")
}

/// The remote has just said that it has no record.
pub(crate) fn note(context: &Context) {
    fs::create_dir_all(context.cache_folder()).and_then(|()| fs::write(mark(context), "\n")).ok();
}

pub(crate) fn may_have_team(context: &Context) -> bool {
    let age =
        mark(context).metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
    // Every brief asks, and `GitRemote::configured` runs git three times.
    let args = ["config", "--get-regexp", r"^(remote\..*\.url|tenet\.remote)$"];
    (age.is_none_or(|it| it > BELIEVED) && context.checkout().run(&args).is_ok())
        || context.replica().is_ok_and(|it| it.pinned.is_some())
}
