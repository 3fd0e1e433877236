//! Play a match and tell whether a Quake 3 game and cgame agree.
//!
//! ```no_run
//! use qvmkit_check::{Check, Pair, Scenario, Verdict};
//! use qvmkit_vm::Interpreter; // or `qvmkit_jit::Jit::new()`
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let pair = Pair::open("build/mymod")?;
//! let report = Check::new(&pair, &Interpreter)?.play(&Scenario::default())?;
//! for finding in &report.findings {
//!     eprintln!("{}: {}", finding.kind.name(), finding.summary);
//! }
//! assert_eq!(report.verdict, Verdict::Agree);
//! # Ok(())
//! # }
//! ```
//!
//! The server's view is the truth. A scripted player fires every weapon and moves in every way,
//! each snapshot crosses the real widths of the network's fields, and what cgame shows is compared
//! with what the game module holds. No source and no symbols are needed.
//!
//! Inside, `play` runs a `scenario` while `observe` compares the two sides. Then `explain` makes a
//! [`report`] of that, with the help of `shared_code`.

#![forbid(unsafe_code)]

mod check;
mod error;
mod explain;
mod observe;
mod pair;
mod play;
pub mod report;
mod scenario;
mod settings;
mod shared_code;

pub use crate::check::Check;
pub use crate::error::CheckError;
pub use crate::pair::Pair;
#[doc(hidden)]
pub use crate::play::is_playable;
pub use crate::report::{Report, Verdict};
pub use crate::scenario::{Scenario, ScenarioError};
pub use crate::settings::Settings;
