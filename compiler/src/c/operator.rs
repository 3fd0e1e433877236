//! C's binary operators, as every stage knows them.

use crate::c::lex::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    Logical(Logical),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logical {
    And,
    Or,
}

impl BinaryOp {
    pub(crate) fn of(token: Name) -> Option<Self> {
        Some(match token {
            Name::PLUS => Self::Arithmetic(Arithmetic::Add),
            Name::MINUS => Self::Arithmetic(Arithmetic::Sub),
            Name::STAR => Self::Arithmetic(Arithmetic::Mul),
            Name::SLASH => Self::Arithmetic(Arithmetic::Div),
            Name::PERCENT => Self::Arithmetic(Arithmetic::Rem),
            Name::SHL => Self::Arithmetic(Arithmetic::Shl),
            Name::SHR => Self::Arithmetic(Arithmetic::Shr),
            Name::AMPERSAND => Self::Arithmetic(Arithmetic::And),
            Name::PIPE => Self::Arithmetic(Arithmetic::Or),
            Name::CARET => Self::Arithmetic(Arithmetic::Xor),
            Name::EQ => Self::Compare(Comparison::Eq),
            Name::NE => Self::Compare(Comparison::Ne),
            Name::LT => Self::Compare(Comparison::Lt),
            Name::LE => Self::Compare(Comparison::Le),
            Name::GT => Self::Compare(Comparison::Gt),
            Name::GE => Self::Compare(Comparison::Ge),
            Name::AND => Self::Logical(Logical::And),
            Name::OR => Self::Logical(Logical::Or),
            _ => return None,
        })
    }

    /// From 1, for the operator that binds least.
    pub(crate) fn precedence(self) -> u8 {
        match self {
            Self::Logical(Logical::Or) => 1,
            Self::Logical(Logical::And) => 2,
            Self::Arithmetic(Arithmetic::Or) => 3,
            Self::Arithmetic(Arithmetic::Xor) => 4,
            Self::Arithmetic(Arithmetic::And) => 5,
            Self::Compare(Comparison::Eq | Comparison::Ne) => 6,
            Self::Compare(_) => 7,
            Self::Arithmetic(Arithmetic::Shl | Arithmetic::Shr) => 8,
            Self::Arithmetic(Arithmetic::Add | Arithmetic::Sub) => 9,
            Self::Arithmetic(Arithmetic::Mul | Arithmetic::Div | Arithmetic::Rem) => 10,
        }
    }
}

impl Arithmetic {
    /// The operation of a compound assignment such as `+=`.
    pub(crate) fn of_assignment(token: Name) -> Option<Self> {
        Some(match token {
            Name::ADD_ASSIGN => Self::Add,
            Name::SUB_ASSIGN => Self::Sub,
            Name::MUL_ASSIGN => Self::Mul,
            Name::DIV_ASSIGN => Self::Div,
            Name::REM_ASSIGN => Self::Rem,
            Name::SHL_ASSIGN => Self::Shl,
            Name::SHR_ASSIGN => Self::Shr,
            Name::AND_ASSIGN => Self::And,
            Name::OR_ASSIGN => Self::Or,
            Name::XOR_ASSIGN => Self::Xor,
            _ => return None,
        })
    }

    /// The result for integers `bits` wide, before it wraps. `None` for a division by zero.
    pub(crate) fn apply(self, a: i128, b: i128, bits: u32) -> Option<i128> {
        Some(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.checked_div(b)?,
            Self::Rem => a.checked_rem(b)?,
            Self::Shl => a << (b as u32 % bits),
            Self::Shr => a >> (b as u32 % bits),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        })
    }
}

impl Comparison {
    pub(crate) fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Lt => a < b,
            Self::Le => a <= b,
            Self::Gt => a > b,
            Self::Ge => a >= b,
        }
    }

    /// The comparison that holds when this one does not, NaN aside.
    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }
}

impl Logical {
    /// The truth of the left operand that settles the result without the right.
    pub(crate) fn decisive(self) -> bool {
        self == Self::Or
    }
}
