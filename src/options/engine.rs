//! `--engine`.

use std::fmt;
use std::sync::Once;

use clap::ValueEnum;
use qvmkit_jit::Jit;
use qvmkit_vm::{Engine, EngineError, Interpreter, Intrinsics, Module, Program};

use crate::terminal;

/// A way to run bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum EngineChoice {
    /// The interpreter
    Interp,
    /// Machine code
    Jit,
    /// Machine code that leaves the module's memory exactly as the interpreter does
    JitExact,
}

impl EngineChoice {
    /// Those that are `chosen`, each once and in their usual order; or all, if none is.
    pub(crate) fn all_or(chosen: &[Self]) -> Vec<Self> {
        let all = Self::value_variants().iter().copied();
        all.filter(|engine| chosen.is_empty() || chosen.contains(engine)).collect()
    }

    pub(crate) fn engine(self) -> Box<dyn Engine> {
        self.jit().map_or(Box::new(Interpreter), |jit| Box::new(jit))
    }

    pub(crate) fn jit(self) -> Option<Jit> {
        match self {
            Self::Interp => None,
            Self::Jit => Some(Jit::new()),
            Self::JitExact => Some(Jit::exact()),
        }
    }
}

impl fmt::Display for EngineChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.pad(value.get_name()))
    }
}

/// The engine if none is named: the JIT, or the interpreter on a machine where that cannot run.
pub(super) struct Fastest;

impl Fastest {
    fn or_interpreter(
        prepare: impl Fn(&dyn Engine) -> Result<Program, EngineError>,
    ) -> Result<Program, EngineError> {
        static TOLD: Once = Once::new();
        prepare(&Jit::new()).or_else(|error| {
            TOLD.call_once(|| terminal::note(format_args!("{error}, so the interpreter is used")));
            prepare(&Interpreter)
        })
    }
}

impl Engine for Fastest {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        Self::or_interpreter(|engine| engine.prepare(module, intrinsics))
    }

    fn prepare_exact(
        &self,
        module: &Module,
        intrinsics: &Intrinsics,
    ) -> Result<Program, EngineError> {
        Self::or_interpreter(|engine| engine.prepare_exact(module, intrinsics))
    }
}
