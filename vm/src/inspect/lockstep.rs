//! Runs a module on two engines and stops where they part.
//!
//! The first engine makes each call for real, onto a [`Tape`]. The second then makes the same call
//! on a twin of the instance, with the tape as its host.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::lock;
use super::tape::{Ending, Entry, Player, Recorder, Tape, ending};
use super::walker::{Event, Guest, Observer, walk};
use crate::backend::{Activation, Executable};
use crate::ir::Effect;
use crate::{
    Address, CodeAddress, Engine, EngineError, Fault, FaultKind, Instance, Intrinsic, Intrinsics,
    Module, Program,
};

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
        Ok(Program::new(module, Pair { first, second, intrinsics: intrinsics.clone() }))
    }
}

/// What an instance carries from call to call while it runs in lockstep.
#[derive(Debug)]
pub(crate) struct Twin {
    instance: Instance,
    /// Memory as it was before the current call, in case that must be run a third time.
    before: Vec<u8>,
    tape: Arc<Mutex<Tape>>,
}

struct Pair {
    first: Program,
    second: Program,
    intrinsics: Intrinsics,
}

impl Executable for Pair {
    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        let words = activation.entry_words();
        if activation.nesting == 0 {
            self.catch_up(activation.instance);
        }
        let tape = activation.instance.twin.as_ref().expect("it has caught up").tape.clone();
        if activation.nesting > 0 {
            lock(&tape).push_writes(activation.instance.memory_mut());
            lock(&tape).push(Entry::Enter(words.to_vec()));
        }
        let Activation { instance, host, sp, nesting } = activation;
        let host = &mut Recorder { host: &mut **host, tape: &tape };
        let result = self.first.executable.execute(&mut Activation {
            instance,
            host,
            sp: *sp,
            nesting: *nesting,
        });
        if *nesting > 0 {
            return result;
        }
        // Without its twin, an instance starts afresh from its own memory.
        let mut twin = instance.twin.take().expect("it has caught up");
        if !result.as_ref().is_err_and(|fault| matches!(fault.kind(), FaultKind::TimedOut(_))) {
            self.follow(&mut twin, &words, &ending(&result), instance)?;
            instance.twin = Some(twin);
        }
        result
    }
}

impl Pair {
    /// Gives the twin what the host has written since the last call.
    fn catch_up(&self, instance: &mut Instance) {
        let mut changed = instance.memory_mut().take_journal();
        let mut twin = instance.twin.take().unwrap_or_else(|| {
            let size = instance.memory().with_spare().len();
            changed = Vec::from([Range { start: 0, end: size }]);
            let instance = Instance::new(&self.second, instance.limits());
            Box::new(Twin { instance, before: vec![0; size], tape: Arc::default() })
        });
        for range in changed {
            let bytes = &instance.memory().with_spare()[range.clone()];
            twin.instance.memory_mut().with_spare_mut()[range.clone()].copy_from_slice(bytes);
            twin.before[range].copy_from_slice(bytes);
        }
        instance.twin = Some(twin);
    }

    fn follow(
        &self,
        twin: &mut Twin,
        words: &[i32],
        expected: &Ending,
        leader: &Instance,
    ) -> Result<(), Fault> {
        let tape = std::mem::take(&mut *lock(&twin.tape));
        let too_long =
            || FaultKind::Engine(EngineError::new("one call makes too many traps for lockstep"));
        let entries = tape.entries().ok_or_else(too_long)?;
        let mut player = Player { entries: entries.iter() };
        let result = twin.instance.call(&mut player, words);
        let found = ending(&result);
        let what = match result {
            Err(fault) if matches!(fault.kind(), FaultKind::EnginesDiffer(_)) => return Err(fault),
            _ if found != *expected => {
                let [first, second] = [expected, &found].map(|ending| match ending {
                    Ok(result) => format!("returns {result:#x}"),
                    Err(fault) => format!("stops with: {}", fault.trim_end()),
                });
                format!("the first {first}\nthe second {second}")
            }
            _ if player.entries.len() > 0 => "only the first makes another trap call".to_owned(),
            _ => {
                return self.compare_memory(twin, leader, |instance| {
                    instance.call(&mut Player { entries: entries.iter() }, words)
                });
            }
        };
        Err(Fault::from(FaultKind::EnginesDiffer(what)).through(leader.module(), [CodeAddress(0)]))
    }

    fn compare_memory(
        &self,
        twin: &mut Twin,
        leader: &Instance,
        replay: impl FnOnce(&mut Instance) -> Result<i32, Fault>,
    ) -> Result<(), Fault> {
        let (first, second) = (leader.memory().with_spare(), twin.instance.memory().with_spare());
        if first == second {
            // Most pages are never written, and reading those is much cheaper than writing them.
            let pages = twin.before.chunks_mut(4096).zip(first.chunks(4096));
            pages.filter(|(old, new)| old != new).for_each(|(old, new)| old.copy_from_slice(new));
            return Ok(());
        }
        let byte = first.iter().zip(second).take_while(|(a, b)| a == b).count();
        let address = Address(byte as u32 & !3);
        let [first, second] = [first, second]
            .map(|bytes| bytemuck::pod_read_unaligned::<u32>(&bytes[address.0 as usize..][..4]));
        let what =
            format!("the word at {address} is {first:#x} in the first, {second:#x} in the second");

        // Run the call once more, to see who wrote the word last.
        let module = leader.module();
        let watch = Arc::new(Watch {
            module: module.clone(),
            intrinsics: self.intrinsics.clone(),
            byte: byte as u32,
            writer: Mutex::default(),
        });
        let mut instance =
            Instance::new(&Program::new(module, watch.clone()), leader.limits().with_time(None));
        instance.memory_mut().with_spare_mut().copy_from_slice(&twin.before);
        // How it ends is known already.
        let _ = replay(&mut instance);
        let writer = std::mem::take(&mut *lock(&watch.writer));
        Err(Fault::from(FaultKind::EnginesDiffer(what)).through(module, writer))
    }
}

/// Finds the last statement that writes one byte.
struct Watch {
    module: Module,
    intrinsics: Intrinsics,
    byte: u32,
    writer: Mutex<Vec<CodeAddress>>,
}

impl Executable for Arc<Watch> {
    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        walk(&self.module, &self.intrinsics, activation, &mut &**self)
    }
}

impl Observer for &Watch {
    fn observe(&mut self, event: Event<'_>, guest: &Guest<'_>) {
        let writes = |number| {
            matches!(self.intrinsics.get(number), Some(Intrinsic::MemSet | Intrinsic::MemCopy))
        };
        let (start, len) = match event {
            Event::Effect(Effect::Store { width, address, .. }) => {
                (guest.value(address), *width as u32)
            }
            Event::Effect(Effect::Copy { to, len, .. }) => (guest.value(to), *len),
            Event::TrapStarts(number) if writes(number) => (guest.arg(0), guest.arg(2)),
            _ => return,
        };
        if self.byte.wrapping_sub(start & self.module.layout().mask()) < len {
            *lock(&self.writer) = guest.stack().collect();
        }
    }
}
