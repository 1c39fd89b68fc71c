//! Texts as people type, paste and pipe them.

use std::io::Read;

use serde::de::DeserializeOwned;
use tenet_state::{ChangeClass, DataClass};
use unicode_normalization::UnicodeNormalization;

use crate::output::is_hidden;
use crate::{Code, Context, Error};

/// More than any limit, with room for what cleaning takes away.
const MAX_INPUT_BYTES: u64 = 8 << 20;

/// What a text is for, and how long it may be.
pub(crate) struct Limit {
    noun: &'static str,
    pub(crate) bytes: usize,
}

pub(crate) const ENTRY: Limit = Limit { noun: "text", bytes: 4_000 };
pub(crate) const REASON: Limit = Limit { noun: "reason", bytes: 4_000 };
pub(crate) const COMMENT: Limit = Limit { noun: "comment", bytes: 4_000 };
pub(crate) const PATTERN: Limit = Limit { noun: "pattern", bytes: 1_000 };
pub(crate) const EXPRESSION: Limit = Limit { noun: "query or command", bytes: 1_500 };
pub(crate) const TASK: Limit = Limit { noun: "task", bytes: 4 << 20 };
pub(crate) const WORK: Limit = Limit { noun: "text", bytes: 64 << 10 };
pub(crate) const QUERY: Limit = Limit { noun: "query", bytes: 4 << 20 };

impl Limit {
    /// The text that an argument gives, which for `-` is standard input.
    pub(crate) fn read(&self, context: &Context, argument: &str) -> Result<String, Error> {
        let input = if argument == "-" { context.host.input() } else { None };
        let text = match input {
            Some(input) => self.cleaned(&self.read_all(input)?),
            None => self.cleaned(argument),
        };
        let hint = "Give it in quotes, or give `-` and pipe it in. Standard input holds one text.";
        text?.ok_or_else(|| Error::new(Code::BadText, format!("the {} is empty", self.noun), hint))
    }

    /// Absent for a text that shows nothing.
    pub(crate) fn cleaned(&self, text: &str) -> Result<Option<String>, Error> {
        match clean(text) {
            text if text.chars().all(is_blank) => Ok(None),
            text if text.len() > self.bytes => Err(self.too_large(text.len())),
            text => Ok(Some(text)),
        }
    }

    pub(crate) fn read_optional(
        &self,
        context: &Context,
        argument: Option<&str>,
    ) -> Result<Option<String>, Error> {
        // An agent or a script often gives an empty value for one that it means to leave out.
        let argument = argument.filter(|argument| !argument.trim().is_empty());
        argument.map(|argument| self.read(context, argument)).transpose()
    }

    fn read_all(&self, input: impl Read) -> Result<String, Error> {
        let mut bytes = Vec::new();
        input.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes).map_err(|error| {
            let message = format!("cannot read standard input: {error}");
            Error::new(Code::Io, message, "Give the text as an argument.")
        })?;
        if bytes.len() as u64 > MAX_INPUT_BYTES {
            return Err(self.too_large(format!("over {MAX_INPUT_BYTES}")));
        }
        let utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
        String::from_utf8(bytes).map_err(|_| {
            let encoding = if utf16 { "UTF-16" } else { "not UTF-8" };
            let message = format!("the {} on standard input is {encoding}", self.noun);
            Error::new(Code::BadText, message, "Save it as UTF-8, or pipe it through `iconv`.")
        })
    }

    fn too_large(&self, size: impl std::fmt::Display) -> Error {
        let message =
            format!("the {} has {size} bytes, and the limit is {}", self.noun, self.bytes);
        Error::new(Code::TooLarge, message, "Shorten it, or split it into several.")
    }
}

/// Without what an editor or a shell adds around the words, so that one text has one digest.
fn clean(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(|line| line.trim_end_matches([' ', '\t']));
    lines.collect::<Vec<_>>().join("\n").trim().nfc().collect()
}

/// Whether a character shows nothing when it stands alone.
fn is_blank(c: char) -> bool {
    let joins = matches!(c, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}');
    c.is_whitespace() || is_hidden(c) || joins
}

pub(crate) fn data_class(typed: &str) -> Result<DataClass, Error> {
    word(typed, "data class")
}

pub(crate) fn change_class(typed: &str) -> Result<ChangeClass, Error> {
    word(typed, "class of change")
}

/// One of the words that the record has for something, in any letter case.
pub(crate) fn word<T: DeserializeOwned>(typed: &str, noun: &str) -> Result<T, Error> {
    serde_json::from_value(typed.trim().to_lowercase().into()).map_err(|error| {
        let choices = error.to_string().rsplit("expected ").next().unwrap_or_default().to_owned();
        Error::new(
            Code::Usage,
            format!("`{}` is no {noun}", headline(typed, 70)),
            format!("Give {choices}."),
        )
    })
}

/// The start of a text's first line, for a list.
pub(crate) fn headline(text: &str, max_chars: usize) -> String {
    let start: String = text.lines().next().unwrap_or_default().chars().take(max_chars).collect();
    if start.len() == text.len() { start } else { format!("{} …", start.trim_end()) }
}
