//! Expressions, comparisons and divisions.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::Ieee32;
use cranelift_codegen::ir::types::{F32, F32X4, I8, I16, I32, I32X4};
use cranelift_codegen::ir::{InstBuilder, Value};
use qvmkit_vm::backend::{BinaryOp, Condition, DivideOp, Expr, UnaryOp, Width};

use super::abi::Request;
use super::translator::Translator;
use crate::mir::Mode;

impl Translator<'_> {
    pub(super) fn int(&mut self, expr: &Expr) -> Value {
        self.typed(expr, false)
    }

    pub(super) fn typed(&mut self, expr: &Expr, float: bool) -> Value {
        let value = self.either(expr, float);
        self.cast(value, float)
    }

    pub(super) fn constant(&mut self, bits: u32) -> Value {
        self.b.ins().iconst(I32, i64::from(bits))
    }

    /// The value as whichever type comes naturally; `float` settles it where neither does.
    pub(super) fn either(&mut self, expr: &Expr, float: bool) -> Value {
        match expr {
            Expr::Const(bits) if float => self.b.ins().f32const(Ieee32::with_bits(*bits)),
            Expr::Const(bits) => self.constant(*bits),
            Expr::Local(offset) => {
                let sp = self.b.ins().ireduce(I32, self.sp);
                self.b.ins().iadd_imm_s(sp, i64::from(*offset))
            }
            Expr::Temp(temp) => self.temp(*temp, float),
            Expr::Load(width, address) => self.load(*width, address, float),
            Expr::Unary(UnaryOp::Sex8, a) if let Expr::Load(Width::Byte, address) = &**a => {
                self.load_signed(Width::Byte, address)
            }
            Expr::Unary(UnaryOp::Sex16, a) if let Expr::Load(Width::Half, address) = &**a => {
                self.load_signed(Width::Half, address)
            }
            Expr::Unary(op, a) => {
                let a = self.typed(a, op.takes_float());
                self.unary(*op, a)
            }
            Expr::Binary(op, operands) => {
                let [a, mut b] =
                    operands.each_ref().map(|operand| self.typed(operand, op.is_float()));
                if self.mode == Mode::Exact
                    && matches!(op, BinaryOp::AddF | BinaryOp::MulF)
                    && operands.iter().all(may_be_nan)
                {
                    // Of two NaNs the first wins, as in `BinaryOp::apply`. This also hides `-a * -b` from
                    // Cranelift, which would make that `a * b` and so change the sign of a NaN.
                    let is_nan = self.b.ins().fcmp(FloatCC::Unordered, a, a);
                    b = self.b.ins().select(is_nan, a, b);
                }
                self.binary(*op, a, b)
            }
        }
    }

    fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        let b = &mut self.b;
        match op {
            UnaryOp::Sex8 | UnaryOp::Sex16 => {
                let narrow = b.ins().ireduce(if op == UnaryOp::Sex8 { I8 } else { I16 }, a);
                b.ins().sextend(I32, narrow)
            }
            UnaryOp::Neg => b.ins().ineg(a),
            UnaryOp::Not => b.ins().bnot(a),
            UnaryOp::NegF => b.ins().fneg(a),
            UnaryOp::IntToFloat => b.ins().fcvt_from_sint(F32, a),
            // The VM's rule is this processor's. Cranelift has the instruction only for vectors.
            UnaryOp::FloatToInt if self.isa.name() == "x64" => {
                let floats = b.ins().scalar_to_vector(F32X4, a);
                let integers = b.ins().x86_cvtt2dq(I32X4, floats);
                b.ins().extractlane(integers, 0)
            }
            UnaryOp::FloatToInt => {
                // Saturating is right only below the range, so that is where the rest is sent.
                let [lowest, limit] =
                    [i32::MIN as f32, -(i32::MIN as f32)].map(|x| b.ins().f32const(x));
                let fits = b.ins().fcmp(FloatCC::LessThan, a, limit);
                let a = b.ins().select(fits, a, lowest);
                b.ins().fcvt_to_sint_sat(I32, a)
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let ins = self.b.ins();
        match op {
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Sub => ins.isub(a, b),
            BinaryOp::Mul => ins.imul(a, b),
            BinaryOp::And => ins.band(a, b),
            BinaryOp::Or => ins.bor(a, b),
            BinaryOp::Xor => ins.bxor(a, b),
            BinaryOp::Shl => ins.ishl(a, b),
            BinaryOp::ShrS => ins.sshr(a, b),
            BinaryOp::ShrU => ins.ushr(a, b),
            BinaryOp::AddF => ins.fadd(a, b),
            BinaryOp::SubF => ins.fsub(a, b),
            BinaryOp::MulF => ins.fmul(a, b),
            BinaryOp::DivF => ins.fdiv(a, b),
        }
    }

    pub(super) fn compare(&mut self, condition: Condition, a: &Expr, b: &Expr) -> Value {
        let [a, b] = [a, b].map(|operand| self.typed(operand, condition.is_float()));
        let ins = self.b.ins();
        match condition {
            Condition::Eq => ins.icmp(IntCC::Equal, a, b),
            Condition::Ne => ins.icmp(IntCC::NotEqual, a, b),
            Condition::LtS => ins.icmp(IntCC::SignedLessThan, a, b),
            Condition::LeS => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            Condition::GtS => ins.icmp(IntCC::SignedGreaterThan, a, b),
            Condition::GeS => ins.icmp(IntCC::SignedGreaterThanOrEqual, a, b),
            Condition::LtU => ins.icmp(IntCC::UnsignedLessThan, a, b),
            Condition::LeU => ins.icmp(IntCC::UnsignedLessThanOrEqual, a, b),
            Condition::GtU => ins.icmp(IntCC::UnsignedGreaterThan, a, b),
            Condition::GeU => ins.icmp(IntCC::UnsignedGreaterThanOrEqual, a, b),
            Condition::EqF => ins.fcmp(FloatCC::Equal, a, b),
            Condition::NeF => ins.fcmp(FloatCC::NotEqual, a, b),
            Condition::LtF => ins.fcmp(FloatCC::LessThan, a, b),
            Condition::LeF => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Condition::GtF => ins.fcmp(FloatCC::GreaterThan, a, b),
            Condition::GeF => ins.fcmp(FloatCC::GreaterThanOrEqual, a, b),
        }
    }

    /// The processor traps on a divisor of 0, and of -1 with `i32::MIN`; it is given neither.
    pub(super) fn divide(&mut self, op: DivideOp, dividend: &Expr, divisor: &Expr) -> Value {
        let is_safe = matches!(*divisor, Expr::Const(known) if !matches!(known as i32, 0 | -1));
        let (mut a, mut b) = (self.int(dividend), self.int(divisor));
        if !is_safe {
            self.require(b, Request::DivisionByZero, &[]);
        }
        if !is_safe && matches!(op, DivideOp::DivS | DivideOp::RemS) {
            let is_minus_one = self.b.ins().icmp_imm_s(IntCC::Equal, b, -1);
            [a, b] = [a, b].map(|operand| {
                let negated = self.b.ins().ineg(operand);
                self.b.ins().select(is_minus_one, negated, operand)
            });
        }
        match op {
            DivideOp::DivS => self.b.ins().sdiv(a, b),
            DivideOp::DivU => self.b.ins().udiv(a, b),
            DivideOp::RemS => self.b.ins().srem(a, b),
            DivideOp::RemU => self.b.ins().urem(a, b),
        }
    }
}

/// The order of the operands matters only if both are.
fn may_be_nan(operand: &Expr) -> bool {
    match *operand {
        Expr::Const(bits) => f32::from_bits(bits).is_nan(),
        Expr::Unary(UnaryOp::IntToFloat, _) => false,
        _ => true,
    }
}
