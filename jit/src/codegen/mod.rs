//! From the middle form to machine code, through Cranelift.

pub(crate) mod abi;
mod arithmetic;
mod calls;
mod control;
mod machine_code;
mod memory;
mod stubs;
mod translator;

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use qvmkit_vm::backend::{BlockId, FunctionId};
use qvmkit_vm::{EngineError, Intrinsics, Module};

use self::abi::{Slot, Stub};
pub(crate) use self::machine_code::{MachineCode, Relocation, Symbol, Tables};
use self::translator::Translator;
use crate::Listing;
use crate::mir::{IsWarm, Mode, Optimiser};

/// Whether a function must stay quick code, because optimising takes more than linear time. The
/// longest functions of real mods have about 6,000 instructions.
pub(crate) fn is_huge(module: &Module, id: FunctionId) -> bool {
    module.functions()[id.index()].range().len() > 40_000
}

/// How much care a function is compiled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tier {
    /// As little as possible. The code counts its [heat](Slot::heat).
    Quick,
    Optimised,
    /// Optimised, to take over from quick code at the head of a loop.
    Resumed(BlockId),
}

/// What generated code knows of the runtime that it will run in.
pub(crate) struct Links<'a> {
    /// The address of the [`Slot`]s: one that stands for no function, then one for each.
    pub(crate) slots: usize,
    /// The address of a `u32` for each instruction and one more: the offset in bytes of the slot
    /// of the function that starts there, or zero.
    pub(crate) slot_offsets: usize,
    /// Whether a function's optimised code will be in place when this code is.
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
    pub(crate) optimiser: Optimiser,
    thorough: OwnedTargetIsa,
    quick: OwnedTargetIsa,
}

thread_local! {
    /// Cranelift reuses the allocations in these.
    static CONTEXTS: RefCell<Option<(Context, FunctionBuilderContext)>> = const { RefCell::new(None) };
}

impl Compiler {
    pub(crate) fn new(
        module: &Module,
        intrinsics: &Intrinsics,
        mode: Mode,
    ) -> Result<Self, EngineError> {
        Ok(Self {
            optimiser: Optimiser::new(module, intrinsics, mode),
            thorough: native_isa("speed", "backtracking")?,
            quick: native_isa("none", "single_pass")?,
        })
    }

    pub(crate) fn stub(&self, stub: Stub) -> Result<MachineCode, EngineError> {
        with_contexts(|context, builder| {
            let builder = FunctionBuilder::new(&mut context.func, builder);
            stubs::build(builder, stub, &*self.thorough, &self.optimiser.module);
            let compiled = compile(context, &*self.thorough)?;
            MachineCode::new(&context.func, &compiled, Tables::default())
        })
    }

    pub(crate) fn function(
        &self,
        id: FunctionId,
        tier: Tier,
        links: &Links<'_>,
    ) -> Result<MachineCode, EngineError> {
        with_contexts(|context, builder| {
            let tables =
                self.translate(FunctionBuilder::new(&mut context.func, builder), id, tier, links);
            let compiled = compile(context, self.isa(tier))?;
            MachineCode::new(&context.func, &compiled, tables)
        })
    }

    pub(crate) fn listing(&self, id: FunctionId, listing: Listing) -> Result<String, EngineError> {
        let tier = if is_huge(&self.optimiser.module, id) { Tier::Quick } else { Tier::Optimised };
        let links = Links { slots: 0, slot_offsets: 0, is_final: &|_| true, is_warm: &|_| true };
        with_contexts(|context, builder| {
            self.translate(FunctionBuilder::new(&mut context.func, builder), id, tier, &links);
            context.set_disasm(true);
            Ok(match listing {
                Listing::Clif => context.func.display().to_string(),
                Listing::Native => compile(context, self.isa(tier))?.vcode.unwrap_or_default(),
            })
        })
    }

    fn isa(&self, tier: Tier) -> &dyn TargetIsa {
        if tier == Tier::Quick { &*self.quick } else { &*self.thorough }
    }

    fn translate(
        &self,
        builder: FunctionBuilder<'_>,
        id: FunctionId,
        tier: Tier,
        links: &Links<'_>,
    ) -> Tables {
        let function = match tier {
            Tier::Quick => self.optimiser.plain(id),
            Tier::Optimised => self.optimiser.optimised(id, None, links.is_warm),
            Tier::Resumed(block) => self.optimiser.optimised(id, Some(block), links.is_warm),
        };
        Translator::new(builder, &function, tier, &self.optimiser.module, self.isa(tier), links)
            .run()
    }
}

fn native_isa(opt_level: &str, allocator: &str) -> Result<OwnedTargetIsa, EngineError> {
    let unsupported = |cause: &dyn std::fmt::Display| {
        EngineError::new(format!(
            "the JIT cannot run on this machine ({cause}); use the interpreter"
        ))
    };
    if !cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_endian = "little")) {
        return Err(unsupported(&"it needs x86-64 or AArch64"));
    }
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", opt_level),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
        // Backtraces follow them.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        // Windows commits a stack's pages only as they are touched in turn.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(|error| unsupported(&error))?;
    }
    let isa = cranelift_native::builder().map_err(|error| unsupported(&error))?;
    isa.finish(settings::Flags::new(flags)).map_err(|error| unsupported(&error))
}

/// A bug in the compiler fails one call of one module. On a background thread, a panic would end
/// the process.
fn with_contexts<T>(
    work: impl FnOnce(&mut Context, &mut FunctionBuilderContext) -> Result<T, EngineError>,
) -> Result<T, EngineError> {
    let fresh = || (Context::new(), FunctionBuilderContext::new());
    let (mut context, mut builder) = CONTEXTS.take().unwrap_or_else(fresh);
    let result = panic::catch_unwind(AssertUnwindSafe(|| work(&mut context, &mut builder)))
        .map_err(|_| EngineError::new("the JIT has a bug; use the interpreter"))?;
    context.clear();
    CONTEXTS.set(Some((context, builder)));
    result
}

fn compile(context: &mut Context, isa: &dyn TargetIsa) -> Result<CompiledCode, EngineError> {
    if let Err(error) = context.compile(isa, &mut ControlPlane::default()) {
        return Err(EngineError::new(format!("Cranelift failed: {:?}", error.inner)));
    }
    Ok(context.take_compiled_code().expect("it has just been compiled"))
}
