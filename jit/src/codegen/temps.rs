//! Temps as SSA values, each of the type that its uses want.

use cranelift_codegen::ir::types::{F32, I32};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use qvmkit_vm::backend::{BlockId, Expr, Temp};

use super::abi::value_type;
use super::translator::Translator;
use crate::mir::{self, Function, Usage};

#[derive(Clone, Copy)]
pub(super) struct TempState {
    usage: Usage,
    /// Its latest value, and the block in which that holds.
    latest: Option<(BlockId, Value)>,
    /// What carries it between blocks. One that is used in both ways is carried as both types.
    int: Option<Variable>,
    float: Option<Variable>,
}

impl TempState {
    /// One for each temp.
    pub(super) fn of(function: &Function, b: &mut FunctionBuilder<'_>) -> Vec<Self> {
        let state = |usage: Usage| {
            let mut carrier =
                |ty, wanted| (usage.crosses_blocks && wanted).then(|| b.declare_var(ty));
            let (int, float) = (carrier(I32, !usage.is_float()), carrier(F32, usage.float));
            Self { usage, latest: None, int, float }
        };
        mir::usage(function).into_iter().map(state).collect()
    }

    /// Whether anything can read the value that it has when the function starts.
    pub(super) fn may_be_read_first(&self) -> bool {
        self.usage.crosses_blocks
    }
}

impl Translator<'_> {
    pub(super) fn set(&mut self, temp: Temp, value: &Expr) {
        let value = self.either(value, self.temps[temp.index()].usage.is_float());
        self.define(temp, value);
    }

    pub(super) fn define(&mut self, temp: Temp, value: Value) {
        let state = &mut self.temps[temp.index()];
        state.latest = Some((self.current, value));
        for (carrier, float) in [(state.int, false), (state.float, true)] {
            if let Some(carrier) = carrier {
                let value = self.cast(value, float);
                self.b.def_var(carrier, value);
            }
        }
    }

    /// The temp's value, as either type; `float` is only the one preferred.
    pub(super) fn temp(&mut self, temp: Temp, float: bool) -> Value {
        let state = self.temps[temp.index()];
        match state.latest {
            Some((block, value)) if block == self.current => value,
            _ => {
                let carrier =
                    if float { state.float.or(state.int) } else { state.int.or(state.float) };
                self.b.use_var(carrier.expect("a temp that crosses blocks has a carrier"))
            }
        }
    }

    /// The same bits as a float or as an integer.
    pub(super) fn cast(&mut self, value: Value, float: bool) -> Value {
        let wanted = value_type(float);
        if self.b.func.dfg.value_type(value) == wanted {
            return value;
        }
        self.b.ins().bitcast(wanted, MemFlagsData::new(), value)
    }
}
