use tenet_git::testing::TestRepo;
use tenet_graph::history::History;
use tenet_graph::{Index, Options};
use tenet_search::{Aids, Found, Hit, Query, Request, find};

pub(crate) const SHOP: &str = r#"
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

pub(crate) fn read<T>(repo: &TestRepo, query: impl FnMut(&Index) -> T) -> T {
    Index::read(&repo.checkout(), &Options::default(), query).unwrap()
}

pub(crate) fn history(repo: &TestRepo) -> History {
    History::read(&repo.checkout(), &Options::default()).unwrap()
}

pub(crate) fn search<'i>(index: &'i Index, task: &str, aids: Aids) -> Found<'i> {
    let query = Query::read(index, task);
    find(index, &Request { query: &query, limit: 10, one_per_file: false, within: None, aids })
}

/// A symbol's name, or else `path:line`.
pub(crate) fn labels(index: &Index, found: &Found) -> Vec<String> {
    let label = |hit: &Hit| match hit.place.symbol() {
        Some(symbol) => index.name(symbol).to_owned(),
        None => format!("{}:{}", index.path(hit.place.file), hit.line),
    };
    found.hits.iter().map(label).collect()
}

pub(crate) fn hits(repo: &TestRepo, task: &str) -> Vec<String> {
    read(repo, |index| labels(index, &search(index, task, Aids::default())))
}

/// Checks the first hit of each task.
#[track_caller]
pub(crate) fn check(fixture: &str, tasks: &[(&str, &str)]) {
    let repo = TestRepo::with(fixture);
    for (task, wanted) in tasks {
        let hits = hits(&repo, task);
        assert_eq!(hits.first().map(String::as_str), Some(*wanted), "{task}\n{hits:?}");
    }
}
