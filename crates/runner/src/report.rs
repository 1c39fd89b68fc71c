use std::mem;

use serde_json::Value;

use crate::{Ending, Harness};

/// A longer line holds what a tool printed, and is passed over.
pub(crate) const MAX_LINE_BYTES: usize = 4 << 20;
const REASON_CHARS: usize = 240;
/// A shorter key is a placeholder for a local server, and may be an ordinary word.
const MIN_SECRET_BYTES: usize = 8;

/// What came of an [`Errand`](crate::Errand).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Its last message.
    pub answer: String,
    /// One short line, phrased to follow the name of the harness.
    pub failure: Option<String>,
    pub model: Option<String>,
    /// Input, with what was cached, and output.
    pub tokens: Option<(u64, u64)>,
    /// In millionths of a US dollar, where the harness reports a cost.
    pub cost_micros: Option<u64>,
}

/// What the events of a harness have said so far.
#[derive(Default)]
pub(crate) struct Account {
    pub(crate) answer: String,
    pub(crate) model: Option<String>,
    pub(crate) tokens: Option<(u64, u64)>,
    pub(crate) cost_usd: Option<f64>,
    pub(crate) error: Option<String>,
    pub(crate) is_finished: bool,
    /// It would go on trying what cannot work.
    pub(crate) is_futile: bool,
}

impl Account {
    pub(crate) fn add_tokens(&mut self, input: u64, output: u64) {
        let sums = self.tokens.unwrap_or_default();
        self.tokens = Some((sums.0.saturating_add(input), sums.1.saturating_add(output)));
    }
}

/// Reads lines of JSON as they come.
pub(crate) struct Reader<'a> {
    harness: Harness,
    key: Option<&'a str>,
    line: Vec<u8>,
    pub(crate) account: Account,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(harness: Harness, key: Option<&'a str>) -> Self {
        let key = key.filter(|key| key.len() >= MIN_SECRET_BYTES);
        Self { harness, key, line: Vec::new(), account: Account::default() }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let room = MAX_LINE_BYTES - self.line.len();
            self.line.extend(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        if let Ok(event) = serde_json::from_slice::<Value>(&mem::take(&mut self.line)) {
            self.harness.hear(&event, &mut self.account);
        }
    }

    pub(crate) fn finish(mut self, ending: Option<Ending>, stderr: &str) -> Report {
        self.end_line();
        Report {
            answer: self.without_key(&self.account.answer),
            failure: self.failure(ending, stderr),
            tokens: self.account.tokens,
            cost_micros: self.account.cost_usd.map(|usd| (usd * 1e6).round() as u64),
            model: self.account.model,
        }
    }

    fn failure(&self, ending: Option<Ending>, stderr: &str) -> Option<String> {
        let Account { error, is_finished, is_futile, .. } = &self.account;
        let what = match (ending, error) {
            // An error is then only its answer to being interrupted.
            (Some(ending), _) if !matches!(ending, Ending::Exited(_)) && !is_futile => {
                return Some(ending.to_string());
            }
            (_, Some(error)) => {
                let reason: String = self.one_line(error).chars().take(REASON_CHARS).collect();
                return Some(explained("failed", &reason));
            }
            (Some(ending), _) if !ending.is_success() => ending.to_string(),
            _ if *is_finished => return None,
            _ => "gave no result".into(),
        };
        let stderr = self.one_line(stderr);
        let start = stderr.char_indices().nth_back(REASON_CHARS).map_or(0, |(at, _)| at);
        Some(explained(&what, stderr[start..].trim_start()))
    }

    fn one_line(&self, text: &str) -> String {
        let text = self.without_key(text);
        let mut pieces = text.split("\x1b[");
        let mut plain = pieces.next().unwrap_or_default().to_owned();
        // Some colour their errors even into a pipe.
        plain.extend(pieces.filter_map(|it| Some(it.split_once(char::is_alphabetic)?.1)));
        let words = plain.split(|it: char| it.is_whitespace() || it.is_control());
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn without_key(&self, text: &str) -> String {
        self.key.map_or_else(|| text.into(), |key| text.replace(key, "(key)"))
    }
}

fn explained(what: &str, reason: &str) -> String {
    if reason.is_empty() { what.into() } else { format!("{what}: {reason}") }
}
