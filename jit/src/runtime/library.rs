//! A module's machine code, and the slots through which it is called.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use qvmkit_vm::backend::{BlockId, FunctionId, lock};
use qvmkit_vm::{CodeAddress, EngineError};

use super::code_memory::{CodeMemory, Piece};
use super::perf_map::PerfMap;
use crate::codegen::abi::{Callbacks, Slot, Stub};
use crate::codegen::{Compiler, Links, MachineCode, Symbol};
use crate::mir::IsWarm;

pub(super) struct Library {
    compiler: Arc<Compiler>,
    memory: Mutex<CodeMemory>,
    perf_map: Option<Arc<PerfMap>>,
    /// The addresses of each.
    stubs: Vec<Range<usize>>,
    /// See [`Links`] for these two.
    slots: Box<[Slot]>,
    slot_offsets: Box<[u32]>,
}

impl Library {
    pub(super) fn new(
        compiler: Arc<Compiler>,
        callbacks: &Callbacks,
        perf_map: Option<Arc<PerfMap>>,
    ) -> Result<Self, EngineError> {
        let module = compiler.module();
        let (functions, instructions) = (module.functions(), module.image().code.len());
        let mut memory = CodeMemory::new(&compiler)?;
        let compile = |stub| {
            let (name, symbol) = (format!("{stub:?} stub"), Some(Symbol::Stub(stub)));
            Ok(Piece { name, symbol, code: compiler.stub(stub, callbacks)? })
        };
        let stubs = Stub::ALL.into_iter().map(compile).collect::<Result<_, EngineError>>()?;
        let stubs = memory.add(stubs)?;
        let dispatch = stubs[Stub::Dispatch as usize].start;
        let mut slot_offsets = vec![0; instructions + 1].into_boxed_slice();
        for (number, function) in (1..).zip(functions) {
            slot_offsets[function.entry.index()] = number * size_of::<Slot>() as u32;
        }
        let slots = (0..=functions.len()).map(|_| Slot::new(dispatch)).collect();
        Ok(Self { memory: Mutex::new(memory), perf_map, stubs, slots, slot_offsets, compiler })
    }

    pub(super) fn stub(&self, stub: Stub) -> usize {
        self.stubs[stub as usize].start
    }

    /// Whether a return address lies in [`Stub::Enter`].
    pub(super) fn is_host_entry(&self, address: usize) -> bool {
        self.stubs[Stub::Enter as usize].contains(&address)
    }

    /// The function's code, if it has been compiled.
    pub(super) fn installed(&self, id: FunctionId) -> Option<usize> {
        Some(self.slot(id).load(Ordering::Acquire))
            .filter(|&code| code != self.stub(Stub::Dispatch))
    }

    /// Adds the guest frames that wait for a return address, innermost first.
    pub(super) fn frames(&self, address: usize, frames: &mut Vec<CodeAddress>) {
        frames.extend(lock(&self.memory).frames(address));
    }

    /// The code calls directly what has been installed, and these `companions`.
    pub(super) fn compile(
        &self,
        id: FunctionId,
        resume: Option<BlockId>,
        companions: &[FunctionId],
        is_warm: IsWarm<'_>,
    ) -> Result<MachineCode, EngineError> {
        let slots = self.slots.as_ptr().expose_provenance();
        let slot_offsets = self.slot_offsets.as_ptr().expose_provenance();
        let is_final = &|id| self.installed(id).is_some() || companions.binary_search(&id).is_ok();
        self.compiler.function(id, resume, &Links { slots, slot_offsets, is_final, is_warm })
    }

    /// Sends calls of these functions to their code.
    pub(super) fn install(
        &self,
        ids: &[FunctionId],
        code: Vec<MachineCode>,
    ) -> Result<(), EngineError> {
        let piece = |(&id, code)| {
            let name = self.name(self.compiler.module().function(id).entry);
            Piece { name, symbol: Some(Symbol::Function(id)), code }
        };
        for (&id, address) in ids.iter().zip(self.add(ids.iter().zip(code).map(piece).collect())?) {
            self.slot(id).store(address, Ordering::Release);
        }
        Ok(())
    }

    /// Makes the code that takes over at the head of a loop runnable.
    pub(super) fn place(&self, head: CodeAddress, code: MachineCode) -> Result<usize, EngineError> {
        Ok(self.add(vec![Piece { name: self.name(head), symbol: None, code }])?[0])
    }

    fn slot(&self, id: FunctionId) -> &Slot {
        &self.slots[id.index() + 1]
    }

    fn name(&self, start: CodeAddress) -> String {
        let module = self.compiler.module();
        let entry = module.function_at(start).map_or(start, |function| function.entry);
        format!("{} @{start}", module.function_name(entry))
    }

    /// Returns the address of each.
    fn add(&self, pieces: Vec<Piece>) -> Result<Vec<usize>, EngineError> {
        let names = Vec::from_iter(pieces.iter().map(|piece| piece.name.clone()));
        let places = lock(&self.memory).add(pieces)?;
        if let Some(perf_map) = &self.perf_map {
            names.iter().zip(&places).for_each(|(name, place)| perf_map.add(name, place));
        }
        Ok(places.into_iter().map(|place| place.start).collect())
    }
}
