use clap::CommandFactory;
use clap_complete::Shell;
use tenet_ops::{Error, to_json};

use super::args::Arguments;
use super::terminal::Terminal;

/// Print the script that completes commands and options in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  source <(tenet completions bash)\n  \
    tenet completions fish > ~/.config/fish/completions/tenet.fish")]
pub(super) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(super) fn print(&self, terminal: &Terminal) -> Result<(), Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "tenet", &mut script);
        let script = String::from_utf8_lossy(&script);
        if terminal.json {
            return terminal.write(&(to_json(&serde_json::json!({ "script": script }))? + "\n"));
        }
        terminal.write(&script)
    }
}
