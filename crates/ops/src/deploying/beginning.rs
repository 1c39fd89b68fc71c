//! How a process comes to drive a deploy: by beginning one, or by taking one over.

use std::time::Instant;

use tenet_record::GitRemote;
use tenet_state::{
    Act, Beginning, Cause, Deploy, DeployId, Land, Launch, Phase, Refusal, Takeover,
};

use super::driving::{MARGIN, until};
use super::health::{Trouble, check_sources};
use super::plan_checks::Checked;
use super::{BEAT, Course, Definition, Ground, Operator, Seat, have};
use crate::changing::policy::Policy;
use crate::changing::{commit_id, contains, git};
use crate::{Code, Error, Writing, ids, record};

/// Why a deploy begins.
#[derive(Clone, Copy)]
pub(crate) enum Order<'a> {
    /// It is what comes next.
    Due,
    /// A person has named its revision.
    Named(&'a Writing),
    /// For this reason of a person's, it only goes back from its revision to the one before.
    Back(&'a str),
}

impl Operator<'_> {
    /// Call [`Self::resume`] first, which also ends the deploy of a request that is repeated.
    pub(crate) fn deploy(
        &self,
        seat: &Seat,
        ground: &Ground,
        launch: &Launch,
        order: Order,
    ) -> Result<Deploy, Error> {
        let definition = &self.definition(launch)?;
        let (writing, reason) = match order {
            Order::Due => (&Writing::default(), None),
            Order::Named(writing) => (writing, None),
            Order::Back(reason) => (&Writing::default(), Some(reason)),
        };
        if reason.is_none() {
            check_sources(self.context, definition)?;
            self.check_plan(launch)?;
            self.check_pushed(ground, launch)?;
        }
        self.check_going()?;
        let driver = self.driver()?;
        let id = writing.contest(self.context, |transaction| {
            let id = ids::of_request(&format!("deploy {}", launch.environment), transaction)?;
            if transaction.resume("deploy.begun", Some(id))?.is_some() {
                return Ok(DeployId(id));
            }
            // The remote may have had a rollback that this clone had not heard of.
            let course = Course {
                checkout: self.context.checkout(),
                state: transaction.state()?,
                ground,
                definition,
            };
            if matches!(order, Order::Due) && course.next()?.as_ref() != Some(&launch.revision) {
                return Err(Refusal::EnvironmentMoved(launch.environment.clone()).into());
            }
            let until = until(
                transaction,
                definition,
                reason.map_or(Phase::Deploying, |_| Phase::RollingBack),
            );
            let recalled = writing.file_optional(transaction, "the reason", reason)?;
            let beginning = Beginning { launch: launch.clone(), driver, until, recalled };
            transaction.act(id, &Act::Beginning(beginning.into()))?;
            Ok(DeployId(id))
        })?;
        self.drive(seat, definition, id, None)
    }

    /// Takes over the deploy that is open there, if there is one, and ends it. With a person's
    /// reason it is rolled back.
    pub(crate) fn resume(
        &self,
        seat: &Seat,
        reason: Option<&str>,
    ) -> Result<Option<Deploy>, Error> {
        let last = self.read(|state| Ok(state.deploys(&seat.environment).next()))?;
        let Some(open) = last.filter(|it| it.phase.is_open()) else { return Ok(None) };
        let deploy = self.take_over(&open, reason.is_some())?;
        let trouble = match (deploy.phase, reason) {
            (phase, _) if !phase.is_open() => return Ok(None),
            (Phase::RollingBack, _) => None,
            (_, Some(why)) => Some(Trouble { cause: Cause::Recalled, why: why.to_owned() }),
            // Nodes go on by themselves. A command may have done any part of its work.
            (Phase::Deploying, _) if deploy.launch.plan.is_none() => Some(Trouble {
                cause: Cause::Interrupted,
                why: "its process ended before the deploy command was seen to".to_owned(),
            }),
            _ => None,
        };
        self.drive(seat, &self.definition(&open.launch)?, deploy.id, trouble).map(Some)
    }

    /// The seat at an open deploy, for a person who is rolling it back. If a process of this clone
    /// is watching it, that lets go once it finds itself taken over.
    pub(crate) fn cut_short(&self, open: &Deploy) -> Result<Seat, Error> {
        let name = &open.launch.environment;
        let mut seat = Seat::take(self.context, name)?;
        if seat.is_none() && !open.phase.is_moving() {
            self.take_over(open, true)?;
            let (began, patience) =
                (Instant::now(), self.definition(&open.launch)?.every() + MARGIN);
            while seat.is_none() && began.elapsed() < patience {
                std::thread::sleep(BEAT);
                seat = Seat::take(self.context, name)?;
            }
        }
        seat.map_or_else(|| Seat::or_refuse(self.context, name), Ok)
    }

    /// The rules let a person step in whenever no command runs. Only one who is rolling back does.
    fn take_over(&self, open: &Deploy, is_urgent: bool) -> Result<Deploy, Error> {
        let (definition, driver) = (&self.definition(&open.launch)?, self.driver()?);
        self.write(|transaction| {
            let (state, time) = (transaction.state()?, transaction.request().time);
            let deploy = state.deploy(open.id)?;
            if !deploy.phase.is_open() || (driver.token.is_some() && deploy.driver == driver) {
                return Ok(());
            }
            // A leader leaves to a person of its own clone what that person has taken from it.
            let is_a_persons =
                deploy.lease > 1 && deploy.driver.token.is_none() && driver.token.is_some();
            let is_free =
                state.is_forsaken(&deploy, driver, time) && (!is_a_persons || time >= deploy.until);
            if !is_free && !is_urgent {
                let hint = format!(
                    "Wait for it. If its process has died, try again after {}.",
                    crate::minute(deploy.until)
                );
                return Err(Error { hint, ..Refusal::Deploying(deploy.id).into() });
            }
            let (lease, until) = (deploy.lease + 1, until(transaction, definition, deploy.phase));
            Ok(transaction
                .act(open.id.0, &Act::Takeover(Takeover { lease, driver, until }))
                .map(drop)?)
        })?;
        self.read(|state| Ok(state.deploy(open.id)?))
    }

    /// As the deploy began with it.
    fn definition(&self, launch: &Launch) -> Result<Definition, Error> {
        let Launch { settings, environment, .. } = launch;
        have(self.context.checkout(), settings)?;
        let mut all = Policy::at(self.context.checkout(), settings)?.environments.into_iter();
        all.find(|it| it.name == *environment).ok_or_else(|| {
            let message = format!("commit {} does not define `{environment}`", settings.short());
            Error::new(Code::BadSetting, message, "`tenet log` shows who began that deploy.")
        })
    }

    fn check_plan(&self, launch: &Launch) -> Result<(), Error> {
        let (checkout, revision) = (self.context.checkout(), &launch.revision);
        let Some(path) = launch.plan.as_deref() else { return Ok(()) };
        let findings = Checked::of(checkout, revision, &[path].into())?.findings;
        if !findings.is_empty() {
            return Err(Error::new(
                Code::GateFailed,
                findings.join("\n"),
                "Nothing was deployed. Mend the plan.",
            ));
        }
        Ok(())
    }

    /// Nodes need it. So does the next deploy from another clone, unless all lands in this one.
    fn check_pushed(&self, ground: &Ground, launch: &Launch) -> Result<(), Error> {
        let (checkout, revision) = (self.context.checkout(), &launch.revision);
        if (launch.plan.is_none() && ground.land == Land::Local)
            || !record::is_shared(self.context)?
        {
            return Ok(());
        }
        let theirs =
            GitRemote::configured(checkout)?.branch(&ground.branch)?.map(commit_id).transpose()?;
        let tracking = ["for-each-ref", "--contains", revision.as_str(), "refs/remotes"];
        if theirs.map_or(Ok(false), |tip| contains(checkout, &tip, revision))?
            || !git(checkout, &tracking)?.is_empty()
        {
            return Ok(());
        }
        let message = format!(
            "nodes and other clones fetch from the remote, which lacks commit {}",
            revision.short()
        );
        Err(Error::new(
            Code::UnknownCommit,
            message,
            "Push it. With `land = \"push\"` every change is.",
        ))
    }
}
