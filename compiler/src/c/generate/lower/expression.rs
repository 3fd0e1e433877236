//! Expressions: their side effects become steps, from left to right, and the rest a value.

use qvmkit_vm::Opcode::{self, *};

use super::Lowerer;
use crate::c::check::tree::{Assignment, Block, Expr, ExprKind};
use crate::c::generate::graph::{Node, Object, Value};
use crate::c::generate::step::{Action, Class};
use crate::c::operator::Arithmetic;
use crate::c::types::{Bits, Type, WORD};

#[derive(Clone, Copy)]
pub(super) struct Place {
    address: Value,
    bits: Option<Bits>,
}

pub(super) fn class(ty: &Type) -> Class {
    match ty.representation().promoted().is_signed() {
        _ if ty.is_float() => Class::Float,
        true => Class::Signed,
        false => Class::Unsigned,
    }
}

fn opcode(op: Arithmetic, class: Class) -> Opcode {
    let by_class = match op {
        Arithmetic::Add => [Add, Add, Addf],
        Arithmetic::Sub => [Sub, Sub, Subf],
        Arithmetic::Mul => [Muli, Muli, Mulf],
        Arithmetic::Div => [Divi, Divu, Divf],
        Arithmetic::Rem => [Modi, Modu, Undef],
        Arithmetic::Shl => [Lsh, Lsh, Undef],
        Arithmetic::Shr => [Rshi, Rshu, Undef],
        Arithmetic::And => [Band, Band, Undef],
        Arithmetic::Or => [Bor, Bor, Undef],
        Arithmetic::Xor => [Bxor, Bxor, Undef],
    };
    by_class[class as usize]
}

impl Lowerer<'_> {
    /// Lowers an expression whose value is not wanted.
    pub(super) fn effects(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Convert(inner) => self.effects(inner),
            ExprKind::Comma(list) => list.iter().for_each(|expr| self.effects(expr)),
            _ if expr.ty.is_wide() => _ = self.pair(expr),
            ExprKind::Assign(assignment) => _ = self.assign(assignment, &expr.ty),
            ExprKind::Logical(op, operands) => {
                let end = self.new_label();
                self.branch(&operands[0], op.decisive(), end);
                self.effects(&operands[1]);
                self.push(Action::Label(end));
            }
            _ => _ = self.value(expr),
        }
    }

    /// For a record this is its address, and for a 64-bit integer that of a copy.
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let needs_copy = expr.ty.is_wide() && !matches!(expr.kind, ExprKind::Call(..));
        if needs_copy { self.spill(expr) } else { self.word(expr) }
    }

    /// A word, or the address of anything larger.
    pub(super) fn word(&mut self, expr: &Expr) -> Value {
        let ty = &expr.ty;
        match &expr.kind {
            _ if let Some((helper, operands)) = expr.helper() => {
                self.call_helper(helper, operands, ty)
            }
            ExprKind::Int(value) => self.graph.constant(*value as i32),
            ExprKind::Float(value) => self.graph.constant((*value as f32).to_bits() as i32),
            ExprKind::GlobalAddress(id) => self.graph.add(Node::Address(Object::Global(*id), 0)),
            ExprKind::VariableAddress(variable) => self.graph.variable(*variable),
            ExprKind::Place(address, bits) => {
                let address = self.value(address);
                self.load(Place { address, bits: *bits }, ty)
            }
            ExprKind::Previous => {
                self.load(self.target.expect("only an assignment has a previous value"), ty)
            }
            ExprKind::Convert(inner) => self.convert(inner, ty),
            ExprKind::Negate(inner) => self.unary(if ty.is_float() { Negf } else { Negi }, inner),
            ExprKind::Complement(inner) => self.unary(Bcom, inner),
            ExprKind::Arithmetic(op, operands) => {
                let (a, b) = (self.value(&operands[0]), self.value(&operands[1]));
                self.graph.binary(opcode(*op, class(ty)), a, b)
            }
            ExprKind::Not(_) | ExprKind::Compare(..) | ExprKind::Logical(..) => self.select(
                ty,
                |this, no| this.branch(expr, false, no),
                |this, truth| this.graph.constant(truth.into()),
            ),
            ExprKind::Conditional(operands) => {
                let [test, yes, no] = &**operands;
                self.select(
                    ty,
                    |this, label| this.branch(test, false, label),
                    |this, is_yes| this.value(if is_yes { yes } else { no }),
                )
            }
            ExprKind::Comma(list) => {
                let (last, before) = list.split_last().expect("a comma has operands");
                before.iter().for_each(|expr| self.effects(expr));
                self.value(last)
            }
            ExprKind::Assign(assignment) => {
                let value = self.assign(assignment, ty);
                if ty.is_record() { self.copy_of(value, ty) } else { value }
            }
            ExprKind::Call(function, arguments) => self.call(function, arguments, ty, expr.span),
            ExprKind::Statements(block, value) => {
                self.statement_expression(block, value.as_deref())
            }
        }
    }

    fn unary(&mut self, opcode: Opcode, operand: &Expr) -> Value {
        let operand = self.value(operand);
        self.graph.unary(opcode, operand)
    }

    fn convert(&mut self, operand: &Expr, to: &Type) -> Value {
        if to.is_void() {
            self.effects(operand);
            return self.graph.constant(0);
        }
        let value = if operand.ty.is_wide() { self.pair(operand).low } else { self.value(operand) };
        let target = to.representation();
        match (class(&operand.ty), class(to)) {
            _ if !operand.ty.is_scalar() => value,
            (Class::Float, Class::Float) => value,
            (Class::Signed, Class::Float) => self.graph.unary(Cvif, value),
            (Class::Unsigned, Class::Float) => self.unsigned_to_float(value),
            (Class::Float, Class::Unsigned) => self.float_to_unsigned(value),
            (Class::Float, Class::Signed) => {
                let whole = self.graph.unary(Cvfi, value);
                self.graph.narrow(whole, target)
            }
            _ if target.holds(operand.ty.representation()) => value,
            _ => self.graph.narrow(value, target),
        }
    }

    /// `2.0f * (int)(u >> 1) + (int)(u & 1)`, which rounds twice, as q3lcc's does.
    fn unsigned_to_float(&mut self, value: Value) -> Value {
        let [half, last_bit] = [Rshu, Band].map(|opcode| {
            let part = self.graph.with_constant(opcode, value, 1);
            self.graph.unary(Cvif, part)
        });
        let even = self.graph.with_constant(Mulf, half, 2f32.to_bits() as i32);
        self.graph.binary(Addf, even, last_bit)
    }

    fn load(&mut self, Place { address, bits }: Place, ty: &Type) -> Value {
        if !ty.is_word() {
            return address;
        }
        let held = ty.representation();
        let opcode = match held.size() {
            1 if bits.is_none() => Load1,
            2 if bits.is_none() => Load2,
            _ => Load4,
        };
        let value = self.graph.load(opcode, address);
        match bits {
            Some(bits) => self.graph.extract(value, bits),
            None if held.is_signed() => self.graph.narrow(value, held),
            None => value,
        }
    }

    pub(super) fn store(&mut self, address: Value, value: Value, ty: &Type) {
        let size = ty.size().unwrap_or(0);
        let opcode = match size {
            0 => return,
            _ if !ty.is_word() => {
                let size = size.next_multiple_of(WORD);
                return self.push(Action::Copy { to: address, from: value, size });
            }
            1 => Store1,
            2 => Store2,
            _ => Store4,
        };
        self.push(Action::Store { opcode, address, value: self.graph.low_bytes(value, size) });
    }

    fn assign(&mut self, assignment: &Assignment, ty: &Type) -> Value {
        let place @ Place { address, bits } =
            Place { address: self.value(&assignment.address), bits: assignment.bits };
        // q3lcc reads such a variable afresh at each use, which makes `a ^= b ^= a ^= b` a swap.
        if !assignment.postfix && self.graph.is_private(address) {
            self.graph.note_store(address);
        }
        let previous = assignment.postfix.then(|| self.load(place, ty));
        self.target = Some(place);
        let mut value = self.value(&assignment.value);
        if let Some(bits) = bits {
            let word = self.graph.load(Load4, address);
            let word = self.graph.insert(word, bits, value);
            self.store(address, word, &Type::INT);
            value = self.graph.extract(value, Bits { shift: 0, ..bits });
        } else {
            self.store(address, value, ty);
        }
        previous.unwrap_or(value)
    }

    /// Makes a whole object what [`ExprKind::Previous`] reads.
    pub(super) fn aim_at(&mut self, address: Value) {
        self.target = Some(Place { address, bits: None });
    }

    /// The address of a temporary for a value of type `ty`.
    pub(super) fn temporary(&mut self, ty: &Type) -> Value {
        let variable = self.graph.frame.temporary(ty.size().unwrap_or(0), !ty.is_word());
        self.graph.variable(variable)
    }

    pub(super) fn copy_of(&mut self, value: Value, ty: &Type) -> Value {
        let address = self.temporary(ty);
        self.store(address, value, ty);
        self.load(Place { address, bits: None }, ty)
    }

    fn statement_expression(&mut self, block: &Block, value: Option<&Expr>) -> Value {
        let ty = value.map_or(&Type::VOID, |value| &value.ty).clone();
        let (address, span) = (self.temporary(&ty), self.span);
        self.block(block, |this| {
            if let Some(expr) = value {
                this.full_expression(expr.span, |this| {
                    let value = this.value(expr);
                    this.store(address, value, &ty);
                });
            }
        });
        self.span = span;
        self.load(Place { address, bits: None }, &ty)
    }
}
