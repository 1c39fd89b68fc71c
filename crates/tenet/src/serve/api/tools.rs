//! MCP over HTTP. It keeps no session, so each request shows its own token.

use std::sync::Arc;

use http_body_util::Full;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use tenet_ops::{Access, Error};

use crate::mcp::{Door, Server};
use crate::serve::handle::Request;
use crate::serve::reply::Reply;
use crate::serve::visit::{Desk, Visit};

/// As on standard input.
const MAX_BYTES: usize = 4 << 20;

pub(super) async fn call(visit: &Visit, request: &mut Request) -> Result<Reply, Error> {
    let body = request.body(&visit.site, MAX_BYTES).await?;
    let message = serde_json::from_slice::<Value>(&body).unwrap_or_default();
    let access = crate::mcp::access_of(message["params"]["name"].as_str().unwrap_or_default());
    let (turn, own) = (visit.site.turn(access).await?, visit.clone());
    let door: Door = Arc::new(move |client, call| {
        let _turn = &turn;
        let page = call(&own.enter(&Desk::new(&own.site, None), Some(client))?);
        (access != Access::Read).then(|| own.repository.note_write());
        page
    });
    let read_only = visit.site.options.read_only;
    let server = Server { door, read_only, invites_writing: !read_only };
    // The host and the origin have been checked, as for every route.
    let config =
        StreamableHttpServerConfig::default().disable_allowed_hosts().disable_allowed_origins();
    let config = config
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_BYTES);
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    Ok(service.handle(hyper::Request::from_parts(request.head.clone(), Full::new(body))).await)
}
