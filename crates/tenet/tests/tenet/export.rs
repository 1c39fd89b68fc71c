use serde_json::{Value, json};

use crate::shop::{Shop, assert_has, column};

const ORDERS: &str = "\
from mail.send import deliver as post
def confirm(courier):
    post('a')
    courier.send('b')
";

fn shop() -> Shop {
    let shop = Shop::without_record();
    shop.write("src/orders.py", ORDERS);
    shop
}

#[test]
fn calls_are_lines_with_the_name_as_written() {
    let shop = shop();
    let calls = |options: &[&str]| -> Vec<Value> {
        let text = shop.text(&[&["export", "calls", "--at", "src/orders.py"], options].concat());
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let sure = json!({
        "site_path": "src/orders.py", "site_line": 3, "site_symbol": "confirm", "name": "post",
        "def_path": "src/mail/send.py", "def_line": 6, "def_symbol": "deliver",
        "confidence": "sure",
    });
    assert_eq!(calls(&["--sure"]), [sure]);
    assert_eq!(column(&calls(&[]).into(), "confidence"), ["sure", "possible"]);
}

#[test]
fn every_edge_of_the_json_joins_two_of_its_nodes() {
    let shop = shop();
    let graph = shop.json(&["export", "json"]);
    let ids = column(&graph["nodes"], "id");
    let ends = [column(&graph["edges"], "from"), column(&graph["edges"], "to")].concat();
    assert!(ends.contains(&"src/orders.py::confirm".to_owned()));
    assert!(ends.iter().all(|end| ids.contains(end)), "{graph}");
    let part = shop.json(&["export", "json", "--at", "src/billing"]);
    assert_eq!((part["nodes"].as_array().unwrap().len(), &part["edges"]), (2, &json!([])));
}

#[test]
fn drawings_merge_edges_mark_doubt_and_escape_labels() {
    let shop = shop();
    let folders = "flowchart LR\n  n0[\"src\"]\n  n1[\"src/mail\"]\n  n0 -->|3| n1\n";
    assert_eq!(shop.text(&["export", "mermaid", "--by", "folder"]), folders);
    assert_eq!(shop.json(&["export", "mermaid", "--by", "folder"])["text"], folders);
    shop.write("src/\"odd\".py", ORDERS);
    let symbols = shop.text(&["export", "dot", "--by", "symbol"]);
    assert_has(&symbols, r#"[label="confirm\nsrc/\"odd\".py"];"#);
    assert_has(&symbols, "[label=1, style=dashed];");
    assert_has(&shop.text(&["export", "mermaid"]), "[\"src/#34;odd#34;.py\"]");
}

#[test]
fn a_drawing_that_mermaid_would_not_show_is_refused() {
    let shop = Shop::without_record();
    let chain: String = (0..502).map(|n| format!("def f{n}(): f{}()\n", n + 1)).collect();
    shop.write("chain.py", chain);
    assert_has(&shop.fails(&["export", "mermaid", "--by", "symbol"], 2, "too_large"), "--at");
}
