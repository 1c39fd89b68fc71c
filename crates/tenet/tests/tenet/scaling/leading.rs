//! Leaders and nodes in a record that has a ledger.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::Yard;
use super::relay::{self, Fate};
use crate::running::leaders::{endless, take_turns};
use crate::running::nodes::Farm;
use crate::shop::{Run, assert_has};

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_servers_that_are_cut_off_from_the_database_in_turn_never_act_at_once() {
    let yard = Yard::around(endless());
    yard.team.alice.json(&["ledger", "adopt"]);
    let cuts = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    let servers = [0, 1].map(|which| {
        let (name, cut) = (["one", "two"][which], cuts[which].clone());
        let (server, url) = (yard.team.member(name), yard.login(name, &["--role", "server"]));
        server.set(
            "ledger",
            &relay::start(&url, move |_| if cut.load(SeqCst) { Fate::Torn } else { Fate::Passes }),
        );
        server
    });
    take_turns(&yard.team, &servers, |which, is_cut| cuts[which].store(is_cut, SeqCst));
    assert_eq!(yard.team.alice.json(&["server"])["leaders"][0]["store"], "ledger");
    assert_eq!(yard.team.git(&["for-each-ref", "refs/tenet/leader"]), "");

    let writer = yard.login("writer", &[]);
    assert_has(
        &yard.sql_as(&writer, "SELECT @s.swap_lease('', NULL, 'mine')").stderr,
        "permission denied",
    );
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_a_schema_from_before_leaders_is_migrated_with_its_rows() {
    let yard = Yard::adopted();
    let (alice, task) = (&yard.team.alice, yard.team.alice.task("Count", &[]));
    yard.sql("DROP FUNCTION @s.swap_lease; DROP TABLE @s.leaders; UPDATE @s.meta SET version = 1");
    assert_has(&alice.fails(&["server"], 3, "no_database"), "tenet ledger migrate");
    assert_eq!(alice.json(&["ledger", "migrate"])["from"], 1);
    assert_eq!(
        (alice.state(&task), alice.json(&["server"])["leaders"][0]["token"].clone()),
        ("ready".into(), 0.into())
    );
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_a_node_needs_no_login_to_the_ledger() {
    let mut farm = Farm::new("");
    let mut yard = Yard::around(farm.team);
    yard.team.alice.json(&["ledger", "adopt"]);
    farm.team = std::mem::replace(&mut yard.team, crate::team::Team::new());
    let (alice, _nodes) = (&farm.team.alice, farm.deployed());
    let bad = alice.lands("web/run", "exit 1");
    alice.tenet(&["deploy"]).ask().error(1, "rolled_back");
    assert_eq!(alice.state(&bad), "failed");
    assert_eq!(
        crate::shop::column(&alice.json(&["fleet"])["environments"][0]["instances"], "status"),
        ["up"; 3]
    );
}
