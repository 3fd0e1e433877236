//! Expressions that become branches.

use qvmkit_vm::Opcode;

use super::Lowerer;
use super::expression::class;
use crate::c::check::tree::{Expr, ExprKind, Label};
use crate::c::generate::graph::{Node, Value};
use crate::c::generate::step::{Action, Class, Test};
use crate::c::operator::Comparison;
use crate::c::types::{Type, WORD};

impl Lowerer<'_> {
    /// Goes to `target` if the truth of `condition` is `when`.
    ///
    /// To branch when `a < b` is false, q3lcc tests `a >= b`, NaN or not, and so do we.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, target: Label) {
        match &condition.kind {
            _ if condition.truth() == Some(when) => self.push(Action::Jump(target)),
            _ if condition.truth().is_some() => {}
            ExprKind::Not(inner) => self.branch(inner, !when, target),
            ExprKind::Logical(op, operands) => {
                let past = self.new_label();
                let settled = if op.decisive() == when { target } else { past };
                self.branch(&operands[0], op.decisive(), settled);
                self.branch(&operands[1], when, target);
                self.push(Action::Label(past));
            }
            ExprKind::Comma(list) if let Some((last, before)) = list.split_last() => {
                before.iter().for_each(|expr| self.effects(expr));
                self.branch(last, when, target);
            }
            ExprKind::Compare(op, operands) => {
                self.span = condition.span;
                let test = Test(if when { *op } else { op.opposite() }, class(&operands[0].ty));
                if operands[0].ty.is_wide() {
                    let pairs = operands.each_ref().map(|operand| self.pair(operand));
                    return self.compare_pairs(test, pairs, target);
                }
                let values = operands.each_ref().map(|operand| self.value(operand));
                self.compare(test, values, target);
            }
            _ => {
                self.span = condition.span;
                let value = match condition.ty.is_wide().then(|| self.pair(condition)) {
                    Some(pair) => self.any_bit(pair),
                    None => self.value(condition),
                };
                let values = [value, self.graph.constant(0)];
                let op = if when { Comparison::Ne } else { Comparison::Eq };
                self.compare(Test(op, class(&condition.ty)), values, target);
            }
        }
    }

    pub(super) fn compare(&mut self, test: Test, [mut a, b]: [Value; 2], target: Label) {
        // A `char` equals an ASCII character whether or not its sign has been extended.
        if let (Test(Comparison::Eq | Comparison::Ne, _), Node::Const(0..128)) =
            (test, self.graph[b])
            && let Node::Unary(Opcode::Sex8, byte) = self.graph[a]
            && matches!(self.graph[byte], Node::Load { opcode: Opcode::Load1, .. })
        {
            a = byte;
        }
        self.push(Action::Branch { test, operands: [a, b], target });
    }

    /// One of two values of type `ty`. `test` branches to its label to choose the second.
    /// They meet in a temporary, since the operand stack must be empty at a branch.
    pub(super) fn select(
        &mut self,
        ty: &Type,
        test: impl FnOnce(&mut Self, Label),
        mut arm: impl FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        let (second, end) = (self.new_label(), self.new_label());
        let result = (!ty.is_void()).then(|| self.graph.frame.temporary(WORD, false));
        test(self, second);
        for is_first in [true, false] {
            let value = arm(self, is_first);
            if let Some(result) = result {
                let address = self.graph.variable(result);
                self.push(Action::Store { opcode: Opcode::Store4, address, value });
            }
            self.push(Action::Jump(end));
            self.push(Action::Label(if is_first { second } else { end }));
        }
        match result.map(|result| self.graph.variable(result)) {
            Some(address) => self.graph.load(Opcode::Load4, address),
            None => self.graph.constant(0),
        }
    }

    /// There is no instruction for this, so values from 2^31 up are brought into the signed range.
    pub(super) fn float_to_unsigned(&mut self, value: Value) -> Value {
        let half_range = (-(i32::MIN as f32)).to_bits() as i32;
        let test = |this: &mut Self, small| {
            let bound = this.graph.constant(half_range);
            this.compare(Test(Comparison::Lt, Class::Float), [value, bound], small);
        };
        self.select(&Type::INT, test, |this, is_large| {
            if !is_large {
                return this.graph.unary(Opcode::Cvfi, value);
            }
            let reduced = this.graph.with_constant(Opcode::Subf, value, half_range);
            let whole = this.graph.unary(Opcode::Cvfi, reduced);
            this.graph.with_constant(Opcode::Add, whole, i32::MIN)
        })
    }
}
