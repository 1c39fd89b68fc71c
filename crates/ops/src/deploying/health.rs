//! One round of an environment's probes.

use std::time::Duration;

use tenet_http::Url;
use tenet_state::Cause;

use super::definition::Probe;
use super::{Definition, Stage, prometheus};
use crate::changing::gates::tail;
use crate::{Context, Error};

const PATIENCE: Duration = Duration::from_secs(10);
const COMMAND_LIMIT: Duration = Duration::from_secs(60);

/// Why something is not known to be healthy. Its first line stands alone.
#[derive(Clone)]
pub(super) struct Trouble {
    pub(super) cause: Cause,
    pub(super) why: String,
}

/// What was seen, if that is well.
pub(super) type Seen = Result<String, Trouble>;

impl Trouble {
    pub(super) fn unhealthy(why: String) -> Self {
        Self { cause: Cause::Unhealthy, why }
    }

    pub(super) fn unproven(why: String) -> Self {
        Self { cause: Cause::Unproven, why }
    }
}

impl Stage<'_> {
    /// A probe that fails outweighs one that could not be asked.
    pub(super) fn probe(&self) -> Result<Seen, Error> {
        let (mut lines, mut unproven) = (Vec::new(), None);
        for probe in &self.definition.health {
            let seen = match (&probe.run, &probe.http) {
                (Some(command), _) => self.run(command, COMMAND_LIMIT)?.map(|it| tail(&it)),
                (_, Some(address)) => get(address),
                _ => query(self.operator.context, self.definition, probe),
            };
            match seen {
                Ok(line) => lines.push(line),
                Err(trouble) if trouble.cause == Cause::Unhealthy => return Ok(Err(trouble)),
                Err(trouble) => unproven = Some(trouble),
            }
            self.operator.check_going()?;
        }
        Ok(unproven.map_or_else(|| Ok(lines.join("\n")), Err))
    }
}

fn get(address: &str) -> Seen {
    let url =
        Url::parse(address).ok_or_else(|| Trouble::unproven("a probe has no address".into()))?;
    let client = url.blocking_client().map_err(|it| Trouble::unproven(tenet_http::cause(&it)))?;
    let answer = client.get(url.to_send(None)).timeout(PATIENCE).send().map(|it| it.status());
    let said = |what: String| format!("GET {} {what}", url.shown());
    match answer {
        Ok(status) if status.is_success() => Ok(said(format!("gave {status}"))),
        Ok(status) => Err(Trouble::unhealthy(said(format!("gave {status}")))),
        Err(error) => {
            Err(Trouble::unhealthy(said(format!("failed: {}", tenet_http::cause(&error)))))
        }
    }
}

fn query(context: &Context, environment: &Definition, probe: &Probe) -> Seen {
    let text = probe.query.as_deref().unwrap_or_default();
    let samples = prometheus::query(context, environment, text)
        .map_err(|it| Trouble::unproven(it.message))?;
    let bounds = probe.min.unwrap_or(f64::NEG_INFINITY)..=probe.max.unwrap_or(f64::INFINITY);
    if let Some((series, value)) =
        samples.iter().find(|it| !it.1.is_nan() && !bounds.contains(&it.1))
    {
        let (side, bound) = if value < bounds.start() {
            ("below", bounds.start())
        } else {
            ("above", bounds.end())
        };
        return Err(Trouble::unhealthy(format!(
            "`{text}` gave {value}, {side} {bound}, for {series}"
        )));
    }
    // A ratio of nothing to nothing is NaN.
    match samples.iter().filter(|it| !it.1.is_nan()).count() {
        0 => Err(Trouble::unproven(format!("`{text}` gave no data"))),
        count => Ok(format!("`{text}` was within its bounds in {count} series")),
    }
}

/// Refuses to deploy what could not be watched. No data is no reason: the deploy may bring it.
pub(super) fn check_sources(context: &Context, environment: &Definition) -> Result<(), Error> {
    let mut queries = environment.health.iter().filter_map(|it| it.query.as_ref());
    queries
        .try_for_each(|it| prometheus::query(context, environment, it).map(drop))
        .map_err(|error| error.prefaced("Nothing was deployed."))
}
