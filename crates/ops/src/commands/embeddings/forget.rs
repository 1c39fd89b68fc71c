use schemars::JsonSchema;
use serde::Serialize;
use tenet_embed::ModelFolder;

use crate::{Access, Context, Error, Operation, Page, Render, similar};

/// Drop this repository's vectors, which turns embeddings off in it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet embeddings forget\n  tenet embeddings forget --model")]
pub struct Forget {
    /// Also delete the local model, which all repositories share
    #[arg(long)]
    pub model: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Forgotten {
    /// False when there were no vectors.
    pub removed: bool,
    pub removed_model: bool,
}

impl Operation for Forget {
    type Answer = Forgotten;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Forgotten, Error> {
        Ok(Forgotten {
            removed: similar::cache(context).forget()?,
            removed_model: self.model && ModelFolder::of_user()?.remove()?,
        })
    }
}

impl Render for Forgotten {
    fn render(&self, page: &mut Page) {
        page.line(if self.removed {
            "The vectors are dropped, and embeddings are off in this repository."
        } else {
            "This repository has no vectors."
        });
        if self.removed_model {
            page.line("The local model is deleted.");
        }
    }
}
