//! The only service that customers reach.

#[path = "../common/mod.rs"]
mod common;

fn main() -> common::Outcome<()> {
    common::serve(|_| Ok(format!("Thank you. {}", common::ask_api("/order")?)))
}
