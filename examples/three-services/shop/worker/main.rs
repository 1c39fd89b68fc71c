//! Packs what has been ordered.

#[path = "../common/mod.rs"]
mod common;

fn main() -> common::Outcome<()> {
    std::thread::spawn(|| {
        loop {
            for order in common::ask_api("/topics/orders").unwrap_or_default().split_whitespace() {
                eprintln!("packed order {order}");
            }
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
    });
    common::serve(|_| Ok("Packing.".to_owned()))
}
