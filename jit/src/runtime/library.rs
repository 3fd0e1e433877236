//! A module's machine code, compiled as it is needed.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use qvmkit_vm::backend::FunctionId;
use qvmkit_vm::{EngineError, Intrinsics, Module};

use super::code_memory::CodeMemory;
use super::stack;
use crate::codegen::abi::Stub;
use crate::codegen::{Compiler, Entry, Linker, Symbol, Tables};

/// Address space for code. Real modules use about 8 bytes for each instruction.
const CODE_PER_INSTRUCTION: usize = 128;
const MIN_CODE: usize = 1 << 20;

pub(super) struct Library {
    compiler: Compiler,
    stubs: [usize; Stub::ALL.len()],
    functions: Box<[FunctionCode]>,
    /// See [`Linker::computed_entries`].
    computed_entries: Box<[AtomicI32]>,
    placed: Mutex<Placed>,
    /// Functions that reached code may call, the likeliest last.
    forecast: Mutex<Vec<FunctionId>>,
    pub(super) stack_margin: usize,
}

struct FunctionCode {
    /// See [`Linker::slot`]. It changes at the first call, even if the code was ready before.
    slot: AtomicUsize,
    direct: OnceLock<Result<Code, EngineError>>,
    computed: OnceLock<Result<Code, EngineError>>,
}

#[derive(Clone)]
pub(super) struct Code {
    pub(super) start: usize,
    pub(super) tables: Arc<Tables>,
}

struct Placed {
    memory: CodeMemory,
    /// By where each piece ends.
    code: BTreeMap<usize, Code>,
}

impl Library {
    pub(super) fn new(compiler: Compiler) -> Result<Self, EngineError> {
        let module = &compiler.optimiser.module;
        let instructions = module.image().code.len();
        let mut memory = CodeMemory::new(MIN_CODE + instructions * CODE_PER_INSTRUCTION)?;
        let mut stubs = [0; Stub::ALL.len()];
        for stub in Stub::ALL {
            let refers_to_none = |symbol| unreachable!("a stub refers to {symbol:?}");
            stubs[stub as usize] = memory.add(&mut compiler.stub(stub)?, refers_to_none)?;
        }
        let functions = module.functions().iter().map(|_| FunctionCode {
            slot: AtomicUsize::new(stubs[Stub::Link as usize]),
            direct: OnceLock::new(),
            computed: OnceLock::new(),
        });
        Ok(Self {
            stubs,
            functions: functions.collect(),
            computed_entries: bytemuck::zeroed_slice_box(instructions + 1),
            placed: Mutex::new(Placed { memory, code: BTreeMap::new() }),
            forecast: Mutex::default(),
            stack_margin: stack::margin(module),
            compiler,
        })
    }

    pub(super) fn module(&self) -> &Module {
        &self.compiler.optimiser.module
    }

    pub(super) fn intrinsics(&self) -> &Intrinsics {
        &self.compiler.optimiser.intrinsics
    }

    /// The function whose call will return to `address`.
    pub(super) fn code_at(&self, address: usize) -> Option<Code> {
        let placed = lock(&self.placed);
        let (_, code) = placed.code.range(address..).next()?;
        (code.start < address).then(|| code.clone())
    }

    /// The address of a function that is being called. Later such calls go straight there.
    pub(super) fn reach(
        self: &Arc<Self>,
        id: FunctionId,
        entry: Entry,
    ) -> Result<usize, EngineError> {
        let code = self.compiled(id, entry)?;
        let is_first = match entry {
            Entry::Direct => {
                self.functions[id.index()].slot.swap(code.start, Ordering::AcqRel) != code.start
            }
            Entry::Computed => {
                let distance = (code.start - self.stub(Stub::Dispatch)) as i32;
                let start = self.module().functions()[id.index()].entry;
                self.computed_entries[start.index()].swap(distance, Ordering::AcqRel) == 0
            }
        };
        if is_first {
            self.work_ahead(&code.tables);
        }
        Ok(code.start)
    }

    /// Has idle threads compile what a function that has just been reached may call.
    fn work_ahead(self: &Arc<Self>, tables: &Tables) {
        if rayon::current_num_threads() < 2 || std::env::var_os("X_NOAHEAD").is_some() {
            return;
        }
        for callee in tables.callees().rev() {
            lock(&self.forecast).push(callee);
            let library = Arc::downgrade(self);
            rayon::spawn(move || {
                let Some(library) = library.upgrade() else { return };
                let likeliest = lock(&library.forecast).pop().expect("each job has an entry");
                // A failure is kept, and reported if the function is called.
                let _ = library.compiled(likeliest, Entry::Direct);
            });
        }
    }

    fn compiled(&self, id: FunctionId, entry: Entry) -> Result<&Code, EngineError> {
        let function = &self.functions[id.index()];
        let is_same = self.compiler.optimiser.signature(id).registers().next().is_none();
        let (cell, entry) = match entry {
            Entry::Computed if !is_same => (&function.computed, entry),
            _ => (&function.direct, Entry::Direct),
        };
        cell.get_or_init(|| self.compile(id, entry)).as_ref().map_err(Clone::clone)
    }

    fn compile(&self, id: FunctionId, entry: Entry) -> Result<Code, EngineError> {
        let mut machine_code = self.compiler.function(id, entry, self)?;
        let mut placed = lock(&self.placed);
        let start = placed.memory.add(&mut machine_code, |symbol| match symbol {
            Symbol::Stub(stub) => self.stub(stub),
            Symbol::Function(callee) => self.address(callee).expect("it had one a moment ago"),
        })?;
        let code = Code { start, tables: Arc::new(machine_code.tables) };
        placed.code.insert(start + machine_code.bytes.len(), code.clone());
        Ok(code)
    }
}

impl Linker for Library {
    fn stub(&self, stub: Stub) -> usize {
        self.stubs[stub as usize]
    }

    fn slot(&self, id: FunctionId) -> usize {
        self.functions[id.index()].slot.as_ptr().expose_provenance()
    }

    fn address(&self, id: FunctionId) -> Option<usize> {
        let address = self.functions[id.index()].slot.load(Ordering::Acquire);
        (address != self.stub(Stub::Link)).then_some(address)
    }

    fn computed_entries(&self) -> usize {
        self.computed_entries.as_ptr().expose_provenance()
    }
}

/// Nothing here is left half-changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
