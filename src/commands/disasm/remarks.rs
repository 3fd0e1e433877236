//! Guesses what a constant stands for. The bytecode does not say, so these are only comments.

use qvmkit_vm::{Address, Image, Module, Opcode, STACK_SIZE};

use crate::modules::is_identifier;

/// Longer strings are cut short.
const SHOWN_TEXT: usize = 60;
/// A smaller number is more likely a count than the address of a variable.
const LEAST_ADDRESS: u32 = 1024;
/// As integers, the floats in this range are implausibly large.
const LIKELY_FLOATS: std::ops::Range<f32> = 1e-6..1e10;

/// A remark on a constant, given the instruction that follows it.
pub(super) fn about_constant(module: &Module, value: i32, next: Option<Opcode>) -> Option<String> {
    let is_loaded = matches!(next, Some(Opcode::Load1 | Opcode::Load2 | Opcode::Load4));
    string(module.image(), value as usize)
        .or_else(|| variable(module, value as u32, is_loaded))
        .or_else(|| float(value))
}

fn string(image: &Image, address: usize) -> Option<String> {
    let (before, text) = image.lit.split_at_checked(address.checked_sub(image.data.len())?)?;
    let text = &text[..text.len().min(SHOWN_TEXT)];
    let len = text.iter().position(|&byte| byte == 0);
    let (text, more) = len.map_or((text, "..."), |len| (&text[..len], ""));
    let is_start =
        before.last().is_none_or(|&byte| byte == 0) && address < image.data.len() + image.lit.len();
    is_start.then(|| format!("\"{}\"{more}", text.escape_ascii()))
}

fn variable(module: &Module, address: u32, is_loaded: bool) -> Option<String> {
    let image = module.image();
    let bss = (image.data.len() + image.lit.len()) as u32;
    let is_in_bss = (bss..bss + image.bss_len.saturating_sub(STACK_SIZE)).contains(&address);
    let (name, offset) =
        module.symbols()?.variable(Address(address)).filter(|(name, _)| is_identifier(name))?;
    match offset {
        0 if is_loaded || is_in_bss || address >= LEAST_ADDRESS => Some(name.to_owned()),
        _ if is_in_bss || (is_loaded && address < bss) => Some(format!("{name}+{offset}")),
        _ => None,
    }
}

fn float(bits: i32) -> Option<String> {
    let value = f32::from_bits(bits as u32);
    LIKELY_FLOATS.contains(&value.abs()).then(|| format!("{value:?}f"))
}
