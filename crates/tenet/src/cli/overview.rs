//! The first screen of help, and the list of all commands behind it.

use clap::CommandFactory;
use serde::Serialize;
use tenet_ops::{Page, Render, Style};

use super::args::Arguments;

/// It fits 24 lines of 80 columns, with the prompt after it.
pub(super) const HELP: &str = "\
The code that a task needs, and what your team has agreed about it

Usage: tenet [-C DIR] [--json] [COMMAND]

In any git repository, with no set-up:
  brief TASK          Get the code and the knowledge that a task needs
  find QUERY          Search by names, paths, docs and text
  show SYMBOL         Show its source, its callers and its callees
  impact --diff       Show what your edits reach, and which tests to run
  hosts install HOST  Give your coding agent all this without asking

With a team's memory, kept in the repository's own git:
  init                Start the record
  remember TEXT       Propose what the next person or agent should know
  review              Decide on proposals, which only a person can
  sync                Exchange the record with your git remote

Example: tenet brief \"make Mailer.send survive a timeout\"

Tasks, workers, servers and deploys are there when you want them.
`tenet commands` lists everything, and `tenet COMMAND --help` explains one.
Exit status: 0 done, 1 refused, 2 bad input, 3 the environment failed.
";

/// Each with the level that it belongs to.
const GROUPS: [(u8, &str, &str); 11] = [
    (
        0,
        "Read code",
        "brief find show grep outline map impact trace history predict analyze explore trail",
    ),
    (0, "Work beside others", "edit presence note personal"),
    (
        0,
        "Set up and tune",
        "hosts mcp hook doctor index learn calibrate embeddings scip export commands completions man",
    ),
    (
        1,
        "Keep knowledge",
        "init remember review knowledge check watch inbox concern pressure signals",
    ),
    (
        1,
        "Share and trust the record",
        "sync status log board report import org trust receipt verify dismiss",
    ),
    (2, "Get changes made", "task work change route workflow job effect schedule tick"),
    (2, "Use models and money", "models secret budget spend usage"),
    (3, "Serve", "serve token forge server"),
    (3, "Deploy", "deploy rollback fleet node reflex"),
    (3, "Go past one machine", "dev ledger projection disclosure bus app reading"),
    (3, "Work with other teams", "owner connect disconnect handoff"),
];

/// List every command, from those that need no set-up to those that need servers
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet commands")]
pub(super) struct Commands {}

#[derive(Serialize)]
pub(super) struct Listing {
    commands: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    name: &'static str,
    level: u8,
    group: &'static str,
    about: String,
}

impl Commands {
    pub(super) fn list(&self) -> Listing {
        let all = Arguments::command();
        let about =
            |name| all.find_subcommand(name).and_then(|it| it.get_about()).map(ToString::to_string);
        let commands = GROUPS.into_iter().flat_map(|(level, group, names)| {
            names.split(' ').map(move |name| Listed {
                name,
                level,
                group,
                about: about(name).unwrap_or_default(),
            })
        });
        Listing { commands: commands.collect() }
    }
}

impl Render for Listing {
    fn render(&self, page: &mut Page) {
        for group in self.commands.chunk_by(|a, b| a.group == b.group) {
            page.gap();
            page.styled(Style::Heading, format!("{} (level {}):", group[0].group, group[0].level));
            // What follows the first sentence is for the command's own help.
            group.iter().for_each(|it| {
                page.line(format!(
                    "  {:<12} {}",
                    it.name,
                    it.about.split(". ").next().unwrap_or_default()
                ))
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let mut listed =
            Vec::from_iter(Commands {}.list().commands.iter().map(|it| it.name.to_owned()));
        let mut all = Vec::from_iter(
            Arguments::command().get_subcommands().map(|it| it.get_name().to_owned()),
        );
        listed.sort();
        all.sort();
        assert_eq!(listed, all);
    }
}
