use serde_json::json;

use super::{places, project};
use crate::shop::{Shop, assert_has, column};

const LAYERED: &str = "\
//- web/views.py
from core.orders import place
def post():
    return place()
//- core/orders.py
from db.store import save, load
def place():
    load()
    return save()
//- db/store.py
def save(): pass
def load(): pass
";
const UPWARD: &str = "from web.views import post\ndef save(): pass\ndef load(): pass\n";
const PARTS: &str = "\
[[part]]
name = 'web'
at = 'web'
may_use = ['core']

[[part]]
name = 'core'
at = ['core']
may_use = ['db']

[[part]]
name = 'db'
at = 'db'
may_use = []
";

fn standings(shop: &Shop) -> Vec<String> {
    let parts = shop.found("part", &["conformance"]);
    column(&parts, "part")
        .iter()
        .zip(column(&parts, "standing"))
        .map(|(part, it)| format!("{part} {it}"))
        .collect()
}

#[test]
fn layers_are_found_and_a_cycle_is_blamed_on_its_lightest_use() {
    let shop = project(LAYERED);
    let layers = || column(&shop.found("layer", &["layers"]), "parts");
    assert_eq!(layers(), [r#"["web"]"#, r#"["core"]"#, r#"["db"]"#]);
    assert_eq!(shop.found("cycle", &["layers"]), json!([]));

    shop.write("db/store.py", UPWARD);
    assert_eq!(layers(), [r#"["web"]"#, r#"["core"]"#, r#"["db"]"#]);
    let upward = shop.found("upward", &["layers"]);
    assert_eq!([column(&upward, "from"), column(&upward, "to")], [["db"], ["web"]]);
    assert_eq!(places(&upward[0]["witness"]), ["db/store.py:1"]);
    assert_eq!(
        places(&shop.found("cycle", &["layers"])[0]["witness"]),
        ["db/store.py:1", "web/views.py:1", "core/orders.py:1"]
    );
}

#[test]
fn two_clusters_and_the_file_that_joins_them_are_found() {
    let file = |(folder, own): (&str, usize)| {
        let imports = String::from_iter((0..own).map(|other| format!("import {folder}{other}\n")));
        let across = if (folder, own) == ("a", 3) { "import b0\nimport b1\n" } else { "" };
        format!("//- {folder}{own}.py\n{imports}{across}")
    };
    let shop = project(&String::from_iter(
        ["a", "b"].into_iter().flat_map(|it| (0..4).map(move |own| (it, own))).map(file),
    ));
    let clusters = shop.found("cluster", &["layers"]);
    assert_eq!(
        [column(&clusters, "inner_links"), column(&clusters, "outer_links")],
        [["6", "6"], ["2", "2"]]
    );
    assert_eq!(column(&shop.found("bridge", &["layers"]), "path"), ["a3.py"]);
}

#[test]
fn a_huge_cycle_is_broken_at_one_use_and_a_search_that_gives_up_says_so() {
    for (files, has_converged) in [(1_500, true), (7_200, false)] {
        let shop = project("");
        (0..files).for_each(|it| {
            shop.write(&format!("m{it}.py"), format!("import m{}\n", (it + 1) % files))
        });
        let answer = shop.json(&["analyze", "layers"]);
        assert_has(
            answer["summary"].as_str().unwrap(),
            &format!("{files} parts in {files} layers, with 1 cycle"),
        );
        assert_eq!(
            answer["gaps"].to_string().contains("order inside a cycle did not converge"),
            !has_converged
        );
    }
}

#[test]
fn todays_layering_becomes_checks_that_hold_until_it_is_broken() {
    let shop = project(LAYERED);
    shop.write("core/test_orders.py", "from web.views import post\n");
    shop.json(&["init"]);
    let proposed = shop.found("proposal", &["layers", "--propose"]);
    assert_eq!(
        [column(&proposed, "part"), column(&proposed, "forbids")],
        [["db"], [r#"["core","web"]"#]]
    );
    assert_eq!(shop.found("proposal", &["layers", "--propose"]), proposed);
    assert_eq!(standings(&shop), ["core undeclared", "db undeclared", "web undeclared"]);

    shop.json(&["review", "approve", "layers"]);
    assert_eq!(shop.json(&["check"])["findings"], json!([]));
    assert_eq!(standings(&shop), ["db conforming", "core conforming", "web conforming"]);
    shop.write("db/store.py", UPWARD);
    shop.fails(&["check"], 1, "found");
    assert_eq!(standings(&shop)[0], "db eroding");
    shop.git(&["rm", "-rfq", "web"]);
    assert_eq!(standings(&shop)[0], "web missing");
}

#[test]
fn each_declared_part_has_a_standing_and_the_trend_shows_when_it_eroded() {
    let shop = project(LAYERED);
    shop.write("tenet.toml", PARTS);
    assert_eq!(standings(&shop), ["web conforming", "core conforming", "db conforming"]);

    shop.write("db/store.py", UPWARD);
    shop.commit("Call upwards");
    shop.write("web/views.py", "def post(it):\n    return it.vacuum(\n");
    shop.write("core/tidy.py", "def tidy(it):\n    return it.vacuum()\n");
    shop.write("web/admin.py", "class Admin:\n    def vacuum(self): pass\n");

    shop.write("jobs/nightly.py", "pass\n");
    let saved =
        format!("\u{feff}{PARTS}[[part]]\nname = 'mail'\nat = 'mail'\n").replace('\n', "\r\n");
    shop.write("tenet.toml", saved);
    assert_eq!(
        standings(&shop),
        ["db eroding", "mail missing", "web unproven", "jobs undeclared", "core conforming"]
    );
    let parts = shop.found("part", &["conformance"]);
    assert_eq!(
        [places(&parts[0]["witness"]), places(&parts[2]["witness"])],
        [["db/store.py:1"], ["web/views.py:1"]]
    );
    assert_eq!(super::place(&parts[1]), "tenet.toml:16");
    assert_eq!(column(&shop.found("trend", &["conformance", "--trend"]), "breaches"), ["1", "0"]);

    shop.write("tenet.toml", PARTS.replace("['db']", "['bd']"));
    assert_has(
        &shop.fails(&["analyze", "conformance"], 3, "bad_setting"),
        "tenet.toml:7: `core` may use `bd`",
    );
}

#[test]
fn a_failed_import_breaks_all_that_import_its_file() {
    let shop = project(
        "//- a.py\ndef gone(): pass\n//- b.py\nfrom a import gone\ndef other(): pass\n\
         //- c.py\nfrom b import other\n//- tests/test_b.py\nfrom b import other\n",
    );
    let found = |kind| places(&shop.found(kind, &["without", "gone"]));
    assert_eq!([found("follows"), found("test")], [["c.py:1"], ["tests/test_b.py:1"]]);
    let shop = project(
        "//- a.ts\nexport const gone = 1\n//- b.ts\nimport { gone } from './a'\nexport class B {}\n\
         //- c.ts\nimport { B } from './b'\n//- d.ts\nimport type {\n  B\n} from './b'\n",
    );
    assert_eq!(places(&shop.found("follows", &["without", "gone"])), ["c.ts:1"]);
}

#[test]
fn a_removal_breaks_users_and_tests_and_orphans_its_helpers() {
    let shop = project(&format!(
        "{LAYERED}//- tests/test_web.py\nfrom web.views import post\ndef test_post():\n    post()\n//- README.md\nSee `core/orders.py`.\n"
    ));
    let found = |kind| places(&shop.found(kind, &["without", "core/orders.py"]));
    assert_eq!(found("breaks"), ["web/views.py:3", "web/views.py:1"]);
    assert_eq!([found("test"), found("mention")], [["tests/test_web.py:3"], ["README.md:1"]]);
    assert_eq!(shop.names("orphan", &["without", "place"]), ["load", "save"]);
    assert_eq!(shop.names("follows", &["without", "save"]), ["null", "post"]);

    shop.write("shapes.py", "class A:\n    def f(self): return 1\nclass B(A):\n    def f(self): return 2\ndef g():\n    return B().f()\n");
    assert_eq!(
        [shop.names("breaks", &["without", "B.f"]), shop.names("falls_back", &["without", "B.f"])],
        [vec![], vec!["B.f"]]
    );
    assert_has(
        &shop.text(&["analyze", "without", "shapes.py::g"]),
        "0 places in 0 files would break",
    );
}

#[test]
fn a_module_is_split_at_its_one_thin_place() {
    let function = |(name, uses): (&str, &str)| format!("def {name}():\n    return [{uses}]\n");
    let all = [
        ("a1", ""),
        ("b1", ""),
        ("a2", "a1"),
        ("b2", "b1"),
        ("a3", "a1, a2"),
        ("b3", "b1, b2"),
        ("a4", "a2, a3, b3"),
        ("b4", "b2, b3"),
    ];
    let class = "class Shop:
    def __init__(self):
        self.stock, self.log = {}, []
    def add(self): self.stock[1] = 1
    def say(self): self.log.append(1)
    def take(self): del self.stock[1]
    def tail(self): return self.log[-1]
";
    let shop = project(&format!(
        "//- both.py\n{}//- shop.py\n{class}",
        String::from_iter(all.map(function))
    ));
    let groups = |scope| {
        let mut groups = column(&shop.found("group", &["split", scope]), "members");
        groups.sort();
        groups
    };
    assert_eq!(groups("both.py"), [r#"["a1","a2","a3","a4"]"#, r#"["b1","b2","b3","b4"]"#]);
    assert_eq!(places(&shop.found("cut", &["split", "both.py"])), ["both.py:14"]);
    assert_eq!(groups("shop.py"), [r#"["add","take","stock"]"#, r#"["say","tail","log"]"#]);
    assert_eq!(shop.found("cut", &["split", "Shop"]), json!([]));
    assert_eq!(
        shop.found("group", &["split", "both.py", "--into", "4"]).as_array().unwrap().len(),
        4
    );
}
