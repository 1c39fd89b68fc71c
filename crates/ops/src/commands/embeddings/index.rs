use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_embed::{Embedder, Kind, Pace, Provider, TextKey};

use crate::output::counted;
use crate::record::Texts;
use crate::{Access, Context, Error, Operation, Page, Phase, Progress, Render, similar};

/// Embed the symbols and ratified entries that have no vector yet
///
/// This turns embeddings on for the repository. No query embeds code, so run it again as the code
/// changes. If it is stopped, what it has done is kept.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet embeddings index")]
pub struct Index {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Embedded {
    pub model: String,
    /// Null for the local model.
    pub endpoint: Option<String>,
    pub symbols: usize,
    pub entries: usize,
    /// Texts that were embedded in this run.
    pub embedded: usize,
}

impl Operation for Index {
    type Answer = Embedded;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Embedded, Error> {
        let provider = Provider::configured(context.checkout())?;
        let embedder = Embedder::open(&provider, Pace::Bulk)?;
        // A provider that does not work must not turn embeddings on.
        let width = embedder.embed_prose("tenet")?.width();
        let cache = similar::cache(context);
        let waiting = Progress { phase: Phase::Waiting, done: 0, total: 0 };
        let _lock = cache.lock(|| context.host.progress(waiting))?;
        let [mut code, mut prose] = [Kind::Code, Kind::Prose].map(|it| cache.store(&provider, it));
        code.keep_width(width);
        prose.keep_width(width);

        let (listing, passages) = context.with_index(|index| {
            let listing = cache.listing(index);
            let passages = listing.missing(index, &code);
            Ok((listing, passages))
        })?;
        embedder.fill(&mut code, &passages, |done| {
            context.host.count("Embedding code", "symbols", done, passages.len());
        })?;
        cache.tidy(&provider, &mut code, &listing);

        let entries = ratified_texts(context).unwrap_or_else(|error| {
            context.host.warn(&format!("knowledge was not embedded: {error}"));
            BTreeSet::new()
        });
        let new = entries.iter().filter(|text| !prose.contains(TextKey::of(text)));
        let new: Vec<_> = new.cloned().collect();
        embedder.fill(&mut prose, &new, |done| {
            context.host.count("Embedding knowledge", "entries", done, new.len());
        })?;
        prose.tidy(&entries.iter().map(|text| TextKey::of(text)).collect());

        Ok(Embedded {
            model: provider.model().to_owned(),
            endpoint: provider.url(),
            symbols: listing.symbols().count(),
            entries: entries.len(),
            embedded: passages.len() + new.len(),
        })
    }
}

fn ratified_texts(context: &Context) -> Result<BTreeSet<String>, Error> {
    context.replica()?.view()?.ask(|view| {
        let digests: Vec<_> = view.state().ratified().iter().map(|it| it.proposal.text).collect();
        let texts = Texts::read(view, digests.iter().copied())?;
        Ok(digests.iter().filter_map(|digest| texts.get(*digest)).collect())
    })
}

impl Render for Embedded {
    fn render(&self, page: &mut Page) {
        page.line(format!(
            "{} and {} have vectors ({} made in this run), from {} {}.",
            counted(self.symbols, "symbol"),
            counted(self.entries, "entry"),
            self.embedded,
            self.model,
            super::status::whereabouts(self.endpoint.as_deref()),
        ));
    }
}
