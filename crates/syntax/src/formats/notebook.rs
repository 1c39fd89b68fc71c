//! A Jupyter notebook as one Python text. Jupyter saves each line of a cell on a line of its own,
//! and the text has it on the same one, so that an editor and a diff agree with the index.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::extracted::{MAX_TEXT_BYTES, Unreadable};
use super::link::offset_in;
use crate::{Lines, decode};

/// The cell magics whose body is still Python.
const WRAPPERS: [&str; 5] = ["time", "timeit", "capture", "prun", "debug"];

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    #[serde(borrow)]
    source: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    kernelspec: Kernel,
    language_info: LanguageInfo,
}

#[derive(Default, Deserialize)]
struct Kernel {
    language: Option<String>,
}

#[derive(Default, Deserialize)]
struct LanguageInfo {
    name: Option<String>,
}

pub(super) fn text(bytes: &[u8]) -> Result<String, Unreadable> {
    let damaged = |why: serde_json::Error| Unreadable::Damaged("notebook", why.to_string());
    let json = decode(bytes).unwrap_or_default();
    let Notebook { cells, metadata } = serde_json::from_str(&json).map_err(damaged)?;
    let language = metadata.language_info.name.or(metadata.kernelspec.language);
    let is_python = language.is_none_or(|name| name.to_lowercase().contains("python"));

    let (lines, mut text, mut next_line) = (Lines::of(&json), String::new(), 1);
    for Cell { cell_type, source } in cells {
        let Some(source) = source else { continue };
        let pieces = serde_json::from_str(source.get()).unwrap_or_else(|_| vec![source]);
        let Some(first) = pieces.first() else { continue };
        let first_line = lines.line_at(offset_in(&json, first.get()));
        text.extend((next_line..first_line).map(|_| '\n'));
        next_line = next_line.max(first_line);

        let cell = pieces.iter().map(|piece| serde_json::from_str::<String>(piece.get()));
        let cell = cell.collect::<Result<String, _>>().map_err(damaged)?;
        let is_code = is_python && cell_type == "code" && !is_foreign(&cell);
        for line in cell.lines() {
            text.extend([if is_code { "" } else { "# " }, &line.replace('\r', " "), "\n"]);
            next_line += 1;
            if text.len() > MAX_TEXT_BYTES {
                return Err(Unreadable::TooMuchText);
            }
        }
    }
    if text.trim().is_empty() { Err(Unreadable::NoText) } else { Ok(text) }
}

/// Whether a magic such as `%%bash` gives the cell to another language.
fn is_foreign(cell: &str) -> bool {
    let magic =
        cell.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
    magic.is_some_and(|magic| !WRAPPERS.contains(&magic))
}
