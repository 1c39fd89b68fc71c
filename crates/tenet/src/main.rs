//! The program: a command line, an MCP server and a web server, all thin front ends over `tenet_ops`.

mod cli;
mod mcp;
mod metered;
mod serve;

/// Parsing on all cores is mostly small allocations, at which the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
