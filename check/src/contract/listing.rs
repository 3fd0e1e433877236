//! What lies at an address of a module that has not been run.

use std::collections::BTreeSet;
use std::fmt;

use qvmkit_syscalls::Side;
use qvmkit_vm::{Address, Callee, CodeAddress, Function, Instruction, Module, Opcode, STACK_SIZE};

use super::roles::{Role, roles};
use crate::diagnosis::wording;

#[derive(Clone, Copy)]
pub(crate) struct Listing<'a>(pub(crate) &'a Module);

/// A word of initialised data.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub(super) bits: u32,
    /// The string that starts at that address.
    pub(super) text: Option<&'a [u8]>,
}

impl<'a> Listing<'a> {
    pub(super) fn code(self, function: Function) -> &'a [Instruction] {
        &self.0.image().code[function.range()]
    }

    /// The function's opcodes, without their operands.
    pub(crate) fn shape(self, function: Function) -> Vec<u8> {
        self.code(function).iter().map(|instruction| instruction.opcode as u8).collect()
    }

    /// The function that each call leads to, unless that is a trap or is not constant.
    pub(super) fn callees(self, function: Function) -> impl Iterator<Item = Option<Function>> {
        self.0.calls(function).map(move |call| self.function(call.callee.code()?.0))
    }

    /// The entries of these functions, and of all that they call by name.
    pub(crate) fn call_tree(self, roots: impl IntoIterator<Item = u32>) -> BTreeSet<CodeAddress> {
        self.closure(roots, |_, next| next.opcode == Opcode::Call)
    }

    /// These functions, and all that nothing leads to but by way of them.
    pub(crate) fn own_tree(self, roots: &BTreeSet<CodeAddress>) -> BTreeSet<CodeAddress> {
        let is_other = |entry: u32| !roots.contains(&CodeAddress(entry));
        let others = self.closure([0], |entry, _| is_other(entry));
        &self.call_tree(roots.iter().map(|root| root.0)) - &others
    }

    /// The functions that make a call which `is_wanted`.
    pub(crate) fn callers(self, is_wanted: impl Fn(Callee) -> bool) -> BTreeSet<CodeAddress> {
        let calls_it = |caller: &&Function| self.0.calls(**caller).any(|c| is_wanted(c.callee));
        self.0.functions().iter().filter(calls_it).map(|caller| caller.entry).collect()
    }

    /// Those that make a trap of this name.
    pub(crate) fn trap_callers(self, side: Side, name: &str) -> BTreeSet<CodeAddress> {
        self.callers(|callee| callee.trap().and_then(|number| side.trap_name(number)) == Some(name))
    }

    /// A call tree through each constant that `follows` accepts, with the instruction after it.
    fn closure(
        self,
        roots: impl IntoIterator<Item = u32>,
        follows: impl Fn(u32, &Instruction) -> bool,
    ) -> BTreeSet<CodeAddress> {
        let (mut tree, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(entry) = pending.pop() {
            if let Some(function) = self.function(entry).filter(|found| tree.insert(found.entry)) {
                let constants = self.code(function).array_windows().filter_map(|[at, next]| {
                    let value = at.operand.cast_unsigned();
                    (at.opcode == Opcode::Const && follows(value, next)).then_some(value)
                });
                // `vmMain` is at 0, but that is never what a zero means.
                pending.extend(constants.filter(|&n| n != 0));
            }
        }
        tree
    }

    /// The functions that `vmMain` or a table can lead to.
    pub(crate) fn reachable(self) -> BTreeSet<CodeAddress> {
        let words = self.0.image().data.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        self.closure(words.chain([0]), |_, _| true)
    }

    /// Whether a function, or any that it calls, writes to this address by name.
    pub(crate) fn is_stored_within(self, root: CodeAddress, address: Address) -> bool {
        self.call_tree([root.0]).into_iter().filter_map(|entry| self.function(entry.0)).any(
            |function| {
                let code = self.code(function);
                std::iter::zip(code, roles(code)).any(|(at, role)| {
                    role == Role::Stored && at.operand.cast_unsigned() == address.0
                })
            },
        )
    }

    /// The numbers that a function, or any that it calls, has in its code or reads from the data.
    pub(crate) fn constants_within(self, root: CodeAddress) -> impl Iterator<Item = u32> {
        let functions =
            self.call_tree([root.0]).into_iter().filter_map(move |at| self.function(at.0));
        let pairs = functions.flat_map(move |function| self.code(function).array_windows());
        pairs.filter(|[at, _]| at.opcode == Opcode::Const).filter_map(move |[at, next]| {
            let operand = at.operand.cast_unsigned();
            match next.opcode {
                Opcode::Load4 => Some(self.word(operand)?.bits),
                Opcode::Call | Opcode::Jump => None,
                _ => Some(operand),
            }
        })
    }

    /// The function that starts at this instruction.
    pub(super) fn function(self, entry: u32) -> Option<Function> {
        self.0.function_at(CodeAddress(entry)).copied().filter(|found| found.entry.0 == entry)
    }

    /// The function's place among all.
    pub(super) fn index(self, function: Function) -> usize {
        self.0.functions().partition_point(|other| other.entry < function.entry)
    }

    pub(crate) fn function_name(self, entry: CodeAddress) -> Option<&'a str> {
        self.0.symbols()?.function(entry)
    }

    pub(crate) fn variable(self, address: u32) -> Option<(&'a str, u32)> {
        self.0.symbols()?.variable(Address(address))
    }

    pub(super) fn word(self, address: u32) -> Option<Word<'a>> {
        let bytes = self.0.image().data.get(address as usize..)?.first_chunk()?;
        let bits = u32::from_le_bytes(*bytes);
        let starts_string = self.string(bits.wrapping_sub(1)).is_none_or(<[u8]>::is_empty);
        Some(Word { bits, text: self.string(bits).filter(|_| starts_string) })
    }

    /// From this address to the end of the data.
    pub(super) fn words(self, address: u32) -> impl Iterator<Item = Word<'a>> + Clone {
        (address..u32::MAX).step_by(4).map_while(move |address| self.word(address))
    }

    /// From this address to the end of the segment that holds strings and arrays of `char`.
    pub(super) fn bytes(self, address: u32) -> Option<&'a [u8]> {
        let image = self.0.image();
        image.lit.get((address as usize).checked_sub(image.data.len())?..)
    }

    pub(crate) fn string(self, address: u32) -> Option<&'a [u8]> {
        let text = self.bytes(address)?;
        text.split(|&byte| byte == 0).next().filter(|string| string.len() < text.len())
    }

    /// Zero is the null pointer, though `vmMain` is there.
    pub(super) fn is_entry(self, address: u32) -> bool {
        address != 0 && self.function(address).is_some()
    }

    pub(super) fn is_data(self, address: u32) -> bool {
        address.is_multiple_of(4) && (4..self.0.image().data.len() as u32).contains(&address)
    }

    pub(super) fn is_zeroed(self, address: u32) -> bool {
        let image = self.0.image();
        let start = (image.data.len() + image.lit.len()) as u32;
        (start..start + image.bss_len.saturating_sub(STACK_SIZE)).contains(&address)
    }
}

/// The same number, or the same string wherever it lies.
impl PartialEq for Word<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self.text, other.text) {
            (Some(ours), Some(theirs)) if ours == theirs => true,
            _ => self.bits == other.bits,
        }
    }
}

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text {
            Some(text) => write!(f, "\"{}\"", text.escape_ascii()),
            None => f.write_str(&wording::word(self.bits)),
        }
    }
}
