//! How a direct call hands over its arguments.

use super::{Function, usage};

/// How many arguments of each type fit in registers, beside the three that every call passes.
pub(crate) const INT_REGISTERS: usize = 3;
pub(crate) const FLOAT_REGISTERS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    Int,
    Float,
    /// In its slot of the caller's frame, as the bytecode has it.
    Memory,
    /// Not at all: the callee never reads it.
    Unused,
}

/// The default passes everything in memory, as a computed call and the host do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signature(Option<Vec<Passing>>);

impl Signature {
    pub(super) fn of(function: &Function) -> Self {
        let (mut ints, mut floats) = (0..INT_REGISTERS, 0..FLOAT_REGISTERS);
        Self(function.params.as_ref().map(|params| {
            let usage = usage(function);
            let passing = params.iter().map(|param| match usage[param.index()] {
                usage if !usage.crosses_blocks => Passing::Unused,
                usage if usage.is_float() => {
                    floats.next().map_or(Passing::Memory, |_| Passing::Float)
                }
                _ => ints.next().map_or(Passing::Memory, |_| Passing::Int),
            });
            passing.collect()
        }))
    }

    pub(crate) fn passing(&self, index: usize) -> Passing {
        match &self.0 {
            Some(params) => params.get(index).copied().unwrap_or(Passing::Unused),
            None => Passing::Memory,
        }
    }

    /// The parameters that travel in registers, and whether each is a float.
    pub(crate) fn registers(&self) -> impl Iterator<Item = (usize, bool)> {
        let params = self.0.iter().flatten().enumerate();
        params.filter_map(|(index, passing)| match passing {
            Passing::Int => Some((index, false)),
            Passing::Float => Some((index, true)),
            Passing::Memory | Passing::Unused => None,
        })
    }
}
