//! What clap has to say, in the form of every other error.

use clap::error::{ContextKind, ErrorKind};
use tenet_ops::{Code, Error, to_json};

use super::terminal::Terminal;

/// Whether arguments that did not parse had `--json` among their options.
pub(super) fn asks_for_json() -> bool {
    std::env::args_os().skip(1).take_while(|word| word != "--").any(|word| word == "--json")
}

pub(super) fn explain(error: &clap::Error, terminal: &Terminal) -> Result<(), Error> {
    let (json, print) = (terminal.json, |value| terminal.write(&(to_json(&value)? + "\n")));
    match error.kind() {
        ErrorKind::DisplayVersion if json => {
            return print(serde_json::json!({ "version": env!("CARGO_PKG_VERSION") }));
        }
        ErrorKind::DisplayHelp if json => {
            return print(serde_json::json!({ "help": error.render().to_string() }));
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand if json => {
            return Err(Error::new(
                Code::Usage,
                "no command was given",
                "`tenet commands` lists them.",
            ));
        }
        // These hold only our own words, and clap ends quietly on a closed pipe.
        ErrorKind::DisplayHelp
        | ErrorKind::DisplayVersion
        | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => error.exit(),
        _ => {}
    }
    let text = error.render().to_string();
    let (message, advice) = text.split_once("\n\n").unwrap_or((&text, ""));
    let advice = advice.lines().map(|line| line.trim().trim_start_matches("tip: "));
    let mut hint: Vec<_> = advice.filter(|line| !line.is_empty()).collect();
    let is_word =
        error.get(ContextKind::InvalidArg).is_some_and(|it| !it.to_string().starts_with('-'));
    if error.kind() == ErrorKind::UnknownArgument && is_word {
        hint.insert(0, "Put quotes around a text of several words, and around a glob.");
    }
    let hint = if hint.is_empty() { "Try `--help`.".to_owned() } else { hint.join("\n") };
    Err(Error::new(Code::Usage, message.trim_start_matches("error: ").trim_end(), hint))
}
