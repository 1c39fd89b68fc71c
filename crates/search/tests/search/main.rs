#![allow(clippy::unwrap_used)]

use tenet_git::testing::TestRepo;
use tenet_graph::{Index, Options, Place};
use tenet_search::{Advice, Found, MAX_TERMS, Query, Request, find, rank_texts};

const SHOP: &str = r#"
//- mail/send.py
class Mailer:
    def send(self, to):
        return deliver(to)
class Courier:
    def send(self, parcel): pass
def deliver(to):
    """Hands the letter to the relay."""
    raise Bounced("mailbox is full")
//- billing/invoice.ts
export function addLateFee(total) { return total + 5 }
//- tests/test_fees.py
def test_add_late_fee(): add_late_fee()
//- docs/guide.txt
Welcome.
Refunds take 在庫数量 days.
"#;

fn ask<T>(task: &str, one_per_file: bool, folder: &str, answer: impl Fn(&Index, Found) -> T) -> T {
    let (repo, query) = (TestRepo::with(SHOP), Query::parse(task));
    let search = |index: &Index| {
        let within = |place: Place| index.path(place.file).starts_with(folder);
        answer(
            index,
            find(index, &Request { query: &query, limit: 10, one_per_file, within: Some(&within) }),
        )
    };
    Index::read(&repo.checkout(), &Options::default(), search).unwrap()
}

fn labels(index: &Index, found: Found) -> Vec<String> {
    let label = |hit: &tenet_search::Hit| match hit.place.symbol() {
        Some(symbol) => index.name(symbol).to_owned(),
        None => format!("{}:{}", index.path(hit.place.file), hit.line),
    };
    found.hits.iter().map(label).collect()
}

fn best(task: &str) -> String {
    ask(task, false, "", labels).remove(0)
}

#[test]
fn each_field_is_searched() {
    assert_eq!(best("late fees"), "addLateFee");
    assert_eq!(best("which relay gets letters"), "deliver");
    assert_eq!(best("error: mailbox is full"), "deliver");
    assert_eq!(best("billing"), "billing/invoice.ts:1");
    assert_eq!(best("refund"), "docs/guide.txt:2");
    assert_eq!(best("数量"), "docs/guide.txt:2");
}

#[test]
fn a_qualified_name_picks_its_owners_member() {
    assert_eq!(best("make Mailer.send survive a timeout"), "Mailer.send");
    assert_eq!(best("Courier::send"), "Courier.send");
}

#[test]
fn source_comes_before_its_test() {
    assert_eq!(ask("add_late_fee", false, "", labels), ["addLateFee", "test_add_late_fee"]);
}

#[test]
fn hits_can_be_bounded_and_taken_one_a_file() {
    assert_eq!(ask("late fee", false, "tests/", labels), ["test_add_late_fee"]);
    assert_eq!(ask("send", true, "", labels).len(), 1);
}

#[test]
fn what_matched_nothing_is_said() {
    let summary = |_: &Index, found: Found| (found.advice, found.hits.is_empty(), found.unmatched);
    assert_eq!(
        ask("the zeppelin", false, "", summary),
        (Advice::Abstain, true, vec!["zeppelin".to_owned()])
    );
    assert_eq!(
        ask("deliver by zeppelin", false, "", summary),
        (Advice::Reverify, false, vec!["zeppelin".to_owned()])
    );
    assert_eq!(ask("?!", false, "", summary), (Advice::Abstain, true, vec![]));
}

#[test]
fn a_task_about_something_else_is_abstained_from() {
    let advice = |task| ask(task, false, "", |_, found| found.advice);
    assert_eq!(advice("scale the kubernetes helm chart total"), Advice::Abstain);
    assert_eq!(advice("the"), Advice::Abstain);
    assert_eq!(
        advice("addLateFee vexes kubernetes helm chart replicas gravely today"),
        Advice::Reverify
    );
}

#[test]
fn a_file_that_the_task_names_comes_first() {
    for path in ["billing/invoice.ts", "`invoice.ts`,", "C:\\work\\shop\\billing\\invoice.ts:1"] {
        assert_eq!(best(&format!("deliver the letter in {path} by total")), "addLateFee", "{path}");
    }
}

#[test]
fn colours_in_a_pasted_log_are_not_words() {
    assert_eq!(best("\x1b[31mValueError\x1b[0m in \x1b[1mdeliver\x1b[0m"), "deliver");
}

#[test]
fn a_long_task_is_cut_and_says_so() {
    let words = |count| (0..count).map(|n| format!("word{n} ")).collect::<String>();
    assert!(!Query::parse(&words(MAX_TERMS)).is_truncated());
    assert!(Query::parse(&words(MAX_TERMS + 1)).is_truncated());
}

#[test]
fn texts_rank_by_the_rare_words_that_they_share() {
    let scores = rank_texts(
        &Query::parse("retrying the mail"),
        ["Retry mail once", "Sign all mail", "Round half up"],
    );
    assert!(scores[0] > scores[1] && scores[1] > 0.0 && scores[2] == 0.0, "{scores:?}");
}

#[test]
fn a_manual_does_not_crowd_out_the_code() {
    let manual = (1..9).map(|n| format!("# Rotate token {n}\nHow to rotate the token.\n"));
    let code = "//- a.py\ndef rotate_token(): pass\ndef login(): rotate_token()\n";
    let repo = TestRepo::with(&format!("{code}//- token.md\n{}", manual.collect::<String>()));
    let query = Query::parse("rotate the token");
    let request = Request { query: &query, limit: 4, one_per_file: false, within: None };
    let search = |index: &Index| labels(index, find(index, &request));
    let found = Index::read(&repo.checkout(), &Options::default(), search).unwrap();
    assert_eq!(found[0], "rotate_token");
    assert!(
        found.contains(&"login".into()) && found.contains(&"Rotate token 1".into()),
        "{found:?}"
    );
}
