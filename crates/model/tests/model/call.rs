use serde_json::{Value, json};
use tenet_http::testing::Server;
use tenet_model::testing::{Answer, MockModel};
use tenet_model::{Endpoint, Reply, Shape, Tokens, Tool, ToolResult, Turn};

use crate::{KEY, SHAPES, ask, assert_has, endpoint, prompt};

fn body(mock: &MockModel, at: usize) -> Value {
    serde_json::from_str(&mock.received()[at].body).unwrap()
}

#[test]
fn each_shape_is_asked_at_its_own_path_with_the_key() {
    for (shape, path) in SHAPES.into_iter().zip(["/v1/messages", "/v1/chat/completions"]) {
        let mock = MockModel::scripted(vec![Answer::text("Because."), Answer::Cut("Be".into())]);
        let tokens = Some(Tokens { input: 1000, output: 100 });
        let whole = Reply { text: "Because.".into(), tokens, ..Reply::default() };
        assert_eq!(ask(&endpoint(shape, &mock.url())), Ok(whole));
        let keyless = Endpoint { key: None, ..endpoint(shape, &format!("{}/", mock.url())) };
        assert!(ask(&keyless).unwrap().is_cut);

        let received = mock.received();
        assert_eq!([&received[0].path, &received[1].path], [path; 2]);
        assert_eq!([received[0].key.as_deref(), received[1].key.as_deref()], [Some(KEY), None]);
        assert_has(&received[0].body, "Be brief.");
        assert_eq!(body(&mock, 0)["max_tokens"], 64);
    }
}

#[test]
fn a_name_is_sent_as_given_and_changes_nothing_else() {
    for shape in SHAPES {
        let mock = MockModel::scripted(vec![Answer::text("Yes.")]);
        for (at, name) in ["small", "acme::small", "qwen-max", "a/b:7b-high"].iter().enumerate() {
            ask(&Endpoint { model: (*name).into(), ..endpoint(shape, &mock.url()) }).unwrap();
            let mut expected = body(&mock, 0);
            expected["model"] = json!(name);
            assert_eq!(body(&mock, at), expected);
        }
    }
}

#[test]
fn a_tool_is_offered_called_and_answered() {
    for shape in SHAPES {
        let (arguments, schema) = (json!({ "path": "a.rs" }), json!({ "type": "object" }));
        let answers = vec![Answer::tool("read", arguments.clone()), Answer::text("Done.")];
        let mock = MockModel::scripted(answers);
        let (endpoint, mut prompt) = (endpoint(shape, &mock.url()), prompt("Look."));
        let (name, description) = ("read".to_owned(), "Reads a file.".to_owned());
        prompt.tools.push(Tool { name, description, schema: schema.to_string() });

        let reply = endpoint.call(&prompt, 64, &|| true).unwrap();
        let call = reply.calls[0].clone();
        assert_eq!((call.name.as_str(), &call.arguments), ("read", &arguments.to_string()));
        let result = ToolResult { id: call.id.clone(), text: "fn main".into() };
        prompt.turns.extend([Turn::Model(reply), Turn::Results(vec![result])]);
        assert_eq!(endpoint.call(&prompt, 64, &|| true).unwrap().text, "Done.");

        let expected = match shape {
            Shape::Anthropic => [
                ("/tools/0/input_schema", schema),
                ("/messages/1/content/0/input", arguments),
                ("/messages/2/content/0/tool_use_id", json!(call.id)),
                ("/messages/2/content/0/content", json!("fn main")),
            ],
            Shape::OpenAi => [
                ("/tools/0/function/parameters/type", json!("object")),
                ("/messages/2/tool_calls/0/function/arguments", json!(call.arguments)),
                ("/messages/3/tool_call_id", json!(call.id)),
                ("/messages/3/content", json!("fn main")),
            ],
        };
        for (place, value) in expected {
            assert_eq!(body(&mock, 1).pointer(place), Some(&value), "{place}");
        }
        let receipt = r#"=== system ===
Be brief.

=== tools ===
read: Reads a file.
{"type":"object"}

=== turn 1 (user) ===
Look.

=== turn 2 (model) ===
[call ID] read {"path":"a.rs"}

=== turn 3 (results) ===
[result of ID]
fn main"#;
        assert_eq!(prompt.to_string(), receipt.replace("ID", &call.id));
    }
}

#[test]
fn cached_tokens_count_and_absent_ones_are_not_zero() {
    let tokens = |usage: Value| {
        let body = json!({ "content": [], "usage": usage }).to_string();
        let mock = MockModel::scripted(vec![Answer::Raw(body)]);
        ask(&endpoint(Shape::Anthropic, &mock.url())).unwrap().tokens
    };
    let usage = json!({ "input_tokens": 1, "cache_read_input_tokens": 20, "output_tokens": 3 });
    assert_eq!(tokens(usage), Some(Tokens { input: 21, output: 3 }));
    assert_eq!(tokens(json!({})), None);
}

#[test]
fn a_limit_that_falls_inside_a_call_gives_a_cut_reply() {
    let function = json!({ "name": "read", "arguments": "{\"pa" });
    let message =
        json!({ "tool_calls": [{ "id": "1", "type": "function", "function": function }] });
    let body = json!({ "choices": [{ "message": message, "finish_reason": "length" }] });
    let mock = MockModel::scripted(vec![Answer::Raw(body.to_string())]);
    let cut = Reply { is_cut: true, ..Reply::default() };
    assert_eq!(ask(&endpoint(Shape::OpenAi, &mock.url())), Ok(cut));
}

#[test]
fn a_key_displaces_the_user_of_an_address() {
    let server: Server = Server::start(|_, _| tenet_http::testing::Reply::ok(""));
    ask(&endpoint(Shape::OpenAi, &server.url.replace("//", "//me:pw@"))).unwrap_err();
    assert_eq!(server.requests()[0].head.matches("authorization").count(), 1);
    assert_has(&server.requests()[0].head, KEY);
}

#[test]
fn an_address_is_checked() {
    assert!(
        ["http://localhost:8080/v1", "https://a.test/v1/"].into_iter().all(Endpoint::check_url)
    );
    for url in ["", "a.test/v1", "localhost:8080", "ftp://a.test", "http://", "http://a b"] {
        assert!(!Endpoint::check_url(url), "{url}");
    }
}
