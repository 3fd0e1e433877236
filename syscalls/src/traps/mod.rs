//! The boundary between a module and the host: which traps exist, and how a call crosses over.

#[macro_use]
mod macros;

mod args;
mod dispatch;
mod pointers;
mod stopwatch;
mod table;
mod tracer;

use std::ops::RangeInclusive;

use self::args::Kind;
pub(crate) use self::dispatch::{Guest, Monitor, Serve, dispatch};
pub(crate) use self::pointers::{Bytes, EntityPtr, Ptr, Text};
pub use self::stopwatch::Stopwatch;
pub(crate) use self::table::{
    ClientCall, CollisionCall, ConsoleCall, CvarCall, FileCall, MediaCall, PureCall, ServerCall,
    SpaceCall, UiCall,
};
pub use self::tracer::{FilterError, Tracer};
use crate::Side;

/// The game's trap numbers that belong to the bot library.
pub const BOT_LIBRARY: RangeInclusive<u32> = 200..=581;

impl Side {
    /// The C name of a trap that the host serves, such as `trap_LinkEntity`.
    pub fn trap_name(self, number: u32) -> Option<&'static str> {
        self.trap(number).map(|trap| trap.name)
    }

    /// Does this number belong to the bot library, which the host does not have?
    pub fn is_bot_trap(self, number: u32) -> bool {
        self == Self::Game && BOT_LIBRARY.contains(&number) && self.trap(number).is_none()
    }

    /// How many words a call of a trap passes.
    pub fn trap_arity(self, number: u32) -> Option<usize> {
        self.trap(number).map(Trap::arity)
    }

    pub(crate) fn trap(self, number: u32) -> Option<&'static Trap> {
        table::TRAPS.iter().find(|trap| trap.numbers.contains(&(self, number)))
    }

    pub(crate) fn all_intrinsics(self) -> qvmkit_vm::Intrinsics {
        self.intrinsics().fold(Default::default(), |all, (number, each)| all.with(number, each))
    }

    /// The traps that the VM can serve by itself.
    pub(crate) fn intrinsics(self) -> impl Iterator<Item = (u32, qvmkit_vm::Intrinsic)> {
        let numbers = table::TRAPS.iter().flat_map(|trap| trap.numbers);
        numbers
            .filter(move |(side, _)| *side == self)
            .filter_map(move |&(_, number)| Some((number, table::intrinsic(self, number)?)))
    }
}

/// A row of the table.
pub(crate) struct Trap {
    name: &'static str,
    numbers: &'static [(Side, u32)],
    params: &'static [Kind],
    result: Option<Kind>,
}

impl Trap {
    fn arity(&self) -> usize {
        self.params.iter().map(|kind| kind.words()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(side: Side) -> Vec<u32> {
        let all = table::TRAPS.iter().flat_map(|trap| trap.numbers);
        let mut numbers: Vec<u32> = all.filter(|row| row.0 == side).map(|row| row.1).collect();
        numbers.sort_unstable();
        numbers
    }

    #[test]
    fn every_trap_has_exactly_one_row() {
        let game = (0..=45).chain(100..=113).chain([202, 203, 204, 304, 539]).chain(578..=581);
        assert_eq!(numbers(Side::Game), game.collect::<Vec<_>>());
        assert_eq!(numbers(Side::Cgame), (0..=89).chain(100..=111).collect::<Vec<_>>());
        assert_eq!(numbers(Side::Ui), (0..=87).chain(100..=108).collect::<Vec<_>>());
    }
}
