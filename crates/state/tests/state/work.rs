//! Rules of work that only a forged event, or a clock, could meet.

use jiff::{SignedDuration, Timestamp};
use tenet_record::Digest;
use tenet_state::*;

use crate::team::{Team, scope};

fn task() -> Digest {
    Digest::of("task")
}

fn admission(after: &[Digest]) -> Act {
    let (text, branch, needs) = (Digest::of("text"), "main".into(), Default::default());
    let work = Work {
        text,
        asks: Asks::Change,
        scopes: vec![Scope::Root],
        branch,
        to: None,
        needs,
        attempts: 2,
        effect: None,
        timeout_seconds: None,
        duty: None,
    };
    let after = after.iter().copied().map(TaskId).collect();
    Act::Admission(Admission { work, after, priority: 0, data: DataClass::Internal })
}

fn commit(name: &str) -> CommitId {
    Digest::of(name).to_string().try_into().unwrap()
}

fn claimed(team: &mut Team) {
    team.act("alice", Some(task()), admission(&[])).unwrap();
    let until = team.time + SignedDuration::from_secs(60);
    let claim = Claim {
        lease: None,
        base: commit("base"),
        until,
        offer: Offer::default(),
        effect: Effect::Free,
        metered: false,
    };
    team.act("alice+agent", Some(task()), Act::Claim(claim)).unwrap();
}

fn submission(team: &Team, path: &str) -> Submission {
    let footprint = Footprint {
        paths: vec![path.into()],
        classes: [ChangeClass::Docs].into(),
        ..Footprint::default()
    };
    let candidate = Candidate {
        awaits: Vec::new(),
        commit: commit("new"),
        base: commit("base"),
        pack: Digest::of("pack"),
        footprint,
        land: Land::Local,
        evidence: Vec::new(),
    };
    let state = team.fold.state();
    let review = state.terms_of(&state.task(TaskId(task())).unwrap(), &candidate);
    Submission { lease: 1, candidate, because: None, review }
}

fn submit(team: &mut Team, submission: Submission) -> Result<ReviewId, Refusal> {
    team.act("alice+agent", Some(task()), Act::Submission(submission.into())).map(ReviewId)
}

fn land(team: &mut Team, review: ReviewId, name: &str) -> Result<Digest, Refusal> {
    team.act("alice", Some(task()), Act::Landing(Landing { review, commit: commit(name) }))
}

#[test]
fn a_task_does_not_come_after_itself() {
    let refusal = Team::new().act("alice", Some(task()), admission(&[task()]));
    assert_eq!(refusal, Err(Refusal::Cycle(TaskId(task()))));
}

#[test]
fn a_lease_ends_only_by_an_event_that_is_not_early() {
    let mut team = Team::new();
    claimed(&mut team);
    let expiry = Act::Expiry(Expiry { lease: 1 });
    assert!(team.act("bob", Some(task()), expiry.clone()).is_err());
    team.time += SignedDuration::from_secs(60);
    let late = submission(&team, "a.md");
    submit(&mut team.clone(), late.clone()).unwrap();
    team.act("bob", Some(task()), expiry).unwrap();
    assert_eq!(submit(&mut team, late), Err(Refusal::Fenced(AttemptStatus::Expired)));
}

#[test]
fn a_submission_cannot_choose_its_signers_or_pass_policy_off_as_docs() {
    let mut team = Team::new();
    claimed(&mut team);
    let mut unsigned = submission(&team, "a.md");
    unsigned.review.signers.clear();
    assert_eq!(submit(&mut team, unsigned), Err(Refusal::RouteMoved));
    let policy = submission(&team, "tenet.toml");
    assert_eq!(submit(&mut team, policy), Err(Refusal::WrongTerms));
}

#[test]
fn a_verdict_and_a_landing_are_of_one_commit() {
    let mut team = Team::new();
    claimed(&mut team);
    let submission = submission(&team, "a.md");
    let review = submit(&mut team, submission).unwrap();
    let (decision, known) = (Decision::Approve, Known::Claimed);
    let old = Verdict { decision, digest: Digest::of("old"), known, comment: None };
    assert_eq!(
        team.act("alice", Some(review.0), Act::Verdict(old)),
        Err(Refusal::WrongDigest(review))
    );
    team.decide("alice", review, decision).unwrap();
    assert_eq!(land(&mut team, review, "other"), Err(Refusal::WrongDigest(review)));
    land(&mut team, review, "new").unwrap();
    assert!(matches!(land(&mut team, review, "new"), Err(Refusal::TaskIs { .. })));
}

#[test]
fn an_expired_grant_decides_nothing_also_by_a_clock_that_is_set_back() {
    let (mut team, position) = (Team::new(), Position::named("lead"));
    let placing = Placing { rank: Rank::Lead, parent: Position::board(), owner: None };
    let limits = Limits {
        classes: [ChangeClass::Docs].into(),
        files: 1,
        lines: 1,
        expires: "1970-01-01".parse().ok(),
    };
    let motions = [
        Motion::Reform(Reform::Open {
            position: position.clone(),
            placing,
            scopes: vec![scope(".")],
        }),
        Motion::Reform(Reform::Grant { position: position.clone(), limits }),
        Motion::Seat { position, email: "bob".parse().unwrap() },
    ];
    team.carry("alice", &motions).unwrap();
    claimed(&mut team);
    let (change, next_day) =
        (submission(&team, "a.md"), team.time + SignedDuration::from_hours(24));

    let mut timely = team.clone();
    let review = submit(&mut timely, change.clone()).unwrap();
    timely.decide("bob", review, Decision::Approve).unwrap();
    timely.time = next_day;
    assert!(matches!(land(&mut timely, review, "new"), Err(Refusal::Unapproved { .. })));

    team.time = next_day;
    let review = submit(&mut team, change).unwrap();
    team.time = Timestamp::UNIX_EPOCH;
    assert!(matches!(
        team.decide("bob", review, Decision::Approve),
        Err(Refusal::NotASigner { .. })
    ));
}
