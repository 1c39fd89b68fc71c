//! What Tenet needs of this machine and this clone.

use super::Topic;
use crate::output::counted;
use crate::policy::{HookPolicy, Policy};
use crate::{Caller, Code, Context, Error, caller};

const OLDEST_GIT: [u32; 2] = [2, 36];

pub(super) fn git(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    let ask = |args: &[&str]| {
        context.checkout().run(args).map(|it| String::from_utf8_lossy(&it).trim().to_owned())
    };
    let version = ask(&["version"])?;
    let numbers: Vec<u32> = version.split([' ', '.']).filter_map(|it| it.parse().ok()).collect();
    match numbers[..] < OLDEST_GIT[..] {
        true => topic.problem(format!("{version} is too old"), "Install git 2.36 or later."),
        false => topic.ok(version),
    }
    if ask(&["rev-parse", "--is-shallow-repository"])? == "true" {
        let message = "the clone is shallow, so ranking and renames have less history to go by";
        topic.warning(message, "Run `git fetch --unshallow`.");
    }
    Ok(())
}

pub(super) fn identity(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    match (caller::identity(context), &context.settings.caller) {
        _ if !context.replica().and_then(|it| Ok(it.view_of_any()?.exists())).unwrap_or(true) => {
            topic.ok("none is needed without a record");
        }
        (Err(error), _) if error.code == Code::NoIdentity => {
            topic.warning(error.message, error.hint);
        }
        (email, Caller::Person) => topic.ok(email?.to_string()),
        (email, Caller::Agent(name)) => topic.warning(
            format!("this terminal is marked as agent {name} for {}, and cannot decide", email?),
            "That is right for an agent. A person can set TENET_AGENT=none.",
        ),
    }
    Ok(())
}

pub(super) fn settings(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    let root = context.checkout().root();
    if root.join("tenet.toml").exists() {
        Policy::read(context)?;
        crate::changing::policy::Policy::on_disk(context)?;
        HookPolicy::read(context)?;
        crate::record::pinned(root)?;
        crate::workflows::Catalog::on_disk(context)?;
        crate::performing::backend::Backends::read(context)?;
        topic.ok("tenet.toml can be read");
    }
    Ok(())
}

pub(super) fn index(context: &Context, topic: &mut Topic) -> Result<(), Error> {
    let (files, unread, unsaved) = context.with_index(|index| {
        let is_unread = |file| index.skip(file).is_some_and(|skip| skip.hides_text());
        let unread = index.paths().filter(|&(file, _)| is_unread(file)).count();
        Ok((index.files().count(), unread, index.unsaved().map(str::to_owned)))
    })?;
    match unsaved {
        Some(why) => topic.problem(
            format!("it cannot be saved, so each command builds it again: {why}"),
            "Set TENET_CACHE_DIR to a writable folder.",
        ),
        None => topic.ok(counted(files, "file")),
    }
    if unread > 0 {
        let message = format!("{} could not be read", counted(unread, "file"));
        topic.warning(message, "`tenet index` says which, and why.");
    }
    Ok(())
}
