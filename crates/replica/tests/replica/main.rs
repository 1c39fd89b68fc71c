#![allow(clippy::unwrap_used)]

mod simulation;
mod snapshots;
mod weaving;
