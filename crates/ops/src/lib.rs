//! Every operation, once.
//!
//! An [`Operation`] is a typed request. Its doc comments are both its command-line help and its
//! tool schema. Performed in a [`Context`], it gives an [`Error`] or a typed answer, which is JSON
//! through [`to_json`] and text through [`Render`]. A front end only chooses the request, supplies
//! a [`Host`], and delivers the result.

mod admission;
mod aids;
mod aim;
mod bounds;
mod caller;
mod catalogue;
mod changing;
mod checking;
pub mod commands;
mod confining;
mod contest;
mod context;
mod deploying;
mod error;
mod expiry;
mod explain;
mod filing;
mod forging;
mod freshness;
mod ids;
mod keys;
mod leading;
mod limit;
mod local;
mod mailbox;
pub mod metrics;
mod naming;
mod operation;
mod output;
mod packages;
mod performing;
mod pins;
mod policy;
mod projecting;
mod record;
mod resemblance;
mod scopes;
mod sealing;
mod secrets;
mod services;
mod similar;
mod spot;
mod text;
mod troubles;
mod vault;
pub mod views;
mod workflows;
mod writing;

pub use admission::{Credential, Entrance};
pub use aim::Aim;
pub use caller::Caller;
pub use confining::Confining;
pub use context::{Context, Host, Settings};
pub use deploying::Round;
pub use error::{Code, Error, Fault};
pub use leading::{Candidacy, Tenure, Term};
pub use operation::{Access, Operation};
pub use output::{Page, Render, Size, Style, counted, listed, minute, printable, to_json};
pub use spot::Spot;
pub use tenet_graph::{Phase, Progress};
pub use tenet_team::{Announcement, Listener, MAX_READING_BYTES};
pub use troubles::Troubles;
pub use writing::Writing;
