//! How near in meaning code and knowledge are to a task.

use tenet_embed::{Cache, EmbedError, Embedder, Kind, Pace, Provider, Store, TextKey, Vector};
use tenet_graph::{Index, Place};
use tenet_record::Digest;

use crate::output::counted;
use crate::{Code, Context, Error};

/// Entries that one query embeds itself. `tenet embeddings index` does them all.
const MAX_NEW_TEXTS: usize = 8;

pub(crate) struct Similar {
    cache: Cache,
    provider: Provider,
    embedder: Embedder,
    code: Store,
    task: Vector,
}

impl Similar {
    /// `None` where embeddings are not set up. The error is a sentence for an answer's gaps.
    pub(crate) fn open(context: &Context, task: &str) -> Result<Option<Self>, String> {
        Self::try_open(context, task).map_err(|Error { message, hint, .. }| {
            format!("Embeddings were not used: {message}. {hint}")
        })
    }

    pub(crate) fn try_open(context: &Context, task: &str) -> Result<Option<Self>, Error> {
        let cache = cache(context);
        if !cache.exists() {
            return Ok(None);
        }
        let provider = Provider::configured(context.checkout())?;
        let embedder = Embedder::open(&provider, Pace::Query)?;
        let task = embedder.embed_prose(task)?;
        let code = cache.store(&provider, Kind::Code);
        Ok(Some(Self { cache, provider, embedder, code, task }))
    }

    /// The nearest symbols with their cosines, best first, and a sentence if some have no vector.
    pub(crate) fn places(&self, index: &Index, most: usize) -> (Vec<(Place, f32)>, Option<String>) {
        let (mut near, mut missing) = (Vec::new(), 0);
        for (symbol, key) in self.cache.listing(index).symbols() {
            match self.code.cosine(key, &self.task) {
                Some(cosine) => near.push((Place::from(symbol), cosine)),
                None => missing += 1,
            }
        }
        let by_rank = |a: &(Place, f32), b: &(Place, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if most < near.len() {
            near.select_nth_unstable_by(most, by_rank);
            near.truncate(most);
        }
        near.sort_unstable_by(by_rank);
        let gap = (missing > 0).then(|| {
            let symbols = counted(missing, "symbol");
            format!("Embeddings lack {symbols}. `tenet embeddings index` adds what is new.")
        });
        (near, gap)
    }

    pub(crate) fn known(&self, keys: impl Iterator<Item = TextKey>) -> Vec<Option<f32>> {
        let store = self.cache.store(&self.provider, Kind::Prose);
        keys.map(|key| store.cosine(key, &self.task)).collect()
    }

    /// The task, as the projection's vectors are compared with it.
    pub(crate) fn query(&self) -> (Digest, &[i8]) {
        (crate::projecting::model(&self.provider), self.task.steps())
    }

    /// The cosine of each text with the task. The first few that have no vector yet get one now.
    pub(crate) fn texts(&self, texts: &[&str]) -> Vec<Option<f32>> {
        let mut store = self.cache.store(&self.provider, Kind::Prose);
        let keys: Vec<_> = texts.iter().map(|text| TextKey::of(text)).collect();
        let mut cosines: Vec<_> = keys.iter().map(|&key| store.cosine(key, &self.task)).collect();
        let new = (0..texts.len()).filter(|&at| cosines[at].is_none() && !texts[at].is_empty());
        let new: Vec<_> = new.take(MAX_NEW_TEXTS).collect();
        let new_texts: Vec<_> = new.iter().map(|&at| texts[at]).collect();
        let vectors = self.embedder.embed(&new_texts, Kind::Prose).unwrap_or_default();
        for (&at, vector) in new.iter().zip(&vectors) {
            cosines[at] = vector.cosine(&self.task);
        }
        // A read still answers when the cache cannot be written.
        if !vectors.is_empty() && store.add(new.iter().map(|&at| keys[at]).zip(&vectors)).is_ok() {
            store.tidy(&keys.into_iter().collect());
        }
        cosines
    }
}

pub(crate) fn cache(context: &Context) -> Cache {
    Cache::new(context.checkout(), context.settings.cache_dir.as_deref())
}

impl From<EmbedError> for Error {
    fn from(error: EmbedError) -> Self {
        let (code, hint) = match error {
            EmbedError::Git(error) => return error.into(),
            EmbedError::Setting { .. } => {
                (Code::BadSetting, "`tenet embeddings --help` lists the settings.")
            }
            EmbedError::NoModelFolder => (Code::BadSetting, "Set TENET_MODEL_DIR."),
            EmbedError::NoModel(_) => (Code::BadModel, "Get it with `tenet embeddings fetch`."),
            EmbedError::BadModel { .. } => {
                (Code::BadModel, "Replace it with `tenet embeddings fetch`.")
            }
            EmbedError::Fetch { .. } => (
                Code::Network,
                "Check the connection and try again, or set HF_ENDPOINT to a mirror.",
            ),
            EmbedError::Endpoint { status: Some(401 | 403), .. } => {
                (Code::Network, "Put a key that it accepts in TENET_EMBEDDINGS_KEY.")
            }
            EmbedError::Endpoint { status: Some(429 | 500..), .. } => {
                (Code::Network, "Try again later.")
            }
            EmbedError::Endpoint { .. } => (
                Code::Network,
                "Check that it runs, and the settings that `tenet embeddings --help` lists.",
            ),
            EmbedError::WriteModel(..) => (Code::Io, "Set TENET_MODEL_DIR to a writable folder."),
            EmbedError::WriteCache(..) => (Code::Io, "Set TENET_CACHE_DIR to a writable folder."),
        };
        Self::new(code, error, hint)
    }
}

#[cfg(test)]
mod tests;
