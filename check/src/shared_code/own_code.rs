//! Shared functions that are meant to differ, as with `#ifdef CGAME` around a call into cgame.

use std::collections::{BTreeSet, HashSet};

use qvmkit_vm::Function;

use super::listing::Listing;

/// A function this close to shared ones is a new helper in a shared file.
const NEAR: usize = 4;
/// The instructions of a call or two, with their arguments. More is a change of the logic.
const LONGEST_HOOK: usize = 32;

/// Tells the functions that belong to one module alone.
pub(super) struct OwnCode<'a> {
    sides: [Listing<'a>; 2],
    /// For each side, the places of the shared functions among all.
    shared: [BTreeSet<usize>; 2],
    names: [HashSet<&'a str>; 2],
}

impl<'a> OwnCode<'a> {
    pub(super) fn new(sides: [Listing<'a>; 2], pairs: &[[Function; 2]]) -> Self {
        let shared = [0, 1].map(|i| pairs.iter().map(|pair| place(sides[i], pair[i])).collect());
        let names = sides.map(|side| {
            side.0.functions().iter().filter_map(|each| side.function_name(each.entry)).collect()
        });
        Self { sides, shared, names }
    }

    /// Whether one version of a function only has some more calls into its own module.
    pub(super) fn sets_apart(&self, pair: [Function; 2]) -> bool {
        let [game, cgame] = [0, 1].map(|side| {
            let callees = self.sides[side].callees(pair[side]).flatten();
            callees.filter(|&callee| self.is_own(side, callee)).count()
        });
        let added = pair[0].range().len().abs_diff(pair[1].range().len());
        game != cgame && (1..=LONGEST_HOOK).contains(&added)
    }

    fn is_own(&self, side: usize, function: Function) -> bool {
        let at = place(self.sides[side], function);
        let name = self.sides[side].function_name(function.entry);
        self.shared[side].range(at.saturating_sub(NEAR)..=at + NEAR).next().is_none()
            && !name.is_some_and(|name| self.names[1 - side].contains(name))
    }
}

fn place(side: Listing<'_>, function: Function) -> usize {
    side.0.functions().partition_point(|other| other.entry < function.entry)
}
