//! What a function does, in order.

use qvmkit_vm::Opcode;

use super::graph::Value;
use crate::c::check::tree::Label;
use crate::c::lex::Span;
use crate::c::operator::Comparison;

pub(super) struct Step {
    pub(super) action: Action,
    pub(super) span: Span,
}

pub(super) enum Action {
    Store {
        opcode: Opcode,
        address: Value,
        value: Value,
    },
    Copy {
        to: Value,
        from: Value,
        size: u32,
    },
    Argument(Value),
    /// Makes the call that is this value. Later steps may use its result.
    Call(Value),
    Label(Label),
    Jump(Label),
    Branch {
        test: Test,
        operands: [Value; 2],
        target: Label,
    },
    /// Jumps through a table. `offset` is four times a case, and `first` is the table's first case.
    Dispatch {
        offset: Value,
        first: i32,
        targets: Vec<Label>,
    },
    Return(Value),
    /// The closing brace.
    End,
}

impl Action {
    /// The values that it needs, in the order in which they are pushed.
    pub(super) fn operands(&self) -> impl Iterator<Item = Value> + use<> {
        let operands = match *self {
            Self::Store { address: a, value: b, .. }
            | Self::Copy { to: a, from: b, .. }
            | Self::Branch { operands: [a, b], .. } => [Some(a), Some(b)],
            Self::Argument(a)
            | Self::Call(a)
            | Self::Dispatch { offset: a, .. }
            | Self::Return(a) => [Some(a), None],
            Self::Label(_) | Self::Jump(_) | Self::End => [None, None],
        };
        operands.into_iter().flatten()
    }

    pub(super) fn targets(&self) -> &[Label] {
        match self {
            Self::Jump(target) | Self::Branch { target, .. } => std::slice::from_ref(target),
            Self::Dispatch { targets, .. } => targets,
            _ => &[],
        }
    }

    pub(super) fn targets_mut(&mut self) -> &mut [Label] {
        match self {
            Self::Jump(target) | Self::Branch { target, .. } => std::slice::from_mut(target),
            Self::Dispatch { targets, .. } => targets,
            _ => &mut [],
        }
    }

    pub(super) fn falls_through(&self) -> bool {
        !matches!(self, Self::Jump(_) | Self::Dispatch { .. } | Self::Return(_) | Self::End)
    }
}

/// How the 32 bits of a value are understood.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy)]
pub(super) struct Test(pub(super) Comparison, pub(super) Class);

impl Test {
    pub(super) fn opcode(self) -> Opcode {
        use Opcode::*;
        let by_class = match self.0 {
            Comparison::Eq => [Eq, Eq, Eqf],
            Comparison::Ne => [Ne, Ne, Nef],
            Comparison::Lt => [Lti, Ltu, Ltf],
            Comparison::Le => [Lei, Leu, Lef],
            Comparison::Gt => [Gti, Gtu, Gtf],
            Comparison::Ge => [Gei, Geu, Gef],
        };
        by_class[self.1 as usize]
    }

    /// The test that passes exactly when this one fails. With a NaN, `<` has none.
    pub(super) fn negated(self) -> Option<Self> {
        let is_exact = self.1 != Class::Float || matches!(self.0, Comparison::Eq | Comparison::Ne);
        is_exact.then_some(Self(self.0.opposite(), self.1))
    }
}
