//! The Model Context Protocol on stdio and for the server, for clients that shake hands and for those that do not.

mod input;
mod schema;
mod tools;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tenet_ops::{
    Access, Caller, Code, Context, Error, Host, Page, Render, Settings, Size, printable,
};

use self::tools::Tool;

/// The strictest host cuts a result at 10 KiB or 256 lines.
pub(crate) const RESULT_ROOM: Size = Size { bytes: 10_000, lines: 250 };
/// The list changes only with the program.
const TOOL_LIST_TTL_MS: u64 = 60 * 60 * 1000;

const INSTRUCTIONS: &str = "Tenet knows this repository's code and what its team has agreed about \
    it. At the start of a task, call `brief` with the task: it gives the ratified knowledge that \
    applies and the source that matters, in place of a round of searches. `find` and `show` follow \
    up on code, and `graph` says what a change reaches and which tests to run.";
const WRITING: &str = " When you learn something that the next person here would need, propose it \
    with `remember`. A person decides whether it becomes binding.";

/// Serve the tools to a coding agent, over MCP on standard input and output
///
/// The server ends when its input does. No tool can give a verdict.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet mcp\n  tenet -C ~/src/shop mcp --read-only")]
pub(crate) struct Mcp {
    /// Hide and refuse every tool that writes to the record
    #[arg(long)]
    read_only: bool,
}

impl Mcp {
    pub(crate) fn serve(self, folder: Option<PathBuf>) -> Result<(), Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
        let runtime = runtime.map_err(Error::internal)?;
        let Self { read_only } = self;
        let invites_writing = !read_only
            && Context::open(settings(folder.as_deref(), "", read_only), &Stderr)
                .is_ok_and(|it| it.record_id().is_ok());
        let door: Door = Arc::new(move |client, call| {
            call(&Context::open(settings(folder.as_deref(), client, read_only), &Stderr)?)
        });
        let server = Server { door, read_only, invites_writing };
        let outcome = runtime.block_on(async {
            match server.serve((input::json_lines(), tokio::io::stdout())).await {
                Ok(running) => running.waiting().await.map(drop).map_err(Error::internal),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => {
                    let hint = "An MCP client starts this command, and speaks first.";
                    Err(Error::new(Code::Usage, error, hint))
                }
            }
        });
        // Dropping it would wait for a call that nobody is listening to. A write is safe to cut.
        runtime.shutdown_background();
        outcome
    }
}

/// Makes a call in its context, for the client of this name.
pub(crate) type Door = Arc<
    dyn Fn(&str, &dyn Fn(&Context) -> Result<Page, Error>) -> Result<Page, Error> + Send + Sync,
>;

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(tools::all);

#[derive(Clone)]
pub(crate) struct Server {
    pub(crate) door: Door,
    pub(crate) read_only: bool,
    /// Not where there is no record, as `remember` could only fail there.
    pub(crate) invites_writing: bool,
}

fn settings(folder: Option<&Path>, client: &str, read_only: bool) -> Settings {
    // Some hosts start their servers in the user's home.
    let project = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|_| folder.is_none());
    Settings {
        fallback_folder: project.map(PathBuf::from),
        paths_from_folder: false,
        read_only,
        room: Some(RESULT_ROOM),
        ..Settings::new(folder.unwrap_or(Path::new(".")).into(), Caller::from_client(client))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let writing = if self.invites_writing { WRITING } else { "" };
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tenet", env!("CARGO_PKG_VERSION")))
            .with_instructions(format!("{INSTRUCTIONS}{writing}"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let shown = TOOLS.iter().filter(|tool| !self.read_only || tool.access == Access::Read);
        let list = ListToolsResult::with_all_items(shown.map(|it| it.listing.clone()).collect());
        Ok(list.with_ttl_ms(TOOL_LIST_TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.listing.name == request.name) else {
            let message = format!("there is no tool `{}`", printable(&request.name));
            return Err(ErrorData::invalid_params(message, None));
        };
        let client = context.client_info().map(|client| client.name).unwrap_or_default();
        let (call, door) = (tool.call, self.door.clone());
        let arguments = request.arguments.unwrap_or_default();
        let arguments = schema::coerce(arguments, &tool.listing.input_schema);
        // On a thread of its own, a call neither blocks the others nor ends them by a panic.
        let outcome = tokio::task::spawn_blocking(move || {
            door(&client, &|context| call(arguments.clone(), context))
        })
        .await;
        let outcome = outcome.unwrap_or_else(|panic| Err(Error::internal(panic)));
        let failed = outcome.is_err();
        let mut page = outcome.unwrap_or_else(|error| error.page());
        page.clip(RESULT_ROOM, "ask for less, or use the `tenet` command");
        let text = vec![ContentBlock::text(page.to_string())];
        Ok(if failed { CallToolResult::error(text) } else { CallToolResult::success(text) }.into())
    }
}

/// Standard input and output carry the protocol, so only warnings have somewhere to go.
struct Stderr;

impl Host for Stderr {
    fn warn(&self, message: &str) {
        writeln!(std::io::stderr(), "warning: {}", printable(message)).ok();
    }
}

/// That of the tool of this name. Whatever else a client asks only reads.
pub(crate) fn access_of(tool: &str) -> Access {
    TOOLS.iter().find(|it| it.listing.name == tool).map_or(Access::Read, |it| it.access)
}
