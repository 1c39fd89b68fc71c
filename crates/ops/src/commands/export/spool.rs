//! An export waits here until it is whole, because a query runs again if a file changes under it.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use tempfile::SpooledTempFile;

use crate::{Code, Error};

/// Beyond this, the bytes go to a temporary file.
const MAX_MEMORY_BYTES: usize = 32 << 20;

pub(super) type Piece = Range<u64>;

/// Takes pieces from any thread, in any order.
pub(super) struct Spool(Mutex<SpooledTempFile>);

/// A finished export.
pub struct Exported {
    file: SpooledTempFile,
    pieces: Vec<Piece>,
}

impl Spool {
    pub(super) fn new() -> Self {
        Self(Mutex::new(SpooledTempFile::new(MAX_MEMORY_BYTES)))
    }

    pub(super) fn add(&self, text: &str) -> Result<Piece, Error> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let start = file.stream_position().map_err(no_room)?;
        file.write_all(text.as_bytes()).map_err(no_room)?;
        Ok(start..start + text.len() as u64)
    }

    pub(super) fn finish(self, pieces: Vec<Piece>) -> Exported {
        Exported { file: self.0.into_inner().unwrap_or_else(PoisonError::into_inner), pieces }
    }
}

impl Exported {
    pub fn write_to(mut self, output: &mut impl Write) -> io::Result<()> {
        for piece in self.pieces {
            self.file.seek(SeekFrom::Start(piece.start))?;
            io::copy(&mut (&mut self.file).take(piece.end - piece.start), output)?;
        }
        output.flush()
    }
}

fn no_room(error: io::Error) -> Error {
    let hint = "Set TMPDIR to a folder with room, or export less with `--at`.";
    Error::new(Code::Io, format!("cannot keep the export in a temporary file: {error}"), hint)
}
