#![allow(clippy::unwrap_used)]

mod cache;
mod discovery;
mod fixture;
mod formats;
mod freshness;
mod go;
mod python;
mod rust;
mod scip;
mod script;
mod settings;
