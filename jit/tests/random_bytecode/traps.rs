//! A host that does all the kinds of thing that a real one does, and remembers what it was asked.

use qvmkit_vm::{Caller, Fault, FaultKind, Host, Intrinsic, Intrinsics};

const READ: u32 = 0;
const WRITE: u32 = 1;
const REENTER: u32 = 2;

pub(crate) const HOSTED: [u32; 4] = [READ, READ, WRITE, REENTER];
pub(crate) const MEMORY: [u32; 2] = [100, 101];
pub(crate) const MATH: [u32; 4] = [103, 106, 110, 111];

pub(crate) fn intrinsics() -> Intrinsics {
    use Intrinsic::*;
    let traps = MEMORY.into_iter().chain(MATH).zip([MemSet, MemCopy, Sin, Sqrt, Floor, Ceil]);
    traps.fold(Intrinsics::none(), |all, (number, intrinsic)| all.with(number, intrinsic))
}

#[derive(Default)]
pub(crate) struct Recorder {
    /// Each trap's number and first arguments.
    pub(crate) calls: Vec<(u32, [i32; 3])>,
    reentries: u32,
}

impl Host for Recorder {
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        let arguments = [0, 1, 2].map(|index| caller.arg(index));
        self.calls.push((number, arguments));
        let pointer = caller.arg_address(0);
        match number {
            READ => caller.memory().read(pointer),
            WRITE => caller.memory_mut().write(pointer, &arguments[1]).map(|()| 1),
            REENTER if self.reentries < 3 => {
                self.reentries += 1;
                caller.call(self, &arguments)
            }
            REENTER => Ok(0),
            _ => Err(FaultKind::UnknownTrap(number).into()),
        }
    }
}
