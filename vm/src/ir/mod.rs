//! The analysed form of a function, which every engine reads.
//!
//! The operand stack is gone. A function is a graph of blocks; a block is a list of statements,
//! each with at most one effect; and their operands are trees that have no effect and cannot fault.

mod edges;
mod expr;
mod fuel;
mod labels;
mod lift;
mod ops;

pub(crate) use edges::mark_edges;
pub use edges::{Edge, Edges};
pub use expr::{Expr, Width};
pub(crate) use lift::lift;
pub use ops::{BinaryOp, Condition, DivideOp, UnaryOp};

use crate::bytecode::{CodeAddress, ENTRY_FRAME, FunctionId};

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in its list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types! {
    /// One of [`Body::blocks`].
    BlockId,
    /// A value that lives outside guest memory. As lifted, `Temp(n)` is the operand at depth `n`.
    Temp,
}

/// A function's code.
#[derive(Clone, Debug)]
pub struct Body {
    /// Its `ENTER`.
    pub entry: CodeAddress,
    /// The bytes that it takes from the stack.
    pub frame: u32,
    /// Where the outgoing arguments end and the locals begin.
    pub locals: u32,
    /// How many [`Temp`]s it uses.
    pub temps: u32,
    /// In the order of the bytecode. The first is the entry, and nothing jumps to it.
    pub blocks: Vec<Block>,
    /// Sorted: where a [`Exit::Switch`] may go.
    pub cases: Vec<(CodeAddress, BlockId)>,
}

impl Body {
    /// The statements of all its blocks.
    pub fn statements(&self) -> impl DoubleEndedIterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    /// Whether `len` bytes at `offset` from the stack pointer lie inside guest memory however the
    /// function was called, so that accessing them needs no mask.
    pub fn always_in_bounds(&self, offset: i32, len: u32) -> bool {
        u32::try_from(offset).is_ok_and(|offset| {
            offset.checked_add(len).is_some_and(|end| end <= self.frame + ENTRY_FRAME)
        })
    }
}

/// Statements that run in order.
#[derive(Clone, Debug)]
pub struct Block {
    /// Its first instruction.
    pub start: CodeAddress,
    /// The fuel to pay on entering it.
    pub fuel: u32,
    /// What it does.
    pub statements: Vec<Statement>,
    /// Where it goes then.
    pub exit: Exit,
    /// The instruction that `exit` comes from.
    pub exit_at: CodeAddress,
}

/// An effect, and the instruction that it comes from.
#[derive(Clone, Debug)]
pub struct Statement {
    /// For backtraces.
    pub at: CodeAddress,
    /// What happens.
    pub effect: Effect,
}

/// What a statement does.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields' names say it all")]
pub enum Effect {
    /// Keeps a value.
    Set { temp: Temp, value: Expr },
    /// Stores the low bytes of a value.
    Store { width: Width, address: Expr, value: Expr },
    /// Copies between ranges that may overlap; faults if one crosses the end of memory.
    Copy { to: Expr, from: Expr, len: u32 },
    /// Divides; faults if the divisor is zero.
    Divide { op: DivideOp, result: Temp, dividend: Expr, divisor: Expr },
    /// Calls with the arguments that lie in the frame. The temps below `live` outlast it.
    Call { callee: Callee, result: Option<Temp>, live: u32 },
    /// Sets the byte at [`Layout::mark`](crate::bytecode::Layout::mark).
    Mark(Edge),
}

impl Effect {
    /// The values that it uses.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let operands = match self {
            Self::Store { address: a, value: b, .. }
            | Self::Copy { to: a, from: b, .. }
            | Self::Divide { dividend: a, divisor: b, .. } => [Some(a), Some(b)],
            Self::Set { value, .. } | Self::Call { callee: Callee::Computed(value), .. } => {
                [Some(value), None]
            }
            Self::Call { .. } | Self::Mark(_) => [None; 2],
        };
        operands.into_iter().flatten()
    }
}

/// What is called.
#[derive(Clone, Debug)]
pub enum Callee {
    /// A function of the module.
    Function(FunctionId),
    /// A trap, by its number.
    Trap(u32),
    /// Either, or a fault: the address is checked when the call runs.
    Computed(Expr),
}

/// How a block ends.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields' names say it all")]
pub enum Exit {
    /// Goes on.
    Jump(BlockId),
    /// Goes to `then` if the condition holds between `a` and `b`.
    Branch { condition: Condition, a: Expr, b: Expr, then: BlockId, otherwise: BlockId },
    /// Goes to the one of [`Body::cases`] at this instruction, or faults.
    Switch(Expr),
    /// Leaves the function.
    Return(Expr),
    /// Faults at an `UNDEF`.
    Undefined,
}

impl Exit {
    /// The values that it uses.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let operands = match self {
            Self::Branch { a, b, .. } => [Some(a), Some(b)],
            Self::Switch(value) | Self::Return(value) => [Some(value), None],
            Self::Jump(_) | Self::Undefined => [None; 2],
        };
        operands.into_iter().flatten()
    }

    /// The values that it uses, to change.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let operands = match self {
            Self::Branch { a, b, .. } => [Some(a), Some(b)],
            Self::Switch(value) | Self::Return(value) => [Some(value), None],
            Self::Jump(_) | Self::Undefined => [None, None],
        };
        operands.into_iter().flatten()
    }

    /// Where it may go, in a function with these [cases](Body::cases).
    pub fn successors(&self, cases: &[(CodeAddress, BlockId)]) -> impl Iterator<Item = BlockId> {
        let (targets, cases) = match *self {
            Self::Jump(target) => ([Some(target), None], &[][..]),
            Self::Branch { then, otherwise, .. } => ([Some(then), Some(otherwise)], &[][..]),
            Self::Switch(_) => ([None; 2], cases),
            Self::Return(_) | Self::Undefined => ([None; 2], &[][..]),
        };
        targets.into_iter().flatten().chain(cases.iter().map(|&(_, case)| case))
    }
}
