//! Executable memory. All of a module's code lies in one region, so calls can be relative.

use cranelift_codegen::binemit::Reloc;
use memmap2::{Mmap, MmapOptions};
use qvmkit_vm::EngineError;
use region::Protection;

use crate::codegen::{MachineCode, Relocation, Symbol};

/// A function starts on a cache line.
const ALIGNMENT: usize = 64;
/// The reach of a relative call.
const MAX_SIZE: usize = if cfg!(target_arch = "aarch64") { 128 << 20 } else { 1 << 30 };

pub(super) struct CodeMemory {
    region: Mmap,
    used: usize,
}

impl CodeMemory {
    /// Reserves address space. Pages cost nothing until they are used.
    pub(super) fn new(size: usize) -> Result<Self, EngineError> {
        let region = MmapOptions::new().len(size.min(MAX_SIZE)).map_anon();
        Ok(Self { region: region.and_then(|map| map.make_exec()).map_err(failed)?, used: 0 })
    }

    /// Links `code`, and returns the address at which it can now run.
    pub(super) fn add(
        &mut self,
        code: &mut MachineCode,
        resolve: impl Fn(Symbol) -> usize,
    ) -> Result<usize, EngineError> {
        let len = code.bytes.len();
        // Another thread may be running the code that shares the first page, which must therefore
        // stay executable. Where the system forbids that, start on a new page.
        let start = self
            .open(ALIGNMENT, len, Protection::READ_WRITE_EXECUTE)
            .or_else(|_| self.open(region::page::size(), len, Protection::READ_WRITE))?;
        for relocation in &code.relocations {
            relocate(&mut code.bytes, relocation, start.addr(), resolve(relocation.target))?;
        }
        // SAFETY: the range lies in the region, is writable, and holds no code yet.
        unsafe {
            start.copy_from_nonoverlapping(code.bytes.as_ptr(), len);
            region::protect(start, len, Protection::READ_EXECUTE).map_err(failed)?;
            clear_cache::clear_cache(start, start.add(len));
        }
        self.used = start.addr() + len - self.region.as_ptr().addr();
        Ok(start.expose_provenance())
    }

    fn open(
        &self,
        alignment: usize,
        len: usize,
        protection: Protection,
    ) -> Result<*mut u8, EngineError> {
        let offset = self.used.next_multiple_of(alignment);
        let free = self.region.get(offset..offset + len).ok_or_else(|| failed("it is full"))?;
        // SAFETY: the pages belong to the region, and any that hold code stay executable.
        unsafe { region::protect(free.as_ptr(), len, protection) }.map_err(failed)?;
        Ok(free.as_ptr().cast_mut())
    }
}

fn failed(cause: impl std::fmt::Display) -> EngineError {
    EngineError::new(format!("the JIT cannot get executable memory ({cause}); use the interpreter"))
}

fn relocate(
    code: &mut [u8],
    relocation: &Relocation,
    start: usize,
    target: usize,
) -> Result<(), EngineError> {
    let (place, target) = ((start + relocation.offset) as i64, target as i64 + relocation.addend);
    let field = code[relocation.offset..].first_chunk_mut().expect("a relocation lies in its code");
    let old = u32::from_le_bytes(*field);
    *field = u32::to_le_bytes(match relocation.kind {
        Reloc::X86CallPCRel4 | Reloc::X86PCRel4 => (target - place) as u32,
        Reloc::Arm64Call => old | ((target - place) >> 2) as u32 & 0x03ff_ffff,
        other => return Err(EngineError::new(format!("Cranelift asked for a {other} relocation"))),
    });
    Ok(())
}
