//! The checks over a plan, as a gate.

use crate::shop::{Shop, assert_has, column};

const PLAN: &str = r#"
service = [
    { name = "gateway", at = ["app"], run = "x", calls = ["api"] },
    { name = "api", at = ["src/mail"], run = "x", publishes = ["deliver"] },
    { name = "ledger", at = ["db"], run = "x", subscribes = ["deliver"] },
    { name = "cache", at = ["db"], run = "x", calls = ["ledger"] },
]
check = [
    { service = "api", must_publish = "deliver" },
    { service = "gateway", may_not_reach = "ledger", except_through = ["api"] },
]
"#;

fn shop() -> Shop {
    let shop = Shop::new();
    shop.write("tenet.toml", "[[environment]]\nname = 'live'\nplan = './ops/plan.txt'");
    shop.write("ops/plan.txt", PLAN);
    shop.commit("Plan");
    shop
}

#[test]
fn a_change_that_breaks_a_check_is_denied_also_if_it_drops_the_check() {
    let shop = shop();
    assert_eq!(shop.text(&["fleet", "check"]), "1 plan, 2 checks, 0 findings.\n");
    let around = PLAN.replace(r#"calls = ["api"]"#, r#"calls = ["api", "cache"]"#);
    let way = "`gateway` may not reach `ledger`, and does: gateway calls cache, which calls ledger";
    for (path, text, why) in [
        ("ops/plan.txt", &*around, way),
        ("ops/plan.txt", around.split("check =").next().unwrap(), way),
        (
            "ops/plan.txt",
            &PLAN.replace(r#""x", calls = ["api"]"#, r#""x", publishes = ["deliver"]"#),
            "gateway publishes `deliver` to ledger",
        ),
        (
            "ops/plan.txt",
            &PLAN.replace(r#", publishes = ["deliver"]"#, ""),
            "the plan does not have it do so",
        ),
        (
            "src/mail/send.py",
            "def send(): pass\n",
            "must publish `deliver`, and none of its files names that",
        ),
        ("ops/plan.txt", &PLAN.replace(r#"["db"]"#, r#"["bd"]"#), "from bd, which is not there"),
        (
            "ops/plan.txt",
            &PLAN.replace(r#"["ledger"]"#, r#"["leger"]"#),
            "names `leger`, and has no such service",
        ),
        ("ops/plan.txt", "service = 3", "is not understood at line 1"),
    ] {
        let claim = shop.claim(&["--task", &shop.task("Try", &[])]);
        let said = claim.submit(&[(path, text)]).error(1, "gate_failed");
        assert_has(&said, "gate `fleet` has");
        assert_has(&said, why);
    }
}

#[test]
fn a_change_to_the_plan_or_to_a_deploy_script_is_the_boards() {
    let shop = shop();
    shop.write("ship.sh", "");
    shop.write("tenet.toml", "environment = [{ name = 'live', plan = 'ops/plan.txt' }, { name = 'other', deploy = 'sh ship.sh' }]");
    shop.commit("Script");
    shop.organize(
        "step = [{ do = 'open', position = 'all', rank = 'reviewer', scopes = ['.'] },
          { do = 'fill', position = 'all', holders = ['bob@example.com'] }]",
    );
    for (path, signers) in [
        ("ops/plan.txt", &["all", "board"][..]),
        ("ship.sh", &["all", "board"]),
        ("db/up.sql", &["all"]),
    ] {
        assert_eq!(column(&shop.json(&["route", path])["signers"], "position"), signers, "{path}");
    }
}

#[test]
fn neither_checks_nor_instances_are_left_behind_by_a_new_name() {
    let shop = shop();
    shop.write(
        "ops/plan.txt",
        format!("{PLAN}instance = [{{ name = 'a', service = 'api', node = 'n' }}]"),
    );
    shop.commit("Place");
    let around = PLAN.replace(r#"calls = ["api"]"#, r#"calls = ["ledger"]"#);
    for (name, why) in
        [("live", "may not reach `ledger`"), ("other", "nothing could stop its instances")]
    {
        let settings = format!("[[environment]]\nname = '{name}'\nplan = 'new.toml'");
        let files =
            [("tenet.toml", &*settings), ("new.toml", around.split("check =").next().unwrap())];
        let claim = shop.claim(&["--task", &shop.task("Try", &[])]);
        assert_has(&claim.submit(&files).error(1, "gate_failed"), why);
    }
}
