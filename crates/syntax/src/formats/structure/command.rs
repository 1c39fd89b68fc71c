//! The files and the code that a shell command names.

use super::tree::Node;
use crate::builder::Builder;
use crate::formats::link::{MAX_NAME_BYTES, is_dotted, is_path, python_files};

/// Words that are looked at in one script.
const MAX_WORDS: usize = 2000;

/// Reads a command, a list of its words, or a list of commands. They run in `folder`, which ends
/// in a slash.
pub(super) fn read(b: &mut Builder, folder: &str, commands: &Node) {
    let (mut folder, mut before) = (folder.to_owned(), "");
    commands.each_text("", &mut |_, command| {
        let lines = command.text().lines().filter(|line| !line.trim_start().starts_with('#'));
        let words = lines.flat_map(|line| {
            line.split(|c: char| c.is_whitespace() || "\"'`;&|()<>=,".contains(c))
        });
        let (written, mut cursor) = (command.span.of(b.source), 0);
        for word in words.filter(|word| (1..MAX_NAME_BYTES).contains(&word.len())).take(MAX_WORDS) {
            cursor += written[cursor..].find(word).unwrap_or_default();
            let offset = command.span.start + cursor as u32;
            match (std::mem::replace(&mut before, word), word) {
                ("cd", _) if folder.len() < MAX_NAME_BYTES => folder = format!("{folder}{word}/"),
                ("-m", _) if is_dotted(word) => {
                    let main = python_files(&folder, &format!("{word}.__main__"));
                    b.link_file(&[main, python_files(&folder, word)].concat(), offset);
                }
                ("npm" | "pnpm" | "yarn" | "bun", "run" | "test" | "start") => {
                    b.link_file(&[format!("{folder}package.json")], offset)
                }
                (_, "make") => b.link_file(&[format!("{folder}Makefile")], offset),
                _ if word.contains(':') => python_object(b, &folder, word, offset),
                // An image has the project in a folder of its own, such as `/app`.
                _ if let Some(absolute) = word.strip_prefix('/') => {
                    let inside = absolute.split_once('/').map_or(absolute, |(_, inside)| inside);
                    b.link_file(
                        &[format!("{folder}{absolute}"), format!("{folder}{inside}")],
                        offset,
                    )
                }
                _ if is_path(word) => b.link_file(&[format!("{folder}{word}")], offset),
                _ => {}
            }
        }
    });
}

/// `package.module:name`, as entry points and servers take it.
pub(super) fn python_object(b: &mut Builder, folder: &str, written: &str, offset: u32) {
    let (module, name) = written.split_once(':').unwrap_or((written, ""));
    if is_dotted(module) && (name.is_empty() || is_dotted(name)) {
        let files = python_files(folder, module);
        b.link_file(&files, offset);
        b.link_in_file(&files, name, offset);
    }
}
