use serde_json::json;

use super::project;
use crate::shop::{Shop, assert_has, column};

const KNOT: &str = "def price(a):\n    if a and a > 1 or a < -1:\n        for b in a:\n            if b:\n                while b:\n                    pass\n";

fn change(shop: &Shop, files: &[(&str, &str)], (day, author, subject): (u32, &str, &str)) {
    files.iter().for_each(|(path, text)| shop.write(path, format!("{text}# {day}\n")));
    shop.git(&["add", "-A"]);
    let (date, author) = (
        format!("@{} +0000", 1_600_000_000 + day * 86_400),
        format!("{author} <{author}@example.com>"),
    );
    shop.git(&["commit", "-qm", subject, "--date", &date, "--author", &author]);
}

#[test]
fn a_hotspot_needs_churn_and_branches_and_a_surge_needs_an_earlier_pace() {
    let shop = Shop(tenet_git::testing::TestRepo::empty());
    change(
        &shop,
        &[("hot.py", KNOT), ("calm.py", KNOT), ("flat.py", ""), ("steady.py", "")],
        (0, "ann", "Start"),
    );
    assert_eq!(shop.json(&["analyze", "hotspots"])["findings"], json!([]));
    for day in [50, 100, 150, 200, 250, 300, 340, 360, 380] {
        change(&shop, &[("steady.py", "")], (day, "ann", "Tune"));
    }
    for (day, author, subject) in [
        (390, "bo", "Fix a crash"),
        (391, "bo", "Fix a typo"),
        (392, "bo", "fix(price): round"),
        (393, "cy", "Add a rate"),
    ] {
        change(&shop, &[("hot.py", KNOT)], (day, author, subject));
    }
    let hot = shop.found("hotspot", &["hotspots"]);
    assert_eq!(
        [column(&hot, "path"), column(&hot, "commits"), column(&hot, "fixes")],
        [["hot.py"], ["5"], ["2"]]
    );
    assert_eq!(column(&hot[0]["authors"], "name"), ["bo", "ann", "cy"]);
    assert_eq!(hot[0]["witness"][0]["symbol"], "price");
    assert_eq!(column(&shop.found("speeding", &["hotspots"]), "path"), ["hot.py"]);
}

#[test]
fn a_fault_spreads_to_near_callers_first_and_to_files_that_change_with_it() {
    let rate = "def rate():\n    return 1\ndef alone():\n    return 2\n";
    let shop = project(&format!(
        "//- rate.py\n{rate}//- bill.py\nfrom rate import rate\ndef total():\n    return rate() + report()\ndef report():\n    return total()\ndef other(): pass\n//- table.py\n"
    ));
    assert_eq!(shop.names("exposed", &["risk", "rate.py::rate"]), ["total", "report"]);
    assert_eq!(shop.found("exposed", &["risk", "alone"]), json!([]));
    (1..5).for_each(|day| {
        change(&shop, &[("rate.py", rate), ("table.py", "")], (day, "ann", "New rates"))
    });
    assert_has(
        &shop.found("exposed", &["risk", "alone"])[0].to_string(),
        "changed in 5 of 5 commits of rate.py",
    );

    shop.write("rate.py", rate.replace('1', "3") + "# 4\n");
    assert_eq!(shop.names("exposed", &["risk", "--diff"])[0], "total");
}
