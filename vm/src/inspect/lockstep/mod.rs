//! Runs a module on two engines and stops where they part.
//!
//! The first engine makes each call for real, onto a [`Tape`]. The second then makes the same call
//! on a twin of the instance, with the tape as its host.

mod tape;
mod writer;

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use self::tape::{Ending, Entry, Player, Recorder, Tape, ending};
use self::writer::last_writer;
use crate::bytecode::{Address, CodeAddress};
use crate::module::Module;
use crate::runtime::{
    Activation, Engine, EngineError, Executable, Fault, FaultKind, Instance, Intrinsics, Program,
};
use crate::sync::lock;

/// An engine that runs two others, and faults with [`FaultKind::EnginesDiffer`] at the first trap
/// call, result or word of memory on which they differ.
#[derive(Clone, Copy, Debug)]
pub struct Lockstep<A, B> {
    first: A,
    second: B,
}

impl<A: Engine, B: Engine> Lockstep<A, B> {
    /// The host deals with `first` alone. Both must keep all of guest memory exact.
    pub fn new(first: A, second: B) -> Self {
        Self { first, second }
    }
}

impl<A: Engine, B: Engine> Engine for Lockstep<A, B> {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        let (first, second) =
            (self.first.prepare(module, intrinsics)?, self.second.prepare(module, intrinsics)?);
        // `first` will run in this module's memory, without checking its shape.
        if [&first, &second].iter().any(|program| program.module().layout() != module.layout()) {
            return Err(EngineError::new("an engine has prepared another module"));
        }
        Ok(Program::new(module, Pair { first, second, intrinsics: intrinsics.clone() }))
    }
}

/// What an instance carries from call to call while it runs in lockstep.
struct Twin {
    instance: Instance,
    /// Memory as it was before the current call, in case that must be run a third time.
    before: Vec<u8>,
    tape: Arc<Mutex<Tape>>,
}

impl Twin {
    fn take_from(leader: &mut Instance) -> Option<Box<Self>> {
        leader.engine_state.take()?.downcast().ok()
    }

    /// Takes on these parts of the leader's memory.
    fn copy(&mut self, leader: &Instance, ranges: impl IntoIterator<Item = Range<usize>>) {
        for range in ranges {
            let bytes = &leader.memory().with_spare()[range.clone()];
            self.instance.memory_mut().with_spare_mut()[range.clone()].copy_from_slice(bytes);
            self.before[range].copy_from_slice(bytes);
        }
    }

    /// Makes its memory as it is now the start of the next call.
    fn checkpoint(&mut self) {
        // Most pages are never written, and reading those is much cheaper than writing them.
        let pages =
            self.before.chunks_mut(4096).zip(self.instance.memory().with_spare().chunks(4096));
        pages.filter(|(old, new)| old != new).for_each(|(old, new)| old.copy_from_slice(new));
    }
}

struct Pair {
    first: Program,
    second: Program,
    intrinsics: Intrinsics,
}

impl Executable for Pair {
    fn compile_time(&self) -> Duration {
        self.first.compile_time()
    }

    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        let (words, is_nested) = (activation.entry_words(), activation.nesting > 0);
        let twin = match Twin::take_from(activation.instance) {
            Some(twin) if is_nested => {
                lock(&twin.tape).push_writes(activation.instance.memory_mut());
                lock(&twin.tape).push(Entry::Enter(words.to_vec()));
                twin
            }
            twin => self.catch_up(twin, activation.instance),
        };
        let tape = twin.tape.clone();
        activation.instance.engine_state = Some(twin);
        let result = self.lead(activation, &tape);
        if is_nested {
            return result;
        }
        // Without its twin, an instance starts afresh from its own memory.
        let mut twin = Twin::take_from(activation.instance).expect("it was put back");
        if !result.as_ref().is_err_and(|fault| matches!(fault.kind(), FaultKind::TimedOut(_))) {
            self.follow(&mut twin, &words, &ending(&result), activation.instance)?;
            activation.instance.engine_state = Some(twin);
        }
        result
    }
}

impl Pair {
    /// Gives the twin what the host has written since the last call, or makes a new one.
    fn catch_up(&self, twin: Option<Box<Twin>>, leader: &mut Instance) -> Box<Twin> {
        let written = leader.memory_mut().take_journal();
        if let Some(mut twin) = twin {
            twin.copy(leader, written);
            return twin;
        }
        let size = leader.memory().with_spare().len();
        let instance = Instance::new(&self.second, leader.limits());
        let mut twin = Box::new(Twin { instance, before: vec![0; size], tape: Arc::default() });
        twin.copy(leader, std::iter::once(0..size));
        twin
    }

    /// Makes the call on the first engine.
    fn lead(&self, activation: &mut Activation<'_>, tape: &Mutex<Tape>) -> Result<i32, Fault> {
        let host = &mut Recorder { host: activation.host, tape };
        let Activation { sp, nesting, .. } = *activation;
        let instance = &mut *activation.instance;
        self.first.executable.execute(&mut Activation { instance, host, sp, nesting })
    }

    /// Makes the call on the second engine, and faults unless it does what the first did.
    fn follow(
        &self,
        twin: &mut Twin,
        words: &[i32],
        expected: &Ending,
        leader: &Instance,
    ) -> Result<(), Fault> {
        let tape = std::mem::take(&mut *lock(&twin.tape));
        let too_long = || EngineError::new("one call makes too many traps for lockstep");
        let entries = tape.entries().ok_or_else(too_long)?;
        let mut player = Player { entries: entries.iter() };
        let found = match twin.instance.call(&mut player, words) {
            Err(fault) if matches!(fault.kind(), FaultKind::EnginesDiffer(_)) => return Err(fault),
            result => ending(&result),
        };
        let (what, stack) = if found != *expected {
            let [first, second] = [expected, &found].map(describe);
            (format!("the first {first}\nthe second {second}"), vec![CodeAddress(0)])
        } else if player.entries.len() > 0 {
            ("only the first makes another trap call".to_owned(), vec![CodeAddress(0)])
        } else if let Some((byte, what)) = first_difference(leader, &twin.instance) {
            let writer = last_writer(leader.module(), &self.intrinsics, byte, |program| {
                let mut instance = Instance::new(program, leader.limits().with_time(None));
                instance.memory_mut().with_spare_mut().copy_from_slice(&twin.before);
                // How it ends is known already.
                let _ = instance.call(&mut Player { entries: entries.iter() }, words);
            });
            (what, writer)
        } else {
            twin.checkpoint();
            return Ok(());
        };
        Err(Fault::from(FaultKind::EnginesDiffer(what)).through(leader.module(), stack))
    }
}

fn describe(ending: &Ending) -> String {
    match ending {
        Ok(result) => format!("returns {result:#x}"),
        Err(fault) => format!("stops with: {}", fault.trim_end()),
    }
}

/// The first byte in which two memories differ, and a description of its word.
fn first_difference(first: &Instance, second: &Instance) -> Option<(u32, String)> {
    let (first, second) = (first.memory().with_spare(), second.memory().with_spare());
    if first == second {
        return None;
    }
    let byte = first.iter().zip(second).position(|(a, b)| a != b)?;
    let [first, second] =
        [first, second].map(|all| u32::from_le_bytes(all.as_chunks().0[byte / 4]));
    let address = Address(byte as u32 & !3);
    let what =
        format!("the word at {address} is {first:#x} in the first, {second:#x} in the second");
    Some((byte as u32, what))
}
