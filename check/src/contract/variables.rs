//! Which of the variables that shared code names start with other values in the two modules.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use qvmkit_vm::Opcode;

use super::addresses::displacement;
use super::bytecode::{Bytecode, Reference};
use super::listing::{Listing, Word};

/// The first place in a variable that differs.
pub(super) struct Difference {
    /// In the game.
    pub(super) address: u32,
    pub(super) values: [String; 2],
}

pub(super) fn differences(bytecode: &Bytecode<'_>) -> Vec<Difference> {
    let addresses = &bytecode.addresses;
    let mut strides = BTreeMap::new();
    for &Reference { addresses: both, stride, .. } in &bytecode.references {
        if stride.is_none() || addresses.are_of_one_object(both) {
            let known: &mut Option<u32> = strides.entry(both).or_default();
            *known = stride.max(*known);
        }
    }
    let starts = Vec::from_iter(strides);
    // The two modules may use it through different functions.
    let named = addresses.sides.map(named_by_reachable_code);
    let difference = |(index, &(start, stride)): (usize, &([u32; 2], Option<u32>))| {
        let reach = stride.unwrap_or(4);
        let is_used = |i: usize| {
            let row = start[i].saturating_sub(reach - 1)..=start[i].saturating_add(reach - 1);
            named[i].range(row).next().is_some()
        };
        let next = starts.get(index + 1).map(|&(next, _)| next);
        match (is_used(0) && is_used(1), addresses.both(start, Listing::is_data)) {
            (true, true) => in_words(bytecode, start, stride, next),
            (true, false) if stride == Some(1) => in_bytes(addresses.sides, start),
            _ => None,
        }
    };
    starts.iter().enumerate().filter_map(difference).collect()
}

/// `next` is where the next shared variable is known to start.
fn in_words(
    bytecode: &Bytecode<'_>,
    start: [u32; 2],
    stride: Option<u32>,
    next: Option<[u32; 2]>,
) -> Option<Difference> {
    let most = next.map_or(usize::MAX, |next| (next[0] - start[0]) as usize / 4);
    let words = |i: usize| bytecode.addresses.sides[i].words(start[i]);
    let mut pairs = zip(words(0), words(1)).map(<[_; 2]>::from).take(most).enumerate();
    let (first, both) = pairs.find(|&(_, both)| !bytecode.is_same_word(both))?;
    // All that lies between two shared variables, equally far apart, is shared too.
    let is_enclosed = next.is_some_and(|next| displacement(next) == displacement(start));
    let is_inside =
        |stride: u32| resumes([0, 1].map(|i| words(i).skip(first)), stride as usize / 4);
    (first == 0 || is_enclosed || stride.is_some_and(is_inside)).then(|| Difference {
        address: start[0] + 4 * first as u32,
        values: both.map(|word| word.to_string()),
    })
}

/// For a table that a character indexes. One that is text has been compared as a string.
fn in_bytes(sides: [Listing<'_>; 2], start: [u32; 2]) -> Option<Difference> {
    let bytes = [sides[0].bytes(start[0])?, sides[1].bytes(start[1])?];
    let text = sides[0].string(start[0])?;
    let first = zip(bytes[0], bytes[1]).take(256).position(|(ours, theirs)| ours != theirs)?;
    let is_text = !text.is_empty() && text.iter().all(|byte| (b' '..=b'~').contains(byte));
    let as_word = |&byte: &u8| Word { bits: byte.into(), text: None };
    (!is_text && resumes(bytes.map(|all| all[first..].iter().map(as_word)), 1)).then(|| {
        Difference {
            address: start[0] + first as u32,
            values: bytes.map(|all| all[first].to_string()),
        }
    })
}

/// Whether an array goes on alike after a row that has changed, been inserted or changed places. Past
/// its end, each module has data of its own.
fn resumes<'a>(rest: [impl Iterator<Item = Word<'a>> + Clone; 2], row: usize) -> bool {
    const WORDS: usize = 6;
    /// Zeros and ones are alike by chance.
    const LEAST_VALUES: usize = 3;
    [[1, 1], [2 * row; 2], [row, 0], [0, row]].into_iter().any(|skips| {
        let [ours, theirs] = [0, 1].map(|i| rest[i].clone().skip(skips[i]).take(WORDS));
        BTreeSet::from_iter(ours.clone().map(|word| word.bits)).len() >= LEAST_VALUES
            && ours.eq(theirs)
    })
}

fn named_by_reachable_code(side: Listing<'_>) -> BTreeSet<u32> {
    let functions = side.reachable().into_iter().filter_map(|entry| side.function(entry.0));
    let code = functions.flat_map(|function| side.code(function));
    code.filter(|at| at.opcode == Opcode::Const).map(|at| at.operand.cast_unsigned()).collect()
}
