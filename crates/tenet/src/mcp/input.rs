use std::io::{self, Write};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

const MAX_LINE_BYTES: u64 = 4 * 1024 * 1024;
const PIPE_BYTES: usize = 64 * 1024;
const INVALID_REQUEST: i32 = -32600;
const PARSE_ERROR: i32 = -32700;

/// Standard input, less the lines that are not JSON. Those get JSON-RPC's parse error here, because
/// rmcp drops them in silence and their sender would wait for ever.
pub(super) fn json_lines() -> DuplexStream {
    let (sender, receiver) = tokio::io::duplex(PIPE_BYTES);
    // However the task ends, it drops the sender, and so the server sees its input end.
    tokio::spawn(forward(sender));
    receiver
}

async fn forward(mut server: DuplexStream) -> io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let mut line = Vec::new();
    while (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? > 0 {
        let message = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        match serde_json::from_slice::<Value>(message) {
            // The server asks nothing, so an answer is a stray one.
            Ok(value) if is_answer(&value) => {}
            Ok(value) if value["id"].is_string() || value["id"].is_number() => {
                let is_request = value["jsonrpc"] == "2.0"
                    && value["method"].is_string()
                    && (value["params"].is_object() || value["params"].is_null());
                if is_request {
                    server.write_all(&[message, b"\n"].concat()).await?;
                } else {
                    let message =
                        "Invalid request: give `jsonrpc`, a `method` and an object as `params`";
                    refuse(&value["id"], INVALID_REQUEST, message)?;
                }
            }
            Ok(_) => server.write_all(&[message, b"\n"].concat()).await?,
            Err(_) if message.is_empty() => {}
            Err(_) => {
                let message = "Parse error: send one JSON value a line, in UTF-8, of at most 4 MiB";
                refuse(&Value::Null, PARSE_ERROR, message)?;
            }
        }
        line.clear();
    }
    Ok(())
}

fn is_answer(message: &Value) -> bool {
    message.get("method").is_none() && message.get("result").or(message.get("error")).is_some()
}

fn refuse(id: &Value, code: i32, message: &str) -> io::Result<()> {
    let reply =
        json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } });
    // In one write, which holds the lock of stdout, so that it cannot split a reply.
    io::stdout().write_all(format!("{reply}\n").as_bytes())
}
