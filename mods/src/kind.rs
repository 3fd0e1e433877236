//! Tells what a module is for, without symbols and without running it.
//!
//! Each kind of module numbers its traps differently, and a call shows how many arguments it
//! passes. A module is of the kind whose table the fewest of its calls contradict.

use std::collections::BTreeSet;
use std::fmt;

use qvmkit_syscalls::{BOT_LIBRARY, Side};
use qvmkit_vm::Module;

/// A small module may contradict its own table this often: a test of a bad call does.
const DOUBT: usize = 2;

/// What a module is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModuleKind {
    /// A server's module.
    Game,
    /// A client's module.
    Cgame,
    /// The menus.
    Ui,
    /// A module for an engine with other traps than Quake 3's.
    Foreign,
    /// It calls too few traps to tell.
    Unknown,
}

/// A module that was given for a job that it cannot do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is {}, not a {expected} module", found.described())]
#[non_exhaustive]
pub struct WrongKind {
    /// The job.
    pub expected: Side,
    /// What the module is for.
    pub found: ModuleKind,
}

impl ModuleKind {
    /// Judges a module by the traps that it calls.
    pub fn of(module: &Module) -> Self {
        Self::by_calls(&trap_calls(module))
    }

    /// Fails if the module is clearly for something else than this side.
    pub fn expect(side: Side, module: &Module) -> Result<(), WrongKind> {
        let calls = trap_calls(module);
        let (wanted, found) = (Self::from(side), Self::by_calls(&calls));
        if found == wanted || found == Self::Unknown || misfits(side, &calls) <= DOUBT {
            return Ok(());
        }
        Err(WrongKind { expected: side, found })
    }

    fn by_calls(calls: &Calls) -> Self {
        let mut ranking =
            [Side::Game, Side::Cgame, Side::Ui].map(|side| (misfits(side, calls), side));
        ranking.sort_by_key(|&(misfits, _)| misfits);
        let [(fewest, side), (next, _), _] = ranking;
        // A trap that Quake 3 lacks may be called only after a test for an engine that has it.
        let known: Calls = calls
            .iter()
            .copied()
            .filter(|&(number, _)| side.trap_arity(number).is_some())
            .collect();
        match misfits(side, &known) {
            wrong if wrong > 2 * DOUBT && wrong * 5 > known.len() => Self::Foreign,
            _ if fewest < next => side.into(),
            _ => Self::Unknown,
        }
    }

    fn described(self) -> &'static str {
        match self {
            Self::Game => "a game module",
            Self::Cgame => "a cgame module",
            Self::Ui => "a ui module (the menus)",
            Self::Foreign => "a module for another engine (its trap calls do not fit Quake 3's)",
            Self::Unknown => "a module of unknown kind",
        }
    }
}

impl From<Side> for ModuleKind {
    fn from(side: Side) -> Self {
        match side {
            Side::Game => Self::Game,
            Side::Cgame => Self::Cgame,
            Side::Ui => Self::Ui,
        }
    }
}

impl fmt::Display for ModuleKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Game => "game",
            Self::Cgame => "cgame",
            Self::Ui => "ui",
            Self::Foreign => "foreign",
            Self::Unknown => "unknown",
        })
    }
}

/// Pairs of a trap's number and a count of arguments.
type Calls = BTreeSet<(u32, usize)>;

fn trap_calls(module: &Module) -> Calls {
    let traps = module.all_calls().filter_map(|call| Some((call.callee.trap()?, call.arity())));
    // Other engines have the same bot library, and it would outweigh all else.
    traps.filter(|(number, _)| !BOT_LIBRARY.contains(number)).collect()
}

fn misfits(side: Side, calls: &Calls) -> usize {
    calls.iter().filter(|&&(number, arity)| side.trap_arity(number) != Some(arity)).count()
}
