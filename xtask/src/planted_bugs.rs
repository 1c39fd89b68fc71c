//! Shows that the simulation of the record can fail, by putting one bug at a time in a copy.

use std::fs;
use std::process::Command;

use crate::{Result, cargo, output, project_root};

/// What the bug does, its file under `crates/`, the right code, and the wrong.
const BUGS: &[[&str; 4]] = &[
    [
        "an event is written before its receipts",
        "record/src/turn.rs",
        "self.set_all(tips)?;\n        self.set(Slot::Record, &head)?;",
        "self.set(Slot::Record, &head)?; self.set_all(tips)?;",
    ],
    [
        "a merge of receipts drops this clone's",
        "record/src/turn.rs",
        "edits.extend(own.into_iter().map(|(digest, blob)| (digest, Body::Stored(blob))));",
        "",
    ],
    [
        "a signature is not checked against its event",
        "record/src/signature.rs",
        "did not sign this event\")))?;",
        "did not sign this event\"))).ok();",
    ],
    [
        "a write that failed is acknowledged",
        "replica/src/writing.rs",
        "Err(RecordError::Moved) => {}",
        "Err(_) => return Ok(Some(answer)),",
    ],
    [
        "events count as shared before the push",
        "replica/src/sync.rs",
        "remote.push(&moves)?;",
        "Turn::wait(self.store)?.set(Slot::Shared, &ours[&Slot::Record])?; remote.push(&moves)?;",
    ],
    [
        "a body is erased before its redaction is in the chain",
        "replica/src/sync.rs",
        "turn.merge_receipts(theirs, &redacted)?;",
        "turn.merge_receipts(theirs, &redacted)?; turn.erase(&redacted)?;",
    ],
    [
        "a sync leaves a redacted body",
        "replica/src/sync.rs",
        "synced.erased += turn.erase(&redacted)?;",
        "",
    ],
    [
        "a rewound remote is followed",
        "replica/src/order.rs",
        "_ if theirs.starts_with(settled) =>",
        "(None, _) =>",
    ],
    [
        "a push whose answer was lost is made twice",
        "replica/src/order.rs",
        "on_top: unshared.clone(),",
        "on_top: local.to_vec(),",
    ],
    [
        "a snapshot keeps what a sync moved",
        "state/src/commits.rs",
        "undo.into_iter().for_each(",
        "undo.into_iter().skip(1).for_each(",
    ],
    [
        "a verdict needs no seat",
        "state/src/change.rs",
        "self.signatories(review, signer).contains(&person);",
        "!self.signatories(review, signer).is_empty();",
    ],
    [
        "a version can have two successors",
        "state/src/act/verdict.rs",
        "state.check_succession(&entry.proposal)?;",
        "",
    ],
    ["an agent can give a verdict", "state/src/judge.rs", "return Err(Refusal::AgentVerdict);", ""],
    [
        "an unsigned event counts under signed trust",
        "state/src/judge.rs",
        "None => Err(Refusal::Unsigned),",
        "None => Ok(()),",
    ],
    [
        "a revoked key still signs",
        "state/src/org.rs",
        "key.person == person && !key.is_revoked",
        "key.person == person",
    ],
    [
        "a claim is acknowledged though its push failed",
        "replica/src/contest.rs",
        "remote.push(&moves)?;",
        "remote.push(&moves).ok();",
    ],
    [
        "a running task can be claimed",
        "state/src/act/attempt.rs",
        "TaskState::Ready =>",
        "TaskState::Ready | TaskState::Running =>",
    ],
    [
        "a fenced worker can submit",
        "state/src/act/attempt.rs",
        "if status == AttemptStatus::Running {",
        "if status != AttemptStatus::Submitted {",
    ],
    [
        "a commit lands unapproved",
        "state/src/change.rs",
        "is_approved || task.reserved.is_some()",
        "true",
    ],
    [
        "an author approves their own change",
        "state/src/change.rs",
        "is_own && review.task().is_some()",
        "false && review.task().is_some()",
    ],
    [
        "a workflow's step starts before the one before it is done",
        "state/src/engine.rs",
        "failure.is_none() && ends.contains(&None)",
        "false",
    ],
    [
        "a workflow's failure does not wait for what is out",
        "state/src/engine.rs",
        "task.end.is_some() || task.is_out() =>",
        "task.end.is_some() =>",
    ],
    [
        "a workflow's cancellation leaves its members open",
        "state/src/engine.rs",
        "|member| self.fence(member, because, undone)",
        "|_| ()",
    ],
    [
        "a workflow's uncertain effect is run again",
        "state/src/task.rs",
        "it.effect == Effect::Uncertain",
        "it.lease == 0",
    ],
    [
        "two allowances share a remainder of the budget",
        "state/src/budget.rs",
        "self.budget.limit - self.spent - self.held()",
        "self.budget.limit - self.spent",
    ],
    [
        "an attempt goes on past its share of the budget",
        "state/src/act/budget.rs",
        "&& allowance.is_overrun()",
        "&& false",
    ],
];

/// Plant bugs in a copy of the record's code, one at a time, and see the simulation find each
#[derive(clap::Args)]
pub(crate) struct PlantedBugs {
    /// How many histories may pass before a bug counts as missed
    #[arg(long, default_value_t = 500)]
    histories: u32,
    /// Only the bugs whose description has this
    #[arg(default_value = "")]
    words: String,
}

impl PlantedBugs {
    pub(crate) fn run(&self) -> Result<()> {
        let (root, copy) = (project_root(), project_root().join("target/planted"));
        let files = output(Command::new("git").args(["ls-files", "-z"]).current_dir(root))?;
        for file in files.split_terminator('\0') {
            fs::create_dir_all(copy.join(file).parent().unwrap_or(&copy))?;
            fs::write(copy.join(file), fs::read(root.join(file))?)?;
        }
        let mut missed = 0;
        println!("| Bug | Found by history |\n|---|---|");
        for [bug, file, right, wrong] in BUGS.iter().filter(|it| it[0].contains(&self.words)) {
            let file = copy.join("crates").join(file);
            let source = fs::read_to_string(&file)?;
            fs::write(&file, source.replace(right, wrong))?;
            let mut cargo = cargo();
            cargo.args(["test", "--locked", "--package", "tenet-replica", "histories_in_memory"]);
            cargo.env("TENET_SEEDS", format!("0..{}", self.histories));
            let done =
                cargo.env("CARGO_TARGET_DIR", copy.join("target")).current_dir(&copy).output()?;
            fs::write(&file, source)?;
            let said = [done.stdout, done.stderr].concat();
            let said = String::from_utf8_lossy(&said);
            match said.split("replay it with TENET_SEEDS=").nth(1) {
                Some(rest) => println!("| {bug} | {} |", rest.lines().next().unwrap_or_default()),
                None if done.status.success() => {
                    println!("| {bug} | none |");
                    missed += 1;
                }
                None => return Err(format!("no history ran where {bug}:\n{said}").into()),
            }
        }
        if missed == 0 { Ok(()) } else { Err(format!("the simulation missed {missed}").into()) }
    }
}

#[test]
fn each_bug_has_one_place_in_todays_code() -> Result<()> {
    for [bug, file, right, _] in BUGS {
        let source = fs::read_to_string(project_root().join("crates").join(file))?;
        assert_eq!(source.matches(right).count(), 1, "{bug}");
    }
    Ok(())
}
