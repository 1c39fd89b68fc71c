//! `tenet review` at a terminal: each pending review in turn, one key a verdict.

use std::io;

use tenet_ops::commands::review::{Approve, List, Reject, Verdicts};
use tenet_ops::views::ReviewView;
use tenet_ops::{Code, Error, Fault, Writing};

use super::Cli;
use super::keys::Keys;

/// After these, another key may still decide the review.
const RETRIED: [Code; 3] = [Code::MissingReceipt, Code::Secret, Code::Refused];

enum Turn {
    Decided,
    Skipped,
    Quit,
}

pub(super) fn through_queue(cli: &Cli) -> Result<(), Error> {
    let queue = cli.perform(List::default())?;
    let total = queue.reviews.len();
    if total == 0 {
        return cli.terminal.print(&queue);
    }
    let mut decided = 0;
    for (number, review) in (1..).zip(&queue.reviews) {
        cli.terminal.print(review)?;
        match ask(cli, review, &format!("{number}/{total}"))? {
            Turn::Decided => decided += 1,
            Turn::Skipped => {}
            Turn::Quit => break,
        }
        cli.terminal.write("\n")?;
    }
    cli.terminal.write(&format!("Decided {decided} of {total}.\n"))
}

fn ask(cli: &Cli, review: &ReviewView, position: &str) -> Result<Turn, Error> {
    let mut comment = None;
    loop {
        let key = read_key(
            cli,
            &format!("\n{position}  [a]pprove  [r]eject  [c]omment  [s]kip  [q]uit "),
        )?;
        let ids = vec![review.id.to_string()];
        let verdicts = Verdicts { ids, comment: comment.clone(), writing: Writing::default() };
        let given = match key {
            'a' => cli.answer(Approve { verdicts }),
            'r' => cli.answer(Reject { verdicts }),
            'c' => {
                comment = Some(read_comment(cli)?);
                continue;
            }
            's' => return Ok(Turn::Skipped),
            _ => return Ok(Turn::Quit),
        };
        match given {
            Ok(()) => return Ok(Turn::Decided),
            Err(error) if error.code == Code::AlreadyDecided => {
                cli.terminal.report(&error);
                return Ok(Turn::Skipped);
            }
            Err(error) if error.fault() == Fault::Input || RETRIED.contains(&error.code) => {
                cli.terminal.report(&error);
            }
            Err(error) => return Err(error),
        }
    }
}

fn read_key(cli: &Cli, prompt: &str) -> Result<char, Error> {
    /// Ctrl-C, Ctrl-D and Escape.
    const LEAVING: [u8; 3] = [0x03, 0x04, 0x1b];
    // A key that was typed ahead must not decide a review that was not yet shown.
    let keys = Keys::open().map_err(unreadable)?;
    cli.terminal.write(prompt)?;
    let key = loop {
        match keys.burst().map_err(unreadable)?.to_ascii_lowercase()[..] {
            [key] if b"arcsq".contains(&key) => break char::from(key),
            [key] if LEAVING.contains(&key) => break 'q',
            [] => break 'q',
            [_] => {}
            _ => {
                cli.terminal.write(&format!("\nThat was more than one key. Press one.{prompt}"))?
            }
        }
    };
    drop(keys);
    cli.terminal.write(&format!("{key}\n"))?;
    Ok(key)
}

fn read_comment(cli: &Cli) -> Result<String, Error> {
    cli.terminal.write("Comment to keep with the verdict: ")?;
    let mut line = String::new();
    io::stdin().read_line(&mut line).map_err(unreadable)?;
    Ok(line)
}

fn unreadable(error: io::Error) -> Error {
    let hint = "Use `tenet review approve ID` and `tenet review reject ID`.";
    Error::new(Code::Io, format!("cannot read from the terminal: {error}"), hint)
}
