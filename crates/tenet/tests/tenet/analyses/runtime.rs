use serde_json::{Value, json};

use super::project;
use crate::shop::{Shop, assert_has, column};

const APP: &str = "def handle(name):\n    return globals()[name]() + audit()\n\ndef ship():\n    return 1\n\ndef audit():\n    return 2\n\ndef refund():\n    return 3\n";
const COVERAGE: &str = "TN:\nSF:/build/shop/src/app.py\nDA:1,1\nDA:2,4\nDA:4,1\nDA:5,4\nDA:7,1\nDA:8,4\nDA:10,1\nDA:11,0\nLF:8\nend_of_record\n";

fn shop() -> Shop {
    project(&format!("//- src/app.py\n{APP}"))
}

fn text(key: &str, value: &str) -> Value {
    json!({ "key": key, "value": { "stringValue": value } })
}

/// `handle` calls `ship` through a span that names no code, and `audit`, which fails.
fn trace(revision: Option<&str>) -> String {
    let span = |id: &str, parent: &str, name: &str, attributes: Value| {
        let status = json!({ "code": if name == "audit" { 2 } else { 0 } });
        json!({ "traceId": "ab", "spanId": id, "parentSpanId": parent, "name": name, "attributes": attributes, "status": status,
            "startTimeUnixNano": "1000000", "endTimeUnixNano": 3_000_000 })
    };
    let by_line = json!([text("code.filepath", "C:\\shop\\src\\app.py"), { "key": "code.lineno", "value": { "intValue": "5" } }]);
    let spans = [
        span("01", "", "GET /orders", json!([text("code.function.name", "src.app.handle")])),
        span("02", "01", "SELECT orders", json!([])),
        span("03", "02", "send it", by_line),
        span("04", "01", "audit", json!([])),
    ];
    let resource = json!({ "attributes": Vec::from_iter(revision.map(|it| text("vcs.ref.head.revision", it))) });
    let export = |spans: &[Value]| json!({ "resourceSpans": [{ "resource": resource, "scopeSpans": [{ "spans": spans }] }] });
    format!("{}\n{}\n", export(&spans[2..]), export(&spans[..3]))
}

#[test]
fn an_observed_call_is_an_edge_that_names_its_source_until_its_caller_changes() {
    let shop = shop();
    let callers = || shop.json(&["show", "ship"])["callers"].clone();
    assert_eq!(callers(), json!([]));
    shop.write("run.json", trace(None));
    let calls = shop.found("observed", &["runtime", "run.json"]);
    assert_eq!(
        [column(&calls, "is_new"), column(&calls, "count")],
        [["true", "false"], ["1", "1"]]
    );
    assert_eq!(
        [column(&callers(), "symbol"), column(&callers(), "observed")],
        [["handle"], ["run.json"]]
    );
    assert_eq!(column(&shop.json(&["impact", "ship"])["affected"], "symbol"), ["handle"]);
    let ran = shop.found("ran", &["runtime"]);
    assert_eq!(
        (&ran[0]["symbol"], &ran[0]["failures"], &ran[0]["milliseconds"]),
        (&json!("audit"), &json!(1), &json!(2.0))
    );
    assert_has(&shop.text(&["analyze", "runtime"]), "No code here answers to SELECT orders");

    shop.write("src/app.py", format!("import os\n{APP}"));
    assert_eq!(column(&callers(), "line"), ["2"]);
    shop.write("src/app.py", APP.replace("+ audit", "- audit"));
    assert_eq!(callers(), json!([]));
    shop.write("src/app.py", APP);
    shop.json(&["analyze", "runtime", "--forget"]);
    assert_eq!(callers(), json!([]));
}

#[test]
fn a_trace_of_a_constructor_confirms_the_call_of_its_class() {
    let shop =
        project("//- app.py\nclass Cart:\n    def __init__(self): pass\ndef start(): Cart()\n");
    let span = |id: &str, parent: &str, name: &str| {
        json!({ "traceId": "ab", "spanId": id, "parentSpanId": parent, "name": "span",
            "attributes": [text("code.function.name", name)] })
    };
    let spans = [span("01", "", "app.start"), span("02", "01", "app.Cart.__init__")];
    shop.write(
        "run.json",
        json!({ "resourceSpans": [{ "scopeSpans": [{ "spans": spans }] }] }).to_string(),
    );
    assert_eq!(column(&shop.found("observed", &["runtime", "run.json"]), "is_new"), ["false"]);
}

#[test]
fn coverage_shows_what_never_ran_however_it_was_saved() {
    let shop = shop();
    let by_function =
        "SF:src/app.py\nFN:1,2,handle\nFNDA:4,handle\nFNL:0,10,11\nFNA:0,0,refund\nend_of_record";
    for saved in [
        COVERAGE.to_owned(),
        format!("\u{feff}\n{COVERAGE}\n").replace('\n', "\r\n"),
        by_function.to_owned(),
    ] {
        assert_eq!(
            shop.names("never_ran", &["runtime", "--forget", &shop.save("lcov.info", saved)]),
            ["refund"]
        );
    }
    assert_eq!(
        shop.found(
            "never_ran",
            &["runtime", &shop.save("lcov.info", COVERAGE.replace("11,0", "11,1"))]
        ),
        json!([])
    );
}

#[test]
fn coverage_may_place_a_function_at_its_first_statement() {
    let shop = super::project("//- a.py\ndef idle():\n    # Why\n\n    return 1\n");
    let saved = shop
        .save("lcov.info", "SF:a.py\nDA:1,1\nDA:4,0\nFN:4,4,idle\nFNDA:0,idle\nend_of_record\n");
    assert_eq!(shop.names("never_ran", &["runtime", &saved]), ["idle"]);
}

#[test]
fn a_report_of_another_revision_is_placed_by_that_revision_or_left_out() {
    let shop = shop();
    let old = shop.git(&["rev-parse", "HEAD"]);
    shop.write("src/app.py", format!("import os\n\n\n{}", APP.replace("return 2", "return 5")));
    shop.commit("Move all, and change one");
    let report = shop.json(&["analyze", "runtime", &shop.save("old.json", trace(Some(&old)))]);
    assert_has(&report["gaps"].to_string(), "1 function that changed since");
    assert_eq!(shop.names("ran", &["runtime"]), ["handle", "ship"]);
    let far = shop.save("far.json", trace(Some(&"5".repeat(40))));
    assert_has(&shop.fails(&["analyze", "runtime", &far], 2, "unknown_commit"), "--revision");

    let coverage = shop.save("lcov.info", COVERAGE);
    let report = shop.json(&["analyze", "runtime", "--forget", &coverage]);
    assert_eq!(report["findings"], json!([]));
    assert_has(&report["gaps"].to_string(), "seems to be of another revision");
    assert_eq!(shop.names("never_ran", &["runtime", &coverage, "--revision", &old]), ["refund"]);
}

#[test]
fn a_malformed_file_is_refused_with_its_cause_and_nothing_is_kept() {
    let shop = shop();
    let good = shop.save("good.info", COVERAGE);
    for (content, said) in [
        (COVERAGE.replace("DA:2,4", "DA:two,4"), "line 4: a line number"),
        (COVERAGE.replace("end_of_record\n", ""), "breaks off"),
        ("<?xml version=\"1.0\"?>".to_owned(), "line 1: it is neither LCOV"),
        (String::new(), "no coverage"),
        (trace(None)[..90].to_owned(), "not OTLP as JSON"),
        ("{\"spans\": []}".to_owned(), "resourceSpans"),
        ("\n\u{0}\u{1}".to_owned(), "protobuf"),
    ] {
        assert_has(
            &shop.fails(&["analyze", "runtime", &good, &shop.save("bad", content)], 2, "bad_file"),
            said,
        );
    }
    assert_has(&shop.text(&["analyze", "runtime"]), "No trace and no coverage is kept");
}
