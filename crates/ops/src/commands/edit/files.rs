//! The files that an edit may touch, and their content with and without its line ends.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp};

use crate::local::failed;
use crate::text::headline;
use crate::{Code, Error};

const MAX_FILE_BYTES: u64 = 16 << 20;
const BOM: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Content {
    pub(super) bytes: Vec<u8>,
    /// Absent for a new file, which gets what the user's umask gives.
    pub(super) mode: Option<u32>,
    pub(super) is_executable: bool,
}

/// One file before and after. A side is absent where there is no file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Change {
    pub(super) path: String,
    pub(super) old: Option<Content>,
    pub(super) new: Option<Content>,
}

/// Refuses a path that leaves the work tree, enters git's folder, or passes a link.
pub(super) fn locate(root: &Path, path: &str) -> Result<PathBuf, Error> {
    let refusal = |why: &str| {
        let hint = "An edit changes plain files inside the work tree. Name the file by its own path from the root.";
        Err(Error::new(Code::OutOfScope, format!("`{}` {why}", headline(path, 200)), hint))
    };
    let mut whole = root.to_owned();
    for step in path.split('/') {
        whole.push(step);
        if matches!(step, "" | "." | "..") || step.contains('\0') {
            return refusal("is not a plain path inside the repository");
        } else if step.eq_ignore_ascii_case(".git") {
            return refusal("is in git's own folder");
        } else if whole.is_symlink() {
            return refusal("is a symbolic link, or lies behind one");
        }
    }
    Ok(whole)
}

pub(super) fn read(root: &Path, path: &str) -> Result<Option<Content>, Error> {
    let whole = locate(root, path)?;
    let metadata = match fs::metadata(&whole) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => {
            let message = format!("{path} needs a folder where there is a file");
            return Err(Error::new(
                Code::BadFile,
                message,
                "Remove that file in an edit of its own first.",
            ));
        }
        found => found.map_err(|error| failed("read", &whole, error))?,
    };
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(Error::new(
            Code::BadFile,
            format!("{path} is not a plain file of at most 16 MiB"),
            "Change it by other means.",
        ));
    }
    let (bytes, mode) = (
        fs::read(&whole).map_err(|error| failed("read", &whole, error))?,
        metadata.permissions().mode() & 0o7777,
    );
    Ok(Some(Content { bytes, mode: Some(mode), is_executable: mode & 0o100 != 0 }))
}

impl Content {
    /// Each line, and its end. Only a file with no `\n` ends its lines with a lone `\r`.
    fn lines(&self) -> Vec<(&[u8], &[u8])> {
        let text = self.bytes.strip_prefix(BOM).unwrap_or(&self.bytes);
        let end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
        let lines = text.split_inclusive(move |byte| *byte == end);
        lines
            .map(|line| {
                line.split_at(
                    line.len()
                        - if line.ends_with(b"\r\n") {
                            2
                        } else {
                            usize::from(line.ends_with(&[end]))
                        },
                )
            })
            .collect()
    }

    /// With no byte order mark, and `\n` for every line end.
    pub(super) fn plain(&self, path: &str) -> Result<Vec<u8>, Error> {
        if self.bytes.contains(&0) {
            return Err(Error::new(
                Code::BadFile,
                format!("{path} is binary, or saved as UTF-16"),
                "Save it as UTF-8, or change it by other means.",
            ));
        }
        Ok(self
            .lines()
            .into_iter()
            .flat_map(|(line, end)| [line, if end.is_empty() { end } else { b"\n" }])
            .flatten()
            .copied()
            .collect())
    }

    /// The same file with other lines. One that stays keeps its end, and a new one gets the usual end.
    pub(super) fn with_lines(&self, plain: &[u8]) -> Self {
        let (old, wanted) = (self.lines(), Self { bytes: plain.to_vec(), ..self.clone() });
        let (new, count) =
            (wanted.lines(), |end: &&[u8]| old.iter().filter(|it| it.1 == *end).count());
        let usual = [&b"\r"[..], b"\r\n", b"\n"].into_iter().max_by_key(count).unwrap_or_default();
        let mut ends =
            Vec::from_iter(new.iter().map(|it| if it.1.is_empty() { it.1 } else { usual }));
        let [before, after] = [&old, &new]
            .map(|lines| Vec::from_iter(lines.iter().map(|it| (it.0, it.1.is_empty()))));
        // With one kind of end there is nothing to line up.
        let is_mixed = old.iter().any(|it| !it.1.is_empty() && it.1 != usual);
        for step in if is_mixed {
            similar::capture_diff_slices(Algorithm::Myers, &before, &after)
        } else {
            Vec::new()
        } {
            if let DiffOp::Equal { old_index, new_index, len } = step {
                (0..len).for_each(|it| ends[new_index + it] = old[old_index + it].1);
            }
        }
        let mark = if self.bytes.starts_with(BOM) { BOM } else { &[] };
        let lines = new.iter().zip(ends).flat_map(|(line, end)| [line.0, end]);
        Self { bytes: [mark].into_iter().chain(lines).flatten().copied().collect(), ..self.clone() }
    }

    /// Whether a file on disk is this.
    pub(super) fn is(this: Option<&Self>, found: Option<&Self>) -> bool {
        this.map(|it| (&it.bytes, it.is_executable))
            == found.map(|it| (&it.bytes, it.is_executable))
            && this
                .and_then(|it| it.mode)
                .is_none_or(|mode| Some(mode) == found.and_then(|it| it.mode))
    }

    pub(super) fn executable(self, is_executable: bool) -> Self {
        let mode = self.mode.map(|it| match (self.is_executable, is_executable) {
            (false, true) => it | 0o100 | (it & 0o044) >> 2,
            (true, false) => it & !0o111,
            _ => it,
        });
        Self { mode, is_executable, ..self }
    }
}
