use tenet_embed::{Embedder, Kind, ModelFolder, Pace, Provider};

const TEXTS: [&str; 5] = [
    "Retry a send once before raising an alert",
    "mail send: smtp mailer send later. Queue a letter.",
    "If posting the e-mail fails, try again (twice)!",
    "Naïve CAFÉ 数据库 connection_pool.acquire() — ‘timeout’ 🙂",
    "",
];

/// The cosine of each pair of texts, by ONNX Runtime with Xenova/all-MiniLM-L6-v2.
const REFERENCE: [f32; 10] =
    [0.4147, 0.4525, 0.3526, 0.2212, 0.1720, 0.2362, -0.0342, 0.1311, 0.0673, 0.0627];

fn embedder() -> Embedder {
    Embedder::open(&Provider::Local(ModelFolder::of_user().unwrap()), Pace::Query).unwrap()
}

#[test]
#[ignore = "needs `tenet embeddings fetch`"]
fn cosines_are_those_of_the_reference() {
    let vectors = &embedder().embed(&TEXTS, Kind::Prose).unwrap();
    let pairs = (0..TEXTS.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    for ((a, b), expected) in pairs.zip(REFERENCE) {
        let cosine = vectors[a].cosine(&vectors[b]).unwrap();
        assert!((cosine - expected).abs() < 0.004, "{a} and {b}: {cosine}, not {expected}");
    }
}

#[test]
#[ignore = "needs `tenet embeddings fetch`"]
fn a_vector_does_not_depend_on_the_texts_beside_it_or_on_a_long_tail() {
    let embedder = embedder();
    let long = "error: connection reset\n".repeat(50_000);
    let together = embedder.embed(&[TEXTS[1], &long, TEXTS[0]], Kind::Prose).unwrap();
    for (text, vector) in [(&long[..800], &together[1]), (TEXTS[0], &together[2])] {
        assert!(embedder.embed_prose(text).unwrap().cosine(vector).unwrap() > 0.9999);
    }
}
