//! What Quake3e refuses or miscompiles. Its verifier reads the code from top to bottom, so unlike
//! ours it judges dead code too.

use qvmkit_syscalls::Side;
use qvmkit_vm::Opcode::{self, *};
use qvmkit_vm::{Callee, CodeAddress, Function, Instruction, Module, OperandKind};

use super::{Header, overflows_hunk, segments_len};
use crate::ModuleKind;

/// It refuses a frame this large.
const FRAME: u32 = 0x1_0000;
/// It refuses an operand stack this deep.
const OPERANDS: usize = 30;
/// How far above its frame a function may look for parameters.
const PARAMETERS: i32 = 256;
/// The start of a frame belongs to the engine.
const RESERVED: i32 = 8;

pub(super) fn refusal(module: &Module, header: &Header) -> Option<String> {
    if header.has_gaps {
        return Some("the file has bytes between or after its sections".to_owned());
    }
    let verifier = Verifier::new(module);
    let hunk_megs = if verifier.side == Side::Game { 56 } else { 128 };
    overflows_hunk(module.memory_size().into(), hunk_megs).or_else(|| {
        let mut functions = module.functions().iter();
        let (at, problem) = functions.try_for_each(|function| verifier.function(function)).err()?;
        Some(format!("instruction {at} {problem}"))
    })
}

pub(super) fn miscompilation(module: &Module) -> Option<String> {
    let verifier = Verifier::new(module);
    let mut places = module.functions().iter().flat_map(|function| verifier.lost_results(function));
    let first = module.function_at(CodeAddress(places.next()? as u32))?;
    let others = match places.count() {
        0 => String::new(),
        1 => " and in one more place".to_owned(),
        more => format!(" and in {more} more places"),
    };
    Some(format!(
        "Quake3e's JIT computes wrong numbers in {}{others}: it loses a trap's float result that is \
         used straight from the operand stack. If qvm 0.1.0 built this module, build it again",
        module.function_name(first.entry)
    ))
}

/// An instruction's number, and what is wrong with it.
type Problem = (usize, &'static str);

/// An instruction, and the operand stack before it.
struct Step {
    at: usize,
    depth: usize,
    /// The instructions that made its operands, the top one last.
    sources: Vec<usize>,
}

struct Verifier<'a> {
    module: &'a Module,
    code: &'a [Instruction],
    side: Side,
}

impl<'a> Verifier<'a> {
    fn new(module: &'a Module) -> Self {
        let is_game = matches!(ModuleKind::of(module), ModuleKind::Game | ModuleKind::Unknown);
        let side = if is_game { Side::Game } else { Side::Cgame };
        Self { module, code: &module.image().code, side }
    }

    fn steps(&self, function: &Function) -> impl Iterator<Item = Step> {
        function.range().scan(Vec::new(), |stack, at| {
            let (opcode, depth) = (self.code[at].opcode, stack.len());
            let sources = stack.split_off(depth.saturating_sub(opcode.pops()));
            stack.extend(std::iter::repeat_n(at, opcode.pushes()));
            Some(Step { at, depth, sources })
        })
    }

    fn function(&self, function: &Function) -> Result<(), Problem> {
        let (code, start) = (&self.code[function.range()], function.entry.index());
        if function.frame >= FRAME || !function.frame.is_multiple_of(4) {
            return Err((start, "makes a frame that is too large or not a multiple of 4"));
        }
        let is_ending = |[a, b]: &[Instruction; 2]| (a.opcode, b.opcode) == (Push, Leave);
        if code.array_windows().position(is_ending) != code.len().checked_sub(2) {
            return Err((start, "starts a function that does not end at its first PUSH and LEAVE"));
        }
        let depths: Vec<_> = self.steps(function).map(|step| step.depth).collect();
        self.steps(function).try_for_each(|step| {
            let problem = (self.stack(function, &step))
                .or_else(|| self.control(function, &step, &depths))
                .or_else(|| self.access(function, &step));
            problem.map_or(Ok(()), |problem| Err((step.at, problem)))
        })
    }

    fn stack(&self, function: &Function, step: &Step) -> Option<&'static str> {
        let Instruction { opcode, operand } = self.code[step.at];
        Some(match opcode {
            _ if step.depth < opcode.pops() => "lacks an operand",
            _ if step.depth - opcode.pops() + opcode.pushes() >= OPERANDS => {
                "has too many operands waiting"
            }
            Leave if step.depth > 1 => "returns with spare operands",
            Leave if operand as u32 != function.frame => "drops another frame than ENTER made",
            Pop if !self.may_be_dropped(step.sources[0]) => {
                "discards a value unused, which its JIT refuses"
            }
            _ => return None,
        })
    }

    /// `depths` has the depth of the operand stack at each of the function's instructions.
    fn control(&self, function: &Function, step: &Step, depths: &[usize]) -> Option<&'static str> {
        let Instruction { opcode, operand } = self.code[step.at];
        let target = match (opcode, self.constant_before(step.at)) {
            (Call, Some(0)) => return Some("calls vmMain"),
            (Call, Some(entry @ 1..)) => {
                let callee = self.module.function_id(CodeAddress(entry as u32));
                return callee.is_none().then_some("calls what is not a function");
            }
            (Jump, Some(target)) if target as usize == step.at - 1 => {
                return Some("jumps to itself, as `for (;;);` does");
            }
            (Jump, Some(target)) => target as usize,
            _ if opcode.operand() == OperandKind::Target => operand as usize,
            _ => return None,
        };
        let start = function.entry.index();
        if !(start + 1..function.end.index() - 1).contains(&target) {
            return Some("jumps out of its function");
        }
        (depths[target - start] != step.depth - opcode.pops())
            .then_some("jumps to where another number of operands is waiting")
    }

    fn access(&self, function: &Function, step: &Step) -> Option<&'static str> {
        let Instruction { opcode, operand } = self.code[step.at];
        let (frame, size) = (function.frame as i32, segments_len(self.module) as i64);
        // Of a store or a copy it checks only the first byte.
        let (addresses, len) = match opcode {
            Arg if operand % 4 != 0 || !(RESERVED..frame).contains(&operand) => {
                return Some("stores an argument outside its frame");
            }
            BlockCopy if i64::from(operand) >= size => {
                return Some("copies all of memory, or more");
            }
            BlockCopy => (&step.sources[..], 1),
            Store1 | Store2 | Store4 => (&step.sources[..1], 1),
            Load1 | Load2 | Load4 if step.sources[0] == step.at - 1 => {
                (&step.sources[..], 1 << (opcode as u8 - Load1 as u8))
            }
            _ => return None,
        };
        addresses.iter().find_map(|&source| match self.code[source] {
            Instruction { opcode: Local, operand } => {
                let is_inside = (RESERVED..frame + PARAMETERS).contains(&operand);
                (!is_inside).then_some("uses a local outside its frame")
            }
            Instruction { opcode: Const, operand } => {
                let is_inside = (0..=size - len).contains(&operand.into());
                (!is_inside).then_some("uses an address outside memory")
            }
            _ => None,
        })
    }

    /// The instructions that take as a float what a trap has left in an integer register.
    fn lost_results(&self, function: &Function) -> impl Iterator<Item = usize> {
        // A later call puts every result where the JIT looks for it.
        let mut last_call = None;
        self.steps(function).filter_map(move |Step { at, sources, .. }| {
            let opcode = self.code[at].opcode;
            let is_lost = last_call.is_some_and(|call| {
                takes_floats(opcode) && sources.contains(&call) && self.trap_at(call).is_some()
            });
            if opcode == Call && !self.is_inlined(at) {
                last_call = Some(at);
            }
            is_lost.then_some(at)
        })
    }

    fn may_be_dropped(&self, source: usize) -> bool {
        matches!(self.code[source].opcode, Push | Call) && !self.is_inlined(source)
    }

    /// Whether the instruction calls a trap that the JIT has an instruction for.
    fn is_inlined(&self, at: usize) -> bool {
        let name = self.trap_at(at).and_then(|number| self.side.trap_name(number));
        matches!(name, Some("sqrt" | "floor" | "ceil"))
    }

    fn trap_at(&self, at: usize) -> Option<u32> {
        (self.code[at].opcode == Call).then(|| Callee::of(self.code, at).trap())?
    }

    fn constant_before(&self, at: usize) -> Option<i32> {
        let before = self.code[at.checked_sub(1)?];
        (before.opcode == Const).then_some(before.operand)
    }
}

fn takes_floats(opcode: Opcode) -> bool {
    matches!(opcode, Eqf | Nef | Ltf | Lef | Gtf | Gef | Negf | Addf | Subf | Divf | Mulf | Cvfi)
}
