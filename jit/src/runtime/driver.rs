//! Runs one call of `vmMain`, and serves the guest's requests.

use std::mem::offset_of;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::Arc;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use qvmkit_vm::backend::{Activation, FunctionId};
use qvmkit_vm::{Address, CodeAddress, Fault, FaultKind};

use super::library::{Code, Library};
use super::stack;
use crate::codegen::abi::{Mailbox, Request, Stub};
use crate::codegen::{Entry, Linker};

pub(super) fn run(library: &Arc<Library>, activation: &mut Activation<'_>) -> Result<i32, Fault> {
    let code = library.reach(FunctionId(0), Entry::Computed).map_err(FaultKind::Engine)?;
    let room = activation.sp() - activation.layout().stack_floor;
    let stack = stack::take(room, library.stack_margin)?;
    let mailbox = Mailbox {
        stack_limit: (stack.limit().get() + library.stack_margin) as u64,
        fuel: *activation.fuel(),
        ..Mailbox::default()
    };
    let mut driver = Driver { library, activation, mailbox };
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
    library: &'a Arc<Library>,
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
            Request::Dispatch => match self.library.module().function_id(CodeAddress(second)) {
                Some(id) => return self.reply_with_code(id, Entry::Computed),
                None => FaultKind::BadCall(CodeAddress(second)),
            },
            Request::Link => {
                let (caller, offset) = self.callers().next().expect("a function made the call");
                return self.reply_with_code(caller.tables.callee(offset), Entry::Direct);
            }
            Request::Refuel => return self.with_fuel(|activation| activation.refuel()),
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

    fn reply_with_code(&mut self, id: FunctionId, entry: Entry) -> Result<(), Fault> {
        self.mailbox.reply = self.library.reach(id, entry).map_err(FaultKind::Engine)? as u64;
        Ok(())
    }

    /// The functions of the suspended guest, innermost first, and each one's return address.
    fn callers(&self) -> impl Iterator<Item = (Code, u32)> {
        let mut frame = self.mailbox.frame_pointer as usize;
        std::iter::from_fn(move || {
            // SAFETY: generated code keeps a frame pointer, at which lie its caller's and the return
            // address. The walk ends at `Stub::Enter`, the first caller that is not a function.
            let [outer, address] =
                unsafe { ptr::with_exposed_provenance::<[usize; 2]>(frame).read() };
            let code = self.library.code_at(address)?;
            let offset = (address - code.start) as u32;
            frame = outer;
            Some((code, offset))
        })
    }

    fn stack(&self) -> impl Iterator<Item = CodeAddress> {
        self.callers().flat_map(|(code, offset)| code.tables.frames(offset).collect::<Vec<_>>())
    }
}
