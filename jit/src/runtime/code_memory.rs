//! Executable memory, from `cranelift-jit`. All of a module's code lies in one region, so calls can be
//! relative. Each addition starts on a new page, so no page is ever both writable and executable.

use std::collections::{BTreeMap, HashMap};
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

use cranelift_codegen::ir::Signature;
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, ModuleReloc, default_libcall_names};
use qvmkit_vm::{CodeAddress, EngineError};
use region::Protection;

use crate::codegen::{Compiler, MachineCode, Relocation, Symbol, Tables, is_compilable};

/// A function starts on a cache line. Cranelift aligns the constants in it from there.
const ALIGNMENT: u64 = 64;
/// The reach of a relative call.
const MAX_SIZE: usize = if cfg!(target_arch = "aarch64") { 128 << 20 } else { 1 << 30 };

/// Real modules use about 10 bytes for each instruction.
const ROOM_PER_INSTRUCTION: usize = 128;
const MIN_SIZE: usize = 4 << 20;

pub(super) struct CodeMemory {
    linker: ManuallyDrop<JITModule>,
    symbols: HashMap<Symbol, FuncId>,
    /// By the address at which each piece of code starts.
    tables: BTreeMap<usize, Tables>,
}

/// Code to add.
pub(super) struct Piece {
    /// Unlike any other's. Profilers show it.
    pub(super) name: String,
    /// If other code may call it.
    pub(super) symbol: Option<Symbol>,
    pub(super) code: MachineCode,
}

impl CodeMemory {
    /// Reserves address space for a module's code. Pages cost nothing until they are used.
    pub(super) fn new(compiler: &Compiler) -> Result<Self, EngineError> {
        let module = compiler.module();
        let padding = 2 * module.functions().len() * region::page::size();
        let compiled = module.function_ids().filter(|&id| is_compilable(module, id));
        let instructions: usize = compiled.map(|id| module.function(id).range().len()).sum();
        let size = MIN_SIZE + instructions * ROOM_PER_INSTRUCTION + padding;
        let arena = ArenaMemoryProvider::new_with_size(size.min(MAX_SIZE)).map_err(failed)?;
        let mut builder = JITBuilder::with_isa(compiler.isa.clone(), default_libcall_names());
        builder.memory_provider(Box::new(arena));
        let linker = ManuallyDrop::new(JITModule::new(builder));
        Ok(Self { linker, symbols: HashMap::new(), tables: BTreeMap::new() })
    }

    /// Fails if the system allows no code to be made at run time.
    pub(super) fn probe() -> Result<(), EngineError> {
        let page = region::alloc(1, Protection::READ_WRITE).map_err(failed)?;
        // SAFETY: the page is this function's own.
        unsafe { region::protect(page.as_ptr::<u8>(), 1, Protection::READ_EXECUTE) }.map_err(failed)
    }

    /// Links pieces of code, and returns the addresses at which they can now run. They may call one
    /// another by their symbols, and any piece that has been added before.
    pub(super) fn add(&mut self, pieces: Vec<Piece>) -> Result<Vec<Range<usize>>, EngineError> {
        // The linker never looks at it, as the code has been compiled.
        let signature = Signature::new(self.linker.isa().default_call_conv());
        let mut ids = Vec::new();
        for Piece { name, symbol, .. } in &pieces {
            let id =
                self.linker.declare_function(name, Linkage::Local, &signature).map_err(failed)?;
            self.symbols.extend(symbol.map(|symbol| (symbol, id)));
            ids.push(id);
        }
        for (&id, Piece { code, .. }) in ids.iter().zip(&pieces) {
            let relocations =
                code.relocations.iter().map(|&Relocation { offset, kind, target, addend }| {
                    ModuleReloc { offset, kind, name: self.symbols[&target].into(), addend }
                });
            let relocations = Vec::from_iter(relocations);
            self.linker
                .define_function_bytes(id, ALIGNMENT, &code.bytes, &relocations)
                .map_err(failed)?;
        }
        // It panics if the system has come to refuse since the probe.
        let finish = AssertUnwindSafe(|| self.linker.finalize_definitions().map_err(failed));
        panic::catch_unwind(finish).map_err(|_| failed("the system refused"))??;

        let place = |(id, Piece { code, .. })| {
            let start = self.linker.get_finalized_function(id).expose_provenance();
            self.tables.insert(start, code.tables);
            start..start + code.bytes.len()
        };
        Ok(ids.into_iter().zip(pieces).map(place).collect())
    }

    /// The guest frames that wait for a return address, innermost first.
    pub(super) fn frames(&self, address: usize) -> impl Iterator<Item = CodeAddress> {
        let (start, tables) = self.tables.range(..address).next_back().expect("code made the call");
        tables.frames((address - start) as u32)
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        // SAFETY: it is not used again, and each call into the code holds the library that owns this.
        unsafe { ManuallyDrop::take(&mut self.linker).free_memory() }
    }
}

fn failed(cause: impl std::fmt::Display) -> EngineError {
    EngineError::new(format!("the JIT cannot get executable memory ({cause})"))
}
