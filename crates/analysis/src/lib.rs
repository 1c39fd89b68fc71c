//! An architect's questions about the code, one module each.
//!
//! Most start from a [`Network`], which holds the edges of many files at once. [`taint`] and
//! [`flow`] also read what each function does with its values. An answer names places and edges of
//! the index that it came from, and `tenet-ops` puts it in words. Nothing here knows the record.

pub mod arguments;
pub mod conformance;
pub mod flow;
pub mod hotspots;
pub mod layers;
pub mod leads;
mod network;
pub mod parts;
mod program;
pub mod risk;
pub mod runtime;
pub mod split;
mod symbols;
pub mod taint;
pub mod twins;
pub mod unused;
pub mod without;

pub use network::Network;
pub use symbols::is_exported;

pub use tenet_syntax::routine::Routine;
