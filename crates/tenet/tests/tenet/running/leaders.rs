//! Two servers of one owner.

use std::fs;

use super::{Daemon, SCRIPTED, until};
use crate::shop::{Run, Shop, assert_has};
use crate::team::Team;

/// Its probe never ends, and writes its token all the while. So there is a line for every moment
/// at which a server has a child.
pub(crate) fn endless() -> Team {
    let team = Team::deploying(&SCRIPTED.replace("window_seconds = 1", "window_seconds = 600"));
    team.alice.hook("[ $1 != probe ] || while :; do echo $TENET_FENCE >> @/acts; sleep 0.02; done");
    team.alice.lands("site", "two");
    team
}

fn acting(team: &Team) -> u64 {
    team.alice.beside("acts").lines().last().and_then(|it| it.parse().ok()).unwrap_or(0)
}

/// `cut` takes the store from one of them, or gives it back.
pub(crate) fn take_turns(team: &Team, servers: &[Shop; 2], cut: impl Fn(usize, bool)) {
    let first = servers[0].leader(&["--lease", "8"]);
    until("the first leader", || acting(team) > 0);
    let daemons = [first, servers[1].leader(&["--lease", "8"])];
    for _ in 0..3 {
        let (token, holder) =
            (acting(team), usize::from(servers[1].json(&["server"])["leaders"][0]["here"] == true));
        cut(holder, true);
        until("the next leader", || acting(team) > token);
        assert_has(&daemons[holder].log(), "cannot prove its lease");
        cut(holder, false);
        until("its store again", || servers[holder].tenet(&["server"]).run().exit == Some(0));
    }
    drop(daemons);
    let tokens =
        Vec::from_iter(team.alice.beside("acts").lines().map(|it| it.parse::<u64>().unwrap()));
    assert!(tokens.is_sorted(), "an old leader acted after a new one");
    team.alice.sync();
    assert_eq!(
        (team.alice.phase(), team.alice.beside("calls")),
        ("observing".into(), "deploy two".into())
    );
}

/// It reaches the remote through a script, which hangs or fails while `cut` is beside the clone.
fn wired(team: &Team, name: &str, when_cut: &str) -> Shop {
    let server = team.member(name);
    for service in ["upload", "receive"] {
        let script = server.scratch().join(service);
        crate::meddling::write_script(
            &script,
            &server.placed(&format!(
                "while [ -e @/cut ]; do {when_cut}; done; exec git {service}-pack \"$@\""
            )),
        );
        server.git(&["config", &format!("remote.origin.{service}pack"), script.to_str().unwrap()]);
    }
    server
}

#[test]
fn servers_that_are_cut_off_from_the_remote_in_turn_never_act_at_once() {
    let team = endless();
    let servers = [wired(&team, "one", "sleep 0.1"), wired(&team, "two", "exit 1")];
    take_turns(&team, &servers, |which, is_cut| match is_cut {
        true => drop(servers[which].save("cut", "")),
        false => fs::remove_file(servers[which].scratch().join("cut")).unwrap(),
    });
}

#[test]
fn a_forced_claim_and_a_release_pass_the_lease_on_without_an_overlap() {
    let team = endless();
    let [one, two] = ["bob", "carol"].map(|name| team.seat(name));
    assert_has(&one.text(&["server"]), "No server leads the record's own team");
    let start = |shop: &Shop| shop.leader(&["--lease", "8"]);
    let _first = start(&one);
    until("a leader", || acting(&team) > 0);
    let _second = start(&two);

    assert_has(&two.fails(&["server", "claim"], 1, "refused"), "--force");
    two.agent(&["server", "claim", "--force"]).ask().error(1, "person_required");
    two.by("mallory", &["server", "release"]).error(1, "not_board");
    for (asker, command, next) in [
        (&two, &["server", "claim", "--force"][..], &two),
        (&team.alice, &["server", "release"], &one),
    ] {
        let token = acting(&team);
        asker.json(command);
        until("the next leader", || acting(&team) > token);
        assert_has(&next.text(&["server"]), "This clone's server on");
    }
    assert!(
        Vec::from_iter(team.alice.beside("acts").lines().map(|it| it.parse::<u64>().unwrap()))
            .is_sorted()
    );
}

#[test]
fn a_server_that_stops_hands_on_at_once_and_each_owner_has_its_own() {
    let team = Team::new();
    team.alice.carry(&["owner", "add", "acme", "dave@example.com"]);
    team.alice.sync();
    let [one, two, acme] = ["bob", "carol", "dave"].map(|name| team.member(name));
    let start = |shop: &Shop| -> Daemon { shop.leader(&["--lease", "3600"]) };
    let (mut first, theirs) = (start(&one), start(&acme));
    [&first, &theirs].iter().for_each(|it| it.says("leads, with token 1"));
    first.stop();
    start(&two).says("leads, with token 2");
    assert_eq!(crate::shop::column(&acme.json(&["server"])["leaders"], "here"), ["false", "true"]);
}

#[test]
fn a_server_keeps_the_last_settings_that_worked() {
    let team = Team::deploying(SCRIPTED);
    let (alice, server) = (&team.alice, team.member("server"));
    let (leader, good, settings) =
        (server.leader(&["--pull"]), alice.head(), alice.git(&["show", "HEAD:tenet.toml"]));
    alice.json(&["deploy", "main"]);
    let push = |text: String| {
        alice.write("tenet.toml", text);
        alice.commit("Settings");
        alice.git(&["push", "-q", "origin", "main"]);
    };
    push(format!("{settings}\nwindow = 5"));
    leader.says("hold until it is mended");
    leader.says("This server stays at");
    assert_eq!(server.head(), good);

    push(settings.replace("echo deploy", "echo ship"));
    until("the pull", || server.head() == alice.head());
    alice.lands("site", "two");
    until("the deploy", || alice.beside("calls").ends_with("ship two"));
}

#[test]
fn a_server_that_cannot_be_elected_does_not_keep_the_lease() {
    let team = Team::new();
    crate::trust::require_signatures(&team.alice);
    team.alice.sync();
    let keyless = team.member("bob");
    let first = keyless.leader(&["--lease", "3600"]);
    first.says("warning");
    assert_has(&team.alice.text(&["server"]), "No server leads");
}
