//! Where an environment's definition comes from, and what a faulty one does.

use super::SCRIPTED;
use crate::shop::{Run, Shop, assert_has};

#[test]
fn settings_that_cannot_work_are_named() {
    for (table, why) in [
        ("name = 'a'", "either `deploy` or `plan`"),
        ("name = 'a/b'\ndeploy = 'x'", "is no name"),
        ("name = 'a'\ndeploy = 'x'\nwindow_seconds = 5", "no `health`"),
        ("name = 'a'\ndeploy = 'x'\ntimeout_seconds = 0", "from 1 to"),
        ("name = 'a'\ndeploy = 'x'\nhealth = [{ query = 'up' }]", "`min` or a `max`"),
        ("name = 'a'\ndeploy = 'x'\nhealth = [{ http = 'localhost' }]", "http or https"),
        ("name = 'a'\ndeploy = 'x'\nafter = 'a'", "not defined above"),
        ("name = 'a'\nplan = '../x'", "a file of the repository"),
        ("name = 'a'\ndeploy = 'x'\nwindow = 5", "unknown field `window`"),
    ] {
        assert_has(
            &Shop::deploying(&format!("[[environment]]\n{table}")).fails(
                &["deploy"],
                3,
                "bad_setting",
            ),
            why,
        );
    }
    assert_has(
        &Shop::deploying("[[environments]]").fails(&["deploy"], 3, "bad_setting"),
        "is called `environment`",
    );
}

#[test]
fn the_branch_that_is_checked_out_has_no_say() {
    let shop = Shop::deploying(SCRIPTED);
    assert_eq!(shop.json(&[])["alerts"], serde_json::json!([]));
    shop.git(&["checkout", "-qb", "trial"]);
    shop.write(
        "tenet.toml",
        "[change]\nbranch = 'trial'\n[[environment]]\nname = 'production'\ndeploy = 'true'",
    );
    shop.commit("Trial");
    shop.json(&["deploy", "main"]);
    shop.git(&["checkout", "-q", "--detach"]);
    shop.json(&["deploy", "trial"]);
    assert_eq!(shop.beside("calls"), "deploy one\ndeploy one");
}

#[test]
fn a_slip_does_not_land_and_one_that_was_committed_stops_no_rollback() {
    let (shop, slip) =
        (Shop::deploying(SCRIPTED), SCRIPTED.replace("window_seconds", "window_secs"));
    shop.json(&["deploy", "main"]);
    let change = shop.lands("site", "two");
    shop.json(&["deploy"]);
    let claim = shop.claim(&["--task", &shop.task("Try", &[])]);
    assert_has(
        &claim.submit(&[("tenet.toml", &slip)]).error(1, "gate_failed"),
        "unknown field `window_secs`",
    );

    shop.write("tenet.toml", slip);
    shop.commit("Slip");
    assert_has(&shop.tenet(&["doctor"]).run().stdout, "unknown field `window_secs`");
    shop.json(&["rollback", &change]);
    assert_eq!(
        (shop.beside("running"), shop.git(&["show", "HEAD:site"])),
        ("one".into(), "one".into())
    );
}
