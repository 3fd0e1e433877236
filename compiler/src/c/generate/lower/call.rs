//! Calls, as q3lcc makes them.

use super::Lowerer;
use crate::c::check::tree::{Expr, ExprKind};
use crate::c::generate::graph::{Node, Object, Value};
use crate::c::generate::step::Action;
use crate::c::lex::{Name, Span};
use crate::c::types::Type;

impl Lowerer<'_> {
    /// All calls share the slots for arguments, so whatever holds a call is evaluated first.
    pub(super) fn call(
        &mut self,
        function: &Expr,
        arguments: &[Expr],
        result: &Type,
        span: Span,
    ) -> Value {
        let early_function = function.has_call.then(|| self.value(function));
        let early: Vec<_> = arguments
            .iter()
            .map(|argument| argument.has_call.then(|| self.argument(argument)))
            .collect();
        let outer = std::mem::replace(&mut self.span, span);
        let record = result.is_passed_by_address().then(|| self.temporary(result));
        record.into_iter().for_each(|address| self.push(Action::Argument(address)));
        for (argument, early) in arguments.iter().zip(early) {
            let value = early.unwrap_or_else(|| self.argument(argument));
            self.push(Action::Argument(value));
        }
        let mut target = early_function.unwrap_or_else(|| self.value(function));
        if self.must_call_indirectly(target) {
            target = self.copy_of(target, &Type::ADDRESS);
        }
        let call = self.graph.call(target);
        self.span = span;
        self.push(Action::Call(call));
        self.span = outer;
        record.unwrap_or_else(|| self.graph.narrow(call, result.representation()))
    }

    /// A record is passed as the address of a copy. The result of a call is a copy already.
    fn argument(&mut self, argument: &Expr) -> Value {
        let value = self.value(argument);
        let is_copy = matches!(argument.kind, ExprKind::Call(..) | ExprKind::Assign(_));
        if argument.ty.is_record() && !is_copy { self.copy_of(value, &argument.ty) } else { value }
    }

    /// Quake3e refuses to load a direct call of the entry point, or of what is no function.
    fn must_call_indirectly(&self, target: Value) -> bool {
        match self.graph[target] {
            Node::Const(address) => address >= 0,
            Node::Address(Object::Global(id), offset) => {
                let global = &self.program.globals[id.0];
                offset != 0 || !global.ty.is_function() || global.name == Some(Name::VM_MAIN)
            }
            _ => false,
        }
    }
}
