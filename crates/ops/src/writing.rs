//! What every command that writes an event has in common.

use std::cell::Cell;

use jiff::Timestamp;
use tenet_record::{Digest, RequestId, Signer};
use tenet_replica::{Replica, Request, Transaction};

use crate::caller::identity;
use crate::keys::{self, Key};
use crate::{Code, Context, Error, policy, secrets};

/// Git is asked to pack its objects once in so many events.
const EVENTS_PER_TIDY: usize = 64;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Writing {
    /// An id for this request, which makes a retry harmless
    #[arg(long, value_name = "ID")]
    pub request: Option<String>,
    /// Write a text even if it seems to hold a credential
    #[arg(long)]
    pub allow_secret: bool,
}

impl Writing {
    /// Runs `decide` and makes its acts durable. It runs again if the record moved meanwhile. Acts
    /// whose home is a ledger count only once that has taken them.
    pub(crate) fn transact<T>(
        &self,
        context: &Context,
        decide: impl FnMut(&mut Transaction) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.transact_with(context, &[], decide)
    }

    /// As [`Self::transact`], with keys that must sign besides the clone's own.
    pub(crate) fn transact_with<T>(
        &self,
        context: &Context,
        cosigners: &[&Key],
        mut decide: impl FnMut(&mut Transaction) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match self.in_chain(context, cosigners, &mut decide)? {
            Some(answer) => Ok(answer),
            None => self.contest_with(context, cosigners, &mut decide),
        }
    }

    /// Absent if it needs more than this clone.
    pub(crate) fn in_chain<T>(
        &self,
        context: &Context,
        cosigners: &[&Key],
        decide: &mut dyn FnMut(&mut Transaction) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let is_untidy = Cell::new(false);
        let answer = self.with_request(context, cosigners, |replica, request| {
            replica.transact_in_chain(request, |transaction| {
                let tidied = |it: &Transaction| it.view.state().events() / EVENTS_PER_TIDY;
                let pending = |it: &Transaction| it.view.state().tally().pending_reviews;
                let before = (tidied(transaction), pending(transaction));
                let answer = decide(transaction)?;
                if pending(transaction) > before.1 {
                    policy::check_queue(context, transaction, 0)?;
                }
                is_untidy.set(tidied(transaction) > before.0);
                Ok(answer)
            })
        })?;
        if is_untidy.get() {
            context.store.tidy();
        }
        Ok(answer)
    }

    pub(crate) fn with_request<T>(
        &self,
        context: &Context,
        cosigners: &[&Key],
        write: impl FnOnce(Replica, &Request) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let id = self.request_id()?;
        let (email, keys) = std::thread::scope(|threads| {
            let email = threads.spawn(|| identity(context));
            let keys = keys::configured(context);
            (email.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), keys)
        });
        let (email, keys) = (email?, keys?);
        let request = Request {
            email,
            agent: context.settings.caller.agent(),
            id,
            time: now(),
            keys: keys.iter().map(|key| key as &dyn Signer).collect(),
            cosigners: cosigners.iter().map(|key| *key as &dyn Signer).collect(),
            presence: context.presence(),
        };
        write(context.whole_replica()?, &request)
    }

    pub(crate) fn request_id(&self) -> Result<RequestId, Error> {
        let Some(typed) = &self.request else { return Ok(RequestId::random()?) };
        typed.parse().map_err(|why| {
            Error::new(Code::Usage, why, "Any id that you will not use again does, such as a UUID.")
        })
    }

    /// `what` names the body in an error.
    pub(crate) fn screen(&self, what: &str, body: &[u8]) -> Result<(), Error> {
        crate::vault::screen(what, body)?;
        if self.allow_secret { Ok(()) } else { secrets::screen(what, body) }
    }

    /// The one way by which a body enters the record.
    pub(crate) fn file(
        &self,
        transaction: &mut Transaction,
        what: &str,
        body: impl AsRef<[u8]>,
    ) -> Result<Digest, Error> {
        self.screen(what, body.as_ref())?;
        Ok(transaction.file(body.as_ref())?)
    }

    pub(crate) fn file_optional(
        &self,
        transaction: &mut Transaction,
        what: &str,
        text: Option<&str>,
    ) -> Result<Option<Digest>, Error> {
        text.map(|text| self.file(transaction, what, text)).transpose()
    }
}

/// In UTC, so that an entry expires for the whole team at once.
pub(crate) fn today() -> jiff::civil::Date {
    jiff::tz::TimeZone::UTC.to_datetime(Timestamp::now()).date()
}

/// To the second.
pub(crate) fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_second(now.as_second()).unwrap_or(now)
}
