use tenet_embed::testing::{Server, meanings};
use tenet_git::testing::TestRepo;

use super::*;
use crate::commands::embeddings;
use crate::{Caller, Host, Settings};

struct Quiet;

impl Host for Quiet {
    fn warn(&self, _: &str) {}
}

#[test]
fn knowledge_is_embedded_a_few_texts_a_query_and_only_once() {
    let server = Server::start(|request, _| meanings(request));
    let repo = TestRepo::with("//- a.py\ndef deliver(): pass\n");
    repo.git(&["config", "tenet.embeddings.url", &server.url]);
    repo.git(&["config", "tenet.embeddings.model", "small"]);
    repo.git(&["config", "tenet.embeddings.timeout", "60000"]);
    let context = Context::open(Settings::new(repo.root().into(), Caller::Person), &Quiet).unwrap();
    assert!(Similar::open(&context, "post it").unwrap().is_none());
    assert!(server.requests().is_empty());

    context.perform(embeddings::Index {}).unwrap();
    let open = || Similar::open(&context, "post it");
    let similar = std::thread::scope(|scope| scope.spawn(open).join()).unwrap().unwrap().unwrap();
    let texts: Vec<_> = (0..10).map(|n| format!("{} {n}", ["send", "money"][n % 2])).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let first = similar.texts(&texts);
    assert_eq!(first.iter().flatten().count(), MAX_NEW_TEXTS);
    assert!(first[0] > Some(0.9) && first[1] < Some(0.1));

    let second = similar.texts(&texts);
    assert_eq!((&second[..8], second.iter().flatten().count()), (&first[..8], 10));
    let asked = server.requests().len();
    assert_eq!((similar.texts(&texts), server.requests().len()), (second, asked));

    repo.git(&["config", "--unset", "tenet.embeddings.model"]);
    assert!(open().err().unwrap().starts_with("Embeddings were not used: tenet.embeddings.model"));
}
