//! Files that are not source code of one language: documents, manifests, and files that hold scripts.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::Language;
use crate::builder::Builder;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Format {}

impl Format {
    pub(crate) fn of_path(_path: &str) -> Option<Self> {
        None
    }

    pub(crate) fn name(self) -> &'static str {
        match self {}
    }

    /// The language of the scripts inside it.
    pub(crate) fn script_language(self) -> Option<Language> {
        match self {}
    }

    /// Whether its text is extracted from among pictures and outputs, so that neither its size nor
    /// its line lengths say what it holds.
    pub fn is_container(self) -> bool {
        match self {}
    }

    pub(crate) fn text(self, _bytes: &[u8]) -> Result<Cow<'_, str>, crate::NoText> {
        match self {}
    }

    pub(crate) fn read(self, _builder: &mut Builder) {
        match self {}
    }
}
