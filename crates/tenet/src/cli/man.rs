use std::path::{Path, PathBuf};

use clap::CommandFactory;
use serde::Serialize;
use tenet_ops::{Code, Error, Page, Render};

use super::args::Arguments;

/// Write a man page for every command into a folder
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet man ~/.local/share/man/man1 && man tenet-brief")]
pub(super) struct Man {
    /// It is made if it is not there
    #[arg(value_name = "DIR")]
    dir: PathBuf,
}

#[derive(Serialize)]
pub(super) struct Written {
    dir: PathBuf,
}

impl Man {
    pub(super) fn write(&self, from: &Path) -> Result<Written, Error> {
        let folder = from.join(&self.dir);
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &folder))
            .map_err(|error| {
                Error::new(
                    Code::Io,
                    format!("cannot write to {}: {error}", self.dir.display()),
                    "Give a folder of your own.",
                )
            })?;
        Ok(Written { dir: self.dir.clone() })
    }
}

impl Render for Written {
    fn render(&self, page: &mut Page) {
        page.line(format!("The man pages are in {}. `tenet.1` is the first.", self.dir.display()));
    }
}
