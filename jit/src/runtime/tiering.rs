//! Decides what is compiled, and when.
//!
//! Compiling an instruction takes as long as interpreting it thousands of times, and most of a mod's
//! code runs only a few times. So a function starts in the interpreter, which counts its heat. At
//! regular reviews the hot functions are handed to other threads, and their code is installed when it
//! is due. Time is counted in *ticks*, so that a run is repeatable.
//!
//! A call that stays long in the interpreter gets code of its own, which takes it over at the head of a
//! loop. That comes before the code for further calls, which there may never be.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use qvmkit_vm::backend::{FunctionId, Stopwatch, ThreadedCode, lock};
use qvmkit_vm::{CodeAddress, EngineError, Intrinsics, Module};

use super::batch::Batch;
use super::code_memory::CodeMemory;
use super::library::{Entry, Library};
use super::{PerfMap, callbacks};
use crate::codegen::{Compiler, is_compilable};

/// The thresholds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    /// A module of at most this many instructions is compiled whole, before it runs.
    small_module: usize,
    /// A function is hot when it has run its own length this many times.
    hot: u64,
    /// The ticks before the first review. Starting Cranelift costs more than a shorter run could gain.
    grace: u64,
    /// The ticks between reviews.
    review_period: u64,
    /// How many instructions another thread is expected to compile in a tick.
    pace: u64,
}

impl Policy {
    pub(crate) const IMPATIENT: Self =
        Self { small_module: 0, hot: 2, grace: 0, review_period: 1, pace: u64::MAX };
}

impl Default for Policy {
    fn default() -> Self {
        Self { small_module: 16_000, hot: 3000, grace: 512, review_period: 64, pace: 3 }
    }
}

/// The ticks of one call of `vmMain`. A tick is some 12 µs.
pub(super) const CALL: u64 = 4;
/// The ticks between two of the interpreter's offers to hand a call over.
pub(super) const SIP: u64 = 1;
/// How many calls from compiled code the interpreter runs in a tick.
pub(super) const CALLS_PER_TICK: u32 = 64;
/// The ticks in which compiled code uses a slice of fuel.
pub(super) const SLICE: u64 = 4;

/// A function that has this share of the heat of a hot one is worth inlining. The share is small, since a
/// caller is compiled once, and early, and one call that is left may keep all its locals in memory.
const WARM: u64 = 100;
/// A call that has this share of that heat by itself is likely to go on for as long again.
const LONG_CALL: u64 = 2;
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
    /// The latest loop in which a long call has been seen.
    hot_loop: Mutex<Option<CodeAddress>>,
    /// What the last review found hot, and the tick at which its code is due.
    batch: Mutex<Option<(Arc<Batch>, u64)>>,
}

impl Tiering {
    pub(super) fn new(
        compiler: Compiler,
        policy: Policy,
        perf_map: Option<Arc<PerfMap>>,
    ) -> Result<Self, EngineError> {
        CodeMemory::probe()?;
        let interpreter = ThreadedCode::counting(compiler.module(), compiler.intrinsics());
        let (compiler, (library, waiting, ticks, hot_loop, batch)) =
            (compiler.into(), Default::default());
        let this = Self {
            compiler,
            perf_map,
            library,
            interpreter,
            waiting,
            policy,
            ticks,
            hot_loop,
            batch,
        };
        if this.module().image().code.len() <= policy.small_module {
            let all: Vec<_> = this.module().function_ids().map(Entry::from).collect();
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

    /// The code for an on-stack replacement at the head of a loop, if that has been compiled.
    pub(super) fn osr_entry(&self, head: CodeAddress) -> Option<usize> {
        self.library()?.osr_entry(head)
    }

    /// Notes that the interpreter has been seen at the head of a loop.
    pub(super) fn sample(&self, head: CodeAddress) {
        if self.hot_loop_at(head).is_some() {
            *lock(&self.hot_loop) = Some(head);
        }
    }

    pub(super) fn advance(&self, ticks: u64) -> Result<(), EngineError> {
        let now = self.ticks.fetch_add(ticks, Ordering::Relaxed) + ticks;
        // If another instance is holding a review, that will do.
        if now % self.policy.review_period < ticks
            && now >= self.policy.grace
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

    fn open_library(&self) -> Result<&Arc<Library>, EngineError> {
        let open = || Library::new(self.compiler.clone(), &callbacks::ALL, self.perf_map.clone());
        let library = self.library.get_or_init(|| self.waiting.time(open).map(Arc::new));
        library.as_ref().map_err(Clone::clone)
    }

    fn install(&self, batch: &Batch) -> Result<(), EngineError> {
        for &Entry { function, head } in batch.install(self.open_library()?)? {
            match head {
                None => self.interpreter.hand_over(function),
                Some(head) => self.interpreter.hand_over_loop(function, head),
            }
        }
        Ok(())
    }

    /// The hottest code. A batch is kept small, as none of it is used until all is ready.
    fn next_batch(&self, now: u64) -> Result<Option<(Arc<Batch>, u64)>, EngineError> {
        let module = self.module();
        let hot_loop = lock(&self.hot_loop).take().and_then(|head| self.hot_loop_at(head));
        let is_hot = |&id: &FunctionId| {
            self.is_hot(id, self.interpreter.heat(id))
                && self.code(id).is_none()
                && hot_loop.is_none_or(|entry| entry.function != id)
        };
        let mut hot: Vec<_> = module.function_ids().filter(is_hot).collect();
        hot.sort_by_cached_key(|&id| Reverse(self.runs(id)));
        let mut instructions = 0;
        let entries = hot_loop.into_iter().chain(hot.into_iter().map(Entry::from));
        let entries = Vec::from_iter(entries.take_while(|entry| {
            let has_room = instructions < BATCH;
            instructions += if has_room { self.length(entry.function) } else { 0 };
            has_room
        }));
        if entries.is_empty() {
            return Ok(None);
        }
        let due = now + instructions / self.policy.pace;
        Ok(Some((Batch::start(self.open_library()?, entries, self.warm()), due)))
    }

    /// The entry at `head`, if it is worth compiling.
    fn hot_loop_at(&self, head: CodeAddress) -> Option<Entry> {
        let module = self.module();
        let start = module.function_at(head)?.entry;
        let function = module.function_id(start)?;
        let is_long = self.is_hot(function, self.interpreter.heat_of_call(function) * LONG_CALL);
        let can_resume = head != start && module.is_statement(head);
        (is_long && can_resume && self.osr_entry(head).is_none())
            .then_some(Entry { function, head: Some(head) })
    }

    fn is_hot(&self, id: FunctionId, heat: u64) -> bool {
        heat >= self.policy.hot * self.length(id) && is_compilable(self.module(), id)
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
