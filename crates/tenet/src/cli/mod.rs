mod args;
mod completions;
mod dispatch;
mod editor;
mod hook;
mod keys;
mod man;
mod overview;
mod prompt;
mod running;
mod scaling;
mod stale;
mod terminal;
mod usage;
mod verbs;
mod walk;
mod working;

use std::cell::Cell;
use std::process::ExitCode;

use clap::Parser;
use tenet_ops::commands::{check, export};
use tenet_ops::{Caller, Context, Error, Fault, Operation, Settings, to_json};

use self::args::Arguments;
use self::terminal::Terminal;

pub(crate) fn main() -> ExitCode {
    let (terminal, outcome) = match Arguments::try_parse() {
        Ok(arguments) => {
            let terminal = Terminal::new(arguments.json);
            let outcome = run(arguments, &terminal);
            (terminal, outcome)
        }
        Err(error) => {
            let terminal = Terminal::new(usage::asks_for_json());
            let outcome = usage::explain(&error, &terminal).map(|()| None);
            (terminal, outcome)
        }
    };
    let outcome = outcome.inspect_err(|error| terminal.report(error));
    let Some(fault) = outcome.unwrap_or_else(|error| Some(error.fault())) else {
        return ExitCode::SUCCESS;
    };
    ExitCode::from(match fault {
        Fault::Refused => 1,
        Fault::Input => 2,
        Fault::Environment => 3,
    })
}

/// It gives a fault when a check has answered, and found something.
fn run(arguments: Arguments, terminal: &Terminal) -> Result<Option<Fault>, Error> {
    let folder = arguments.folder.clone().unwrap_or_else(|| ".".into());
    let settings = Settings::new(folder, Caller::from_environment());
    let cli = Cli { terminal, settings, found: Cell::new(None) };
    dispatch::dispatch(arguments, &cli).map(|()| cli.found.get())
}

struct Cli<'a> {
    terminal: &'a Terminal,
    settings: Settings,
    found: Cell<Option<Fault>>,
}

impl Cli<'_> {
    fn can_ask(&self) -> bool {
        self.terminal.is_interactive() && self.settings.caller == Caller::Person
    }

    fn perform<O: Operation>(&self, request: O) -> Result<O::Answer, Error> {
        let answer = Context::open(self.settings.clone(), self.terminal)?.perform(request);
        self.terminal.end_progress();
        answer
    }

    fn export(&self, format: &export::Export) -> Result<(), Error> {
        let exported = format.prepare(&Context::open(self.settings.clone(), self.terminal)?);
        self.terminal.end_progress();
        let exported = exported?;
        if format.is_json() || !self.terminal.json {
            return self.terminal.stream(|output| exported.write_to(output));
        }
        let mut text = Vec::new();
        exported.write_to(&mut text).map_err(Error::internal)?;
        let drawing = serde_json::json!({ "text": String::from_utf8_lossy(&text) });
        self.terminal.write(&(to_json(&drawing)? + "\n"))
    }

    fn sarif(&self, request: check::Check) -> Result<(), Error> {
        let checked = self.perform(request)?;
        self.found.set(checked.error.as_ref().map(Error::fault));
        self.terminal.write(&(checked.to_sarif()? + "\n"))
    }

    fn answer<O: Operation>(&self, request: O) -> Result<(), Error> {
        let answer = self.perform(request)?;
        self.found.set(O::finding(&answer).map(Error::fault));
        self.terminal.print(&answer)
    }
}
