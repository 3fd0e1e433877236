//! Ways to run a module.

use std::sync::Arc;
use std::time::Duration;

use super::{Activation, EngineError, Fault, Intrinsics};
use crate::bytecode::FunctionId;
use crate::module::Module;

/// A way to run modules, such as the [`Interpreter`](crate::Interpreter).
///
/// Only qvmkit's engines can make a [`Program`], so any other wraps one of them.
pub trait Engine: Send + Sync {
    /// Readies `module` to run. The program serves `intrinsics` without asking its host.
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError>;

    /// The same, for a program that leaves all of guest memory as the interpreter would. So even a
    /// module that reads an unset local does the same in every run.
    fn prepare_exact(
        &self,
        module: &Module,
        intrinsics: &Intrinsics,
    ) -> Result<Program, EngineError> {
        self.prepare(module, intrinsics)
    }
}

/// An engine's code for one module.
pub trait Executable: Send + Sync {
    /// Runs `vmMain` on an instance of the module that this was made from, which
    /// [`Program::new`] must therefore be given.
    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault>;

    /// Runs any one function instead, whose arguments lie in the activation's frame. `None` if this
    /// engine can only start at `vmMain`.
    fn execute_function(
        &self,
        _: &mut Activation<'_>,
        _: FunctionId,
    ) -> Option<Result<i32, Fault>> {
        None
    }

    /// See [`Program::takes_notes`].
    fn takes_notes(&self) -> bool {
        false
    }

    /// See [`Program::compile_time`]. An engine that does all its work up front has none.
    fn compile_time(&self) -> Duration {
        Duration::ZERO
    }
}

/// A module that is ready to run. Clones and instances share its code, across threads too.
#[derive(Clone)]
pub struct Program {
    module: Module,
    pub(crate) executable: Arc<dyn Executable>,
}

impl Program {
    #[doc(hidden)]
    pub fn new(module: &Module, executable: impl Executable + 'static) -> Self {
        Self { module: module.clone(), executable: Arc::new(executable) }
    }

    /// The module that it was made from.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Whether its engine tells the user of all that it runs, as a profiler does.
    #[doc(hidden)]
    pub fn takes_notes(&self) -> bool {
        self.executable.takes_notes()
    }

    /// How long calls have waited so far for functions to be translated or compiled.
    #[doc(hidden)]
    pub fn compile_time(&self) -> Duration {
        self.executable.compile_time()
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("module", &self.module).finish_non_exhaustive()
    }
}
