//! Operand trees, kept in a normal form as they are built.

use super::{BinaryOp, Temp, UnaryOp};

/// The size of a load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the value is the size in bytes")]
pub enum Width {
    Byte = 1,
    Half = 2,
    Word = 4,
}

/// A 32-bit value whose computation has no effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// Known bits.
    Const(u32),
    /// The stack pointer plus an offset.
    Local(i32),
    /// A value that was kept.
    Temp(Temp),
    /// What lies at a masked address, zero-extended.
    Load(Width, Box<Expr>),
    /// An operator and its operand.
    Unary(UnaryOp, Box<Expr>),
    /// An operator and its operands.
    Binary(BinaryOp, Box<[Expr; 2]>),
}

impl Expr {
    /// What lies at `address`.
    pub fn load(width: Width, address: Self) -> Self {
        Self::Load(width, Box::new(address))
    }

    /// `op a`, folded if it is an integer constant.
    pub fn unary(op: UnaryOp, a: Self) -> Self {
        match a {
            Self::Const(a) if !op.takes_float() => Self::Const(op.apply(a)),
            a => Self::Unary(op, Box::new(a)),
        }
    }

    /// `a op b`. Integer constants are folded, and moved to the right of the outermost sum, where
    /// [`Self::base_and_offset`] finds them.
    pub fn binary(op: BinaryOp, a: Self, b: Self) -> Self {
        use BinaryOp::{Add, And, Mul, Or, Sub, Xor};
        match (op, a, b) {
            (_, Self::Const(a), Self::Const(b)) if !op.is_float() => Self::Const(op.apply(a, b)),
            (Add | Mul | And | Or | Xor, a @ Self::Const(_), b) => Self::binary(op, b, a),
            (Sub, a, Self::Const(b)) => a.plus(b.wrapping_neg()),
            (Add, a, Self::Const(b)) => a.plus(b),
            (Add, a, b) => {
                let ((a, first), (b, second)) = (a.take_offset(), b.take_offset());
                Self::Binary(Add, Box::new([a, b])).plus(first.wrapping_add(second))
            }
            (_, a, b) => Self::Binary(op, Box::new([a, b])),
        }
    }

    /// `self + offset`.
    #[must_use]
    pub fn plus(self, offset: u32) -> Self {
        let (base, own) = self.take_offset();
        match (base, own.wrapping_add(offset)) {
            (base, 0) => base,
            (Self::Const(value), offset) => Self::Const(value.wrapping_add(offset)),
            (Self::Local(slot), offset) => Self::Local(slot.wrapping_add(offset as i32)),
            (base, offset) => Self::Binary(BinaryOp::Add, Box::new([base, Self::Const(offset)])),
        }
    }

    /// What is left of `self` after a store and a load of this width.
    #[must_use]
    pub fn low_bytes(self, width: Width) -> Self {
        match width {
            Width::Byte => Self::binary(BinaryOp::And, self, Self::Const(0xff)),
            Width::Half => Self::binary(BinaryOp::And, self, Self::Const(0xffff)),
            Width::Word => self,
        }
    }

    /// Whether no statement can change its value.
    pub fn is_fixed(&self) -> bool {
        matches!(self, Self::Const(_) | Self::Local(_))
    }

    /// Splits off a constant that is added last.
    pub fn base_and_offset(&self) -> (&Self, u32) {
        match self {
            Self::Binary(BinaryOp::Add, operands) if let [base, Self::Const(n)] = &**operands => {
                (base, *n)
            }
            _ => (self, 0),
        }
    }

    /// The direct operands.
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Const(_) | Self::Local(_) | Self::Temp(_) => &[],
            Self::Load(_, operand) | Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => &**operands,
        }
    }

    /// The direct operands, to change.
    pub fn operands_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Const(_) | Self::Local(_) | Self::Temp(_) => &mut [],
            Self::Load(_, operand) | Self::Unary(_, operand) => std::slice::from_mut(operand),
            Self::Binary(_, operands) => &mut **operands,
        }
    }

    /// Visits this and every expression inside it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.operands().iter().for_each(|operand| operand.walk(visit));
    }

    fn take_offset(self) -> (Self, u32) {
        match self {
            Self::Binary(BinaryOp::Add, operands) if let Self::Const(offset) = operands[1] => {
                let [base, _] = *operands;
                (base, offset)
            }
            other => (other, 0),
        }
    }
}
