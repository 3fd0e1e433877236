//! Which of the functions that both modules hold differ, addresses aside.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use qvmkit_syscalls::Side;
use qvmkit_vm::{CodeAddress, Function, Opcode, OperandKind};

use super::addresses::{Addresses, displacement};
use super::listing::{Listing, Word};
use super::pairing;
use super::roles::{Role, roles};

pub(super) struct Bytecode<'a> {
    sides: [Listing<'a>; 2],
    /// The functions that both can reach.
    pub(super) pairs: Vec<[Function; 2]>,
    /// cgame's entry for each of the game's, whether or not it can be reached.
    partners: BTreeMap<CodeAddress, CodeAddress>,
    /// In the order of their addresses.
    pub(super) references: Vec<Reference>,
    pub(super) addresses: Addresses<'a>,
}

/// A variable that the same instruction names in both modules.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reference {
    pub(super) addresses: [u32; 2],
    /// If it is indexed, the size of an element. The addresses may then be mere offsets.
    pub(super) stride: Option<u32>,
    /// The game's function that holds the instruction.
    function: CodeAddress,
}

impl<'a> Bytecode<'a> {
    /// `None` if the code has too little in common, as when two compilers have built it.
    pub(super) fn new(sides: [Listing<'a>; 2]) -> Option<Self> {
        let mut pairs = pairing::pairs(sides);
        let partners = pairs.iter().map(|[ours, theirs]| (ours.entry, theirs.entry)).collect();
        let is_alike = |pair: &&[Function; 2]| sides[0].shape(pair[0]) == sides[1].shape(pair[1]);
        let alike = pairs.iter().filter(is_alike);
        let mut references = Vec::from_iter(alike.flat_map(|&pair| references(sides, pair)));
        references.sort_unstable();
        let direct = references.iter().filter(|each| each.stride.is_none());
        let addresses = Addresses::new(sides, direct.map(|each| each.addresses));

        let reachable = sides.map(Listing::reachable);
        pairs.retain(|pair| (0..2).all(|i| reachable[i].contains(&pair[i].entry)));
        let is_comparable = pairs.iter().filter(is_alike).count() * 2 > pairs.len();
        is_comparable.then_some(Self { sides, pairs, partners, references, addresses })
    }

    pub(super) fn differing_functions(&self) -> Vec<[Function; 2]> {
        let crossed = self.with_crossed_accesses();
        let differs = |pair: &&[Function; 2]| {
            crossed.contains(&pair[0].entry) || !(self.is_same(**pair) || self.has_hook(**pair))
        };
        self.pairs.iter().filter(differs).copied().collect()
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
                    self.addresses.have_same_name(operands) != Some(false)
                }
                (Opcode::Const, Role::Either | Role::Indexed(_)) => {
                    operands[0] == operands[1] || self.addresses.are_of_one_object(operands)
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
        let is_zeroed =
            |each: &&Reference| each.stride.is_none() && self.sides[0].is_zeroed(each.addresses[0]);
        let zeroed = Vec::from_iter(self.references.iter().filter(is_zeroed).copied());
        let is_crossed = |both: [u32; 2]| {
            let from = zeroed.partition_point(|other| other.addresses[0] + NEAR < both[0]);
            let near = zeroed[from..].iter().map(|other| other.addresses);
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
        zeroed.iter().filter(|each| is_crossed(each.addresses)).map(|each| each.function).collect()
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

    /// Whether two words of data are the same, or lead to the same, as those of a `switch` do.
    pub(super) fn is_same_word(&self, words: [Word<'_>; 2]) -> bool {
        let [ours, theirs] =
            [0, 1].map(|i| self.sides[i].0.function_at(CodeAddress(words[i].bits)));
        let is_case = |(ours, theirs): (&Function, &Function)| {
            self.partners.get(&ours.entry) == Some(&theirs.entry)
        };
        ours.zip(theirs).is_some_and(is_case) || self.addresses.is_same_word(words)
    }
}

/// The two functions have the same opcodes.
fn references(sides: [Listing<'_>; 2], pair: [Function; 2]) -> impl Iterator<Item = Reference> {
    let [ours, theirs] = [0, 1].map(|i| sides[i].code(pair[i]));
    zip(zip(ours, theirs), roles(ours)).filter_map(move |((ours, theirs), role)| {
        let addresses = [ours, theirs].map(|at| at.operand.cast_unsigned());
        let stride = match role {
            Role::Loaded | Role::Stored => None,
            Role::Indexed(stride @ 1..) if addresses[0] != addresses[1] => Some(stride),
            _ => return None,
        };
        Some(Reference { addresses, stride, function: pair[0].entry })
    })
}

fn is_same_target(pair: [Function; 2], targets: [u32; 2]) -> bool {
    targets[0].wrapping_sub(pair[0].entry.0) == targets[1].wrapping_sub(pair[1].entry.0)
}
