//! What a deploy makes of the reports of nodes.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use tenet_record::Digest;
use tenet_state::{Instance, Label, Roster};

use super::Stage;
use super::health::{Seen, Trouble};
use super::plan::Plan;
use crate::output::listed;
use crate::{Error, record};

const POLL: Duration = Duration::from_secs(2);

impl Stage<'_> {
    /// Waits until each node with a touched instance has answered the environment's last turn.
    pub(super) fn await_nodes(&self) -> Result<Seen, Error> {
        let (began, launch) = (Instant::now(), &self.deploy.launch);
        let touched = BTreeSet::from_iter(launch.touches.iter().map(|it| &it.node));
        loop {
            if let Some(trouble) = self.nodes_trouble()? {
                return Ok(Err(trouble));
            }
            let ((_, turn), rosters) = self.rosters()?;
            let since = |node: &Label, turn| {
                rosters.iter().any(|it| it.node == *node && it.turn >= turn && !it.stopped)
            };
            // A rollback does not wait a second time for a node that never took the deploy up.
            let is_needed = |node| {
                self.deploy.cause.is_none()
                    || turn == self.deploy.turn
                    || since(node, self.deploy.turn)
            };
            let (answered, silent): (Vec<_>, Vec<_>) =
                touched.iter().copied().partition(|it| since(it, turn));
            if !silent.iter().any(|it| is_needed(it)) {
                let said = match (&answered[..], &silent[..]) {
                    ([], []) => "It touches no instance.".to_owned(),
                    (_, []) => format!("Every instance is up on {}.", listed(answered)),
                    _ => format!(
                        "What runs on {} is unknown. Every other instance is up.",
                        listed(silent)
                    ),
                };
                return Ok(Ok(said));
            }
            if began.elapsed() >= self.definition.timeout() {
                let (nodes, seconds) = (listed(silent), self.definition.timeout().as_secs());
                return Ok(Err(Trouble::unproven(format!(
                    "no report came from node {nodes} in {seconds} s"
                ))));
            }
            self.pause(POLL.min(self.definition.every()))?;
        }
    }

    /// A node starts all that it should run when it is told what that is. So any exit that it
    /// reports since then is news, also of an instance that the deploy did not touch.
    pub(super) fn nodes_trouble(&self) -> Result<Option<Trouble>, Error> {
        let ((aimed, _), rosters) = self.rosters()?;
        let text = |receipt: Digest| record::text(self.operator.context, receipt);
        for roster in rosters.iter().filter(|it| it.turn >= aimed && self.deploy.plan().is_some()) {
            let node = &roster.node;
            if let Some(why) = roster.unbuilt {
                let is_touched = self.deploy.launch.touches.iter().any(|it| it.node == *node);
                let trouble = if is_touched && !roster.unready {
                    Trouble::unhealthy
                } else {
                    Trouble::unproven
                };
                return Ok(Some(trouble(format!("on node {node}, {}", text(why)?))));
            }
            if let Some((instance, exit)) =
                roster.instances.iter().find_map(|it| Some((it, it.exit?)))
            {
                let why = format!("on node {node}, {}", text(exit)?);
                return Ok(Some(match self.was_down(instance) {
                    true => {
                        Trouble::unproven(format!("{why}\nIt was down before, and is unchanged."))
                    }
                    false => Trouble::unhealthy(why),
                }));
            }
        }
        Ok(None)
    }

    /// It is then touched only to be tried again.
    fn was_down(&self, instance: &Instance) -> bool {
        let (launch, checkout) = (&self.deploy.launch, self.operator.context.checkout());
        let before = launch.previous.as_ref().zip(launch.previous_plan.as_ref());
        let before = before.and_then(|(commit, path)| Plan::wanted(checkout, commit, path).ok());
        launch.touches.iter().any(|it| it.instance == instance.name)
            && before
                .iter()
                .flatten()
                .any(|it| it.name == instance.name && it.spec == instance.spec)
    }

    /// With the turn at which the nodes were told what to run, and the last.
    fn rosters(&self) -> Result<((u64, u64), Vec<Roster>), Error> {
        let name = &self.deploy.launch.environment;
        self.operator.read(|state| {
            let turns = state.environment(name).map(|it| (it.aimed, it.turn)).unwrap_or_default();
            Ok((turns, state.rosters(name).into_iter().map(|it| it.0).collect()))
        })
    }
}
