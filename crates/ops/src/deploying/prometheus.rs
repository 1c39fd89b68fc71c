//! Instant queries, by Prometheus's HTTP API.

use std::io::Read;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tenet_http::Url;

use super::Definition;
use crate::services::PROMETHEUS;
use crate::{Code, Context, Error};

const PATIENCE: Duration = Duration::from_secs(10);
const MAX_BYTES: u64 = 4 << 20;

#[derive(Deserialize)]
struct Answer {
    data: Data,
}

#[derive(Deserialize)]
#[serde(tag = "resultType", content = "result", rename_all = "lowercase")]
enum Data {
    Vector(Vec<Series>),
    Scalar((f64, String)),
}

#[derive(Deserialize)]
struct Series {
    metric: Value,
    value: (f64, String),
}

/// The labels and the value of each series that a query gives now.
pub(super) fn query(
    context: &Context,
    environment: &Definition,
    query: &str,
) -> Result<Vec<(String, f64)>, Error> {
    let own = || context.services.value(&PROMETHEUS);
    let base = environment.prometheus.clone().map_or_else(own, |it| Ok(Some(it)))?;
    let url = base.and_then(|it| Url::join(&it, "/api/v1/query")).ok_or_else(|| {
        let message = format!("environment `{}` has no Prometheus to ask", environment.name);
        Error::new(
            Code::BadSetting,
            message,
            format!("Give it a `prometheus`. Or: {}", PROMETHEUS.how_to_set()),
        )
    })?;
    let failed = |code, why: &str| {
        let message = format!("Prometheus at {} did not answer `{query}`: {why}", url.shown());
        Error::new(code, message, "Check that it runs, and try the query there.")
    };
    let unreachable = |error: &(dyn std::error::Error + 'static)| {
        failed(Code::Network, &tenet_http::cause(error))
    };
    let mut address = url.to_send(None);
    address.query_pairs_mut().append_pair("query", query);
    let response = url.blocking_client().and_then(|it| it.get(address).timeout(PATIENCE).send());
    let (response, mut body) = (response.map_err(|it| unreachable(&it))?, Vec::new());
    let status = response.status();
    response.take(MAX_BYTES).read_to_end(&mut body).map_err(|it| unreachable(&it))?;
    if !status.is_success() {
        return Err(failed(Code::Network, &format!("{status}: {}", url.reason(&body, None))));
    }
    let unlike =
        || failed(Code::BadSetting, "it gave no instant vector or scalar of at most 4 MiB");
    let samples = match serde_json::from_slice::<Answer>(&body).map_err(|_| unlike())?.data {
        Data::Scalar((_, value)) => vec![("the result".to_owned(), value)],
        Data::Vector(all) => {
            all.into_iter().map(|it| (it.metric.to_string(), it.value.1)).collect()
        }
    };
    samples
        .into_iter()
        .map(|(name, value)| Ok((name, value.parse().map_err(|_| unlike())?)))
        .collect()
}
