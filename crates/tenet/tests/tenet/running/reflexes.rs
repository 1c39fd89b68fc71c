use super::health::Prometheus;
use super::nodes::Farm;
use super::until;
use crate::shop::{Run, Shop, assert_has, column};

fn fired(shop: &Shop) -> usize {
    let events = &shop.json(&["log", "--limit", "500"])["events"];
    column(events, "kind").iter().filter(|it| *it == "reflex.fired").count()
}

fn last_status(shop: &Shop) -> String {
    column(&shop.json(&["reflex"])["firings"], "status").into_iter().next().unwrap_or_default()
}

#[test]
fn a_dead_instance_is_restarted_once_by_the_leader_and_the_second_time_is_a_concern() {
    let farm = Farm::new("");
    let (alice, _nodes, server) = (&farm.team.alice, farm.deployed(), farm.team.member("server"));
    farm.take("starts");
    farm.crash("web-2");
    until("the exit", || farm.statuses() == "up exited up");
    assert_has(&alice.text(&["fleet"]), "instance web-2 exited with 9: out of memory");
    assert_eq!(farm.take("starts"), "", "a node decides nothing");

    let _leader = server.leader(&[]);
    until("the restart", || farm.statuses() == "up up up" && last_status(alice) == "done");
    assert_eq!((farm.take("starts"), alice.concerns()), ("web-2".into(), vec![]));

    farm.crash("web-2");
    until("the second firing", || {
        farm.statuses() == "up exited up" && last_status(alice) == "withheld"
    });
    assert_has(
        &alice.concerns()[0],
        "A restart of instance web-2 was needed twice within its window in live: instance web-2 exited with 9",
    );

    alice.agent(&["fleet", "restart", "web-2"]).ask().error(1, "person_required");
    assert_eq!(alice.json(&["fleet", "restart", "web-2"])["status"], "done");
    assert_eq!((farm.take("starts"), fired(alice), alice.concerns().len()), ("web-2".into(), 3, 1));
}

#[test]
fn a_reflex_names_an_instance_of_the_plan_and_its_reviewer_sees_all_that_it_does() {
    let farm = Farm::new("");
    let alice = &farm.team.alice;
    assert_has(
        &alice.fails(
            &["reflex", "propose", "hung", "--when", "up", "--restart", "web-9"],
            2,
            "usage",
        ),
        "no instance `web-9`",
    );
    alice.fails(
        &["reflex", "propose", "hung", "--when", "up", "--run", "x", "--timeout", "601"],
        2,
        "usage",
    );
    for window in ["60", "90"] {
        let review = alice.asks(&[
            "reflex",
            "propose",
            "hung",
            "--when",
            "up == 0",
            "--restart",
            "web-1",
            "--window",
            window,
        ]);
        assert_has(
            &alice.text(&["review", "show", &review]),
            "When `up == 0` gives a series in live, restart web-1",
        );
        alice.json(&["review", "approve", &review]);
    }
    assert!(
        matches!(&column(&alice.json(&["reflex"])["reflexes"], "rule")[..], [only] if only.contains("last 90 s"))
    );
    alice.carry(&["knowledge", "retire", "reflex/hung"]);
    assert_eq!(alice.json(&["reflex"])["reflexes"], serde_json::json!([]));
}

#[test]
#[ignore = "needs Prometheus"]
fn services_a_reflex_fires_once_for_an_outage_and_is_never_repeated() {
    let (shop, mut prometheus) = Prometheus::beside(|url| {
        Shop::deploying(&format!(
            "[[environment]]\nname = 'live'\ndeploy = 'true'\nprometheus = '{url}'"
        ))
    });
    shop.json(&["deploy", "main"]);
    let command = shop.placed("echo $TENET_FENCE >> @/acts; sh @/hook");
    let propose = |name, window| {
        shop.asks(&[
            "reflex",
            "propose",
            name,
            "--when",
            &format!("{name} > 0"),
            "--run",
            &command,
            "--window",
            window,
        ])
    };
    for (query, why) in
        [("full >", "parse error"), ("1 > bool 2", "always fire"), ("up[1m]", "no instant vector")]
    {
        let args = ["reflex", "propose", "never", "--when", query, "--run", "true"];
        assert_has(&shop.fails(&args, 2, "usage"), why);
    }
    let acts = || shop.beside("acts").lines().count();
    let (review, mut leader) = (propose("full", "3600"), shop.leader(&["--lease", "8"]));
    shop.save("running", "full 1\n");
    leader.says("this server leads");
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert_eq!(fired(&shop), 0, "it is not ratified");

    shop.json(&["review", "approve", &review]);
    until("the firing", || last_status(&shop) == "done");
    shop.save("running", "full 0\n");
    until("the end of the outage", || shop.kinds().contains(&"reflex.cleared".into()));
    assert_eq!((fired(&shop), acts()), (1, 1));
    shop.save("running", "full 1\n");
    until("the second firing", || last_status(&shop) == "withheld");
    assert_has(&shop.concerns()[0], "Reflex `full` was needed twice");

    shop.hook("echo denied; exit 4");
    shop.json(&["review", "approve", &propose("slow", "1")]);
    shop.save("running", "full 1\nslow 1\n");
    until("the failure", || shop.concerns().concat().contains("Reflex `slow` failed in live"));

    shop.hook("sleep 600");
    shop.json(&["review", "approve", &propose("lost", "1")]);
    shop.save("running", "full 1\nslow 1\nlost 1\n");
    until("the action", || acts() == 3);
    leader.kill();
    let leader = shop.leader(&["--lease", "8"]);
    until("the doubt", || shop.text(&["reflex"]).contains("may or may not have been done"));

    prometheus.kill();
    leader.says("did not answer");
    assert_eq!((fired(&shop), acts()), (4, 3));
}

#[test]
fn a_change_to_a_script_that_a_reflex_runs_is_the_boards() {
    let shop = Shop::deploying(super::SCRIPTED);
    shop.write("ops/clear-cache", "");
    shop.commit("Script");
    shop.carry(&["reflex", "propose", "full", "--when", "up", "--run", "./ops/clear-cache"]);
    assert_has(&shop.text(&["route", "ops/clear-cache"]), "deployment");
}
