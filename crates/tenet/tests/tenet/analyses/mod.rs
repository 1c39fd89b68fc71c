//! Each analysis on a planted case, and on a clean one.

mod flow;
mod past;
mod runtime;
mod structure;
mod symbols;
mod taint;

use serde_json::Value;
use tenet_git::testing::TestRepo;

use crate::shop::{Shop, assert_has, column};

const NAMES: [&str; 11] = [
    "layers",
    "conformance",
    "hotspots",
    "risk",
    "twins",
    "unused",
    "taint",
    "flow",
    "without",
    "split",
    "runtime",
];

fn project(fixture: &str) -> Shop {
    Shop(TestRepo::with(fixture))
}

impl Shop {
    /// The findings of one kind.
    #[track_caller]
    fn found(&self, kind: &str, args: &[&str]) -> Value {
        let answer = self.json(&[&["analyze"], args, &["--all"]].concat());
        answer["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["kind"] == kind)
            .cloned()
            .collect()
    }

    #[track_caller]
    fn names(&self, kind: &str, args: &[&str]) -> Vec<String> {
        column(&self.found(kind, args), "symbol")
    }
}

fn place(spot: &Value) -> String {
    format!("{}:{}", spot["path"].as_str().unwrap(), spot["line"])
}

fn places(spots: &Value) -> Vec<String> {
    spots.as_array().unwrap().iter().map(place).collect()
}

/// The findings must be on just the lines that end in `!`, in any order.
#[track_caller]
fn assert_marked(fixture: &str, findings: &Value) {
    let files = fixture.split("//- ").skip(1).map(|it| it.split_once('\n').unwrap());
    let marked = files.flat_map(|(path, text)| {
        (1..)
            .zip(text.lines())
            .filter(|it| it.1.ends_with(" !"))
            .map(move |it| format!("{path}:{}", it.0))
    });
    let (mut wanted, mut found) = (Vec::from_iter(marked), places(findings));
    wanted.sort();
    found.sort();
    assert_eq!(found, wanted, "{findings}");
}

#[test]
fn an_empty_graph_is_said_and_an_unknown_symbol_refused() {
    let (empty, shop) = (Shop(TestRepo::empty()), Shop::without_record());
    for name in NAMES {
        let at: &[&str] = if name == "runtime" { &["--at"] } else { &[] };
        let answer = empty.json(&[&["analyze", name], at, &["."]].concat());
        assert_eq!(answer["findings"], serde_json::json!([]), "{name}");
        assert_has(
            answer["summary"].as_str().unwrap(),
            if name == "conformance" { "No architecture" } else { "no code" },
        );
        assert_has(
            &shop.fails(&[&["analyze", name], at, &["delivre"]].concat(), 2, "unknown_symbol"),
            "deliver",
        );
    }
}

#[test]
fn every_answer_fits_its_budget_and_says_what_it_left_out_and_cannot_see() {
    let file = |number: usize| {
        let next = (number + 1) % 40;
        format!(
            "//- m{number}.py\nimport os\nfrom m{next} import f{next}\ndef f{number}():\n    os.system(input())\n    return f{next}()\ndef _idle{number}(): pass\n"
        )
    };
    let shop = project(&String::from_iter((0..40).map(file)));
    for args in [
        &["layers"][..],
        &["conformance"],
        &["unused"],
        &["taint"],
        &["flow", "f0"],
        &["without", "f0"],
        &["split", "."],
        &["risk", "f0"],
    ] {
        let all = shop.json(&[&["analyze"], args, &["--all"]].concat());
        assert_eq!(all["left_out"], 0);
        assert!(args[0] == "conformance" || all["gaps"][0].is_string(), "{args:?}");
        for budget in ["100", "300"] {
            let args = [&["analyze"], args, &["--budget", budget]].concat();
            let (text, cut) = (shop.text(&args), shop.json(&args));
            assert!(text.len() <= 4 * budget.parse::<usize>().unwrap(), "{text}");
            let count = |it: &Value| it["findings"].as_array().unwrap().len() as u64;
            assert_eq!(count(&cut) + cut["left_out"].as_u64().unwrap(), count(&all), "{args:?}");
        }
    }
    shop.fails(&["analyze", "layers", "--budget", "1"], 2, "usage");
}
