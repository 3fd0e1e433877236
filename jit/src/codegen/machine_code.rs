//! What Cranelift produces, in the form that the runtime needs.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{self, ExternalName, UserExternalName};
use cranelift_codegen::{CompiledCode, FinalizedRelocTarget};
use qvmkit_vm::backend::FunctionId;
use qvmkit_vm::{CodeAddress, EngineError};

use super::abi::Stub;
use crate::mir::{Site, SiteId};

/// Code that generated code calls by its distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Stub(Stub),
    Function(FunctionId),
}

impl Symbol {
    pub(super) fn name(self) -> UserExternalName {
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
    pub(crate) offset: u32,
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

impl MachineCode {
    pub(super) fn new(
        function: &ir::Function,
        CompiledCode { buffer, .. }: &CompiledCode,
        mut tables: Tables,
    ) -> Result<Self, EngineError> {
        let spans = buffer.get_srclocs_sorted();
        let calls = buffer.call_sites().filter_map(|call| {
            let span = spans.get(spans.partition_point(|span| span.end < call.ret_addr))?;
            Some((call.ret_addr, SiteId(span.loc.bits())))
        });
        tables.calls = calls.collect();
        let relocations = buffer.relocs().iter().map(|reloc| match reloc.target {
            FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => Ok(Relocation {
                offset: reloc.offset,
                kind: reloc.kind,
                target: Symbol::named(&function.params.user_named_funcs()[name]),
                addend: reloc.addend,
            }),
            ref other => Err(EngineError::new(format!("Cranelift asked to link with {other:?}"))),
        });
        let relocations = relocations.collect::<Result<_, _>>()?;
        Ok(Self { bytes: buffer.data().to_vec(), relocations, tables })
    }
}

/// What must be kept for as long as the code can run.
#[derive(Default)]
pub(crate) struct Tables {
    /// Sorted: each return address, as an offset into the code.
    pub(super) calls: Vec<(u32, SiteId)>,
    pub(super) sites: Vec<Site>,
    /// Read by the code of each switch.
    pub(super) case_numbers: Vec<u32>,
}

impl Tables {
    /// The guest frames that wait for this return address, innermost first.
    pub(crate) fn frames(&self, return_offset: u32) -> impl Iterator<Item = CodeAddress> {
        let site = |id: SiteId| self.sites[id.0 as usize];
        let call = self.calls.binary_search_by_key(&return_offset, |&(offset, _)| offset);
        let innermost = site(self.calls[call.expect("every call has a site")].1);
        std::iter::successors(Some(innermost), move |inner| inner.caller.map(site)).map(|s| s.at)
    }
}
