//! Finding the functions that both modules hold.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::zip;

use qvmkit_vm::Function;

use super::listing::Listing;

/// Each module has its own version of these, under the same name.
const PER_MODULE: [&str; 3] = ["vmMain", "Com_Error", "Com_Printf"];

/// The functions of the same name, but for the `static` ones that share a name by chance.
pub(super) fn by_name([game, cgame]: [Listing<'_>; 2]) -> Vec<[Function; 2]> {
    fn named(side: Listing<'_>) -> BTreeMap<&str, Option<Function>> {
        let mut named = BTreeMap::new();
        for function in side.0.functions() {
            if let Some(name) = side.function_name(function.entry) {
                named.entry(name).and_modify(|twice| *twice = None).or_insert(Some(*function));
            }
        }
        named
    }
    let theirs = named(cgame);
    let mut pairs: Vec<[Function; 2]> = (named(game).into_iter())
        .filter(|(name, _)| !PER_MODULE.contains(name))
        .filter_map(|(name, ours)| Some([ours?, (*theirs.get(name)?)?]))
        .collect();
    pairs.sort_by_key(|pair| pair[0].entry);
    // A shared file's functions lie together; one that stands alone only has a common name.
    let touches =
        |a: &[Function; 2], b: &[Function; 2]| a[0].end == b[0].entry || a[1].end == b[1].entry;
    pairs.chunk_by(touches).filter(|run| run.len() > 1).flatten().copied().collect()
}

/// With no names: a shared file shows as a run of functions with the same opcodes in both modules,
/// and a changed function as a short break in such a run.
pub(super) fn by_place(sides: [Listing<'_>; 2]) -> Vec<[Function; 2]> {
    const LONGEST_BREAK: usize = 3;
    const SHORTEST_RUN: usize = 6;
    let [ours, theirs] = sides.map(|side| {
        let mut unique = HashMap::new();
        for (index, &function) in side.0.functions().iter().enumerate() {
            unique
                .entry(side.shape(function))
                .and_modify(|twice| *twice = None)
                .or_insert(Some(index));
        }
        unique
    });
    let mut anchors: Vec<[usize; 2]> =
        ours.iter().filter_map(|(shape, &index)| Some([index?, (*theirs.get(shape)?)?])).collect();
    anchors.sort_unstable();
    let follows = |a: &[usize; 2], b: &[usize; 2]| {
        b[0] - a[0] <= LONGEST_BREAK + 1 && b[1].checked_sub(a[1]) == Some(b[0] - a[0])
    };
    let runs = anchors.chunk_by(follows).filter(|run| run.len() >= SHORTEST_RUN);
    let functions = |indices: [usize; 2]| {
        let [ours, theirs] = [0, 1].map(|i| sides[i].0.functions().get(indices[i]).copied());
        Some([ours?, theirs?])
    };
    let mut pairs = Vec::new();
    for run in runs {
        let (first, last) = (run[0], run[run.len() - 1]);
        pairs
            .extend((first[0]..=last[0]).zip(first[1]..).filter_map(|pair| functions(pair.into())));
        // The changed function may be the first or the last of its file.
        let neighbours = [first.map(|index| index.wrapping_sub(1)), last.map(|index| index + 1)];
        pairs.extend(
            neighbours.into_iter().filter_map(functions).filter(|&pair| is_alike(sides, pair)),
        );
    }
    add_callees(sides, &mut pairs);
    pairs
}

/// A short file makes no run, but other shared code calls it.
fn add_callees(sides: [Listing<'_>; 2], pairs: &mut Vec<[Function; 2]>) {
    let mut seen: HashSet<_> = pairs.iter().map(|pair| pair[0].entry).collect();
    let mut next = 0;
    while let Some(&[ours, theirs]) = pairs.get(next) {
        next += 1;
        if sides[0].shape(ours) == sides[1].shape(theirs) {
            let callees = zip(sides[0].callees(ours), sides[1].callees(theirs));
            let callees = callees.filter_map(|(ours, theirs)| Some([ours?, theirs?]));
            pairs.extend(
                callees.filter(|&pair| seen.insert(pair[0].entry) && is_alike(sides, pair)),
            );
        }
    }
}

/// Whether two long functions are mostly the same at their starts and ends.
fn is_alike(sides: [Listing<'_>; 2], pair: [Function; 2]) -> bool {
    const LEAST_IN_COMMON: usize = 64;
    let [ours, theirs] = [0, 1].map(|i| sides[i].shape(pair[i]));
    let start = zip(&ours, &theirs).take_while(|(a, b)| a == b).count();
    let end = zip(ours.iter().rev(), theirs.iter().rev()).take_while(|(a, b)| a == b).count();
    start + end >= LEAST_IN_COMMON.max(ours.len().max(theirs.len()) / 2)
}
