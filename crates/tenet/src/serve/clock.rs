//! What a server does for a repository without being asked.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use serde_json::json;
use tenet_ops::commands::structure::Structure;
use tenet_ops::commands::watermark::Watermark;
use tenet_ops::commands::{forge, handoff, sync, tick, work};
use tenet_ops::{Code, Context, Error, Host, Operation, Render, Settings, Term, metrics};

use super::api::{self, ask};
use super::repositories::Repository;
use super::site::{Site, Stage, held, log};

/// Writes that come close together share one sync.
pub(super) const SETTLING: Duration = Duration::from_secs(1);

/// After so many readings or quiet seconds the stream is opened anew, and a failure counts as over.
const COLLECTED_AT_ONCE: usize = 30;

pub(super) struct Clock {
    pub(super) site: Arc<Site>,
    pub(super) repository: Arc<Repository>,
    /// With one, all that it runs is stopped the moment that the lease is in doubt.
    pub(super) term: Option<Term>,
}

pub(super) fn start(site: &Arc<Site>, repository: &Arc<Repository>) {
    let spawn = |job: fn(&Clock)| {
        let clock = Clock { site: site.clone(), repository: repository.clone(), term: None };
        held(&repository.threads).push(std::thread::spawn(move || job(&clock)));
    };
    // So that the first visitor does not wait for the index.
    spawn(|clock| {
        _ = clock.step("index", |context, _| ask::<Structure>(context, json!({})).map(drop))
    });
    site.options.elect.then(|| [Clock::stand, Clock::watch_tenure, Clock::operate].map(spawn));
    (site.options.every > 0).then(|| spawn(Clock::keep_time));
    spawn(Clock::attend_bus);
    site.options.workers.is_some().then(|| spawn(Clock::work));
    tokio::spawn(api::watch(site.clone(), repository.clone()));
}

impl Clock {
    pub(super) fn is_going(&self) -> bool {
        self.repository.is_served(&self.site)
    }

    /// A clock for what the server starts by itself. Absent while it stands for leader and is not.
    pub(super) fn leading(&self) -> Option<Self> {
        let term =
            if self.site.options.elect { Some(self.repository.tenure.term()?) } else { None };
        Some(Self { site: self.site.clone(), repository: self.repository.clone(), term })
    }

    /// Only a stop cuts it short.
    pub(super) fn rest(&self, time: Duration) {
        let began = Instant::now();
        while self.is_going() && began.elapsed() < time {
            std::thread::park_timeout(time.saturating_sub(began.elapsed()));
        }
    }

    fn keep_time(&self) {
        let options = &self.site.options;
        let [every, forge_every] =
            [options.every, options.forge_every].map(|it| Duration::from_secs(it.into()));
        let (mut next, mut next_forge) = (Instant::now(), Instant::now());
        while self.is_going() {
            let (now, is_unsynced) =
                (Instant::now(), self.repository.is_unsynced.swap(false, Relaxed));
            let is_due = self.repository.has_news.swap(false, Relaxed) || now >= next;
            if !is_due && !is_unsynced {
                std::thread::park_timeout(next - now);
                continue;
            }
            self.sync(is_due);
            is_due.then(|| self.act("projection", |context| context.project()));
            if now >= next {
                options.pull.then(|| self.step("pull", |context, _| context.pull()));
                self.lead("tick", |context| {
                    context.perform(tick::Tick {}).map(|it| self.tell(&it))
                });
                self.lead("hand-offs", |context| self.carry_messages(context));
                self.step("figures", |context, watermark| {
                    watermark
                        .record
                        .map_or(Ok(()), |_| metrics::survey(context, &self.repository.name))
                });
                next = Instant::now() + every;
            }
            if now >= next_forge {
                self.lead("forge", |context| self.exchange(context));
                next_forge = now + forge_every;
            }
            self.rest(SETTLING);
        }
        // What was acknowledged last should not wait for the next start.
        while self.site.stage() == Stage::Draining && self.site.has_requests() {
            std::thread::park_timeout(SETTLING / 20);
        }
        self.repository.is_unsynced.load(Relaxed).then(|| self.sync(false));
    }

    fn sync(&self, is_due: bool) {
        self.step("sync", |context, watermark| {
            // What went to a ledger is shared already.
            if !is_due && watermark.has_ledger && watermark.local_events == 0 {
                return Ok(());
            }
            // To share a record for the first time is for a person to decide.
            if watermark.record.is_some() && watermark.local_events == watermark.events {
                return Ok(());
            }
            let pull = self.site.options.read_only || watermark.record.is_none();
            match context.perform(sync::Sync { pull, join: false, restore: false, follow: false }) {
                Err(error) if matches!(error.code, Code::NoRemote | Code::NoRecord) => Ok(()),
                Ok(exchange) if !exchange.refused.is_empty() => {
                    self.tell(&exchange);
                    Ok(())
                }
                synced => synced.map(drop),
            }
        });
    }

    fn exchange(&self, context: &Context) -> Result<(), Error> {
        if context.perform(forge::Show {})?.forge.is_none() {
            return Ok(());
        }
        let exchanged = context.perform(forge::Sync {})?;
        exchanged
            .pulls
            .iter()
            .filter(|pull| !pull.news.is_empty())
            .for_each(|pull| self.tell(pull));
        exchanged.error.map_or(Ok(()), Err)
    }

    fn carry_messages(&self, context: &Context) -> Result<(), Error> {
        if context.perform(handoff::List::default())?.connections.is_empty() {
            return Ok(());
        }
        let posted = context.perform(handoff::Sync {})?;
        posted.news.iter().for_each(|handoff| self.tell(handoff));
        let unadmitted = posted.gaps.first().map(|gap| {
            Error::new(
                Code::Refused,
                gap.trim_end_matches('.'),
                "`tenet handoff sync` has them all.",
            )
        });
        posted.error.or(unadmitted).map_or(Ok(()), Err)
    }

    /// Listens for what others write, and records readings. It ends if the clone has no bus.
    fn attend_bus(&self) {
        let (listener, is_needed) = (OnceCell::new(), Cell::new(true));
        while self.is_going() && is_needed.get() {
            let is_collecting = Cell::new(false);
            self.step("bus", |context, watermark| {
                if watermark.record.is_some() && listener.get().is_none() {
                    let repository = self.repository.clone();
                    let new = context.listen(move |news| repository.hear(&news))?;
                    is_needed.set(new.is_some());
                    new.map(|new| listener.set(new));
                }
                if listener.get().is_some() && !self.site.options.read_only {
                    is_collecting.set(context.as_server()?.keep_collecting(COLLECTED_AT_ONCE)?);
                }
                Ok(())
            });
            if !is_collecting.get() && is_needed.get() {
                std::thread::park_timeout(2 * SETTLING);
            }
        }
    }

    fn work(&self) {
        let options = &self.site.options;
        let asked =
            json!({ "parallel": options.workers, "lead": options.lead, "grace": options.grace });
        let work = |context: &Context, _| {
            let mut request: work::Loop = api::request(asked.clone())?;
            request.confining.writable.clone_from(&self.site.settings.writable);
            work::Loop::finding(&context.perform(request)?).cloned().map_or(Ok(()), Err)
        };
        while self.is_going() {
            let has_failed = self.leading().is_some_and(|clock| !clock.step("workers", work));
            if !options.elect {
                return;
            }
            self.rest(if has_failed { 30 * SETTLING } else { SETTLING });
        }
    }

    /// As [`Self::act`], for what is the leader's under `--elect`.
    fn lead(&self, name: &str, act: impl Fn(&Context) -> Result<(), Error>) {
        self.leading().map(|clock| clock.act(name, act));
    }

    /// A step that writes events, as the server's own agent.
    pub(super) fn act(&self, name: &str, act: impl Fn(&Context) -> Result<(), Error>) -> bool {
        self.step(name, |context, watermark| match watermark.record {
            Some(_) if !self.site.options.read_only => act(&context.as_server()?),
            _ => Ok(()),
        })
    }

    /// Whether it succeeded. A failure is logged once, and shown until it does.
    fn step(&self, name: &str, step: impl Fn(&Context, Watermark) -> Result<(), Error>) -> bool {
        let settings = Settings { read_only: false, ..self.site.settings.clone() };
        let run = std::panic::AssertUnwindSafe(|| {
            let (context, watermark) = self.repository.open(settings, self)?;
            step(&context, watermark)
        });
        let outcome =
            std::panic::catch_unwind(run).unwrap_or_else(|_| Err(Error::internal("it panicked")));
        // What was cut off by the end of a term is the next leader's.
        let is_over = self.term.as_ref().is_some_and(Term::is_over);
        let outcome = if is_over { Ok(()) } else { outcome };
        let is_ok = outcome.is_ok();
        held(&self.repository.troubles).note(self, self.repository.name.as_str(), name, outcome);
        is_ok
    }

    fn tell(&self, news: &impl Render) {
        Host::tell(self, &news.page().to_string());
    }
}

impl Host for Clock {
    fn stops(&self) -> usize {
        if self.is_stopped() { Stage::Stopping as usize } else { usize::from(!self.is_going()) }
    }

    fn is_stopped(&self) -> bool {
        self.site.stage() == Stage::Stopping || self.term.as_ref().is_some_and(Term::is_over)
    }

    fn tell(&self, news: &str) {
        news.lines().for_each(|line| log(&format!("{}: {line}", self.repository.name)));
    }

    fn warn(&self, message: &str) {
        log(&format!("warning: {}: {message}", self.repository.name));
    }
}
