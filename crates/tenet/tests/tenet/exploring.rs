use serde_json::{Value, json};
use tenet_git::testing::TestRepo;

use crate::shop::{Run, Shop, assert_has, column};

const STORE: &str = "from base import Base\nLIMIT = 3\nclass Store(Base):\n    def put(self):\n        self.rows = check() + LIMIT\n    def size(self):\n        return self.rows\ndef check():\n    return 1\ndef cap():\n    return LIMIT\n";

fn shop() -> Shop {
    Shop(TestRepo::with(&format!(
        "//- store.py\n{STORE}//- base.py\nclass Base: pass\n//- api.py\nfrom store import Store\ndef post():\n    Store().put()\n    Store().put()\n\
         //- test_api.py\nfrom store import Store\ndef test_put():\n    Store().put()\n"
    )))
}

fn next(answer: &Value) -> Vec<String> {
    let name = |it: &Value| {
        format!(
            "{} {}",
            it["tie"].as_str().unwrap(),
            it["symbol"].as_str().or(it["path"].as_str()).unwrap()
        )
    };
    answer["next"].as_array().unwrap().iter().map(name).collect()
}

#[test]
fn each_lens_gives_its_own_next_steps_in_order_of_worth() {
    let shop = shop();
    for round in 0..2 {
        ["store.py", "api.py"].iter().for_each(|it| {
            shop.write(it, std::fs::read_to_string(shop.root().join(it)).unwrap() + "\n")
        });
        shop.commit(&round.to_string());
    }
    let look = |symbol, lens| next(&shop.json(&["explore", symbol, "--lens", lens, "--new"]));
    assert_eq!(look("Store.put", "calls"), ["caller post", "callee check", "caller test_put"]);
    assert_eq!(
        look("Store", "imports"),
        ["importer api.py", "imported Base", "importer test_api.py"]
    );
    assert_eq!(look("Store", "Types")[0], "base Base");
    assert_eq!(
        look("Store.put", "data"),
        ["variable LIMIT", "shares_data Store.size", "shares_data cap"]
    );
    assert_eq!(look("Store.put", "history"), ["changes_with api.py"]);
    assert_has(&shop.fails(&["explore", "put", "--lens", "x"], 2, "usage"), "`calls`");
    shop.fails(&["explore", "absent"], 2, "unknown_symbol");
}

#[test]
fn a_trail_goes_back_branches_and_is_resumed_by_another_agent_with_what_changed() {
    let shop = shop();
    assert_has(&shop.fails(&["explore", "1"], 2, "usage"), "no trail");
    shop.json(&["explore", "Store.put"]);
    let second = shop.json(&["explore", "1", "--note", "Calls it twice"]);
    assert_eq!(
        (&second["symbol"], &second["next"].as_array().unwrap().last().unwrap()["visited"]),
        (&json!("post"), &json!(true))
    );
    assert_eq!(shop.json(&["trail", "back"])["here"], 1);
    shop.fails(&["trail", "back"], 2, "usage");
    shop.json(&["explore", "2"]);
    assert_eq!(column(&shop.json(&["trail"])["stops"], "from"), ["null", "1", "1"]);
    shop.json(&["trail", "save", "puts"]);
    assert_eq!(shop.json(&["trail", "branch", "2"])["here"], 2);

    let other = shop.scratch().join("other");
    shop.git(&["worktree", "add", "-q", other.to_str().unwrap()]);
    std::fs::write(other.join("store.py"), STORE.replace("check", "verify")).unwrap();
    let agent = |args: &[&str]| shop.agent(args).current_dir(&other).ask();
    assert_eq!(agent(&["trail"]).json()["stops"], json!([]));
    let stops = agent(&["trail", "resume", "puts"]).json()["stops"].clone();
    assert_eq!(column(&stops, "freshness"), ["changed", "fresh", "gone"]);
    assert_eq!(
        (&stops[0]["gained"], &stops[0]["lost"]),
        (&json!(["store.py::verify"]), &json!(["store.py::check"]))
    );
    assert_eq!(stops[1]["note"], "Calls it twice");

    agent(&["explore", "post", "--new"]).json();
    agent(&["explore", "cap"]).json();
    let compared = agent(&["trail", "compare", "puts"]).json();
    assert_eq!(
        (&compared["both"], &compared["only_second"]),
        (&json!(["api.py::post"]), &json!(["store.py::cap"]))
    );
    agent(&["trail", "save", "puts"]).error(1, "name_taken");
    assert_eq!(shop.json(&["trail", "forget", "puts"])["trails"], json!([]));
    shop.fails(&["trail", "resume", "puts"], 2, "unknown_id");
}
