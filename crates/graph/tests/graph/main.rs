#![allow(clippy::unwrap_used)]

mod c;
mod cache;
mod csharp;
mod discovery;
mod dynamic;
mod fixture;
mod formats;
mod freshness;
mod go;
mod history;
mod jvm;
mod python;
mod rust;
mod scip;
mod script;
mod settings;
mod swift;
