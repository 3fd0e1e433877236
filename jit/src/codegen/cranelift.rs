//! How Cranelift is set up and called.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context};
use cranelift_frontend::FunctionBuilderContext;
use qvmkit_vm::EngineError;

/// What code is made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Target {
    /// This processor, with all its extensions.
    #[default]
    Native,
    /// One with no extension, and Cranelift verifies what it is given.
    Test,
}

impl Target {
    pub(super) fn isa(self) -> Result<OwnedTargetIsa, EngineError> {
        if !cfg!(all(
            any(target_arch = "x86_64", target_arch = "aarch64"),
            target_endian = "little",
            target_pointer_width = "64"
        )) {
            return Err(unsupported("it needs x86-64 or AArch64"));
        }
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", if self == Self::Test { "true" } else { "false" }),
            ("enable_pinned_reg", "true"),
            // Backtraces follow them.
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
            // Windows commits a stack's pages only as they are touched in turn.
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).map_err(unsupported)?;
        }
        let mut isa =
            cranelift_native::builder_with_options(self == Self::Native).map_err(unsupported)?;
        if cfg!(target_arch = "aarch64") {
            // Backtraces look return addresses up as they lie on the stack. On macOS they would be signed.
            isa.set("sign_return_address", "false").map_err(unsupported)?;
        }
        isa.finish(settings::Flags::new(flags)).map_err(unsupported)
    }
}

fn unsupported(cause: impl Display) -> EngineError {
    EngineError::new(format!("the JIT cannot run on this machine ({cause})"))
}

thread_local! {
    /// Cranelift reuses the allocations in these.
    static CONTEXTS: Cell<Option<(Context, FunctionBuilderContext)>> = const { Cell::new(None) };
}

/// Lends `work` this thread's contexts, and turns its panic into an error. So a bug in the compiler
/// fails one call of one module, where on a background thread it would end the process.
pub(super) fn with_contexts<T>(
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

pub(super) fn compile(
    context: &mut Context,
    isa: &dyn TargetIsa,
) -> Result<CompiledCode, EngineError> {
    if let Err(error) = context.compile(isa, &mut ControlPlane::default()) {
        return Err(EngineError::new(format!("Cranelift failed: {:?}", error.inner)));
    }
    Ok(context.take_compiled_code().expect("it has just been compiled"))
}
