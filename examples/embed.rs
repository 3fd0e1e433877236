//! Runs a module with traps of our own: `cargo run --example embed -- testdata/lcc/flow.qvm`.

use std::io::{self, Write};

use anyhow::Context;
use qvmkit_jit::Jit;
use qvmkit_vm::{Caller, Engine, Fault, FaultKind, Host, Instance, Intrinsics, Limits, Module};

const TRAP_PRINT: u32 = 0;

struct Console;

impl Host for Console {
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        match number {
            TRAP_PRINT => {
                let text = caller.memory().c_str(caller.arg_address(0))?;
                io::stdout().write_all(text).map_err(Fault::host)?;
                Ok(0)
            }
            _ => Err(FaultKind::UnknownTrap(number).into()),
        }
    }
}

fn main() -> anyhow::Result<()> {
    let module = Module::open(std::env::args_os().nth(1).context("give a .qvm file")?)?;
    let program = Jit::new().prepare(&module, &Intrinsics::none())?;
    let result = Instance::new(&program, Limits::default()).call(&mut Console, &[0]);
    println!("vmMain returned {}", result.inspect_err(|fault| eprint!("{}", fault.backtrace()))?);
    Ok(())
}
