//! What lies at an address of a module that has not been run.

use qvmkit_vm::{Address, CodeAddress, Function, Instruction, Module, STACK_SIZE};

#[derive(Clone, Copy)]
pub(super) struct Listing<'a>(pub(super) &'a Module);

impl<'a> Listing<'a> {
    pub(super) fn code(self, function: Function) -> &'a [Instruction] {
        &self.0.image().code[function.range()]
    }

    /// The function's opcodes, without their operands.
    pub(super) fn shape(self, function: Function) -> Vec<u8> {
        self.code(function).iter().map(|instruction| instruction.opcode as u8).collect()
    }

    /// The function that each call leads to, unless that is a trap or is not constant.
    pub(super) fn callees(self, function: Function) -> impl Iterator<Item = Option<Function>> {
        self.0.calls(function).map(move |call| self.function(call.callee.code()?.0))
    }

    /// The function that starts at this instruction.
    pub(super) fn function(self, entry: u32) -> Option<Function> {
        self.0.function_at(CodeAddress(entry)).copied().filter(|found| found.entry.0 == entry)
    }

    pub(super) fn function_name(self, entry: CodeAddress) -> Option<&'a str> {
        self.0.symbols()?.function(entry)
    }

    pub(super) fn variable(self, address: Address) -> Option<(&'a str, u32)> {
        self.0.symbols()?.variable(address)
    }

    pub(super) fn initial_word(self, address: i32) -> Option<i32> {
        let bytes = self.0.image().data.get(usize::try_from(address).ok()?..)?;
        bytes.first_chunk().map(|&word| i32::from_le_bytes(word))
    }

    /// Up to a vector's worth, as a variable may be the last of the data.
    pub(super) fn initial_words(self, address: i32) -> Option<&'a [u8]> {
        let start = usize::try_from(address).ok().filter(|start| start.is_multiple_of(4))?;
        self.0.image().data.get(start..)?.chunks(12).next()
    }

    pub(super) fn string(self, address: u32) -> Option<&'a [u8]> {
        let image = self.0.image();
        let text = image.lit.get((address as usize).checked_sub(image.data.len())?..)?;
        text.split(|&byte| byte == 0).next().filter(|string| string.len() < text.len())
    }

    pub(super) fn is_string(self, address: u32) -> bool {
        self.string(address).is_some()
    }

    pub(super) fn is_zeroed(self, address: u32) -> bool {
        let image = self.0.image();
        let start = (image.data.len() + image.lit.len()) as u32;
        (start..start + image.bss_len.saturating_sub(STACK_SIZE)).contains(&address)
    }

    pub(super) fn is_function(self, address: u32) -> bool {
        self.function(address).is_some()
    }
}
