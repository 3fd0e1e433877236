//! Runs one call of `vmMain`, and serves the guest's requests.

use std::mem::offset_of;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use qvmkit_vm::backend::{Activation, FunctionId};
use qvmkit_vm::{Address, CodeAddress, Fault, FaultKind};

use super::library::Library;
use super::tiering::Tiering;
use super::{Runtime, stack};
use crate::codegen::abi::{Mailbox, Request, Stub};

pub(super) fn run(runtime: &Runtime, activation: &mut Activation<'_>) -> Result<i32, Fault> {
    let Runtime { tiering, stack_margin } = runtime;
    let code =
        tiering.tick().and_then(|()| tiering.code(FunctionId(0))).map_err(FaultKind::Engine)?;
    let stack = stack::take(activation.sp() - activation.layout().stack_floor, *stack_margin)?;
    let mailbox = Mailbox {
        stack_limit: (stack.limit().get() + stack_margin) as u64,
        fuel: *activation.fuel(),
        ..Mailbox::default()
    };
    let mut driver = Driver { tiering, library: &tiering.library, activation, mailbox };
    let mut guest = driver.start(stack, code);
    // Dropping the guest would try to unwind through generated code, so catch a host's panic.
    let result = panic::catch_unwind(AssertUnwindSafe(|| driver.run(&mut guest)));
    // SAFETY: only generated code and helpers run on this stack, and they own nothing.
    unsafe { guest.force_reset() };
    stack::give_back(guest.into_stack());
    result.unwrap_or_else(|panic| panic::resume_unwind(panic))
}

type Guest = Coroutine<(), (), i32>;

struct Driver<'a, 'host> {
    tiering: &'a Tiering,
    library: &'a Library,
    activation: &'a mut Activation<'host>,
    /// A copy, because a nested call overwrites the one in scratch space.
    mailbox: Mailbox,
}

impl Driver<'_, '_> {
    fn run(&mut self, guest: &mut Guest) -> Result<i32, Fault> {
        loop {
            let mailbox = bytemuck::bytes_of(&self.mailbox);
            self.activation.scratch()[..mailbox.len()].copy_from_slice(mailbox);
            let outcome = guest.resume(());
            self.mailbox =
                bytemuck::pod_read_unaligned(&self.activation.scratch()[..size_of::<Mailbox>()]);
            match outcome {
                CoroutineResult::Return(result) => {
                    *self.activation.fuel() = self.mailbox.fuel;
                    return Ok(result);
                }
                CoroutineResult::Yield(()) => {
                    self.serve()
                        .map_err(|fault| fault.through(self.library.module(), self.stack()))?;
                }
            }
        }
    }

    fn start(&mut self, stack: DefaultStack, code: usize) -> Guest {
        let enter = ptr::with_exposed_provenance::<()>(self.library.stub(Stub::Enter));
        let (base, sp) = (self.activation.base(), u64::from(self.activation.sp()));
        let yielder_field =
            self.activation.layout().scratch() as usize + offset_of!(Mailbox, yielder);
        let body = move |yielder: &Yielder<(), ()>, ()| {
            // SAFETY: the stub has this signature. `code` was compiled for this layout of memory,
            // which it cannot leave (see `codegen::memory`), and the library outlives the call.
            unsafe {
                base.add(yielder_field).cast::<*const Yielder<(), ()>>().write_unaligned(yielder);
                let enter: extern "C" fn(*mut u8, u64, usize) -> i32 = std::mem::transmute(enter);
                enter(base, sp, code)
            }
        };
        Coroutine::with_stack(stack, body)
    }

    #[inline]
    fn serve(&mut self) -> Result<(), Fault> {
        let [first, second, third] = self.mailbox.operands;
        let fault = match Request::ALL[self.mailbox.request as usize] {
            Request::Dispatch if (second as i32) < 0 => return self.trap(!second, first),
            Request::Dispatch => return self.dispatch(CodeAddress(second)),
            Request::Refuel => return self.refuel(CodeAddress(first)),
            Request::Copy => return self.activation.copy(first, second, third),
            Request::Fill => return self.activation.fill(first, second as u8, third),
            Request::StackOverflow => FaultKind::StackOverflow,
            Request::DivisionByZero => FaultKind::DivisionByZero,
            Request::BadJump => FaultKind::BadJump(CodeAddress(first)),
            Request::OutOfBounds => {
                FaultKind::OutOfBounds { address: Address(first), len: second as usize }
            }
            Request::Undefined => FaultKind::Undefined,
        };
        Err(fault.into())
    }

    #[inline]
    fn trap(&mut self, number: u32, sp: u32) -> Result<(), Fault> {
        let result = match self.library.intrinsics().get(number) {
            Some(intrinsic) => self.activation.intrinsic(intrinsic, sp),
            None => self.with_fuel(|activation| activation.trap(number, sp)),
        };
        self.mailbox.reply = result? as u64;
        Ok(())
    }

    #[inline]
    fn with_fuel<T>(&mut self, work: impl FnOnce(&mut Activation<'_>) -> T) -> T {
        *self.activation.fuel() = self.mailbox.fuel;
        let result = work(self.activation);
        self.mailbox.fuel = *self.activation.fuel();
        result
    }

    fn dispatch(&mut self, target: CodeAddress) -> Result<(), Fault> {
        let id = self.library.module().function_id(target).ok_or(FaultKind::BadCall(target))?;
        self.mailbox.reply = self.tiering.code(id).map_err(FaultKind::Engine)? as u64;
        Ok(())
    }

    fn refuel(&mut self, head: CodeAddress) -> Result<(), Fault> {
        self.with_fuel(|activation| activation.refuel())?;
        self.tiering.tick().map_err(FaultKind::Engine)?;
        if head != CodeAddress(0) {
            let code = self.tiering.take_over(head).map_err(FaultKind::Engine)?;
            self.mailbox.reply = code.unwrap_or(0) as u64;
        }
        Ok(())
    }

    /// The instruction that each function of the suspended guest is at, innermost first.
    fn stack(&self) -> Vec<CodeAddress> {
        let (mut stack, mut frame) = (Vec::new(), self.mailbox.frame_pointer as usize);
        loop {
            // SAFETY: generated code keeps a frame pointer, at which lie its caller's and the return
            // address. The walk ends at the stub through which the host entered.
            let [outer, address] =
                unsafe { ptr::with_exposed_provenance::<[usize; 2]>(frame).read() };
            if self.library.is_host_entry(address) {
                return stack;
            }
            self.library.frames(address, &mut stack);
            frame = outer;
        }
    }
}
