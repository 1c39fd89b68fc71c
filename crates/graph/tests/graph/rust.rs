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
fn typed() { horn!(1).blow() } // ->> horn, Horn.blow
//- src/macros.rs
fn log() {}
macro_rules! shout { ($e:expr) => { log() } } // ->> log
pub struct Horn;
impl Horn { fn blow(&self) {} }
macro_rules! horn { ($size:expr) => {{ let made = $crate::macros::Horn; $size; made }} }
",
    );
}

#[test]
fn a_macro_of_the_same_file_is_expanded() {
    check(
        "
//- src/lib.rs
struct Route;
impl Route { fn on(&self) {} }
macro_rules! verbs {
    ($($name:ident: $of:ty),* $(,)?) => { $(verbs!(@one $name, $of);)* };
    (@one $name:ident, $of:ty) => { pub fn $name() -> $of { todo!() } };
}
verbs!(get: Route, post: Option<Result<Route, u8>>,);
macro_rules! with { ($value:expr, $name:pat => $body:expr) => {{ let $name = $value; $body }} }
macro_rules! forever { ($($all:tt)*) => { forever!($($all)* $($all)*) } }
fn run() {
    post().unwrap().unwrap().on(); // ->> post, Route.on
    with!(
        get(), // ->> get
        route => route.on() // ->> Route.on
    );
    forever!(a b c);
}
",
    );
}

#[test]
fn traits_reach_derived_foreign_and_bounded_types() {
    check(
        "
//- src/lib.rs
use http::{Method, Status, prelude::*};
trait Reply { fn reply(self); }
impl Reply for Status { fn reply(self) {} }
impl Reply for &str { fn reply(self) {} }
trait Parser { fn parse() -> Self; }
trait Loud { fn shout(&self) {} }
impl<T: Parser> Loud for T {}
#[derive(Debug, Parser)]
struct Cli;
fn run(status: Status, method: Method) {
    status.reply(); // ->> Status.reply
    Status::OK.reply(); // ->> Status.reply
    \"text\".reply(); // ->> str.reply
    Cli::parse().shout(); // ->> Parser.parse, Loud.shout
    method.shout(); // ->>
}
",
    );
}

#[test]
fn of_build_variants_the_one_for_linux_is_sure() {
    check(
        "
//- src/lib.rs
#[cfg(windows)]
fn open() {}
#[cfg(not(windows))]
fn open() {}
fn run() { open() } // ->> ?open, open#2
",
    );
}

#[test]
fn a_module_that_a_macro_declares_is_found_by_custom() {
    check(
        "//- tests/all/main.rs\nautomod::dir!();\n//- tests/all/a.rs\npub fn a() {}\n//- tests/all/b.rs\nfn b() { crate::a::a() } // ->> a\n",
    );
}

#[test]
fn a_library_can_make_the_type_that_it_is_given() {
    check(
        "
//- src/lib.rs
struct Plan;
impl Plan { fn cost(&self) {} }
fn run(text: &str) {
    serde_json::from_str::<Plan>(text).unwrap().cost(); // ->> ?Plan.cost
    serde_json::from_str::<u8>(\"1\").unwrap().cost(); // ->>
}
",
    );
}
