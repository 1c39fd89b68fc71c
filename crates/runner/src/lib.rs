//! All that runs a command which Tenet did not write.
//!
//! A [`Job`] is a command with its folder, input and limits. It runs in a process group that ends
//! with it, or with this process however that dies, and leaves an [`Output`] of bounded size. A
//! [`Sandbox`] keeps it from writing outside some folders. One that is started and not waited for is
//! a [`Service`].
//!
//! An [`Errand`] is a prompt for a [`Harness`], which is a coding agent's own program. It runs as
//! a job, and what the harness prints is read into a [`Report`].

mod errand;
mod group;
mod harness;
mod job;
mod output;
mod pipes;
mod report;
mod sandbox;
mod service;

pub use errand::Errand;
pub use harness::{Harness, UnknownHarness};
pub use job::{Ending, Job, Ran, RunError};
pub use output::{MAX_PRINTED_BYTES, Output};
pub use report::Report;
pub use sandbox::Sandbox;
pub use service::Service;
