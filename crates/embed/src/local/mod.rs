//! The model that runs in this process.

mod bert;
mod fetch;
mod folder;
mod weights;
mod word_piece;

use std::io::{self, Read};
use std::path::PathBuf;

use rayon::prelude::*;

pub use self::folder::{ModelFolder, Pin, PinnedModel};
use self::weights::Weights;
use self::word_piece::Vocabulary;
use crate::{EmbedError, Kind, Pace, Vector};

/// Enough rows for a product of matrices to run at full speed, and few enough to stay in cache.
const TEXTS_PER_PASS: usize = 8;

const WEIGHTS: Pin = Pin {
    name: "model.safetensors",
    bytes: 90_868_376,
    sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
};

const VOCABULARY: Pin = Pin {
    name: "vocab.txt",
    bytes: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};

pub const MINI_LM: PinnedModel = PinnedModel {
    name: "sentence-transformers/all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: &[WEIGHTS, VOCABULARY],
};

pub(crate) struct Model {
    weights_path: PathBuf,
    weights: Weights,
    vocabulary: Vocabulary,
}

impl Model {
    pub(crate) fn open(folder: &ModelFolder, pace: Pace) -> Result<Self, EmbedError> {
        let (weights, mut vocabulary) =
            (folder.open(&WEIGHTS, pace)?, folder.open(&VOCABULARY, pace)?);
        let unreadable =
            |pin, error: io::Error| folder.bad(pin, format!("cannot be read: {error}"));
        let mut pieces = String::new();
        vocabulary.read_to_string(&mut pieces).map_err(|error| unreadable(&VOCABULARY, error))?;
        Ok(Self {
            weights_path: folder.path().join(WEIGHTS.name),
            weights: Weights::map(&weights).map_err(|error| unreadable(&WEIGHTS, error))?,
            vocabulary: Vocabulary::new(&pieces),
        })
    }

    pub(crate) fn embed(&self, texts: &[&str], kind: Kind) -> Result<Vec<Vector>, EmbedError> {
        let passes = texts.par_chunks(TEXTS_PER_PASS).map(|texts| {
            let tokens = texts.iter().map(|text| self.vocabulary.tokens(text, kind.max_tokens()));
            let means = bert::encode(&self.weights, &tokens.collect::<Vec<_>>())?;
            means.iter().map(|mean| Vector::new(mean)).collect::<Option<Vec<_>>>()
        });
        let passes = passes.collect::<Option<Vec<_>>>().ok_or_else(|| EmbedError::BadModel {
            path: self.weights_path.clone(),
            problem: "does not hold the weights of this model".to_owned(),
        })?;
        Ok(passes.into_iter().flatten().collect())
    }
}
