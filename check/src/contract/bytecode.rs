//! Which of the functions and variables that both modules hold differ, addresses aside.
//!
//! A shared file's variables lie alike in both modules, so all its addresses differ by one amount: its
//! *displacement*. That tells an address from a number that has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use qvmkit_syscalls::Side;
use qvmkit_vm::{CodeAddress, Function, Opcode, OperandKind};

use super::listing::{Listing, Word};
use super::pairing;
use super::roles::{Role, roles};

pub(super) struct Bytecode<'a> {
    sides: [Listing<'a>; 2],
    /// The functions that both can reach.
    pub(super) pairs: Vec<[Function; 2]>,
    /// cgame's entry for each of the game's, whether or not it can be reached.
    partners: BTreeMap<CodeAddress, CodeAddress>,
    /// The variables that the same instruction reads or writes in both, and its function in the game.
    accesses: Vec<([u32; 2], CodeAddress)>,
    /// The arrays that it indexes, or may.
    arrays: Vec<[u32; 2]>,
    displacements: BTreeSet<u32>,
}

impl<'a> Bytecode<'a> {
    /// `None` if the code has too little in common, as when two compilers have built it.
    pub(super) fn new(sides: [Listing<'a>; 2]) -> Option<Self> {
        let mut pairs = pairing::pairs(sides);
        let partners = pairs.iter().map(|[ours, theirs]| (ours.entry, theirs.entry)).collect();
        let reachable = sides.map(Listing::reachable);
        pairs.retain(|pair| (0..2).all(|i| reachable[i].contains(&pair[i].entry)));

        let (mut accesses, mut arrays, mut alike) = (Vec::new(), Vec::new(), 0);
        for &pair in pairs.iter().filter(|pair| sides[0].shape(pair[0]) == sides[1].shape(pair[1]))
        {
            let [ours, theirs] = [0, 1].map(|i| sides[i].code(pair[i]));
            for ((ours, theirs), role) in zip(zip(ours, theirs), roles(ours)) {
                let addresses = [ours, theirs].map(|at| at.operand.cast_unsigned());
                match role {
                    Role::Loaded | Role::Stored => accesses.push((addresses, pair[0].entry)),
                    Role::Indexed(_) if addresses[0] != addresses[1] => arrays.push(addresses),
                    _ => {}
                }
            }
            alike += 1;
        }
        accesses.sort_unstable();
        let displacements = accesses.iter().map(|&(both, _)| displacement(both)).collect();
        (alike * 2 > pairs.len()).then_some(Self {
            sides,
            pairs,
            partners,
            accesses,
            arrays,
            displacements,
        })
    }

    pub(super) fn differing_functions(&self) -> Vec<[Function; 2]> {
        let crossed = self.with_crossed_accesses();
        let differs = |pair: &&[Function; 2]| {
            crossed.contains(&pair[0].entry) || !(self.is_same(**pair) || self.has_hook(**pair))
        };
        self.pairs.iter().filter(differs).copied().collect()
    }

    /// The addresses of the words that start with different values.
    pub(super) fn differing_variables(&self) -> Vec<[u32; 2]> {
        let in_data = |both: &[u32; 2]| (0..2).all(|i| self.sides[i].is_data(both[i]));
        let arrays = self.arrays.iter().copied().filter(|&both| self.is_same_object(both));
        let starts = self.accesses.iter().map(|&(both, _)| both).chain(arrays).filter(in_data);
        let starts = Vec::from_iter(BTreeSet::from_iter(starts));
        let mut differing = Vec::new();
        for (index, &start) in starts.iter().enumerate() {
            let pairs = zip(self.sides[0].words(start[0]), self.sides[1].words(start[1]));
            let alike: Vec<bool> = match starts.get(index + 1) {
                // All that lies between two shared variables, equally far apart, is shared too.
                Some(&next) if displacement(next) == displacement(start) => {
                    let between = pairs.take((next[0] - start[0]) as usize / 4);
                    between.map(|(ours, theirs)| self.is_same_word([ours, theirs])).collect()
                }
                _ => {
                    pairs.take(1).map(|(ours, theirs)| self.is_same_word([ours, theirs])).collect()
                }
            };
            let first = alike.iter().position(|&is_alike| !is_alike);
            differing.extend(first.map(|word| start.map(|address| address + 4 * word as u32)));
        }
        differing
    }

    /// Whether two functions are the same but for the addresses in them.
    pub(super) fn is_same(&self, pair: [Function; 2]) -> bool {
        let [ours, theirs] = [0, 1].map(|i| self.sides[i].code(pair[i]));
        let is_same_at = |(index, role): (usize, Role)| {
            let operands = [ours, theirs].map(|code| code[index].operand.cast_unsigned());
            match (ours[index].opcode, role) {
                (opcode, _) if opcode.operand() == OperandKind::Target => {
                    is_same_target(pair, operands)
                }
                (Opcode::Const, Role::JumpTarget) => is_same_target(pair, operands),
                (Opcode::Const, Role::Cases) => self.has_same_cases(pair, operands),
                (Opcode::Const, Role::Callee) => self.is_same_callee(operands),
                (Opcode::Const, Role::Loaded | Role::Stored) => {
                    self.is_same_name(operands) != Some(false)
                }
                (Opcode::Const, Role::Either | Role::Indexed(_)) => {
                    operands[0] == operands[1] || self.is_same_object(operands)
                }
                _ => operands[0] == operands[1],
            }
        };
        self.sides[0].shape(pair[0]) == self.sides[1].shape(pair[1])
            && roles(ours).into_iter().enumerate().all(is_same_at)
    }

    /// Whether one version only has some more calls into its own module, as with `#ifdef CGAME`.
    fn has_hook(&self, pair: [Function; 2]) -> bool {
        /// The instructions of a call or two, with their arguments. More is a change of the logic.
        const LONGEST_HOOK: u32 = 32;
        /// A function this close to shared ones is a new helper in a shared file.
        const NEAR: usize = 4;
        let [game, cgame] = [0, 1].map(|i| {
            let side = self.sides[i];
            let shared = Vec::from_iter(self.pairs.iter().map(|pair| side.index(pair[i])));
            let is_own = |&callee: &Function| {
                shared.iter().all(|place| place.abs_diff(side.index(callee)) > NEAR)
            };
            side.callees(pair[i]).flatten().filter(is_own).count()
        });
        game != cgame && (1..=LONGEST_HOOK).contains(&pair[0].length().abs_diff(pair[1].length()))
    }

    /// The functions in which an access is displaced otherwise than those on both sides of it, as
    /// after a change of an index or a member.
    fn with_crossed_accesses(&self) -> BTreeSet<CodeAddress> {
        const NEAR: u32 = 64;
        // A compiler may or may not merge equal constants.
        let zeroed = self.accesses.iter().filter(|([ours, _], _)| self.sides[0].is_zeroed(*ours));
        let zeroed = Vec::from_iter(zeroed);
        let is_crossed = |&&&(both, _): &&&([u32; 2], CodeAddress)| {
            let from = zeroed.partition_point(|(other, _)| other[0] + NEAR < both[0]);
            let near = zeroed[from..].iter().map(|(other, _)| *other);
            let near = Vec::from_iter(near.take_while(|other| other[0] <= both[0] + NEAR));
            let displaced = |by| near.iter().filter(move |&&other| displacement(other) == by);
            let is_usual = |by: u32| {
                by.abs_diff(displacement(both)) <= NEAR
                    && displaced(by).count() > displaced(displacement(both)).count()
                    && displaced(by).any(|other| other[0] <= both[0])
                    && displaced(by).any(|other| other[0] >= both[0])
            };
            BTreeSet::from_iter(near.iter().copied().map(displacement)).into_iter().any(is_usual)
        };
        zeroed.iter().filter(is_crossed).map(|(_, function)| *function).collect()
    }

    fn has_same_cases(&self, pair: [Function; 2], bases: [u32; 2]) -> bool {
        /// The base is that of case 0, wherever the table starts.
        const MOST_CASES: u32 = 512;
        (0..MOST_CASES).all(|case| {
            let target = |i: usize| {
                let word = self.sides[i].word(bases[i].wrapping_add(4 * case))?;
                pair[i].range().contains(&(word.bits as usize)).then_some(word.bits)
            };
            target(0).zip(target(1)).is_none_or(|targets| is_same_target(pair, targets.into()))
        })
    }

    fn is_same_callee(&self, [ours, theirs]: [u32; 2]) -> bool {
        if ours.cast_signed() < 0 || theirs.cast_signed() < 0 {
            // One side may have a function of its own for what is the other's trap.
            let names = Side::Game.trap_name(!ours).zip(Side::Cgame.trap_name(!theirs));
            return names.is_none_or(|(ours, theirs)| ours == theirs);
        }
        self.partners.get(&CodeAddress(ours)).is_none_or(|partner| {
            partner.0 == theirs || !self.partners.values().any(|other| other.0 == theirs)
        })
    }

    /// Whether two addresses are the same place in a variable, if both are just after a name.
    fn is_same_name(&self, addresses: [u32; 2]) -> Option<bool> {
        let [ours, theirs] = [0, 1].map(|i| self.sides[i].variable(addresses[i]));
        let (ours, theirs) = ours.zip(theirs)?;
        // What a function keeps to itself has no name, and goes by whatever lies before it.
        (ours.0 == theirs.0 || (ours.1, theirs.1) == (0, 0)).then_some(ours == theirs)
    }

    /// Whether two numbers that differ are the addresses of one variable, string or function.
    fn is_same_object(&self, operands: [u32; 2]) -> bool {
        let sides = self.sides;
        let both = |test: fn(Listing<'a>, u32) -> bool| (0..2).all(|i| test(sides[i], operands[i]));
        if let [Some(ours), Some(theirs)] = [0, 1].map(|i| sides[i].string(operands[i])) {
            return ours == theirs;
        }
        both(Listing::is_zeroed)
            || both(|side, entry| side.function(entry).is_some())
            || (both(Listing::is_data) && self.is_same_data(operands))
    }

    /// The same for initialised data, which a small number can pass for.
    fn is_same_data(&self, operands: [u32; 2]) -> bool {
        /// Offsets in structs, and most times and speeds, are below this.
        const SMALL: u32 = 1024;
        if self.is_same_name(operands) == Some(true)
            || self.displacements.contains(&displacement(operands))
        {
            return true;
        }
        let [ours, theirs] = [0, 1].map(|i| self.sides[i].words(operands[i]).take(3));
        let mut pairs = zip(ours.clone(), theirs);
        let are_large = operands.iter().all(|&operand| operand >= SMALL);
        // A table's first row may be the one that has changed.
        let is_text = |side: Listing<'_>, at| side.word(at).is_some_and(|word| word.text.is_some());
        (are_large && (0..2).all(|i| is_text(self.sides[i], operands[i])))
            || (pairs.all(|(ours, theirs)| ours == theirs)
                && (are_large || { ours }.any(|word| word.bits != 0)))
    }

    fn is_same_word(&self, words: [Word<'_>; 2]) -> bool {
        let bits = words.map(|word| word.bits);
        let [ours, theirs] = [0, 1].map(|i| self.sides[i].0.function_at(CodeAddress(bits[i])));
        let is_case = |(ours, theirs): (&Function, &Function)| {
            self.partners.get(&ours.entry) == Some(&theirs.entry)
        };
        words[0] == words[1] || ours.zip(theirs).is_some_and(is_case) || self.is_same_object(bits)
    }
}

fn displacement([ours, theirs]: [u32; 2]) -> u32 {
    ours.wrapping_sub(theirs)
}

fn is_same_target(pair: [Function; 2], targets: [u32; 2]) -> bool {
    targets[0].wrapping_sub(pair[0].entry.0) == targets[1].wrapping_sub(pair[1].entry.0)
}
