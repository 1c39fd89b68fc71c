//! A person's secrets, outside every repository. Each has a file that only they can read, which
//! holds its value or says that the system's keyring does.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_state::Label;

use crate::{Code, Error};

const SERVICE: &str = "tenet";
pub(crate) const CLIENT_SECRET_VARIABLE: &str = "TENET_OIDC_SECRET";
/// No gate needs the key of a model or a forge, wherever that is kept.
const KEYS: [&str; 14] = [
    crate::services::PROMETHEUS.variable,
    crate::services::LEDGER.variable,
    crate::services::BUS.variable,
    crate::services::SEAL_KEY.variable,
    crate::forging::TOKEN_VARIABLE,
    CLIENT_SECRET_VARIABLE,
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "GEMINI_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "TENET_EMBEDDINGS_KEY",
];

/// What stands in a text where a secret was.
pub(crate) const MASK: &str = "(a secret)";
/// A shorter text would turn up by chance.
pub(crate) const MIN_BYTES: usize = 8;

/// Every value that this process has met, which stays secret after a rotation. It never asks the
/// keyring for all, since that could open a dialog at every write.
static MET: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// It has no `Debug`, which would print the value.
#[derive(Serialize, Deserialize)]
pub(crate) struct Secret {
    /// Absent when the keyring has it.
    value: Option<String>,
    pub(crate) version: u32,
    pub(crate) time: Timestamp,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Store {
    Keyring,
    File,
}

pub(crate) fn folder() -> Result<PathBuf, Error> {
    Ok(crate::local::home()?.join("secrets"))
}

fn path(name: &Label) -> Result<PathBuf, Error> {
    Ok(folder()?.join(format!("{}.json", name.as_str().replace('/', "+"))))
}

pub(crate) fn names() -> Vec<Label> {
    let files =
        folder().ok().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let names = files.filter_map(|it| {
        it.file_name().to_str()?.strip_suffix(".json")?.replace('+', "/").parse().ok()
    });
    Vec::from_iter(BTreeSet::from_iter(names))
}

fn entry(name: &Label) -> keyring::Result<keyring::Entry> {
    keyring::Entry::new(SERVICE, name.as_str())
}

fn locked(error: keyring::Error) -> Error {
    let hint = "Unlock the keyring. A machine without one can use `--store file`.";
    Error::new(Code::Io, format!("the keyring did not answer: {error}"), hint)
}

fn failed(name: &Label, error: impl std::fmt::Display) -> Error {
    let place = path(name).map(|it| it.display().to_string()).unwrap_or_default();
    Error::new(
        Code::Io,
        format!("cannot use {place}: {error}"),
        "Check its permissions, or remove it and set the secret again.",
    )
}

impl Secret {
    pub(crate) fn read(name: &Label) -> Result<Option<Self>, Error> {
        match fs::read(path(name)?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(failed(name, error)),
            // The parser's own message can quote the file.
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| failed(name, "it is damaged")),
        }
    }

    pub(crate) fn store(&self) -> Store {
        if self.value.is_some() { Store::File } else { Store::Keyring }
    }

    /// With no store named, it goes to the keyring if that takes it.
    pub(crate) fn write(
        name: &Label,
        value: &str,
        store: Option<Store>,
        old: Option<&Self>,
    ) -> Result<Self, Error> {
        let offer = || entry(name)?.set_password(value);
        let is_in_file = match store {
            Some(Store::Keyring) => offer().map(|()| false).map_err(locked)?,
            Some(Store::File) => true,
            None => offer().is_err(),
        };
        let (version, time) = (old.map_or(1, |it| it.version + 1), crate::writing::now());
        let (secret, folder, path) = (
            Self { value: is_in_file.then(|| value.to_owned()), version, time },
            folder()?,
            path(name)?,
        );
        let write = || {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            // A temporary file is made with mode 0600.
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(&serde_json::to_vec(&secret)?)?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            fs::File::open(&folder)?.sync_all()
        };
        write().map_err(|error| failed(name, error))?;
        if is_in_file && old.is_some_and(|old| old.store() == Store::Keyring) {
            entry(name).and_then(|it| it.delete_credential()).map_err(locked)?;
        }
        Ok(secret)
    }

    pub(crate) fn remove(&self, name: &Label) -> Result<(), Error> {
        match (self.store() == Store::Keyring).then(|| entry(name)?.delete_credential()) {
            None | Some(Ok(()) | Err(keyring::Error::NoEntry)) => {}
            Some(Err(error)) => return Err(locked(error)),
        }
        fs::remove_file(path(name)?).map_err(|error| failed(name, error))
    }
}

/// It is read at each use, so a rotation reaches a running worker.
pub(crate) fn value(name: &Label) -> Result<String, Error> {
    let hint = format!("Pipe it to `tenet secret set {name}`.");
    let none = || Error::new(Code::BadSetting, format!("there is no secret `{name}`"), hint);
    let value = match Secret::read(name)?.ok_or_else(none)?.value {
        Some(value) => value,
        None => entry(name).and_then(|it| it.get_password()).map_err(locked)?,
    };
    Ok(meet(value))
}

/// Keeps a value out of all that this process records or shows to a model.
pub(crate) fn meet(value: String) -> String {
    MET.lock().unwrap_or_else(PoisonError::into_inner).insert(value.clone());
    value
}

/// The files are read each time, so a running worker learns of a new secret.
fn known() -> BTreeSet<String> {
    let kept =
        Vec::from_iter(names().into_iter().filter_map(|name| Secret::read(&name).ok()??.value));
    let mut met = MET.lock().unwrap_or_else(PoisonError::into_inner);
    met.extend(kept.into_iter().filter(|value| value.len() >= MIN_BYTES));
    met.clone()
}

/// It also finds a value that is escaped for JSON, or whose lines have been numbered or quoted.
pub(crate) fn scrub(text: &str) -> String {
    let mut forms = Vec::new();
    for value in known() {
        for part in [value.as_str()].into_iter().chain(value.lines().map(str::trim)) {
            let quoted = serde_json::Value::from(part).to_string();
            forms.extend(
                (part.len() >= MIN_BYTES)
                    .then(|| [quoted[1..quoted.len() - 1].to_owned(), part.to_owned()])
                    .into_iter()
                    .flatten(),
            );
        }
    }
    forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
    forms.iter().fold(text.to_owned(), |text, form| text.replace(form, MASK))
}

fn holds(known: &BTreeSet<String>, body: &[u8]) -> bool {
    known.iter().any(|value| memchr::memmem::find(body, value.as_bytes()).is_some())
}

/// No option lets one of these through.
pub(crate) fn screen(what: &str, body: &[u8]) -> Result<(), Error> {
    if !holds(&known(), body) {
        return Ok(());
    }
    let hint = "Nothing was written. Name the secret, and leave its value out.";
    Err(Error::new(Code::Secret, format!("{what} holds the value of a stored secret"), hint))
}

/// The variables of this process that code from the repository must not inherit.
pub(crate) fn variables() -> Vec<OsString> {
    let known = known();
    let is_secret = |(name, value): &(OsString, OsString)| {
        KEYS.iter().any(|key| name == key) || holds(&known, value.as_encoded_bytes())
    };
    std::env::vars_os().filter(is_secret).map(|(name, _)| name).collect()
}
