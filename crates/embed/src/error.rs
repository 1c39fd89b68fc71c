use std::io;
use std::path::PathBuf;

use tenet_git::GitError;

#[derive(Debug, thiserror::Error)]
pub enum EmbedError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("{name} {problem}")]
    Setting { name: String, problem: &'static str },
    #[error("there is no folder for the model, since HOME is not set")]
    NoModelFolder,
    #[error("the model is not fetched: there is no {}", .0.display())]
    NoModel(PathBuf),
    #[error("the model's file {} {problem}", path.display())]
    BadModel { path: PathBuf, problem: String },
    #[error("cannot fetch {url}: {problem}")]
    Fetch { url: String, problem: String },
    #[error("the embeddings endpoint {url} {problem}")]
    Endpoint { url: String, status: Option<u16>, problem: String },
    #[error("cannot write the model in {}: {}", .0.display(), .1)]
    WriteModel(PathBuf, #[source] io::Error),
    #[error("cannot write vectors in {}: {}", .0.display(), .1)]
    WriteCache(PathBuf, #[source] io::Error),
}
