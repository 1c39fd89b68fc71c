//! Tasks as people write them.

use tenet_git::testing::TestRepo;
use tenet_search::{Advice, Aids, MAX_TERMS, Query, Thresholds};

use crate::fixture::{SHOP, check, hits, labels, read, search};

const LAYERS: &str = "
//- src/app/outer.py
def handle(order):
    return order
//- src/app/inner.py
def other(order):
    return order
def settle(order):
    return order
//- web/outer.js
function handle(order) { return order }
//- web/inner.js
function other(order) { return order }
function settle(order) { return order }
//- src/shop/Outer.java
class Outer { void handle() {} }
//- src/shop/Inner.java
class Inner {
  void other() {}
  void settle() {}
}
//- src/app/json/decoder.py
def decode(order): pass
";

#[test]
fn a_stack_trace_leads_to_its_innermost_frame_in_the_repository() {
    let python = r#"Traceback (most recent call last):
  File "/venv/lib/site-packages/app/outer.py", line 20, in handle
  File "/venv/lib/site-packages/app/inner.py", line 2, in settle
  File "/usr/lib/python3.11/decoder.py", line 9, in raw
KeyError: 7"#;
    let node = "TypeError: nil\n    at settle (/srv/web/inner.js:2:9)\n    at handle (/srv/web/outer.js:1:3)";
    let java = "java.lang.IllegalStateException: nil\n\tat shop.Inner.settle(Inner.java:3)\n\tat shop.Outer.handle(Outer.java:1)";
    read(&TestRepo::with(LAYERS), |index| {
        for (trace, path, line) in [
            (python, "src/app/inner.py", 3),
            (node, "web/inner.js", 2),
            (java, "src/shop/Inner.java", 3),
        ] {
            let first = search(index, trace, Aids::default()).hits[0];
            assert_eq!((index.path(first.place.file), first.line), (path, line), "{trace}");
        }
    });
}

#[test]
fn a_url_or_a_path_with_a_line_leads_to_the_symbol_there() {
    let url = "This is wrong: https://example.com/us/it/blob/3f9a/src/app/inner.py#L4-L5";
    check(
        LAYERS,
        &[(url, "settle"), ("see src\\app\\inner.py:2.", "other"), ("app.json.decoder", "decode")],
    );
}

#[test]
fn a_file_that_the_task_names_comes_first() {
    let repo = TestRepo::with(SHOP);
    for path in ["billing/invoice.ts", "`invoice.ts`,", "C:\\work\\shop\\billing\\invoice.ts:1"] {
        assert_eq!(
            hits(&repo, &format!("deliver the letter in {path} by total"))[0],
            "addLateFee",
            "{path}"
        );
    }
}

#[test]
fn colours_in_a_pasted_log_are_not_words() {
    check(SHOP, &[("\x1b[31mValueError\x1b[0m in \x1b[1mdeliver\x1b[0m", "deliver")]);
}

#[test]
fn a_form_adds_nothing_to_a_report() {
    let form =
        "//- .github/ISSUE_TEMPLATE/bug.md\n- [ ] I read the guide on refunds and invoices\n";
    let repo = TestRepo::with(&format!("{SHOP}{form}"));
    let filled = "\
<!-- Say which late fee,
and which total -->
Letters bounce
### Steps to reproduce
- [x] I read the guide on refunds and invoices
billing: 1.2.3
Signed-off-by: Courier";
    assert_eq!(hits(&repo, filled), hits(&repo, "Letters bounce"));
}

#[test]
fn a_typo_is_read_as_the_word_that_the_code_has() {
    check(SHOP, &[("mialbox", "deliver"), ("the couriar", "Courier")]);
    read(&TestRepo::with(SHOP), |index| {
        let read_as = |task| {
            Vec::from_iter(
                Query::read(index, task).corrections().iter().map(|it| it.read_as.clone()),
            )
        };
        assert_eq!(read_as("delivr the lettter"), ["deliver", "letter"]);
        assert_eq!(read_as("deliver the latter sand"), [""; 0]);
    });
}

#[test]
fn what_matched_nothing_is_said() {
    read(&TestRepo::with(SHOP), |index| {
        let summary = |task| {
            let found = search(index, task, Aids::default());
            (found.advice, found.hits.is_empty(), found.unmatched.join(" "))
        };
        assert_eq!(summary("the zeppelin"), (Advice::Abstain, true, "zeppelin".into()));
        assert_eq!(summary("deliver by zeppelin"), (Advice::Reverify, false, "zeppelin".into()));
        assert_eq!(summary("?!"), (Advice::Abstain, true, String::new()));
    });
}

#[test]
fn a_task_about_something_else_is_abstained_from() {
    read(&TestRepo::with(SHOP), |index| {
        let advice = |task| search(index, task, Aids::default()).advice;
        assert_eq!(advice("scale the kubernetes helm chart total"), Advice::Abstain);
        assert_eq!(advice("the"), Advice::Abstain);
        assert_eq!(
            advice("addLateFee vexes kubernetes helm chart replicas gravely today"),
            Advice::Reverify
        );
    });
}

#[test]
fn a_long_task_is_cut_and_says_so() {
    let words = |count| (0..count).map(|n| format!("word{n} ")).collect::<String>();
    read(&TestRepo::with(SHOP), |index| {
        assert!(!Query::read(index, &words(MAX_TERMS)).is_truncated());
        assert!(Query::read(index, &words(MAX_TERMS + 1)).is_truncated());
    });
}

#[test]
fn the_error_in_the_middle_of_a_long_log_is_found() {
    let noise: String = (0..20_000).map(|n| format!("12:00 INFO tick{n} went by\n")).collect();
    check(SHOP, &[(&format!("{noise}12:01 ERROR mailbox is full\n{noise}"), "deliver")]);
}

const SERVER: &str = r#"
//- context.go
package web
func Bind() {}
func Next() {}
//- out/json.go
package out
func Write() {}
func Emit() {}
//- src/acme/Api.java
class Api { void handle() {} }
//- src/acme/Ledger.java
class Ledger { void post() {} }
//- src/acme/Thread.java
class Thread { void run() {} }
//- app/my cli.py
def locate(): pass
def cli(): "My cli, in app."
"#;

#[test]
fn a_frame_is_read_as_its_language_prints_it() {
    let go = |function: &str, file: &str| {
        let outer = "x.io/web/out.Emit(0xc0)\n\t/go/pkg/mod/x.io/web@v1/out/json.go:2 +0x1b";
        format!(
            "panic: nil\n\ngoroutine 1 [running]:\n{function}({{0x0}})\n\t{file}:2 +0x1a\n{outer}"
        )
    };
    let java = "java.lang.RuntimeException: wrapped
\tat acme.Api.handle(Api.java:1)
Caused by: java.lang.ArithmeticException: nil
\tat java.base/java.lang.Thread.run(Thread.java:833)
\tat acme.Ledger.post(Ledger.java:1)";
    check(
        SERVER,
        &[
            (&go("context.WithValue", "/usr/local/go/src/context/context.go"), "Emit"),
            (&go("x.io/web.Next", "/go/pkg/mod/x.io/web@v1/context.go"), "Next"),
            (java, "Ledger.post"),
        ],
    );
}

#[test]
fn a_line_in_the_title_wins_over_the_words_of_its_path() {
    let url = "https://example.com/it/blob/main/app/my%20cli.py#L1";
    read(&TestRepo::with(SERVER), |index| {
        let found = search(index, url, Aids::default());
        assert_eq!((labels(index, &found).remove(0), found.unmatched), ("locate".into(), vec![]));
        let query = Query::read(index, "app/gone.py:3 and out/json.go are broken");
        assert_eq!(Vec::from_iter(query.missing_paths()), ["app/gone.py"]);
    });
}

#[test]
fn what_is_about_the_code_is_not_abstained_from() {
    let line = |n: u32| format!("2024-01-01 12:00:01 INFO total {n} ab{}f\n", n * 7919);
    let log = (0..50).map(line).collect::<String>() + "error: mailbox is full";
    read(&TestRepo::with(SHOP), |index| {
        for (task, wanted) in [
            (&*log, "deliver"),
            ("调用的时候addLateFee报错了", "addLateFee"),
            ("addLateFee에서 오류가 발생합니다", "addLateFee"),
            ("在庫数量が間違っています", "docs/guide.txt:2"),
        ] {
            let found = search(index, task, Aids::default());
            let first = labels(index, &found).remove(0);
            assert_eq!((found.advice, &*first), (Advice::Reverify, wanted), "{task}");
        }
    });
}

#[test]
fn one_word_of_a_task_earns_no_act() {
    let aids = Aids { thresholds: Thresholds { act: Some(0.0), abstain: 0.0 }, ..Aids::default() };
    read(&TestRepo::with(SHOP), |index| {
        assert_eq!(search(index, "the invoice total (#12)", aids).advice, Advice::Act);
        assert_eq!(search(index, "the invoice of the dentist", aids).advice, Advice::Reverify);
    });
}
