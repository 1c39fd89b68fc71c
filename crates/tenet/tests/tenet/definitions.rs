//! What a definition may be, and what an execution binds of it.

use crate::shop::{Shop, assert_has, column, field};

fn workflow(name: &str, steps: &[String]) -> String {
    let steps = String::from_iter(steps.iter().map(|step| format!("[[workflow.step]]\n{step}\n")));
    format!("[[workflow]]\nname = \"{name}\"\nversion = 1\n{steps}")
}

fn members(count: usize, member: &str) -> String {
    Vec::from_iter((0..count).map(|number| format!("m{number} = {{ {member} }}"))).join("\n")
}

/// `w0` invokes `w1` so many times, and so on down to one judgment.
fn tower(levels: usize, width: usize) -> String {
    let level = |number: usize| match number + 1 < levels {
        true => members(width, &format!("workflow = \"w{}\"", number + 1)),
        false => members(1, "judge = \"Why?\""),
    };
    (0..levels).map(|number| workflow(&format!("w{number}"), &[level(number)])).collect()
}

#[test]
fn a_bad_definition_names_its_line() {
    let (shop, one) = (Shop::new(), |member: &str| workflow("x", &[format!("a = {{ {member} }}")]));
    let schedule = |more: &str| {
        format!("[[schedule]]\nname = \"s\"\nworkflow = \"optimize\"\nconvener = \"board\"\n{more}")
    };
    for (text, said) in [
        (one("edit = \"A\", judge = \"B\""), ":5: `a` of `x` needs exactly one of"),
        (one("edt = \"A\""), ":5: unknown field `edt`"),
        (one("edit = \"A\", attempts = 9"), ":5: `a` of `x` needs 1 to 8 attempts"),
        (one("edit = \"A\", effect = \"free\""), ":5: `a` of `x` has `effect`"),
        (one("workflow = \"nothing\""), ":5: there is no workflow `nothing`"),
        (one("workflow = \"edit\""), ":5: `edit` takes `ask`, so `x` must take it too"),
        (
            one("workflow = \"y\"") + &workflow("y", &["b = { workflow = \"x\" }".into()]),
            ":10: `x` invokes itself: x > y > x",
        ),
        (one("judge = \"A\"").repeat(2), ":6: version 1 of `x` is defined twice"),
        (
            one("command = \"echo {tag}\"").replace("= 1\n", "= 1\ntakes = [\"tag\"]\n"),
            "$TENET_INPUT_TAG",
        ),
        (
            one("edit = \"{relese}\"").replace("= 1\n", "= 1\ntakes = [\"release\"]\n"),
            ":6: `a` of `x` has {relese}, and the input is called `release`",
        ),
        (one("person = \"A\", assignee = \"bob\""), ":5: `a` of `x` has an assignee"),
        (workflow("x", &[]), ":1: `x` has 0 steps"),
        (workflow("x", &vec![members(1, "judge = \"A\""); 33]), ":1: `x` has 33 steps"),
        (workflow("x", &[members(33, "judge = \"A\"")]), ":4: a step of `x` has 33 members"),
        (workflow("x", &vec![members(29, "judge = \"A\""); 9]), ":1: `x` has 261 works"),
        (tower(9, 1), "`w0` nests more than 8 levels"),
        // It would have 32 to the power of 7 works.
        (tower(8, 32), "has 1024 works in all"),
        (schedule("cron = \"0 25 * * *\""), ":5: `0 25 * * *` is no cron"),
        (schedule("cron = \"0 9 * * *\"\nzone = \"Paris\""), ":6: `Paris` is no time zone"),
    ] {
        for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            shop.write("tenet.toml", text);
            assert_has(&shop.fails(&["workflow", "list"], 2, "bad_file"), said);
        }
    }
}

#[test]
fn a_tree_at_every_limit_is_admitted() {
    let wide = workflow("wide", &vec![members(32, "judge = \"Why?\", attempts = 8"); 8]);
    let shop = Shop::with_settings(&(tower(8, 2) + &wide));
    for name in ["w0", "wide"] {
        shop.start(&[name]);
    }
    assert_eq!(column(&shop.json(&["workflow", "list"])["executions"], "works"), ["128", "256"]);
}

#[test]
fn an_execution_keeps_the_version_that_it_was_admitted_with() {
    let version = |number: u32, text: &str| {
        let steps = [
            "a = { judge = \"First\" }".to_owned(),
            format!("b = {{ judge = \"{text} {{ask}} {{id}}\" }}"),
        ];
        workflow("x", &steps)
            .replace("version = 1", &format!("version = {number}\ntakes = [\"ask\"]"))
    };
    let shop = Shop::with_settings(&version(1, "Old"));
    let old = shop.start(&["x", "{ask}!"]);
    shop.write("tenet.toml", version(1, "Edited") + &version(2, "New"));
    assert_eq!(shop.member(&shop.start(&["x", "one"]), "b")["text"], "Old one {id}");
    shop.commit("Revise");

    assert_eq!(shop.member(&old, "b")["text"], "Old {ask}! {id}");
    assert_eq!(shop.member(&shop.start(&["X", "two"]), "b")["text"], "New two {id}");
    assert_eq!(shop.tree(&shop.start(&["x@1", "three"]))["version"], 1);
    assert_has(&shop.fails(&["workflow", "run", "x"], 2, "usage"), "needs the input `ask`");
    assert_has(&shop.fails(&["workflow", "run", "x@3", "a"], 2, "unknown_id"), "no workflow `x@3`");
}

#[test]
fn a_run_that_is_repeated_under_its_request_is_one_execution() {
    let shop = Shop::new();
    let [first, again] =
        [(); 2].map(|()| shop.json(&["workflow", "run", "deliver", "Count", "--request", "r1"]));
    assert_eq!((field(&first, "id"), &again["written"]), (field(&again, "id"), &false.into()));
    let names = column(&shop.json(&["workflow", "list"])["definitions"], "name");
    assert_eq!(
        names,
        ["deliver", "edit", "escalate", "judge", "optimize", "person", "ratify", "triage"]
    );
}
