//! An architect's questions. All have one form of answer, so that a budget, a tool and a page serve them alike.

mod answer;
mod conformance;
mod declared;
mod detail;
mod flow;
mod hotspots;
mod layers;
mod risk;
mod runtime;
mod split;
mod study;
mod taint;
mod tool;
mod twins;
mod unused;
mod without;

pub use self::answer::{Analysis, Finding, Name, Witness};
pub use self::conformance::Conformance;
pub use self::detail::Detail;
pub use self::flow::Flow;
pub use self::hotspots::Hotspots;
pub use self::layers::Layers;
pub use self::risk::Risk;
pub use self::runtime::Runtime;
pub use self::split::Split;
pub use self::study::Extent;
pub use self::taint::Taint;
pub use self::tool::Question;
pub use self::twins::Twins;
pub use self::unused::Unused;
pub use self::without::Without;
