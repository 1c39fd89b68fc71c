//! One caller in one repository.

use std::io::{Cursor, Read};
use std::sync::{Arc, Mutex};

use tenet_ops::commands::watermark::Watermark;
use tenet_ops::{Access, Caller, Code, Context, Credential, Error, Host, Settings};

use super::access::Visitor;
use super::handle::Request;
use super::reply::{self, Reply};
use super::repositories::Repository;
use super::site::{Site, Stage, held};

#[derive(Clone)]
pub(super) struct Visit {
    pub(super) site: Arc<Site>,
    pub(super) repository: Arc<Repository>,
    pub(super) visitor: Visitor,
    /// The record that the caller expects.
    expected: Option<String>,
    /// Where the record stood when it was let in.
    seen: Arc<Mutex<Option<Watermark>>>,
}

/// What an operation gets of the server.
pub(super) struct Desk<'a> {
    site: &'a Site,
    upload: Option<Vec<u8>>,
    pub(super) warnings: Mutex<Vec<String>>,
}

impl Visit {
    /// With no name it is the repository that the server was started in.
    pub(super) fn begin(
        site: &Arc<Site>,
        visitor: Visitor,
        name: Option<&str>,
        request: &Request,
    ) -> Result<Self, Error> {
        let repository = site.repositories.named(name).ok_or_else(|| match visitor.credential {
            Credential::Token(_) => Error::new(
                Code::BadToken,
                "that is no token of this repository",
                "Check the address.",
            ),
            _ => reply::not_found("repository"),
        })?;
        let expected = request.header("tenet-record").map(|id| id.trim().to_lowercase());
        Ok(Self { site: site.clone(), repository, visitor, expected, seen: Arc::default() })
    }

    pub(super) fn elsewhere(&self, repository: Arc<Repository>) -> Self {
        Self { repository, expected: None, seen: Arc::default(), ..self.clone() }
    }

    /// Runs `work` on a thread of its own, to its end even if the client leaves.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        access: Access,
        work: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (turn, visit) = (self.site.turn(access).await?, self.clone());
        let done = tokio::task::spawn_blocking(move || {
            let (outcome, _turn) = (work(&visit), turn);
            if access != Access::Read {
                visit.repository.note_write();
            }
            outcome
        });
        done.await.map_err(Error::internal)?
    }

    pub(super) async fn ask<T: Send + 'static>(
        &self,
        access: Access,
        work: impl FnOnce(&Context) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.run(access, |visit| work(&visit.enter(&Desk::new(&visit.site, None), None)?)).await
    }

    /// `agent` names the client of a tool, which is never a person.
    pub(super) fn enter<'a>(
        &self,
        desk: &'a Desk,
        agent: Option<&str>,
    ) -> Result<Context<'a>, Error> {
        let (credential, own) = (&self.visitor.credential, &self.site.settings);
        let served = self.site.repositories.all().iter().map(|it| it.root.clone()).collect();
        let settings =
            Settings { room: agent.map(|_| crate::mcp::RESULT_ROOM), served, ..own.clone() };
        let (context, watermark) = self.repository.open(settings, desk)?;
        let starter = match &own.caller {
            Caller::Agent(name) if *credential == Credential::Launch => Some(name.as_str()),
            _ => None,
        };
        let context = context.admit(credential, agent.or(starter))?;
        self.site.rates.trust(self.visitor.key);
        if self.expected.as_ref().is_some_and(|id| {
            watermark.record.is_none_or(|it| *id != it.to_string() && *id != it.short())
        }) {
            let message = format!(
                "`{}` does not have the record that the request names",
                self.repository.name
            );
            return Err(Error::new(
                Code::OtherRecord,
                message,
                "Nothing was done. Check the address.",
            ));
        }
        *held(&self.seen) = Some(watermark);
        Ok(context)
    }

    pub(super) fn watermark(&self) -> Option<Watermark> {
        held(&self.seen).clone()
    }

    /// Says which repository has answered, and from when.
    pub(super) fn mark(&self, reply: Reply) -> Reply {
        let Some(Watermark { record, watermark, .. }) = self.watermark() else { return reply };
        let marks = [
            ("tenet-repository", self.repository.name.to_string()),
            ("tenet-watermark", watermark),
        ];
        let marks = marks.into_iter().chain(record.map(|id| ("tenet-record", id.to_string())));
        marks.fold(reply, |reply, (name, value)| reply::with(reply, name, &value))
    }
}

impl<'a> Desk<'a> {
    pub(super) fn new(site: &'a Site, upload: Option<Vec<u8>>) -> Self {
        Self { site, upload, warnings: Mutex::default() }
    }
}

impl Host for Desk<'_> {
    fn input(&self) -> Option<Box<dyn Read>> {
        Some(Box::new(Cursor::new(self.upload.clone()?)))
    }

    fn is_stopped(&self) -> bool {
        self.site.stage() == Stage::Stopping
    }

    fn warn(&self, message: &str) {
        held(&self.warnings).push(message.to_owned());
    }
}
