//! Makes ops, picking the handler that is specialised for each one's operator and places.

use super::machine::{Op, Step, handler};
use super::place::Place;
use super::place::kind::{ACC, AT_ACC, CONST, FIELD, FIXED, SLOT};
use super::steps::{self, MATH};
use crate::bytecode::{CodeAddress, Function, argument_offset};
use crate::ir::{BinaryOp, Condition, DivideOp, UnaryOp, Width};
use crate::runtime::Intrinsic;

/// Turns run-time numbers into constants: `pick!(A = n in [1, 2]; f::<A>())` matches on `n`.
macro_rules! pick {
    ($name:ident = $value:expr, in source; $($rest:tt)*) => {
        pick!($name = $value, in [ACC, CONST, SLOT, FIXED, FIELD, AT_ACC]; $($rest)*)
    };
    ($name:ident = $value:expr, in result; $($rest:tt)*) => {
        pick!($name = $value, in [ACC, SLOT, FIXED, FIELD]; $($rest)*)
    };
    ($name:ident = $value:expr, in memory; $($rest:tt)*) => {
        pick!($name = $value, in [SLOT, FIXED, FIELD, AT_ACC]; $($rest)*)
    };
    ($name:ident = $value:expr, in [$($choice:tt),*]; $($rest:tt)*) => {
        pick!(@arms $name, $value, [$($choice),*], ($($rest)*))
    };
    (@arms $name:ident, $value:expr, [$($choice:tt),*], $rest:tt) => {
        match $value {
            $($choice => { const $name: u8 = $choice; pick! $rest })*
            other => unreachable!("no handler has {} = {other}", stringify!($name)),
        }
    };
    ($step:ty) => {
        handler::<$step> as super::machine::Handler
    };
}

/// An op that needs no specialising.
pub(super) fn plain<S: Step>(a: u32, b: u32, at: CodeAddress) -> Op {
    Op { handler: handler::<S>, a, b, c: 0, d: at.0 }
}

pub(super) fn store(width: Width, value: Place, to: Place) -> Op {
    let handler = match width {
        Width::Word => pick! {
            A = value.kind(), in source;
            C = to.kind(), in [ACC, SLOT, FIXED, FIELD, AT_ACC];
            steps::Move<4, A, C>
        },
        _ => pick! {
            W = width as u8, in [1, 2];
            A = value.kind(), in source;
            C = to.kind(), in memory;
            steps::Move<W, A, C>
        },
    };
    Op { handler, a: value.word(), b: 0, c: to.word(), d: 0 }
}

pub(super) fn narrow(width: Width, signed: bool, from: Place, to: Place) -> Op {
    let handler = pick! {
        W = width as u8, in [1, 2];
        S = u8::from(signed), in [0, 1];
        A = from.kind(), in memory;
        C = to.kind(), in result;
        steps::Narrow<W, S, A, C>
    };
    Op { handler, a: from.word(), b: 0, c: to.word(), d: 0 }
}

pub(super) fn unary(op: UnaryOp, a: Place, to: Place) -> Op {
    let handler = pick! {
        OP = op as u8, in [0, 1, 2, 3, 4, 5, 6];
        A = a.kind(), in source;
        C = to.kind(), in result;
        steps::Unary<OP, A, C>
    };
    Op { handler, a: a.word(), b: 0, c: to.word(), d: 0 }
}

pub(super) fn binary(op: BinaryOp, a: Place, b: Place, to: Place) -> Op {
    let handler = pick! {
        OP = op as u8, in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
        A = a.kind(), in source;
        B = b.kind(), in source;
        C = to.kind(), in result;
        steps::Binary<OP, A, B, C>
    };
    Op { handler, a: a.word(), b: b.word(), c: to.word(), d: 0 }
}

pub(super) fn index(index: Place, stride: u32, array: Place, to: Place) -> Op {
    let handler = pick! {
        A = index.kind(), in source;
        B = array.kind(), in source;
        C = to.kind(), in result;
        steps::Index<A, B, C>
    };
    Op { handler, a: index.word(), b: array.word(), c: to.word(), d: stride }
}

pub(super) fn index_frame(index: Place, stride: u32, offset: i32, to: Place) -> Op {
    let handler = pick! {
        A = index.kind(), in source;
        C = to.kind(), in result;
        steps::IndexFrame<A, C>
    };
    Op { handler, a: index.word(), b: offset as u32, c: to.word(), d: stride }
}

/// Whether [`add_product`] takes this factor.
pub(super) fn is_factor(place: Place) -> bool {
    matches!(place.kind(), CONST | SLOT | FIELD)
}

pub(super) fn add_product(sum: Place, a: Place, b: Place, to: Place) -> Op {
    let handler = pick! {
        A = a.kind(), in [CONST, SLOT, FIELD];
        B = b.kind(), in [CONST, SLOT, FIELD];
        C = to.kind(), in result;
        D = sum.kind(), in source;
        steps::AddProduct<A, B, C, D>
    };
    Op { handler, a: a.word(), b: b.word(), c: to.word(), d: sum.word() }
}

pub(super) fn divide(op: DivideOp, a: Place, b: Place, at: CodeAddress) -> Op {
    let handler = pick! {
        OP = op as u8, in [0, 1, 2, 3];
        A = a.kind(), in source;
        B = b.kind(), in source;
        steps::Divide<OP, A, B>
    };
    Op { handler, a: a.word(), b: b.word(), c: 0, d: at.0 }
}

pub(super) fn copy(to: Place, len: u32, at: CodeAddress) -> Op {
    let handler = pick!(A = to.kind(), in source; steps::Copy<A>);
    Op { handler, a: to.word(), b: len, c: 0, d: at.0 }
}

/// `None` unless the intrinsic is a math function.
pub(super) fn math(intrinsic: Intrinsic) -> Option<Op> {
    let position = MATH.iter().position(|&known| known == intrinsic)? as u8;
    let handler = pick!(OP = position, in [0, 1, 2, 3, 4, 5, 6]; steps::Math<OP>);
    Some(Op { handler, a: argument_offset(0), b: argument_offset(1), c: 0, d: 0 })
}

/// The caller aims it.
pub(super) fn branch(condition: Condition, a: Place, b: Place) -> Op {
    let handler = pick! {
        OP = condition as u8, in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        A = a.kind(), in source;
        B = b.kind(), in source;
        steps::Branch<OP, A, B>
    };
    Op { handler, a: a.word(), b: b.word(), c: 0, d: 0 }
}

pub(super) fn switch(target: Place, function: Function, at: CodeAddress) -> Op {
    let handler = pick!(A = target.kind(), in source; steps::Switch<A>);
    let (b, c) = (function.entry.0, function.length());
    Op { handler, a: target.word(), b, c, d: at.0 }
}

pub(super) fn call(target: Place, at: CodeAddress) -> Op {
    let handler = pick!(A = target.kind(), in source; steps::Call<A>);
    Op { handler, a: target.word(), b: 0, c: 0, d: at.0 }
}

pub(super) fn leave(value: Place, frame: u32) -> Op {
    let handler = pick!(A = value.kind(), in source; steps::Return<A>);
    Op { handler, a: value.word(), b: frame, c: 0, d: 0 }
}
