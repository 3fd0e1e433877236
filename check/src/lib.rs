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
//! Inside, a `driver` plays a `scenario` in a `session`, while `oracles` compare the two sides and
//! `probes` question clones of them, and a `referee` judges what the scenario expects. Then
//! `diagnosis`, with the `contract` between the modules, and
//! the [`Policy`] make a [`report`] of that. `explore` makes up more matches, `menu` runs the ui
//! module, and `stock` lists what is assumed of a mod.

#![forbid(unsafe_code)]

mod check;
mod contract;
mod diagnosis;
mod driver;
mod error;
mod experience;
mod explore;
mod lines;
mod maps;
mod menu;
mod oracles;
mod pair;
mod policy;
mod probes;
mod referee;
mod regions;
pub mod report;
mod scenario;
mod session;
mod settings;
mod stock;
mod subject;
mod transcript;
mod workarounds;

pub use crate::check::Check;
pub use crate::error::CheckError;
pub use crate::explore::{Progress, Search};
#[doc(hidden)]
pub use crate::lines::{FileRun, LinesRun};
pub use crate::maps::Maps;
pub use crate::pair::Pair;
pub use crate::policy::Policy;
pub use crate::report::{Report, Verdict};
pub use crate::scenario::{Scenario, ScenarioError};
pub use crate::settings::Settings;
