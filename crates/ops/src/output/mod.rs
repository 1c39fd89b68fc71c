//! The two forms of an answer. Neither lets a control code through.

mod escape;
mod page;

pub(crate) use self::escape::is_hidden;
pub use self::escape::{printable, to_json};
pub use self::page::{Page, Render, Size, Style};

/// `1 file`, `2 files`, `3 entries`.
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e']))) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ies"),
        (_, None) => format!("{count} {noun}s"),
    }
}

pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// The first few, and how many more.
pub(crate) fn some(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter();
    let first = listed(items.by_ref().take(most));
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

pub fn minute(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}
