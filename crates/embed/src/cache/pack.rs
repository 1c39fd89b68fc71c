//! An immutable file of vectors: their width, and then each one's key, scale and steps.

use std::io;
use std::path::{Path, PathBuf};

use super::TextKey;
use super::sealed::{self, Sealed};

pub(super) const EXTENSION: &str = "vectors";
const HEADER_BYTES: usize = size_of::<u32>();
const ROW_HEADER_BYTES: usize = size_of::<u64>() + size_of::<f32>();

pub(super) struct Pack {
    pub(super) path: PathBuf,
    pub(super) width: usize,
    bytes: Sealed,
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) key: TextKey,
    pub(super) scale: f32,
    pub(super) steps: &'a [i8],
}

impl Pack {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let bytes = Sealed::open(path)?;
        let width = u32::from_le_bytes(*bytes.first_chunk().ok_or(io::ErrorKind::InvalidData)?);
        Ok(Self { path: path.to_owned(), width: width as usize, bytes })
    }

    /// The rows are of one width.
    pub(super) fn write(folder: &Path, rows: &[Row]) -> io::Result<Self> {
        let width = rows.first().map_or(0, |row| row.steps.len());
        let mut body = (width as u32).to_le_bytes().to_vec();
        for row in rows {
            assert_eq!(row.steps.len(), width);
            body.extend(row.key.0.to_le_bytes());
            body.extend(row.scale.to_le_bytes());
            body.extend_from_slice(bytemuck::cast_slice(row.steps));
        }
        std::fs::create_dir_all(folder)?;
        let (path, bytes) =
            sealed::write(folder, &body, |unique| unique.with_extension(EXTENSION))?;
        Ok(Self { path, width, bytes })
    }

    pub(super) fn size_bytes(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn row(&self, number: usize) -> Option<Row<'_>> {
        let start = HEADER_BYTES + number * (ROW_HEADER_BYTES + self.width);
        let (key, rest) = self.bytes.get(start..)?.split_first_chunk()?;
        let (scale, rest) = rest.split_first_chunk()?;
        Some(Row {
            key: TextKey(u64::from_le_bytes(*key)),
            scale: f32::from_le_bytes(*scale),
            steps: bytemuck::cast_slice(rest.get(..self.width)?),
        })
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..).map_while(|number| self.row(number))
    }
}
