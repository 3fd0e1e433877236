#![no_main]

use qvmkit_compiler::{Compiler, MemoryFiles, Target};

const TRAPS: &[u8] = include_bytes!("../../testdata/lcc/syscalls.asm");

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let files = MemoryFiles::from_iter([("a.asm", text), ("traps.asm", TRAPS)]);
    match Compiler::new().build(&files, &Target::new(["a.asm", "traps.asm"])) {
        Ok(linked) => linked.load().iter().for_each(qvmkit_fuzz::run),
        Err(errors) => assert!(errors.to_string().contains("error")),
    }
});
