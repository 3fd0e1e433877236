//! Whether two numbers that differ are one thing's address in the two modules, or a number that has
//! changed. Bytecode does not say.
//!
//! A shared file's variables lie alike in both modules, so all their addresses differ by one amount: its
//! *displacement*. Where no displacement is known, what lies at the addresses has to tell.

use std::collections::BTreeSet;
use std::iter::zip;

use super::listing::{Listing, Word};

pub(super) struct Addresses<'a> {
    pub(super) sides: [Listing<'a>; 2],
    displacements: BTreeSet<u32>,
}

impl<'a> Addresses<'a> {
    /// `known` are the addresses of variables, in the game and in cgame.
    pub(super) fn new(sides: [Listing<'a>; 2], known: impl IntoIterator<Item = [u32; 2]>) -> Self {
        Self { sides, displacements: known.into_iter().map(displacement).collect() }
    }

    /// Whether they are the same place in a variable, if the symbols can tell.
    pub(super) fn have_same_name(&self, addresses: [u32; 2]) -> Option<bool> {
        let [ours, theirs] = [0, 1].map(|i| self.sides[i].variable(addresses[i]));
        let (ours, theirs) = ours.zip(theirs)?;
        // What a function keeps to itself has no name, and goes by whatever lies before it.
        (ours.0 == theirs.0 || (ours.1, theirs.1) == (0, 0)).then_some(ours == theirs)
    }

    /// Whether they are the addresses of one variable, string or function.
    pub(super) fn are_of_one_object(&self, numbers: [u32; 2]) -> bool {
        if let [Some(ours), Some(theirs)] = [0, 1].map(|i| self.sides[i].string(numbers[i])) {
            return ours == theirs;
        }
        let is_known = || {
            self.have_same_name(numbers) == Some(true)
                || self.displacements.contains(&displacement(numbers))
        };
        // Flags and times are as large as the addresses of zeroed variables, but rounder.
        let is_round = |number: u32| number.is_multiple_of(256) || number.is_multiple_of(1000);
        self.both(numbers, Listing::is_entry)
            || (self.both(numbers, Listing::is_zeroed)
                && (!numbers.into_iter().all(is_round) || is_known()))
            || (self.both(numbers, Listing::is_data) && (is_known() || self.start_alike(numbers)))
    }

    /// Whether two words of data are the same, or point to the same.
    pub(super) fn is_same_word(&self, [ours, theirs]: [Word<'_>; 2]) -> bool {
        ours == theirs || self.are_of_one_object([ours.bits, theirs.bits])
    }

    /// Whether the data at two addresses starts with the same words, pointers aside.
    fn start_alike(&self, addresses: [u32; 2]) -> bool {
        const WORDS: usize = 3;
        /// Offsets in structs, and most times and speeds, are below this.
        const SMALL: u32 = 1024;
        let is_large = |numbers: [u32; 2]| numbers.into_iter().all(|number| number >= SMALL);
        let are_pointers = |bits: [u32; 2]| {
            self.both(bits, Listing::is_entry)
                || self.both(bits, Listing::is_zeroed)
                || (is_large(bits) && self.both(bits, Listing::is_data))
        };
        let [ours, theirs] = [0, 1].map(|i| self.sides[i].words(addresses[i]).take(WORDS));
        let pairs = Vec::from_iter(zip(ours, theirs));
        let has_a_match = pairs.iter().any(|(ours, theirs)| ours == theirs && ours.bits != 0);
        let is_all_zeros = pairs.iter().all(|(ours, _)| ours.bits == 0);
        pairs.iter().all(|(ours, theirs)| ours == theirs || are_pointers([ours.bits, theirs.bits]))
            && (has_a_match || (is_all_zeros && is_large(addresses)))
    }

    pub(super) fn both(&self, numbers: [u32; 2], test: fn(Listing<'a>, u32) -> bool) -> bool {
        (0..2).all(|i| test(self.sides[i], numbers[i]))
    }
}

pub(super) fn displacement([ours, theirs]: [u32; 2]) -> u32 {
    ours.wrapping_sub(theirs)
}
