//! The built program, run as users and agent hosts run it.
#![allow(clippy::unwrap_used)]

mod advice;
mod bad_input;
mod brief;
mod callers;
mod code;
mod crowd;
mod embeddings;
mod export;
mod graph;
mod habits;
mod impact;
mod json;
mod knowledge;
mod learn;
mod mcp;
mod packing;
mod record;
mod reference;
mod review;
mod scopes;
mod shop;
mod terminal;
