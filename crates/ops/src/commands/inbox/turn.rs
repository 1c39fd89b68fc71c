//! A letter becomes a task or a concern, in the same write that closes it.

use tenet_replica::Transaction;
use tenet_state::{
    Act, Addressee, Became, Letter, LetterStatus, Outcome, Response, Scope, SignalKind, Stance,
};

use super::grouping::groups;
use super::{Posted, letter};
use crate::commands::signal::{Raiser, resolve_source};
use crate::commands::task::Create;
use crate::record::{self, Texts};
use crate::{Access, Aim, Code, Context, Error, Operation, Writing};

const SEVERITY: u8 = 3;
/// Their texts must fit one task.
const MAX_LETTERS: usize = 15;

/// Make a task of a letter, and of the others on its problem, and close them
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet inbox task 7c2e\n  tenet inbox task 7c2e --alone --at src/mail --at tests"
)]
pub struct IntoTask {
    /// The letter's id
    pub id: String,
    /// Leave the other letters of its group as they are
    #[arg(long)]
    pub alone: bool,
    #[command(flatten)]
    pub aim: Aim,
    #[command(flatten)]
    pub writing: Writing,
}

/// Raise a letter as a concern, and close it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet inbox concern 7c2e")]
pub struct IntoConcern {
    /// The letter's id
    pub id: String,
    /// The concern's source [default: the scope that the letter is for]
    #[arg(long, value_name = "SCOPE")]
    pub at: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

impl Operation for IntoTask {
    type Answer = Posted;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Posted, Error> {
        let (letters, text) = gather(context, &self.id, self.alone)?;
        let to = match &letters[0].to {
            Addressee::Scope(Scope::Node { family, name }) if family == Scope::POSITION => {
                Some(name.clone())
            }
            _ => None,
        };
        // The place of a letter is where the trouble shows. It does not bound what must be changed.
        let create = Create {
            text,
            to,
            aim: self.aim,
            data: "internal".into(),
            writing: self.writing,
            ..Create::default()
        };
        create
            .with(context, |transaction, task| close(transaction, &letters, Became::Task(task.id)))
    }
}

impl Operation for IntoConcern {
    type Answer = Posted;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Posted, Error> {
        let letter = record::read(context, |view| letter(view.state(), &self.id))?;
        let (said, (source, pins)) = (
            record::text(context, letter.text)?,
            match (&self.at, &letter.to) {
                (Some(typed), _) => resolve_source(context, typed)?,
                (_, Addressee::Scope(scope)) => {
                    resolve_source(&context.at(context.checkout().root())?, &scope.to_string())?
                }
                _ => {
                    return Err(Error::new(
                        Code::Usage,
                        "the letter is for a task, and a concern comes from a scope",
                        "Name one with `--at`.",
                    ));
                }
            },
        );
        let raiser = Raiser {
            writing: &self.writing,
            kind: SignalKind::Concern,
            source: &source,
            said: &said,
            severity: SEVERITY,
            pins: &pins,
            reading: None,
        };
        self.writing.transact(context, |transaction| {
            raiser.raise(context, transaction)?;
            close(transaction, std::slice::from_ref(&letter), Became::Concern)
        })
    }
}

/// The letter that is named, then the others of its group, and all their words.
fn gather(context: &Context, typed: &str, is_alone: bool) -> Result<(Vec<Letter>, String), Error> {
    record::read(context, |view| {
        let (named, mut letters) = (letter(view.state(), typed)?, view.state().letters());
        // So that a retry finds the same letters.
        let became = |it: &Letter| {
            it.replies.last().and_then(|it| it.became).filter(|it| *it != Became::Concern)
        };
        letters.retain(|it| {
            it.id == named.id
                || !is_alone
                    && became(&named).map_or(it.status() != LetterStatus::Closed, |task| {
                        became(it) == Some(task)
                    })
        });
        let texts = Texts::read(view, letters.iter().map(|it| it.text))?;
        let mut group = groups(&letters, &texts)
            .into_iter()
            .find(|it| it.contains(&&named))
            .unwrap_or_default();
        group.sort_by_key(|it| it.id != named.id);
        group.truncate(MAX_LETTERS);
        let words = group.iter().map(|it| {
            format!("{}\n(Letter {}, for {}.)", texts.get_or_say_so(it.text), it.id.short(), it.to)
        });
        Ok((group.iter().map(|&it| it.clone()).collect(), Vec::from_iter(words).join("\n\n")))
    })
}

fn close(
    transaction: &mut Transaction,
    letters: &[Letter],
    became: Became,
) -> Result<Posted, Error> {
    for Letter { id, .. } in letters {
        let is_retry = matches!(
            transaction.earlier().map(|it| it.outcome),
            Some(Outcome::Accepted(Act::Response(_)))
        );
        if !is_retry
            && transaction
                .state()?
                .letter(*id)
                .is_some_and(|it| it.status() == LetterStatus::Closed)
        {
            return Err(Error::new(
                Code::Refused,
                format!("letter {} is closed", id.short()),
                "`tenet inbox reply --reopen` opens it again.",
            ));
        }
        transaction.act(
            id.0,
            &Act::Response(Response { stance: Stance::Closes, text: None, became: Some(became) }),
        )?;
    }
    let task = if let Became::Task(id) = became { Some(id) } else { None };
    Ok(Posted {
        task,
        concern: became == Became::Concern,
        with: letters[1..].iter().map(|it| it.id).collect(),
        ..Posted::new(transaction, letters[0].id)?
    })
}
