use std::io::{self, Write};

use serde::de::IgnoredAny;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

const MAX_LINE_BYTES: u64 = 4 * 1024 * 1024;
const PIPE_BYTES: usize = 64 * 1024;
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
        match serde_json::from_str::<IgnoredAny>(str::from_utf8(message).unwrap_or_default()) {
            Ok(_) => server.write_all(&[message, b"\n"].concat()).await?,
            Err(_) if message.is_empty() => {}
            Err(_) => {
                let message = "Parse error: send one JSON value a line, in UTF-8, of at most 4 MiB";
                let error = json!({ "code": PARSE_ERROR, "message": message });
                let reply = json!({ "jsonrpc": "2.0", "id": null, "error": error });
                // In one write, which holds the lock of stdout, so that it cannot split a reply.
                io::stdout().write_all(format!("{reply}\n").as_bytes())?;
            }
        }
        line.clear();
    }
    Ok(())
}
