//! A prompt without what varies between runs, and how two of those differ.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Prompt, Turn};

const ID: &str = "<id>";
const MIN_ID_DIGITS: usize = 8;
const QUOTED_CHARS: usize = 80;
const QUOTED_CHARS_BEFORE: usize = 30;

#[derive(Serialize, Deserialize)]
pub(super) struct Outline(Vec<Part>);

#[derive(Serialize, Deserialize)]
struct Part {
    title: String,
    lines: Vec<String>,
}

impl Outline {
    pub(super) fn of(prompt: &Prompt) -> Self {
        let mut prompt = prompt.clone();
        for turn in &mut prompt.turns {
            match turn {
                Turn::User(_) => {}
                Turn::Model(reply) => reply.calls.iter_mut().for_each(|it| it.id = ID.to_owned()),
                Turn::Results(results) => results.iter_mut().for_each(|it| it.id = ID.to_owned()),
            }
        }
        let part = |(title, text): (String, String)| Part {
            title,
            lines: text.split('\n').map(without_ids).collect(),
        };
        Self(prompt.parts().into_iter().map(part).collect())
    }

    pub(super) fn key(&self) -> String {
        // Arrays, because the order of an object's members depends on serde_json's features.
        let parts: Vec<_> = self.0.iter().map(|part| (&part.title, &part.lines)).collect();
        super::sha256(&json!(parts).to_string())
    }

    /// How many lines only one of the two has.
    pub(super) fn distance(&self, other: &Self) -> usize {
        self.lines().symmetric_difference(&other.lines()).count()
    }

    /// The first place where this is not as recorded.
    pub(super) fn difference(&self, recorded: &Self) -> Option<String> {
        let difference = (0..self.0.len().max(recorded.0.len())).find_map(|at| {
            match (self.0.get(at), recorded.0.get(at)) {
                (Some(now), Some(then)) if now.title == then.title => now.difference(then),
                (Some(now), Some(then)) => Some(format!("has {}, not {}", then.title, now.title)),
                (Some(now), None) => Some(format!("ends before {}", now.title)),
                (None, then) => Some(format!("goes on with {}", then?.title)),
            }
        });
        Some(format!("the nearest recorded call {}", difference?))
    }

    fn lines(&self) -> HashSet<(&String, &String)> {
        self.0.iter().flat_map(|part| part.lines.iter().map(|line| (&part.title, line))).collect()
    }
}

impl Part {
    fn difference(&self, recorded: &Self) -> Option<String> {
        let mut places = 0..self.lines.len().max(recorded.lines.len());
        let at = places.find(|&at| self.lines.get(at) != recorded.lines.get(at))?;
        let (now, then) = (self.lines.get(at), recorded.lines.get(at));
        let shared = now.zip(then).map_or(0, |(now, then)| {
            now.chars().zip(then.chars()).take_while(|(now, then)| now == then).count()
        });
        let [now, then] = [now, then].map(|line| match line {
            Some(line) => quote(line, shared.saturating_sub(QUOTED_CHARS_BEFORE)),
            None => "no such line".to_owned(),
        });
        let (title, number) = (&self.title, at + 1);
        Some(format!("differs in {title}, line {number}: it has {then}, and this one has {now}"))
    }
}

fn quote(line: &str, from: usize) -> String {
    let mut rest = line.chars().skip(from);
    let shown: String = rest.by_ref().take(QUOTED_CHARS).collect();
    let dots = |is_more| if is_more { "…" } else { "" };
    format!("{:?}", [dots(from > 0), &shown, dots(rest.next().is_some())].concat())
}

fn without_ids(line: &str) -> String {
    let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
    let mut kept = String::new();
    for piece in line.split_inclusive(is_gap) {
        let word = piece.trim_end_matches(is_gap);
        let is_hex = word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        kept.push_str(if is_hex && word.len() >= MIN_ID_DIGITS { ID } else { word });
        kept.push_str(&piece[word.len()..]);
    }
    kept
}
