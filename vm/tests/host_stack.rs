//! However this crate is built, the interpreter's use of the host's stack does not grow with the run.

use qvmkit_vm::Opcode::{self, *};
use qvmkit_vm::{
    Caller, Engine, Fault, Host, Image, Instance, Instruction, Interpreter, Intrinsic, Intrinsics,
    Limits, Module, OperandKind, STACK_SIZE,
};

const HOST_STACK: usize = 128 << 10;
/// No call takes less than 16 bytes.
const REPEATS: usize = HOST_STACK / 16;

struct NoTraps;

impl Host for NoTraps {
    fn trap(&mut self, number: u32, _: &mut Caller<'_>) -> Result<i32, Fault> {
        unreachable!("trap {number} is an intrinsic")
    }
}

/// Runs a statement many times over in straight code, where no fuel is paid.
fn repeat(statement: &[(Opcode, i32)]) {
    let mut code = vec![Instruction::new(Enter, 24)];
    for &(opcode, operand) in statement.iter().cycle().take(REPEATS * statement.len()) {
        let is_branch = opcode.operand() == OperandKind::Target;
        code.push(Instruction::new(
            opcode,
            if is_branch { code.len() as i32 + 1 } else { operand },
        ));
    }
    code.extend([Instruction::new(Const, 7), Instruction::new(Leave, 24)]);
    let module = Module::new(Image { code, bss_len: STACK_SIZE, ..Image::default() }).unwrap();
    let program =
        Interpreter.prepare(&module, &Intrinsics::none().with(0, Intrinsic::Atan2)).unwrap();
    let run = move || Instance::new(&program, Limits::default()).call(&mut NoTraps, &[3]).unwrap();
    let thread = std::thread::Builder::new().stack_size(HOST_STACK).spawn(run);
    assert_eq!(thread.unwrap().join().unwrap(), 7);
}

#[test]
fn straight_code_runs_on_a_small_stack() {
    let parameter = [(Local, 32), (Load4, 0)];
    for &opcode in Opcode::ALL.iter().filter(|&&opcode| opcode >= Eq) {
        let mut statement = parameter.repeat(opcode.pops());
        statement.push((opcode, if opcode.operand() == OperandKind::None { 0 } else { 8 }));
        if opcode.pushes() == 1 {
            statement.push((Arg, 8));
        }
        repeat(&statement);
    }
    repeat(&[(Const, -1), (Call, 0), (Arg, 8)]);
}
