//! Makes Ctrl-C wait for work that must not be left half done.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

struct Gate {
    is_open: Arc<AtomicBool>,
    /// The signal that came while it was shut, or 0.
    waiting: Arc<AtomicUsize>,
}

static GATE: LazyLock<Gate> = LazyLock::new(|| {
    let gate = Gate { is_open: Arc::new(true.into()), waiting: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, gate.is_open.clone())
            .and_then(|_| flag::register_usize(signal, gate.waiting.clone(), signal as usize))
            .expect("every system lets these signals be caught");
    }
    gate
});

/// While there is one, an interruption waits. It ends the process when the first is dropped.
pub(crate) struct Deferral {
    was_open: bool,
}

impl Deferral {
    pub(crate) fn begin() -> Self {
        Self { was_open: GATE.is_open.swap(false, Ordering::SeqCst) }
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        GATE.waiting.load(Ordering::SeqCst) != 0
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        GATE.is_open.store(self.was_open, Ordering::SeqCst);
        if let (true, signal @ 1..) = (self.was_open, GATE.waiting.load(Ordering::SeqCst)) {
            _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}

/// Does `work`, and only then lets an interruption end the process.
pub(super) fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let _deferral = Deferral::begin();
    work()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::*;

    /// It runs itself again, as the process that is interrupted.
    #[test]
    fn an_interruption_waits_for_the_work_and_then_ends_the_process() {
        if std::env::var_os("QVM_INTERRUPTED").is_some() {
            deferred(|| low_level::raise(SIGINT).map(|()| println!("the work is done")).unwrap());
            return;
        }
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["an_interruption_waits", "--nocapture"]).env("QVM_INTERRUPTED", "1");
        let output = again.output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("the work is done"));
        assert_eq!(output.status.signal(), Some(SIGINT));
    }
}
