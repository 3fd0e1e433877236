#![no_main]

use qvmkit_compiler::{Compiler, MemoryFiles, Options, Target};

const TRAPS: &[u8] = include_bytes!("../../testdata/lcc/syscalls.asm");
/// Stands in for the headers that the seeds include.
const HEADER: &[u8] = b"#pragma once
#define CHECK(x) ((x) ? 0 : trap_Print(#x))
#define COUNT(a) (sizeof(a) / sizeof *(a))
void trap_Print(const char *);
int C() { return 0; } int L() { return 0; } int S() { return 0; } int N() { return 0; }
int I() { return 0; } int X() { return 0; } int F() { return 0; }
static void test(void);
int vmMain(void) { test(); return 0; }";

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let headers = [("fixture.h", HEADER), ("check.h", HEADER)];
    let mut files: MemoryFiles =
        [("a.c", text), ("traps.asm", TRAPS)].into_iter().chain(headers).collect();
    let (compiler, options) = (Compiler::new(), Options::new().timestamp(0));
    let target = |first| Target::new([first, "traps.asm"]).with_options(&options);
    match compiler.build(&files, &target("a.c")) {
        Ok(linked) => {
            std::hint::black_box(linked.warnings().to_string());
            qvmkit_fuzz::run(&linked.load().expect("compiled C is valid bytecode"));
            files.insert("a.asm", compiler.compile(&files, "a.c", &options).unwrap().text);
            assert_eq!(compiler.build(&files, &target("a.asm")).unwrap().image(), linked.image());
        }
        Err(errors) => assert!(errors.to_string().contains("error")),
    }
});
