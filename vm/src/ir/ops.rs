//! The operators, and the one definition of what each computes.

use crate::bytecode::Opcode;

/// Declares an operator type, with the opcodes that each operator stands for.
macro_rules! operators {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $($opcode:ident)|+,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "each is documented as an opcode")]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            pub(crate) fn of(opcode: Opcode) -> Option<Self> {
                match opcode {
                    $($(Opcode::$opcode)|+ => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

operators! {
    /// An operator with one operand.
    UnaryOp {
        Sex8 = Sex8, Sex16 = Sex16, Neg = Negi, Not = Bcom, NegF = Negf,
        IntToFloat = Cvif, FloatToInt = Cvfi,
    }
}

operators! {
    /// An operator with two operands that cannot fault.
    BinaryOp {
        Add = Add, Sub = Sub, Mul = Muli | Mulu, And = Band, Or = Bor, Xor = Bxor,
        Shl = Lsh, ShrS = Rshi, ShrU = Rshu, AddF = Addf, SubF = Subf, MulF = Mulf, DivF = Divf,
    }
}

operators! {
    /// An integer division.
    DivideOp { DivS = Divi, DivU = Divu, RemS = Modi, RemU = Modu, }
}

operators! {
    /// What a branch tests.
    Condition {
        Eq = Eq, Ne = Ne, LtS = Lti, LeS = Lei, GtS = Gti, GeS = Gei,
        LtU = Ltu, LeU = Leu, GtU = Gtu, GeU = Geu,
        EqF = Eqf, NeF = Nef, LtF = Ltf, LeF = Lef, GtF = Gtf, GeF = Gef,
    }
}

impl UnaryOp {
    /// The result's bits.
    #[inline(always)]
    pub fn apply(self, a: u32) -> u32 {
        match self {
            Self::Sex8 => a as i8 as u32,
            Self::Sex16 => a as i16 as u32,
            Self::Neg => a.wrapping_neg(),
            Self::Not => !a,
            Self::NegF => (-f32::from_bits(a)).to_bits(),
            Self::IntToFloat => (a as i32 as f32).to_bits(),
            // The cast saturates, which is right only below the range.
            Self::FloatToInt if f32::from_bits(a) < -(i32::MIN as f32) => {
                f32::from_bits(a) as i32 as u32
            }
            Self::FloatToInt => i32::MIN as u32,
        }
    }

    /// Whether the operand is a float.
    pub const fn takes_float(self) -> bool {
        matches!(self, Self::NegF | Self::FloatToInt)
    }

    /// Whether the result is a float.
    pub const fn gives_float(self) -> bool {
        matches!(self, Self::NegF | Self::IntToFloat)
    }
}

impl BinaryOp {
    /// The result's bits.
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        let (x, y) = (f32::from_bits(a), f32::from_bits(b));
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b),
            Self::ShrS => (a as i32).wrapping_shr(b) as u32,
            Self::ShrU => a.wrapping_shr(b),
            Self::AddF => (x + second_operand(x, y)).to_bits(),
            Self::SubF => (x - y).to_bits(),
            Self::MulF => (x * second_operand(x, y)).to_bits(),
            Self::DivF => (x / y).to_bits(),
        }
    }

    /// Whether the operands and the result are floats.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::AddF | Self::SubF | Self::MulF | Self::DivF)
    }
}

/// Of two NaNs a processor passes on the first, but a compiler is free to swap the operands of a sum
/// or a product. So a NaN on the left takes the place of the right operand too.
#[inline(always)]
fn second_operand(x: f32, y: f32) -> f32 {
    if x.is_nan() {
        std::hint::cold_path();
        return x;
    }
    y
}

impl DivideOp {
    /// The result, unless `b` is zero. `i32::MIN / -1` wraps.
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> Option<u32> {
        (b != 0).then(|| match self {
            Self::DivS => (a as i32).wrapping_div(b as i32) as u32,
            Self::DivU => a / b,
            Self::RemS => (a as i32).wrapping_rem(b as i32) as u32,
            Self::RemU => a % b,
        })
    }
}

impl Condition {
    /// Whether the branch is taken.
    #[inline(always)]
    pub fn holds(self, a: u32, b: u32) -> bool {
        let (i, j) = (a as i32, b as i32);
        let (x, y) = (f32::from_bits(a), f32::from_bits(b));
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::LtS => i < j,
            Self::LeS => i <= j,
            Self::GtS => i > j,
            Self::GeS => i >= j,
            Self::LtU => a < b,
            Self::LeU => a <= b,
            Self::GtU => a > b,
            Self::GeU => a >= b,
            Self::EqF => x == y,
            Self::NeF => x != y,
            Self::LtF => x < y,
            Self::LeF => x <= y,
            Self::GtF => x > y,
            Self::GeF => x >= y,
        }
    }

    /// Whether the operands are floats.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::EqF | Self::NeF | Self::LtF | Self::LeF | Self::GtF | Self::GeF)
    }
}
