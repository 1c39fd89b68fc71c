#[path = "../../build/source_hash.rs"]
mod source_hash;

const WRITERS: [&str; 6] =
    ["../syntax/src", "src/store", "src/index", "src/history", "src/words.rs", "../../Cargo.lock"];

fn main() -> std::io::Result<()> {
    source_hash::export("TENET_INDEX_FORMAT", &WRITERS)
}
