//! Clones of one record, driven from a seed through failures of every kind.
//!
//! The product's own transactions, fold, snapshots and sync run over stores that fail on demand.
//! `TENET_SEEDS=17` replays one history and prints it, and `TENET_SEEDS=0..10000` runs a range.

mod budget_model;
mod checks;
mod chores;
mod deeds;
mod faults;
mod flow_chores;
mod flow_model;
mod forger;
mod model;
mod sites;
mod work_model;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use self::chores::work;
use self::sites::{GitSites, MemorySites, Sites};
use self::world::World;

/// How often each thing happened.
type Seen = BTreeMap<String, usize>;

fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(typed) = std::env::var("TENET_SEEDS") else { return default };
    let number = |text: &str| text.parse::<u64>().expect("TENET_SEEDS is N or FROM..TO");
    match typed.split_once("..") {
        Some((from, to)) => number(from)..number(to),
        None => number(&typed)..number(&typed) + 1,
    }
}

fn run<S: Sites>(seeds: Range<u64>) -> Seen {
    let (next, seen) = (AtomicU64::new(seeds.start), Mutex::new(Seen::new()));
    let work = || {
        while let seed = next.fetch_add(1, Relaxed)
            && seed < seeds.end
        {
            let world = World::<S>::new(seed);
            let outcome = catch_unwind(AssertUnwindSafe(|| world.live()));
            if outcome.is_err() || seeds.end - seeds.start == 1 {
                eprintln!("{}", world.story());
            }
            if outcome.is_err() {
                next.store(seeds.end, Relaxed);
                panic!("history {seed} failed; replay it with TENET_SEEDS={seed}");
            }
            let mut seen = seen.lock().unwrap();
            world
                .seen()
                .into_iter()
                .for_each(|(what, times)| *seen.entry(what).or_default() += times);
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
    seen.into_inner().unwrap()
}

#[test]
fn histories_in_memory_lose_nothing_converge_and_decide_rightly() {
    let seeds = seeds(0..100);
    let seen = run::<MemorySites>(seeds.clone());
    eprintln!("{} histories passed: {seen:#?}", seeds.end - seeds.start);
    if seeds.end - seeds.start >= 100 {
        for what in world::MUST_HAPPEN {
            assert!(seen.contains_key(*what), "no history had `{what}`");
        }
    }
}

#[test]
fn histories_on_real_git_and_sqlite_do_too() {
    assert!(run::<GitSites>(seeds(0..2))["acknowledged write"] > 0);
}

#[test]
fn a_seed_gives_one_history() {
    let [first, second] = [(); 2].map(|()| {
        let world = World::<MemorySites>::new(7);
        world.live();
        world.story()
    });
    assert_eq!(first, second);
}
