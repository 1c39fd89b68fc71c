use std::fmt;
use std::fs::Metadata;

use serde::{Deserialize, Serialize};
use tenet_syntax::NoText;

/// Nobody writes or reads lines that are this long on average.
const MINIFIED_LINE_BYTES: usize = 1000;
const MINIFIED_FILE_BYTES: usize = 8 << 10;

/// Why a path is not in the index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Skip {
    /// By the `[index]` table of `tenet.toml`.
    LeftOut,
    Binary,
    Minified,
    TooLarge {
        limit_bytes: u64,
    },
    Link,
    /// A submodule that is not checked out.
    Folder,
    /// A pipe, a socket or a device.
    Special,
    NameNotUtf8,
    Unreadable(String),
}

impl Skip {
    pub(super) fn by_metadata(metadata: &Metadata, limit_bytes: u64) -> Option<Self> {
        match metadata.file_type() {
            kind if kind.is_symlink() => Some(Self::Link),
            kind if kind.is_dir() => Some(Self::Folder),
            kind if !kind.is_file() => Some(Self::Special),
            _ => (metadata.len() > limit_bytes).then_some(Self::TooLarge { limit_bytes }),
        }
    }

    pub(super) fn by_text(text: &str) -> Option<Self> {
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
        (text.len() > MINIFIED_FILE_BYTES && text.len() / lines > MINIFIED_LINE_BYTES)
            .then_some(Self::Minified)
    }

    /// Whether it may hide text that somebody would miss.
    pub fn hides_text(&self) -> bool {
        !matches!(self, Self::LeftOut | Self::Binary | Self::Link | Self::Special | Self::Minified)
    }
}

impl From<NoText> for Skip {
    fn from(why: NoText) -> Self {
        match why {
            NoText::Binary => Self::Binary,
            NoText::Unreadable(why) => Self::Unreadable(why),
        }
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::LeftOut => write!(f, "left out by tenet.toml"),
            Self::Binary => write!(f, "binary"),
            Self::Minified => write!(f, "minified"),
            Self::TooLarge { limit_bytes } => write!(f, "larger than {} KiB", limit_bytes >> 10),
            Self::Link => write!(f, "a symbolic link"),
            Self::Folder => write!(f, "a submodule that is not checked out"),
            Self::Special => write!(f, "not a regular file"),
            Self::NameNotUtf8 => write!(f, "its name is not UTF-8"),
            Self::Unreadable(why) => write!(f, "unreadable: {why}"),
        }
    }
}
