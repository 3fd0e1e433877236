//! The types of the middle form.

use std::ops::Range;

use qvmkit_vm::backend::{
    BlockId, Callee, Condition, DivideOp, Edge, Exit, Expr, FunctionId, Temp, Width,
    argument_offset,
};
use qvmkit_vm::{CodeAddress, Intrinsic};

/// A function, with all that has been inlined into it.
///
/// Every [`Expr::Local`] counts from the outermost function's stack pointer. An inlined frame lies
/// where a call would have put it, so at negative offsets.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) id: FunctionId,
    pub(crate) frame: u32,
    /// How far the inlined frames reach below the stack pointer.
    pub(crate) reach: u32,
    /// The locals, unless a pointer could reach them whatever is inlined.
    pub(crate) private_locals: Option<Range<i32>>,
    /// Whether the locals already have values when it starts.
    pub(crate) is_resumed: bool,
    /// The temp that receives each parameter. `None` if they all stay in memory.
    pub(crate) params: Option<Vec<Temp>>,
    pub(crate) temps: u32,
    /// The first is the entry, and nothing jumps to it.
    pub(crate) blocks: Vec<Block>,
    pub(crate) cases: Vec<(CodeAddress, BlockId)>,
    /// The first is the function's `ENTER`.
    pub(crate) sites: Vec<Site>,
}

/// A place where the guest can stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub(crate) at: CodeAddress,
    /// The call that was replaced, if this is in inlined code.
    pub(crate) caller: Option<SiteId>,
}

/// One of [`Function::sites`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SiteId(pub(crate) u32);

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) statements: Vec<Statement>,
    pub(crate) exit: Exit,
    pub(crate) exit_site: SiteId,
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub(crate) site: SiteId,
    pub(crate) op: Op,
}

#[derive(Clone, Debug)]
pub(crate) enum Op {
    Set {
        temp: Temp,
        value: Expr,
    },
    Store {
        width: Width,
        address: Expr,
        value: Expr,
    },
    /// `BLOCK_COPY` and `memcpy`.
    Copy {
        to: Expr,
        from: Expr,
        len: Expr,
    },
    /// `memset`.
    Fill {
        to: Expr,
        byte: Expr,
        len: Expr,
    },
    /// Faults as a copy of this range would.
    CheckRange {
        address: Expr,
        len: u32,
    },
    Divide {
        op: DivideOp,
        result: Temp,
        dividend: Expr,
        divisor: Expr,
    },
    Math {
        intrinsic: Intrinsic,
        result: Temp,
        args: [Expr; 2],
    },
    /// Gives the first choice if the condition holds between the operands.
    Select {
        result: Temp,
        condition: Condition,
        operands: [Expr; 2],
        choices: [u32; 2],
    },
    /// Faults as a switch to this target would.
    CheckCase(Expr),
    Call(Call),
    /// Pays this much fuel.
    Pay(u32),
    Mark(Edge),
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) callee: Callee,
    /// The arguments that have not been stored yet. Any others lie in the outgoing slots.
    pub(crate) args: Vec<Expr>,
    pub(crate) result: Option<Temp>,
    /// The offset of the frame that makes the call.
    pub(crate) frame: i32,
}

/// The address of an outgoing argument of the frame at offset `frame`.
pub(crate) fn argument_slot(frame: i32, index: usize) -> Expr {
    Expr::Local(frame + argument_offset(index) as i32)
}

impl Call {
    pub(crate) fn argument(&self, index: usize) -> Expr {
        let in_memory = || Expr::load(Width::Word, argument_slot(self.frame, index));
        self.args.get(index).cloned().unwrap_or_else(in_memory)
    }
}

/// Defines a way to visit an [`Op`]'s operands, for shared or for mutable references.
macro_rules! operands {
    ($name:ident $(, $mutable:tt)?) => {
        pub(crate) fn $name(& $($mutable)? self, mut visit: impl FnMut(& $($mutable)? Expr)) {
            match self {
                Self::Set { value: a, .. }
                | Self::CheckRange { address: a, .. }
                | Self::CheckCase(a) => visit(a),
                Self::Store { address: a, value: b, .. }
                | Self::Divide { dividend: a, divisor: b, .. }
                | Self::Select { operands: [a, b], .. }
                | Self::Math { args: [a, b], .. } => [a, b].into_iter().for_each(visit),
                Self::Copy { to, from: source, len } | Self::Fill { to, byte: source, len } => {
                    [to, source, len].into_iter().for_each(visit);
                }
                Self::Call(Call { callee, args, .. }) => {
                    if let Callee::Computed(target) = callee {
                        visit(target);
                    }
                    args.into_iter().for_each(visit);
                }
                Self::Pay(_) | Self::Mark(_) => {}
            }
        }
    };
}

impl Op {
    operands!(operands);
    operands!(operands_mut, mut);

    /// The temp that it assigns.
    pub(crate) fn result(&self) -> Option<Temp> {
        match *self {
            Self::Set { temp: result, .. }
            | Self::Divide { result, .. }
            | Self::Select { result, .. }
            | Self::Math { result, .. } => Some(result),
            Self::Call(Call { result, .. }) => result,
            _ => None,
        }
    }

    pub(crate) fn result_mut(&mut self) -> Option<&mut Temp> {
        match self {
            Self::Set { temp: result, .. }
            | Self::Divide { result, .. }
            | Self::Select { result, .. }
            | Self::Math { result, .. } => Some(result),
            Self::Call(Call { result, .. }) => result.as_mut(),
            _ => None,
        }
    }
}

impl Block {
    /// Visits each operand of the statements and of the exit.
    pub(crate) fn operands(&self, mut visit: impl FnMut(&Expr)) {
        self.statements.iter().for_each(|statement| statement.op.operands(&mut visit));
        self.exit.operands().for_each(visit);
    }
}

impl Function {
    /// Makes it start at `block`. The code before stays, since what it let escape still has.
    pub(super) fn resume_at(&mut self, block: BlockId) {
        let start = Block { statements: Vec::new(), exit: Exit::Jump(block), exit_site: SiteId(0) };
        let entry = std::mem::replace(&mut self.blocks[0], start);
        self.blocks.push(entry);
        self.is_resumed = true;
    }

    pub(crate) fn new_temp(&mut self) -> Temp {
        self.temps += 1;
        Temp(self.temps - 1)
    }

    pub(crate) fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    pub(crate) fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.blocks[block.index()].exit.successors(&self.cases)
    }

    /// The reachable blocks, each after those that lead to it, loops aside.
    pub(crate) fn reverse_postorder(&self) -> Vec<BlockId> {
        let mut seen = vec![false; self.blocks.len()];
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut path = vec![(BlockId(0), self.successors(BlockId(0)))];
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|next| !std::mem::replace(&mut seen[next.index()], true)) {
                Some(next) => path.push((next, self.successors(next))),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// A measure of its code: the number of statements and blocks, and of their operators.
    pub(crate) fn size(&self) -> usize {
        let mut size = 0;
        for block in &self.blocks {
            size += 1 + block.statements.len();
            block.operands(|operand| operand.walk(&mut |e| size += e.operands().len().min(1)));
        }
        size
    }
}
