//! Engines are tested on q3lcc's output alone, so ours keeps to its shapes where it can.

use qvmkit_testkit::{files_in, qvm, testdata};
use qvmkit_vm::Opcode::*;
use qvmkit_vm::{Image, Instruction};

/// The code of each test program, as we build it.
fn programs() -> impl Iterator<Item = (String, Vec<Instruction>)> {
    ["c", "lcc"].into_iter().flat_map(|folder| files_in(&testdata(folder), "c")).map(|source| {
        let scratch = tempfile::tempdir().unwrap();
        let module = scratch.path().join("a.qvm");
        qvm!("cc", "-o", module, source, testdata("lcc/syscalls.asm")).exits(0);
        (source.display().to_string(), Image::parse(&std::fs::read(module).unwrap()).unwrap().code)
    })
}

#[test]
fn a_result_is_stored_or_dropped_at_once_and_no_local_is_assigned_to_itself() {
    for (name, code) in programs() {
        for window @ [a, b, c, d] in code.array_windows() {
            let uses_result = a.opcode == Call && !matches!(b.opcode, Store4 | Pop);
            let is_idle = a == b && [a, c, d].map(|one| one.opcode) == [Local, Load4, Store4];
            assert!(!uses_result && !is_idle, "{name}: {window:?}");
        }
    }
}
