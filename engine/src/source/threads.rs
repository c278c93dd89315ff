//! The threads that read and evaluate Rust. Their stacks hold the deepest tree that the limits
//! allow, in a debug build too; only the pages that are used cost memory.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

const STACK_BYTES: usize = 256 << 20;

static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("threads can be started")
});

/// Runs `work`, and any parallel iterator within it, on these threads.
pub fn on_deep_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    POOL.install(work)
}

pub(super) fn is_ours() -> bool {
    rayon::current_thread_index().is_some() && POOL.current_thread_index().is_some()
}
