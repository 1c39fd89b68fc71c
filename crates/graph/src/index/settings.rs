//! The `[index]` table of `tenet.toml`.

use std::io::Read;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tenet_syntax::Language;

use crate::{FileId, Index};

const FILE: &str = "tenet.toml";
const TABLES: [&str; 12] = [
    "change",
    "environment",
    "gate",
    "hooks",
    "index",
    "knowledge",
    "model",
    "part",
    "record",
    "schedule",
    "taint",
    "workflow",
];
const MAX_BYTES: u64 = 1 << 20;
const LIMITS_KIB: std::ops::RangeInclusive<u64> = 1..=256 << 10;
/// Imports are resolved through these, so `include` need not name them.
const MANIFESTS: [&str; 5] = ["Cargo.toml", "go.mod", "package.json", "tsconfig", "jsconfig"];

#[derive(Debug, thiserror::Error)]
#[error("{FILE}{}: {why}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct SettingsError {
    pub line: Option<u32>,
    pub why: String,
    /// Whether the file is TOML at all, so that the fault is one table's.
    pub is_toml: bool,
}

/// Other tables belong to other crates.
#[derive(Default, Deserialize)]
struct File {
    #[serde(default)]
    index: Table,
}

#[derive(Deserialize, Hash)]
#[serde(default, deny_unknown_fields)]
struct Table {
    include: Vec<String>,
    exclude: Vec<String>,
    max_file_kib: u64,
    max_document_kib: u64,
}

impl Default for Table {
    fn default() -> Self {
        Self {
            include: Vec::new(),
            exclude: Vec::new(),
            max_file_kib: 4 << 10,
            max_document_kib: 32 << 10,
        }
    }
}

pub(super) struct Settings {
    table: Table,
    include: Gitignore,
    exclude: Gitignore,
}

/// The tables of `tenet.toml` that `T` has fields for. An absent file reads as an empty one.
pub fn read_settings<T: DeserializeOwned>(root: &Path) -> Result<T, SettingsError> {
    let (path, mut bytes) = (root.join(FILE), Vec::new());
    if path.is_file() {
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|cause| error(cause.kind().to_string()))?;
    }
    parse_settings(&bytes)
}

/// As [`read_settings`], for the file as a commit has it.
pub fn parse_settings<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, SettingsError> {
    let text = tenet_syntax::decode(bytes).filter(|_| bytes.len() as u64 <= MAX_BYTES);
    let text = text.ok_or_else(|| error("it is binary, or larger than 1 MiB".to_owned()))?;
    toml::from_str(&text).map_err(|cause| SettingsError {
        line: cause.span().map(|span| tenet_syntax::Lines::of(&text).line_at(span.start as u32)),
        why: cause.message().trim().to_owned(),
        is_toml: toml::from_str::<toml::Table>(&text).is_ok(),
    })
}

/// Whether the index could work by the file under `root`.
pub fn check_settings(root: &Path) -> Result<(), SettingsError> {
    Settings::read(root).map(drop)
}

fn error(why: String) -> SettingsError {
    SettingsError { line: None, why, is_toml: true }
}

impl Settings {
    pub(super) fn read(root: &Path) -> Result<Self, SettingsError> {
        let File { index: table } = read_settings(root)?;
        if let Some(limit) = [table.max_file_kib, table.max_document_kib]
            .iter()
            .find(|limit| !LIMITS_KIB.contains(limit))
        {
            return Err(error(format!(
                "a size of {limit} KiB is not from 1 to {}",
                LIMITS_KIB.end()
            )));
        }
        let compile = |patterns: &[String]| {
            let mut builder = GitignoreBuilder::new("");
            for pattern in patterns {
                // Git takes `./src` literally, and so as nothing.
                let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
                builder.add_line(None, anchored.as_deref().unwrap_or(pattern))?;
            }
            builder.build()
        };
        let [include, exclude] = [&table.include, &table.exclude]
            .map(|patterns| compile(patterns).map_err(|cause| error(cause.to_string())));
        Ok(Self { include: include?, exclude: exclude?, table })
    }

    /// Differs between settings that can treat a file differently.
    pub(super) fn fingerprint(&self) -> u64 {
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &self.table)
    }

    pub(super) fn leaves_out(&self, path: &str) -> bool {
        let matches =
            |patterns: &Gitignore| patterns.matched_path_or_any_parents(path, false).is_ignore();
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_manifest = || MANIFESTS.iter().any(|manifest| name.starts_with(manifest));
        matches(&self.exclude)
            || !(self.include.is_empty() || matches(&self.include) || is_manifest())
    }

    pub(super) fn limit_bytes(&self, language: Language) -> u64 {
        (if is_container(language) { self.table.max_document_kib } else { self.table.max_file_kib })
            << 10
    }
}

/// A newer release may know them, so they are no error.
pub(super) fn unknown_keys(index: &Index) -> Option<(FileId, String)> {
    let file = index.file(FILE)?;
    let keys = toml::from_str::<toml::Table>(&index.source(file)).ok()?;
    let keys = keys.keys().filter(|key| !TABLES.contains(&key.as_str()));
    let keys: Vec<_> = keys.map(|key| format!("`{key}`")).collect();
    (!keys.is_empty()).then(|| (file, format!("no setting is called {}", keys.join(" or "))))
}

pub(super) fn is_container(language: Language) -> bool {
    matches!(language, Language::Format(format) if format.is_container())
}
