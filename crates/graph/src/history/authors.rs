use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tenet_git::{Checkout, GitError};

use super::{History, log};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Author {
    pub name: Box<str>,
    pub email: Box<str>,
}

impl History {
    /// For each author as the commits have them, the one that the mailmap makes of it. That is not
    /// kept, because the mailmap changes without `HEAD`.
    pub fn authors(&self, checkout: &Checkout) -> Result<FxHashMap<&Author, Author>, GitError> {
        let written: BTreeSet<_> = self.commits.iter().map(|commit| &commit.author).collect();
        let input = written.iter().map(|Author { name, email }| format!("{name} <{email}>\n"));
        let mapped =
            log::offline(checkout, &["check-mailmap", "--stdin"], &input.collect::<String>())?;
        let mapped = String::from_utf8_lossy(&mapped);
        let mut lines = mapped.lines();
        let authors = written.into_iter().map(|written| {
            let parts = lines.next().and_then(|line| line.strip_suffix('>')?.split_once('<'));
            let mapped =
                parts.map(|(name, email)| Author { name: name.trim().into(), email: email.into() });
            (written, mapped.unwrap_or_else(|| written.clone()))
        });
        Ok(authors.collect())
    }
}
