//! If-conversion: a branch that only chooses between two constants becomes a selection, which cannot
//! be mispredicted. Bytecode has no other way to say `side = a < b`.
//!
//! It is exact, provided that each arm does nothing but put its constant in the same place, and that
//! both go on to the same block.

use qvmkit_vm::backend::{BlockId, Exit, Expr, Temp, Width};

use super::{Function, Op, Statement};

pub(super) fn convert(function: &mut Function) {
    for index in 0..function.blocks.len() {
        let Exit::Branch { condition, ref a, ref b, then, otherwise } = function.blocks[index].exit
        else {
            continue;
        };
        let [Some(then), Some(otherwise)] = [then, otherwise].map(|arm| Arm::of(function, arm))
        else {
            continue;
        };
        if (then.place, then.next) != (otherwise.place, otherwise.next) {
            continue;
        }
        let (operands, choices) = ([a.clone(), b.clone()], [then.value, otherwise.value]);
        let result = function.new_temp();
        let ops = [Op::Select { result, condition, operands, choices }, then.place.put(result)];
        let block = &mut function.blocks[index];
        block.statements.extend(ops.map(|op| Statement { site: block.exit_site, op }));
        block.exit = Exit::Jump(then.next);
    }
}

/// A block that only puts a constant somewhere.
struct Arm {
    value: u32,
    place: Place,
    next: BlockId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Temp(Temp),
    Slot(Width, i32),
}

impl Arm {
    fn of(function: &Function, id: BlockId) -> Option<Self> {
        let block = &function.blocks[id.index()];
        let ([only], &Exit::Jump(next)) = (&block.statements[..], &block.exit) else { return None };
        let (value, place) = match only.op {
            Op::Set { temp, value: Expr::Const(value) } => (value, Place::Temp(temp)),
            Op::Store { width, address: Expr::Local(offset), value: Expr::Const(value) } => {
                (value, Place::Slot(width, offset))
            }
            _ => return None,
        };
        Some(Self { value, place, next })
    }
}

impl Place {
    fn put(self, source: Temp) -> Op {
        let value = Expr::Temp(source);
        match self {
            Self::Temp(temp) => Op::Set { temp, value },
            Self::Slot(width, offset) => Op::Store { width, address: Expr::Local(offset), value },
        }
    }
}
