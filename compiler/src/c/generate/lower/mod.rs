//! Turns the tree of a function into steps. This file has its statements.

mod call;
mod condition;
mod expression;
mod switch;
mod wide;

use qvmkit_vm::Opcode;

use self::expression::Place;
use super::frame::Frame;
use super::graph::{Graph, Node, Object};
use super::step::{Action, Step};
use crate::c::check::tree::{
    Block, Expr, ExprKind, Function, Label, Loop, Program, Stmt, Variable,
};
use crate::c::lex::Span;

pub(super) struct Lowered {
    pub(super) steps: Vec<Step>,
    pub(super) graph: Graph,
    pub(super) label_count: usize,
}

pub(super) fn lower(program: &Program, function: &Function) -> Lowered {
    let mut lowerer = Lowerer {
        program,
        steps: Vec::new(),
        graph: Graph::new(Frame::new(function)),
        label_count: function.label_count,
        span: function.end,
        target: None,
    };
    lowerer.block(&function.body, |_| {});
    lowerer.span = function.end;
    lowerer.push(Action::End);
    let Lowerer { steps, graph, label_count, .. } = lowerer;
    Lowered { steps, graph, label_count }
}

struct Lowerer<'a> {
    program: &'a Program,
    steps: Vec<Step>,
    graph: Graph,
    label_count: usize,
    /// What the next steps are blamed on.
    span: Span,
    /// What [`ExprKind::Previous`] reads.
    target: Option<Place>,
}

impl Lowerer<'_> {
    fn push(&mut self, action: Action) {
        match action {
            Action::Store { address, .. } | Action::Copy { to: address, .. } => {
                self.graph.note_store(address)
            }
            // A value is shared only with steps that cannot be reached without its first use.
            Action::Label(_) | Action::Branch { .. } => self.graph.forget(),
            _ => {}
        }
        self.steps.push(Step { action, span: self.span });
    }

    fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    /// Lowers a block, and then `finish` while its locals are still alive.
    fn block(&mut self, block: &Block, finish: impl FnOnce(&mut Self)) {
        let outer = self.graph.frame.in_use;
        block.locals.iter().for_each(|&local| self.graph.frame.allocate(local));
        self.statements(&block.statements);
        finish(self);
        self.graph.frame.in_use = outer;
    }

    /// Lowers an expression that is no part of another. Its temporaries end with it.
    fn full_expression(&mut self, span: Span, lower: impl FnOnce(&mut Self)) {
        let outer = self.graph.frame.in_use;
        self.span = span;
        self.graph.forget();
        lower(self);
        self.graph.frame.in_use = outer;
    }

    fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            match statement {
                Stmt::Expr(expr) => self.full_expression(expr.span, |this| this.effects(expr)),
                Stmt::Block(block) => self.block(block, |_| {}),
                Stmt::If(arms, otherwise) => self.choice(arms, otherwise),
                Stmt::Loop(repetition) => self.repetition(repetition),
                Stmt::Switch(switch) => {
                    self.full_expression(switch.value.span, |this| this.switch(switch))
                }
                Stmt::Label(label) => self.push(Action::Label(*label)),
                Stmt::Goto(label, span) => {
                    self.full_expression(*span, |this| this.push(Action::Jump(*label)))
                }
                Stmt::Return(value, span) => {
                    self.full_expression(*span, |this| this.leave(value.as_ref()))
                }
            }
        }
    }

    fn choice(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) {
        let end = self.new_label();
        for (condition, body) in arms {
            let next = self.new_label();
            self.full_expression(condition.span, |this| this.branch(condition, false, next));
            self.statements(body);
            self.push(Action::Jump(end));
            self.push(Action::Label(next));
        }
        self.statements(otherwise);
        self.push(Action::Label(end));
    }

    /// The test goes at the bottom, where q3lcc has it.
    fn repetition(&mut self, Loop { condition, tests_first, body }: &Loop) {
        let (top, test) = (self.new_label(), self.new_label());
        if *tests_first && !self.holds_now(condition) {
            self.span = condition.span;
            self.push(Action::Jump(test));
        }
        self.push(Action::Label(top));
        self.statements(body);
        self.push(Action::Label(test));
        self.full_expression(condition.span, |this| this.branch(condition, true, top));
    }

    /// Whether `condition` is sure to hold after the last step, as `i < 3` is after `i = 0`.
    fn holds_now(&self, condition: &Expr) -> bool {
        if let Some(Action::Store { opcode: Opcode::Store4, address, value }) =
            self.steps.last().map(|step| &step.action)
            && let (Node::Address(Object::Variable(stored), 0), Node::Const(start)) =
                (self.graph[*address], self.graph[*value])
            && let ExprKind::Compare(op, operands) = &condition.kind
            && let (ExprKind::Place(tested, None), &ExprKind::Int(limit)) =
                (&operands[0].kind, &operands[1].kind)
            && matches!(tested.kind, ExprKind::VariableAddress(tested) if tested == stored)
            && !operands[0].ty.is_wide()
        {
            return op.holds(operands[0].ty.representation().wrap(start.into()), limit);
        }
        condition.truth() == Some(true)
    }

    fn leave(&mut self, value: Option<&Expr>) {
        let result = match value {
            Some(value) if value.ty.is_passed_by_address() => {
                let from = self.value(value);
                let slot = self.graph.variable(Variable::Parameter(0));
                let to = self.graph.load(Opcode::Load4, slot);
                self.store(to, from, &value.ty);
                self.graph.constant(0)
            }
            Some(value) => self.value(value),
            None => self.graph.constant(0),
        };
        self.push(Action::Return(result));
    }
}
