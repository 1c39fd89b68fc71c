//! Real processes, which hang, flood and leave children behind.
#![allow(clippy::unwrap_used)]

mod errands;
mod reports;
mod sandbox;

use std::fs;
use std::time::Duration;

use tenet_runner::{Ending, Job, Ran, Sandbox};

fn run(job: Job) -> Ran {
    job.run(&mut || true).unwrap()
}

#[test]
fn a_job_gets_its_input_and_both_streams_are_kept_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let job = Job::shell("cat; echo $WORD >&2; echo three; exit 4", folder.path());
    let ran =
        run(Job { input: "one\n".into(), variables: vec![("WORD".into(), "two".into())], ..job });
    assert_eq!(ran.output.text(), "one\ntwo\nthree\n");
    assert_eq!(ran.ending.to_string(), "exited with 4");
}

#[test]
fn a_job_that_hangs_is_ended_with_its_children() {
    let folder = tempfile::tempdir().unwrap();
    let job = Job::shell("mkfifo held; (exec 3<>held; sleep 600) & sleep 600", folder.path());
    let limit = Duration::from_secs(1);
    assert_eq!(run(Job { limit: Some(limit), ..job }).ending, Ending::TimedOut(limit));
    // A pipe that nobody holds open for reading cannot be written to.
    let probe = Job::shell("echo > held", folder.path());
    assert_eq!(run(Job { limit: Some(limit), ..probe }).ending, Ending::TimedOut(limit));
}

#[test]
fn a_child_that_is_left_behind_does_not_hold_up_the_answer() {
    let folder = tempfile::tempdir().unwrap();
    let ran = run(Job::shell("sleep 600 & echo done", folder.path()));
    assert!(ran.ending.is_success());
    assert_eq!(ran.output.text(), "done\n");
}

#[test]
fn a_flood_is_stopped_and_only_its_ends_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let ran = run(Job::shell("echo first; cat /dev/zero", folder.path()));
    assert_eq!(ran.ending, Ending::Flooded);
    let text = ran.output.text();
    assert!(text.starts_with("first\n") && text.contains("bytes left out") && text.len() < 140_000);
}

#[test]
fn a_job_stops_once_it_is_not_wanted() {
    let folder = tempfile::tempdir().unwrap();
    let ran = Job::shell("sleep 600", folder.path()).run(&mut || false).unwrap();
    assert_eq!(ran.ending, Ending::Stopped);
}

#[test]
#[ignore = "needs bubblewrap, and leave to make namespaces"]
fn services_a_confined_job_writes_only_where_it_may() {
    let home = tempfile::tempdir().unwrap();
    let [own, other, key] = ["own", "other", "key"].map(|name| home.path().join(name));
    [&own, &other].iter().for_each(|folder| fs::create_dir(folder).unwrap());
    fs::write(&key, "private").unwrap();
    let sandbox =
        Sandbox { readable: vec![home.path().into()], hidden: vec![key], writable: vec![] };
    sandbox.check(&own).unwrap();
    let job = Job::shell("touch mine ../other/theirs; cat ../key", &own);
    let ran = run(Job { sandbox: Some(&sandbox), ..job });
    assert!(own.join("mine").exists() && !other.join("theirs").exists());
    assert!(!ran.output.text().contains("private"));
}
