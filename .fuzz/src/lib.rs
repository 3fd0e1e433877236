//! What the fuzz targets share.

use qvmkit_vm::{Caller, Engine, Fault, Host, Instance, Interpreter, Intrinsics, Limits, Module};

/// Enough to reach every instruction of a small module, and no more.
pub fn limits() -> Limits {
    Limits::default().with_fuel(Some(20_000))
}

/// Calls `vmMain` once, with traps that do nothing.
pub fn run(module: &Module) {
    /// Zeroing more than this for each input would only slow the search.
    const MOST_MEMORY: u32 = 4 << 20;
    if module.memory_size() <= MOST_MEMORY
        && let Ok(program) = Interpreter.prepare(module, &Intrinsics::none())
        && let Err(fault) = Instance::new(&program, limits()).call(&mut Idle, &[0])
    {
        std::hint::black_box(format!("{fault}{}", fault.backtrace()));
    }
}

struct Idle;

impl Host for Idle {
    fn trap(&mut self, _: u32, _: &mut Caller<'_>) -> Result<i32, Fault> {
        Ok(0)
    }
}

/// The built-in arena with another lump in place of its own.
pub fn arena_with_lump(index: usize, lump: &[u8]) -> Vec<u8> {
    let mut bsp = qvmkit_world::arena::bsp().to_vec();
    let entry = [bsp.len() as u32, lump.len() as u32].map(u32::to_le_bytes);
    bsp[lump_entry(index)..][..8].copy_from_slice(entry.as_flattened());
    bsp.extend(lump);
    bsp
}

/// Where the header of a BSP file holds the offset and the length of a lump.
pub fn lump_entry(index: usize) -> usize {
    8 + 8 * index
}
