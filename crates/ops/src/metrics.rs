//! What a long-running process counts. No label holds an id, a path or a person: each is a fixed
//! word, or the name of a repository, an environment or an instance, and those have limits.

use std::sync::LazyLock;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};
use tenet_state::{Deploy, FiringStatus, Label, Phase, TaskState};

use crate::{Access, Context, Error, Fault, record};

pub const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;
type Counters = Family<Labels, Counter>;
type Gauges = Family<Labels, Gauge>;

macro_rules! metrics {
    ($($name:ident: $kind:ty = $help:literal,)*) => {
        struct Metrics {
            registry: Registry,
            request_seconds: Histogram,
            $($name: $kind,)*
        }

        static ALL: LazyLock<Metrics> = LazyLock::new(|| {
            let mut registry = Registry::with_prefix("tenet");
            let seconds = Histogram::new(exponential_buckets(0.004, 4.0, 8));
            Metrics {
                request_seconds: registered(&mut registry, "request_seconds", "How long HTTP requests took", seconds),
                $($name: registered(&mut registry, stringify!($name), $help, <$kind>::default()),)*
                registry,
            }
        });
    };
}

metrics! {
    part: Gauges = "Always 1, with what this process is",
    operations: Counters = "Operations, by their access and whose fault a failure was",
    requests: Counters = "HTTP requests, by the class of their status",
    step_failing: Gauges = "Whether a recurring step failed the last time",
    step_timestamp_seconds: Gauges = "When a recurring step last ended",
    attempts: Counters = "Attempts of this process's workers",
    leader: Gauges = "Whether this server can prove its owner's lease",
    pending_reviews: Gauges = "Reviews that wait for a verdict",
    unshared_events: Gauges = "Events that the remote is not known to have",
    open_tasks: Gauges = "Tasks that have not ended",
    environment: Gauges = "Whether the last deploy of an environment is in this phase",
    environment_held: Gauges = "Whether an environment waits for a person",
    unreverted_changes: Gauges = "Changes that were rolled back and are not reverted",
    deploys: Counters = "Deploys that this process has ended",
    firings: Counters = "Firings of reflexes that this process has ended",
    instance_up: Gauges = "Whether an instance of this node runs",
    builds: Counters = "Builds on this node",
    server_restarts: Counters = "Restarts of PostgreSQL and NATS by `tenet dev`",
}

fn registered<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

fn labels<const N: usize>(pairs: [(&'static str, &dyn ToString); N]) -> Labels {
    pairs.map(|(name, value)| (name, value.to_string())).into()
}

fn outcome(is_ok: bool) -> &'static &'static str {
    if is_ok { &"ok" } else { &"failed" }
}

/// All of them, as Prometheus reads them.
pub fn text(part: &'static str) -> String {
    ALL.part
        .get_or_create(&labels([("part", &part), ("version", &env!("CARGO_PKG_VERSION"))]))
        .set(1);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &ALL.registry).ok();
    text
}

pub(crate) fn note_operation(access: Access, fault: Option<Fault>) {
    let access = format!("{access:?}").to_lowercase();
    let outcome = fault.map_or("ok".to_owned(), |it| format!("{it:?}").to_lowercase());
    ALL.operations.get_or_create(&vec![("access", access), ("outcome", outcome)]).inc();
}

pub fn note_request(status: u16, took: Duration) {
    ALL.requests.get_or_create(&vec![("status", format!("{}xx", status / 100))]).inc();
    ALL.request_seconds.observe(took.as_secs_f64());
}

/// `repository` is empty for a process that has only one.
pub fn note_step(repository: &str, step: &str, has_failed: bool) {
    let labels = labels([("repository", &repository), ("step", &step)]);
    ALL.step_failing.get_or_create(&labels).set(has_failed.into());
    ALL.step_timestamp_seconds.get_or_create(&labels).set(crate::writing::now().as_second());
}

pub(crate) fn note_attempt(is_ok: bool) {
    ALL.attempts.get_or_create(&labels([("outcome", outcome(is_ok))])).inc();
}

pub fn note_leader(repository: &Label, is_leading: bool) {
    ALL.leader.get_or_create(&labels([("repository", repository)])).set(is_leading.into());
}

pub(crate) fn note_deploy(deploy: &Deploy) {
    ALL.deploys
        .get_or_create(&labels([
            ("environment", &deploy.launch.environment),
            ("outcome", &deploy.phase),
        ]))
        .inc();
}

pub(crate) fn note_firing(environment: &Label, status: FiringStatus) {
    ALL.firings.get_or_create(&labels([("environment", environment), ("outcome", &status)])).inc();
}

/// With nothing, the instance is no longer this node's.
pub(crate) fn note_instance(environment: &Label, name: &Label, is_up: Option<bool>) {
    let labels = labels([("environment", environment), ("name", name)]);
    match is_up {
        Some(is_up) => _ = ALL.instance_up.get_or_create(&labels).set(is_up.into()),
        None => _ = ALL.instance_up.remove(&labels),
    }
}

pub(crate) fn note_build(is_ok: bool) {
    ALL.builds.get_or_create(&labels([("outcome", outcome(is_ok))])).inc();
}

pub(crate) fn note_restart(server: &'static str) {
    ALL.server_restarts.get_or_create(&labels([("server", &server)])).inc();
}

/// Takes the figures of a record anew.
pub fn survey(context: &Context, repository: &Label) -> Result<(), Error> {
    use Phase::*;
    use TaskState::{Ready, Review, Running, Waiting};
    let set = |gauges: &Gauges, more: Labels, value: usize| {
        let labels = [labels([("repository", repository)]), more].concat();
        gauges.get_or_create(&labels).set(value.try_into().unwrap_or(i64::MAX));
    };
    record::read(context, |view| {
        let state = view.state();
        set(&ALL.pending_reviews, Vec::new(), state.tally().pending_reviews);
        set(&ALL.unshared_events, Vec::new(), state.events().saturating_sub(view.shared().events));
        set(&ALL.unreverted_changes, Vec::new(), state.unreverted().len());
        let open = Vec::from_iter(state.open_tasks().iter().map(|it| state.state_of(it)));
        for wanted in [Waiting, Ready, Running, Review] {
            set(
                &ALL.open_tasks,
                labels([("state", &wanted)]),
                open.iter().filter(|it| **it == wanted).count(),
            );
        }
        for environment in state.environments() {
            let (name, last) = (&environment.name, state.deploy(environment.last)?);
            set(
                &ALL.environment_held,
                labels([("environment", name)]),
                state.is_held(&last).into(),
            );
            for phase in [Deploying, Observing, Confirming, Kept, RollingBack, RolledBack, Stuck] {
                set(
                    &ALL.environment,
                    labels([("environment", name), ("phase", &phase)]),
                    (last.phase == phase).into(),
                );
            }
        }
        Ok(())
    })
}
