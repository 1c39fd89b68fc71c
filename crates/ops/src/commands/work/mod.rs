//! What a worker does: claim a task, keep its lease, and hand in or give back its work.

mod background;
mod clean;
mod fitness;
mod lease;
mod next;
mod packet;
mod remote;
mod run;
mod submit;
mod supervising;
mod tool;

pub(crate) use self::background::own_words;
pub use self::clean::{Clean, Cleaned};
pub(crate) use self::fitness::check_text;
pub use self::lease::{Friction, Held, Leased, Release, Renew};
pub(crate) use self::lease::{expire, until};
pub(crate) use self::next::Terms;
pub use self::next::{Claimed, Next, Taking};
pub(crate) use self::packet::mandate;
pub use self::remote::{Bundle, Source};
pub use self::run::{Run, Runs};
pub(crate) use self::submit::subject;
pub use self::submit::{Submit, Submitted};
pub use self::supervising::{Loop, Looped};
pub use self::tool::{Action, Step};
