//! What a running module is made of, whichever engine runs it.

pub(crate) mod engine;
pub(crate) mod fault;
pub(crate) mod instance;
pub(crate) mod intrinsic;
pub(crate) mod limits;
pub(crate) mod memory;
pub(crate) mod stopwatch;
