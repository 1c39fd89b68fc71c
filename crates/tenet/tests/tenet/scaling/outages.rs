use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::process::Command;
use std::sync::mpsc;

use super::relay::{self, Fate};
use super::{Yard, password, until};
use crate::shop::{Run, assert_has, column};

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_outage_in_mid_write_neither_loses_nor_doubles_an_event() {
    let yard = Yard::adopted();
    let alice = &yard.team.alice;
    for fate in [Fate::Torn, Fate::Unanswered] {
        let ((struck, has_struck), mut blow) = (mpsc::channel(), Some(fate));
        let url = relay::start(&yard.variable("LEDGER_URL"), move |sent| {
            let is_the_write = sent.windows(12).any(|it| it == b"task.created");
            blow.take_if(|_| is_the_write)
                .inspect(|_| struck.send(()).unwrap())
                .unwrap_or(Fate::Passes)
        });
        alice.via(&url, &["task", "create", &format!("{fate:?}")]).json();
        has_struck.try_recv().unwrap();
    }
    assert_eq!(column(&alice.json(&["task", "list"])["tasks"], "text"), ["Torn", "Unanswered"]);
    assert_eq!(alice.json(&["ledger", "rows"])["total"], 2);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_outage_of_the_database_ends_for_a_server_without_its_restart() {
    let yard = Yard::adopted();
    let server = yard.team.alice.serve(&[]);
    let create = || {
        server.post_as(
            &server.token,
            "task/create",
            serde_json::json!({ "text": "One", "request": "one" }),
        )
    };
    create().json();
    let started =
        || yard.sql_as(&yard.variable("LEDGER_URL"), "SELECT pg_postmaster_start_time()").stdout;
    let first = started();
    assert!(yard.crash_database());
    until("the database is back", || ![first.as_str(), ""].contains(&&*started()));
    until("the server has found it", || create().status == 200);
    assert_eq!(server.get("ledger/rows").json()["total"], 1);
    assert!(!server.log().contains(password(&yard.variable("LEDGER_URL"))));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_outage_that_loses_rows_is_noticed_and_one_that_names_unknown_lines_is_left() {
    let yard = Yard::adopted();
    let alice = &yard.team.alice;
    let kept = alice.task("Backed up", &[]);
    alice.task("After the backup", &[]);
    yard.sql("DELETE FROM @s.events WHERE place = 2");
    assert_has(&alice.fails(&["task", "create", "More"], 3, "ledger_apart"), "tenet verify");
    alice.json(&["verify"]);
    assert_eq!(column(&alice.json(&["task", "list"])["tasks"], "id"), [kept.as_str()]);

    yard.sql("UPDATE @s.head SET chain = 99, chain_hash = repeat('b', 64)");
    alice.fails(&["task", "list"], 3, "ledger_apart");
    alice.fails(&["work", "next"], 3, "ledger_apart");
    alice.json(&["ledger", "abandon"]);
    assert_eq!(alice.claim(&[]).answer["task"], kept.as_str());
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_outage_shows_no_password_and_tls_checks_the_server() {
    let yard = Yard::adopted();
    let (alice, url) = (&yard.team.alice, yard.variable("LEDGER_URL"));
    let (secret, refuse) =
        (password(&url), |url: &str, code| alice.via(url, &["task", "list"]).error(3, code));
    for (bad, code) in [
        (url.replace("postgres://", "mysql://"), "bad_setting"),
        (url.replace('@', "/@"), "bad_setting"),
        (format!("{url}?{secret}=1"), "bad_setting"),
        (format!("{url}x"), "bad_setting"),
        (url.replace('@', "0@"), "no_database"),
        (format!("{url}?sslmode=require"), "network"),
    ] {
        assert!(!refuse(&bad, code).contains(secret));
    }

    let data = yard.path("postgres/data");
    let openssl = |name: &str, more: &str| {
        let args = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.crt {more}"
        );
        assert!(
            Command::new("openssl")
                .args(args.split_whitespace())
                .current_dir(&data)
                .output()
                .unwrap()
                .status
                .success()
        );
        let owner = fs::metadata(&data).unwrap().uid();
        chown(data.join(format!("{name}.key")), Some(owner), None).unwrap();
    };
    openssl("ours", "");
    openssl("theirs", "");
    openssl(
        "server",
        "-CA ours.crt -CAkey ours.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    yard.sql("ALTER SYSTEM SET ssl = on; SELECT pg_reload_conf()");
    let trusting =
        |name| format!("{url}?sslmode=verify-full&sslrootcert={}/{name}.crt", data.display());
    until("it answers over TLS", || {
        alice.tenet(&["task", "list"]).env("TENET_LEDGER_URL", trusting("ours")).run().exit
            == Some(0)
    });
    assert_has(&refuse(&trusting("theirs"), "network"), "certificate");
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_outage_is_restored_from_a_dump_by_an_admin_who_is_no_superuser() {
    let (old, new) = (Yard::adopted(), Yard::around(crate::team::Team::new()));
    let (alice, dump) = (&old.team.alice, old.path("tenet.dump"));
    let task = alice.task("Backed up", &[]);
    let run = |command: &mut Command| assert!(command.status().unwrap().success());
    run(Command::new("pg_dump")
        .args(["-Fc", "-n", "tenet_*", "-f"])
        .arg(&dump)
        .arg(old.variable("LEDGER_URL")));

    new.sql("CREATE ROLE keeper LOGIN CREATEROLE PASSWORD 'of-the-keeper'; GRANT CREATE ON DATABASE postgres TO keeper");
    let admin = format!(
        "postgres://keeper:of-the-keeper@{}/postgres",
        super::address(&new.variable("LEDGER_URL"))
    );
    // Into an empty database, and then over what is there.
    for _ in 0..2 {
        run(Command::new("pg_restore")
            .args(["--clean", "--if-exists", "--single-transaction"])
            .args(["--no-owner", "--no-privileges", "-d", &admin])
            .arg(&dump));
        alice.via(&admin, &["ledger", "migrate"]).json();
    }
    let login = alice.via(&admin, &["ledger", "login", "add", "alice"]).json();
    alice.set("ledger", login["url"].as_str().unwrap());
    alice.json(&["verify"]);
    assert_eq!(alice.claim(&[]).answer["task"], task.as_str());
    assert_eq!(
        [&old, &new]
            .map(|it| it.sql("SELECT count(*) FROM pg_roles WHERE rolname LIKE '%_as_alice'")),
        ["0", "1"]
    );
}
