//! Tells what a module is for, without symbols and without running it.
//!
//! Each kind of module numbers its traps differently, and a call shows how many arguments it
//! passes. A module is of the kind whose table the fewest of its calls contradict.

use std::collections::BTreeSet;
use std::fmt;

use qvmkit_vm::{Instruction, Module, Opcode};

use crate::Side;
use crate::traps::BOT_LIBRARY;

/// How many arguments each of a ui module's own traps takes. The rest are as in cgame.
#[rustfmt::skip]
const UI_ARITIES: [usize; 88] = [
    1, 1, 0, 2, 1, 3, 2, 1, 3, 3, 0, 3, 2, 3, 3, 3, 1, 4, 1, 1, 1, 0,
    1, 3, 5, 1, 1, 9, 0, 6, 1, 2, 2, 3, 3, 2, 1, 0, 1, 0, 0, 1, 2, 1,
    1, 3, 0, 1, 4, 3, 4, 1, 0, 2, 1, 3, 3, 1, 1, 1, 2, 3, 0, 2, 1, 1,
    4, 4, 2, 1, 1, 0, 0, 3, 2, 6, 1, 1, 1, 5, 3, 2, 3, 2, 2, 5, 3, 1,
];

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

    fn by_calls(calls: &Calls) -> Self {
        let mut ranking =
            [Self::Game, Self::Cgame, Self::Ui].map(|kind| (kind.misfits(calls), kind));
        ranking.sort_by_key(|&(misfits, _)| misfits);
        match ranking {
            [(fewest, _), ..] if fewest > 2 * DOUBT && fewest * 5 > calls.len() => Self::Foreign,
            [(fewest, kind), (next, _), _] if fewest < next => kind,
            _ => Self::Unknown,
        }
    }

    fn misfits(self, calls: &Calls) -> usize {
        calls.iter().filter(|&&(number, arity)| self.arity(number) != Some(arity)).count()
    }

    fn arity(self, number: u32) -> Option<usize> {
        match (self, UI_ARITIES.get(number as usize)) {
            (Self::Ui, Some(&arity)) => Some(arity),
            (Self::Game, _) => Some(Side::Game.trap(number)?.arity()),
            _ => Some(Side::Cgame.trap(number)?.arity()),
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

impl Side {
    /// Fails if the module is clearly for something else.
    pub fn expect(self, module: &Module) -> Result<(), WrongKind> {
        let calls = trap_calls(module);
        let (wanted, found) = (ModuleKind::from(self), ModuleKind::by_calls(&calls));
        if found == wanted || found == ModuleKind::Unknown || wanted.misfits(&calls) <= DOUBT {
            return Ok(());
        }
        Err(WrongKind { expected: self, found })
    }
}

/// Pairs of a trap's number and a count of arguments.
type Calls = BTreeSet<(u32, usize)>;

fn trap_calls(module: &Module) -> Calls {
    /// The first argument is stored here in the frame, and each takes a word.
    const FIRST_ARGUMENT: usize = 8;
    let (mut calls, mut arity) = (Calls::new(), 0);
    for &[previous, Instruction { opcode, operand }] in module.image().code.array_windows() {
        match opcode {
            Opcode::Arg => {
                arity = arity.max((operand as usize).saturating_sub(FIRST_ARGUMENT) / 4 + 1)
            }
            Opcode::Call if previous.opcode == Opcode::Const && previous.operand < 0 => {
                calls.insert((!previous.operand as u32, std::mem::take(&mut arity)));
            }
            Opcode::Call | Opcode::Enter => arity = 0,
            _ => {}
        }
    }
    // Other engines have the same bot library, and it would outweigh all else.
    calls.retain(|(number, _)| !BOT_LIBRARY.contains(number));
    calls
}
