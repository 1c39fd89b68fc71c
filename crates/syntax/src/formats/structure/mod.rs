//! The files that say how a project is put together, and the nodes that they declare.

mod command;
pub(super) mod compose;
pub(super) mod jobs;
pub(super) mod openapi;
pub(super) mod packages;
pub(super) mod sql;
mod tree;
mod yaml;
