//! Where an op finds its operands and puts its result.

/// The kinds of [`Place`], as numbers that handlers can be generic over.
pub(super) mod kind {
    pub(in crate::interp) const ACC: u8 = 0;
    pub(in crate::interp) const CONST: u8 = 1;
    pub(in crate::interp) const SLOT: u8 = 2;
    pub(in crate::interp) const FIXED: u8 = 3;
    pub(in crate::interp) const FIELD: u8 = 4;
    pub(in crate::interp) const AT_ACC: u8 = 5;
}

/// An operand. Each fits in one word of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// The accumulator: the integer one or the float one, as the op demands.
    Acc,
    /// These bits.
    Const(u32),
    /// Memory at this offset from the stack pointer, known to be in bounds.
    Slot(u32),
    /// Memory at this offset from guest address 0: a masked address, scratch space, or a mark.
    Fixed(u32),
    /// Memory at an offset from the pointer that a slot holds.
    Field { slot: u16, offset: u16 },
    /// Memory at this offset from the pointer in the integer accumulator.
    AtAcc(u32),
}

impl Place {
    pub(super) fn kind(self) -> u8 {
        match self {
            Self::Acc => kind::ACC,
            Self::Const(_) => kind::CONST,
            Self::Slot(_) => kind::SLOT,
            Self::Fixed(_) => kind::FIXED,
            Self::Field { .. } => kind::FIELD,
            Self::AtAcc(_) => kind::AT_ACC,
        }
    }

    pub(super) fn word(self) -> u32 {
        match self {
            Self::Acc => 0,
            Self::Const(word) | Self::Slot(word) | Self::Fixed(word) | Self::AtAcc(word) => word,
            Self::Field { slot, offset } => u32::from(slot) | u32::from(offset) << 16,
        }
    }
}
