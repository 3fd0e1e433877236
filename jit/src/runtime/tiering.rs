//! Decides what is compiled, when, and with how much care.
//!
//! Optimising takes several times as long as compiling quickly, and most of a mod's code runs only
//! a few times. So a function starts as quick code that counts its heat. At regular reviews the hot
//! functions are handed to other threads, and at the next review their code is installed. Reviews
//! are timed by calls and fuel, never by the clock, so that a run is repeatable.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use qvmkit_vm::backend::{BlockId, Callee, Effect, FunctionId};
use qvmkit_vm::{CodeAddress, EngineError};

use super::batch::Batch;
use super::library::Library;
use super::lock;
use crate::codegen::Tier;

/// The thresholds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    /// A module of at most this many instructions is optimised whole, before it runs.
    pub(crate) small_module: usize,
    /// A function is hot when it has run its own length this many times.
    pub(crate) hot: u64,
    /// Reviews come after this many calls of `vmMain` or slices of fuel.
    pub(crate) review_period: u32,
    /// A loop that uses this many slices of fuel in outdated quick code is taken over.
    pub(crate) stuck_slices: u32,
}

impl Default for Policy {
    fn default() -> Self {
        Self { small_module: 16_000, hot: 8000, review_period: 64, stuck_slices: 8 }
    }
}

/// A function that has this share of the heat of a hot one is worth inlining.
const WARM: u64 = 8;

pub(super) struct Tiering {
    pub(super) library: Arc<Library>,
    policy: Policy,
    ticks: AtomicU32,
    /// The functions that the last review found hot.
    batch: Mutex<Option<Arc<Batch>>>,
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
            let all: Vec<_> = library.functions().collect();
            let warm = vec![true; all.len()];
            Batch::start(&library, all, warm).install(&library)?;
        }
        let (batch, loops, forecast) = Default::default();
        Ok(Self { library, policy, ticks: AtomicU32::new(0), batch, loops, forecast })
    }

    /// The code of a function that is being called.
    pub(super) fn code(&self, id: FunctionId) -> Result<usize, EngineError> {
        self.library.installed(id).map(Ok).unwrap_or_else(|| {
            self.work_ahead(id);
            self.library.install_quick(id)
        })
    }

    /// Has idle threads compile what a function may call.
    fn work_ahead(&self, caller: FunctionId) {
        if rayon::current_num_threads() < 2 {
            return;
        }
        let blocks = &self.library.module().body(caller).blocks;
        for statement in blocks.iter().flat_map(|block| &block.statements).rev() {
            let Effect::Call { callee: Callee::Function(id), .. } = statement.effect else {
                continue;
            };
            if self.library.installed(id).is_some() {
                continue;
            }
            lock(&self.forecast).push(id);
            let (library, forecast) = (Arc::downgrade(&self.library), self.forecast.clone());
            rayon::spawn(move || {
                let likeliest = lock(&forecast).pop();
                if let (Some(library), Some(id)) = (library.upgrade(), likeliest) {
                    // A failure is kept, and reported if the function is called.
                    let _ = library.quick(id);
                }
            });
        }
    }

    /// Notes a call of `vmMain`, or a slice of fuel.
    pub(super) fn tick(&self) -> Result<(), EngineError> {
        let ticks = self.ticks.fetch_add(1, Ordering::Relaxed);
        // If another instance is holding a review, that will do.
        if ticks.is_multiple_of(self.policy.review_period)
            && let Ok(mut batch) = self.batch.try_lock()
        {
            if let Some(finished) = batch.take() {
                finished.install(&self.library)?;
            }
            let is_hot = |&id: &FunctionId| {
                !self.library.is_optimised(id) && self.runs(id) >= self.policy.hot
            };
            let hot: Vec<_> = self.library.functions().filter(is_hot).collect();
            *batch = (!hot.is_empty()).then(|| Batch::start(&self.library, hot, self.warm()));
        }
        Ok(())
    }

    /// Notes a slice of fuel that ended at a loop's head in quick code. Returns code to take over.
    pub(super) fn take_over(&self, head: CodeAddress) -> Result<Option<usize>, EngineError> {
        let (library, module) = (&self.library, self.library.module());
        let id = module.function_at(head).and_then(|function| module.function_id(function.entry));
        let Some(id) = id.filter(|&id| library.is_optimised(id)) else { return Ok(None) };
        let mut loops = lock(&self.loops);
        let stuck = loops.entry(head).or_default();
        stuck.slices = stuck.slices.saturating_add(1);
        if stuck.resumed.is_none() && stuck.slices >= self.policy.stuck_slices {
            let block = module.body(id).blocks.partition_point(|block| block.start < head);
            let (tier, warm) = (Tier::Resumed(BlockId(block as u32)), self.warm());
            let code = library
                .compile(id, tier, &|id| library.is_optimised(id), &|id| warm[id.index()])?;
            stuck.resumed = Some(library.place(code)?);
        }
        Ok(stuck.resumed)
    }

    /// How many times the function's quick code has run its own length.
    fn runs(&self, id: FunctionId) -> u64 {
        let length = self.library.module().functions()[id.index()].range().len();
        self.library.slot(id).heat.load(Ordering::Relaxed) / length as u64
    }

    fn warm(&self) -> Vec<bool> {
        self.library.functions().map(|id| self.runs(id) * WARM >= self.policy.hot).collect()
    }
}
