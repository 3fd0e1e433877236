//! Executable memory. All of a module's code lies in one region, so calls can be relative.

use std::collections::BTreeMap;

use cranelift_codegen::binemit::Reloc;
use memmap2::{MmapOptions, MmapRaw};
use qvmkit_vm::{CodeAddress, EngineError, Module};
use region::Protection;

use crate::codegen::{MachineCode, Relocation, Symbol, Tables, is_compilable};

/// A function starts on a cache line. Cranelift aligns the constants in it from there.
const ALIGNMENT: usize = 64;
/// The reach of a relative call.
const MAX_SIZE: usize = if cfg!(target_arch = "aarch64") { 128 << 20 } else { 1 << 30 };

/// Real modules use about 10 bytes for each instruction.
const ROOM_PER_INSTRUCTION: usize = 128;
const MIN_SIZE: usize = 4 << 20;

pub(super) struct CodeMemory {
    region: MmapRaw,
    used: usize,
    /// By the address at which each piece of code starts.
    tables: BTreeMap<usize, Tables>,
}

impl CodeMemory {
    /// Reserves address space for a module's code. Pages cost nothing until they are used.
    pub(super) fn new(module: &Module) -> Result<Self, EngineError> {
        // Each tier of each function may have to start on a new page: see `open`.
        let padding = 2 * module.functions().len() * region::page::size();
        let compiled = module.function_ids().filter(|&id| is_compilable(module, id));
        let instructions: usize = compiled.map(|id| module.function(id).range().len()).sum();
        let size = MIN_SIZE + instructions * ROOM_PER_INSTRUCTION + padding;
        let region = MmapOptions::new().len(size.min(MAX_SIZE)).map_anon();
        let region = region.and_then(|map| map.make_exec()).map_err(failed)?;
        Ok(Self { region: region.into(), used: 0, tables: BTreeMap::new() })
    }

    /// Links pieces of code, and returns the addresses at which they can now run. `resolve` is given
    /// those addresses too, so that the pieces can call each other.
    pub(super) fn add(
        &mut self,
        pieces: Vec<MachineCode>,
        resolve: impl Fn(Symbol, &[usize]) -> usize,
    ) -> Result<Vec<usize>, EngineError> {
        let room = |piece: &MachineCode| piece.bytes.len().next_multiple_of(ALIGNMENT);
        let len = pieces.iter().map(room).sum();
        let start = self.open(len)?;
        let addresses = pieces.iter().scan(start.expose_provenance(), |next, piece| {
            Some(std::mem::replace(next, *next + room(piece)))
        });
        let addresses: Vec<_> = addresses.collect();
        for (mut piece, &address) in pieces.into_iter().zip(&addresses) {
            for relocation in &piece.relocations {
                let target = resolve(relocation.target, &addresses);
                relocate(&mut piece.bytes, relocation, address, target);
            }
            // SAFETY: the range lies in the region, is writable, and holds no code yet.
            unsafe { start.with_addr(address).copy_from(piece.bytes.as_ptr(), piece.bytes.len()) };
            self.tables.insert(address, piece.tables);
        }
        self.close(start, len)?;
        Ok(addresses)
    }

    /// The guest frames that wait for a return address, innermost first.
    pub(super) fn frames(&self, address: usize) -> impl Iterator<Item = CodeAddress> {
        let (start, tables) = self.tables.range(..address).next_back().expect("code made the call");
        tables.frames((address - start) as u32)
    }

    /// Makes `len` unused bytes writable.
    ///
    /// Another thread may be running the code that shares their first page, which must therefore stay
    /// executable. Where the system forbids that, as macOS does on AArch64, they start on a new page.
    fn open(&self, len: usize) -> Result<*mut u8, EngineError> {
        let open_at = |offset: usize, protection| {
            if offset + len > self.region.len() {
                return Err(failed("it is full"));
            }
            let start = self.region.as_mut_ptr().wrapping_add(offset);
            // SAFETY: the pages belong to the region, and any that hold code stay executable.
            unsafe { region::protect(start, len, protection) }.map(|()| start).map_err(failed)
        };
        open_at(self.used, Protection::READ_WRITE_EXECUTE).or_else(|_| {
            open_at(self.used.next_multiple_of(region::page::size()), Protection::READ_WRITE)
        })
    }

    /// Makes the bytes that were opened runnable, on every core.
    fn close(&mut self, start: *mut u8, len: usize) -> Result<(), EngineError> {
        self.used = start.addr() + len - self.region.as_ptr().addr();
        // SAFETY: the range lies in the region, and nothing writes to it any more.
        let is_cleared = unsafe {
            region::protect(start, len, Protection::READ_EXECUTE).map_err(failed)?;
            clear_cache::clear_cache(start, start.add(len))
        };
        if !is_cleared {
            return Err(failed("the instruction cache cannot be cleared"));
        }
        // On AArch64 another core may have fetched ahead into what lay here before.
        wasmtime_internal_jit_icache_coherence::pipeline_flush_mt().map_err(failed)
    }
}

fn failed(cause: impl std::fmt::Display) -> EngineError {
    EngineError::new(format!("the JIT cannot get executable memory ({cause})"))
}

fn relocate(code: &mut [u8], relocation: &Relocation, start: usize, target: usize) {
    let distance = target as i64 + relocation.addend - (start + relocation.offset) as i64;
    let field = code[relocation.offset..].first_chunk_mut().expect("a relocation lies in its code");
    *field = u32::to_le_bytes(match relocation.kind {
        Reloc::X86CallPCRel4 => distance as u32,
        Reloc::Arm64Call => u32::from_le_bytes(*field) | (distance >> 2) as u32 & 0x03ff_ffff,
        other => unreachable!("only calls are relocated, not {other}"),
    });
}
