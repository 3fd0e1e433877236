//! From the middle form to machine code, through Cranelift.

pub(crate) mod abi;
mod arithmetic;
mod calls;
mod control;
mod memory;
mod stubs;
mod translator;

use std::cell::RefCell;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, ExternalName, UserExternalName};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context, FinalizedRelocTarget};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use qvmkit_vm::backend::FunctionId;
use qvmkit_vm::{CodeAddress, EngineError, Intrinsics, Module};

use self::abi::Stub;
use self::translator::Translator;
use crate::Listing;
use crate::mir::{Mode, Optimiser, Site, SiteId};

/// Cranelift's optimisations take more than linear time, so larger functions go without.
const HUGE: usize = 12_000;

/// Which of a function's two ways in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    /// For callers that know its [`Signature`](crate::mir::Signature).
    Direct,
    /// For computed calls and the host, which leave all arguments in memory.
    Computed,
}

/// What generated code needs to know of the runtime that it will run in.
pub(crate) trait Linker {
    fn stub(&self, stub: Stub) -> usize;
    /// The address of a word that holds the function's [`Entry::Direct`], or else [`Stub::Link`].
    fn slot(&self, id: FunctionId) -> usize;
    /// The address of the function's [`Entry::Direct`], if that is final.
    fn address(&self, id: FunctionId) -> Option<usize>;
    /// The address of a table with an `i32` for each instruction and one more: the distance from
    /// [`Stub::Dispatch`] to the [`Entry::Computed`] that starts there, or zero.
    fn computed_entries(&self) -> usize;
}

/// For listings, which are never run.
struct Unlinked;

impl Linker for Unlinked {
    fn stub(&self, _: Stub) -> usize {
        0
    }

    fn slot(&self, _: FunctionId) -> usize {
        0
    }

    fn address(&self, _: FunctionId) -> Option<usize> {
        Some(0)
    }

    fn computed_entries(&self) -> usize {
        0
    }
}

/// Code that generated code refers to by its distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Stub(Stub),
    /// An [`Entry::Direct`].
    Function(FunctionId),
}

impl Symbol {
    fn name(self) -> UserExternalName {
        match self {
            Self::Stub(stub) => UserExternalName::new(0, stub as u32),
            Self::Function(id) => UserExternalName::new(1, id.0),
        }
    }

    fn named(name: &UserExternalName) -> Self {
        match name.namespace {
            0 => Self::Stub(Stub::ALL[name.index as usize]),
            _ => Self::Function(FunctionId(name.index)),
        }
    }
}

pub(crate) struct Relocation {
    pub(crate) offset: usize,
    pub(crate) kind: Reloc,
    pub(crate) target: Symbol,
    pub(crate) addend: i64,
}

/// A function or a stub, not yet placed in memory.
pub(crate) struct MachineCode {
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) tables: Tables,
}

/// What must be kept for as long as the code can run.
#[derive(Default)]
pub(crate) struct Tables {
    /// Sorted: each return address, as an offset into the code.
    calls: Vec<(u32, SiteId)>,
    sites: Vec<Site>,
    /// The calls that go through a slot.
    links: Vec<(SiteId, FunctionId)>,
    /// Read by the code: see [`control`].
    case_numbers: Box<[u32]>,
}

impl Tables {
    fn site(&self, return_offset: u32) -> SiteId {
        let found = self.calls.binary_search_by_key(&return_offset, |&(offset, _)| offset);
        self.calls[found.expect("every call has a site")].1
    }

    /// The guest frames that wait for this return address, innermost first.
    pub(crate) fn frames(&self, return_offset: u32) -> impl Iterator<Item = CodeAddress> {
        let site = |id: SiteId| self.sites[id.0 as usize];
        let innermost = site(self.site(return_offset));
        std::iter::successors(Some(innermost), move |inner| inner.caller.map(site)).map(|s| s.at)
    }

    /// The function that the call before this return address names.
    pub(crate) fn callee(&self, return_offset: u32) -> FunctionId {
        let site = self.site(return_offset);
        self.links.iter().find(|link| link.0 == site).expect("the call went through a slot").1
    }

    pub(crate) fn callees(&self) -> impl DoubleEndedIterator<Item = FunctionId> {
        self.links.iter().map(|&(_, callee)| callee)
    }
}

/// Compiles the functions of one module, on any thread.
pub(crate) struct Compiler {
    pub(crate) optimiser: Optimiser,
    thorough: OwnedTargetIsa,
    quick: OwnedTargetIsa,
}

thread_local! {
    /// Cranelift reuses the allocations in these.
    static CONTEXTS: RefCell<Option<(Context, FunctionBuilderContext)>> = const { RefCell::new(None) };
}

impl Compiler {
    pub(crate) fn new(
        module: &Module,
        intrinsics: &Intrinsics,
        mode: Mode,
    ) -> Result<Self, EngineError> {
        Ok(Self {
            optimiser: Optimiser::new(module, intrinsics, mode),
            thorough: native_isa("speed", "backtracking")?,
            quick: native_isa("none", "single_pass")?,
        })
    }

    pub(crate) fn stub(&self, stub: Stub) -> Result<MachineCode, EngineError> {
        let build = |builder: FunctionBuilder<'_>| {
            stubs::build(builder, stub, &*self.thorough, &self.optimiser.module);
            Tables::default()
        };
        with_context(build, |context, tables| emit(context, &self.thorough, tables))
    }

    pub(crate) fn function(
        &self,
        id: FunctionId,
        entry: Entry,
        linker: &dyn Linker,
    ) -> Result<MachineCode, EngineError> {
        self.translate(id, entry, linker, |context, tables| emit(context, self.isa(id), tables))
    }

    pub(crate) fn listing(
        &self,
        id: FunctionId,
        entry: Entry,
        listing: Listing,
    ) -> Result<String, EngineError> {
        self.translate(id, entry, &Unlinked, |context, _| match listing {
            Listing::Clif => Ok(context.func.display().to_string()),
            Listing::Native => {
                context.set_disasm(true);
                Ok(compile(context, self.isa(id))?.vcode.clone().unwrap_or_default())
            }
        })
    }

    fn isa(&self, id: FunctionId) -> &OwnedTargetIsa {
        let length = self.optimiser.module.functions()[id.index()].range().len();
        if length > HUGE { &self.quick } else { &self.thorough }
    }

    fn translate<T>(
        &self,
        id: FunctionId,
        entry: Entry,
        linker: &dyn Linker,
        finish: impl FnOnce(&mut Context, Tables) -> T,
    ) -> T {
        let function = self.optimiser.optimised(id);
        let build = |builder: FunctionBuilder<'_>| {
            Translator::new(builder, &function, &self.optimiser, &**self.isa(id), linker).run(entry)
        };
        with_context(build, finish)
    }
}

fn native_isa(opt_level: &str, allocator: &str) -> Result<OwnedTargetIsa, EngineError> {
    let unsupported = |cause: &dyn std::fmt::Display| {
        EngineError::new(format!(
            "the JIT cannot run on this machine ({cause}); use the interpreter"
        ))
    };
    if !cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_endian = "little")) {
        return Err(unsupported(&"it needs x86-64 or AArch64"));
    }
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", opt_level),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
        // Backtraces follow them.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        // Windows commits a stack's pages only as they are touched in turn.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(|error| unsupported(&error))?;
    }
    let isa = cranelift_native::builder().map_err(|error| unsupported(&error))?;
    isa.finish(settings::Flags::new(flags)).map_err(|error| unsupported(&error))
}

fn with_context<T>(
    build: impl FnOnce(FunctionBuilder<'_>) -> Tables,
    finish: impl FnOnce(&mut Context, Tables) -> T,
) -> T {
    let fresh = || (Context::new(), FunctionBuilderContext::new());
    let (mut context, mut builder) = CONTEXTS.take().unwrap_or_else(fresh);
    let tables = build(FunctionBuilder::new(&mut context.func, &mut builder));
    let result = finish(&mut context, tables);
    context.clear();
    CONTEXTS.set(Some((context, builder)));
    result
}

fn compile<'a>(
    context: &'a mut Context,
    isa: &OwnedTargetIsa,
) -> Result<&'a CompiledCode, EngineError> {
    let compiled = context.compile(&**isa, &mut ControlPlane::default());
    compiled.map_err(|error| EngineError::new(format!("Cranelift failed: {:?}", error.inner)))
}

fn emit(
    context: &mut Context,
    isa: &OwnedTargetIsa,
    mut tables: Tables,
) -> Result<MachineCode, EngineError> {
    compile(context, isa)?;
    let buffer = &context.compiled_code().expect("it has just been compiled").buffer;
    let locations = buffer.get_srclocs_sorted();
    let calls = buffer.call_sites().filter_map(|call| {
        let location = locations.get(locations.partition_point(|span| span.end < call.ret_addr))?;
        Some((call.ret_addr, SiteId(location.loc.bits())))
    });
    tables.calls = calls.collect();
    let names = context.func.params.user_named_funcs();
    let relocations = buffer.relocs().iter().map(|reloc| match reloc.target {
        FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => Ok(Relocation {
            offset: reloc.offset as usize,
            kind: reloc.kind,
            target: Symbol::named(&names[name]),
            addend: reloc.addend,
        }),
        ref other => Err(EngineError::new(format!("Cranelift asked to link with {other:?}"))),
    });
    let relocations = relocations.collect::<Result<_, _>>()?;
    Ok(MachineCode { bytes: buffer.data().to_vec(), relocations, tables })
}

/// Declares `symbol` as code that lies within reach of a relative call.
fn import(
    builder: &mut FunctionBuilder<'_>,
    symbol: Symbol,
    signature: ir::Signature,
) -> ir::FuncRef {
    let name = ExternalName::user(builder.func.declare_imported_user_function(symbol.name()));
    let signature = builder.import_signature(signature);
    builder.import_function(ir::ExtFuncData { name, signature, colocated: true, patchable: false })
}
