use schemars::JsonSchema;
use serde::Serialize;
use tenet_embed::{MINI_LM, ModelFolder};

use super::megabytes;
use crate::{Error, Host, Page, Render, Style};

/// Download the local model (91 MB), once for all repositories
///
/// The model is sentence-transformers/all-MiniLM-L6-v2, from huggingface.co or $HF_ENDPOINT. Each
/// file is checked against a pinned SHA-256, and a damaged one is replaced. It is kept in
/// ~/.cache/tenet/models, or in $TENET_MODEL_DIR.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet embeddings fetch")]
pub struct Fetch {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Fetched {
    pub model: &'static str,
    pub folder: String,
    /// Zero when the model was there already.
    pub downloaded_bytes: u64,
}

impl Fetch {
    /// The model is the user's, so this needs no repository.
    pub fn run(self, host: &dyn Host) -> Result<Fetched, Error> {
        let folder = ModelFolder::of_user()?;
        let downloaded_bytes = folder.fetch(&ModelFolder::hub(), |done, total| {
            let [done, total] = [done, total].map(|bytes| (bytes / 1_000_000) as usize);
            host.count("Fetching the model", "MB", done, total);
        })?;
        let folder = folder.path().display().to_string();
        Ok(Fetched { model: MINI_LM.name, folder, downloaded_bytes })
    }
}

impl Render for Fetched {
    fn render(&self, page: &mut Page) {
        let Self { model, folder, downloaded_bytes } = self;
        page.line(match *downloaded_bytes {
            0 => format!("{model} is already in {folder}."),
            bytes => format!("Fetched {model} ({}) into {folder}.", megabytes(bytes)),
        });
        page.styled(Style::Aside, "`tenet embeddings index` puts it to use in a repository.");
    }
}
