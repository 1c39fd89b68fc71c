use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Spawn(#[source] io::Error),
    #[error("{} is not a folder", .0.display())]
    NoFolder(PathBuf),
    #[error("{} is not inside a git work tree", .0.display())]
    NoWorkTree(PathBuf),
    #[error("git {command} failed: {stderr}")]
    Failed { command: String, stderr: String },
}
