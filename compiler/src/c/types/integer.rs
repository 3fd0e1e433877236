//! The integer types.

/// In order of rank, with each unsigned type after its signed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Integer {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    /// What `long long` means too, if it is widened.
    Int64,
    UnsignedInt64,
}

impl Integer {
    pub(crate) fn size(self) -> u32 {
        match self {
            Self::Bool | Self::Char | Self::SignedChar | Self::UnsignedChar => 1,
            Self::Short | Self::UnsignedShort => 2,
            Self::Int64 | Self::UnsignedInt64 => 8,
            _ => 4,
        }
    }

    pub(crate) fn is_signed(self) -> bool {
        self != self.unsigned()
    }

    pub(crate) fn unsigned(self) -> Self {
        match self {
            Self::Char | Self::SignedChar => Self::UnsignedChar,
            Self::Short => Self::UnsignedShort,
            Self::Int => Self::UnsignedInt,
            Self::Long => Self::UnsignedLong,
            Self::LongLong => Self::UnsignedLongLong,
            Self::Int64 => Self::UnsignedInt64,
            unsigned => unsigned,
        }
    }

    pub(crate) fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The type in which two operands meet. Of two that are one size, unsigned wins.
    pub(crate) fn common(self, other: Self) -> Self {
        let (a, b) = (self.promoted(), other.promoted());
        if a.size() != b.size() || (a.is_signed() && b.is_signed()) {
            a.max(b)
        } else {
            a.max(b).unsigned()
        }
    }

    /// The value of this type that has the low bits of `value`.
    pub(crate) fn wrap(self, value: i64) -> i64 {
        let spare = i64::BITS - 8 * self.size();
        if self.is_signed() {
            value << spare >> spare
        } else {
            ((value as u64) << spare >> spare) as i64
        }
    }

    /// The number that a value of this type stands for. The largest ones look negative.
    pub(crate) fn number(self, value: i64) -> i128 {
        if self == Self::UnsignedInt64 { value.cast_unsigned().into() } else { value.into() }
    }

    /// Whether every value of `other` is one of this type too.
    pub(crate) fn holds(self, other: Self) -> bool {
        match (self.is_signed(), other.is_signed()) {
            (false, true) => false,
            (true, false) => self.size() > other.size() || other == Self::Bool,
            _ => self.size() >= other.size(),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::Char => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned int",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Int64 => "int64_t",
            Self::UnsignedInt64 => "uint64_t",
        }
    }
}
