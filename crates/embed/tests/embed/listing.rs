use tenet_embed::testing::{Server, meanings};
use tenet_embed::{Cache, Embedder, Kind, Pace, Provider};
use tenet_git::testing::TestRepo;
use tenet_graph::{Index, Options};

use crate::provider;

const FILES: &str = r#"
//- src/mail/send.py
class SmtpMailer:
    def send_later(self, to):
        """Queue a letter."""
        return self.outbox.push(to, retryCount=3)
//- src/lib.rs
/// A sum of money.
struct Total { cents: u64 }
#[test]
fn adds() {}
//- tests/test_send.py
def test_send(): pass
//- README.md
# Mail
"#;

/// Embeds what is missing, and gives those passages.
fn update(repo: &TestRepo, provider: &Provider) -> Vec<String> {
    let cache = Cache::new(&repo.checkout(), None);
    let _lock = cache.lock(|| {}).unwrap();
    let mut store = cache.store(provider, Kind::Code);
    let missing = |index: &Index| cache.listing(index).missing(index, &store);
    let texts = Index::read(&repo.checkout(), &Options::default(), missing).unwrap();
    Embedder::open(provider, Pace::Bulk).unwrap().fill(&mut store, &texts, |_| {}).unwrap();
    texts
}

#[test]
fn each_symbol_of_code_but_for_tests_has_a_passage_of_plain_words() {
    let provider = provider(&Server::start(|request, _| meanings(request)), "small");
    assert_eq!(
        update(&TestRepo::with(FILES), &provider),
        [
            "total. A sum of money. struct cents u64",
            "mail send: smtp mailer. class def send later self to queue letter return outbox push retry count",
            "mail send: smtp mailer send later. Queue a letter. def self to return outbox push retry count",
        ]
    );
}

#[test]
fn only_a_passage_that_changed_is_embedded_again() {
    let provider = provider(&Server::start(|request, _| meanings(request)), "small");
    let repo = TestRepo::with("//- a.py\ndef one(): pass\ndef two(): pass\n");
    assert_eq!(update(&repo, &provider).len(), 2);
    repo.write("a.py", "def two(): pass\n\ndef one(): deliver()\n");
    assert_eq!(update(&repo, &provider), ["one. def deliver"]);

    for file in std::fs::read_dir(repo.root().join(".git/tenet/embeddings-1")).unwrap().flatten() {
        if file.path().extension().is_some_and(|it| it == "listing") {
            std::fs::write(file.path(), "damaged").unwrap();
        }
    }
    assert!(update(&repo, &provider).is_empty());
}
