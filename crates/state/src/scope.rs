use std::fmt;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const MAX_SCOPE_BYTES: usize = 1024;

/// Where something applies. The kind is stored, because `app/[id]` may be a folder or a glob.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Scope {
    Root,
    Folder {
        path: String,
    },
    File {
        path: String,
    },
    Symbol {
        path: String,
        name: String,
    },
    Glob {
        pattern: String,
    },
    /// Something with no path, such as `language:rust` or `position:board`.
    Node {
        family: String,
        name: String,
    },
}

/// A scope, with what only the work tree can tell about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub scope: Scope,
    pub language: Option<String>,
}

impl From<Scope> for Place {
    fn from(scope: Scope) -> Self {
        Self { scope, language: None }
    }
}

/// How the place that a proposal comes from stands to its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Goal,
    Concern,
    Initiative,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidScope {
    #[error("a scope has at most {MAX_SCOPE_BYTES} bytes")]
    TooLong,
    #[error("`{0}` is not a plain path from the repository's root")]
    Path(String),
    #[error("`{0}` lacks a name")]
    Name(String),
    #[error("`{pattern}` is not a glob: {why}")]
    Glob { pattern: String, why: String },
}

impl Scope {
    pub const LANGUAGE: &str = "language";
    pub const POSITION: &str = "position";

    pub fn validate(&self) -> Result<(), InvalidScope> {
        let written = self.to_string();
        if written.len() > MAX_SCOPE_BYTES {
            return Err(InvalidScope::TooLong);
        }
        match self {
            Self::Root => Ok(()),
            Self::Symbol { name, .. } | Self::Node { name, .. } if name.is_empty() => {
                Err(InvalidScope::Name(written))
            }
            Self::Node { family, .. } if family.is_empty() || family.contains(':') => {
                Err(InvalidScope::Name(written))
            }
            Self::Node { .. } => Ok(()),
            Self::Folder { path } | Self::File { path } | Self::Symbol { path, .. } => plain(path),
            Self::Glob { pattern } => plain(pattern).and(compile(pattern).map(drop)),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Root => "root",
            Self::Folder { .. } => "folder",
            Self::File { .. } => "file",
            Self::Symbol { .. } => "symbol",
            Self::Glob { .. } => "glob",
            Self::Node { .. } => "node",
        }
    }

    /// The path that all of the scope lies at or under. Empty when that is the root.
    pub fn anchor(&self) -> &str {
        match self {
            Self::Root | Self::Node { .. } => "",
            Self::Folder { path } | Self::File { path } | Self::Symbol { path, .. } => path,
            Self::Glob { pattern } => {
                let literal = pattern.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
                literal.rsplit_once('/').map_or("", |(folder, _)| folder)
            }
        }
    }

    /// A test of whether a place lies wholly inside this scope. Making it may compile a glob, so
    /// keep it to test many places.
    pub fn coverage(&self) -> impl Fn(&Place) -> bool + Sync + '_ {
        let glob = match self {
            Self::Glob { pattern } => compile(pattern).ok(),
            _ => None,
        };
        move |place| *self == place.scope || self.encloses(place, glob.as_ref())
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.coverage()(&other.clone().into())
    }

    fn encloses(&self, place: &Place, glob: Option<&GlobSet>) -> bool {
        let matches = |path: &str| glob.is_some_and(|glob| glob.is_match(path));
        match (self, &place.scope) {
            (Self::Root, _) => true,
            (Self::Folder { path }, inner) => within(inner.anchor(), path, '/'),
            (Self::File { path }, Self::Symbol { path: inner, .. }) => path == inner,
            (Self::Symbol { path, name }, Self::Symbol { path: inner_path, name: inner }) => {
                path == inner_path && within(inner, name, '.')
            }
            (Self::Glob { .. }, Self::File { path } | Self::Symbol { path, .. }) => matches(path),
            // Only a glob that ends in `**` takes in all that a folder may hold.
            (Self::Glob { pattern }, Self::Folder { path }) => {
                pattern.ends_with("**") && matches(&format!("{path}/"))
            }
            (Self::Node { family, name }, Self::Node { family: inner_family, name: inner }) => {
                family == inner_family && within(inner, name, '/')
            }
            (Self::Node { family, name }, _) => {
                family == Self::LANGUAGE && place.language.as_ref() == Some(name)
            }
            _ => false,
        }
    }

    /// The next scope up. The root has none.
    pub fn parent(&self) -> Option<Self> {
        let folder = |path: &str| match path {
            "" => Self::Root,
            path => Self::Folder { path: path.to_owned() },
        };
        Some(match self {
            Self::Root => return None,
            Self::Folder { path } | Self::File { path } => {
                folder(path.rsplit_once('/').map_or("", |(parent, _)| parent))
            }
            Self::Symbol { path, name } => match name.rsplit_once('.') {
                Some((outer, _)) => Self::Symbol { path: path.clone(), name: outer.to_owned() },
                None => Self::File { path: path.clone() },
            },
            Self::Glob { .. } => folder(self.anchor()),
            Self::Node { family, name } => match name.rsplit_once('/') {
                Some((outer, _)) => Self::Node { family: family.clone(), name: outer.to_owned() },
                None => Self::Root,
            },
        })
    }

    /// The direction of a proposal to this scope, or for siblings the parent that they share.
    pub fn direction_from(&self, from: &Self) -> Result<Direction, Self> {
        if self == from {
            Ok(Direction::Initiative)
        } else if from.covers(self) {
            Ok(Direction::Goal)
        } else if self.covers(from) {
            Ok(Direction::Concern)
        } else {
            let mut parents = std::iter::successors(self.parent(), Self::parent);
            Err(parents.find(|parent| parent.covers(from)).unwrap_or(Self::Root))
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => f.write_str("."),
            Self::Folder { path } | Self::File { path } => f.write_str(path),
            Self::Symbol { path, name } => write!(f, "{path}::{name}"),
            Self::Glob { pattern } => f.write_str(pattern),
            Self::Node { family, name } => write!(f, "{family}:{name}"),
        }
    }
}

fn within(inner: &str, outer: &str, separator: char) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}

fn plain(path: &str) -> Result<(), InvalidScope> {
    if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(InvalidScope::Path(path.to_owned()));
    }
    Ok(())
}

fn compile(pattern: &str) -> Result<GlobSet, InvalidScope> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build();
    glob.and_then(|glob| GlobSetBuilder::new().add(glob).build()).map_err(|error| {
        InvalidScope::Glob { pattern: pattern.to_owned(), why: error.kind().to_string() }
    })
}
