use std::sync::Arc;

use tenet_state::{Changes, Rows};

/// Where the rows of a fold are kept between commands. Losing them costs only time.
pub trait Snapshots: Sync {
    /// The rows as they are now, which later writers do not disturb. Absent if none can be kept.
    fn open(&self) -> Option<Arc<dyn Snapshot>>;

    fn discard(&self);
}

pub trait Snapshot: Rows {
    /// Whether every read so far gave what was saved.
    fn is_sound(&self) -> bool;

    /// Applies all of `changes` or none, after removing every row if `is_whole`. It applies none if
    /// another process has saved since this one was opened. Nothing is read after it.
    fn save(&self, changes: &Changes, is_whole: bool);
}
