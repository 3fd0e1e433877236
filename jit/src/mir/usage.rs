//! Works out which temps hold floats, since moving a value between the two register files is slow.
//!
//! This only steers code generation: any answer gives the same results.

use qvmkit_vm::backend::{Exit, Expr};

use super::{Function, Op};

/// How a temp is used. A compiler reuses slots, so it may hold an integer and later a float.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub(crate) int: bool,
    pub(crate) float: bool,
    /// Whether some block reads it before it writes it.
    pub(crate) crosses_blocks: bool,
}

impl Usage {
    pub(crate) fn is_float(self) -> bool {
        self.float && !self.int
    }

    fn mark(&mut self, float: bool) {
        *(if float { &mut self.float } else { &mut self.int }) = true;
    }
}

/// The usage of each temp.
pub(crate) fn usage(function: &Function) -> Vec<Usage> {
    let temps = function.temps as usize;
    let mut scan =
        Scan { usage: vec![Usage::default(); temps], written_in: vec![0; temps], block: 0 };
    let mut copies = Vec::new();
    for block in &function.blocks {
        scan.block += 1;
        for statement in &block.statements {
            scan.op(&statement.op);
            if let Op::Set { temp, value: Expr::Temp(source) } = statement.op {
                copies.push((temp.index(), source.index()));
            }
        }
        let float = match block.exit {
            Exit::Branch { condition, .. } => Some(condition.is_float()),
            _ => None,
        };
        block.exit.operands().for_each(|operand| scan.read(operand, float));
    }
    // A temp that is merely copied takes after its neighbours.
    for &(to, from) in copies.iter().rev().chain(&copies) {
        for (unknown, other) in [(from, to), (to, from)] {
            let Usage { int, float, .. } = scan.usage[other];
            let unknown = &mut scan.usage[unknown];
            if !unknown.int && !unknown.float {
                (unknown.int, unknown.float) = (int, float);
            }
        }
    }
    scan.usage
}

struct Scan {
    usage: Vec<Usage>,
    written_in: Vec<u32>,
    block: u32,
}

impl Scan {
    fn op(&mut self, op: &Op) {
        let float = match op {
            Op::Set { .. } | Op::Call(_) => None,
            Op::Store { address, value, .. } => {
                self.read(address, Some(false));
                return self.read(value, None);
            }
            Op::Select { result, condition, operands, .. } => {
                operands.iter().for_each(|operand| self.read(operand, Some(condition.is_float())));
                return self.written_in[result.index()] = self.block;
            }
            _ => Some(matches!(op, Op::Math { .. })),
        };
        op.operands(|operand| self.read(operand, float));
        let Some(result) = op.result() else { return };
        self.written_in[result.index()] = self.block;
        let gives_float = match op {
            Op::Set { value: Expr::Unary(op, _), .. } => Some(op.gives_float()),
            Op::Set { value: Expr::Binary(op, _), .. } => Some(op.is_float()),
            _ => float,
        };
        if let Some(float) = gives_float {
            self.usage[result.index()].mark(float);
        }
    }

    fn read(&mut self, expr: &Expr, float: Option<bool>) {
        let operands_float = match expr {
            Expr::Temp(temp) => {
                let usage = &mut self.usage[temp.index()];
                usage.crosses_blocks |= self.written_in[temp.index()] != self.block;
                return float.into_iter().for_each(|float| usage.mark(float));
            }
            Expr::Unary(op, _) => op.takes_float(),
            Expr::Binary(op, _) => op.is_float(),
            _ => false,
        };
        expr.operands().iter().for_each(|operand| self.read(operand, Some(operands_float)));
    }
}
