//! Recovers the table behind a computed jump.

use qvmkit_vm::{Function, Image, Instruction, Opcode};

/// The range checks of a switch lie within this many instructions before its jump.
const PREAMBLE: usize = 24;

pub(super) struct Switch {
    /// Each value, and the instruction that it leads to.
    pub(super) cases: Vec<(i32, usize)>,
}

impl Switch {
    /// The switch whose `JUMP` is instruction `at`, if it has the shape that C compilers give it:
    /// a check against the lowest and the highest case, then `CONST base; ADD; LOAD4; JUMP`.
    pub(super) fn at(image: &Image, function: &Function, at: usize) -> Option<Self> {
        use Opcode::*;
        let code = &image.code[function.entry.index().max(at.saturating_sub(PREAMBLE))..=at];
        let (before, tail) = code.split_last_chunk::<4>()?;
        if tail.map(|found| found.opcode) != [Const, Add, Load4, Jump] {
            return None;
        }
        let target = |value: i32| {
            let address = tail[0].operand.wrapping_add(value.wrapping_mul(4));
            let word = image.data.get(usize::try_from(address).ok()?..)?.first_chunk()?;
            Some(u32::from_le_bytes(*word) as usize)
                .filter(|target| function.range().contains(target))
        };
        let values =
            bound(before, [Lti, Ltu]).unwrap_or(0)..=bound(before, [Gti, Gtu]).unwrap_or(i32::MAX);
        Some(Self { cases: values.map_while(|value| Some((value, target(value)?))).collect() })
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = usize> {
        self.cases.iter().map(|&(_, target)| target)
    }
}

/// The constant that the last of these branches compares with. lcc may keep it in a local.
fn bound(code: &[Instruction], branches: [Opcode; 2]) -> Option<i32> {
    let branch = code.iter().rposition(|found| branches.contains(&found.opcode))?;
    match code[..branch] {
        [.., Instruction { opcode: Opcode::Const, operand }] => Some(operand),
        [.., local, Instruction { opcode: Opcode::Load4, .. }] => {
            let is_stored = |[to, value, store]: &&[Instruction; 3]| {
                *to == local && (value.opcode, store.opcode) == (Opcode::Const, Opcode::Store4)
            };
            code[..branch].array_windows().rfind(is_stored).map(|[_, value, _]| value.operand)
        }
        _ => None,
    }
}
