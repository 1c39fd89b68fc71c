use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{Yard, password, until};
use crate::shop::{Run, Shop, assert_has};

#[test]
fn dev_names_a_part_that_is_missing() {
    let shop = Shop::new();
    let path = std::env::var_os("PATH").unwrap();
    let git = std::env::split_paths(&path).map(|it| it.join("git")).find(|it| it.is_file());
    std::os::unix::fs::symlink(git.unwrap(), shop.scratch().join("git")).unwrap();
    let script = |name, text: &str| crate::meddling::write_script(&shop.scratch().join(name), text);
    script("postgres", "exit 1");
    script("pg_config", "echo /nowhere");
    let refusal = shop.tenet(&["dev"]).env("PATH", shop.scratch()).ask().error(3, "cannot_run");
    assert_has(&refusal, "lacks pgvector");
    assert!(!shop.root().join(".git/tenet-dev").exists());
}

#[test]
fn with_no_server_the_commands_say_what_to_set() {
    let shop = Shop::new();
    assert_has(&shop.text(&["ledger"]), "All events are in git");
    for command in [&["ledger", "adopt"][..], &["projection"], &["ledger", "login"]] {
        assert_has(&shop.fails(command, 3, "no_database"), "TENET_LEDGER_URL");
    }
    assert_has(&shop.fails(&["reading", "collect"], 3, "bad_setting"), "TENET_BUS_URL");
    shop.git(&["config", "tenet.ledger", "postgres://bob:hunter22@db/tenet"]);
    assert!(!shop.fails(&["ledger", "migrate"], 3, "bad_setting").contains("hunter22"));
    shop.task("Work goes on in git", &[]);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_dev_keeps_its_data_and_its_secrets_and_leaves_no_server_behind() {
    let mut yard = Yard::adopted();
    let task = yard.team.alice.task("Kept", &[]);
    let url = yard.variable("LEDGER_URL");
    for file in ["env", "drawn.json"] {
        assert_eq!(fs::metadata(yard.path(file)).unwrap().permissions().mode() & 0o777, 0o600);
    }
    for log in ["dev.log", "postgres.log", "nats.log"] {
        assert!(!fs::read_to_string(yard.path(log)).unwrap().contains(password(&url)));
    }
    yard.team.alice.fails(&["dev", "--dir", yard.folder.path().to_str().unwrap()], 3, "busy");

    yard.dev.kill().unwrap();
    let has_ended = |log: &str, words| fs::read_to_string(yard.path(log)).unwrap().contains(words);
    until("both have stopped", || {
        has_ended("nats.log", "Server Exiting")
            && !yard.path("postgres/data/postmaster.pid").exists()
    });
    yard.stop();
    yard.start_again();
    assert_eq!((yard.variable("LEDGER_URL"), yard.team.alice.state(&task)), (url, "ready".into()));
}
