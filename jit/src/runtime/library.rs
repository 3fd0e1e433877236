//! A module's machine code, and the slots through which it is called.

use std::collections::HashMap;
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

/// Where a piece of code starts to run a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) function: FunctionId,
    /// The head of the loop at which it takes over from the interpreter, if it is not called.
    pub(super) head: Option<CodeAddress>,
}

impl From<FunctionId> for Entry {
    fn from(function: FunctionId) -> Self {
        Self { function, head: None }
    }
}

pub(super) struct Library {
    compiler: Arc<Compiler>,
    memory: Mutex<CodeMemory>,
    perf_map: Option<Arc<PerfMap>>,
    /// The addresses of each.
    stubs: Vec<Range<usize>>,
    /// See [`Links`] for these two.
    slots: Box<[Slot]>,
    slot_offsets: Box<[u32]>,
    /// The code that takes over a call at the head of each loop.
    loops: Mutex<HashMap<CodeAddress, usize>>,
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
        let (memory, loops) = (Mutex::new(memory), Mutex::default());
        Ok(Self { memory, perf_map, stubs, slots, slot_offsets, loops, compiler })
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

    /// The code for an on-stack replacement at the head of a loop, if that has been compiled.
    pub(super) fn osr_entry(&self, head: CodeAddress) -> Option<usize> {
        lock(&self.loops).get(&head).copied()
    }

    /// Adds the guest frames that wait for a return address, innermost first.
    pub(super) fn frames(&self, address: usize, frames: &mut Vec<CodeAddress>) {
        frames.extend(lock(&self.memory).frames(address));
    }

    /// The code calls directly what has been installed, and these `companions`, which are sorted.
    pub(super) fn compile(
        &self,
        Entry { function, head }: Entry,
        companions: &[Entry],
        is_warm: IsWarm<'_>,
    ) -> Result<MachineCode, EngineError> {
        let slots = self.slots.as_ptr().expose_provenance();
        let slot_offsets = self.slot_offsets.as_ptr().expose_provenance();
        let is_final =
            &|id| self.installed(id).is_some() || companions.binary_search(&id.into()).is_ok();
        let blocks = &self.compiler.module().body(function).blocks;
        let resume = head.map(|head| BlockId(blocks.partition_point(|b| b.start < head) as u32));
        self.compiler.function(function, resume, &Links { slots, slot_offsets, is_final, is_warm })
    }

    /// Sends those who come to these entries to their code.
    pub(super) fn install(
        &self,
        entries: &[Entry],
        code: Vec<MachineCode>,
    ) -> Result<(), EngineError> {
        let piece = |(&entry, code): (&Entry, _)| {
            let symbol = entry.head.is_none().then_some(Symbol::Function(entry.function));
            Piece { name: self.name(entry), symbol, code }
        };
        let addresses = self.add(entries.iter().zip(code).map(piece).collect())?;
        for (entry, address) in entries.iter().zip(addresses) {
            match entry.head {
                Some(head) => drop(lock(&self.loops).insert(head, address)),
                None => self.slot(entry.function).store(address, Ordering::Release),
            }
        }
        Ok(())
    }

    fn slot(&self, id: FunctionId) -> &Slot {
        &self.slots[id.index() + 1]
    }

    fn name(&self, Entry { function, head }: Entry) -> String {
        let module = self.compiler.module();
        let start = module.function(function).entry;
        format!("{} @{}", module.function_name(start), head.unwrap_or(start))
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
