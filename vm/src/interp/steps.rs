//! What each op does. `A`, `B` and `C` are the kinds of the places in the op's words `a`, `b` and
//! `c`; `OP` is an operator's position in its `ALL` list.
//!
//! A step lends the registers only to functions that are `#[inline(always)]`. If their address
//! escaped, its handler could not end with a jump.

use std::ptr::null_mut;
use std::sync::atomic::Ordering;

use super::machine::{Flow, Op, Registers, State, Step, Stop};
use super::place::kind;
use crate::bytecode::FunctionId;
use crate::ir::{BinaryOp, Condition, DivideOp, UnaryOp};
use crate::runtime::{Intrinsic, SHORT_COPY};

macro_rules! steps {
    ($(
        $(#[$doc:meta])*
        $name:ident $(<$($param:ident),*>)? |$op:pat_param, $r:pat_param, $state:pat_param| $body:block
    )*) => {$(
        $(#[$doc])*
        pub(super) struct $name $(<$(const $param: u8),*>)?;

        impl $(<$(const $param: u8),*>)? Step for $name $(<$($param),*>)? {
            #[inline(always)]
            #[allow(unused_unsafe, reason = "some steps touch no memory")]
            unsafe fn step($op: &Op, $r: &mut Registers, $state: &mut State<'_>) -> Flow {
                // SAFETY: the op's words are the places and jumps that the step takes them for.
                unsafe { $body }
            }
        }
    )*};
}

steps! {
    /// Stores the low `WIDTH` bytes of `a` in `c`.
    Move<WIDTH, A, C> |op, r, _| {
        let bits = r.get::<A>(op.a, false);
        if WIDTH == 4 {
            return r.put::<C>(op.c, false, bits);
        }
        r.locate::<C>(op.c).copy_from_nonoverlapping(bits.to_le_bytes().as_ptr(), WIDTH.into());
        r.advance()
    }

    /// `c` is the `WIDTH` bytes at `a`, sign-extended if `SIGNED` is 1.
    Narrow<WIDTH, SIGNED, A, C> |op, r, _| {
        let source = r.locate::<A>(op.a);
        let half = || u16::from_le(source.cast::<u16>().read_unaligned());
        let bits = match (WIDTH, SIGNED) {
            (1, 0) => source.read().into(),
            (1, _) => UnaryOp::Sex8.apply(source.read().into()),
            (_, 0) => half().into(),
            _ => UnaryOp::Sex16.apply(half().into()),
        };
        r.put::<C>(op.c, false, bits)
    }

    /// `c = OP a`.
    Unary<OP, A, C> |op, r, _| {
        let operator = const { UnaryOp::ALL[OP as usize] };
        let bits = operator.apply(r.get::<A>(op.a, operator.takes_float()));
        r.put::<C>(op.c, operator.gives_float(), bits)
    }

    /// `c = a OP b`.
    Binary<OP, A, B, C> |op, r, _| {
        let operator = const { BinaryOp::ALL[OP as usize] };
        let float = operator.is_float();
        let bits = operator.apply(r.get::<A>(op.a, float), r.get::<B>(op.b, float));
        r.put::<C>(op.c, float, bits)
    }

    /// `c = a * d + b`, where `d` is a constant: the address of an array's element.
    Index<A, B, C> |op, r, _| {
        let offset = r.get::<A>(op.a, false).wrapping_mul(op.d);
        r.put::<C>(op.c, false, offset.wrapping_add(r.get::<B>(op.b, false)))
    }

    /// `c = a * d + sp + b`, where `b` and `d` are constants: an address in the frame.
    IndexFrame<A, C> |op, r, _| {
        let offset = r.get::<A>(op.a, false).wrapping_mul(op.d).wrapping_add(op.b);
        r.put::<C>(op.c, false, offset.wrapping_add(r.sp()))
    }

    /// `c = d + a * b` in floats, rounded twice. `D` is the kind of `d`.
    AddProduct<A, B, C, D> |op, r, _| {
        let product = BinaryOp::MulF.apply(r.get::<A>(op.a, true), r.get::<B>(op.b, true));
        r.put::<C>(op.c, true, BinaryOp::AddF.apply(r.get::<D>(op.d, true), product))
    }

    /// The accumulator is `a OP b`.
    Divide<OP, A, B> |op, r, _| {
        let operator = const { DivideOp::ALL[OP as usize] };
        match operator.apply(r.get::<A>(op.a, false), r.get::<B>(op.b, false)) {
            Some(bits) => r.put::<{ kind::ACC }>(0, false, bits),
            None => Flow::Break(Stop::DivisionByZero),
        }
    }

    /// Copies `b` bytes from the accumulator's address to the address in `a`.
    Copy<A> |op, r, state| {
        let (to, from) = (r.get::<A>(op.a, false) & r.mask, r.acc & r.mask);
        if op.b > SHORT_COPY || to.max(from) + op.b > r.mask {
            return state.stop_at(Stop::Copy, r.get::<A>(op.a, false));
        }
        r.masked(to).copy_from(r.masked(from), op.b as usize);
        r.advance()
    }

    /// The accumulator is the function `MATH[OP]` of the slots `a` and `b`.
    Math<OP> |op, r, _| {
        let x = f32::from_bits(r.get::<{ kind::SLOT }>(op.a, true));
        let y = f32::from_bits(r.get::<{ kind::SLOT }>(op.b, true));
        r.put::<{ kind::ACC }>(0, false, const { MATH[OP as usize] }.math(x, y).to_bits())
    }

    /// Goes `c` bytes on, paying `d` fuel.
    Jump |op, r, state| {
        jump(op, r, state)
    }

    /// Jumps as [`Jump`] does if `a OP b`.
    Branch<OP, A, B> |op, r, state| {
        let condition = const { Condition::ALL[OP as usize] };
        let float = condition.is_float();
        if condition.holds(r.get::<A>(op.a, float), r.get::<B>(op.b, float)) {
            jump(op, r, state)
        } else {
            r.advance()
        }
    }

    /// Goes to the case at instruction `a`, in the function of `c` instructions from `b`.
    Switch<A> |op, r, state| {
        let target = r.get::<A>(op.a, false);
        if target.wrapping_sub(op.b) < op.c {
            let case = state.code.cases.get_unchecked(target as usize).load(Ordering::Acquire);
            if !case.is_null() {
                r.ip = case;
                return Flow::Continue(());
            }
        }
        state.stop_at(Stop::BadJump, target)
    }

    /// Pays `b` fuel.
    Pay |op, r, state| {
        pay(op, r, state)
    }

    /// Follows a [`Pay`] of `b`, and adds that to the heat of function `a`.
    Count |op, r, state| {
        state.code.add_heat(FunctionId(op.a), op.b);
        if state.code.is_loop_handed_over(FunctionId(op.a), op.at()) {
            // Whoever runs the block pays for it again.
            state.fuel += i64::from(op.b);
            return Flow::Break(Stop::Refuel);
        }
        r.advance()
    }

    /// Starts a call of function `a`, and adds `b` to its heat.
    CountCall |op, r, state| {
        state.code.start_call(FunctionId(op.a));
        state.code.add_heat(FunctionId(op.a), op.b);
        r.advance()
    }

    /// Takes a frame of `a` bytes, then pays as [`Pay`] does.
    Enter |op, r, state| {
        if !has_room(op, r, state) {
            return Flow::Break(Stop::StackOverflow);
        }
        r.frame = r.frame.sub(op.a as usize);
        pay(op, r, state)
    }

    /// Calls the address in `a`. If heat is counted, `c` is the function that makes the call.
    Call<A> |op, r, state| {
        let target = r.get::<A>(op.a, false);
        let entry = state.code.entries.get(target as usize);
        let entry = entry.map_or(null_mut(), |entry| entry.load(Ordering::Acquire));
        let Some(enter) = entry.as_ref() else { return state.stop_at(Stop::Call, target) };
        let Some(free) = state.calls.spare_capacity_mut().first_mut() else {
            return Flow::Break(Stop::GrowCalls);
        };
        free.write(r.ip);
        state.calls.set_len(state.calls.len() + 1);
        r.ip = entry;
        // Save a dispatch by doing the callee's `Enter` here, unless that would stop.
        if has_room(enter, r, state) && state.fuel >= 0 {
            state.fuel -= i64::from(enter.b);
            r.frame = r.frame.sub(enter.a as usize);
            return r.advance();
        }
        Flow::Continue(())
    }

    /// Drops a frame of `b` bytes and returns `a` in the accumulator.
    Return<A> |op, r, state| {
        r.acc = r.get::<A>(op.a, false);
        r.frame = r.frame.add(op.b as usize);
        let Some(call) = state.calls.pop() else { return Flow::Break(Stop::Finished) };
        r.ip = call;
        r.advance()
    }

    SaveTemps |_, _, _| { Flow::Break(Stop::SaveTemps) }
    RestoreTemps |_, _, _| { Flow::Break(Stop::RestoreTemps) }
    Undefined |_, _, _| { Flow::Break(Stop::Undefined) }
}

/// The intrinsics that [`Math`] serves.
pub(super) const MATH: [Intrinsic; 7] = {
    use Intrinsic::*;
    [Sin, Cos, Acos, Atan2, Sqrt, Floor, Ceil]
};

/// A jump that pays aims just past its target's [`Pay`], and falls back on that when overdrawn.
#[inline(always)]
fn jump(op: &Op, r: &mut Registers, state: &mut State<'_>) -> Flow {
    r.ip = r.ip.wrapping_byte_offset(op.c as i32 as isize);
    if state.fuel >= 0 || op.d == 0 {
        state.fuel -= i64::from(op.d);
    } else {
        std::hint::cold_path();
        r.ip = r.ip.wrapping_sub(1);
    }
    Flow::Continue(())
}

#[inline(always)]
fn pay(op: &Op, r: &mut Registers, state: &mut State<'_>) -> Flow {
    if state.fuel < 0 && op.b > 0 {
        return Flow::Break(Stop::Refuel);
    }
    state.fuel -= i64::from(op.b);
    r.advance()
}

#[inline(always)]
fn has_room(enter: &Op, r: &Registers, state: &State<'_>) -> bool {
    r.frame.addr() - state.stack_floor.addr() >= enter.a as usize
}
