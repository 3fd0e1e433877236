//! A conformance suite for Quake 3 QVM engines.
//!
//! **This crate is internal to the `qvm` command, and its API may change in any release.** Run the suite
//! with `qvm conformance`, which can also export it for other engines.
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

// Each module uses only those above it.

// What a case is, and the two places that cases come from.
mod case;
mod operators;
mod script;

// From a case to its module.
mod assembler;
mod harness;

// From that module's run to a verdict.
mod outcome;
pub mod peer;
mod run;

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
