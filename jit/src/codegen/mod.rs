//! From the middle form to machine code, through Cranelift.
//!
//! A [`Translator`] builds one function. Its methods lie in a file for each subject: [`arithmetic`],
//! [`math`], [`memory`], [`calls`], [`control`], [`fuel`] and [`faults`]. What it makes reaches the runtime only
//! through the [`stubs`], as [`abi`] lays down.
//!
//! Two passes then work on the finished IR: [`masks`] and [`block_order`].

pub(crate) mod abi;
mod arithmetic;
mod block_order;
mod calls;
mod control;
mod cranelift;
mod faults;
mod forwarding;
mod fuel;
mod machine_code;
mod masks;
mod math;
mod memory;
mod stubs;
mod temps;
mod translator;

use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use qvmkit_vm::backend::{BlockId, FunctionId};
use qvmkit_vm::{EngineError, Intrinsics, Module};

use self::abi::{Callbacks, Slot, Stub};
pub(crate) use self::cranelift::Target;
use self::cranelift::{compile, with_contexts};
pub(crate) use self::machine_code::{MachineCode, Relocation, Symbol, Tables};
use self::translator::Translator;
use crate::mir::{IsWarm, Mode, Optimiser};

/// A stage of compilation that can be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// Cranelift's input.
    Clif,
    /// This machine's instructions.
    Native,
}

/// A longer function is left to the interpreter: compiling takes more than linear time, and
/// hundreds of bytes for each instruction. The longest in real mods have about 6,000.
pub(crate) const LONGEST: u32 = 40_000;

pub(crate) fn is_compilable(module: &Module, id: FunctionId) -> bool {
    module.function(id).length() <= LONGEST
}

/// What generated code knows of the runtime that it will run in.
pub(crate) struct Links<'a> {
    /// The address of the [`Slot`]s: one that stands for no function, then one for each.
    pub(crate) slots: usize,
    /// The address of a `u32` for each instruction and one more: the offset in bytes of the slot
    /// of the function that starts there, or zero.
    pub(crate) slot_offsets: usize,
    /// Whether a function's code will be in place when this code is.
    pub(crate) is_final: &'a (dyn Fn(FunctionId) -> bool + Sync),
    pub(crate) is_warm: IsWarm<'a>,
}

impl Links<'_> {
    fn slot(&self, id: FunctionId) -> usize {
        self.slots + (id.index() + 1) * size_of::<Slot>()
    }
}

/// Compiles the functions of one module, on any thread.
pub(crate) struct Compiler {
    optimiser: Optimiser,
    pub(crate) isa: OwnedTargetIsa,
}

impl Compiler {
    pub(crate) fn new(
        module: &Module,
        intrinsics: &Intrinsics,
        mode: Mode,
        target: Target,
    ) -> Result<Self, EngineError> {
        Ok(Self { optimiser: Optimiser::new(module, intrinsics, mode), isa: target.isa()? })
    }

    pub(crate) fn module(&self) -> &Module {
        &self.optimiser.module
    }

    pub(crate) fn intrinsics(&self) -> &Intrinsics {
        &self.optimiser.intrinsics
    }

    pub(crate) fn stub(
        &self,
        stub: Stub,
        callbacks: &Callbacks,
    ) -> Result<MachineCode, EngineError> {
        with_contexts(|context, builder| {
            let builder = FunctionBuilder::new(&mut context.func, builder);
            stubs::build(builder, stub, &*self.isa, self.module().layout(), callbacks);
            let compiled = compile(context, &*self.isa)?;
            MachineCode::new(&context.func, &compiled, Tables::default())
        })
    }

    /// With `resume`, the code takes over from the interpreter at the start of that block.
    pub(crate) fn function(
        &self,
        id: FunctionId,
        resume: Option<BlockId>,
        links: &Links<'_>,
    ) -> Result<MachineCode, EngineError> {
        with_contexts(|context, builder| {
            let tables = self.translate(context, builder, id, resume, links);
            let compiled = compile(context, &*self.isa)?;
            MachineCode::new(&context.func, &compiled, tables)
        })
    }

    pub(crate) fn listing(&self, id: FunctionId, listing: Listing) -> Result<String, EngineError> {
        if !is_compilable(self.module(), id) {
            return Ok(format!("; interpreted, as it has over {LONGEST} instructions\n"));
        }
        let links = Links { slots: 0, slot_offsets: 0, is_final: &|_| true, is_warm: &|_| true };
        with_contexts(|context, builder| {
            self.translate(context, builder, id, None, &links);
            context.set_disasm(true);
            Ok(match listing {
                Listing::Clif => context.func.display().to_string(),
                Listing::Native => compile(context, &*self.isa)?.vcode.unwrap_or_default(),
            })
        })
    }

    fn translate(
        &self,
        context: &mut Context,
        builder: &mut FunctionBuilderContext,
        id: FunctionId,
        resume: Option<BlockId>,
        links: &Links<'_>,
    ) -> Tables {
        let function = self.optimiser.optimised(id, resume, links.is_warm);
        let builder = FunctionBuilder::new(&mut context.func, builder);
        let (tables, accesses) =
            Translator::new(builder, &function, &self.optimiser, &*self.isa, links).run();
        context.flowgraph();
        context.compute_loop_analysis();
        if self.optimiser.mode == Mode::Fast {
            masks::share(context, &accesses);
        }
        block_order::fall_into_loops(context);
        // The order of the blocks has changed, and the verifier would take these for current.
        context.cfg.clear();
        context.domtree.clear();
        context.loop_analysis.clear();
        tables
    }
}
