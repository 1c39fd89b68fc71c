//! One file for each command, or for a small family of them.

pub mod brief;
pub mod export;
pub mod find;
pub mod index;
pub mod init;
pub mod knowledge;
pub mod log;
pub mod remember;
pub mod review;
pub mod scip;
pub mod show;
pub mod status;
