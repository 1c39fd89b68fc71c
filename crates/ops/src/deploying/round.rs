//! What a leader does for its environments without being asked.

use std::collections::BTreeSet;
use std::sync::Arc;

use tenet_state::{Deploy, Label, Phase};

use super::reflexes::Responder;
use super::{Course, Definition, Ground, Operator, Order, Seat};
use crate::views::DeployView;
use crate::{Code, Context, Error, Render, caller, record};

/// One environment's. It can take as long as a window, so each has its own thread.
pub struct Round {
    pub environment: Label,
    ground: Arc<Ground>,
}

impl Round {
    /// Those of the caller's owner, and what is wrong with the newest settings.
    pub fn all(context: &Context) -> Result<(Vec<Self>, Option<Error>), Error> {
        let ((ground, trouble), email) = (Ground::lasting(context)?, caller::identity(context)?);
        let names = record::read(context, |view| {
            let (state, org) = (view.state(), view.state().org());
            let owner = org.person_id(&email).map(|it| org.owner_of(it)).unwrap_or_default();
            let defined = ground.environments.iter().filter(|it| it.owner() == owner);
            // One that is no longer defined is not left half deployed.
            let open =
                state.environments().into_iter().filter(|it| ground.find(&it.name).is_none());
            let open = open.filter(|it| {
                it.owner == owner && state.deploy(it.last).is_ok_and(|it| it.phase.is_open())
            });
            Ok(BTreeSet::from_iter(defined.map(|it| it.name.clone()).chain(open.map(|it| it.name))))
        })?;
        let ground = Arc::new(ground);
        Ok((
            names
                .into_iter()
                .map(|environment| Self { environment, ground: ground.clone() })
                .collect(),
            trouble,
        ))
    }

    /// It fails for as long as the environment is stuck, so that the server keeps saying so.
    pub fn run(&self, context: &Context, token: u64) -> Result<(), Error> {
        let (operator, name) = (Operator { context, token: Some(token) }, &self.environment);
        let Some(seat) = Seat::take(context, name)? else { return Ok(()) };
        let definition = self.ground.find(name);
        // A person may be at work there, or have just rolled something back.
        let is_in_the_way = |error: &Error| error.code == Code::Deploying;
        let deployed = match (operator.resume(&seat, None), definition.filter(|it| !it.manual)) {
            (Ok(None), Some(definition)) => operator.deploy_next((&seat, &self.ground), definition),
            (resumed, _) => resumed,
        };
        if deployed.as_ref().is_err_and(is_in_the_way) {
            return Ok(());
        }
        let view = |deploy: &Deploy| record::read(context, |view| DeployView::new(view, deploy));
        if let Ok(Some(deploy)) = &deployed {
            context.host.tell(view(deploy)?.page().to_string().trim_end());
        }
        // A deploy that cannot begin holds up neither of these.
        let unreverted = operator.revert_all()?.1;
        match (operator.read(|state| Ok(state.deploys(name).next()))?, definition) {
            (Some(last), _) if last.phase == Phase::Stuck => {
                view(&last)?.failure().map_or(Ok(()), Err)?
            }
            (Some(last), Some(definition)) if !last.phase.is_open() => {
                Responder { operator: &operator, seat: &seat, definition, last: &last }.round()?;
            }
            _ => {}
        }
        deployed.and(unreverted.map_or(Ok(()), Err))
    }
}

impl Operator<'_> {
    /// Absent if nothing is due.
    pub(crate) fn deploy_next(
        &self,
        (seat, ground): (&Seat, &Ground),
        definition: &Definition,
    ) -> Result<Option<Deploy>, Error> {
        let launch = self.read(|state| {
            let course = Course { checkout: self.context.checkout(), state, ground, definition };
            course.next()?.map(|revision| course.launch(&revision)).transpose()
        })?;
        launch.map(|it| self.deploy(seat, ground, &it, Order::Due)).transpose()
    }
}
