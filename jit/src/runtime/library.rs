//! A module's machine code, and the slots through which it is called.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use qvmkit_vm::backend::{FunctionId, lock};
use qvmkit_vm::{CodeAddress, EngineError, Intrinsics, Module};

use super::code_memory::CodeMemory;
use super::perf_map::PerfMap;
use crate::codegen::abi::{Callbacks, Slot, Stub};
use crate::codegen::{Compiler, Links, MachineCode, Symbol, Tier};
use crate::mir::IsWarm;

pub(super) struct Library {
    compiler: Compiler,
    memory: Mutex<CodeMemory>,
    perf_map: Option<Arc<PerfMap>>,
    stubs: Vec<usize>,
    /// See [`Links`] for these two.
    slots: Box<[Slot]>,
    slot_offsets: Box<[u32]>,
    quick: Box<[OnceLock<Result<usize, EngineError>>]>,
    optimised: Box<[OnceLock<usize>]>,
}

impl Library {
    pub(super) fn new(
        compiler: Compiler,
        callbacks: &Callbacks,
        perf_map: Option<Arc<PerfMap>>,
    ) -> Result<Self, EngineError> {
        let module = compiler.module();
        let (functions, instructions) = (module.functions(), module.image().code.len());
        let mut memory = CodeMemory::new(module)?;
        let stubs = Stub::ALL
            .into_iter()
            .map(|stub| compiler.stub(stub, callbacks))
            .collect::<Result<_, _>>()?;
        let stubs = memory.add(stubs, |symbol, _| unreachable!("a stub calls {symbol:?}"))?;
        let dispatch = stubs[Stub::Dispatch as usize];
        let slot = |_| Slot { code: AtomicUsize::new(dispatch), heat: AtomicU64::new(0) };
        let mut slot_offsets = vec![0; instructions + 1].into_boxed_slice();
        for (number, function) in (1..).zip(functions) {
            slot_offsets[function.entry.index()] = number * size_of::<Slot>() as u32;
        }
        Ok(Self {
            memory: Mutex::new(memory),
            perf_map,
            stubs,
            slots: (0..=functions.len()).map(slot).collect(),
            slot_offsets,
            quick: functions.iter().map(|_| OnceLock::new()).collect(),
            optimised: functions.iter().map(|_| OnceLock::new()).collect(),
            compiler,
        })
    }

    pub(super) fn module(&self) -> &Module {
        self.compiler.module()
    }

    pub(super) fn intrinsics(&self) -> &Intrinsics {
        self.compiler.intrinsics()
    }

    pub(super) fn stub(&self, stub: Stub) -> usize {
        self.stubs[stub as usize]
    }

    /// Whether a return address lies in [`Stub::Enter`], which comes first in memory.
    pub(super) fn is_host_entry(&self, address: usize) -> bool {
        address < self.stubs[Stub::Enter as usize + 1]
    }

    pub(super) fn slot(&self, id: FunctionId) -> &Slot {
        &self.slots[id.index() + 1]
    }

    /// The code that calls of the function go to, unless it has never been called.
    pub(super) fn installed(&self, id: FunctionId) -> Option<usize> {
        Some(self.slot(id).code.load(Ordering::Acquire))
            .filter(|&code| code != self.stub(Stub::Dispatch))
    }

    pub(super) fn is_optimised(&self, id: FunctionId) -> bool {
        self.optimised[id.index()].get().is_some()
    }

    /// Adds the guest frames that wait for a return address, innermost first.
    pub(super) fn frames(&self, address: usize, frames: &mut Vec<CodeAddress>) {
        frames.extend(lock(&self.memory).frames(address));
    }

    /// Optimised code may call directly the functions that are `is_final`.
    pub(super) fn compile(
        &self,
        id: FunctionId,
        tier: Tier,
        is_final: &(dyn Fn(FunctionId) -> bool + Sync),
        is_warm: IsWarm<'_>,
    ) -> Result<MachineCode, EngineError> {
        let slots = self.slots.as_ptr().expose_provenance();
        let slot_offsets = self.slot_offsets.as_ptr().expose_provenance();
        self.compiler.function(id, tier, &Links { slots, slot_offsets, is_final, is_warm })
    }

    /// The function's quick code, which is made once but not installed.
    pub(super) fn quick(&self, id: FunctionId) -> Result<usize, EngineError> {
        let compile =
            || self.place(id, Tier::Quick, self.compile(id, Tier::Quick, &|_| false, &|_| false)?);
        self.quick[id.index()].get_or_init(compile).clone()
    }

    /// Installs quick code, unless other code has been meanwhile.
    pub(super) fn install_quick(&self, id: FunctionId) -> Result<usize, EngineError> {
        let (stub, code) = (self.stub(Stub::Dispatch), self.quick(id)?);
        let swapped =
            self.slot(id).code.compare_exchange(stub, code, Ordering::AcqRel, Ordering::Acquire);
        Ok(swapped.err().unwrap_or(code))
    }

    /// Installs optimised functions, which may call each other directly.
    pub(super) fn install_optimised(
        &self,
        ids: &[FunctionId],
        code: Vec<MachineCode>,
    ) -> Result<(), EngineError> {
        let lengths: Vec<_> = code.iter().map(|code| code.bytes.len()).collect();
        let positions: HashMap<_, _> = ids.iter().copied().zip(0..).collect();
        let addresses = lock(&self.memory).add(code, |symbol, addresses| match symbol {
            Symbol::Function(id) if let Some(&position) = positions.get(&id) => addresses[position],
            _ => self.resolve(symbol),
        })?;
        for ((&id, address), len) in ids.iter().zip(addresses).zip(lengths) {
            self.announce(id, Tier::Optimised, address, len);
            let address = *self.optimised[id.index()].get_or_init(|| address);
            self.slot(id).code.store(address, Ordering::Release);
        }
        Ok(())
    }

    /// Makes code runnable, without sending any call to it.
    pub(super) fn place(
        &self,
        id: FunctionId,
        tier: Tier,
        code: MachineCode,
    ) -> Result<usize, EngineError> {
        let len = code.bytes.len();
        let address = lock(&self.memory).add(vec![code], |symbol, _| self.resolve(symbol))?[0];
        self.announce(id, tier, address, len);
        Ok(address)
    }

    fn announce(&self, id: FunctionId, tier: Tier, address: usize, len: usize) {
        if let Some(perf_map) = &self.perf_map {
            let name = self.module().function_name(self.module().function(id).entry);
            perf_map.add(&name, tier, address, len);
        }
    }

    fn resolve(&self, symbol: Symbol) -> usize {
        match symbol {
            Symbol::Stub(stub) => self.stub(stub),
            Symbol::Function(id) => {
                *self.optimised[id.index()].get().expect("it was said to be final")
            }
        }
    }
}
