//! What a host may do to a running module, on every engine.

use std::panic::{self, AssertUnwindSafe};

use qvmkit_jit::Jit;
use qvmkit_vm::Opcode::{Add, Call, Const, Enter, Leave};
use qvmkit_vm::{
    Caller, Engine, Fault, Host, Image, Instance, Instruction, Interpreter, Intrinsics, Limits,
    Module, Program, STACK_SIZE,
};

/// A module that returns the sum of two traps, once for each engine.
fn programs() -> [Program; 3] {
    let code = [(Enter, 8), (Const, -1), (Call, 0), (Const, -1), (Call, 0), (Add, 0), (Leave, 8)];
    let code = code.map(|(opcode, operand)| Instruction::new(opcode, operand)).into();
    let module = Module::new(Image { code, bss_len: STACK_SIZE, ..Image::default() }).unwrap();
    let engines: [&dyn Engine; 3] = [&Interpreter, &Jit::new(), &Jit::new().impatient()];
    engines.map(|engine| engine.prepare(&module, &Intrinsics::none()).unwrap())
}

fn instance(program: &Program) -> Instance {
    Instance::new(program, Limits::default())
}

fn call(instance: &mut Instance, serve: impl FnMut(&mut Caller<'_>) -> i32) -> i32 {
    struct Closure<F>(F);
    impl<F: FnMut(&mut Caller<'_>) -> i32> Host for Closure<F> {
        fn trap(&mut self, _: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
            Ok(self.0(caller))
        }
    }
    instance.call(&mut Closure(serve), &[0]).unwrap()
}

#[test]
fn a_panic_in_a_trap_passes_through_and_the_instance_lives_on() {
    for program in programs() {
        let mut instance = instance(&program);
        let result =
            panic::catch_unwind(AssertUnwindSafe(|| call(&mut instance, |_| panic::panic_any(7))));
        assert_eq!(result.unwrap_err().downcast_ref(), Some(&7));
        assert_eq!(call(&mut instance, |_| 2), 4);
    }
}

#[test]
fn a_trap_may_lend_the_memory_to_another_engine() {
    let programs = programs();
    for (lender, borrower) in programs.iter().flat_map(|a| programs.iter().map(move |b| (a, b))) {
        let mut borrower = instance(borrower);
        let result = call(&mut instance(lender), |caller| {
            std::mem::swap(caller.memory_mut(), borrower.memory_mut());
            let result = call(&mut borrower, |_| 5);
            std::mem::swap(caller.memory_mut(), borrower.memory_mut());
            result
        });
        assert_eq!(result, 20);
    }
}

#[test]
fn a_trap_that_keeps_the_memory_panics() {
    for program in programs() {
        let mut other = instance(&program);
        let steal = |caller: &mut Caller<'_>| {
            std::mem::swap(caller.memory_mut(), other.memory_mut());
            0
        };
        let result = panic::catch_unwind(AssertUnwindSafe(|| call(&mut instance(&program), steal)));
        assert_eq!(result.unwrap_err().downcast_ref(), Some(&"a trap replaced the guest's memory"));
    }
}

#[test]
fn threads_share_a_program() {
    for program in &programs() {
        std::thread::scope(|scope| {
            for number in 0..4 {
                scope.spawn(move || {
                    let mut instance = instance(program);
                    (0..100).for_each(|_| assert_eq!(call(&mut instance, |_| number), 2 * number));
                });
            }
        });
    }
}
