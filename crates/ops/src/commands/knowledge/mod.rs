mod asking;
mod bindings;
mod export;
mod import;
mod read;
mod renew;
mod search;
mod stale;
mod usage;

pub use self::asking::{Asked, Asking, Retire};
pub use self::bindings::{Bind, Link, Unbind, Unlink};
pub use self::export::{Export, Exported};
pub use self::import::{Import, Imported, ImportedEntry, LeftOut};
pub use self::read::{Entries, EntryDetail, List, Show};
pub use self::renew::{Amend, Reaffirm, Renewal};
pub use self::search::Search;
pub use self::stale::{Stale, StaleEntries, StaleEntry};
pub use self::usage::{Usage, UsedEntry, Uses};
