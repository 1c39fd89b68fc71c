//! The `[knowledge]` and `[hooks]` tables of `tenet.toml`. They guide writers. Whether an event
//! counts never depends on a file, so a reader does not ask them.

use serde::Deserialize;
use tenet_replica::Transaction;
use tenet_state::Signal;

use crate::output::counted;
use crate::{Caller, Code, Context, Error};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Policy {
    /// How many reviews the agents of one person may have pending.
    agent_proposals: usize,
    /// How many concerns from one source make a proposal.
    pub(crate) concern_threshold: usize,
    /// How often one source raises pressure before a position is proposed for it.
    pub(crate) pressure_threshold: std::num::NonZeroUsize,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            agent_proposals: 25,
            concern_threshold: 3,
            pressure_threshold: std::num::NonZeroUsize::MIN.saturating_add(2),
        }
    }
}

impl Policy {
    pub(crate) fn read(context: &Context) -> Result<Self, Error> {
        Self::under(context.checkout().root())
    }

    pub(crate) fn under(root: &std::path::Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            knowledge: Policy,
        }

        let hint = format!(
            "Mend tenet.toml. Its [knowledge] table takes `agent_proposals`, `pressure_threshold`, and \
             `concern_threshold` from 1 to {}.",
            Signal::MAX_OPEN
        );
        let file = tenet_graph::read_settings::<File>(root);
        let policy = file.map_err(|it| Error::of_settings(it, &hint))?.knowledge;
        if !(1..=Signal::MAX_OPEN).contains(&policy.concern_threshold) {
            let message = "tenet.toml: `concern_threshold` is out of range";
            return Err(Error::new(Code::BadSetting, message, hint));
        }
        Ok(policy)
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HookPolicy {
    pub(crate) ask_at_stop: bool,
}

impl Default for HookPolicy {
    fn default() -> Self {
        Self { ask_at_stop: true }
    }
}

impl HookPolicy {
    pub(crate) fn read(context: &Context) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            hooks: HookPolicy,
        }

        let hint = "Mend tenet.toml. Its [hooks] table takes `ask_at_stop`, true or false.";
        let file = tenet_graph::read_settings::<File>(context.checkout().root());
        Ok(file.map_err(|it| Error::of_settings(it, hint))?.hooks)
    }
}

/// Refuses an agent whose pending reviews, with so many `more`, are past the cap. One person's
/// agents count together, or a new name would be a way round.
pub(crate) fn check_queue(
    context: &Context,
    transaction: &Transaction,
    more: usize,
) -> Result<(), Error> {
    if context.settings.caller == Caller::Person {
        return Ok(());
    }
    let (cap, person) = (Policy::read(context)?.agent_proposals, transaction.person()?);
    let pending = transaction.state()?.pending_reviews();
    // A change was asked for, by its task.
    let proposals = pending.iter().filter(|it| it.task().is_none());
    let own = proposals.filter(|it| it.author.person == person && it.author.agent.is_some());
    if own.count() + more <= cap {
        return Ok(());
    }
    Err(Error::new(
        Code::QueueFull,
        format!("agents may have {} waiting for a verdict, and no more", counted(cap, "proposal")),
        "Nothing was written. Ask the person you work for to run `tenet review`. Until then, \
         `tenet remember --private` keeps a note.",
    ))
}
