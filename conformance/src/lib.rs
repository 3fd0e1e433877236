//! A conformance suite for Quake 3 QVM engines.
//!
//! Each [`Case`] is a game module that checks itself and prints the result, so that any server can
//! run it, and a case that kills the server takes no other with it. Expected values never come from
//! an engine: they are written out in `cases/`, or worked out from an operator's definition.
//!
//! ```
//! use qvmkit_vm::Interpreter;
//!
//! let suite = qvmkit_conformance::suite();
//! let case = suite.iter().find(|case| case.name() == "opcode/rshu").unwrap();
//! assert!(case.run(&Interpreter).is_pass());
//! ```

#![forbid(unsafe_code)]

mod assembler;
mod case;
mod harness;
mod operators;
mod outcome;
mod script;

pub use crate::case::{Case, Standing};
pub use crate::outcome::{Ending, Outcome};

const SCRIPTS: [&str; 7] = [
    include_str!("../cases/opcodes.txt"),
    include_str!("../cases/numbers.txt"),
    include_str!("../cases/memory.txt"),
    include_str!("../cases/calls.txt"),
    include_str!("../cases/switches.txt"),
    include_str!("../cases/traps.txt"),
    include_str!("../cases/sequences.txt"),
];

/// Every case, sorted by name.
pub fn suite() -> Vec<Case> {
    let mut cases = operators::cases();
    cases.extend(SCRIPTS.into_iter().flat_map(script::parse));
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases
}
