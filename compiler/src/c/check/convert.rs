//! The conversions that C makes by itself, and casts.

use super::tree::{Contents, Expr, ExprKind, Variable, Word};
use super::{Checked, Checker};
use crate::c::lex::Span;
use crate::c::parse::ast;
use crate::c::types::{Integer, Kind, Type, WORD};
use crate::diagnostic::Diagnostic;

impl Expr {
    pub(super) fn promote(self) -> Self {
        match self.ty.integer() {
            Some(integer) => self.convert(&integer.promoted().into()),
            None => self,
        }
    }

    pub(super) fn is_null(&self) -> bool {
        let is_plain_pointer =
            self.ty.pointee().is_some_and(|target| target.is_void() && !target.constant);
        matches!(self.kind, ExprKind::Int(0)) && (self.ty.is_integer() || is_plain_pointer)
    }
}

/// The type in which two arithmetic operands meet.
pub(super) fn common_type(a: &Type, b: &Type) -> Type {
    match (&a.kind, &b.kind) {
        (Kind::Float(a), Kind::Float(b)) => Kind::Float(*a.max(b)).into(),
        (Kind::Float(_), _) => a.unqualified(),
        (_, Kind::Float(_)) => b.unqualified(),
        _ => a.representation().common(b.representation()).into(),
    }
}

/// How far the targets of two pointers are from being the same.
#[derive(PartialEq, Eq)]
pub(super) enum Kinship {
    /// Compatible, or one is `void`.
    Close,
    /// Integers of one size, such as `char` and `unsigned char`.
    SameSize,
    Unrelated,
}

pub(super) fn kinship(a: &Type, b: &Type) -> Kinship {
    match (&a.kind, &b.kind) {
        _ if a.is_void() || b.is_void() || a.is_like(b) => Kinship::Close,
        (Kind::Array(x, m), Kind::Array(y, n))
            if m == n && x.is_scalar() == y.is_scalar() && !x.is_void() =>
        {
            kinship(x, y)
        }
        (Kind::Pointer(_), Kind::Pointer(_)) if differ_only_in_const(a, b) => Kinship::SameSize,
        _ if a.is_integer() && b.is_integer() && a.size() == b.size() => Kinship::SameSize,
        _ => Kinship::Unrelated,
    }
}

fn differ_only_in_const(a: &Type, b: &Type) -> bool {
    a.pointee().zip(b.pointee()).map_or_else(|| a.is_like(b), |(a, b)| differ_only_in_const(a, b))
}

impl Checker<'_> {
    /// An expression that is used for its value.
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        let expr = self.expression(expr)?;
        self.read(expr)
    }

    /// Arrays and functions become pointers, and other lvalues their contents.
    pub(super) fn read(&mut self, expr: Expr) -> Checked<Expr> {
        match &expr.ty.kind {
            Kind::Array(element, _) => {
                let ty = (**element).clone().pointer();
                Ok(self.address(expr, ty))
            }
            Kind::Function(_) => {
                let ty = expr.ty.clone().pointer();
                Ok(self.address(expr, ty))
            }
            Kind::Record(record) if record.layout().is_none() => {
                self.fail(expr.span, format!("`{}` is incomplete here", expr.ty))
            }
            _ if let Some(kind) = self.known_contents(&expr) => {
                Ok(Expr::new(kind, expr.ty.unqualified(), expr.span))
            }
            _ => Ok(Expr { ty: expr.ty.unqualified(), is_lvalue: false, ..expr }),
        }
    }

    /// As with gcc and clang, a static initialiser may read a number that is `const`.
    fn known_contents(&self, expr: &Expr) -> Option<ExprKind> {
        let is_readable = self.in_static_initializer && expr.ty.constant && expr.ty.is_arithmetic();
        let (true, ExprKind::Place(address, None)) = (is_readable, &expr.kind) else { return None };
        let Word { base, value: offset } = address.constant()?;
        let global = &self.program.globals[base?.0];
        let Contents::Data(data) = &global.contents else { return None };
        if !global.ty.is_read_only() || offset >= data.size {
            return None;
        }
        let bits = data.number_at(offset)?;
        Some(match expr.ty.integer() {
            _ if expr.ty.is_wide() => {
                ExprKind::Int(i64::from(data.number_at(offset + WORD)?) << 32 | i64::from(bits))
            }
            Some(integer) => ExprKind::Int(integer.wrap(bits.into())),
            None => ExprKind::Float(f32::from_bits(bits).into()),
        })
    }

    /// The address of a place or of a record value, as the pointer type `ty`.
    pub(super) fn address(&mut self, expr: Expr, ty: Type) -> Expr {
        let span = expr.span;
        let ExprKind::Place(address, _) = expr.kind else {
            return Expr::new(ExprKind::Convert(expr.into()), ty, span);
        };
        match (&address.kind, &mut self.body) {
            (ExprKind::VariableAddress(Variable::Local(index)), Some(body)) => {
                body.locals[*index].escapes = true
            }
            (ExprKind::VariableAddress(Variable::Parameter(_)), Some(body)) => {
                body.parameters_escape = true
            }
            _ => {}
        }
        Expr { ty, span, is_lvalue: false, ..*address }
    }

    /// A value that is tested for truth.
    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        match self.value(expr)? {
            value if value.ty.is_scalar() => {
                self.warn_of_assignment(expr, &value);
                Ok(value)
            }
            value => self.fail(value.span, format!("`{}` is neither true nor false", value.ty)),
        }
    }

    /// Mods often test what they assign from a call or a pointer, but hardly a plain number.
    fn warn_of_assignment(&mut self, condition: &ast::Expr, checked: &Expr) {
        if let ast::ExprKind::Assign(None, operands) = &condition.kind
            && let ExprKind::Assign(assignment) = &checked.kind
            && condition.span.start == operands[0].span.start
            && (assignment.value.truth().is_some()
                || matches!(operands[1].kind, ast::ExprKind::Name(_)))
        {
            let help = "compare with `==`, or put the assignment in parentheses if it is meant";
            let warning = Diagnostic::warning("this condition is an assignment").help(help);
            self.cx.report(condition.span, warning);
        }
    }

    pub(super) fn integer_constant(&mut self, expr: &ast::Expr) -> Checked<i64> {
        let value = self.value(expr)?;
        match value.kind {
            ExprKind::Int(number) if value.ty.is_integer() => Ok(number),
            _ => self.fail(expr.span, "expected an integer constant"),
        }
    }

    /// Converts as an assignment does.
    pub(super) fn coerce(&mut self, value: Expr, to: &Type) -> Checked<Expr> {
        let from = &value.ty;
        let mismatch = || format!("expected `{}`, found `{from}`", to.unqualified());
        let allowed = match (from.pointee(), to.pointee()) {
            (Some(source), Some(target)) => {
                let kinship = kinship(source, target);
                if kinship == Kinship::SameSize {
                    self.cx.warn(value.span, mismatch());
                } else if kinship == Kinship::Close && source.constant && !target.constant {
                    self.cx.warn(value.span, format!("{}, which loses `const`", mismatch()));
                }
                kinship != Kinship::Unrelated
            }
            (None, Some(_)) => value.is_null(),
            (Some(_), None) => to.integer() == Some(Integer::Bool),
            (None, None) => {
                (from.is_arithmetic() && to.is_arithmetic())
                    || (from.is_record() && from.is_like(to))
            }
        };
        if !allowed {
            let castable = [from, to].iter().all(|ty| ty.is_pointer() || ty.is_integer());
            let help =
                castable.then(|| format!("if this is meant, cast it: `({})`", to.unqualified()));
            return Err(self.cx.report(value.span, Diagnostic::error(mismatch()).maybe_help(help)));
        }
        Ok(value.convert(to))
    }

    pub(super) fn cast(&mut self, to: &Type, value: Expr, span: Span) -> Checked<Expr> {
        let from = &value.ty;
        let mixes = |a: &Type, b: &Type| a.is_pointer() && b.is_float();
        let scalars = from.is_scalar() && to.is_scalar() && !mixes(from, to) && !mixes(to, from);
        if !(scalars || to.is_void() || (from.is_record() && from.is_like(to))) {
            return self.fail(span, format!("cannot cast `{from}` to `{to}`"));
        }
        // q3lcc makes a value of a comparison that is cast, and that decides what a NaN does.
        if matches!(value.kind, ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Not(_)) {
            return Ok(Expr::new(ExprKind::Convert(value.into()), to.unqualified(), span));
        }
        Ok(Expr { span, ..value.convert(to) })
    }
}
