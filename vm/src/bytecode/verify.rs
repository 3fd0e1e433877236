//! Checks the structure that every engine relies on.
//!
//! After this pass, each function has one frame size, branches stay inside it, and the operand
//! stack has one known depth at each reachable instruction. Calls and `JUMP`s to bad targets are
//! left to fault when they run, so that dead code cannot keep a module from loading.

use super::{CodeAddress, FIRST_ARGUMENT, Function, Instruction, Opcode, OperandKind};

/// The deepest operand stack within one function. q3lcc's output stays under 20.
const MAX_DEPTH: usize = 250;
const MAX_FRAME: i32 = 1 << 24;

/// Why a module's code cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the code is malformed at instruction {at}: {problem}")]
pub struct VerifyError {
    at: CodeAddress,
    problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("the module does not start with ENTER")]
    NoEntry,
    #[error("a frame cannot have {0} bytes")]
    BadFrame(i32),
    #[error("a function with a frame under {FIRST_ARGUMENT} bytes cannot make a call")]
    FrameTooSmallToCall,
    #[error("LEAVE drops {dropped} bytes from a frame of {frame}")]
    FrameMismatch { dropped: i32, frame: u32 },
    #[error("the branch to {0} leaves its function")]
    StrayBranch(i32),
    #[error("execution runs off the end of the function")]
    FallsOffEnd,
    #[error("{0} lacks an operand on the stack")]
    Underflow(Opcode),
    #[error("the operand stack grows past {MAX_DEPTH} values")]
    Overflow,
    #[error("one path arrives with {0} values on the operand stack and another with {1}")]
    DepthMismatch(u8, u8),
}

/// The operand depth before each instruction; `None` where execution cannot arrive.
pub(super) type Depths = Vec<Option<u8>>;

pub(super) fn verify(code: &[Instruction]) -> Result<(Vec<Function>, Depths), VerifyError> {
    if code.first().is_none_or(|first| first.opcode != Opcode::Enter) {
        return Err(VerifyError { at: CodeAddress(0), problem: Problem::NoEntry });
    }
    let mut depths = vec![None; code.len()];
    let mut functions = Vec::new();
    let mut start = 0;
    for body in code.chunk_by(|_, next| next.opcode != Opcode::Enter) {
        let (entry, frame) = (CodeAddress(start), body[0].operand);
        if !(0..MAX_FRAME).contains(&frame) {
            return Err(VerifyError { at: entry, problem: Problem::BadFrame(frame) });
        }
        start += body.len() as u32;
        let function = Function { entry, end: CodeAddress(start), frame: frame as u32 };
        Walk { code, function, depths: &mut depths, pending: Vec::new() }.run()?;
        functions.push(function);
    }
    Ok((functions, depths))
}

/// The target of the `JUMP` or `CALL` at `at`, if a `CONST` directly before supplies it.
pub fn constant_target(code: &[Instruction], at: usize) -> Option<CodeAddress> {
    let before = code[at - 1];
    (before.opcode == Opcode::Const).then_some(CodeAddress(before.operand as u32))
}

/// Follows every path through one function.
struct Walk<'a> {
    code: &'a [Instruction],
    function: Function,
    depths: &'a mut Depths,
    pending: Vec<(CodeAddress, u8)>,
}

impl Walk<'_> {
    fn run(mut self) -> Result<(), VerifyError> {
        let Function { entry, end, .. } = self.function;
        self.follow_from(entry)?;
        let body = entry.index()..end.index();
        let is_computed_jump = |at: usize| {
            self.code[at].opcode == Opcode::Jump
                && self.depths[at].is_some()
                && constant_target(self.code, at).is_none()
        };
        if body.clone().any(is_computed_jump) {
            // Whatever no branch reaches may be a case of a switch.
            for at in body {
                if self.depths[at].is_none() {
                    self.follow_from(CodeAddress(at as u32))?;
                }
            }
        }
        Ok(())
    }

    fn follow_from(&mut self, start: CodeAddress) -> Result<(), VerifyError> {
        self.pending.push((start, 0));
        while let Some((at, depth)) = self.pending.pop() {
            self.visit(at, depth).map_err(|problem| VerifyError { at, problem })?;
        }
        Ok(())
    }

    fn visit(&mut self, at: CodeAddress, depth: u8) -> Result<(), Problem> {
        match self.depths[at.index()].replace(depth) {
            Some(known) if known != depth => return Err(Problem::DepthMismatch(known, depth)),
            Some(_) => return Ok(()),
            None => {}
        }
        let Instruction { opcode, operand } = self.code[at.index()];
        let rest = usize::from(depth).checked_sub(opcode.pops());
        let after = rest.ok_or(Problem::Underflow(opcode))? + opcode.pushes();
        if after > MAX_DEPTH {
            return Err(Problem::Overflow);
        }
        let (after, frame) = (after as u8, self.function.frame);
        match opcode {
            Opcode::Leave if operand as u32 != frame => {
                return Err(Problem::FrameMismatch { dropped: operand, frame });
            }
            Opcode::Call if frame < FIRST_ARGUMENT => return Err(Problem::FrameTooSmallToCall),
            Opcode::Leave | Opcode::Undef => return Ok(()),
            Opcode::Jump => {
                let target = constant_target(self.code, at.index());
                let target = target.filter(|&target| self.function.can_jump_to(target));
                self.pending.extend(target.map(|target| (target, after)));
                return Ok(());
            }
            _ if opcode.operand() == OperandKind::Target => {
                let target = CodeAddress(operand as u32);
                if !self.function.can_jump_to(target) {
                    return Err(Problem::StrayBranch(operand));
                }
                self.pending.push((target, after));
            }
            _ => {}
        }
        let next = CodeAddress(at.0 + 1);
        if next == self.function.end {
            return Err(Problem::FallsOffEnd);
        }
        self.pending.push((next, after));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Opcode::*;

    fn problem(code: &[(Opcode, i32)]) -> Option<Problem> {
        let code: Vec<_> = code.iter().map(|&(op, w)| Instruction::new(op, w)).collect();
        verify(&code).err().map(|error| error.problem)
    }

    #[test]
    fn each_kind_of_malformed_code_is_named() {
        let zero = (Const, 0);
        let cases: &[(&[(Opcode, i32)], Problem)] = &[
            (&[], Problem::NoEntry),
            (&[zero, (Leave, 0)], Problem::NoEntry),
            (&[(Enter, -4), zero, (Leave, -4)], Problem::BadFrame(-4)),
            (&[(Enter, 0), zero, (Call, 0), (Leave, 0)], Problem::FrameTooSmallToCall),
            (&[(Enter, 8), zero, (Leave, 4)], Problem::FrameMismatch { dropped: 4, frame: 8 }),
            (&[(Enter, 8), zero, zero, (Eq, 9), zero, (Leave, 8)], Problem::StrayBranch(9)),
            (&[(Enter, 8), zero, zero, (Eq, 0), zero, (Leave, 8)], Problem::StrayBranch(0)),
            (&[(Enter, 8), zero], Problem::FallsOffEnd),
            (&[(Enter, 8), zero, (Add, 0), (Leave, 8)], Problem::Underflow(Add)),
            (&[(Enter, 8), zero, (Const, 1), (Jump, 0)], Problem::DepthMismatch(0, 1)),
        ];
        for (code, expected) in cases {
            assert_eq!(problem(code).as_ref(), Some(expected), "{code:?}");
        }
        let deep = [&[(Enter, 8)], &[zero; MAX_DEPTH + 1][..], &[(Leave, 8)]].concat();
        assert_eq!(problem(&deep), Some(Problem::Overflow));
    }

    #[test]
    fn dead_code_is_not_judged() {
        assert_eq!(problem(&[(Enter, 8), (Push, 0), (Leave, 8), (Add, 0)]), None);
    }
}
