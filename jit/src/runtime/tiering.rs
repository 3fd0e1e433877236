//! Decides what is compiled, when, and with how much care.
//!
//! Optimising takes several times as long as compiling quickly, and most of a mod's code runs only
//! a few times. So a function starts as quick code that counts its heat. At regular reviews the hot
//! functions are handed to other threads, and their code is installed when it is due. Time is
//! counted in *ticks*, each a call of `vmMain` or a slice of fuel, so that a run is repeatable.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use qvmkit_vm::backend::{BlockId, Callee, Effect, FunctionId, Stopwatch, ThreadedCode, lock};
use qvmkit_vm::{CodeAddress, EngineError};

use super::background;
use super::batch::Batch;
use super::library::Library;
use crate::codegen::{Tier, is_compilable};

/// The thresholds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    /// A module of at most this many instructions is optimised whole, before it runs.
    small_module: usize,
    /// A function is hot when it has run its own length this many times.
    hot: u64,
    /// The ticks between reviews.
    review_period: u64,
    /// How many instructions another thread is expected to optimise in a tick.
    pace: u64,
    /// A loop that uses this many slices of fuel in outdated quick code is taken over.
    stuck_slices: u32,
}

impl Policy {
    pub(crate) const IMPATIENT: Self =
        Self { small_module: 0, hot: 2, review_period: 1, pace: u64::MAX, stuck_slices: 1 };
}

impl Default for Policy {
    fn default() -> Self {
        Self { small_module: 16_000, hot: 1500, review_period: 32, pace: 5, stuck_slices: 8 }
    }
}

/// A function that has this share of the heat of a hot one is worth inlining.
const WARM: u64 = 2;
/// About how many instructions are optimised together.
const BATCH: u64 = 3000;

pub(super) struct Tiering {
    pub(super) library: Arc<Library>,
    /// For functions that are too long to compile, and calls that the stack has no room for.
    pub(super) interpreter: ThreadedCode,
    /// How long guests have waited for code.
    pub(super) waiting: Stopwatch,
    policy: Policy,
    ticks: AtomicU64,
    /// The functions that the last review found hot, and the tick at which they are due.
    batch: Mutex<Option<(Arc<Batch>, u64)>>,
    loops: Mutex<HashMap<CodeAddress, Loop>>,
    /// Functions that code which has been reached may call, the likeliest last.
    forecast: Arc<Mutex<Vec<FunctionId>>>,
}

#[derive(Default)]
struct Loop {
    slices: u32,
    resumed: Option<usize>,
}

impl Tiering {
    pub(super) fn new(library: Library, policy: Policy) -> Result<Self, EngineError> {
        let library = Arc::new(library);
        if library.module().image().code.len() <= policy.small_module {
            let all: Vec<_> = library.module().function_ids().collect();
            let warm = vec![true; all.len()];
            Batch::start(&library, all, warm).install(&library)?;
        }
        let (waiting, batch, loops, forecast) = Default::default();
        let interpreter = ThreadedCode::new(library.module(), library.intrinsics());
        Ok(Self {
            library,
            interpreter,
            waiting,
            policy,
            ticks: AtomicU64::new(0),
            batch,
            loops,
            forecast,
        })
    }

    /// The code of a function that is being called, unless it is left to the interpreter.
    pub(super) fn code(&self, id: FunctionId) -> Result<Option<usize>, EngineError> {
        let installed = self.library.installed(id);
        if installed.is_some() || !is_compilable(self.library.module(), id) {
            return Ok(installed);
        }
        self.waiting.time(|| {
            self.work_ahead(id);
            self.library.install_quick(id).map(Some)
        })
    }

    /// Has idle threads compile what a function may call.
    fn work_ahead(&self, caller: FunctionId) {
        for statement in self.library.module().body(caller).statements().rev() {
            let Effect::Call { callee: Callee::Function(id), .. } = statement.effect else {
                continue;
            };
            if self.library.installed(id).is_some() || !is_compilable(self.library.module(), id) {
                continue;
            }
            lock(&self.forecast).push(id);
            let (library, forecast) = (Arc::downgrade(&self.library), self.forecast.clone());
            background::offer(move || {
                let likeliest = lock(&forecast).pop();
                if let (Some(library), Some(id)) = (library.upgrade(), likeliest) {
                    // A failure is kept, and reported if the function is called.
                    let _ = library.quick(id);
                }
            });
        }
    }

    pub(super) fn tick(&self) -> Result<(), EngineError> {
        let now = self.ticks.fetch_add(1, Ordering::Relaxed);
        // If another instance is holding a review, that will do.
        if now.is_multiple_of(self.policy.review_period)
            && let Ok(mut batch) = self.batch.try_lock()
        {
            if let Some((due, _)) = batch.take_if(|&mut (_, due)| due <= now) {
                self.waiting.time(|| due.install(&self.library))?;
            }
            if batch.is_none() {
                *batch = self.next_batch(now);
            }
        }
        Ok(())
    }

    /// The hottest functions. A batch is kept small, as none of it is used until all is ready.
    fn next_batch(&self, now: u64) -> Option<(Arc<Batch>, u64)> {
        let module = self.library.module();
        let is_hot =
            |&id: &FunctionId| self.runs(id) >= self.policy.hot && !self.library.is_optimised(id);
        let mut hot: Vec<_> = module.function_ids().filter(is_hot).collect();
        if hot.is_empty() {
            return None;
        }
        hot.sort_by_cached_key(|&id| Reverse(self.runs(id)));
        let mut instructions = 0;
        hot.retain(|&id| {
            let has_room = instructions < BATCH;
            instructions += if has_room { self.length(id) } else { 0 };
            has_room
        });
        let due = now + instructions / self.policy.pace;
        // Code that is known to be hot comes before guesses.
        lock(&self.forecast).clear();
        Some((Batch::start(&self.library, hot, self.warm()), due))
    }

    /// Notes a slice of fuel that ended at a loop's head in quick code. Returns the code for an
    /// on-stack replacement there, if one is due.
    pub(super) fn osr_entry(&self, head: CodeAddress) -> Result<Option<usize>, EngineError> {
        let (library, module) = (&self.library, self.library.module());
        let id = module.function_at(head).and_then(|function| module.function_id(function.entry));
        let Some(id) = id.filter(|&id| library.is_optimised(id)) else { return Ok(None) };
        let mut loops = lock(&self.loops);
        let stuck = loops.entry(head).or_default();
        stuck.slices = stuck.slices.saturating_add(1);
        if stuck.resumed.is_none() && stuck.slices >= self.policy.stuck_slices {
            let block = module.body(id).blocks.partition_point(|block| block.start < head);
            let (tier, warm) = (Tier::Resumed(BlockId(block as u32)), self.warm());
            let (is_final, is_warm) =
                (|id| library.is_optimised(id), |id: FunctionId| warm[id.index()]);
            let code = self.waiting.time(|| library.compile(id, tier, &is_final, &is_warm))?;
            stuck.resumed = Some(library.place(id, tier, code)?);
        }
        Ok(stuck.resumed)
    }

    /// How many times the function's quick code has run its own length.
    fn runs(&self, id: FunctionId) -> u64 {
        self.library.slot(id).heat.load(Ordering::Relaxed) / self.length(id)
    }

    fn length(&self, id: FunctionId) -> u64 {
        self.library.module().function(id).length().into()
    }

    fn warm(&self) -> Vec<bool> {
        self.library
            .module()
            .function_ids()
            .map(|id| self.runs(id) * WARM >= self.policy.hot)
            .collect()
    }
}
