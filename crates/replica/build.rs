#[path = "../../build/source_hash.rs"]
mod source_hash;

const WRITERS: [&str; 4] = ["../state/src", "../record/src", "src/sqlite", "../../Cargo.lock"];

fn main() -> std::io::Result<()> {
    source_hash::export("TENET_SNAPSHOT_FORMAT", &WRITERS)
}
