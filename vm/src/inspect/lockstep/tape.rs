//! Records all that passes between a module and its host during a call, and plays the host's part
//! again to another copy of the module.

use std::sync::Mutex;

use crate::bytecode::Address;
use crate::runtime::{Caller, Fault, FaultKind, Host, Memory};
use crate::sync::lock;

/// Engines hand a trap this many words.
const ARGUMENTS: usize = 15;
/// The most that one call may record.
const MAX_BYTES: usize = 256 << 20;

/// A call's result, or its fault as text.
pub(super) type Ending = Result<i32, String>;

pub(super) fn ending(result: &Result<i32, Fault>) -> Ending {
    result.as_ref().copied().map_err(|fault| format!("{fault}\n{}", fault.backtrace()))
}

#[derive(Debug)]
pub(super) enum Entry {
    Trap {
        number: u32,
        arguments: [i32; ARGUMENTS],
    },
    /// By the host.
    Write(Address, Vec<u8>),
    /// The host calls `vmMain` from a trap.
    Enter(Vec<i32>),
    /// The trap ends.
    Reply(Result<i32, String>),
}

#[derive(Debug, Default)]
pub(super) struct Tape {
    entries: Vec<Entry>,
    bytes: usize,
}

impl Tape {
    pub(super) fn push(&mut self, entry: Entry) {
        let payload = if let Entry::Write(_, bytes) = &entry { bytes.len() } else { 0 };
        self.bytes = self.bytes.saturating_add(size_of::<Entry>() + payload);
        if self.bytes <= MAX_BYTES {
            self.entries.push(entry);
        }
    }

    /// Records what has been written since the journal was last emptied.
    pub(super) fn push_writes(&mut self, memory: &mut Memory) {
        for range in memory.take_journal() {
            self.push(Entry::Write(Address(range.start as u32), memory.as_bytes()[range].to_vec()));
        }
    }

    /// `None` if the tape ran out.
    pub(super) fn entries(&self) -> Option<&[Entry]> {
        (self.bytes <= MAX_BYTES).then_some(&self.entries)
    }
}

fn arguments(caller: &Caller<'_>) -> [i32; ARGUMENTS] {
    std::array::from_fn(|index| caller.arg(index))
}

/// Stands between the module and its real host.
pub(super) struct Recorder<'a> {
    pub(super) host: &'a mut dyn Host,
    pub(super) tape: &'a Mutex<Tape>,
}

impl Host for Recorder<'_> {
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        lock(self.tape).push(Entry::Trap { number, arguments: arguments(caller) });
        let result = self.host.trap(number, caller);
        let mut tape = lock(self.tape);
        tape.push_writes(caller.memory_mut());
        tape.push(Entry::Reply(result.as_ref().copied().map_err(Fault::to_string)));
        result
    }
}

/// Plays the host's part, as long as the module plays its own.
pub(super) struct Player<'a> {
    pub(super) entries: std::slice::Iter<'a, Entry>,
}

impl Host for Player<'_> {
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        let differ = |what: String| Err(FaultKind::EnginesDiffer(what).into());
        let Some(Entry::Trap { number: expected, arguments: recorded }) = self.entries.next()
        else {
            return differ(format!("only the second calls trap {number}"));
        };
        if *expected != number {
            return differ(format!("the first calls trap {expected}, the second trap {number}"));
        }
        let found = arguments(caller);
        if let Some(index) = (0..ARGUMENTS).find(|&index| recorded[index] != found[index]) {
            let (first, second) = (recorded[index], found[index]);
            return differ(format!(
                "argument {index} of trap {number} is {first:#x} in the first, {second:#x} in the second"
            ));
        }
        let mut inner_fault = None;
        loop {
            match self.entries.next() {
                Some(Entry::Write(address, bytes)) => {
                    caller.memory_mut().bytes_mut(*address, bytes.len())?.copy_from_slice(bytes);
                }
                Some(Entry::Enter(words)) => match caller.call(self, words) {
                    Err(fault) if matches!(fault.kind(), FaultKind::EnginesDiffer(_)) => {
                        return Err(fault);
                    }
                    result => inner_fault = result.err(),
                },
                Some(Entry::Reply(reply)) => {
                    return reply
                        .clone()
                        .map_err(|text| inner_fault.unwrap_or_else(|| Fault::host(text)));
                }
                _ => return differ("only the first makes another trap call".to_owned()),
            }
        }
    }
}
