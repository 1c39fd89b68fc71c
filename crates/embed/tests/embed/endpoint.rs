use std::time::Duration;

use tenet_embed::testing::{Reply, Server, meanings};
use tenet_embed::{EmbedError, Embedder, Endpoint, Kind, Pace, Provider, Vector};

use crate::{KEY, assert_fails, provider};

fn embed(server: &Server, pace: Pace, texts: &[&str]) -> Result<Vec<Vector>, EmbedError> {
    Embedder::open(&provider(server, "small"), pace)?.embed(texts, Kind::Prose)
}

#[test]
fn texts_go_in_batches_with_the_key_and_come_back_in_order() {
    let server = Server::start(|request, _| meanings(request));
    let texts = ["send", "money", "post"].repeat(20);
    let vectors = embed(&server, Pace::Query, &texts).unwrap();
    let is_mail = vectors.iter().map(|vector| vector.cosine(&vectors[0]).unwrap() > 0.9);
    assert_eq!(is_mail.collect::<Vec<_>>(), [true, false, true].repeat(20));

    let requests = server.requests();
    assert_eq!(requests.iter().map(|it| it.texts().len()).collect::<Vec<_>>(), [32, 28]);
    assert!(requests[0].head.starts_with("POST /v1/embeddings "));
    assert!(requests[0].head.contains(&format!("authorization: Bearer {KEY}")));
    assert_eq!(requests[0].body["model"], "small");
}

#[test]
fn only_the_start_of_a_long_text_is_sent() {
    let server = Server::start(|request, _| meanings(request));
    embed(&server, Pace::Query, &[&"€".repeat(400_000)]).unwrap();
    assert_eq!(server.requests()[0].texts(), ["€".repeat(341)]);
}

#[test]
fn an_answer_that_is_not_one_sound_vector_a_text_is_an_error() {
    for (body, problem) in [
        ("<html>", "not a JSON list"),
        (r#"{"data":[{"embedding":[1]}]}"#, "one vector for each"),
        (r#"{"data":[{"index":0,"embedding":[1]},{"index":0,"embedding":[1]}]}"#, "one vector"),
        (r#"{"data":[{"embedding":[1]},{"embedding":[1,2]}]}"#, "different lengths"),
        (r#"{"data":[{"embedding":[1]},{"embedding":[0]}]}"#, "zero"),
        (r#"{"data":[{"embedding":[1]},{"embedding":[]}]}"#, "zero"),
        (r#"{"data":[{"embedding":[1]},{"embedding":[1e300]}]}"#, "not a JSON list"),
        (&" ".repeat(1 << 20), "more than"),
    ] {
        let body = body.to_owned();
        let server = Server::start(move |_, _| Reply::ok(body.clone()));
        assert_fails(embed(&server, Pace::Query, &["a", "b"]), problem);
    }
    let server = Server::start(|_, _| Reply::Cut(b"{}".into()));
    assert_fails(embed(&server, Pace::Query, &["a"]), "no whole answer");
}

#[test]
fn a_refusal_is_quoted_without_the_key() {
    let body = format!(r#"{{"error":{{"message":"Wrong key {KEY}"}}}}"#);
    let server = Server::start(move |_, _| Reply::Whole(401, "", body.clone().into()));
    assert_fails(embed(&server, Pace::Bulk, &["a"]), "401: \"Wrong key (the key)\"");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_redirect_is_not_followed() {
    let server = Server::start(|_, _| Reply::Whole(307, "location: /other\r\n", Vec::new()));
    assert_fails(embed(&server, Pace::Bulk, &["a"]), "307");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn only_bulk_work_tries_a_busy_server_again() {
    let server = Server::start(|request, before| match before {
        ..7 => Reply::Whole(429, "retry-after: 0\r\n", Vec::new()),
        _ => meanings(request),
    });
    for (pace, requests) in [(Pace::Query, 1), (Pace::Bulk, 5)] {
        assert_fails(embed(&server, pace, &["a"]), "429");
        assert_eq!(server.requests().len(), requests);
    }
    embed(&server, Pace::Bulk, &["a"]).unwrap();
}

#[test]
fn a_query_gives_up_on_a_slow_server() {
    let server = Server::start(|_, _| Reply::Stalled(b"{}".into()));
    let endpoint = Endpoint::new(&server.url, "small", None, Duration::from_millis(50)).unwrap();
    let embedder = Embedder::open(&Provider::Endpoint(endpoint), Pace::Query).unwrap();
    assert_fails(embedder.embed_prose("a"), "timed out");
}

#[test]
fn an_address_is_checked_and_shown_without_its_secrets() {
    let new = |url, key: &str| Endpoint::new(url, "small", Some(key.to_owned()), Duration::ZERO);
    for url in ["https://me:secret@a.test/v1/?key=secret", "https://a.test/v1/embeddings"] {
        let shown = Provider::Endpoint(new(url, KEY).unwrap()).url();
        assert_eq!(shown.unwrap(), "https://a.test/v1/embeddings");
    }
    for url in ["", "a.test/v1", "ftp://a.test", "http://", "http://a b"] {
        assert_fails(new(url, KEY), "tenet.embeddings.url");
    }
    assert_fails(new("https://a.test", "two\nlines"), "TENET_EMBEDDINGS_KEY");
}

#[test]
fn a_query_works_on_a_blocking_thread_of_a_runtime_as_in_the_mcp_server() {
    let server = Server::start(|request, _| meanings(request));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let query = runtime.spawn_blocking(move || embed(&server, Pace::Query, &["send"]));
    assert_eq!(runtime.block_on(query).unwrap().unwrap().len(), 1);
}
