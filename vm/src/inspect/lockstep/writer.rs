//! Finds the statement that last wrote a byte, by running a call once more.

use std::sync::{Arc, Mutex};

use crate::bytecode::CodeAddress;
use crate::inspect::walker::{Event, Guest, Observer, walk};
use crate::ir::Effect;
use crate::module::Module;
use crate::runtime::{Activation, Executable, Fault, Intrinsics, Program};
use crate::sync::lock;

/// The guest's stack when `byte` was last written, as `replay` runs the program that it is given.
pub(super) fn last_writer(
    module: &Module,
    intrinsics: &Intrinsics,
    byte: u32,
    replay: impl FnOnce(&Program),
) -> Vec<CodeAddress> {
    let watch = Arc::new(Watch { intrinsics: intrinsics.clone(), byte, writer: Mutex::default() });
    replay(&Program::new(module, watch.clone()));
    std::mem::take(&mut lock(&watch.writer))
}

struct Watch {
    intrinsics: Intrinsics,
    byte: u32,
    writer: Mutex<Vec<CodeAddress>>,
}

impl Executable for Arc<Watch> {
    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        walk(&self.intrinsics, activation, &mut &**self)
    }
}

impl Observer for &Watch {
    fn observe(&mut self, event: Event<'_>, guest: &Guest<'_>) {
        let writes = |number| self.intrinsics.get(number).is_some_and(|known| !known.is_math());
        let (start, len) = match event {
            Event::Effect(Effect::Store { width, address, .. }) => {
                (guest.value(address), *width as u32)
            }
            Event::Effect(Effect::Copy { to, len, .. }) => (guest.value(to), *len),
            Event::TrapStarts(number) if writes(number) => (guest.arg(0), guest.arg(2)),
            _ => return,
        };
        if self.byte.wrapping_sub(start & guest.module.layout().mask()) < len {
            *lock(&self.writer) = guest.stack().collect();
        }
    }
}
