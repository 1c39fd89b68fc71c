use std::path::Path;
use std::process::{Command, Stdio};

use super::nodes::Farm;
use super::{Daemon, until};
use crate::serving::client;
use crate::shop::{Run, assert_has};

const ANY: [&str; 2] = ["--metrics", "127.0.0.1:0"];

fn scrape(daemon: &Daemon) -> String {
    daemon.says("/metrics\n");
    let log = daemon.log();
    let url = log.lines().find_map(|it| it.strip_prefix("Metrics are at ")).unwrap();
    client().get(url).send().unwrap().text().unwrap()
}

#[test]
fn every_part_serves_metrics_whose_labels_do_not_grow_with_its_work() {
    let farm = Farm::new("");
    let (alice, server) = (&farm.team.alice, farm.team.member("server"));
    let (north, _south, leader) =
        (farm.node("north", &ANY), farm.node("south", &[]), server.leader(&ANY));
    let watch = alice.daemon("watch", &[&["watch"], &ANY[..]].concat());
    alice.lands("web/page", "new");
    let worker = alice
        .daemon("worker", &[&["work", "loop", "--poll", "1"], &ANY[..], &["--", "false"]].concat());
    alice.task("Fail", &[]);
    for (daemon, line) in [
        (&leader, r#"tenet_deploys_total{environment="live",outcome="kept"} 1"#),
        (&leader, r#",environment="live",phase="kept"} 1"#),
        (&north, r#"tenet_instance_up{environment="live",name="web-2"} 1"#),
        (&north, r#"tenet_builds_total{outcome="ok"} 1"#),
        (&worker, r#"tenet_attempts_total{outcome="failed"}"#),
        (&watch, r#"tenet_part{part="watch""#),
    ] {
        until(line, || scrape(daemon).contains(line));
    }

    let address = leader
        .log()
        .split("Serving ")
        .nth(1)
        .unwrap()
        .split(' ')
        .nth(2)
        .unwrap()
        .trim_end_matches('.')
        .to_owned();
    (0..20).for_each(|it| {
        drop(client().get(format!("http://{address}/api/v1/made-up-{it}")).send().unwrap())
    });
    let text = scrape(&leader);
    assert_has(&text, r#"tenet_requests_total{status="4xx"} 20"#);
    assert!(!text.contains("made-up") && !text.contains("example.com"));
}

#[test]
#[ignore = "needs promtool"]
fn services_the_shipped_configuration_holds_and_each_alert_fires() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../deploy/prometheus");
    let promtool = |args: &[&str]| {
        Command::new("promtool")
            .args(args)
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .run()
            .text()
    };
    promtool(&["check", "config", "prometheus.yml"]);

    let cases = [
        ("RollbackFailed", r#"tenet_environment{phase="stuck"}"#, "0x130", "1x130"),
        ("Down", r#"up{job="tenet-node"}"#, "1x130", "0x130"),
        ("NoLeader", "tenet_leader", "1x130", "0x130"),
        ("InstanceDown", "tenet_instance_up", "1x130", "0x130"),
        ("EnvironmentHeld", "tenet_environment_held", "0x130", "1x130"),
        ("ChangeUnreverted", "tenet_unreverted_changes", "0x130", "2x130"),
        ("StepFailing", "tenet_step_failing", "0x130", "1x130"),
        ("SyncStalled", r#"tenet_step_timestamp_seconds{step="sync"}"#, "0+60x130", "0x130"),
        ("ServerErrors", r#"tenet_requests_total{status="5xx"}"#, "3x130", "0+60x130"),
    ];
    let rules = std::fs::read_to_string(folder.join("alerts.yml")).unwrap();
    assert_eq!(rules.matches("- alert:").count(), cases.len());
    let tests = cases.iter().flat_map(|(name, series, well, ill)| [(well, 0), (ill, 1)].map(|(values, count)| {
        let expr = format!(r#"count(ALERTS{{alertname="Tenet{name}", alertstate="firing"}}) or vector(0)"#);
        serde_json::json!({
            "input_series": [{ "series": series, "values": values }],
            "interval": "1m",
            "promql_expr_test": [{ "expr": expr, "eval_time": "2h", "exp_samples": [{ "labels": "{}", "value": count }] }],
        })
    }));
    let file = tempfile::NamedTempFile::new().unwrap();
    let all = serde_json::json!({ "rule_files": [folder.join("alerts.yml")], "tests": Vec::from_iter(tests) });
    std::fs::write(&file, all.to_string()).unwrap();
    assert_has(&promtool(&["test", "rules", file.path().to_str().unwrap()]), "SUCCESS");
}
