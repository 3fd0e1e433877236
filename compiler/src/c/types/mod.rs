//! C's types, with q3lcc's sizes and layout.

mod display;
mod integer;
mod record;

use std::cell::Cell;
use std::rc::Rc;

pub(crate) use self::display::Title;
pub(crate) use self::integer::Integer;
pub(crate) use self::record::{Bits, Layout, Record, Records};
pub(crate) use crate::assembly::WORD;

/// `volatile` is not kept: nothing but the module itself changes its memory while it runs.
#[derive(Clone)]
pub(crate) struct Type {
    pub(crate) kind: Kind,
    pub(crate) constant: bool,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Void,
    Integer(Integer),
    Enum(Rc<Enum>),
    Float(Precision),
    Pointer(Rc<Type>),
    Array(Rc<Type>, Option<u32>),
    Function(Rc<Signature>),
    Record(Rc<Record>),
}

/// Three types of one size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precision {
    Float,
    Double,
    LongDouble,
}

/// It behaves as `int`.
#[derive(Default)]
pub(crate) struct Enum {
    pub(crate) title: Title,
    pub(crate) is_defined: Cell<bool>,
    pub(crate) has_negatives: Cell<bool>,
}

pub(crate) struct Signature {
    pub(crate) result: Type,
    /// `None` without a prototype.
    pub(crate) parameters: Option<Vec<Type>>,
    pub(crate) variadic: bool,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, constant: false }
    }
}

impl From<Integer> for Type {
    fn from(integer: Integer) -> Self {
        Kind::Integer(integer).into()
    }
}

impl Type {
    pub(crate) const VOID: Self = Self { kind: Kind::Void, constant: false };
    pub(crate) const INT: Self = Self { kind: Kind::Integer(Integer::Int), constant: false };
    /// The type of an address that no C expression sees.
    pub(crate) const ADDRESS: Self =
        Self { kind: Kind::Integer(Integer::UnsignedInt), constant: false };

    pub(crate) fn pointer(self) -> Self {
        Kind::Pointer(self.into()).into()
    }

    pub(crate) fn array(self, length: Option<u32>) -> Self {
        Kind::Array(self.into(), length).into()
    }

    /// With `const` added if `constant`. The `const` of an array belongs to its elements.
    pub(crate) fn qualified(self, constant: bool) -> Self {
        match self.kind {
            Kind::Array(element, length) if constant => {
                (*element).clone().qualified(true).array(length)
            }
            kind => Self { kind, constant: self.constant || constant },
        }
    }

    pub(crate) fn unqualified(&self) -> Self {
        self.kind.clone().into()
    }

    pub(crate) fn integer(&self) -> Option<Integer> {
        match self.kind {
            Kind::Integer(integer) => Some(integer),
            Kind::Enum(_) => Some(Integer::Int),
            _ => None,
        }
    }

    pub(crate) fn pointee(&self) -> Option<&Self> {
        if let Kind::Pointer(target) = &self.kind { Some(target) } else { None }
    }

    pub(crate) fn signature(&self) -> Option<&Rc<Signature>> {
        if let Kind::Function(signature) = &self.kind { Some(signature) } else { None }
    }

    pub(crate) fn layout(&self) -> Option<Rc<Layout>> {
        if let Kind::Record(record) = &self.kind { record.layout() } else { None }
    }

    pub(crate) fn is_void(&self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.integer().is_some()
    }

    pub(crate) fn is_float(&self) -> bool {
        matches!(self.kind, Kind::Float(_))
    }

    pub(crate) fn is_arithmetic(&self) -> bool {
        self.is_integer() || self.is_float()
    }

    pub(crate) fn is_pointer(&self) -> bool {
        self.pointee().is_some()
    }

    pub(crate) fn is_scalar(&self) -> bool {
        self.is_arithmetic() || self.is_pointer()
    }

    pub(crate) fn is_record(&self) -> bool {
        matches!(self.kind, Kind::Record(_))
    }

    /// Whether it is an integer of 64 bits.
    pub(crate) fn is_wide(&self) -> bool {
        self.integer().is_some_and(|integer| integer.size() > WORD)
    }

    /// Whether a value is an operand of the machine's. Any other is handled by its address.
    pub(crate) fn is_word(&self) -> bool {
        self.is_scalar() && !self.is_wide()
    }

    /// Whether an argument is the address of a copy, and a result goes where a hidden one says.
    pub(crate) fn is_passed_by_address(&self) -> bool {
        self.is_record() || self.is_wide()
    }

    pub(crate) fn is_function(&self) -> bool {
        self.signature().is_some()
    }

    pub(crate) fn is_unsized_array(&self) -> bool {
        matches!(self.kind, Kind::Array(_, None))
    }

    /// How an integer or a pointer is held.
    pub(crate) fn representation(&self) -> Integer {
        self.integer().unwrap_or(Integer::UnsignedInt)
    }

    /// Whether any part of it is `const`.
    pub(crate) fn is_read_only(&self) -> bool {
        match &self.kind {
            Kind::Array(element, _) => element.is_read_only(),
            _ => self.constant || self.layout().is_some_and(|layout| layout.has_constant),
        }
    }

    /// `None` for a function or an incomplete type.
    pub(crate) fn size(&self) -> Option<u32> {
        match &self.kind {
            Kind::Void | Kind::Function(_) => None,
            Kind::Integer(integer) => Some(integer.size()),
            Kind::Enum(_) | Kind::Float(_) | Kind::Pointer(_) => Some(WORD),
            Kind::Array(element, length) => Some(element.size()?.saturating_mul((*length)?)),
            Kind::Record(record) => Some(record.layout()?.size),
        }
    }

    pub(crate) fn alignment(&self) -> u32 {
        match &self.kind {
            Kind::Integer(integer) => integer.size().min(WORD),
            Kind::Array(element, _) => element.alignment(),
            _ => WORD,
        }
    }

    /// The number of parts that make it up, which bounds the work of comparing or showing it.
    pub(crate) fn complexity(&self) -> u32 {
        1 + match &self.kind {
            Kind::Pointer(inner) | Kind::Array(inner, _) => inner.complexity(),
            Kind::Function(signature) => {
                let parameters = signature.parameters.iter().flatten();
                parameters.chain([&signature.result]).map(Self::complexity).sum()
            }
            _ => 0,
        }
    }

    pub(crate) fn is_compatible(&self, other: &Self) -> bool {
        self.constant == other.constant && self.is_like(other)
    }

    /// Compatible, but for any `const` at the top.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Void, Kind::Void) => true,
            (Kind::Float(a), Kind::Float(b)) => a == b,
            (Kind::Pointer(a), Kind::Pointer(b)) => a.is_compatible(b),
            (Kind::Array(a, m), Kind::Array(b, n)) => {
                a.is_compatible(b) && m.zip(*n).is_none_or(|(m, n)| m == n)
            }
            (Kind::Function(a), Kind::Function(b)) => a.is_compatible(b),
            (Kind::Record(a), Kind::Record(b)) => Rc::ptr_eq(a, b),
            _ => self.is_integer() && self.integer() == other.integer(),
        }
    }

    /// All that two compatible types say.
    pub(crate) fn composite(&self, other: &Self) -> Self {
        let kind = match (&self.kind, &other.kind) {
            (Kind::Pointer(a), Kind::Pointer(b)) => Kind::Pointer(a.composite(b).into()),
            (Kind::Array(a, m), Kind::Array(b, n)) => Kind::Array(a.composite(b).into(), m.or(*n)),
            (Kind::Function(a), Kind::Function(_)) if a.parameters.is_none() => other.kind.clone(),
            _ => self.kind.clone(),
        };
        Self { kind, constant: self.constant }
    }
}

impl Signature {
    fn is_compatible(&self, other: &Self) -> bool {
        let parameters = self.parameters.as_ref().zip(other.parameters.as_ref());
        self.result.is_like(&other.result)
            && parameters.is_none_or(|(a, b)| {
                self.variadic == other.variadic
                    && a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| a.is_like(b))
            })
    }
}
