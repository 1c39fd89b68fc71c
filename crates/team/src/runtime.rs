use std::sync::LazyLock;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

/// It starts with the first use of a server, and its thread keeps the connections alive between
/// calls.
pub(crate) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("tenet-team").enable_all();
    builder.build().expect("the system starts a thread")
});

/// Absent if it took longer.
pub(crate) fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    RUNTIME.block_on(async { tokio::time::timeout(limit, work).await.ok() })
}
