//! The last briefs, for feedback and follow-ups to name. They are in the cache, because a read
//! writes nowhere else.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tenet_record::Digest;
use tenet_search::{Gist, Ranker};

use crate::{Code, Context, Error, ids};

const KEPT: usize = 500;
/// So many more gather before the oldest are removed, so that few briefs pay for it.
const SLACK: usize = 100;
/// One brief in so many, by its digest, counts the others.
const COUNTERS: u8 = 16;

#[derive(Serialize, Deserialize)]
pub(crate) struct Given {
    pub(crate) digest: Digest,
    /// Its first line.
    pub(crate) task: String,
    pub(crate) gist: Gist,
    pub(crate) ranker: Ranker,
    /// Absent if the first file was not the ranker's own choice.
    pub(crate) confidence: Option<f32>,
    /// Path and symbol, best first.
    pub(crate) code: Vec<(String, Option<String>)>,
    /// With what the briefs that it follows handed over.
    pub(crate) handed: Handed,
}

/// Fingerprints of lines, pointers and entries.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Handed(pub(crate) BTreeSet<u64>);

impl Handed {
    pub(crate) fn fingerprint(parts: &[&str]) -> u64 {
        parts
            .iter()
            .fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part.as_bytes(), seed))
    }

    pub(crate) fn has(&self, fingerprint: u64) -> bool {
        self.0.contains(&fingerprint)
    }
}

impl Given {
    pub(crate) fn save(&self, context: &Context) -> io::Result<()> {
        let folder = folder(context);
        fs::create_dir_all(&folder)?;
        let create = |path: &std::path::Path| fs::File::create_new(path);
        let mut file = tempfile::Builder::new().make_in(&folder, create)?;
        io::Write::write_all(&mut file, &serde_json::to_vec(self)?)?;
        file.persist(folder.join(self.digest.to_string()))?;
        if !self.digest.bytes()[0].is_multiple_of(COUNTERS) {
            return Ok(());
        }
        if fs::read_dir(&folder)?.count() > KEPT + SLACK {
            super::keep_newest(&folder, KEPT);
        }
        Ok(())
    }

    pub(crate) fn named(context: &Context, typed: &str) -> Result<Self, Error> {
        let known = super::digests_in(&folder(context));
        let hint = format!("Its id is on a brief's first line. This clone keeps its last {KEPT}.");
        let digest =
            ids::complete(typed, known)?.ok_or_else(|| ids::unknown("brief", typed, hint))?;
        let read = fs::read(folder(context).join(digest.to_string()));
        read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(|error| {
            let message =
                format!("what was kept of brief {} cannot be read: {error}", digest.short());
            Error::new(Code::Io, message, "Ask for the brief again.")
        })
    }
}

fn folder(context: &Context) -> PathBuf {
    context.cache_folder().join("briefs-1")
}
