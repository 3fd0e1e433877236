//! What counts towards the time limit.

use std::thread::sleep;
use std::time::Duration;

use qvmkit_vm::Opcode::{Call, Const, Enter, Leave, Pop};
use qvmkit_vm::backend::{Activation, Executable, Stopwatch};
use qvmkit_vm::{
    Caller, Engine, Fault, FaultKind, Host, Image, Instance, Instruction, Interpreter, Intrinsics,
    Limits, Module, Program, STACK_SIZE,
};

const LIMIT: Duration = Duration::from_millis(500);

/// Each trap takes longer than the limit.
struct SlowHost(u32);

impl Host for SlowHost {
    fn trap(&mut self, _: u32, _: &mut Caller<'_>) -> Result<i32, Fault> {
        self.0 += 1;
        sleep(2 * LIMIT);
        Ok(0)
    }
}

/// Compiles for longer than the limit, and then reads the clock.
struct SlowCompiler(Stopwatch);

impl Executable for SlowCompiler {
    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        self.0.time(|| sleep(2 * LIMIT));
        activation.refuel().map(|()| 0)
    }

    fn compile_time(&self) -> Duration {
        self.0.total()
    }
}

fn two_traps() -> Module {
    let code = [(Enter, 8), (Const, -1), (Call, 0), (Pop, 0), (Const, -1), (Call, 0), (Leave, 8)];
    let code = code.map(|(opcode, operand)| Instruction::new(opcode, operand)).into();
    Module::new(Image { code, bss_len: STACK_SIZE, ..Image::default() }).unwrap()
}

fn call(program: &Program, host: &mut SlowHost) -> Result<i32, Fault> {
    Instance::new(program, Limits::default().with_time(Some(LIMIT))).call(host, &[])
}

#[test]
fn no_trap_follows_the_one_that_used_up_the_time() {
    let program = Interpreter.prepare(&two_traps(), &Intrinsics::none()).unwrap();
    let mut host = SlowHost(0);
    let fault = call(&program, &mut host).unwrap_err();
    assert!(matches!(fault.kind(), FaultKind::TimedOut(_)) && host.0 <= 1);
}

#[test]
fn waiting_for_a_compiler_does_not_count() {
    let program = Program::new(&two_traps(), SlowCompiler(Stopwatch::default()));
    assert!(call(&program, &mut SlowHost(0)).is_ok());
}
