//! When a loop looks for work, and how it stops.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tenet_record::AgentName;
use tenet_state::{Asks, ReviewId};

use super::crew::Crew;
use super::{Decided, Looped};
use crate::commands::tick::Tick;
use crate::commands::work::Claimed;
use crate::commands::work::run::Outcome;
use crate::performing::builtin;
use crate::performing::lead::Case;
use crate::writing::now;
use crate::{Code, Context, Error, Fault, Host, Operation, Render, record};

const BEAT: Duration = Duration::from_millis(50);
const FIRST_REST: Duration = Duration::from_secs(30);
const MAX_DOUBLINGS: u32 = 5;
const MAX_KEPT: usize = 1_000;
const WORKERS: &[Asks] = &[Asks::Change, Asks::Judgment, Asks::Command];
const LEADS: &[Asks] = &[Asks::Plan, Asks::Survey];

pub(super) struct Shift {
    pub(super) places: usize,
    pub(super) poll: Duration,
    pub(super) grace: Duration,
    pub(super) until_idle: bool,
    pub(super) ticks: bool,
}

/// The host of all that a loop runs. It has no input, and no bar for threads to fight over.
struct Floor<'a> {
    outer: &'a dyn Host,
    is_stopped: AtomicBool,
}

enum Piece {
    Attempt(Claimed),
    Review(Box<Case>),
}

enum Done {
    Attempt(Outcome),
    Review(ReviewId, Option<Decided>),
    Panic,
}

/// What the loop has met so far.
#[derive(Default)]
struct Course {
    looped: Looped,
    /// The reviews that the lead is not to pick up again.
    taken: BTreeSet<ReviewId>,
    /// A model that is down or refuses its key would use up the attempts of every task.
    rest_until: Option<Instant>,
    failures: u32,
    warned: Option<String>,
}

impl Shift {
    pub(super) fn run(&self, context: &Context, crew: &Crew) -> Result<Looped, Error> {
        let (host, (sender, finished)) = (context.host, mpsc::channel());
        let floor = Floor { outer: host, is_stopped: AtomicBool::new(false) };
        let worker =
            context.settings.caller.agent().unwrap_or_else(|| AgentName::nearest(&crew.name()));
        let (worker, lead) = (
            &context.acting(worker, &floor)?,
            &context.acting(AgentName::nearest("lead"), &floor)?,
        );
        let (mut course, mut running, mut next_look, mut drain) =
            (Course::default(), 0, Instant::now(), None);
        std::thread::scope(|threads| {
            loop {
                if host.stops() > 0 && drain.is_none() {
                    host.tell(&format!("Stopping. {running} running."));
                    drain = Some(Instant::now());
                }
                let is_over =
                    drain.is_some_and(|since| since.elapsed() >= self.grace || host.stops() > 1);
                floor.is_stopped.store(is_over, Relaxed);
                if drain.is_some() && running == 0 {
                    return Ok(course.looped);
                }
                if drain.is_none() && running < self.places && Instant::now() >= next_look {
                    match self.look(worker, lead, crew, &mut course) {
                        Ok(Some(piece)) => {
                            let (sender, work) = (
                                sender.clone(),
                                AssertUnwindSafe(move || piece.work(worker, lead, crew)),
                            );
                            // A panic costs one attempt, whose lease runs out.
                            threads.spawn(move || {
                                sender.send(catch_unwind(work).unwrap_or(Done::Panic)).ok()
                            });
                            running += 1;
                            continue;
                        }
                        Ok(None) if self.until_idle && running == 0 => return Ok(course.looped),
                        Ok(None) => course.warned = None,
                        // A signal from the terminal also ends the git that was running.
                        Err(_) if host.stops() > 0 => {}
                        Err(error) if self.until_idle || error.fault() != Fault::Environment => {
                            (course.looped.error, drain) = (Some(error), Some(Instant::now()));
                        }
                        Err(error) => course.warn_once(host, &error),
                    }
                    next_look = Instant::now() + self.poll;
                }
                if let Ok(done) = finished.recv_timeout(BEAT) {
                    running -= 1;
                    next_look = if course.note(host, done, self.until_idle) {
                        Instant::now()
                    } else {
                        next_look
                    };
                }
            }
        })
    }

    fn look(
        &self,
        worker: &Context,
        lead: &Context,
        crew: &Crew,
        course: &mut Course,
    ) -> Result<Option<Piece>, Error> {
        if self.ticks {
            let ticked = Tick {}.run(worker)?;
            ticked
                .occurrences
                .iter()
                .for_each(|it| worker.host.tell(it.page().to_string().trim_end()));
        }
        let models_rest =
            course.rest_until.is_some_and(|until| self.until_idle || Instant::now() < until);
        let case = |taken: &BTreeSet<ReviewId>| {
            let may = crew.has_lead
                && !models_rest
                && record::read(lead, |view| Ok(view.state().check_budget(now()).is_ok()))?;
            let mut cases = if may { Case::all(lead)? } else { Vec::new() }.into_iter();
            Ok::<_, Error>(
                cases.find(|it| crew.can_decide(it) && !taken.contains(&it.change.review)),
            )
        };
        // The lead comes first, so that the next change starts from the last.
        if let Some(case) = case(&course.taken)? {
            course.taken.insert(case.change.review);
            return Ok(Some(Piece::Review(case.into())));
        }
        course.looped.passed_over.clear();
        for (context, kinds) in
            [(lead, LEADS), (worker, WORKERS)].into_iter().skip(usize::from(!crew.has_lead))
        {
            match crew.next.claim(context, kinds, &|view, task, base| {
                crew.terms(context, view, (task, base), models_rest)
            })? {
                Ok(claimed) => return Ok(Some(Piece::Attempt(claimed))),
                Err(reasons) => course.looped.passed_over.extend(reasons),
            }
        }
        // The claims have just fetched what other clones wrote.
        if case(&course.taken)?.is_some() || !builtin::advance(worker)?.is_empty() {
            self.look(worker, lead, crew, course)
        } else {
            Ok(None)
        }
    }
}

impl Piece {
    fn work(self, worker: &Context, lead: &Context, crew: &Crew) -> Done {
        match self {
            Self::Attempt(claimed) if LEADS.contains(&claimed.asks) => {
                Done::Attempt(crew.attempt(lead, &claimed))
            }
            Self::Attempt(claimed) => Done::Attempt(crew.attempt(worker, &claimed)),
            Self::Review(case) => Done::Review(case.change.review, crew.decide(lead, &case)),
        }
    }
}

impl Course {
    /// It gives whether to look for more at once.
    fn note(&mut self, host: &dyn Host, done: Done, until_idle: bool) -> bool {
        let failure = match done {
            Done::Panic => Some(Error::internal("a worker panicked")),
            Done::Review(review, None) => {
                // The budget may have room for it later.
                self.taken.retain(|it| until_idle || *it != review);
                return until_idle;
            }
            Done::Review(_, Some(decided)) => {
                keep(host, &mut self.looped.reviews, decided, |it| &it.failure)
            }
            Done::Attempt(outcome) => {
                keep(host, &mut self.looped.attempts, outcome, |it| &it.failure)
            }
        };
        let is_broken = |it: &Error| it.fault() == Fault::Environment || it.code == Code::TapeMiss;
        let Some(failure) = failure.filter(is_broken) else {
            self.failures = 0;
            return true;
        };
        self.rest_until =
            Some(Instant::now() + FIRST_REST * 2u32.pow(self.failures.min(MAX_DOUBLINGS)));
        self.failures += 1;
        self.looped.error = self.looped.error.take().or(until_idle.then_some(failure));
        until_idle
    }

    fn warn_once(&mut self, host: &dyn Host, error: &Error) {
        if self.warned.replace(error.message.clone()).as_ref() != Some(&error.message) {
            host.warn(&format!("{error}. The loop goes on trying."));
        }
    }
}

/// Tells of something that has ended, and gives its failure.
fn keep<T: Render>(
    host: &dyn Host,
    all: &mut Vec<T>,
    one: T,
    failure: impl Fn(&T) -> &Option<Error>,
) -> Option<Error> {
    host.tell(one.page().to_string().trim_end());
    let failure = failure(&one).clone();
    all.push(one);
    all.drain(..all.len().saturating_sub(MAX_KEPT));
    failure
}

impl Host for Floor<'_> {
    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    fn tell(&self, news: &str) {
        self.outer.tell(news);
    }

    fn warn(&self, message: &str) {
        self.outer.warn(message);
    }
}
