//! The threads that compile while the guest runs.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// One for each core but the guest's. `None` if there is no such core, or no thread can be started.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let spare = std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
    let builder = ThreadPoolBuilder::new().num_threads(spare).thread_name(|_| "qvm-jit".to_owned());
    (spare > 0).then(|| builder.build().ok())?
});

/// Has `work` done in the background, if at all. Whoever needs its result must be able to do it too.
pub(super) fn offer(work: impl FnOnce() + Send + 'static) {
    if let Some(pool) = &*POOL {
        pool.spawn(work);
    }
}
