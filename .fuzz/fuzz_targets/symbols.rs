#![no_main]

use std::sync::LazyLock;

use qvmkit_vm::{Address, CodeAddress, Module, Symbols};

static MODULE: LazyLock<Module> =
    LazyLock::new(|| Module::parse(include_bytes!("../../testdata/lcc/flow.qvm")).unwrap());

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    // No search would find the digest by itself.
    let empty = Symbols::default().to_debug_file(MODULE.image());
    let with_digest = [empty.trim_end_matches("end\n").as_bytes(), file, b"\nend\n"].concat();
    for file in [file, &with_digest] {
        let module = MODULE.clone().with_symbol_files(|_| Some(file.to_vec()));
        if let Some(symbols) = module.symbols() {
            std::hint::black_box((symbols.line(CodeAddress(5)), symbols.variable(Address(64))));
            let rewritten = symbols.to_debug_file(module.image());
            Symbols::from_debug_file(&rewritten, module.image()).unwrap();
        }
    }
});
