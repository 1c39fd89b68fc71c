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
    Scalar((f64, Number)),
}

#[derive(Deserialize)]
struct Series {
    metric: Value,
    value: (f64, Number),
}

/// Prometheus quotes it, since JSON has no `NaN` or `+Inf`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Number(f64);

impl TryFrom<String> for Number {
    type Error = std::num::ParseFloatError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

/// The labels and the value of each series.
type Samples = Vec<(String, f64)>;

/// What a query gives now.
pub(super) fn query(
    context: &Context,
    environment: &Definition,
    query: &str,
) -> Result<Samples, Error> {
    ask(&address(context, environment)?, query).map(samples)
}

/// For a query that is to give nothing while all is well, which a scalar never does.
pub(super) fn series(
    context: &Context,
    environment: &Definition,
    query: &str,
) -> Result<Samples, Error> {
    match ask(&address(context, environment)?, query)? {
        Data::Scalar(_) => Err(Error::new(
            Code::BadSetting,
            format!("`{query}` is a scalar, so it would always fire"),
            "Compare a metric, as in `up == 0`.",
        )),
        vector => Ok(samples(vector)),
    }
}

/// Refuses a query that no reflex could use. Whoever proposes one may have no way to Prometheus.
pub(crate) fn try_out(
    context: &Context,
    environment: &Definition,
    query: &str,
) -> Result<(), Error> {
    match series(context, environment, query) {
        Ok(series) if series.is_empty() => {}
        Ok(_) => {
            context.host.warn("its query gives a series now, so it would fire once it is ratified")
        }
        Err(error) if error.code == Code::Network || address(context, environment).is_err() => {
            context.host.warn(&format!("its query was not tried: {error}"));
        }
        Err(error) => return Err(Error { code: Code::Usage, ..error }),
    }
    Ok(())
}

fn address(context: &Context, environment: &Definition) -> Result<Url, Error> {
    let own = || context.services.value(&PROMETHEUS);
    let base = environment.prometheus.clone().map_or_else(own, |it| Ok(Some(it)))?;
    base.and_then(|it| Url::join(&it, "/api/v1/query")).ok_or_else(|| {
        let message = format!("environment `{}` has no Prometheus to ask", environment.name);
        Error::new(
            Code::BadSetting,
            message,
            format!("Give it a `prometheus`. Or: {}", PROMETHEUS.how_to_set()),
        )
    })
}

fn ask(url: &Url, query: &str) -> Result<Data, Error> {
    let failed = |code, why: &str| {
        let message = format!("Prometheus at {} did not answer `{query}`: {why}", url.shown());
        let hint = match code {
            Code::Network => "Check that it runs, and try the query there.",
            _ => "Mend the query, and try it there.",
        };
        Error::new(code, message, hint)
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
        let code =
            if matches!(status.as_u16(), 400 | 422) { Code::BadSetting } else { Code::Network };
        return Err(failed(code, &format!("{status}: {}", url.reason(&body, None))));
    }
    let unlike = "it gave no instant vector or scalar of at most 4 MiB";
    Ok(serde_json::from_slice::<Answer>(&body).map_err(|_| failed(Code::BadSetting, unlike))?.data)
}

fn samples(data: Data) -> Samples {
    match data {
        Data::Scalar((_, value)) => vec![("the result".to_owned(), value.0)],
        Data::Vector(all) => {
            all.into_iter().map(|it| (it.metric.to_string(), it.value.1.0)).collect()
        }
    }
}
