//! Which operands each operator takes, and what it makes of them.

use super::convert::{Kinship, common_type, kinship};
use super::tree::{Assignment, Expr, ExprKind, Variable};
use super::{Checked, Checker, Meaning};
use crate::c::context::Reported;
use crate::c::lex::Span;
use crate::c::operator::{Arithmetic, BinaryOp, Comparison};
use crate::c::parse::ast::{self, UnaryOp};
use crate::c::types::{Kind, Type};

impl Checker<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &ast::Expr, span: Span) -> Checked<Expr> {
        let value = match op {
            UnaryOp::AddressOf => return self.address_of(operand, span),
            UnaryOp::Not => return Ok(self.condition(operand)?.not(span)),
            _ => self.value(operand)?,
        };
        match op {
            UnaryOp::Deref => self.dereference(value, span),
            UnaryOp::Plus if value.ty.is_arithmetic() => Ok(value.promote()),
            UnaryOp::Minus if value.ty.is_arithmetic() => Ok(value.promote().negate(span)),
            UnaryOp::Complement if value.ty.is_integer() => Ok(value.promote().complement(span)),
            _ => self.fail(span, format!("this operator does not take `{}`", value.ty)),
        }
    }

    fn address_of(&mut self, operand: &ast::Expr, span: Span) -> Checked<Expr> {
        if let ast::ExprKind::Name(name) = operand.kind
            && let Some((Meaning::Variable { is_register: true, .. }, _)) = self.names.get(name)
        {
            return self.fail(span, "a `register` variable has no address");
        }
        let place = match &operand.kind {
            ast::ExprKind::Index(operands) => self.index(operands, true, operand.span),
            _ => self.expression(operand),
        };
        match place? {
            Expr { kind: ExprKind::Place(_, Some(_)), .. } => {
                self.fail(span, "a bit-field has no address")
            }
            place if place.is_lvalue => {
                let ty = place.ty.clone().pointer();
                Ok(Expr { span, ..self.address(place, ty) })
            }
            _ => self.fail(operand.span, "this is a value, not an object, so it has no address"),
        }
    }

    fn dereference(&mut self, pointer: Expr, span: Span) -> Checked<Expr> {
        match pointer.ty.pointee().cloned() {
            Some(target) => Ok(Expr::place(pointer, target, None, span)),
            None => self.fail(span, format!("`{}` is not a pointer", pointer.ty)),
        }
    }

    /// If only its address is wanted, the element may be the one past the end.
    pub(super) fn index(
        &mut self,
        [array, index]: &[ast::Expr; 2],
        is_for_address: bool,
        span: Span,
    ) -> Checked<Expr> {
        let (array, index) = (self.expression(array), self.value(index));
        let (array, index) = (array?, index?);
        if let (Kind::Array(_, Some(length @ 2..)), &ExprKind::Int(at)) =
            (&array.ty.kind, &index.kind)
            && !(0..i64::from(*length) + i64::from(is_for_address)).contains(&at)
        {
            self.cx.warn(index.span, format!("the index {at} is outside `{}`", array.ty));
        }
        let array = self.read(array)?;
        if !array.ty.is_pointer() && !index.ty.is_pointer() {
            let message = format!("`{}` is neither an array nor a pointer", array.ty);
            return self.fail(array.span, message);
        }
        if !array.ty.is_integer() && !index.ty.is_integer() {
            let message = format!("an index must be an integer, not `{}`", index.ty);
            return self.fail(index.span, message);
        }
        let address = self.arithmetic(Arithmetic::Add, [array, index], span)?;
        self.dereference(address, span)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        [left, right]: &[ast::Expr; 2],
        span: Span,
    ) -> Checked<Expr> {
        let check = if matches!(op, BinaryOp::Logical(_)) { Self::condition } else { Self::value };
        let (left, right) = (check(self, left), check(self, right));
        let operands = [left?, right?];
        match op {
            BinaryOp::Arithmetic(op) => self.arithmetic(op, operands, span),
            BinaryOp::Compare(op) => self.compare(op, operands, span),
            BinaryOp::Logical(op) => Ok(Expr::logical(op, operands, span)),
        }
    }

    fn bad_operands(&mut self, [left, right]: &[Expr; 2], span: Span) -> Reported {
        self.cx.error(span, format!("this operator does not take `{}` and `{}`", left.ty, right.ty))
    }

    fn arithmetic(&mut self, op: Arithmetic, operands: [Expr; 2], span: Span) -> Checked<Expr> {
        use Arithmetic::{Add, Div, Mul, Rem, Shl, Shr, Sub};
        let [a, b] = [&operands[0].ty, &operands[1].ty];
        let integers = a.is_integer() && b.is_integer();
        match (op, &operands[1].kind) {
            (Div | Rem, ExprKind::Int(0)) if integers => {
                self.cx.warn(span, "this divides by zero, which kills most engines")
            }
            (Shl | Shr, ExprKind::Int(count))
                if let bits = 8 * a.representation().promoted().size()
                    && !(0..bits.into()).contains(count) =>
            {
                self.cx.warn(span, format!("the count of this shift is taken modulo {bits}"))
            }
            _ => {}
        }
        let ty = match op {
            Shl | Shr if integers => a.representation().promoted().into(),
            _ if integers => common_type(a, b),
            Add | Sub | Mul | Div if a.is_arithmetic() && b.is_arithmetic() => common_type(a, b),
            Add | Sub if a.is_pointer() && b.is_integer() => {
                return self.advance(op, operands, 0, span);
            }
            Add if a.is_integer() && b.is_pointer() => return self.advance(op, operands, 1, span),
            Sub if a.pointee().zip(b.pointee()).is_some_and(|(a, b)| a.is_like(b)) => {
                return self.distance(operands, span);
            }
            _ => return Err(self.bad_operands(&operands, span)),
        };
        Ok(Expr::arithmetic(op, operands.map(|operand| operand.convert(&ty)), ty, span))
    }

    /// The size of what `pointer` steps over. `void` counts as one byte.
    fn stride(&mut self, pointer: &Type, span: Span) -> Checked<Expr> {
        let size = match pointer.pointee() {
            Some(target) if !target.is_void() => {
                self.size_of(target, span, "the target of pointer arithmetic")?
            }
            _ => 1,
        };
        Ok(Expr::int(size.into(), Type::INT, span))
    }

    /// A pointer, which is `operands[pointer]`, plus or minus an integer.
    fn advance(
        &mut self,
        op: Arithmetic,
        operands: [Expr; 2],
        pointer: usize,
        span: Span,
    ) -> Checked<Expr> {
        let ty = operands[pointer].ty.clone();
        let stride = self.stride(&ty, span)?;
        let scale = |count: Expr| {
            Expr::arithmetic(Arithmetic::Mul, [count.convert(&Type::INT), stride], Type::INT, span)
        };
        let [left, right] = operands;
        let operands = if pointer == 0 { [left, scale(right)] } else { [scale(left), right] };
        Ok(Expr::arithmetic(op, operands, ty, span))
    }

    fn distance(&mut self, operands: [Expr; 2], span: Span) -> Checked<Expr> {
        let stride = self.stride(&operands[0].ty, span)?;
        let bytes = Expr::arithmetic(Arithmetic::Sub, operands, Type::INT, span);
        Ok(Expr::arithmetic(Arithmetic::Div, [bytes, stride], Type::INT, span))
    }

    fn compare(&mut self, op: Comparison, operands: [Expr; 2], span: Span) -> Checked<Expr> {
        let ty =
            self.meeting_type(&operands, span).ok_or_else(|| self.bad_operands(&operands, span))?;
        Ok(Expr::compare(op, operands.map(|operand| operand.convert(&ty)), span))
    }

    /// The type in which two scalars are compared, or chosen between.
    fn meeting_type(&mut self, [left, right]: &[Expr; 2], span: Span) -> Option<Type> {
        let (a, b) = (&left.ty, &right.ty);
        match (a.pointee(), b.pointee()) {
            _ if a.is_arithmetic() && b.is_arithmetic() => Some(common_type(a, b)),
            (Some(_), _) if right.is_null() => Some(a.clone()),
            (_, Some(_)) if left.is_null() => Some(b.clone()),
            (Some(x), Some(y)) => {
                match kinship(x, y) {
                    Kinship::Close => {}
                    Kinship::SameSize => self.cx.warn(span, format!("this mixes `{a}` and `{b}`")),
                    Kinship::Unrelated => return None,
                }
                let target = if y.is_void() { y.clone() } else { x.composite(y) };
                Some(target.qualified(x.constant || y.constant).pointer())
            }
            _ => None,
        }
    }

    pub(super) fn conditional(
        &mut self,
        [test, yes, no]: &[ast::Expr; 3],
        span: Span,
    ) -> Checked<Expr> {
        let (test, yes, no) = (self.condition(test), self.value(yes), self.value(no));
        self.choose_between(test?, [yes?, no?], span)
    }

    /// `first ?: second`. A hidden variable keeps `first` from being evaluated twice.
    pub(super) fn fallback(
        &mut self,
        [first, second]: &[ast::Expr; 2],
        span: Span,
    ) -> Checked<Expr> {
        let (first, second) = (self.condition(first), self.value(second));
        let (first, second) = (first?, second?);
        let ty = first.ty.clone();
        if let Some(truth) = first.truth() {
            let test = Expr::int(truth.into(), Type::INT, span);
            return self.choose_between(test, [first, second], span);
        }
        let Some(body) = &mut self.body else {
            return self.fail(first.span, "outside a function, this must be a constant");
        };
        let kept = Variable::Local(body.new_local(&ty, span));
        let address = Expr::variable_address(kept, span);
        let test = Expr::assignment(
            Assignment { address, bits: None, value: first, postfix: false },
            span,
        );
        let first = self.read(Expr::variable(kept, ty, span))?;
        self.choose_between(test, [first, second], span)
    }

    fn choose_between(&mut self, test: Expr, arms: [Expr; 2], span: Span) -> Checked<Expr> {
        let [a, b] = [&arms[0].ty, &arms[1].ty];
        let ty = match self.meeting_type(&arms, span) {
            Some(ty) => ty,
            None if a.is_void() || b.is_void() => Type::VOID,
            None if a.is_record() && a.is_like(b) => a.clone(),
            None => return self.fail(span, format!("`?:` cannot choose between `{a}` and `{b}`")),
        };
        let [yes, no] = arms.map(|arm| arm.convert(&ty));
        Ok(Expr::conditional([test, yes, no], ty, span))
    }

    pub(super) fn assign(
        &mut self,
        op: Option<Arithmetic>,
        [target, value]: &[ast::Expr; 2],
        span: Span,
    ) -> Checked<Expr> {
        let since = self.network_members.len();
        let (place, value) = (self.expression(target), self.value(value));
        let (place, value) = (place?, value?);
        self.warn_of_truncation(since, target, op, &value);
        self.update(place, op, value, false, span)
    }

    pub(super) fn step(
        &mut self,
        op: Arithmetic,
        postfix: bool,
        target: &ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let target = self.expression(target)?;
        if !target.ty.is_scalar() {
            return self.fail(span, format!("this operator does not take `{}`", target.ty));
        }
        self.update(target, Some(op), Expr::int(1, Type::INT, span), postfix, span)
    }

    pub(super) fn update(
        &mut self,
        target: Expr,
        op: Option<Arithmetic>,
        mut value: Expr,
        postfix: bool,
        span: Span,
    ) -> Checked<Expr> {
        let ty = target.ty;
        let (address, bits) = match target.kind {
            _ if matches!(ty.kind, Kind::Array(..) | Kind::Function(_) | Kind::Void) => {
                return self.fail(target.span, format!("cannot assign to `{ty}`"));
            }
            _ if ty.is_read_only() => {
                let reason = if ty.constant { "is" } else { "has a member that is" };
                let message = format!("cannot assign to `{ty}`, which {reason} read-only");
                return self.fail(target.span, message);
            }
            ExprKind::Place(address, bits) if target.is_lvalue => (*address, bits),
            _ => {
                let message = "cannot assign to this: it is a value, not an object";
                return self.fail(target.span, message);
            }
        };
        if let Some(op) = op {
            let previous = Expr::new(ExprKind::Previous, ty.clone(), target.span);
            value = self.arithmetic(op, [previous, value], span)?;
        }
        let value = self.coerce(value, &ty)?;
        Ok(Expr::assignment(Assignment { address, bits, value, postfix }, span))
    }
}
