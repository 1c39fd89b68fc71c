#![allow(clippy::unwrap_used)]

mod knowledge;
mod org;
mod reading;
mod receipts;
mod scopes;
mod team;
