//! Runs the handlers, and does for them whatever is slow, rare or needs the host.

use std::ops::ControlFlow;

use super::machine::{Op, Registers, State, Stop};
use super::{Partner, ThreadedCode};
use crate::bytecode::{CodeAddress, FunctionId};
use crate::runtime::{Activation, Fault, FaultKind};

/// The handlers get fuel a sip at a time, and so return here often. Should the optimiser leave one
/// of their tail calls a call, a loop through that op then cannot fill the host's stack.
const SIP: i64 = 1 << 14;
/// What a call between the interpreter and its partner costs, in instructions.
pub const PASS_COST: u32 = 100;

pub(super) fn run(
    code: &ThreadedCode,
    activation: &mut Activation<'_>,
    function: FunctionId,
    sp: u32,
    partner: Option<&dyn Partner>,
) -> Result<i32, Fault> {
    let (base, layout) = (activation.base(), activation.layout());
    let parked = Registers {
        ip: code.translated(function),
        frame: base.wrapping_add(sp as usize),
        base,
        mask: layout.mask(),
        acc: 0,
        float_acc: 0.0,
    };
    let state = State {
        code,
        fuel: 0,
        stack_floor: base.wrapping_add(layout.stack_floor as usize),
        calls: Vec::new(),
        target: 0,
        parked,
    };
    let mut driver = Driver { activation, state, partner, sip: SIP, saved_temps: Vec::new() };
    let result = driver.run();
    driver.return_fuel();
    result.map_err(|fault| fault.through(&code.module, driver.stack()))
}

struct Driver<'a, 'host> {
    activation: &'a mut Activation<'host>,
    state: State<'a>,
    partner: Option<&'a dyn Partner>,
    /// What is left of the sip while the fuel is with the activation.
    sip: i64,
    saved_temps: Vec<u8>,
}

impl<'a> Driver<'a, '_> {
    fn run(&mut self) -> Result<i32, Fault> {
        self.take_fuel();
        loop {
            // SAFETY: `ip` is at a function's first op, or where a handler or `help` has left it.
            let stop = unsafe { self.state.parked.resume(&mut self.state) };
            if self.help(stop)?.is_break() {
                return Ok(self.state.parked.acc as i32);
            }
        }
    }

    /// Either finishes the op that stopped, or removes what kept it from running.
    #[inline]
    fn help(&mut self, stop: Stop) -> Result<ControlFlow<()>, Fault> {
        const RUN_AGAIN: Result<ControlFlow<()>, Fault> = Ok(ControlFlow::Continue(()));
        let (op, target) = (self.op(self.state.parked.ip), self.state.target);
        match stop {
            #[cfg(not(tail_calls))]
            Stop::Next => return RUN_AGAIN,
            Stop::Finished => return Ok(ControlFlow::Break(())),
            Stop::Refuel => {
                self.return_fuel();
                if *self.activation.fuel() < 0 {
                    self.activation.refuel()?;
                }
                self.sip = SIP;
                if let Some(flow) = self.offer_rest(op.at())? {
                    return Ok(flow);
                }
                self.take_fuel();
                self.state.fuel -= i64::from(op.b);
            }
            Stop::Call if (target as i32) < 0 => self.state.parked.acc = self.trap(!target)? as u32,
            Stop::Call => {
                let (code, target) = (self.state.code, CodeAddress(target));
                let id = code.module.function_id(target).ok_or(FaultKind::BadCall(target))?;
                let Some(result) = self.offer_call(FunctionId(op.c), id)? else {
                    self.state.calls.push(self.state.parked.ip);
                    self.state.parked.ip = code.translated(id);
                    return RUN_AGAIN;
                };
                self.state.parked.acc = result as u32;
            }
            Stop::GrowCalls => {
                self.state.calls.reserve(32);
                return RUN_AGAIN;
            }
            Stop::Copy => self.activation.copy(target, self.state.parked.acc, op.b)?,
            Stop::SaveTemps => {
                let temps = &self.activation.scratch()[..op.a as usize * 4];
                self.saved_temps.extend_from_slice(temps);
            }
            Stop::RestoreTemps => {
                let len = op.a as usize * 4;
                let saved = self.saved_temps.drain(self.saved_temps.len() - len..);
                self.activation.scratch()[..len].copy_from_slice(saved.as_slice());
            }
            Stop::StackOverflow => return Err(FaultKind::StackOverflow.into()),
            Stop::DivisionByZero => return Err(FaultKind::DivisionByZero.into()),
            Stop::BadJump => return Err(FaultKind::BadJump(CodeAddress(target)).into()),
            Stop::Undefined => return Err(FaultKind::Undefined.into()),
        }
        Ok(self.state.parked.advance().map_break(drop))
    }

    #[inline]
    fn trap(&mut self, number: u32) -> Result<i32, Fault> {
        let sp = self.state.parked.sp();
        if let Some(intrinsic) = self.state.code.intrinsics.get(number) {
            return self.activation.intrinsic(intrinsic, sp);
        }
        self.return_fuel();
        let result = self.activation.trap(number, sp);
        self.take_fuel();
        result
    }

    fn offer_call(&mut self, caller: FunctionId, id: FunctionId) -> Result<Option<i32>, Fault> {
        let Some(partner) = self.partner.filter(|_| self.state.code.is_handed_over(id)) else {
            return Ok(None);
        };
        self.return_fuel();
        self.sip -= i64::from(PASS_COST);
        self.state.code.add_heat(caller, PASS_COST);
        let result = partner.call(self.activation, id, self.state.parked.sp());
        self.take_fuel();
        result
    }

    /// If the partner runs the rest of the function, this returns from it.
    #[cold]
    fn offer_rest(&mut self, head: CodeAddress) -> Result<Option<ControlFlow<()>>, Fault> {
        let Some((partner, function)) = self.partner.zip(self.state.code.module.function_at(head))
        else {
            return Ok(None);
        };
        let State { parked, calls, .. } = &mut self.state;
        // Meanwhile the function is the partner's to put in a backtrace.
        let ip = std::mem::replace(&mut parked.ip, std::ptr::null());
        let result = partner.resume(self.activation, head, parked.sp() + function.frame)?;
        let Some(result) = result else {
            parked.ip = ip;
            return Ok(None);
        };
        (parked.acc, parked.frame) =
            (result as u32, parked.frame.wrapping_add(function.frame as usize));
        let Some(call) = calls.pop() else { return Ok(Some(ControlFlow::Break(()))) };
        parked.ip = call.wrapping_add(1);
        self.take_fuel();
        Ok(Some(ControlFlow::Continue(())))
    }

    fn take_fuel(&mut self) {
        self.state.fuel = self.sip.min(*self.activation.fuel());
        *self.activation.fuel() -= self.state.fuel;
    }

    fn return_fuel(&mut self) {
        self.sip = std::mem::take(&mut self.state.fuel);
        *self.activation.fuel() += self.sip;
    }

    /// The instruction that each guest function is at, innermost first.
    fn stack(&self) -> impl Iterator<Item = CodeAddress> {
        let waiting = self.state.calls.iter().rev().copied();
        Some(self.state.parked.ip)
            .filter(|ip| !ip.is_null())
            .into_iter()
            .chain(waiting)
            .map(|ip| self.op(ip).at())
    }

    fn op(&self, ip: *const Op) -> &'a Op {
        // SAFETY: `ip` and the return addresses point into `state.code`.
        unsafe { &*ip }
    }
}
