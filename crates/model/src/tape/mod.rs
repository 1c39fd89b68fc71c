//! The calls of a run, kept as a folder with one JSON file for each.

mod outline;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use self::outline::Outline;
use crate::{Prompt, Reply};

const FORMAT: u64 = 1;
const KEY_CHARS_IN_NAME: usize = 16;

pub struct Tape {
    folder: PathBuf,
    /// By key and occurrence. `None` while recording.
    calls: Option<BTreeMap<(String, u32), Content>>,
    /// How often each key has been kept or played.
    counts: Mutex<HashMap<String, u32>>,
}

#[derive(Debug, thiserror::Error)]
pub enum TapeError {
    #[error("cannot read the tape at {}: {}", .0.display(), .1)]
    Read(PathBuf, #[source] io::Error),
    #[error("cannot write the tape at {}: {}", .0.display(), .1)]
    Write(PathBuf, #[source] io::Error),
    #[error("the tape's file {} {problem}", path.display())]
    Damaged { path: PathBuf, problem: String },
    #[error("the call was protected, so the tape has only its digests and cannot replay it")]
    Protected,
    #[error("the tape has no answer for this prompt: {0}")]
    Miss(String),
}

#[derive(Serialize, Deserialize)]
struct Call {
    format: u64,
    key: String,
    /// From 1, among the calls of the run that have this key.
    occurrence: u32,
    content: Content,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Content {
    Open { model: String, prompt: Outline, reply: Reply },
    Protected { reply_sha256: String },
}

impl Tape {
    /// Calls that are in the folder already stay, unless this run repeats them.
    pub fn recording(folder: &Path) -> Result<Self, TapeError> {
        fs::create_dir_all(folder).map_err(|error| TapeError::Write(folder.to_owned(), error))?;
        Ok(Self { folder: folder.to_owned(), calls: None, counts: Mutex::default() })
    }

    pub fn replaying(folder: &Path) -> Result<Self, TapeError> {
        let unreadable = |error| TapeError::Read(folder.to_owned(), error);
        let mut calls = BTreeMap::new();
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".json") && !name.starts_with('.') {
                let Call { key, occurrence, content, .. } = read(&entry.path())?;
                calls.insert((key, occurrence), content);
            }
        }
        Ok(Self { folder: folder.to_owned(), calls: Some(calls), counts: Mutex::default() })
    }

    pub fn is_replaying(&self) -> bool {
        self.calls.is_some()
    }

    /// A tape that is replaying stays as it is.
    pub fn keep(
        &self,
        prompt: &Prompt,
        model: &str,
        reply: &Reply,
        is_protected: bool,
    ) -> Result<(), TapeError> {
        if self.is_replaying() {
            return Ok(());
        }
        let prompt = Outline::of(prompt);
        let key = prompt.key();
        let content = match is_protected {
            true => Content::Protected { reply_sha256: sha256(&reply.to_string()) },
            false => Content::Open { model: model.to_owned(), prompt, reply: reply.clone() },
        };
        let mut counts = self.counts();
        let count = counts.entry(key.clone()).or_default();
        let occurrence = *count + 1;
        let path = self.folder.join(format!("{}-{occurrence}.json", &key[..KEY_CHARS_IN_NAME]));
        let call = Call { format: FORMAT, key, occurrence, content };
        self.write(&path, &call).map_err(|error| TapeError::Write(path, error))?;
        *count = occurrence;
        Ok(())
    }

    /// The model that answered, and its reply.
    pub fn play(&self, prompt: &Prompt, is_protected: bool) -> Result<(String, Reply), TapeError> {
        let prompt = Outline::of(prompt);
        let key = prompt.key();
        let mut counts = self.counts();
        let count = counts.entry(key.clone()).or_default();
        match self.calls.as_ref().and_then(|calls| calls.get(&(key, *count + 1))) {
            Some(Content::Open { model, reply, .. }) => {
                *count += 1;
                Ok((model.clone(), reply.clone()))
            }
            Some(Content::Protected { .. }) => Err(TapeError::Protected),
            None => Err(TapeError::Miss(self.explain_miss(&prompt, *count, is_protected))),
        }
    }

    fn explain_miss(&self, prompt: &Outline, played: u32, is_protected: bool) -> String {
        let Some(calls) = self.calls.as_ref().filter(|calls| !calls.is_empty()) else {
            return "the tape is empty".to_owned();
        };
        if played > 0 {
            return format!("occurrence {} of it was never recorded", played + 1);
        }
        if is_protected {
            return "it is protected, so it is not compared with the recorded ones".to_owned();
        }
        let open = calls.values().filter_map(|content| match content {
            Content::Open { prompt, .. } => Some(prompt),
            Content::Protected { .. } => None,
        });
        let Some(nearest) = open.min_by_key(|recorded| prompt.distance(recorded)) else {
            return "every recorded call is protected, so none can be compared with it".to_owned();
        };
        prompt.difference(nearest).unwrap_or_else(|| "occurrence 1 of it was never recorded".into())
    }

    fn counts(&self) -> MutexGuard<'_, HashMap<String, u32>> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, path: &Path, call: &Call) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(format!("{:#}\n", json!(call)).as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}

fn read(path: &Path) -> Result<Call, TapeError> {
    let damaged = |problem| TapeError::Damaged { path: path.to_owned(), problem };
    let bytes = fs::read(path).map_err(|error| TapeError::Read(path.to_owned(), error))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let json: Value =
        serde_json::from_slice(bytes).map_err(|error| damaged(format!("is not JSON: {error}")))?;
    if let Some(format) = json["format"].as_u64().filter(|format| *format != FORMAT) {
        return Err(damaged(format!("has format {format}, and this build reads only {FORMAT}")));
    }
    let call: Call = serde_json::from_value(json)
        .map_err(|error| damaged(format!("is not a recorded call: {error}")))?;
    match &call.content {
        Content::Open { prompt, .. } if prompt.key() != call.key => {
            Err(damaged("has a prompt that does not match its key".to_owned()))
        }
        _ => Ok(call),
    }
}

fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
