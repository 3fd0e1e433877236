//! 64-bit integers, as pairs of words. They are passed and returned as records are.
//!
//! Division and the conversions of floats call the library. All else is emitted in place, without
//! a branch.

use qvmkit_vm::Opcode::{self, *};

use super::Lowerer;
use crate::c::check::tree::{Assignment, Case, Expr, ExprKind, Helper, Label};
use crate::c::generate::graph::{Node, Object, Value};
use crate::c::generate::step::{Action, Class, Test};
use crate::c::operator::{Arithmetic, Comparison};
use crate::c::types::{Type, WORD};

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) low: Value,
    high: Value,
}

impl Lowerer<'_> {
    pub(super) fn pair(&mut self, expr: &Expr) -> Pair {
        if let Some((helper, operands)) = expr.helper() {
            let result = self.call_helper(helper, operands, &expr.ty);
            return self.load_pair(result);
        }
        match &expr.kind {
            ExprKind::Int(value) => self.constant_pair(*value),
            ExprKind::Convert(inner) if inner.ty.is_wide() => self.pair(inner),
            ExprKind::Convert(inner) => {
                let low = self.value(inner);
                let is_signed = inner.ty.representation().is_signed();
                let high = if is_signed { self.op_with(Rshi, low, 31) } else { self.zero() };
                Pair { low, high }
            }
            ExprKind::Negate(inner) => {
                let (zero, value) = (self.constant_pair(0), self.pair(inner));
                self.subtract(zero, value)
            }
            ExprKind::Complement(inner) => {
                let (value, ones) = (self.pair(inner), self.constant_pair(-1));
                self.each(Bxor, value, ones)
            }
            ExprKind::Arithmetic(op, operands) => {
                let (a, b) = (self.pair(&operands[0]), self.pair(&operands[1]));
                self.wide_arithmetic(*op, a, b, expr.ty.representation().is_signed())
            }
            ExprKind::Assign(assignment) => self.assign_pair(assignment),
            _ => {
                let address = self.word(expr);
                self.load_pair(address)
            }
        }
    }

    /// The address of a copy.
    pub(super) fn spill(&mut self, expr: &Expr) -> Value {
        let value = self.pair(expr);
        let address = self.temporary(&expr.ty);
        self.store_pair(address, value);
        address
    }

    pub(super) fn call_helper(
        &mut self,
        helper: Helper,
        operands: &[Expr],
        result: &Type,
    ) -> Value {
        let mut arguments = Vec::from_iter(operands.iter().map(|operand| self.value(operand)));
        let place = result.is_wide().then(|| self.temporary(result));
        arguments.splice(..0, place);
        arguments.into_iter().for_each(|value| self.push(Action::Argument(value)));
        let function = Object::Global(self.program.helper(helper));
        let function = self.graph.add(Node::Address(function, 0));
        let call = self.graph.call(function);
        self.push(Action::Call(call));
        place.unwrap_or(call)
    }

    /// A word that is zero if the pair is.
    pub(super) fn any_bit(&mut self, Pair { low, high }: Pair) -> Value {
        self.op(Bor, low, high)
    }

    /// Goes to `target` if the comparison holds.
    pub(super) fn compare_pairs(&mut self, test: Test, [a, b]: [Pair; 2], target: Label) {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
        let Test(op, class) = test;
        let (op, word) = match op {
            Eq | Ne => {
                let difference = self.each(Bxor, a, b);
                (op, self.any_bit(difference))
            }
            Lt | Ge => (if op == Lt { Ne } else { Eq }, self.is_below(a, b, class)),
            Gt | Le => (if op == Gt { Ne } else { Eq }, self.is_below(b, a, class)),
        };
        let zero = self.zero();
        self.compare(Test(op, Class::Signed), [word, zero], target);
    }

    /// Tests the cases one by one.
    pub(super) fn wide_switch(&mut self, value: &Expr, cases: &[Case], default: Label) {
        let address = self.spill(value);
        for &Case { first, last, label } in cases {
            let (value, start) = (self.load_pair(address), self.constant_pair(first));
            let operands =
                [self.subtract(value, start), self.constant_pair(last.wrapping_sub(first))];
            self.compare_pairs(Test(Comparison::Le, Class::Unsigned), operands, label);
        }
        self.push(Action::Jump(default));
    }

    fn assign_pair(&mut self, assignment: &Assignment) -> Pair {
        let address = self.value(&assignment.address);
        self.aim_at(address);
        let previous = assignment.postfix.then(|| self.load_pair(address));
        // A value is computed when it is first needed, which must be before either word changes.
        let previous = previous.map(|Pair { low, high }| Pair {
            low: self.copy_of(low, &Type::INT),
            high: self.copy_of(high, &Type::INT),
        });
        let Pair { low, high } = self.pair(&assignment.value);
        let is_known = matches!(self.graph[high], Node::Const(_));
        let value =
            Pair { low, high: if is_known { high } else { self.copy_of(high, &Type::INT) } };
        self.store_pair(address, value);
        previous.unwrap_or(value)
    }

    fn load_pair(&mut self, address: Value) -> Pair {
        let upper = self.graph.with_constant(Add, address, WORD as i32);
        let [low, high] = [address, upper].map(|address| self.graph.load(Load4, address));
        // If a later value shared one of these, a call could come between the two.
        self.graph.forget();
        Pair { low, high }
    }

    fn store_pair(&mut self, address: Value, Pair { low, high }: Pair) {
        let upper = self.graph.with_constant(Add, address, WORD as i32);
        self.store(address, low, &Type::INT);
        self.store(upper, high, &Type::INT);
    }

    fn constant_pair(&mut self, value: i64) -> Pair {
        let [low, high] = [value, value >> 32].map(|half| self.graph.constant(half as i32));
        Pair { low, high }
    }

    fn wide_arithmetic(&mut self, op: Arithmetic, a: Pair, b: Pair, is_signed: bool) -> Pair {
        match op {
            Arithmetic::Add => {
                let Pair { low, high } = self.each(Add, a, b);
                let carry = self.is_word_below(low, a.low);
                Pair { low, high: self.op(Add, high, carry) }
            }
            Arithmetic::Sub => self.subtract(a, b),
            Arithmetic::Mul => self.multiply(a, b),
            Arithmetic::Shl => self.shift(Lsh, a, b.low),
            Arithmetic::Shr => self.shift(if is_signed { Rshi } else { Rshu }, a, b.low),
            Arithmetic::And => self.each(Band, a, b),
            Arithmetic::Or => self.each(Bor, a, b),
            Arithmetic::Xor => self.each(Bxor, a, b),
            Arithmetic::Div | Arithmetic::Rem => unreachable!("the library divides"),
        }
    }

    fn each(&mut self, opcode: Opcode, a: Pair, b: Pair) -> Pair {
        Pair { low: self.op(opcode, a.low, b.low), high: self.op(opcode, a.high, b.high) }
    }

    fn subtract(&mut self, a: Pair, b: Pair) -> Pair {
        let Pair { low, high } = self.each(Sub, a, b);
        let borrow = self.is_word_below(a.low, b.low);
        Pair { low, high: self.op(Sub, high, borrow) }
    }

    /// 1 or 0, for unsigned words.
    fn is_word_below(&mut self, a: Value, b: Value) -> Value {
        let difference = self.op(Sub, a, b);
        self.decide(a, b, difference, b)
    }

    /// 1 or 0.
    fn is_below(&mut self, a: Pair, b: Pair, class: Class) -> Value {
        let difference = self.subtract(a, b).high;
        self.decide(
            a.high,
            b.high,
            difference,
            if class == Class::Signed { a.high } else { b.high },
        )
    }

    /// The top bit of `if_same` if those of `a` and `b` are the same, or else that of `otherwise`.
    fn decide(&mut self, a: Value, b: Value, if_same: Value, otherwise: Value) -> Value {
        let differ = self.op(Bxor, a, b);
        let chosen = self.blend(differ, if_same, otherwise);
        self.op_with(Rshu, chosen, 31)
    }

    /// The bits of `set` where `mask` has ones, and elsewhere those of `clear`.
    fn blend(&mut self, mask: Value, clear: Value, set: Value) -> Value {
        match self.graph[mask] {
            Node::Const(0) => clear,
            Node::Const(-1) => set,
            _ => {
                let changes = self.op(Bxor, clear, set);
                let changes = self.op(Band, changes, mask);
                self.op(Bxor, clear, changes)
            }
        }
    }

    /// Long multiplication, in which the low words count as two digits of 16 bits.
    fn multiply(&mut self, a: Pair, b: Pair) -> Pair {
        let digits = |this: &mut Self, word| {
            (this.op_with(Band, word, 0xffff), this.op_with(Rshu, word, 16))
        };
        let multiply_add = |this: &mut Self, x, y, addend| {
            let product = this.op(Muli, x, y);
            this.op(Add, product, addend)
        };
        let ((a0, a1), (b0, b1)) = (digits(self, a.low), digits(self, b.low));
        let lowest = self.op(Muli, a0, b0);
        let (_, carry) = digits(self, lowest);
        let first = multiply_add(self, a1, b0, carry);
        let (middle, first_carry) = digits(self, first);
        let second = multiply_add(self, a0, b1, middle);
        let (_, second_carry) = digits(self, second);
        let carries = self.op(Add, first_carry, second_carry);
        let products = [(a1, b1), (a.high, b.low), (a.low, b.high)];
        let high = products.into_iter().fold(carries, |sum, (x, y)| multiply_add(self, x, y, sum));
        Pair { low: self.op(Muli, a.low, b.low), high }
    }

    /// Shifts by the count modulo 32, and then by a whole word if its next bit is set.
    fn shift(&mut self, opcode: Opcode, value: Pair, count: Value) -> Pair {
        // Bits move out of `source` and into `sink`.
        let (source, sink, along, against) = match opcode {
            Lsh => (value.low, value.high, Lsh, Rshu),
            _ => (value.high, value.low, Rshu, Lsh),
        };
        let bits = self.op_with(Band, count, 31);
        let crossing = match self.graph[bits] {
            Node::Const(0) => self.zero(),
            Node::Const(bits) => self.op_with(against, source, 32 - bits),
            // In two steps, since no engine shifts a word by 32.
            _ => {
                let (most, rest) = (self.op_with(against, source, 1), self.op_with(Bxor, bits, 31));
                self.op(against, most, rest)
            }
        };
        let (moved, kept) = (self.op(opcode, source, bits), self.op(along, sink, bits));
        let joined = self.op(Bor, kept, crossing);
        let fill = if opcode == Rshi { self.op_with(Rshi, source, 31) } else { self.zero() };
        let is_far = self.op_with(Lsh, count, 26);
        let is_far = self.op_with(Rshi, is_far, 31);
        let (source, sink) = (self.blend(is_far, moved, fill), self.blend(is_far, joined, moved));
        match opcode {
            Lsh => Pair { low: source, high: sink },
            _ => Pair { low: sink, high: source },
        }
    }

    fn zero(&mut self) -> Value {
        self.graph.constant(0)
    }

    fn op_with(&mut self, opcode: Opcode, a: Value, b: i32) -> Value {
        let b = self.graph.constant(b);
        self.op(opcode, a, b)
    }

    /// Many halves are constants, above all zero, so these are folded further than other words.
    fn op(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let known = match (opcode, self.graph[a], self.graph[b]) {
            (Band | Muli, _, Node::Const(0)) => 0,
            (Band | Muli | Lsh | Rshi | Rshu, Node::Const(0), _) => 0,
            (Bor, Node::Const(a), Node::Const(b)) => a | b,
            (Bxor, Node::Const(a), Node::Const(b)) => a ^ b,
            (Muli, Node::Const(a), Node::Const(b)) => a.wrapping_mul(b),
            (Rshi, Node::Const(a), Node::Const(b)) => a >> b,
            (Rshu, Node::Const(a), Node::Const(b)) => (a.cast_unsigned() >> b).cast_signed(),
            _ => return self.graph.binary(opcode, a, b),
        };
        self.graph.constant(known)
    }
}
