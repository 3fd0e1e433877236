//! Turns the steps of a function into instructions.

use qvmkit_vm::Opcode;

use super::Unit;
use super::graph::{Graph, Node, Object, Value};
use super::lower::Lowered;
use super::sharing::{self, Plan};
use super::step::{Action, Step};
use crate::assembly::{FrameSize, Operand, Segment, Statement, SymbolId};
use crate::c::check::tree::{Function, Label, Variable};
use crate::c::lex::{Name, Span};
use crate::c::types::WORD;
use crate::diagnostic::Diagnostic;
use crate::limits;

pub(super) fn emit(unit: &mut Unit<'_>, symbol: SymbolId, function: &Function, lowered: &Lowered) {
    let Lowered { steps, graph, label_count } = lowered;
    let plan = sharing::plan(graph, steps);
    let escaping_start = graph.frame.peak.private + plan.temporaries_size;
    let locals = escaping_start.saturating_add(graph.frame.peak.escaping);
    let frame = FrameSize { locals, arguments: most_arguments(steps) * WORD };
    check_frame(unit, function, frame.total());

    let mut emitter = Emitter {
        unit,
        function,
        graph,
        ready: vec![false; graph.nodes.len()],
        plan,
        escaping_start,
        labels: vec![None; *label_count],
        tables: Vec::new(),
        position: None,
    };
    emitter.unit.push(Statement::Segment(Segment::Code));
    emitter.locate(emitter.unit.program.globals[function.global.0].span);
    emitter.unit.push(Statement::Procedure(symbol, frame));
    for (index, step) in steps.iter().enumerate() {
        emitter.step(step, steps.get(index + 1).map(|next| &next.action));
    }
    emitter.unit.push(Statement::EndProcedure);
    for (table, targets) in emitter.tables {
        unit.begin_object(Segment::Data, table);
        targets.into_iter().for_each(|target| unit.push(Statement::Word(target.into())));
    }
}

fn most_arguments(steps: &[Step]) -> u32 {
    let calls = steps.split(|step| matches!(step.action, Action::Call(_)));
    let counts = calls
        .map(|call| call.iter().filter(|step| matches!(step.action, Action::Argument(_))).count());
    counts.max().unwrap_or(0) as u32
}

fn check_frame(unit: &mut Unit<'_>, function: &Function, size: u32) {
    let needs = format!("this function needs {size} bytes of stack");
    let diagnostic = if size > limits::FRAME_SIZE {
        Diagnostic::error(format!("{needs}, but a frame has at most {}", limits::FRAME_SIZE))
    } else if size > limits::USUAL_FRAME_SIZE {
        Diagnostic::warning(format!("{needs}, over half of all that a module is sure to have"))
    } else {
        return;
    };
    let largest = function.locals.iter().max_by_key(|local| local.size);
    let diagnostic = diagnostic
        .help("make large variables `static`")
        .note(largest.map(|local| unit.cx.site(local.span)), "its largest variable is this one");
    unit.cx.report(unit.program.globals[function.global.0].span, diagnostic);
}

struct Emitter<'a, 'u> {
    unit: &'a mut Unit<'u>,
    function: &'a Function,
    graph: &'a Graph,
    plan: Plan,
    /// By value: it, and all that it needs, is in its temporary.
    ready: Vec<bool>,
    /// The frame holds private variables, then temporaries, then from here the other variables.
    escaping_start: u32,
    labels: Vec<Option<SymbolId>>,
    tables: Vec<(SymbolId, Vec<SymbolId>)>,
    position: Option<(u32, u32)>,
}

impl Emitter<'_, '_> {
    fn op(&mut self, opcode: Opcode) {
        self.op_with(opcode, 0);
    }

    fn op_with(&mut self, opcode: Opcode, operand: impl Into<Operand>) {
        self.unit.push(Statement::Instruction(opcode, operand.into()));
    }

    fn label(&mut self, label: Label) -> SymbolId {
        *self.labels[label.0].get_or_insert_with(|| self.unit.new_label())
    }

    fn locate(&mut self, span: Span) {
        let position @ (file, line) = self.unit.position(span);
        if self.position.replace(position) != Some(position) {
            self.unit.push(Statement::Line { file, line });
        }
    }

    fn step(&mut self, Step { action, span }: &Step, next: Option<&Action>) {
        if let Action::Label(label) = *action {
            return self.place(label, next);
        }
        self.locate(*span);
        action.operands().for_each(|value| self.prepare(value));
        if let Action::Call(call) = *action {
            return self.call(call);
        }
        if self.is_self_assignment(action) {
            return;
        }
        action.operands().for_each(|value| self.push(value));
        match *action {
            Action::Store { opcode, .. } => self.op(opcode),
            Action::Copy { size, .. } => self.op_with(Opcode::BlockCopy, size as i32),
            Action::Argument(_) => self.op(Opcode::Arg),
            Action::Return(_) => self.op(Opcode::Leave),
            Action::Jump(target) => {
                let target = self.label(target);
                self.jump(target);
            }
            Action::Branch { test, target, .. } => {
                let target = self.label(target);
                self.op_with(test.opcode(), target);
            }
            Action::Dispatch { first, ref targets, .. } => self.dispatch(first, targets),
            Action::End => self.end(),
            Action::Label(_) | Action::Call(_) => {}
        }
    }

    /// Quake3e deletes `x = x`, and forgets any label on it. `x ^= 0` comes to that too.
    fn is_self_assignment(&self, action: &Action) -> bool {
        let &Action::Store { opcode: Opcode::Store4, address, value } = action else {
            return false;
        };
        let Node::Load { opcode: Opcode::Load4, address: source, .. } = self.graph[value] else {
            return false;
        };
        self.plan.temporaries[value.0].is_none()
            && matches!(self.graph[address], Node::Address(Object::Variable(_), _))
            && self.graph[source] == self.graph[address]
    }

    fn jump(&mut self, target: SymbolId) {
        self.op_with(Opcode::Const, target);
        self.op(Opcode::Jump);
    }

    fn place(&mut self, label: Label, next: Option<&Action>) {
        let symbol = self.label(label);
        self.unit.push(Statement::Label(symbol));
        // Quake3e refuses to load a jump to itself.
        if matches!(next, Some(&Action::Jump(target)) if target == label) {
            let onward = self.unit.new_label();
            self.jump(onward);
            self.unit.push(Statement::Label(onward));
        }
    }

    /// A call whose result is used has been made already, to fill its temporary.
    fn call(&mut self, call: Value) {
        if self.plan.temporaries[call.0].is_none() {
            self.compute(call);
            self.op(Opcode::Pop);
        }
    }

    fn dispatch(&mut self, first: i32, targets: &[Label]) {
        let name = format!("$table.{}", self.unit.assembly.symbols.len());
        let table = self.unit.assembly.add_symbol(name, None);
        let targets = targets.iter().map(|&target| self.label(target)).collect();
        self.tables.push((table, targets));
        let offset = first.wrapping_mul(-(WORD as i32));
        self.op_with(Opcode::Const, Operand { symbol: Some(table), offset });
        [Opcode::Add, Opcode::Load4, Opcode::Jump].into_iter().for_each(|opcode| self.op(opcode));
    }

    /// Falling off the end of a function that has a result returns 0, as it does with q3lcc.
    fn end(&mut self) {
        let result = &self.function.result;
        if result.is_void() {
            return;
        }
        self.op(Opcode::Const);
        self.op(Opcode::Leave);
        if self.unit.program.globals[self.function.global.0].name != Some(Name::MAIN) {
            let message = format!(
                "this function returns `{result}`, but can reach its end without a `return`"
            );
            self.unit.cx.warn(self.function.end, message);
        }
    }

    /// Fills the temporaries that `value` needs, while the operand stack is empty.
    fn prepare(&mut self, value: Value) {
        if std::mem::replace(&mut self.ready[value.0], true) {
            return;
        }
        self.graph[value].operands().for_each(|operand| self.prepare(operand));
        if let Some(offset) = self.plan.temporaries[value.0] {
            self.temporary(offset);
            self.compute(value);
            self.op(Opcode::Store4);
        }
    }

    fn temporary(&mut self, offset: u32) {
        self.op_with(Opcode::Local, (self.graph.frame.peak.private + offset) as i32);
    }

    fn push(&mut self, value: Value) {
        match self.plan.temporaries[value.0] {
            None => self.compute(value),
            Some(offset) => {
                self.temporary(offset);
                self.op(Opcode::Load4);
            }
        }
    }

    fn compute(&mut self, value: Value) {
        let node = self.graph[value];
        node.operands().for_each(|operand| self.push(operand));
        match node {
            Node::Const(constant) => self.op_with(Opcode::Const, constant),
            Node::Address(Object::Global(id), offset) => {
                let symbol = Some(self.unit.symbol(id));
                self.op_with(Opcode::Const, Operand { symbol, offset });
            }
            Node::Address(Object::Variable(variable), offset) => self.variable(variable, offset),
            Node::Unary(opcode, _) | Node::Binary(opcode, ..) | Node::Load { opcode, .. } => {
                self.op(opcode)
            }
            Node::Call(_) => self.op(Opcode::Call),
        }
    }

    fn variable(&mut self, variable: Variable, offset: i32) {
        let slot = self.graph.frame.slot(variable);
        let offset = offset.wrapping_add_unsigned(slot.offset);
        match variable {
            Variable::Parameter(_) => self.unit.push(Statement::Parameter(offset.into())),
            Variable::Local(_) if slot.escapes => {
                self.op_with(Opcode::Local, offset.wrapping_add_unsigned(self.escaping_start))
            }
            Variable::Local(_) => self.op_with(Opcode::Local, offset),
        }
    }
}
