//! Decides what is compiled, and when.
//!
//! Compiling an instruction takes as long as interpreting it thousands of times, and most of a mod's
//! code runs only a few times. So a function starts in the interpreter, which counts its heat. At
//! regular reviews the hot functions are handed to other threads, and their code is installed when it
//! is due. Time is counted in *ticks*, so that a run is repeatable.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use qvmkit_vm::backend::{BlockId, FunctionId, Stopwatch, ThreadedCode, lock};
use qvmkit_vm::{CodeAddress, EngineError, Intrinsics, Module};

use super::batch::Batch;
use super::code_memory::CodeMemory;
use super::library::Library;
use super::{PerfMap, callbacks};
use crate::codegen::{Compiler, is_compilable};

/// The thresholds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    /// A module of at most this many instructions is compiled whole, before it runs.
    small_module: usize,
    /// A function is hot when it has run its own length this many times.
    hot: u64,
    /// The ticks between reviews.
    review_period: u64,
    /// How many instructions another thread is expected to compile in a tick.
    pace: u64,
}

impl Policy {
    pub(crate) const IMPATIENT: Self =
        Self { small_module: 0, hot: 2, review_period: 1, pace: u64::MAX };
}

impl Default for Policy {
    fn default() -> Self {
        Self { small_module: 16_000, hot: 3000, review_period: 16, pace: 12 }
    }
}

/// The ticks of one call of `vmMain`, and of one slice of fuel. A tick is some 50 µs.
pub(super) const CALL: u64 = 1;
pub(super) const SLICE: u64 = 16;

/// A function that has this share of the heat of a hot one is worth inlining.
const WARM: u64 = 2;
/// About how many instructions are compiled together.
const BATCH: u64 = 3000;

pub(super) struct Tiering {
    compiler: Arc<Compiler>,
    perf_map: Option<Arc<PerfMap>>,
    /// Made when something is first compiled.
    library: OnceLock<Result<Arc<Library>, EngineError>>,
    pub(super) interpreter: ThreadedCode,
    /// How long guests have waited for code.
    pub(super) waiting: Stopwatch,
    policy: Policy,
    ticks: AtomicU64,
    /// The functions that the last review found hot, and the tick at which they are due.
    batch: Mutex<Option<(Arc<Batch>, u64)>>,
    /// The code that takes over a call at the head of each loop.
    loops: Mutex<HashMap<CodeAddress, usize>>,
}

impl Tiering {
    pub(super) fn new(
        compiler: Compiler,
        policy: Policy,
        perf_map: Option<Arc<PerfMap>>,
    ) -> Result<Self, EngineError> {
        CodeMemory::probe()?;
        let interpreter = ThreadedCode::counting(compiler.module(), compiler.intrinsics());
        let (compiler, (library, waiting, ticks, batch, loops)) =
            (compiler.into(), Default::default());
        let this =
            Self { compiler, perf_map, library, interpreter, waiting, policy, ticks, batch, loops };
        if this.module().image().code.len() <= policy.small_module {
            let all: Vec<_> = this.module().function_ids().collect();
            let warm = vec![true; all.len()];
            this.install(&Batch::start(this.open_library()?, all, warm))?;
        }
        Ok(this)
    }

    pub(super) fn module(&self) -> &Module {
        self.compiler.module()
    }

    pub(super) fn intrinsics(&self) -> &Intrinsics {
        self.compiler.intrinsics()
    }

    /// There is one as soon as there is any code.
    pub(super) fn library(&self) -> Option<&Library> {
        self.library.get()?.as_deref().ok()
    }

    /// A function's code, if it has been compiled.
    pub(super) fn code(&self, id: FunctionId) -> Option<usize> {
        self.library()?.installed(id)
    }

    pub(super) fn advance(&self, ticks: u64) -> Result<(), EngineError> {
        let now = self.ticks.fetch_add(ticks, Ordering::Relaxed) + ticks;
        // If another instance is holding a review, that will do.
        if now % self.policy.review_period < ticks
            && let Ok(mut batch) = self.batch.try_lock()
        {
            if let Some((due, _)) = batch.take_if(|&mut (_, due)| due <= now) {
                self.waiting.time(|| self.install(&due))?;
            }
            if batch.is_none() {
                *batch = self.next_batch(now)?;
            }
        }
        Ok(())
    }

    /// The code for an on-stack replacement at the head of a loop, once its function has been compiled.
    pub(super) fn osr_entry(&self, head: CodeAddress) -> Result<Option<usize>, EngineError> {
        let module = self.module();
        let function = module.function_at(head).filter(|function| function.entry != head);
        let id = function.and_then(|function| module.function_id(function.entry));
        let Some(id) = id.filter(|&id| self.code(id).is_some() && module.is_statement(head)) else {
            return Ok(None);
        };
        let mut loops = lock(&self.loops);
        if let Some(&code) = loops.get(&head) {
            return Ok(Some(code));
        }
        let block = module.body(id).blocks.partition_point(|block| block.start < head);
        let (library, block, warm) = (self.open_library()?, BlockId(block as u32), self.warm());
        let code =
            self.waiting.time(|| library.compile(id, Some(block), &[], &|id| warm[id.index()]))?;
        Ok(Some(*loops.entry(head).or_insert(library.place(head, code)?)))
    }

    fn open_library(&self) -> Result<&Arc<Library>, EngineError> {
        let open = || Library::new(self.compiler.clone(), &callbacks::ALL, self.perf_map.clone());
        let library = self.library.get_or_init(|| self.waiting.time(open).map(Arc::new));
        library.as_ref().map_err(Clone::clone)
    }

    fn install(&self, batch: &Batch) -> Result<(), EngineError> {
        batch.install(self.open_library()?)?.iter().for_each(|&id| self.interpreter.hand_over(id));
        Ok(())
    }

    /// The hottest functions. A batch is kept small, as none of it is used until all is ready.
    fn next_batch(&self, now: u64) -> Result<Option<(Arc<Batch>, u64)>, EngineError> {
        let module = self.module();
        let is_hot = |&id: &FunctionId| {
            self.interpreter.heat(id) >= self.policy.hot * self.length(id)
                && self.code(id).is_none()
                && is_compilable(module, id)
        };
        let mut hot: Vec<_> = module.function_ids().filter(is_hot).collect();
        if hot.is_empty() {
            return Ok(None);
        }
        hot.sort_by_cached_key(|&id| Reverse(self.runs(id)));
        let mut instructions = 0;
        hot.retain(|&id| {
            let has_room = instructions < BATCH;
            instructions += if has_room { self.length(id) } else { 0 };
            has_room
        });
        let due = now + instructions / self.policy.pace;
        Ok(Some((Batch::start(self.open_library()?, hot, self.warm()), due)))
    }

    /// How many times the interpreter has run the function's own length.
    fn runs(&self, id: FunctionId) -> u64 {
        self.interpreter.heat(id) / self.length(id)
    }

    fn length(&self, id: FunctionId) -> u64 {
        self.module().function(id).length().into()
    }

    fn warm(&self) -> Vec<bool> {
        self.module().function_ids().map(|id| self.runs(id) * WARM >= self.policy.hot).collect()
    }
}
