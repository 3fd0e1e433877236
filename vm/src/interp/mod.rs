//! The interpreter: threaded code with register-style operands.
//!
//! [`translate`] turns a function into [`Op`]s when it is first called. An op names its operands'
//! [`place`]s directly, so `a = b->c + 1` is one op where the bytecode has eight, and its handler
//! in [`steps`] is specialised for those kinds of place. Handlers run one another until one of
//! them needs help, which [`driver`] gives.

#![allow(unsafe_code, reason = "see `machine` for why this is sound")]

mod driver;
mod machine;
mod operands;
mod partner;
mod place;
mod select;
mod steps;
mod translate;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering};
use std::time::Duration;

pub use self::driver::PASS_COST;
use self::machine::Op;
pub use self::partner::Partner;
use crate::bytecode::{CodeAddress, FunctionId};
use crate::module::Module;
use crate::runtime::{Activation, Engine, EngineError, Executable, Fault, Intrinsics, Program};
use crate::sync::Stopwatch;

/// The engine that starts at once and runs anywhere.
///
/// It is several times faster on x86-64 and AArch64 if this crate is built with `opt-level` 2 or 3 and
/// without debug assertions, as in Cargo's release profile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpreter;

impl Engine for Interpreter {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        Ok(Program::new(module, ThreadedCode::new(module, intrinsics)))
    }
}

/// The functions of a module that have been translated so far.
pub struct ThreadedCode {
    module: Module,
    intrinsics: Intrinsics,
    functions: Box<[OnceLock<Box<[Op]>>]>,
    /// By instruction: the first op of the translated function that starts there, or null.
    entries: Box<[AtomicPtr<Op>]>,
    /// By instruction: the op of the switch case that starts there, or null.
    cases: Box<[AtomicPtr<Op>]>,
    translating: Stopwatch,
    /// By function, if it has a [`Partner`].
    profiles: Box<[Profile]>,
}

#[derive(Default)]
struct Profile {
    /// About how many instructions have been interpreted. Threads may lose each other's counts.
    heat: AtomicU64,
    /// The heat when the latest call started.
    heat_before_call: AtomicU64,
    is_handed_over: AtomicBool,
    /// The head of a loop, or 0, where none can be.
    handed_over_loop: AtomicU32,
}

impl ThreadedCode {
    /// Translates nothing yet.
    pub fn new(module: &Module, intrinsics: &Intrinsics) -> Self {
        let table = || bytemuck::zeroed_slice_box(module.image().code.len());
        Self {
            module: module.clone(),
            intrinsics: intrinsics.clone(),
            functions: module.functions().iter().map(|_| OnceLock::new()).collect(),
            entries: table(),
            cases: table(),
            translating: Stopwatch::default(),
            profiles: Box::default(),
        }
    }

    /// The same, to share runs with a [`Partner`]. It counts each function's [heat](Self::heat).
    pub fn counting(module: &Module, intrinsics: &Intrinsics) -> Self {
        let profiles = module.functions().iter().map(|_| Profile::default()).collect();
        Self { profiles, ..Self::new(module, intrinsics) }
    }

    /// About how many of the function's instructions it has run.
    pub fn heat(&self, id: FunctionId) -> u64 {
        self.profiles[id.index()].heat.load(Ordering::Relaxed)
    }

    /// The part of its heat that has come since the interpreter last started a call of it.
    pub fn heat_of_call(&self, id: FunctionId) -> u64 {
        let before = self.profiles[id.index()].heat_before_call.load(Ordering::Relaxed);
        self.heat(id).saturating_sub(before)
    }

    #[inline]
    fn start_call(&self, id: FunctionId) {
        self.profiles[id.index()].heat_before_call.store(self.heat(id), Ordering::Relaxed);
    }

    /// Counts a cost of the function's other than its instructions.
    #[inline]
    pub fn add_heat(&self, id: FunctionId, instructions: u32) {
        // An atomic addition would take longer than most ops.
        let heat = self.heat(id) + u64::from(instructions);
        self.profiles[id.index()].heat.store(heat, Ordering::Relaxed);
    }

    /// Has calls of the function offered to the partner from now on.
    pub fn hand_over(&self, id: FunctionId) {
        self.profiles[id.index()].is_handed_over.store(true, Ordering::Relaxed);
        self.entry(id).store(std::ptr::null_mut(), Ordering::Release);
    }

    /// Has the rest of a call offered to the partner whenever it comes to `head`, in place of any loop
    /// that was handed over before. The function loses its heat, and so must earn any further code.
    pub fn hand_over_loop(&self, id: FunctionId, head: CodeAddress) {
        let profile = &self.profiles[id.index()];
        profile.heat.store(0, Ordering::Relaxed);
        profile.heat_before_call.store(0, Ordering::Relaxed);
        profile.handed_over_loop.store(head.0, Ordering::Relaxed);
    }

    /// Interprets one call, with all that it calls and no `partner` takes over. The arguments are
    /// in the frame at `sp`. It overwrites the scratch space.
    ///
    /// # Panics
    /// If the activation's memory is not this module's, or `sp` is not within its stack.
    pub fn call(
        &self,
        activation: &mut Activation<'_>,
        function: FunctionId,
        sp: u32,
        partner: Option<&dyn Partner>,
    ) -> Result<i32, Fault> {
        let layout = self.module.layout();
        assert!(
            activation.layout() == layout && (layout.stack_floor..=activation.sp()).contains(&sp)
        );
        driver::run(self, activation, function, sp, partner)
    }

    /// The function's first op.
    fn translated(&self, id: FunctionId) -> *const Op {
        let ops = self.functions[id.index()].get_or_init(|| {
            let (ops, cases) = self.translating.time(|| translate::function(self, id));
            for (case, index) in cases {
                let op = ops.as_ptr().wrapping_add(index);
                self.cases[case.index()].store(op.cast_mut(), Ordering::Release);
            }
            ops
        });
        if !self.is_handed_over(id) {
            self.entry(id).store(ops.as_ptr().cast_mut(), Ordering::Release);
        }
        ops.as_ptr()
    }

    fn entry(&self, id: FunctionId) -> &AtomicPtr<Op> {
        &self.entries[self.module.function(id).entry.index()]
    }

    #[inline]
    fn is_loop_handed_over(&self, id: FunctionId, head: CodeAddress) -> bool {
        self.profiles[id.index()].handed_over_loop.load(Ordering::Relaxed) == head.0
    }

    fn is_handed_over(&self, id: FunctionId) -> bool {
        self.profiles.get(id.index()).is_some_and(|own| own.is_handed_over.load(Ordering::Relaxed))
    }
}

impl Executable for ThreadedCode {
    fn compile_time(&self) -> Duration {
        self.translating.total()
    }

    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        self.call(activation, FunctionId::MAIN, activation.sp(), None)
    }

    fn execute_function(
        &self,
        activation: &mut Activation<'_>,
        function: FunctionId,
    ) -> Option<Result<i32, Fault>> {
        Some(self.call(activation, function, activation.sp(), None))
    }
}
