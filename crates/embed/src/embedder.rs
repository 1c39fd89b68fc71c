use crate::endpoint::Client;
use crate::local::Model;
use crate::{EmbedError, Provider, Store, TextKey, Vector};

/// About two seconds of work for a small machine, and so the most that a kill loses.
const TEXTS_PER_SAVE: usize = 256;

/// Turns texts into vectors.
pub struct Embedder(Engine);

enum Engine {
    Local(Model),
    Endpoint(Client),
}

/// What a text is, which decides how much of it is read and where its vector is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A symbol's passage.
    Code,
    /// A task, or an entry of knowledge.
    Prose,
}

/// Whether somebody waits for an answer that could do without vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Trusts model files that are untouched since they were checked, and asks an endpoint once.
    Query,
    /// Hashes the model's files, and gives an endpoint time and further tries.
    Bulk,
}

impl Kind {
    /// Time grows with the length, and the local model was trained on 128 tokens.
    pub(crate) fn max_tokens(self) -> usize {
        match self {
            Self::Code => 64,
            Self::Prose => 128,
        }
    }

    /// The start of a text: as much as its tokens can take, and less than endpoints refuse.
    fn start_of(self, text: &str) -> &str {
        &text[..text.floor_char_boundary(self.max_tokens() * 8)]
    }
}

impl Embedder {
    /// Downloads nothing and sends nothing.
    pub fn open(provider: &Provider, pace: Pace) -> Result<Self, EmbedError> {
        Ok(Self(match provider {
            Provider::Local(folder) => Engine::Local(Model::open(folder, pace)?),
            Provider::Endpoint(endpoint) => Engine::Endpoint(Client::new(endpoint, pace)?),
        }))
    }

    /// One vector for each text, in order.
    pub fn embed(&self, texts: &[&str], kind: Kind) -> Result<Vec<Vector>, EmbedError> {
        let texts: Vec<_> = texts.iter().map(|text| kind.start_of(text)).collect();
        match &self.0 {
            Engine::Local(model) => model.embed(&texts, kind),
            Engine::Endpoint(client) => client.embed(&texts),
        }
    }

    pub fn embed_prose(&self, text: &str) -> Result<Vector, EmbedError> {
        Ok(self.embed(&[text], Kind::Prose)?.pop().expect("each text has a vector"))
    }

    /// Embeds texts into a store, saving as it goes. `progress` is told how many are saved.
    pub fn fill(
        &self,
        store: &mut Store,
        texts: &[String],
        mut progress: impl FnMut(usize),
    ) -> Result<(), EmbedError> {
        let mut done = 0;
        for batch in texts.chunks(TEXTS_PER_SAVE) {
            progress(done);
            let batch: Vec<_> = batch.iter().map(String::as_str).collect();
            let vectors = self.embed(&batch, store.kind)?;
            store.add(batch.iter().map(|text| TextKey::of(text)).zip(&vectors))?;
            done += batch.len();
        }
        Ok(())
    }
}
