use std::cell::Cell;
use std::time::Duration;

use serde_json::json;
use tenet_http::testing::{Reply, Server};
use tenet_model::testing::{Answer, MockModel};
use tenet_model::{CallError, Endpoint, Shape};

use crate::{KEY, SHAPES, ask, assert_has, endpoint, prompt};

#[test]
fn a_busy_server_is_tried_five_times() {
    for shape in SHAPES {
        let mut answers = [429, 529, 500, 503].map(Answer::Status).to_vec();
        answers.push(Answer::text("At last."));
        let mock = MockModel::scripted(answers);
        assert_eq!(ask(&endpoint(shape, &mock.url())).unwrap().text, "At last.");

        for (status, requests, message) in
            [(429, 5, "busy after 5 tries"), (502, 5, "status 502"), (401, 1, "status 401")]
        {
            let mock = MockModel::scripted(vec![Answer::Status(status)]);
            let error = ask(&endpoint(shape, &mock.url())).unwrap_err();
            assert_has(&error, message);
            assert!(!error.may_have_cost());
            assert_eq!(mock.received().len(), requests);
        }
    }
}

#[test]
fn a_reply_that_is_not_whole_and_sound_is_garbled_and_not_asked_for_again() {
    let raw = |body: &str| Answer::Raw(body.to_owned());
    for shape in SHAPES {
        for (answer, problem) in [
            (Answer::Half, "broke off"),
            (raw("<html>"), "not JSON"),
            (raw("{}"), "shape"),
            (raw("[1]"), "shape"),
            (raw(r#"{"choices":[],"content":7}"#), "shape"),
            (Answer::Text("a".repeat((1 << 20) + 1)), "1 MiB"),
        ] {
            let mock = MockModel::scripted(vec![answer]);
            let error = ask(&endpoint(shape, &mock.url())).unwrap_err();
            assert!(matches!(error, CallError::Garbled(_)) && error.may_have_cost(), "{error}");
            assert_has(error, problem);
            assert_eq!(mock.received().len(), 1);
        }
    }
}

#[test]
fn a_refusal_is_quoted_without_secrets_or_the_prompt() {
    let question = "The launch is on the ninth of March.";
    let message = format!("Wrong key {KEY}\nof hunter2 at ?t=opensesame for '{question}'");
    let body = json!({ "error": { "message": message } }).to_string();
    let server: Server = Server::start(move |_, _| Reply::Whole(401, "", body.clone().into()));
    let url = format!("{}/v1?t=opensesame", server.url.replace("//", "//me:hunter2@"));
    for shape in SHAPES {
        let error = endpoint(shape, &url).call(&prompt(question), 64, &|| true).unwrap_err();
        let message = "Wrong key (the key) of … at ?… for '…'".to_owned();
        assert_eq!(error, CallError::Refused { status: 401, message });
    }
}

#[test]
fn a_failed_connection_is_named_without_its_secrets() {
    // It hangs up during the handshake.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let url = format!("https://me:secret@{address}/v1?key=secret");
    let error = ask(&endpoint(Shape::Anthropic, &url)).unwrap_err();
    assert_has(&error, &format!("could not be reached: https://{address}/v1/messages: "));
    assert!(!error.to_string().contains("secret") && !error.may_have_cost());
}

#[test]
fn a_key_that_no_header_can_hold_is_not_sent() {
    let mock = MockModel::scripted(vec![Answer::Hang]);
    let key = Some("two\nlines".to_owned());
    let error = ask(&Endpoint { key, ..endpoint(Shape::OpenAi, &mock.url()) }).unwrap_err();
    assert_has(error, "its key has a space");
    assert!(mock.received().is_empty());
}

#[test]
fn a_redirect_is_not_followed() {
    let server: Server = Server::start(|_, _| Reply::Whole(307, "location: /b\r\n", Vec::new()));
    assert_has(ask(&endpoint(Shape::OpenAi, &server.url)).unwrap_err(), "status 307");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_call_that_hangs_times_out_or_is_stopped() {
    let mock = MockModel::scripted(vec![Answer::Hang]);
    let patient = endpoint(Shape::OpenAi, &mock.url());
    let stopped = patient.call(&prompt("Why?"), 64, &|| mock.received().is_empty());
    assert_eq!(stopped, Err(CallError::Stopped));
    let hasty = Endpoint { timeout: Duration::from_millis(20), ..patient };
    assert_eq!(ask(&hasty), Err(CallError::TimedOut));
}

#[test]
fn a_pause_can_be_stopped() {
    let server: Server = Server::start(|_, _| Reply::Whole(429, "retry-after: 60\r\n", Vec::new()));
    let polls_since_asked = Cell::new(0);
    let is_wanted = || {
        polls_since_asked.set(polls_since_asked.get() + server.requests().len());
        polls_since_asked.get() < 5
    };
    let outcome = endpoint(Shape::OpenAi, &server.url).call(&prompt("Why?"), 64, &is_wanted);
    assert_eq!((outcome, server.requests().len()), (Err(CallError::Stopped), 1));
}
