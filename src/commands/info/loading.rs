//! The reasons why other engines refuse a module that ours has verified.

use qvmkit_vm::{Function, Image, Instruction, Module, Opcode, Version};
use serde::Serialize;

/// Quake3e refuses a frame this large.
const QUAKE3E_FRAME: u32 = 0x1_0000;
/// Quake3e refuses an operand stack this deep.
const QUAKE3E_OPERANDS: usize = 30;
/// How far above its frame Quake3e lets a function look for parameters.
const QUAKE3E_PARAMETERS: i32 = 256;
/// The start of a frame belongs to the engine.
const RESERVED: i32 = 8;

#[derive(Serialize)]
pub(super) struct Verdict {
    pub(super) engine: &'static str,
    loads: bool,
    pub(super) reason: Option<String>,
}

pub(super) fn verdicts(module: &Module, file: &[u8]) -> Vec<Verdict> {
    let image = module.image();
    let reasons = [
        ("retail", retail(image)),
        ("ioquake3", ioquake3(image)),
        ("Quake3e", quake3e(module, file)),
    ];
    reasons.map(|(engine, reason)| Verdict { engine, loads: reason.is_none(), reason }).into()
}

fn retail(image: &Image) -> Option<String> {
    let reason = "Quake III Arena 1.32 knows only version 1 files, which `qvm asm -vq3` writes";
    (image.version != Version::V1).then(|| reason.to_owned())
}

fn ioquake3(image: &Image) -> Option<String> {
    if let Some(at) = image.code.iter().position(|found| found.opcode == Opcode::Ignore) {
        return Some(format!("its JIT refuses the IGNORE at instruction {at}"));
    }
    let wild = image.jump_targets.iter().find(|&&target| target as usize >= image.code.len())?;
    Some(format!("its JIT refuses the jump target {wild}, which lies past the code"))
}

fn quake3e(module: &Module, file: &[u8]) -> Option<String> {
    if has_gaps(module.image().version, file) {
        return Some("the file has bytes between or after its sections".to_owned());
    }
    module.functions().iter().find_map(|function| {
        let (at, problem) = quake3e_function(module.image(), function)?;
        Some(format!("instruction {at} {problem}"))
    })
}

fn has_gaps(version: Version, file: &[u8]) -> bool {
    let mut words = file.as_chunks().0.iter().map(|&word| u64::from(u32::from_le_bytes(word)));
    let [_, _, code_at, code, data_at, data, lit, _, targets] =
        std::array::from_fn(|_| words.next().unwrap_or(0));
    let targets = if version == Version::V1 { 0 } else { targets };
    code_at + code != data_at || data_at + data + lit + targets != file.len() as u64
}

/// The first instruction of a function that Quake3e objects to, and why.
fn quake3e_function(image: &Image, function: &Function) -> Option<(usize, &'static str)> {
    let code = &image.code[function.range()];
    let start = function.entry.index();
    if function.frame >= QUAKE3E_FRAME || !function.frame.is_multiple_of(4) {
        return Some((start, "makes a frame that is too large or not a multiple of 4"));
    }
    let is_ending =
        |[a, b]: &[Instruction; 2]| (a.opcode, b.opcode) == (Opcode::Push, Opcode::Leave);
    if code.array_windows().position(is_ending) != code.len().checked_sub(2) {
        return Some((start, "starts a function that does not end at its first PUSH and LEAVE"));
    }
    // The instruction that made each operand.
    let mut operands: Vec<Instruction> = Vec::new();
    for (at, &user) in (start..).zip(code) {
        let first = operands.len().saturating_sub(user.opcode.pops());
        // A store's second operand is its value, to which no rule applies.
        let sources =
            operands[first..].iter().take(if user.opcode == Opcode::BlockCopy { 2 } else { 1 });
        let mut problems =
            sources.filter_map(|&source| quake3e_use(image, function, at, user, source));
        if let Some(problem) = problems.next() {
            return Some((at, problem));
        }
        operands.splice(first.., std::iter::repeat_n(user, user.opcode.pushes()));
        if operands.len() >= QUAKE3E_OPERANDS {
            return Some((at, "has too many operands waiting"));
        }
    }
    None
}

/// What is wrong with an instruction that takes an operand made by `source`.
fn quake3e_use(
    image: &Image,
    function: &Function,
    at: usize,
    user: Instruction,
    source: Instruction,
) -> Option<&'static str> {
    use Opcode::*;
    let (frame, value) = (function.frame as i32, source.operand);
    let size = (image.data.len() + image.lit.len()) as u64 + u64::from(image.bss_len);
    let accessed = match user.opcode {
        Load1 | Store1 => 1,
        Load2 | Store2 => 2,
        Load4 | Store4 => 4,
        BlockCopy => u64::from(user.operand as u32),
        _ => 0,
    };
    match (source.opcode, user.opcode) {
        (Const, Call) if value == 0 => Some("calls vmMain"),
        (Const, Jump) if value as usize == at - 1 => Some("jumps to itself, as `for (;;);` does"),
        (Const | Load1 | Load2 | Load4, Pop) => {
            Some("discards a value unused, which its JIT refuses")
        }
        (_, Arg) if user.operand % 4 != 0 || !(RESERVED..frame).contains(&user.operand) => {
            Some("stores an argument outside its frame")
        }
        _ if accessed == 0 => None,
        _ if accessed > size => Some("copies more than all of memory"),
        (Local, _) if !(RESERVED..frame + QUAKE3E_PARAMETERS).contains(&value) => {
            Some("uses a local outside its frame")
        }
        (Const, _) if u64::from(value as u32) + accessed > size => {
            Some("uses an address outside memory")
        }
        _ => None,
    }
}
