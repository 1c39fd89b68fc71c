use schemars::JsonSchema;
use serde::Serialize;
use tenet_embed::{Kind, Pace, Provider};

use super::megabytes;
use crate::output::counted;
use crate::{Access, Context, Error, Operation, Page, Render, Style, similar};

/// Say which model is in use, and how many symbols have a vector
///
/// It checks the local model's files, and sends nothing to an endpoint.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet embeddings status")]
pub struct Status {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Standing {
    /// Whether queries in this repository use embeddings.
    pub enabled: bool,
    pub model: String,
    /// Null for the local model.
    pub endpoint: Option<String>,
    /// Why the local model cannot be used.
    pub problem: Option<Error>,
    /// Symbols that have a vector.
    pub current: usize,
    pub missing: usize,
    pub cache_bytes: u64,
}

impl Operation for Status {
    type Answer = Standing;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Standing, Error> {
        let provider = Provider::configured(context.checkout())?;
        let problem = match &provider {
            Provider::Local(folder) => folder.check(Pace::Bulk).err().map(Error::from),
            Provider::Endpoint(_) => None,
        };
        let cache = similar::cache(context);
        let [code, prose] = [Kind::Code, Kind::Prose].map(|kind| cache.store(&provider, kind));
        let listing = context.with_index(|index| Ok(cache.listing(index)))?;
        let current = listing.symbols().filter(|&(_, key)| code.contains(key)).count();
        Ok(Standing {
            enabled: cache.exists(),
            model: provider.model().to_owned(),
            endpoint: provider.url(),
            problem,
            current,
            missing: listing.symbols().count() - current,
            cache_bytes: (code.size_bytes() + prose.size_bytes()) as u64,
        })
    }
}

impl Render for Standing {
    fn render(&self, page: &mut Page) {
        let state = if self.enabled { "on" } else { "off" };
        page.line(format!("Embeddings are {state} in this repository."));
        page.line(format!("Model: {} {}.", self.model, whereabouts(self.endpoint.as_deref())));
        let symbols = counted(self.current + self.missing, "symbol");
        let size = megabytes(self.cache_bytes);
        page.line(format!("Vectors: for {} of {symbols}, in {size}.", self.current));
        if let Some(Error { message, hint, .. }) = &self.problem {
            page.line(format!("Problem: {message}."));
            page.styled(Style::Aside, hint);
        } else if self.missing > 0 {
            page.styled(Style::Aside, "`tenet embeddings index` makes those that are missing.");
        }
    }
}

pub(super) fn whereabouts(endpoint: Option<&str>) -> String {
    endpoint.map_or_else(|| "on this machine".to_owned(), |url| format!("at {url}"))
}
