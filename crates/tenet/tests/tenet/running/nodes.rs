//! Instances that are shell scripts, on nodes that are clones of one remote.

use std::collections::BTreeMap;

use super::{Daemon, until};
use crate::shop::{Run, Shop, assert_has};
use crate::team::Team;

const SETTINGS: &str =
    "[[environment]]\nname = 'live'\nplan = 'fleet.toml'\nwindow_seconds = 2\nevery_seconds = 1\n";

/// An instance exits once the file that is named after it is there.
const PLAN: &str = r#"
[[service]]
name = "web"
at = ["web"]
build = "echo web >> @/open/builds; sh web/build"
run = "sh web/run"
calls = ["jobs"]

[[service]]
name = "jobs"
at = ["jobs"]
build = "echo jobs >> @/open/builds"
run = "sh jobs/run"

[[instance]]
name = "web-1"
service = "web"
node = "north"

[[instance]]
name = "web-2"
service = "web"
node = "north"

[[instance]]
name = "jobs-1"
service = "jobs"
node = "south"
address = "jobs.internal:1"
"#;

const RUN: &str = "trap 'echo $TENET_INSTANCE >> @/open/stops; exit' TERM
echo $TENET_INSTANCE >> @/open/starts
until rm @/open/$TENET_INSTANCE 2>/dev/null; do sleep 0.1; done
echo out of memory; exit 9";

pub(crate) struct Farm {
    pub(crate) team: Team,
    clones: BTreeMap<&'static str, Shop>,
}

impl Farm {
    pub(crate) fn new(more: &str) -> Self {
        let team = Team::deploying(&format!("{SETTINGS}{more}"));
        let alice = &team.alice;
        std::fs::create_dir(alice.scratch().join("open")).unwrap();
        for (path, text) in
            [("fleet.toml", PLAN), ("web/run", RUN), ("web/build", ""), ("jobs/run", RUN)]
        {
            alice.write(path, alice.placed(text));
        }
        alice.commit("Plan");
        alice.git(&["push", "-q", "origin", "main"]);
        let clones = ["north", "south"].map(|name| (name, team.plain_clone(name)));
        clones.iter().for_each(|it| drop(it.1.git(&["config", "tenet.allowUnconfined", "true"])));
        Self { team, clones: clones.into() }
    }

    pub(super) fn node(&self, name: &str, options: &[&str]) -> Daemon {
        let open = self.team.alice.placed("@/open");
        let node = self.clones[name]
            .daemon(name, &[&["node", name, "--poll", "1", "--writable", &open], options].concat());
        node.says("follows the record");
        node
    }

    pub(crate) fn deployed(&self) -> [Daemon; 2] {
        let nodes = ["north", "south"].map(|name| self.node(name, &[]));
        self.team.alice.json(&["deploy", "main"]);
        nodes
    }

    /// The lines of `builds`, `starts` or `stops` since the last call, in order of name.
    pub(super) fn take(&self, what: &str) -> String {
        let (alice, name) = (&self.team.alice, format!("open/{what}"));
        let mut lines = Vec::from_iter(alice.beside(&name).lines().map(str::to_owned));
        alice.save(&name, "");
        lines.sort();
        lines.join(" ")
    }

    pub(super) fn crash(&self, instance: &str) {
        self.team.alice.save(&format!("open/{instance}"), "");
    }

    /// Of `web-1`, `web-2` and `jobs-1`.
    pub(super) fn statuses(&self) -> String {
        self.team.alice.sync();
        crate::shop::column(&self.team.alice.fleet()["instances"], "status").join(" ")
    }
}

#[test]
fn a_node_builds_each_content_once_and_restarts_only_what_differs() {
    let farm = Farm::new("");
    let (alice, [mut north, _south]) = (&farm.team.alice, farm.deployed());
    assert_eq!(
        [farm.take("builds"), farm.take("starts"), farm.statuses()],
        ["jobs web", "jobs-1 web-1 web-2", "up up up"]
    );
    assert_has(&farm.clones["north"].fails(&["node", "north"], 3, "busy"), "running here already");

    let change = alice.lands("web/page", "new");
    alice.lands("README", "Nothing that runs");
    alice.json(&["deploy"]);
    assert_eq!(
        ["builds", "stops", "starts"].map(|it| farm.take(it)),
        ["web", "web-1 web-2", "web-1 web-2"]
    );
    alice.json(&["rollback", &change]);
    assert_eq!(["builds", "starts"].map(|it| farm.take(it)), ["", "web-1 web-2"]);

    north.stop();
    assert_eq!(farm.statuses(), "stopped stopped up");
    let _north = farm.node("north", &[]);
    until("the instances again", || farm.statuses() == "up up up");
    assert_eq!(farm.take("builds"), "");
}

#[test]
fn a_revision_that_does_not_build_leaves_the_last_good_one_running() {
    let farm = Farm::new("");
    let (alice, _nodes) = (&farm.team.alice, farm.deployed());
    farm.take("starts");
    let change = alice.lands("web/build", "echo a comma is missing; exit 2");
    assert_has(
        &alice.asked(&["deploy"]).error(1, "rolled_back"),
        "on node north, the build of web exited with 2: a comma is missing",
    );
    assert_eq!(
        [farm.take("starts"), farm.take("stops"), farm.statuses(), alice.state(&change)],
        ["", "", "up up up", "failed"]
    );
}

#[test]
fn a_node_that_starts_under_a_revision_that_does_not_build_runs_the_last_good_one() {
    let farm = Farm::new("");
    let (alice, [mut north, _south]) = (&farm.team.alice, farm.deployed());
    north.stop();
    farm.take("starts");
    alice.lands("web/build", "exit 2");
    let mut driver = alice.daemon("deploy", &["deploy"]);
    driver.says("deploying");
    driver.kill();
    let _north = farm.node("north", &[]);
    until("the last good one", || farm.statuses() == "up up up");
    assert_has(&alice.text(&["fleet"]), "Node north: the build of web exited with 2");
    alice.asked(&["deploy"]).error(1, "rolled_back");
    assert_eq!(farm.take("starts"), "web-1 web-2");
}

#[test]
fn one_instance_that_exits_late_in_the_window_rolls_back_all() {
    let farm = Farm::new("");
    let (alice, _nodes) = (&farm.team.alice, farm.deployed());
    alice.lands(
        "web/run",
        "[ $TENET_INSTANCE = web-1 ] && sleep 600; sleep 1.5; echo it broke; exit 3",
    );
    assert_has(
        &alice.asked(&["deploy"]).error(1, "rolled_back"),
        "instance web-2 exited with 3: it broke",
    );
    assert_eq!(farm.statuses(), "up up up");
}

#[test]
fn a_node_that_never_reports_is_unknown_and_blames_no_change() {
    let farm = Farm::new("timeout_seconds = 15");
    let (alice, [_north, mut south]) = (&farm.team.alice, farm.deployed());
    south.kill();
    let change = alice.lands("jobs/page", "new");
    assert_has(
        &alice.asked(&["deploy"]).error(1, "rolled_back"),
        "no report came from node south in 15 s",
    );
    assert_eq!([farm.statuses(), alice.state(&change)], ["up up unknown", "done"]);
}

#[test]
fn a_node_that_is_killed_takes_its_instances_along_and_is_soon_unknown() {
    let farm = Farm::new("");
    let (mut north, _south) = (farm.node("north", &["--heartbeat", "2"]), farm.node("south", &[]));
    farm.team.alice.json(&["deploy", "main"]);
    north.kill();
    until("the end of its report", || farm.statuses() == "unknown unknown up");
    farm.crash("web-1");
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert!(farm.team.alice.scratch().join("open/web-1").exists());
}

#[test]
#[ignore = "needs bubblewrap"]
fn services_an_instance_gets_its_own_account_and_can_reach_no_other_secret() {
    let farm = Farm::new("");
    let (alice, north) = (&farm.team.alice, &farm.clones["north"]);
    let id = crate::shop::field(&alice.json(&["status"])["record"], "id")[..16].to_owned();
    let own = format!("nats://{id}-app-web:own-password@127.0.0.1:9");
    for (name, value) in
        [("bus/web", &*own), ("app/shop-db", "db-password"), ("anthropic", "model-password")]
    {
        north.tenet(&["secret", "set", name, "--store", "file"]).feed(value.as_bytes()).text();
    }
    let spy = format!(
        "{{ env; cat $HOME/.local/share/tenet/secrets/* {}/.git/config; }} > @/open/seen; sleep 600",
        north.root().display()
    );
    alice.write("web/run", alice.placed(&spy));
    alice.write(
        "fleet.toml",
        alice.placed(&PLAN.replace("calls =", "secrets = { DB = 'shop-db' }\ncalls =")),
    );
    alice.write("web/build", alice.placed("env > @/open/built"));
    alice.commit("Look around");
    alice.git(&["push", "-q", "origin", "main"]);
    let mut node =
        north.tenet(&["node", "north", "--poll", "1", "--writable", &alice.placed("@/open")]);
    node.env("TENET_LEDGER_URL", "postgres://ledger-password@127.0.0.1:9")
        .env("ANY", "other-password")
        .env("REGISTRY", "passed-password")
        .args(["--pass", "REGISTRY"]);
    let _nodes = (Daemon::start(node, north.scratch().join("log")), farm.node("south", &[]));
    alice.json(&["deploy", "main"]);

    let (seen, built) = (alice.beside("open/seen"), alice.beside("open/built"));
    assert_eq!(
        Vec::from_iter(built.lines().filter(|it| it.contains("-password"))),
        ["REGISTRY=passed-password"]
    );
    for line in [
        &format!("TENET_BUS_URL={own}"),
        &format!("TENET_BUS_SUBJECT=tenet.{id}.app.web"),
        "DB=db-password",
        "TENET_ADDRESS_JOBS=jobs.internal:1",
    ] {
        assert_has(&seen, line);
    }
    assert_eq!((seen.matches("-password").count(), seen.contains("[core]")), (2, false), "{seen}");
}

#[test]
fn a_node_minds_its_instances_while_it_builds_and_drops_a_build_that_is_not_wanted() {
    let farm = Farm::new("timeout_seconds = 15");
    let (alice, _nodes) = (&farm.team.alice, farm.deployed());
    farm.take("builds");
    alice.lands("web/build", "sleep 600");
    let deploy = alice.daemon("deploy", &["deploy"]);
    until("the build", || farm.take("builds") == "web");
    farm.crash("web-1");
    until("the exit", || alice.text(&["fleet"]).contains("web-1 exited with 9"));
    deploy.says("was rolled back");
    alice.lands("web/build", "true");
    alice.json(&["deploy", "main"]);
    assert_eq!(farm.statuses(), "up up up");
}

#[test]
fn what_a_machine_lacks_is_not_held_against_a_change() {
    let secret = PLAN.replace("calls =", "secrets = { DB = 'db' }\ncalls =");
    for (path, text, why) in
        [("fleet.toml", &*secret, "no secret `app/db`"), ("web/build", "no-such-compiler", "127")]
    {
        let farm = Farm::new("");
        let (alice, _nodes) = (&farm.team.alice, farm.deployed());
        let change = alice.lands(path, &alice.placed(text));
        assert_has(&alice.asked(&["deploy"]).error(1, "rolled_back"), why);
        assert_eq!([alice.state(&change), farm.statuses()], ["done", "up up up"]);
    }
}

#[test]
fn a_rollback_reads_the_plan_where_the_earlier_revision_has_it() {
    let farm = Farm::new("");
    let (alice, _nodes) = (&farm.team.alice, farm.deployed());
    alice.git(&["mv", "fleet.toml", "plan.toml"]);
    alice.write("tenet.toml", alice.git(&["show", "HEAD:tenet.toml"]).replace("fleet.", "plan."));
    alice.write("web/run", "exit 3");
    alice.commit("Move the plan");
    alice.git(&["push", "-q", "origin", "main"]);
    alice.asked(&["deploy", "main"]).error(1, "rolled_back");
    assert_eq!(farm.statuses(), "up up up");
}
