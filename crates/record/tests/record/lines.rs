use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tenet_record::{Actor, Digest, Event, EventId, FORMAT, Line, MAX_EVENT_BYTES, Unreadable};

pub(crate) fn event(body: Value) -> Event<Value> {
    Event {
        format: FORMAT,
        rules: 1,
        record: None,
        kind: "test".into(),
        critical: false,
        entity: None,
        actor: Actor { person: None, agent: None },
        time: "2026-01-02T03:04:05Z".parse().unwrap(),
        request: "r".parse().unwrap(),
        base: Digest::of(""),
        prev: None,
        across: None,
        body,
    }
}

const CANONICAL: &str = concat!(
    r#"{"actor":{"agent":null,"person":null},"#,
    r#""base":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","#,
    r#""body":{"a":"é\n","b":1},"critical":false,"entity":null,"format":1,"kind":"test","#,
    r#""prev":null,"record":null,"request":"r","rules":1,"time":"2026-01-02T03:04:05Z"}"#
);

fn decode(line: &str) -> (EventId, Result<Event, Unreadable>) {
    let line = Line::split(line.as_bytes()).next().unwrap();
    (line.id(), line.decode())
}

#[test]
fn the_id_is_the_digest_of_the_canonical_event_whatever_sits_beside_it() {
    let line = Line::encode(&event(json!({"b": 1, "a": "é\n"}))).unwrap();
    assert_eq!(line.bytes(), format!(r#"{{"event":{CANONICAL}}}"#).as_bytes());
    let (id, signed) = decode(&format!(r#"{{"event":{CANONICAL},"signatures":["x"]}}"#));
    assert_eq!((id, line.id()), (EventId(Digest::of(CANONICAL)), id));
    assert_eq!(signed.unwrap().kind, "test");
}

#[test]
fn another_spelling_of_an_event_is_malformed() {
    for (from, to) in [(r#""b":1"#, r#""b": 1"#), (r#""b":1"#, r#""b":1,"b":1"#), ("é", "\\u00e9")]
    {
        let (_, event) = decode(&format!(r#"{{"event":{}}}"#, CANONICAL.replace(from, to)));
        assert_eq!(event.unwrap_err(), Unreadable::Malformed("it is not canonical JSON".into()));
    }
}

#[test]
fn a_newer_format_is_known_by_its_number_alone() {
    assert_eq!(decode(r#"{"event":{"format":2}}"#).1.unwrap_err(), Unreadable::NewerFormat(2));
}

#[test]
fn an_oversized_event_is_neither_written_nor_read() {
    let filler = "x".repeat(MAX_EVENT_BYTES);
    assert!(Line::encode(&event(json!(filler))).is_err());
    let (_, read) = decode(&format!(r#"{{"event":{}}}"#, CANONICAL.replace('é', &filler)));
    assert!(read.unwrap_err().to_string().contains("the limit is 262144"));
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_survives_as_one_line(key in any::<String>(), text in "(?s).*") {
        let body = json!({ key: text });
        let line = Line::encode(&event(body.clone())).unwrap();
        prop_assert_eq!(Line::split(line.bytes()).count(), 1);
        let read = line.decode().unwrap();
        prop_assert_eq!(serde_json::from_str::<Value>(read.body.get()).unwrap(), body);
    }
}
