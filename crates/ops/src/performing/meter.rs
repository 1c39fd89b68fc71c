//! The only way to a model. Each call needs an open allowance, and is recorded before its reply is used.

use std::path::Path;
use std::time::Duration;

use tenet_model::{CallError, Endpoint, Prompt, Reply, Tape, TapeError, Turn};
use tenet_record::Digest;
use tenet_replica::Transaction;
use tenet_runner::Harness;
use tenet_state::{
    Act, Allowance, AllowanceId, Call, Closure, Costing, DataClass, EntryId, Exhaustion, Micros,
    Refusal,
};

use super::backend::{Backend, Via};
use super::{Sitting, harness, interrupted};
use crate::{Code, Confining, Context, Error, Writing, record, vault};

const BYTES_PER_TOKEN: u64 = 4;

/// Where replies come from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    /// With a tape, they are kept on it too.
    Backend(&'a Backend, Option<&'a Tape>),
    Replay(&'a Tape),
}

pub(crate) struct Meter<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) allowance: AllowanceId,
    pub(crate) source: Source<'a>,
    pub(crate) data: DataClass,
    /// The digest of the brief, and its ratified entries.
    pub(crate) brief: (Option<Digest>, Vec<EntryId>),
    pub(crate) confining: &'a Confining,
}

/// What one call came to.
struct Bill {
    model: String,
    /// The reply, or why there is none.
    words: Result<String, String>,
    tokens: (u64, u64),
    cost: Micros,
    costing: Costing,
}

impl Source<'_> {
    pub(crate) fn harness(&self) -> Option<Harness> {
        if let Self::Backend(Backend { via: Via::Harness(it), .. }, _) = self {
            Some(*it)
        } else {
            None
        }
    }
}

impl<'a> Meter<'a> {
    pub(crate) fn of(sitting: &Sitting<'a>, source: Source<'a>) -> Result<Self, Error> {
        let Sitting { context, confining, .. } = *sitting;
        let (task, attempt) = record::read(context, |view| sitting.held.find(view.state()))?;
        let brief = attempt.briefed.map(|it| (Some(it.text), it.entries)).unwrap_or_default();
        Ok(Self {
            context,
            allowance: AllowanceId(attempt.id.0),
            source,
            data: task.admission.data,
            brief,
            confining,
        })
    }

    /// One question, with no tools. A harness gets an empty folder.
    pub(crate) fn answer(
        &self,
        system: &str,
        question: &str,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<String, Error> {
        if self.source.harness().is_some() {
            let folder = harness::scratch()?;
            return self.errand(&format!("{system}\n\n{question}"), folder.path(), is_wanted);
        }
        let turns = vec![Turn::User(vault::scrub(question))];
        Ok(self
            .ask(&Prompt { system: system.to_owned(), turns, tools: Vec::new() }, is_wanted)?
            .text)
    }

    pub(crate) fn ask(
        &self,
        prompt: &Prompt,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Reply, Error> {
        self.check()?;
        let (words, is_protected) = (prompt.to_string(), self.data.is_protected());
        let (backend, tape, shape) = match self.source {
            Source::Backend(backend @ Backend { via: Via::Api(shape), .. }, tape) => {
                (backend, tape, *shape)
            }
            Source::Backend(..) => return Err(Error::internal("a harness was asked as a model")),
            Source::Replay(tape) => {
                let (model, reply) = tape.play(prompt, is_protected)?;
                let tokens = reply.tokens.map_or((0, 0), |it| (it.input, it.output));
                let model = model[..model.floor_char_boundary(200)].to_owned();
                let (cost, costing) = (Micros::ZERO, Costing::Replayed);
                self.record(
                    &words,
                    &Bill { model, words: Ok(reply.to_string()), tokens, cost, costing },
                )?;
                return whole(reply);
            }
        };
        let endpoint = Endpoint {
            shape,
            url: backend.url.clone(),
            model: backend.name.clone().unwrap_or_default(),
            key: backend.key()?,
            timeout: Duration::from_secs(backend.timeout_seconds),
        };
        let reply = endpoint.call(prompt, backend.max_tokens, is_wanted).map(scrubbed);
        let said =
            reply.as_ref().map(Reply::to_string).map_err(|error| format!("the model {error}"));
        let guess = |text: &str| (text.len() as u64).div_ceil(BYTES_PER_TOKEN);
        let (tokens, costing) = match &reply {
            Ok(Reply { tokens: Some(it), .. }) => ((it.input, it.output), Costing::Priced),
            Err(error) if !error.may_have_cost() => ((0, 0), Costing::Priced),
            _ => ((guess(&words), said.as_deref().map_or(0, guess)), Costing::Estimated),
        };
        let (model, cost) = (backend.label(None), backend.price(tokens).unwrap_or_default());
        let recorded =
            self.record(&words, &Bill { model: model.clone(), words: said, tokens, cost, costing });
        let reply = reply?;
        tape.map(|tape| tape.keep(prompt, &model, &reply, is_protected)).transpose()?;
        recorded.and_then(|()| whole(reply))
    }

    /// Runs the harness in a folder, and gives its last message.
    pub(crate) fn errand(
        &self,
        prompt: &str,
        folder: &Path,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<String, Error> {
        let (left, prompt) = (self.check()?, vault::scrub(prompt));
        let Source::Backend(backend @ Backend { via: Via::Harness(program), .. }, _) = self.source
        else {
            return Err(Error::internal("a model was run as a harness"));
        };
        let report = harness::run(self, (backend, *program), (&prompt, folder), left, is_wanted)?;
        let priced = report.tokens.and_then(|tokens| backend.price(tokens));
        let (cost, costing) = match (report.cost_micros, priced) {
            (Some(micros), _) if micros > 0 || priced.is_none() => {
                (Micros::new(micros), Costing::Reported)
            }
            (_, Some(cost)) => (cost, Costing::Priced),
            // What cannot be counted must not be free.
            _ => (left.unwrap_or_default(), Costing::Estimated),
        };
        let words = report
            .failure
            .map_or(Ok(vault::scrub(&report.answer)), |why| Err(format!("{program} {why}")));
        let (model, tokens) =
            (backend.label(report.model.as_deref()), report.tokens.unwrap_or_default());
        self.record(&prompt, &Bill { model, words: words.clone(), tokens, cost, costing })?;
        let words =
            words.map_err(|why| match costing == Costing::Estimated && cost > Micros::ZERO {
                true => format!("{why} (it reported no cost, so ${cost} is counted)"),
                false => why,
            });
        words.map_err(|why| match is_wanted() {
            true => Error::new(Code::BadModel, why, "`tenet models` tries each model."),
            false => interrupted(why),
        })
    }

    /// What is left of the allowance, if a call may be made.
    fn check(&self) -> Result<Option<Micros>, Error> {
        if self.data.is_protected()
            && matches!(self.source, Source::Backend(Backend { is_local: false, .. }, _))
        {
            return Err(Error::internal("protected data was about to go to a hosted model"));
        }
        let allowance =
            record::read(self.context, |view| Ok(view.state().allowance(self.allowance)))?;
        let allowance = allowance.ok_or(Refusal::UnknownAllowance(self.allowance.0))?;
        match allowance.left() {
            left if allowance.is_open && left != Some(Micros::ZERO) => Ok(left),
            _ => Err(used_up(&allowance)),
        }
    }

    fn record(&self, prompt: &str, bill: &Bill) -> Result<(), Error> {
        let (writing, count) =
            (Writing::default(), |tokens: u64| tokens.try_into().unwrap_or(u32::MAX));
        let (filer, Ok(words) | Err(words)) = (writing.about(self.context, self.data), &bill.words);
        let allowance = writing.transact(self.context, |transaction| {
            let call = Call {
                model: bill.model.clone(),
                brief: self.brief.0,
                entries: self.brief.1.clone(),
                prompt: filer.screened(transaction, "the prompt", prompt)?,
                reply: filer.screened(transaction, "the reply", words)?,
                failed: bill.words.is_err(),
                input_tokens: count(bill.tokens.0),
                output_tokens: count(bill.tokens.1),
                cost: bill.cost,
                costing: bill.costing,
            };
            transaction.act(self.allowance.0, &Act::Call(call))?;
            Ok(transaction.state()?.allowance(self.allowance))
        })?;
        allowance.filter(Allowance::is_overrun).map_or(Ok(()), |it| Err(used_up(&it)))
    }
}

/// Gives back what is left of an allowance, and shares its calls. One that stays open is only held.
pub(crate) fn close(context: &Context, id: AllowanceId) {
    let closed = Writing::default().contest(context, |transaction| {
        if transaction.resume_all().is_empty()
            && transaction.state()?.allowance(id).is_some_and(|it| it.is_open)
        {
            transaction.act(id.0, &Act::Closure(Closure {}))?;
            tell_if_spent(transaction)?;
        }
        Ok(())
    });
    if let Err(error) = closed {
        context.host.warn(&format!("allowance {} is still held: {error}", id.short()));
    }
}

pub(crate) fn tell_if_spent(transaction: &mut Transaction) -> Result<(), Error> {
    let balance = transaction.state()?.balance(transaction.request().time);
    if balance.is_some_and(|it| it.is_spent() && !it.is_told) {
        transaction.act(Exhaustion::id(), &Act::Exhaustion(Exhaustion {}))?;
    }
    Ok(())
}

fn used_up(allowance: &Allowance) -> Error {
    let (spent, amount) = (allowance.spent, allowance.amount.unwrap_or_default());
    let message = match allowance.is_open {
        true => format!("the calls have cost ${spent}, of an allowance of ${amount}"),
        false => "the allowance has been closed".to_owned(),
    };
    Error::new(
        Code::OverBudget,
        message,
        "Split the task, or ask for more with `tenet budget set`.",
    )
}

fn scrubbed(mut reply: Reply) -> Reply {
    reply.text = vault::scrub(&reply.text);
    reply.calls.iter_mut().for_each(|call| call.arguments = vault::scrub(&call.arguments));
    reply
}

fn whole(reply: Reply) -> Result<Reply, Error> {
    let hint = "If it needs more room, give `--max-tokens` to `tenet models set`.";
    if reply.is_cut {
        Err(Error::new(Code::ModelFailed, "the model's reply was cut off", hint))
    } else {
        Ok(reply)
    }
}

impl From<CallError> for Error {
    fn from(error: CallError) -> Self {
        let message = format!("the model {error}");
        match error {
            CallError::Stopped => interrupted(message),
            // These are about one conversation, and the others about every call that would follow.
            CallError::Garbled(_) | CallError::Refused { status: 400 | 413 | 422, .. } => {
                Self::new(
                    Code::ModelFailed,
                    message,
                    "`tenet usage --calls` has each call's receipts.",
                )
            }
            CallError::Refused { status: 401..=403, .. } => {
                let hint = "Check its account. `tenet secret rotate NAME` gives it another key.";
                Self::new(Code::ModelRefused, message, hint)
            }
            CallError::Refused { status: 404, .. } => {
                let hint = "Check its name and its URL, which usually ends in `/v1`. \
                    `tenet models set` changes them.";
                Self::new(Code::ModelRefused, message, hint)
            }
            _ => Self::new(Code::BadModel, message, "`tenet models` tries each model."),
        }
    }
}

impl From<TapeError> for Error {
    fn from(error: TapeError) -> Self {
        match error {
            TapeError::Miss(_) | TapeError::Protected => {
                Self::new(Code::TapeMiss, error, "Record it again, with `--record`.")
            }
            _ => Self::new(Code::BadFile, error, "A tape is a folder that `--record` wrote."),
        }
    }
}
