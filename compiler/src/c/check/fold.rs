//! Builds expressions from operands of the right types, working out those that are constant.
//!
//! Floats follow q3lcc to the bit: constants are combined in 64 bits and rounded once, when they
//! are emitted, and nothing is regrouped.

use super::tree::{Assignment, Expr, ExprKind, Variable, Word};
use crate::c::lex::Span;
use crate::c::operator::{Arithmetic, Comparison, Logical};
use crate::c::types::{Bits, Integer, Type};

impl Expr {
    pub(super) fn int(value: i64, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Int(ty.representation().wrap(value)), ty, span)
    }

    /// The value of an integer constant.
    pub(super) fn number(&self) -> Option<i128> {
        let ExprKind::Int(value) = self.kind else { return None };
        Some(self.ty.representation().number(value))
    }

    /// The object of type `ty` at `address`.
    pub(super) fn place(address: Self, ty: Type, bits: Option<Bits>, span: Span) -> Self {
        Self { is_lvalue: true, ..Self::new(ExprKind::Place(address.into(), bits), ty, span) }
    }

    /// A variable as an lvalue. The slot of a parameter may hold the address of a copy.
    pub(super) fn variable(variable: Variable, ty: Type, span: Span) -> Self {
        let mut address = Self::variable_address(variable, span);
        if matches!(variable, Variable::Parameter(_)) && ty.is_passed_by_address() {
            address = Self::place(address, ty.clone().pointer(), None, span);
        }
        Self::place(address, ty, None, span)
    }

    pub(super) fn variable_address(variable: Variable, span: Span) -> Self {
        Self::new(ExprKind::VariableAddress(variable), Type::ADDRESS, span)
    }

    /// The address `bytes` further on.
    pub(super) fn offset(self, bytes: u32) -> Self {
        if bytes == 0 {
            return self;
        }
        let (ty, span) = (self.ty.clone(), self.span);
        let bytes = Self::int(bytes.into(), Type::INT, span);
        Self::arithmetic(Arithmetic::Add, [self, bytes], ty, span)
    }

    pub(super) fn assignment(assignment: Assignment, span: Span) -> Self {
        let ty = assignment.value.ty.unqualified();
        Self::new(ExprKind::Assign(assignment.into()), ty, span)
    }

    pub(super) fn convert(self, to: &Type) -> Self {
        let (to, span) = (to.unqualified(), self.span);
        if to.integer() == Some(Integer::Bool) && self.ty.integer() != to.integer() {
            let zero = Self::int(0, Type::INT, span).convert(&self.ty);
            return Self { ty: to, ..Self::compare(Comparison::Ne, [self, zero], span) };
        }
        let kind = match self.kind {
            _ if to.is_void() => ExprKind::Convert(self.into()),
            _ if let Some(number) = self.number().filter(|_| to.is_float()) => {
                ExprKind::Float(number as f64)
            }
            ExprKind::Int(value) => return Self::int(value, to, span),
            ExprKind::Float(value) if let Some(whole) = truncate(value, &to) => {
                ExprKind::Int(whole)
            }
            _ if self.ty.is_like(&to) || (self.ty.is_float() && to.is_float()) => {
                return Self { ty: to, is_lvalue: false, ..self };
            }
            _ => ExprKind::Convert(self.into()),
        };
        Self::new(kind, to, span)
    }

    pub(super) fn negate(self, span: Span) -> Self {
        let ty = self.ty.clone();
        match self.kind {
            ExprKind::Int(value) => Self::int(value.wrapping_neg(), ty, span),
            ExprKind::Float(value) => Self::new(ExprKind::Float(-value), ty, span),
            ExprKind::Negate(inner) => Self { ty, span, ..*inner },
            _ => Self::new(ExprKind::Negate(self.into()), ty, span),
        }
    }

    pub(super) fn complement(self, span: Span) -> Self {
        let ty = self.ty.clone();
        match self.kind {
            ExprKind::Int(value) => Self::int(!value, ty, span),
            _ => Self::new(ExprKind::Complement(self.into()), ty, span),
        }
    }

    pub(super) fn not(self, span: Span) -> Self {
        match self.truth() {
            Some(truth) => Self::int((!truth).into(), Type::INT, span),
            None => Self::new(ExprKind::Not(self.into()), Type::INT, span),
        }
    }

    pub(super) fn arithmetic(op: Arithmetic, operands: [Self; 2], ty: Type, span: Span) -> Self {
        match (&operands[0].kind, &operands[1].kind) {
            _ if let Some((a, b)) = operands[0].number().zip(operands[1].number())
                && let Some(value) = op.apply(a, b, 8 * ty.representation().size()) =>
            {
                Self::int(value as i64, ty, span)
            }
            // Overflow and division by zero are left to run time.
            (&ExprKind::Float(a), &ExprKind::Float(b))
                if apply_float(op, a, b).abs() <= f32::MAX.into() =>
            {
                Self::new(ExprKind::Float(apply_float(op, a, b)), ty, span)
            }
            _ => Self::new(ExprKind::Arithmetic(op, operands.into()), ty, span),
        }
    }

    pub(super) fn compare(op: Comparison, operands: [Self; 2], span: Span) -> Self {
        let holds = match (&operands[0].kind, &operands[1].kind) {
            (ExprKind::Int(_), ExprKind::Int(_)) => {
                op.holds(operands[0].number(), operands[1].number())
            }
            (ExprKind::Float(a), ExprKind::Float(b)) => op.holds(a, b),
            _ => return Self::new(ExprKind::Compare(op, operands.into()), Type::INT, span),
        };
        Self::int(holds.into(), Type::INT, span)
    }

    // An operand that holds statements is never dropped, since a `goto` may lead into it.
    pub(super) fn logical(op: Logical, operands: [Self; 2], span: Span) -> Self {
        let truth = match (operands[0].truth(), operands[1].truth()) {
            (Some(left), _) if left == op.decisive() && !operands[1].has_call => left,
            (Some(_), Some(right)) => right,
            _ => return Self::new(ExprKind::Logical(op, operands.into()), Type::INT, span),
        };
        Self::int(truth.into(), Type::INT, span)
    }

    pub(super) fn conditional([test, yes, no]: [Self; 3], ty: Type, span: Span) -> Self {
        match test.truth() {
            Some(true) if !no.has_call => Self { span, ..yes },
            Some(false) if !yes.has_call => Self { span, ..no },
            _ => Self::new(ExprKind::Conditional([test, yes, no].into()), ty, span),
        }
    }

    /// The value of a word, if it is known once the module is linked.
    pub(super) fn constant(&self) -> Option<Word> {
        if self.ty.is_wide() {
            return None;
        }
        if self.ty.is_float() {
            return Some(Word { base: None, value: (self.float_constant()? as f32).to_bits() });
        }
        match &self.kind {
            ExprKind::Int(value) => Some(Word { base: None, value: *value as u32 }),
            ExprKind::GlobalAddress(id) => Some(Word { base: Some(*id), value: 0 }),
            ExprKind::Convert(inner) if inner.ty.is_float() => {
                let value = self.ty.representation().wrap(inner.float_constant()? as i64);
                Some(Word { base: None, value: value as u32 })
            }
            ExprKind::Convert(inner)
                if inner.ty.is_scalar() && inner.ty.size() == self.ty.size() =>
            {
                inner.constant()
            }
            ExprKind::Arithmetic(op, operands) => {
                combine(*op, operands[0].constant()?, operands[1].constant()?, &self.ty)
            }
            ExprKind::Conditional(operands) => {
                operands[if operands[0].truth()? { 1 } else { 2 }].constant()
            }
            _ => None,
        }
    }

    /// Goes on where folding stopped: an initialiser has no run time to leave things to.
    fn float_constant(&self) -> Option<f64> {
        match &self.kind {
            ExprKind::Float(value) => Some(*value),
            ExprKind::Negate(inner) => Some(-inner.float_constant()?),
            ExprKind::Arithmetic(op, operands) => {
                Some(apply_float(*op, operands[0].float_constant()?, operands[1].float_constant()?))
            }
            _ => None,
        }
    }
}

/// Arithmetic that involves addresses.
fn combine(op: Arithmetic, a: Word, b: Word, ty: &Type) -> Option<Word> {
    let base = match (op, a.base, b.base) {
        (_, None, None) => None,
        (Arithmetic::Add | Arithmetic::Sub, base, None) | (Arithmetic::Add, None, base) => base,
        (Arithmetic::Sub, a, b) if a == b => None,
        _ => return None,
    };
    let number = |word: Word| ty.representation().wrap(word.value.into()).into();
    Some(Word { base, value: op.apply(number(a), number(b), u32::BITS)? as u32 })
}

fn apply_float(op: Arithmetic, a: f64, b: f64) -> f64 {
    /// What a running module gets from `0.0 / 0.0`. Left alone, it depends on the host.
    const DEFAULT_NAN: f64 = f64::from_bits(0xfff8 << 48);
    let result = match op {
        Arithmetic::Add => a + b,
        Arithmetic::Sub => a - b,
        Arithmetic::Mul => a * b,
        _ => a / b,
    };
    if result.is_nan() { DEFAULT_NAN } else { result }
}

/// The whole part of `value`, if `to` is an integer type that can hold it.
fn truncate(value: f64, to: &Type) -> Option<i64> {
    let (whole, to) = (value as i128, to.integer()?);
    (to.number(to.wrap(whole as i64)) == whole && value.is_finite()).then_some(whole as i64)
}
