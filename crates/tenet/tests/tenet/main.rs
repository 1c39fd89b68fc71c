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
mod gitea;
mod graph;
mod habits;
mod impact;
mod json;
mod knowledge;
mod learn;
mod mcp;
mod meddling;
mod notes;
mod packing;
mod people;
mod proposals;
mod receipts;
mod record;
mod reference;
mod released;
mod remotes;
mod review;
mod scopes;
mod shop;
mod sync;
mod team;
mod terminal;
mod trust;
mod verify;
