//! Runs one call of compiled code, and serves its requests.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use corosensei::stack::Stack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use qvmkit_vm::backend::{Activation, FunctionId};
use qvmkit_vm::{Address, CodeAddress, Fault, FaultKind};

use super::library::Library;
use super::relay::Relay;
use super::{stack, tiering};
use crate::codegen::abi::{Mailbox, Owner, RETURNED, Request, Stub};

/// Why a guest is abandoned.
enum Abort {
    Fault(Fault),
    /// The host's panic, which cannot unwind through generated code.
    Panic(Box<dyn Any + Send>),
}

/// `code` is a function of the relay's library, and its arguments lie in the frame at `sp`.
pub(super) fn run(
    relay @ Relay { tiering, stack_margin, .. }: Relay<'_>,
    activation: &mut Activation<'_>,
    code: usize,
    sp: u32,
) -> Result<i32, Fault> {
    let library = tiering.library().expect("there is code");
    let stack = stack::take(activation.sp() - activation.layout().stack_floor, stack_margin)?;
    let stack_limit = (stack.limit().get() + stack_margin) as u64;

    let body = |yielder: &Yielder<(), Abort>, ()| {
        let mailbox = activation.base().wrapping_add(activation.layout().scratch() as usize).cast();
        let owner = Owner::default();
        let mut driver =
            Driver { relay, library, activation, yielder, mailbox, owner, interpreted: 0 };
        driver.enter(code, sp, stack_limit)
    };
    // SAFETY: the coroutine ends before what it borrows does.
    let mut guest = unsafe { Coroutine::with_stack_unchecked(stack, body) };
    let outcome = guest.resume(());
    // SAFETY: if it has aborted, its stack holds generated code's frames and a `Driver`, which own
    // nothing.
    unsafe { guest.force_reset() };
    stack::give_back(guest.into_stack());

    match outcome {
        CoroutineResult::Return(result) => Ok(result),
        CoroutineResult::Yield(Abort::Fault(fault)) => Err(fault),
        CoroutineResult::Yield(Abort::Panic(panic)) => panic::resume_unwind(panic),
    }
}

pub(super) struct Driver<'a, 'host> {
    relay: Relay<'a>,
    library: &'a Library,
    activation: &'a mut Activation<'host>,
    yielder: &'a Yielder<(), Abort>,
    mailbox: *mut Mailbox,
    owner: Owner,
    /// How many calls it has passed to the interpreter.
    interpreted: u32,
}

impl Driver<'_, '_> {
    fn enter(&mut self, code: usize, sp: u32, stack_limit: u64) -> i32 {
        let stub = ptr::with_exposed_provenance::<()>(self.library.stub(Stub::Enter));
        let (base, fuel) = (self.activation.base(), *self.activation.fuel());
        let this = ptr::from_mut(self);
        let owner = Owner { driver: this.expose_provenance() as u64, stack_limit };
        // SAFETY: the stub has this signature. `code` was compiled for this layout of memory, which
        // it cannot leave (see `codegen::memory`), and its library outlives the call.
        let result = unsafe {
            (*this).owner = owner;
            (*this).mailbox.write(Mailbox { owner, fuel, frame_pointer: 0 });
            let enter: extern "C" fn(*mut u8, u64, usize) -> i32 = std::mem::transmute(stub);
            enter(base, sp.into(), code)
        };
        *self.activation.fuel() = self.mailbox().fuel;
        result
    }

    fn mailbox(&mut self) -> &mut Mailbox {
        // SAFETY: it lies in the scratch space, which stays in place for the whole activation.
        unsafe { &mut *self.mailbox }
    }

    /// Does not return if `work` fails.
    #[inline(always)]
    pub(super) fn or_abort(&mut self, work: impl FnOnce(&mut Self) -> Result<u64, Fault>) -> u64 {
        // Read now: after a panic, guest memory may be gone.
        let frame_pointer = self.mailbox().frame_pointer as usize;
        let yielder = self.yielder;
        yielder.suspend(match panic::catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(Ok(reply)) => return reply,
            Ok(Err(fault)) => Abort::Fault(self.with_backtrace(fault, frame_pointer)),
            Err(panic) => Abort::Panic(panic),
        });
        unreachable!("an aborted guest is never resumed")
    }

    pub(super) fn serve(&mut self, request: Request, [a, b, c]: [u32; 3]) -> Result<u64, Fault> {
        let fault = match request {
            Request::Dispatch => return self.dispatch(a, b),
            Request::Refuel => return self.refuel(),
            Request::Interpret => {
                // A stack is short of room, so compiled code would only come back here.
                let interpreter = &self.relay.tiering.interpreter;
                return self
                    .lend(|activation| interpreter.call(activation, FunctionId(b), a, None));
            }
            Request::Copy => return self.activation.copy(a, b, c).map(|()| 0),
            Request::Fill => return self.activation.fill(a, b as u8, c).map(|()| 0),
            Request::StackOverflow => FaultKind::StackOverflow,
            Request::DivisionByZero => FaultKind::DivisionByZero,
            Request::BadJump => FaultKind::BadJump(CodeAddress(a)),
            Request::OutOfBounds => FaultKind::OutOfBounds { address: Address(a), len: b as usize },
            Request::Undefined => FaultKind::Undefined,
        };
        Err(fault.into())
    }

    #[inline(always)]
    pub(super) fn trap(&mut self, number: u32, sp: u32) -> Result<u64, Fault> {
        self.lend(|activation| activation.trap(number, sp))
    }

    /// Has other code make a call. That may run anything in this memory, on any engine.
    #[inline(always)]
    fn lend(
        &mut self,
        call: impl FnOnce(&mut Activation<'_>) -> Result<i32, Fault>,
    ) -> Result<u64, Fault> {
        let result = self.with_fuel(call);
        self.mailbox().owner = self.owner;
        result.map(returned)
    }

    #[inline(always)]
    fn with_fuel<T>(&mut self, work: impl FnOnce(&mut Activation<'_>) -> T) -> T {
        *self.activation.fuel() = self.mailbox().fuel;
        let result = work(self.activation);
        self.mailbox().fuel = *self.activation.fuel();
        result
    }

    fn dispatch(&mut self, sp: u32, target: u32) -> Result<u64, Fault> {
        let relay @ Relay { tiering, .. } = self.relay;
        if (target as i32) < 0 {
            return match tiering.intrinsics().get(!target) {
                Some(intrinsic) => self.activation.intrinsic(intrinsic, sp).map(returned),
                None => self.trap(!target, sp),
            };
        }
        let target = CodeAddress(target);
        let id = tiering.module().function_id(target).ok_or(FaultKind::BadCall(target))?;
        match tiering.code(id) {
            Some(code) => Ok(code as u64),
            None => {
                // Such a call is slow for its fuel, and most end before the interpreter's first offer.
                self.interpreted = self.interpreted.wrapping_add(1);
                if self.interpreted.is_multiple_of(tiering::CALLS_PER_TICK) {
                    tiering.advance(1)?;
                }
                self.lend(|activation| relay.interpret(activation, id, sp))
            }
        }
    }

    fn refuel(&mut self) -> Result<u64, Fault> {
        self.with_fuel(|activation| activation.refuel())?;
        self.relay.tiering.advance(tiering::SLICE)?;
        Ok(0)
    }

    /// Adds the guest's frames, from that of the stub that is waiting.
    #[cold]
    fn with_backtrace(&self, fault: Fault, mut frame: usize) -> Fault {
        let (library, mut stack) = (self.library, Vec::new());
        loop {
            // SAFETY: generated code keeps a frame pointer, at which lie its caller's and the return
            // address. The walk ends at the stub through which the host entered.
            let [outer, address] =
                unsafe { ptr::with_exposed_provenance::<[usize; 2]>(frame).read() };
            if library.is_host_entry(address) {
                return fault.through(self.relay.tiering.module(), stack);
            }
            library.frames(address, &mut stack);
            frame = outer;
        }
    }
}

fn returned(result: i32) -> u64 {
    RETURNED | u64::from(result as u32)
}
