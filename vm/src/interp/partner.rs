//! Sharing a run with a faster engine.

use crate::bytecode::{CodeAddress, FunctionId};
use crate::runtime::{Activation, Fault};

/// An engine that takes over some functions. Each method is given the stack pointer of the function's
/// caller, and returns the function's result if it has run it to its end.
pub trait Partner {
    /// Offers it a call of a function that has been [handed over](super::ThreadedCode::hand_over).
    fn call(
        &self,
        activation: &mut Activation<'_>,
        function: FunctionId,
        sp: u32,
    ) -> Result<Option<i32>, Fault>;

    /// Offers it the rest of a call, from the block at `head`, each time that some 16,000
    /// instructions have been interpreted, and at a loop that has been
    /// [handed over](super::ThreadedCode::hand_over_loop).
    fn resume(
        &self,
        activation: &mut Activation<'_>,
        head: CodeAddress,
        sp: u32,
    ) -> Result<Option<i32>, Fault>;
}
