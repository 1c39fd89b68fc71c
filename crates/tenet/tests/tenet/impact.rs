use serde_json::{Value, json};
use tenet_git::testing::TestRepo;

use crate::shop::{Shop, assert_has, column};

const TIDE: &str = "def level():\n    return 4\n\ndef depth():\n    return 9\n";

fn harbour() -> Shop {
    Shop(TestRepo::with(&format!(
        "\
//- tide.py
{TIDE}//- dock.py
from tide import level as gauge
class Dock:
    def is_open(self): return gauge() > 2
def moor(): return Dock().is_open()
def guess(place): return place.is_open()
//- chart.py
import json, tide
def plot(): return tide.depth()
def other(): return json.depth()
//- test_dock.py
from dock import moor
def helper(): return moor()
def test_moor(): assert helper()
def test_other(): assert True
"
    )))
}

fn symbols(answer: &Value, list: &str) -> Vec<String> {
    column(&answer[list], "symbol")
}

#[test]
fn users_come_surest_and_nearest_first_each_with_its_way() {
    let shop = harbour();
    let reach = shop.json(&["impact", "level"]);
    assert_eq!(symbols(&reach, "affected"), ["Dock.is_open", "moor", "guess"]);
    assert_eq!(column(&reach["affected"], "confidence"), ["sure", "sure", "possible"]);
    assert_eq!(symbols(&reach, "tests"), ["test_moor"]);
    assert_eq!(symbols(&reach["tests"][0], "via"), ["helper", "moor", "Dock.is_open", "level"]);
    let near = shop.text(&["impact", "level", "--depth", "1"]);
    assert_has(&near, "Affected (1):\n  dock.py:3  Dock.is_open  calls level\n");
    assert_has(&near, "The users of 1 symbol lie beyond the depth");
    assert_has(&shop.text(&["impact", "tide.py", "-n", "1"]), "  and 2 more");
}

#[test]
fn a_fixture_that_no_test_calls_brings_in_its_class() {
    let shop = harbour();
    let case = "import chart\nclass TestChart:\n    def setUp(self): chart.plot()\n";
    shop.write("test_chart.py", case);
    assert_eq!(symbols(&shop.json(&["impact", "depth"]), "tests"), ["TestChart"]);
}

#[test]
fn a_diff_is_the_symbols_that_differ_and_not_how_the_file_was_saved() {
    let shop = harbour();
    shop.write("tide.py", format!("\u{feff}{}", TIDE.replace('\n', "\r\n")));
    assert_eq!(shop.text(&["impact", "--diff"]), "No file differs.\n");
    shop.write("tide.py", format!("\n\n{}", TIDE.replace('9', "8")));
    shop.write("test_new.py", "def test_new(): pass\n");
    let uncommitted = shop.json(&["impact", "--diff"]);
    assert_eq!(column(&uncommitted["changed"], "symbols"), [r#"["test_new"]"#, r#"["depth"]"#]);
    assert_eq!(symbols(&uncommitted, "affected"), ["plot"]);
    assert_eq!(symbols(&uncommitted, "tests"), ["test_new"]);
    shop.commit("Dredge");
    for range in ["HEAD~", "HEAD~..", "HEAD~...HEAD", "HEAD^!"] {
        assert_eq!(shop.json(&["impact", "--diff", range]), uncommitted, "{range}");
    }
    assert_has(&shop.text(&["impact", "--diff", "HEAD~^!"]), "does not end at HEAD");
    for range in ["--diff=absent..HEAD", "--diff=--output=x", "--diff=@{upstream}"] {
        shop.fails(&["impact", range], 2, "unknown_commit");
    }
}

#[test]
fn the_users_of_a_renamed_symbol_dangle_and_their_tests_are_listed() {
    let shop = harbour();
    shop.write("tide.py", TIDE.replace("level", "height").replace("depth", "sounding"));
    let reach = shop.json(&["impact", "--diff"]);
    assert_eq!(reach["changed"][0]["removed"], json!(["depth", "level"]));
    assert_eq!(symbols(&reach, "dangling"), ["plot", "null", "Dock.is_open"]);
    assert_eq!(symbols(&reach, "tests"), ["test_moor"]);
}

#[test]
fn a_moved_or_deleted_file_leaves_dangling_only_those_who_were_not_told() {
    let shop = harbour();
    std::fs::rename(shop.root().join("tide.py"), shop.root().join("water.py")).unwrap();
    shop.write("chart.py", "import water\ndef plot(): return water.depth()\n");
    let moved = shop.json(&["impact", "--diff"]);
    assert_eq!(
        [&moved["changed"][1]["status"], &moved["changed"][1]["from"]],
        ["renamed", "tide.py"]
    );
    assert_eq!(column(&moved["dangling"], "path"), ["dock.py", "dock.py"]);
    shop.commit("Move");
    shop.git(&["rm", "-q", "water.py", "dock.py"]);
    let dangling = shop.json(&["impact", "--diff"]);
    assert_eq!(symbols(&dangling, "dangling"), ["null", "plot", "null", "helper"]);
}

#[test]
fn before_the_first_commit_every_file_is_new() {
    let shop = Shop(TestRepo::empty());
    shop.write("tide.py", TIDE);
    assert_eq!(column(&shop.json(&["impact", "--diff"])["changed"], "status"), ["added"]);
    assert_eq!(shop.text(&["history"]), "No known commit changed this.\n");
}
