//! When a loop looks for work, and how it stops.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tenet_record::AgentName;
use tenet_state::{Asks, ReviewId};

use super::bell::Bell;
use super::crew::Crew;
use super::{Decided, Looped};
use crate::commands::tick::Tick;
use crate::commands::work::Claimed;
use crate::commands::work::run::Outcome;
use crate::performing::builtin;
use crate::performing::lead::Case;
use crate::text::headline;
use crate::writing::now;
use crate::{Code, Context, Error, Fault, Host, Operation, Render, metrics, record};

const BEAT: Duration = Duration::from_millis(50);
const FIRST_REST: Duration = Duration::from_secs(30);
const MAX_DOUBLINGS: u32 = 5;
const MAX_FAILURES: u32 = 3;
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
    Attempt(Asks, Outcome),
    Review(ReviewId, Option<Decided>),
    Panic,
}

/// What the loop has met so far.
#[derive(Default)]
struct Course {
    looped: Looped,
    /// The reviews that the lead is not to pick up again.
    taken: BTreeSet<ReviewId>,
    /// A model that is down, or a program that is broken, would use up the attempts of every task.
    rest_until: Option<Instant>,
    /// Since the last success: commands and programs that failed, and rests.
    failures: u32,
    rests: u32,
    /// Looks in a row that this machine or the remote made fail.
    troubles: u32,
    warned: Option<String>,
    /// The lead takes one at a time, since each landing moves the base of the rest.
    is_reviewing: bool,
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
        let bell = Bell::of(context)?;
        std::thread::scope(|threads| {
            loop {
                if bell.has_rung() {
                    next_look = Instant::now();
                }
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
                    bell.follow_git(worker, self.poll);
                    let found = self.look(worker, lead, crew, &mut course);
                    metrics::note_step("", "claim", found.is_err());
                    match found {
                        Ok(Some(piece)) => {
                            let (sender, work) = (
                                sender.clone(),
                                AssertUnwindSafe(move || piece.work(worker, lead, crew)),
                            );
                            // A panic costs one attempt, whose lease runs out.
                            threads.spawn(move || {
                                sender.send(catch_unwind(work).unwrap_or(Done::Panic)).ok()
                            });
                            (running, course.troubles) = (running + 1, 0);
                            continue;
                        }
                        Ok(None) if self.until_idle && running == 0 => return Ok(course.looped),
                        Ok(None) => (course.warned, course.troubles) = (None, 0),
                        // A signal from the terminal also ends the git that was running.
                        Err(_) if host.stops() > 0 => {}
                        Err(error) if self.until_idle || error.fault() != Fault::Environment => {
                            (course.looped.error, drain) = (Some(error), Some(Instant::now()));
                        }
                        Err(error) => course.warn_once(host, &error),
                    }
                    let doublings = course.troubles.saturating_sub(1).min(MAX_DOUBLINGS);
                    next_look = Instant::now() + self.poll * 2u32.pow(doublings);
                }
                if let Ok(done) = finished.recv_timeout(BEAT) {
                    running -= 1;
                    next_look = Instant::now() + course.note(host, done, self);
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
        let is_resting =
            course.rest_until.is_some_and(|until| self.until_idle || Instant::now() < until);
        let is_free = crew.has_lead && !is_resting && !course.is_reviewing;
        let case = |taken: &BTreeSet<ReviewId>| {
            let may =
                is_free && record::read(lead, |view| Ok(view.state().check_budget(now()).is_ok()))?;
            let mut cases = if may { Case::all(lead)? } else { Vec::new() }.into_iter();
            Ok::<_, Error>(
                cases.find(|it| crew.can_decide(it) && !taken.contains(&it.change.review)),
            )
        };
        // The lead comes first, so that the next change starts from the last.
        if let Some(case) = case(&course.taken)? {
            course.taken.insert(case.change.review);
            course.is_reviewing = true;
            return Ok(Some(Piece::Review(case.into())));
        }
        course.looped.passed_over.clear();
        for (context, kinds) in
            [(lead, LEADS), (worker, WORKERS)].into_iter().skip(usize::from(!crew.has_lead))
        {
            match crew.next.claim(context, kinds, &|view, task, base| {
                crew.terms(context, view, (task, base), is_resting)
            })? {
                Ok(claimed) => return Ok(Some(Piece::Attempt(claimed))),
                Err(reasons) => {
                    course.looped.passed_over.extend(reasons.into_iter().map(|it| it.message))
                }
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
                Done::Attempt(claimed.asks, crew.attempt(lead, &claimed))
            }
            Self::Attempt(claimed) => Done::Attempt(claimed.asks, crew.attempt(worker, &claimed)),
            Self::Review(case) => Done::Review(case.change.review, crew.decide(lead, &case)),
        }
    }
}

impl Course {
    /// It gives how long to wait before the next look.
    fn note(&mut self, host: &dyn Host, done: Done, shift: &Shift) -> Duration {
        let (mut is_a_programs, mut review) = (false, None);
        self.is_reviewing &= matches!(done, Done::Attempt(..));
        let failure = match done {
            Done::Panic => Some(Error::internal("a worker panicked")),
            Done::Review(_, None) if shift.until_idle => return Duration::ZERO,
            Done::Review(review, None) => {
                // The budget may have room for it later.
                self.taken.remove(&review);
                return shift.poll;
            }
            Done::Review(id, Some(decided)) => {
                review = Some(id);
                keep(host, &mut self.looped.reviews, decided, |it| &it.failure)
            }
            Done::Attempt(asks, outcome) => {
                is_a_programs = asks != Asks::Command;
                metrics::note_attempt(outcome.failure.is_none());
                keep(host, &mut self.looped.attempts, outcome, |it| &it.failure)
            }
        };
        let Some(failure) = failure else {
            (self.failures, self.rests) = (0, 0);
            return Duration::ZERO;
        };
        self.failures += u32::from(failure.code == Code::WorkerFailed);
        let is_broken = match failure.code {
            Code::WorkerFailed => is_a_programs && self.failures >= MAX_FAILURES,
            code => code == Code::TapeMiss || failure.fault() == Fault::Environment,
        };
        if is_broken {
            self.taken.retain(|it| Some(*it) != review);
            self.rest_until =
                Some(Instant::now() + FIRST_REST * 2u32.pow(self.rests.min(MAX_DOUBLINGS)));
            self.rests += 1;
            self.looped.error = self.looped.error.take().or(shift.until_idle.then_some(failure));
        }
        shift.poll.min(Duration::from_secs(self.failures.into()))
    }

    fn warn_once(&mut self, host: &dyn Host, error: &Error) {
        self.troubles += 1;
        if self.warned.replace(error.message.clone()).as_ref() != Some(&error.message) {
            host.warn(&format!("the loop goes on trying: {}", headline(&error.message, 300)));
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
