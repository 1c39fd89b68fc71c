//! One file for each command, or for a small family of them.

pub mod brief;
pub mod calibrate;
pub mod embeddings;
pub mod export;
pub mod find;
pub mod graph;
pub mod grep;
pub mod history;
pub mod impact;
pub mod index;
pub mod init;
pub mod knowledge;
pub mod learn;
pub mod log;
pub mod map;
pub mod outline;
pub mod predict;
pub mod remember;
pub mod review;
pub mod scip;
pub mod show;
pub mod status;
pub mod trace;
