#![allow(clippy::unwrap_used)]

mod knowledge;
mod reading;
mod scopes;
mod team;
