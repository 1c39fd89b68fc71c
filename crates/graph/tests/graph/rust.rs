use crate::fixture::check;

#[test]
fn modules_uses_and_crates() {
    check(
        r#"
//- loom/Cargo.toml
[package]
name = "hand-loom"
//- loom/src/lib.rs
mod weave;
#[path = "odd/place.rs"]
mod dye;
pub use weave::{weave, warp::*};
fn root() { dye::dye() } // ->> dye
//- loom/src/weave.rs
pub mod warp;
pub fn weave() { self::warp::pull(); super::root() } // ->> pull, root
//- loom/src/weave/warp.rs
pub fn pull() {}
mod tests {
    use super::*;
    fn test() { pull(); crate::weave() } // ->> pull, weave
}
//- loom/src/odd/place.rs
pub fn dye() { super::root() } // ->> root
//- shop/src/main.rs
use hand_loom::{self as loom, pull as tug};
use other::weave;
fn main() {
    loom::weave(); // ->> weave
    tug(); // ->> pull
    weave(); // ->>
}
"#,
    );
}

#[test]
fn types_flow_through_the_library_and_patterns() {
    check(
        r#"
//- src/lib.rs
use std::{collections::HashMap, sync::{Arc, Mutex}};
#[derive(Clone)]
struct Reel { len: usize }
impl Reel { fn len(&self) -> usize { self.len } fn find() -> std::io::Result<Option<Self>> { todo!() } }
enum Slot { Full(Reel), Named { reel: Reel } }
fn run(all: Arc<Mutex<HashMap<u8, Vec<Reel>>>>, slot: Slot, text: &str) -> std::io::Result<()> {
    text.len(); // ->>
    all.lock().unwrap().len(); // ->>
    all.lock().unwrap()[&1].iter().map(|reel| reel.clone().len()); // ->> Reel.len
    if let Some(reel) = Reel::find()? { println!("{}", reel.len()) } // ->> Reel.find, Reel.len
    match slot {
        Slot::Full(reel) => reel.len(), // ->> Reel.len
        Slot::Named { reel } => reel.len(), // ->> Reel.len
    };
}
"#,
    );
}

#[test]
fn a_call_through_a_trait_is_to_its_declaration() {
    check(
        "
//- src/lib.rs
trait Spin { type Yarn; fn spin(&self) -> Self::Yarn; fn twice(&self) { self.spin(); } } // ->> Spin.spin
struct Wheel;
struct Wool;
impl Wool { fn knit(&self) {} }
impl Spin for Wheel { type Yarn = Wool; fn spin(&self) -> Self::Yarn { Wool } }
fn run<S>(any: S, boxed: Box<dyn Spin<Yarn = Wool>>) where S: Spin {
    any.spin(); // ->> Spin.spin
    boxed.spin().knit(); // ->> Spin.spin, Wool.knit
    Wheel.spin().knit(); // ->> Wheel.spin, Wool.knit
    Wheel.twice(); // ->> Spin.twice
}
",
    );
}

#[test]
fn macros_are_called_and_looked_into() {
    check(
        "
//- src/lib.rs
#[macro_use]
mod macros;
fn helper() {}
gated! { fn inside() { shout!(helper()) } } // ->> shout, helper
fn outside() { inside() } // ->> inside
//- src/macros.rs
fn log() {}
macro_rules! shout { ($e:expr) => { log() } } // ->> log
",
    );
}
