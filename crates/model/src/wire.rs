//! Between our prompts and replies, and genai's.

use genai::chat::{self, ChatMessage, ChatRequest, ChatResponse, ContentPart, StopReason};
use serde_json::Value;

use crate::{CallError, Prompt, Reply, Shape, Tokens, Tool, ToolCall, Turn};

const MAX_REPLY_BYTES: usize = 1 << 20;
/// Together they keep a botched reply under that limit.
const MAX_BAD_CALLS: usize = 20;
const MAX_BAD_BYTES: usize = 16 << 10;

pub(crate) fn request(prompt: &Prompt) -> Result<ChatRequest, CallError> {
    let mut request = ChatRequest::new(prompt.turns.iter().filter_map(message).collect());
    request.system = Some(prompt.system.clone()).filter(|system| !system.is_empty());
    if !prompt.tools.is_empty() {
        request.tools = Some(prompt.tools.iter().map(tool).collect::<Result<_, _>>()?);
    }
    Ok(request)
}

fn tool(Tool { name, description, schema }: &Tool) -> Result<chat::Tool, CallError> {
    let schema = serde_json::from_str(schema)
        .map_err(|_| CallError::Unreachable(format!("the schema of tool {name} is not JSON")))?;
    Ok(chat::Tool::new(name.as_str()).with_description(description).with_schema(schema))
}

fn message(turn: &Turn) -> Option<ChatMessage> {
    match turn {
        Turn::User(text) => Some(ChatMessage::user(text)),
        Turn::Model(Reply { text, calls, .. }) => {
            // Anthropic refuses a blank text and an empty turn, though its models give both.
            let text = (!text.trim().is_empty()).then(|| ContentPart::from_text(text));
            let parts: Vec<_> = text.into_iter().chain(calls.iter().map(call)).collect();
            (!parts.is_empty()).then(|| ChatMessage::assistant(parts))
        }
        Turn::Results(results) => {
            let results = results.iter().map(|it| chat::ToolResponse::new(&it.id, &it.text));
            Some(ChatMessage::tool(results.collect::<Vec<_>>()))
        }
    }
}

fn call(ToolCall { id, name, arguments }: &ToolCall) -> ContentPart {
    ContentPart::ToolCall(chat::ToolCall {
        call_id: id.clone(),
        fn_name: name.clone(),
        fn_arguments: serde_json::from_str(arguments).unwrap_or_else(|_| arguments.as_str().into()),
        thought_signatures: None,
    })
}

pub(crate) fn reply(shape: Shape, response: ChatResponse) -> Result<Reply, CallError> {
    let body = response.captured_raw_body.unwrap_or_default();
    // genai would read any JSON at all as an empty reply.
    if shape == Shape::OpenAi && !body["choices"][0]["message"].is_object() {
        return Err(CallError::wrong_shape());
    }
    let text = response.content.texts().concat();
    let calls = response.content.into_tool_calls().into_iter().map(|call| ToolCall {
        id: call.call_id,
        name: call.fn_name,
        arguments: call.fn_arguments.to_string(),
    });
    let calls: Vec<_> = calls.collect();
    if text.len() + calls.iter().map(|call| call.arguments.len()).sum::<usize>() > MAX_REPLY_BYTES {
        return Err(CallError::Garbled("is longer than 1 MiB".to_owned()));
    }
    let is_cut = response.stop_reason.as_ref().is_some_and(is_cut);
    Ok(Reply { text, calls, tokens: tokens(shape, &body["usage"]), is_cut })
}

/// In OpenAI's shape a call's arguments are a text, which genai refuses unless it is JSON. The token
/// limit can cut it, or the model can botch it. The reply has been paid for either way.
pub(crate) fn with_bad_arguments(error: &genai::Error) -> Option<Reply> {
    let genai::Error::ChatResponseGeneration { response_body: body, .. } = error else {
        return None;
    };
    let (choice, tokens) = (&body["choices"][0], tokens(Shape::OpenAi, &body["usage"]));
    if is_cut(&StopReason::from(choice["finish_reason"].as_str().unwrap_or_default().to_owned())) {
        return Some(Reply { tokens, is_cut: true, ..Reply::default() });
    }
    let word = |value: &Value| {
        let text = value.as_str().unwrap_or_default();
        text[..text.floor_char_boundary(MAX_BAD_BYTES)].to_owned()
    };
    let calls = choice["message"]["tool_calls"].as_array()?.iter().map(|call| ToolCall {
        id: word(&call["id"]),
        name: word(&call["function"]["name"]),
        arguments: word(&call["function"]["arguments"]),
    });
    Some(Reply {
        text: word(&choice["message"]["content"]),
        calls: calls.take(MAX_BAD_CALLS).collect(),
        tokens,
        is_cut: false,
    })
}

fn is_cut(reason: &StopReason) -> bool {
    matches!(reason, StopReason::MaxTokens(_) | StopReason::ContentFilter(_))
}

/// genai's counts do not tell zero from absent, and a budget must.
fn tokens(shape: Shape, usage: &Value) -> Option<Tokens> {
    let count = |name: &str| usage[name].as_u64();
    Some(match shape {
        Shape::OpenAi => {
            Tokens { input: count("prompt_tokens")?, output: count("completion_tokens")? }
        }
        Shape::Anthropic => {
            let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
            let input =
                cached.into_iter().flatten().fold(count("input_tokens")?, u64::saturating_add);
            Tokens { input, output: count("output_tokens")? }
        }
    })
}
