//! The rate of appends through the gate, against plain inserts of the same lines in the same run.
//!
//! `TENET_LEDGER_URL` is an admin's, as `tenet dev` gives it. It uses a schema of its own, and drops it.
#![allow(clippy::print_stdout)]

use std::error::Error;
use std::time::Instant;

use serde_json::json;
use tenet_record::{Batch, Digest, Head, Ledger, Line, RecordId, canonical};
use tenet_state::Owner;
use tenet_team::{Database, Login, Role};

const ROUNDS: usize = 9;
const TASKS_A_ROUND: usize = 500;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The life of a task in four events. Every one but the first goes through the check of its lease.
fn life(record: RecordId, head: &Head, task: usize) -> Result<Vec<Line>> {
    let (id, until) =
        (Digest::of(task.to_string()), head.now + jiff::SignedDuration::from_mins(30));
    let bodies = [
        (
            "task.created",
            json!({ "work": { "text": id, "asks": "judgment", "branch": "main", "attempts": 5 } }),
        ),
        ("attempt.claimed", json!({ "lease": 1, "until": until, "base": id, "effect": "free" })),
        (
            "attempt.briefed",
            json!({ "lease": 1, "text": id, "files": ["src/mail/send.py"], "ranker": 1 }),
        ),
        ("attempt.answered", json!({ "lease": 1, "text": id })),
    ];
    let line = |(kind, body): (&str, _)| {
        let event = json!({
            "format": 1, "rules": 1, "record": record, "kind": kind, "critical": true, "entity": id,
            "actor": { "person": record, "agent": "worker" }, "time": head.now,
            "request": &Digest::of(format!("{kind} {task}")).to_string()[..32],
            "base": head.chain.hash, "prev": null, "across": head.chain.count, "body": body,
        });
        Ok(Line::of(canonical(&json!({ "event": event }))?))
    };
    bodies.into_iter().map(line).collect()
}

fn rate(lines: &[Line], mut write: impl FnMut(&Line) -> Result<()>) -> Result<f64> {
    let began = Instant::now();
    lines.iter().try_for_each(&mut write)?;
    Ok(lines.len() as f64 / began.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let url =
        std::env::var("TENET_LEDGER_URL").map_err(|_| "set TENET_LEDGER_URL to an admin's")?;
    let record = RecordId(Digest::random()?);
    let admin = Database::of(&url, record)?;
    admin.migrate()?;
    admin.copy(1, &[])?;
    let login = Login {
        name: "bench".parse()?,
        role: Role::Writer,
        person: None,
        is_bound: false,
        owner: Owner(None),
    };
    let ledger = Database::of(&admin.add_login(&login, &Digest::random()?.to_string())?, record)?;

    // The same driver on the same kind of runtime.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let (plain, connection) =
        runtime.block_on(tokio_postgres::connect(&url, tokio_postgres::NoTls))?;
    runtime.spawn(connection);
    let schema = admin.schema();
    runtime.block_on(plain.batch_execute(&format!(
        "CREATE TABLE {schema}.plain (place bigserial PRIMARY KEY, line bytea)"
    )))?;
    let insert = runtime
        .block_on(plain.prepare(&format!("INSERT INTO {schema}.plain (line) VALUES ($1)")))?;

    let (mut head, mut ratios, mut tasks) = (ledger.head()?, [Vec::new(), Vec::new()], 0..);
    for round in 0..2 * ROUNDS {
        let is_locked = round % 2 == 1;
        let lives = tasks.by_ref().take(TASKS_A_ROUND).map(|task| life(record, &head, task));
        let lines = lives.collect::<Result<Vec<_>>>()?.concat();
        let inserts = rate(&lines, |line| {
            Ok(runtime.block_on(plain.execute(&insert, &[&line.bytes()])).map(drop)?)
        })?;
        let appends = rate(&lines, |line| {
            let mut batch = Batch::default();
            batch.lines.push(line.clone());
            if is_locked { ledger.lock() } else { ledger.queue() }?
                .append(&head, &batch, head.chain)?;
            head.rows = head.rows.then(line.id());
            Ok(())
        })?;
        ratios[usize::from(is_locked)].push((appends / inserts, appends, inserts));
    }
    for (way, mut ratios) in ["appends", "appends in a locked turn"].into_iter().zip(ratios) {
        ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ((ratio, appends, inserts), least, most) =
            (ratios[ROUNDS / 2], ratios[0].0, ratios[ROUNDS - 1].0);
        println!(
            "{appends:.0} {way} and {inserts:.0} inserts a second: {ratio:.2} ({least:.2} to {most:.2})"
        );
    }

    admin.revoke_login(&login.name)?;
    let roles = format!("{schema}_reader, {schema}_writer, {schema}_server");
    Ok(runtime.block_on(
        plain.batch_execute(&format!("DROP SCHEMA {schema} CASCADE; DROP ROLE {roles}")),
    )?)
}
