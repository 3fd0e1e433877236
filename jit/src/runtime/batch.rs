//! Functions that are compiled together, on all cores.

use std::sync::{Arc, Mutex, Once};

use qvmkit_vm::EngineError;
use qvmkit_vm::backend::{FunctionId, lock};

use super::background;
use super::library::{Entry, Library};
use crate::codegen::MachineCode;

pub(super) struct Batch {
    /// Sorted.
    entries: Vec<Entry>,
    /// For every function of the module: whether it is worth inlining.
    warm: Vec<bool>,
    jobs: Vec<Job>,
}

/// Done by whichever thread gets to it first.
struct Job {
    once: Once,
    code: Mutex<Option<Result<MachineCode, EngineError>>>,
}

impl Batch {
    /// Leaves the work to idle threads.
    pub(super) fn start(
        library: &Arc<Library>,
        mut entries: Vec<Entry>,
        warm: Vec<bool>,
    ) -> Arc<Self> {
        entries.sort_unstable();
        let jobs =
            entries.iter().map(|_| Job { once: Once::new(), code: Mutex::new(None) }).collect();
        let batch = Arc::new(Self { entries, warm, jobs });
        for index in 0..batch.entries.len() {
            let (library, batch) = (Arc::downgrade(library), Arc::downgrade(&batch));
            background::offer(move || {
                if let (Some(library), Some(batch)) = (library.upgrade(), batch.upgrade()) {
                    batch.compile(&library, index);
                }
            });
        }
        batch
    }

    /// Does or awaits what is left of the work, sends calls to the new code, and returns its entries.
    pub(super) fn install(&self, library: &Library) -> Result<&[Entry], EngineError> {
        // The other threads work from the front.
        (0..self.entries.len()).rev().for_each(|index| self.compile(library, index));
        let code = self.jobs.iter().map(|job| lock(&job.code).take().expect("the job is done"));
        library.install(&self.entries, code.collect::<Result<_, _>>()?)?;
        Ok(&self.entries)
    }

    fn compile(&self, library: &Library, index: usize) {
        let Job { once, code } = &self.jobs[index];
        once.call_once(|| {
            let is_warm = |id: FunctionId| self.warm[id.index()];
            *lock(code) = Some(library.compile(self.entries[index], &self.entries, &is_warm));
        });
    }
}
