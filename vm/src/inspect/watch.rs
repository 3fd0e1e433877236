//! Showing a [`Watcher`] each call that an instance makes, and each access to its memory.

use std::sync::{Arc, Mutex};

use super::walker::{Event, Guest, Observer, walk, walk_function};
use crate::bytecode::{Address, CodeAddress, FunctionId};
use crate::ir::{Callee, Effect, Exit, Expr};
use crate::runtime::{
    Activation, Executable, Fault, FaultKind, Host, Instance, Intrinsic, Intrinsics, Program,
};
use crate::sync::lock;

/// One thing that a module does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A function has been entered.
    Entered,
    /// The function is about to return.
    Leaving,
    /// It is about to call through a pointer.
    Dispatching,
    /// It is about to make this trap, which the host serves.
    Trapping(u32),
    /// It is about to load so many bytes.
    Loading(Address, u32),
    /// It is about to copy so many from there.
    Copying(Address, u32),
    /// It is about to write so many.
    Storing(Address, u32),
    /// The host has written so many.
    Answered(Address, u32),
}

/// Sees a run, and changes nothing.
pub trait Watcher: Send {
    /// Notes one step.
    fn see(&mut self, step: Step, guest: &Guest<'_>);
}

impl Watcher for () {
    fn see(&mut self, _: Step, _: &Guest<'_>) {}
}

/// For qvmkit's checker.
#[doc(hidden)]
impl Instance {
    /// Makes all later calls under a watcher, and over ten times slower than the interpreter does.
    pub fn watch(&mut self, intrinsics: Intrinsics, watcher: Arc<Mutex<dyn Watcher>>) {
        let unwatched = self.program().clone();
        self.replace_program(Program::new(
            self.module(),
            Watched { unwatched, intrinsics, watcher },
        ));
    }

    /// Calls a function as if from a frame at `sp`, in which its arguments lie.
    pub fn call_function(
        &mut self,
        host: &mut dyn Host,
        intrinsics: &Intrinsics,
        (entry, sp): (CodeAddress, u32),
        watcher: Option<&mut dyn Watcher>,
    ) -> Result<i32, Fault> {
        let id = self.module().function_id(entry).ok_or(FaultKind::BadCall(entry))?;
        let executable = self.program().executable.clone();
        let activation = &mut self.activate(host, sp)?;
        match watcher {
            Some(watcher) => {
                let see = |step, guest: &Guest<'_>| watcher.see(step, guest);
                walk_function(intrinsics, activation, id, &mut Adapter { intrinsics, see })
            }
            None => (executable.execute_function(activation, id))
                .unwrap_or_else(|| walk_function(intrinsics, activation, id, &mut ())),
        }
    }
}

struct Watched {
    unwatched: Program,
    intrinsics: Intrinsics,
    watcher: Arc<Mutex<dyn Watcher>>,
}

impl Executable for Watched {
    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        // A trap may call the module again, so the lock is not held across steps.
        let see = |step, guest: &Guest<'_>| lock(&self.watcher).see(step, guest);
        walk(&self.intrinsics, activation, &mut Adapter { intrinsics: &self.intrinsics, see })
    }

    /// Such a call has a watcher of its own, or none.
    fn execute_function(
        &self,
        activation: &mut Activation<'_>,
        function: FunctionId,
    ) -> Option<Result<i32, Fault>> {
        self.unwatched.executable.execute_function(activation, function)
    }
}

struct Adapter<'a, F> {
    intrinsics: &'a Intrinsics,
    see: F,
}

impl<F: FnMut(Step, &Guest<'_>)> Observer for Adapter<'_, F> {
    const SEES_ANSWERS: bool = true;

    fn observe(&mut self, event: Event<'_>, guest: &Guest<'_>) {
        let mask = guest.module.layout().mask();
        let at = |expr| Address(guest.value(expr) & mask);
        let mut see = |step| (self.see)(step, guest);
        let mut load = |operand: &Expr| {
            operand.walk(&mut |expr| {
                if let Expr::Load(width, address) = expr {
                    see(Step::Loading(Address(guest.value(address) & mask), *width as u32));
                }
            });
        };
        match event {
            Event::Effect(effect) => effect.operands().for_each(&mut load),
            Event::Exit(exit) => exit.operands().for_each(&mut load),
            _ => {}
        }
        let argument = |index| Address(guest.arg(index) & mask);
        match event {
            Event::Entered => see(Step::Entered),
            Event::Exit(Exit::Return(_)) => see(Step::Leaving),
            Event::Effect(Effect::Store { width, address, .. }) => {
                see(Step::Storing(at(address), *width as u32));
            }
            Event::Effect(Effect::Copy { to, from, len }) => {
                see(Step::Copying(at(from), *len));
                see(Step::Storing(at(to), *len));
            }
            Event::Effect(Effect::Call { callee: Callee::Computed(_), .. }) => {
                see(Step::Dispatching)
            }
            Event::TrapStarts(number) => match self.intrinsics.get(number) {
                Some(Intrinsic::MemCopy) => {
                    see(Step::Copying(argument(1), guest.arg(2)));
                    see(Step::Storing(argument(0), guest.arg(2)));
                }
                Some(Intrinsic::MemSet) => see(Step::Storing(argument(0), guest.arg(2))),
                Some(_) => {}
                None => see(Step::Trapping(number)),
            },
            Event::Answered(start, len) => see(Step::Answered(start, len)),
            _ => {}
        }
    }
}
